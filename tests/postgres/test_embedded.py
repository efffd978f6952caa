import json
import os
import shutil
import signal
import stat
import sys
import tempfile
from pathlib import Path

import psycopg
import pytest

from forgetdb import ForgetDB, InvalidInput, StoreUnavailable
from forgetdb.postgres.embedded import unprivileged, watchdog
from tests.helpers import MIRA, python
from tests.servers import wait_until

as_root = pytest.mark.skipif(os.geteuid() != 0, reason="only root has to change user")


def server_of(store):
    return json.loads((store / "postgres" / "server.lock").read_text() or "{}")


def processes_of(store):
    """Live processes whose command line names the store: the server and its watchdog."""
    found = []
    for process in Path("/proc").glob("[0-9]*"):
        try:
            found += [int(process.name)] * (os.fsencode(store / "postgres") in (process / "cmdline").read_bytes())
        except OSError:
            continue
    return found


def test_odd_and_long_paths_under_a_private_parent(tmp_path):
    parent = tmp_path / ("long " * 30) / 'it\'s "$odd", café'
    parent.mkdir(mode=0o700, parents=True)
    with ForgetDB(parent / "store") as db:
        db.add(*MIRA[0])
    with ForgetDB(parent / "store") as db:
        assert list(db.triplets()) == MIRA[:1]
    assert {stat.S_IMODE(path.stat().st_mode) for path in (parent, parent / "store")} == {0o700}


def test_the_server_is_private_and_logs_no_values(db, sql, store):
    settings = dict(sql.execute("SELECT name, setting FROM pg_settings").fetchall())
    assert (settings["listen_addresses"], settings["wal_recycle"]) == ("", "off")
    assert stat.S_IMODE(Path(server_of(store)["socket"]).stat().st_mode) == 0o700
    with pytest.raises(psycopg.DataError):
        sql.execute("SELECT 'Halvorsen'::int")
    assert "Halvorsen" not in (store / "postgres" / "server.log").read_text()


def test_the_server_runs_until_its_last_client_closes(tmp_path):
    first, second = ForgetDB(tmp_path), ForgetDB(tmp_path)
    socket = Path(server_of(tmp_path)["socket"])
    first.close()
    assert second.status().triplets == 0
    second.close()
    assert not socket.exists()
    assert wait_until(lambda: not processes_of(tmp_path))


def test_a_killed_client_leaves_no_server(tmp_path):
    with python("db = ForgetDB(sys.argv[1]); print(flush=True); input()", tmp_path) as client:
        client.stdout.readline()
        assert len(processes_of(tmp_path)) == 2
        client.kill()
    assert wait_until(lambda: not processes_of(tmp_path))


def test_a_killed_server_and_watchdog_are_started_again(tmp_path):
    with ForgetDB(tmp_path) as db:
        db.add(*MIRA[0])
        for pid in processes_of(tmp_path):
            os.kill(pid, signal.SIGKILL)
        wait_until(lambda: not processes_of(tmp_path))
        # Backends outlive the server for a moment, and may still answer a ping. They hold its lock until they end.
        with watchdog.open_lock(tmp_path / "postgres" / "server.lock") as lock:
            wait_until(lambda: watchdog.try_lock(lock))
        with ForgetDB(tmp_path) as other:
            assert list(other.triplets()) == MIRA[:1]
        assert db.lookup(*MIRA[0][:2]).object == MIRA[0][2]
    assert wait_until(lambda: not processes_of(tmp_path))


def test_several_processes_create_one_store(tmp_path):
    code = "with ForgetDB(sys.argv[1]) as db: db.add_many([(sys.argv[2], 'r', 'o')], embed=False)"
    clients = [python(code, tmp_path / "store", f"client {number}") for number in range(4)]
    assert [(client.communicate(), client.returncode)[1] for client in clients] == [0] * 4
    with ForgetDB(tmp_path / "store") as db:
        assert db.status().triplets == 4


@as_root
def test_root_without_user_namespaces_and_back(tmp_path, monkeypatch):
    for runners in (unprivileged.ROOT_RUNNERS[1:], unprivileged.ROOT_RUNNERS):
        monkeypatch.setattr(unprivileged, "ROOT_RUNNERS", runners)
        with ForgetDB(tmp_path) as db:
            db.add_many([("runners", "count", str(len(runners)))], embed=False)
            stored = db.status().triplets
    assert stored == 2


@as_root
def test_an_ordinary_user(store):
    """The interpreter may live in root's home, so the child imports what it needs and then gives up root."""
    with tempfile.TemporaryDirectory() as home:
        os.chown(home, 65534, 65534)
        code = """
with ForgetDB(sys.argv[3], namespace=sys.argv[1]) as db: db.add_many([("a", "b", "c")], embed=False)
os.environ["XDG_CACHE_HOME"] = sys.argv[1] + "/cache"
import forgetdb.postgres.embedded.binaries as binaries; binaries.bin_folder()
import forgetdb.postgres.embedded.server as server, forgetdb.postgres.storage.migrations as migrations, shutil, pathlib
schema = pathlib.Path(shutil.copytree(migrations.data_folder("schema"), sys.argv[1] + "/schema"))
migrations.data_folder = lambda _: schema
server.watchdog.__file__ = shutil.copy(server.watchdog.__file__, sys.argv[1])
sys.executable = sys.argv[2]
os.setgroups([]); os.setgid(65534); os.setuid(65534)
with ForgetDB(sys.argv[1] + "/store") as db: print(db.add_many([("a", "b", "c")], embed=False).added)
"""
        anyones_python = shutil.which("python3", path=os.defpath) or sys.executable
        with python(code, home, anyones_python, store) as client:
            assert client.stdout.read() == "1\n"
        assert (Path(home) / "store" / "postgres" / "data").stat().st_uid == 65534
        with pytest.raises(StoreUnavailable, match="another user"):
            ForgetDB(Path(home) / "store")


def test_unusable_targets_are_named(tmp_path, monkeypatch):
    (tmp_path / "file").touch()
    (tmp_path / "theirs" / "postgres" / "notes").mkdir(parents=True)
    with pytest.raises(StoreUnavailable, match="File exists"):
        ForgetDB(tmp_path / "file")
    with pytest.raises(StoreUnavailable, match="did not make"):
        ForgetDB(tmp_path / "theirs")
    for target in ("", "mysql://u:hunter2@localhost/db", "host=localhost password=hunter2"):
        with pytest.raises(InvalidInput) as raised:
            ForgetDB(target)
        assert "hunter2" not in str(raised.value)
    monkeypatch.setenv("FORGETDB_PG_BIN", str(tmp_path))
    with pytest.raises(StoreUnavailable, match="FORGETDB_PG_BIN"):
        ForgetDB(tmp_path / "store")
