"""On a coordinator and two workers of the tests' own. FORGETDB_CITUS_BIN is the bin folder of a Postgres with Citus."""

import os
import shutil
import signal
import struct
import uuid
from contextlib import ExitStack
from pathlib import Path

import psycopg
import pytest

from forgetdb import ForgetDB, StoreError
from forgetdb.ledger import recorder
from forgetdb.postgres.storage import indexes, migrations
from tests.helpers import BYSTANDERS, MIRA, with_mira
from tests.postgres.test_large import FILLER
from tests.postgres.test_scrub import on_disk
from tests.servers import TcpServer

WORKER_OF = """SELECT nodeport FROM pg_dist_shard_placement
               WHERE shardid = get_shard_id_for_distribution_column('forgetdb.triplets', %s::text)"""


class Cluster:
    def __init__(self, servers):
        self.servers, self.name = servers, f"d{uuid.uuid4().hex}"
        self.url = servers[0].url().rpartition("/")[0] + "/" + self.name
        for server in servers:
            server.admin(f"CREATE DATABASE {self.name}")
            server.admin("CREATE EXTENSION citus", self.name)
        self.sql("SELECT citus_set_coordinator_host('127.0.0.1', %s)", servers[0].port)
        for worker in servers[1:]:
            self.sql("SELECT citus_add_node('127.0.0.1', %s)", worker.port)

    def sql(self, statement, *parameters):
        with psycopg.connect(self.url, autocommit=True) as connection:
            cursor = connection.execute(statement, parameters or None)
            return cursor.fetchall() if cursor.description else None

    def worker_of(self, namespace):
        return next(server for server in self.servers if server.port == self.sql(WORKER_OF, namespace)[0][0])

    def holding(self, needles):
        for server in self.servers:
            server.admin("CHECKPOINT")
        return [server for server in self.servers if on_disk(server.data, needles)]


@pytest.fixture
def cluster(with_key):
    if not (folder := os.environ.get("FORGETDB_CITUS_BIN")):
        pytest.skip("set FORGETDB_CITUS_BIN to the bin folder of a Postgres with Citus and pgvector")
    settings = {
        "shared_preload_libraries": "citus",
        "citus.enable_statistics_collection": "off",
        "citus.shard_count": 4,
    }
    settings |= {
        "citus.local_hostname": "127.0.0.1",
        "max_prepared_transactions": 50,
        "wal_recycle": "off",
        "fsync": "off",
    }
    with ExitStack() as stack:
        yield Cluster([stack.enter_context(TcpServer(programs=Path(folder), **settings)) for _ in range(3)])


def test_a_plain_postgres_is_refused(db):
    with pytest.raises(StoreError, match="does not have Citus"):
        db.distribute()


