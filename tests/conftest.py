import gc
import os
import subprocess
import uuid
from contextlib import suppress
from pathlib import Path

import psycopg
import pytest
from hypothesis import settings

from benchmarks.serving import serving
from forgetdb import ForgetDB
from forgetdb.postgres.embedded import EmbeddedServer
from tests.helpers import http_client
from tests.servers import TcpServer, database_of

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")

# With torch and the other libraries imported, each full collection walks millions of objects.
gc.set_threshold(50_000)

KEY = "a key that is long enough for the tests"


@pytest.fixture(scope="session", autouse=True)
def _no_settings_from_outside():
    for name in ("FORGETDB_URL", "FORGETDB_KEY", "FORGETDB_TOKEN"):
        os.environ.pop(name, None)


@pytest.fixture(scope="session")
def store(tmp_path_factory):
    """One embedded store, which tests share by namespace."""
    folder = tmp_path_factory.mktemp("shared") / "store"
    with ForgetDB(folder):
        yield folder


@pytest.fixture
def namespace():
    return str(uuid.uuid4())


@pytest.fixture
def open_db(store, namespace):
    opened = []

    def open_db(target=store, **options):
        opened.append(ForgetDB(target, **{"namespace": namespace} | options))
        return opened[-1]

    yield open_db
    for db in opened:
        db.close()


@pytest.fixture
def db(open_db):
    return open_db()


@pytest.fixture(scope="session")
def empty_cluster(tmp_path_factory):
    """The files of a Postgres that forgetdb has not used yet. Copying them takes a tenth as long as making them."""
    folder = tmp_path_factory.mktemp("empty") / "store"
    server = EmbeddedServer(folder)
    server.address()
    server.release()
    return folder


@pytest.fixture
def own_db(open_db, tmp_path, empty_cluster):
    """A store that no other test uses, in tmp_path / "store"."""
    subprocess.run(["cp", "-a", empty_cluster, tmp_path / "store"], check=True)
    return open_db(tmp_path / "store")


@pytest.fixture
def connect():
    """Raw connections to a client's embedded server, behind forgetdb's back."""
    opened = []

    def connect(db, autocommit=True):
        opened.append(psycopg.connect(**db._session.database.server.address(), autocommit=autocommit))
        return opened[-1]

    yield connect
    for connection in opened:
        connection.close()


@pytest.fixture
def sql(db, connect):
    return connect(db)


@pytest.fixture
def with_key(monkeypatch):
    monkeypatch.setenv("FORGETDB_KEY", KEY)


@pytest.fixture(scope="session")
def tcp_server():
    with TcpServer(fsync="off") as server:
        yield server


@pytest.fixture
def url(tcp_server, with_key):
    """A fresh database with pgvector, owned by a role that is no superuser."""
    yield (made := tcp_server.new_database())
    # Autovacuum would go on visiting each of hundreds. One with a prepared transaction cannot be dropped.
    with suppress(psycopg.errors.ObjectInUse):
        tcp_server.admin(f"DROP DATABASE {database_of(made)} WITH (FORCE)")


@pytest.fixture(scope="session")
def data():
    folder = Path(os.environ.get("FORGETDB_DATA") or Path(__file__).parents[2] / "shared" / "data")
    if not (folder / "lmlm-audit").is_dir():
        pytest.skip("the public LMLM data is absent; set FORGETDB_DATA to the folder that holds lmlm-audit/")
    return folder


@pytest.fixture(scope="session")
def token_file(tmp_path_factory):
    (path := tmp_path_factory.mktemp("tokens") / "tokens.jsonl").touch()
    return path


@pytest.fixture(scope="session")
def port(store, token_file):
    """That of `forgetdb serve` on the shared store."""
    with serving(store, "--tokens", token_file) as (_, port):
        yield port


@pytest.fixture
def api(port, namespace):
    with http_client(port, namespace=namespace) as client:
        yield client


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    for item in items:
        if {"data", "trained"}.intersection(getattr(item, "fixturenames", ())):
            item.add_marker(pytest.mark.long)
