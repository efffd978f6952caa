import os
import signal
from concurrent.futures import ThreadPoolExecutor

import pytest

from forgetdb import ForgetDB, ForgetIncomplete
from forgetdb.frozen.format1 import name_id
from forgetdb.models import DEFAULT_EMBEDDER, embedder_for, unit_vectors
from forgetdb.operations.session import Session
from forgetdb.postgres.scrub import rewrite
from tests.helpers import BYSTANDERS, MIRA, with_mira
from tests.servers import TcpServer, database_of, wait_until

# Too varied to compress, and long enough to be stored out of line.
LONG_VALUE = "".join(name_id(str(number)).hex for number in range(300))


def on_disk(folder, needles):
    contents = [path.read_bytes() for path in folder.rglob("*") if path.is_file()]
    return {name for name, needle in needles.items() if any(needle in content for content in contents)}


@pytest.fixture
def needles(own_db, connect):
    with_mira(own_db).add("Mira Halvorsen", "Genome", LONG_VALUE)
    sql = connect(own_db)
    texts = ["Halvorsen", "Northlight", "Tromsdalen", "quinsy", "Diagnosis", "glitchcore", LONG_VALUE[3000:3100]]
    found = {text: text.encode() for text in texts} | {"id of the name": name_id("Mira Halvorsen").bytes}
    stored = (
        "SELECT embedding::real[] FROM forgetdb.key_vectors JOIN forgetdb.triplets USING (id) WHERE object = 'quinsy'"
    )
    wording = "SELECT embedding::real[] FROM forgetdb.wording_vectors WHERE id = %s"
    like = unit_vectors(embedder_for(DEFAULT_EMBEDDER), ["x"])[0]
    for name, query in {"key vector": (stored,), "relation vector": (wording, [name_id("Diagnosis")])}.items():
        like[:] = sql.execute(*query).fetchone()[0]
        found[name] = like[:16].tobytes()
    sql.execute("ANALYZE")
    return found


def test_no_erased_byte_is_left_in_the_store(own_db, needles, tmp_path, connect, open_db):
    elsewhere = open_db(tmp_path / "store", namespace="elsewhere")
    elsewhere.forget("Nobody Atall")
    own_db.forget("Mira Halvorsen")
    connect(own_db).execute("CHECKPOINT")
    assert on_disk(tmp_path, needles) == needles.keys()
    assert (own_db.receipts()[0].scrubbed, own_db.status().unscrubbed) == (False, 1)

    report = own_db.scrub()

    assert (report.ok, report.erasures, report.warnings) == (True, 1, ())
    assert on_disk(tmp_path, needles | {"bystander": b"Narvik"}) == {"bystander"}
    assert (own_db.receipts()[0].scrubbed, own_db.status().unscrubbed, elsewhere.status().unscrubbed) == (True, 0, 0)
    assert list(own_db.triplets()) == BYSTANDERS
    assert own_db.verify().ok


BLOCKERS = {
    "snapshot older": (["BEGIN ISOLATION LEVEL REPEATABLE READ", "SELECT 1"], "ROLLBACK"),
    "holds a lock": (["BEGIN", "LOCK forgetdb.triplets IN ACCESS SHARE MODE"], "ROLLBACK"),
    "replication slot lagging": (
        ["SELECT pg_create_physical_replication_slot('lagging', true)"],
        "SELECT pg_drop_replication_slot('lagging')",
    ),
}


@pytest.mark.parametrize("cause", BLOCKERS)
def test_a_blocked_scrub_says_why_and_works_once_unblocked(own_db, needles, tmp_path, connect, cause):
    block, unblock = BLOCKERS[cause]
    sql = connect(own_db)
    for statement in block:
        sql.execute(statement)
    own_db.forget("Mira Halvorsen")
    report = own_db.scrub(wait=0.3)
    assert not report.ok
    assert cause in report.blockers[0]
    assert on_disk(tmp_path, needles)
    assert own_db.status().unscrubbed == 1
    sql.execute(unblock)
    assert own_db.scrub().ok
    assert not on_disk(tmp_path, needles)