def test_every_operation_works_once_the_store_is_distributed(cluster, tmp_path):
    with ForgetDB(cluster.url) as db:
        with_mira(db).forget("Nobody Atall")
        assert len(db.distribute()) == len(db.distribute()) == 2
        spaces = [with_mira(db.in_namespace(f"tenant {n}")) for n in range(4)]
        assert len({cluster.worker_of(each.namespace) for each in spaces}) == 2
        db.register("C-1001", names=["Maria Keller"], identifiers=["+49 170 5550101"])
        db.add_many(
            [("C-1001", "invoice", "INV-7"), ("C-1001", "plan", "pro"), ("M. Keller", "Pet", "newt")], embed=False
        )
        db.add_text("The roof leaks. Maria Keller rang.", source="minutes")
        cluster.sql(
            "CREATE TABLE notes (id int PRIMARY KEY, body text); INSERT INTO notes VALUES (1, 'Maria Keller is ill.')"
        )
        db.attach("notes")
        assert (db.embed(), db.replace("C-1001", "plan", "free").replaced) == (3, 1)
        assert db.lookup("Maria Keler", "plan", typos=True) is None
        assert db.lookup("DJ Northlight", "place of birth").object == "Tromsdalen"
        assert (db.search("mira's diagnosis")[0].object, db.search_text("roof")[0].source) == ("quinsy", "minutes")
        assert (db.suggest_aliases(), db.plan("Jon Anue").suggestions) == ([], ["Jon Aune"])
        assert all(db.plan("Mira Halvorsen", closure=closure).delete for closure in ("row", "wide", "ball"))

        hold = db.hold("C-1001", "invoice", reason="tax law")
        [doubt] = db.forget("Maria Keller", reference="DSR-1", check=False).review
        assert (db.review(delete=[doubt.id]).status, db.release(hold).status) == ("held", "verified")
        assert (db.certificate("DSR-1").status, len(db.receipts(entity="C-1001"))) == ("verified", 4)
        assert {done.status for done in db.forget_everywhere("Mira Halvorsen").values()} == {"verified"}
        assert (db.add(*MIRA[0]).suppressed, db.forget(source="minutes").status) == (1, "verified")
        db.export_ledger(tmp_path / "ledger")
        assert (db.apply_ledger(tmp_path / "ledger").deleted, db.verify().ok, db.verify("Mira Halvorsen").ok) == (
            0,
            True,
            True,
        )
        assert (db.export(tmp_path / "out.csv").triplets, db.status().triplets, spaces[0].drop_namespace()) == (2, 2, 2)

        needles = {word: word.encode() for word in ("Halvorsen", "Keller", "quinsy")}
        assert cluster.holding(needles) == cluster.servers
        assert db.scrub(attached=True).blockers == ()
        assert cluster.holding(needles) == []
        assert list(db.triplets()) == BYSTANDERS


def test_a_large_namespace_keeps_its_indexes_and_a_snapshot_holds(cluster, monkeypatch):
    monkeypatch.setattr(indexes, "LARGE", 100)
    with ForgetDB(cluster.url) as db:
        with_mira(db).add_many(FILLER)
        db.distribute()
        with_mira(later := db.in_namespace("later")).add_many(FILLER)
        stored = "SELECT embedding::real[] FROM forgetdb.key_vectors WHERE namespace = 'later' ORDER BY id LIMIT 1"
        needles = {"name": b"Halvorsen", "half": struct.pack("16e", *cluster.sql(stored)[0][0][:16])}
        cluster.sql("ANALYZE")
        for each in (db, later):
            assert (each.status().indexed, each.search("depot 7 stock")[0].object) == (True, "crate 7")
            with each._session.snapshot() as contents:
                before = contents.transaction.rows.count()
                assert each.forget("Mira Halvorsen").deleted == MIRA
                assert contents.transaction.rows.count() == before
        assert (db.scrub().blockers, cluster.holding(needles), db.status().indexed) == ((), [], True)
        scans = "SELECT sum(idx_scan) FROM pg_stat_user_indexes WHERE indexrelname ~ '^large_key'"
        found = cluster.sql("SELECT result FROM run_command_on_workers(%s)", scans)
        assert any(result not in ("", "0") for (result,) in found)


def test_a_worker_that_dies_in_a_forget_loses_nothing_and_blocks_the_scrub(cluster, monkeypatch):
    with ForgetDB(cluster.url) as db:
        db.distribute()
        worker, record = cluster.worker_of(with_mira(db).namespace), recorder.record_erasure

        def dying(*arguments, **about):
            receipt = record(*arguments, **about)
            worker.process.send_signal(signal.SIGQUIT)
            worker.process.wait()
            return receipt

        with monkeypatch.context() as patch, pytest.raises(StoreError):  # noqa: PT012
            patch.setattr(recorder, "record_erasure", dying)
            db.forget("Mira Halvorsen")
        worker.start()
        assert (list(db.triplets()), db.receipts()) == (MIRA + BYSTANDERS, [])

        with psycopg.connect(worker.url().rpartition("/")[0] + "/" + cluster.name) as old:
            old.execute("SET TRANSACTION ISOLATION LEVEL REPEATABLE READ; SELECT 1")
            db.forget("Mira Halvorsen")
            assert f"worker 127.0.0.1:{worker.port}: session" in db.scrub(wait=0.2).blockers[0]
        assert (db.status().unscrubbed, db.scrub().ok, db.verify().ok) == (1, True, True)


