import json
import os
import signal
import subprocess

import pytest

from forgetdb import ForgetDB, StoreError, StoreUnavailable, audit
from forgetdb.ledger import recorder
from tests.helpers import BYSTANDERS, MIRA, NORWAY, python, with_mira

# Runs a call, and kills the client or the server just before the given SQL statement of it. A>B is B after A.
CRASH = """
import json, signal
from sqlalchemy import Engine, event
store, namespace, victim, when, call = sys.argv[1:]
db = ForgetDB(store, namespace=namespace)
NORWAY = %r
steps = when.split('>')

def crash(connection, cursor, statement, *_):
    if steps and steps[0] in statement and steps.pop(0) and not steps:
        server = json.load(open(store + "/postgres/server.lock"))["pid"]
        backend = cursor.connection.info.backend_pid
        for pid in (server, backend) if victim == "server" else (os.getpid(),):
            os.kill(pid, signal.SIGKILL)

event.listen(Engine, "before_cursor_execute", crash)
try:
    eval(call)
except ForgetDBError as error:
    print(type(error).__name__)
"""
FORGET = "db.forget('Mira Halvorsen')"


@pytest.mark.parametrize("victim", ["client", "server"])
def test_a_kill_leaves_each_operation_whole_or_not_begun(own_db, tmp_path, victim):
    def crash(when, call):
        with python(CRASH % NORWAY, tmp_path / "store", own_db.namespace, victim, when, call) as client:
            said = client.stdout.read().strip()
        assert (
            client.returncode == -signal.SIGKILL
            if victim == "client"
            else said in ("StoreUnavailable", "ForgetIncomplete")
        )
        with ForgetDB(tmp_path / "store", namespace=own_db.namespace) as after:
            return list(after.triplets()), len(after.aliases()), [(r.status, r.scrubbed) for r in after.receipts()]

    untouched = (MIRA + BYSTANDERS, 1, [])
    with_mira(own_db)
    assert crash("ORDER BY id LIMIT", "db.add_many(NORWAY)") == untouched
    assert crash("DELETE FROM forgetdb.triplets", FORGET) == untouched
    assert crash("INSERT INTO forgetdb.receipts", FORGET) == untouched

    bystanders, aliases, receipts = crash("DELETE FROM forgetdb.triplets>forgetdb.squash", FORGET)
    assert (bystanders, aliases, receipts[0][0] in (None, "inconclusive")) == (BYSTANDERS, 0, True)
    assert len(own_db.verify().unfinished) == 1
    assert not own_db.verify().ok
    assert own_db.verify(finish=True).ok

    for step in ("CLUSTER forgetdb.triplets", "CHECKPOINT"):
        assert crash(step, "db.scrub()") == (BYSTANDERS, 0, [("verified", False)])
    assert own_db.scrub().ok
    assert own_db.verify().ok


def test_finishing_an_audit_does_not_pass_a_residual(db, monkeypatch):
    def interrupt(*_):
        raise KeyboardInterrupt

    with_mira(db)
    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):  # noqa: PT012
        patch.setattr(audit, "replay", interrupt)
        db.forget("Mira Halvorsen", closure="row")
    assert not db.verify(finish=True).ok
    assert db.receipts()[0].status == "residual"


def test_a_dropped_connection_loses_nothing(own_db, connect, monkeypatch):
    sql, record = connect(with_mira(own_db)), recorder.record_erasure

    def cut_off(*arguments, **about):
        sql.execute("SELECT pg_terminate_backend(pid, 5000) FROM pg_stat_activity WHERE application_name = 'forgetdb'")
        return record(*arguments, **about)

    with monkeypatch.context() as patch:
        patch.setattr(recorder, "record_erasure", cut_off)
        with pytest.raises(StoreUnavailable, match="connection to the database was lost"):
            own_db.forget("Mira Halvorsen")
    assert own_db.forget("Mira Halvorsen").deleted == MIRA


@pytest.fixture
def small_disk(tmp_path):
    if subprocess.run(["mount", "-t", "tmpfs", "-o", "size=80m", "tmpfs", tmp_path], capture_output=True).returncode:
        pytest.skip("a small disk needs the right to mount a tmpfs")
    yield tmp_path
    subprocess.run(["umount", "--lazy", tmp_path], check=True)


def test_a_full_disk_is_named_and_loses_nothing(small_disk):
    with ForgetDB(small_disk / "store") as db:
        with_mira(db)
        filler = small_disk / "filler"
        with filler.open("wb") as file:
            free = os.statvfs(small_disk)
            os.posix_fallocate(file.fileno(), 0, free.f_bavail * free.f_frsize - 100_000)
        with pytest.raises(StoreError, match="disk is full"):
            db.add_many(((f"Subject {n}", "Note", json.dumps(n)) for n in range(20_000)), embed=False)
        filler.unlink()
        assert list(db.triplets()) == MIRA + BYSTANDERS
        assert db.forget("Mira Halvorsen", scrub=True).deleted == MIRA