def test_a_rewrite_that_kept_rows_is_noticed_even_if_the_holder_was_not(own_db, connect, monkeypatch):
    with_mira(own_db)
    sql = connect(own_db)
    sql.execute("BEGIN ISOLATION LEVEL REPEATABLE READ; SELECT 1")
    monkeypatch.setattr(rewrite, "_OLDER", "SELECT '' WHERE false")
    with pytest.raises(ForgetIncomplete, match="kept erased rows") as raised:
        own_db.forget("Mira Halvorsen", scrub=True)
    assert raised.value.receipt.deleted == MIRA


def test_a_managed_server_names_the_grants_and_settings_it_needs(with_key):
    with TcpServer() as server, ForgetDB(url := server.new_database()) as db:
        with_mira(db).forget("Mira Halvorsen")
        grants = [blocker.partition(": ")[2] for blocker in db.scrub().blockers]
        assert len(grants) == 3
        for grant in grants:
            server.admin(grant, database_of(url))
        assert "wal_recycle is on" in db.scrub().blockers[0]
        server.admin("SELECT pg_switch_wal(); CHECKPOINT")
        server.stop()
        server.settings["wal_recycle"] = "off"
        server.start()
        report = db.scrub()
        assert report.ok
        assert "log may hold values" in report.warnings[0]
        assert not on_disk(server.data, {"name": b"Halvorsen"})

        server.admin("BEGIN; CREATE TABLE t (); PREPARE TRANSACTION 'stuck'")
        assert "prepared transaction 'stuck'" in db.scrub(wait=0).blockers[0]


def test_a_base_backups_history_file_is_not_taken_for_wal(with_key):
    settings = {"wal_recycle": "off", "archive_mode": "on", "archive_command": "true"}
    with TcpServer(**settings) as server, ForgetDB(server.url()) as db:
        with_mira(db).forget("Mira Halvorsen")
        server.admin("SELECT pg_backup_start('nightly', true); SELECT pg_backup_stop()")
        assert list((server.data / "pg_wal").glob("*.backup"))
        assert db.scrub(wait=30).blockers == ()


def test_a_slow_checkpoint_outlasts_the_statement_timeout(with_key):
    with TcpServer(wal_recycle="off") as server, ForgetDB(f"{server.url()}?options=-cstatement_timeout%3D1500") as db:
        ((checkpointer,),) = server.admin("SELECT pid FROM pg_stat_activity WHERE backend_type = 'checkpointer'")
        os.kill(checkpointer, signal.SIGSTOP)
        with ThreadPoolExecutor(1) as thread:
            report = thread.submit(db.scrub)
            overdue = "SELECT 1 FROM pg_stat_activity WHERE query = 'CHECKPOINT' AND now() - query_start > '2 s'"
            try:
                wait_until(lambda: report.done() or server.admin(overdue))
            finally:
                os.kill(checkpointer, signal.SIGCONT)
        assert report.result().ok


def test_forgetting_many_scrubs_once(own_db):
    first, second = with_mira(own_db).forget_many(["Mira Halvorsen", "Jon Aune"], scrub=True)
    assert (first.scrub.erasures, second.scrub.ok) == (2, True)
    assert [receipt.kind for receipt in own_db.receipts()] == ["entity", "entity", "scrub"]


def test_another_namespaces_ledger_is_read_only_while_it_has_erasures_to_cover(own_db, monkeypatch):
    other, read, history = with_mira(own_db.in_namespace("other")), [], Session.history
    with_mira(own_db)
    monkeypatch.setattr(Session, "history", lambda self, t: read.append(t.namespace) or history(self, t))
    for name in ("Mira Halvorsen", "Jon Aune"):
        receipt = other.forget(name)
        assert own_db.scrub().ok
        assert [each.scrubbed for each in other.receipts() if each.id == receipt.id] == [True]
        read.clear()
        assert own_db.scrub().ok
        assert read == [own_db.namespace]
