"""The versions of Postgres and pgvector, and where pg_trgm lives."""

import pytest

from forgetdb import ForgetDB, StoreError
from forgetdb.postgres import versions
from forgetdb.postgres.content.queries import TRIPLETS
from forgetdb.postgres.embedded import binaries
from forgetdb.postgres.storage import indexes, migrations
from tests.helpers import put_back, with_mira
from tests.servers import database_of

TRIGRAM_SCHEMA = "SELECT extnamespace::regnamespace::text FROM pg_extension WHERE extname = 'pg_trgm'"


@pytest.fixture(autouse=True)
def _low_threshold(monkeypatch):
    monkeypatch.setattr(indexes, "LARGE", 4)


def test_another_application_can_use_pg_trgm(url, tcp_server):
    with ForgetDB(url) as db, tcp_server.connect(database_of(url)) as sql:
        assert with_mira(db).status().indexed
        sql.execute("CREATE EXTENSION IF NOT EXISTS pg_trgm")
        assert sql.execute("SELECT similarity('abc', 'abc')").fetchone() == (1,)


def test_the_migration_moves_pg_trgm_and_builds_its_indexes_again(url, tcp_server):
    with tcp_server.connect(database_of(url), "app") as sql:
        sql.execute("CREATE SCHEMA forgetdb; CREATE TABLE forgetdb.migrations AS SELECT 1 AS version")
        sql.execute(migrations.available()[1].read_text())
        sql.execute("CREATE EXTENSION pg_trgm SCHEMA forgetdb")
        put_back(sql, "default", ("Ticket", "Note", "письмо для ИВАНА ПЕТРОВА"))
        sql.execute(
            f"""CREATE INDEX large_triplets_x ON forgetdb.triplets USING gin ({TRIPLETS.letters} forgetdb.gin_trgm_ops)
                WHERE namespace || '' = 'default'"""
        )
        ForgetDB(url).close()
        assert sql.execute(TRIGRAM_SCHEMA).fetchone() == ("public",)
        sql.execute("SET enable_seqscan = off")
        query = f"SELECT count(*) FROM forgetdb.triplets WHERE namespace || '' = 'default' AND {TRIPLETS.letters} LIKE "
        assert "large_triplets_x" in str(sql.execute(f"EXPLAIN {query} '%иван%'").fetchall())
        assert sql.execute(f"{query} '%иван%'").fetchone() == (1,)


@pytest.mark.parametrize("floor", ["OLDEST_POSTGRES", "OLDEST_PGVECTOR"])
def test_a_version_that_is_too_old_is_refused(url, monkeypatch, floor):
    monkeypatch.setattr(versions, floor, (99,))
    with pytest.raises(StoreError, match=r"needs \w+ 99 or later"):
        ForgetDB(url)


def test_vacuum_is_kept_from_the_graph_until_pgvector_is_mended(url, tcp_server, monkeypatch):
    options = "SELECT reloptions FROM pg_class WHERE oid = 'forgetdb.key_vectors'::regclass"
    for code, expected in (((0, 8, 3), ["vacuum_index_cleanup=off"]), ((0, 8, 4), None)):
        monkeypatch.setattr(versions, "pgvector_code", lambda _, code=code: code)
        with ForgetDB(url) as db:
            with_mira(db)
        assert tcp_server.admin(options, database_of(url)) == [(expected,)]


@pytest.mark.parametrize(("code", "serial"), [((0, 8, 1), True), ((0, 8, 2), False)])
def test_the_graph_is_built_by_one_process_until_pgvector_is_mended(own_db, connect, monkeypatch, code, serial):
    monkeypatch.setattr(versions, "pgvector_code", lambda _: code)
    sql = connect(own_db)
    sql.execute(
        """CREATE TABLE builds (workers text);
           CREATE FUNCTION note() RETURNS event_trigger LANGUAGE plpgsql AS $$ BEGIN
               INSERT INTO builds SELECT current_setting('max_parallel_maintenance_workers')
               WHERE current_query() LIKE '%hnsw%';
           END $$;
           CREATE EVENT TRIGGER note ON ddl_command_start EXECUTE FUNCTION note()"""
    )
    with_mira(own_db)
    assert (sql.execute("SELECT DISTINCT workers FROM builds").fetchall() == [("0",)]) == serial


def test_an_old_install_is_refreshed_and_outlasts_a_failed_check(tmp_path, monkeypatch):
    """conda-forge's answers are played here; every other test runs on a real install."""

    async def install(version, prefix):
        (prefix / "conda-meta").mkdir(parents=True)
        (prefix / "conda-meta" / f"pgvector-{version}-h1_0.json").touch()

    async def solve():
        version = offers.pop(0)
        return str(version + ""), version

    offers, cache = ["0.8.1", None, "0.8.6"], tmp_path / "forgetdb"
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path))
    monkeypatch.delenv("FORGETDB_PG_BIN", raising=False)
    monkeypatch.setattr(binaries, "_solve", solve)
    monkeypatch.setattr(binaries, "_install", install)
    old = binaries.bin_folder()
    assert (binaries.bin_folder(), len(offers)) == (old, 2)
    found = []
    for _ in range(3):
        (cache / "checked").unlink(missing_ok=True)
        found.append(binaries.bin_folder().parent.name.rpartition("-")[2])
    assert found == ["0.8.1", "0.8.6", "0.8.6"]
    assert old.parent.is_dir()