def test_a_later_migration_reaches_the_workers(cluster, monkeypatch, tmp_path):
    with ForgetDB(cluster.url) as db:
        with_mira(db).distribute()
    shutil.copytree(migrations.data_folder("schema"), tmp_path / "schema")
    later = "ALTER TABLE forgetdb.triplets ADD mood text; CREATE TABLE forgetdb.moods (namespace text PRIMARY KEY)"
    (tmp_path / "schema" / "0999_later.sql").write_text(later)
    monkeypatch.setattr(migrations, "data_folder", lambda name: tmp_path / name)
    with ForgetDB(cluster.url) as db:
        assert db.forget("Mira Halvorsen").deleted == MIRA
    assert cluster.sql("SELECT count(*) FROM pg_dist_shard WHERE logicalrelid = 'forgetdb.moods'::regclass") == [(4,)]


def test_a_store_that_was_distributed_in_format_2_is_migrated(cluster, monkeypatch):
    released = {number: path for number, path in migrations.available().items() if number <= 9}
    with monkeypatch.context() as patch:
        patch.setattr(migrations, "available", lambda: released)
        with ForgetDB(cluster.url) as db:
            db.distribute()
    with ForgetDB(cluster.url) as db:
        db.add_text("name,pet\nMaria Keller,newt\nJon Aune,cat\n", source="pets", format="csv")
        assert db.forget("Maria Keller").status == "verified"
        assert "".join(passage.text for passage in db.passages()) == "name,pet\nJon Aune,cat\n"


def test_shards_on_the_coordinator_are_scrubbed(cluster):
    coordinator = cluster.servers[0]
    cluster.sql("SELECT citus_set_node_property('127.0.0.1', %s, 'shouldhaveshards', true)", coordinator.port)
    with ForgetDB(cluster.url) as db:
        db.distribute()
        local = db.in_namespace(next(name for name in map(str, range(50)) if cluster.worker_of(name) is coordinator))
        with_mira(local).forget("Mira Halvorsen")
        assert cluster.holding(needles := {"name": b"Halvorsen", "value": b"quinsy"}) == [coordinator]
        with psycopg.connect(cluster.url) as old:
            old.execute("SET TRANSACTION ISOLATION LEVEL REPEATABLE READ; SELECT 1")
            assert "older than the scrub" in local.scrub(wait=0.2).blockers[0]
        assert (local.scrub().blockers, cluster.holding(needles), list(local.triplets())) == ((), [], BYSTANDERS)


def test_a_map_works_on_local_tables_and_a_sweep_reads_distributed_ones(cluster):
    cluster.sql("CREATE TABLE users (id int PRIMARY KEY, name text, email text)")
    cluster.sql("INSERT INTO users VALUES (1, 'Maria Keller', 'maria@example.org'), (2, 'Jon Aune', 'jon@example.org')")
    with ForgetDB(cluster.url) as db:
        db.distribute()
        db.apply_map(db.propose_map())
        assert db.forget("maria@example.org").status == "verified"
        assert (cluster.sql("SELECT name FROM users"), db.verify(sweep=True).ok) == ([("Jon Aune",)], True)
        cluster.sql("CREATE TABLE log (id int PRIMARY KEY, line text); SELECT create_distributed_table('log', 'id')")
        cluster.sql("INSERT INTO log VALUES (1, 'mail to maria@example.org')")
        report = db.verify(changed=True, sweep=True)
        assert (report.ok, report.changed_since, [f.table for f in report.sweep.findings]) == (False, None, ["log"])
