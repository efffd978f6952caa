"""A server that dies during a rewrite leaves the half-made copy on disk."""

import os
import signal
from contextlib import suppress

import psycopg
import pytest

from forgetdb import ForgetDB, StoreUnavailable
from forgetdb.postgres.scrub.rewrite import Scrub
from tests.helpers import with_mira
from tests.postgres.test_scrub import on_disk
from tests.servers import TcpServer, database_of, wait_until

NAME = {"name": b"Halvorsen"}


def crash_during_a_scrub(db, connect, monkeypatch):
    def crashing(*_):
        connection = connect()
        connection.execute("BEGIN; CLUSTER forgetdb.triplets USING triplets_pkey")
        connect().execute("CHECKPOINT")
        os.kill(connection.info.backend_pid, signal.SIGKILL)
        connection.close()
        raise StoreUnavailable("lost")

    def has_restarted():
        with suppress(psycopg.OperationalError):
            witness.execute("SELECT")
            return False
        with suppress(psycopg.OperationalError):
            return connect()

    witness = connect()
    with monkeypatch.context() as patch:
        patch.setattr(Scrub, "_rewrite", crashing)
        with pytest.raises(StoreUnavailable):
            db.scrub()
    wait_until(has_restarted)


def test_an_embedded_store_removes_the_copy(own_db, connect, monkeypatch, tmp_path):
    crash_during_a_scrub(with_mira(own_db), lambda: connect(own_db), monkeypatch)
    own_db.forget("Mira Halvorsen")
    assert (own_db.scrub().blockers, on_disk(tmp_path / "store", NAME)) == ((), set())


def test_on_another_server_the_copy_is_named(with_key, monkeypatch):
    opened = []
    with TcpServer(wal_recycle="off") as server, ForgetDB(url := server.new_database()) as db:
        name = database_of(url)
        server.admin("GRANT pg_checkpoint TO app; GRANT EXECUTE ON FUNCTION pg_switch_wal, pg_ls_waldir TO app", name)
        crash_during_a_scrub(with_mira(db), lambda: opened.append(server.connect(name)) or opened[-1], monkeypatch)
        for connection in opened:
            connection.close()
        db.forget("Mira Halvorsen")
        [cannot_look] = db.scrub().blockers
        server.admin(cannot_look.partition(": ")[2] + " TO app", name)
        [found] = db.scrub().blockers
        assert db.status().unscrubbed == 1
        for path in found.partition(": ")[2].split(", "):
            (server.data / path).unlink()
        assert (db.scrub().blockers, on_disk(server.data, NAME)) == ((), set())


def test_a_table_that_is_being_made_is_not_taken_for_a_copy(own_db, connect):
    making = connect(own_db, autocommit=False)
    making.execute("CREATE TABLE public.fresh AS SELECT generate_series(1, 9999) n")
    assert not own_db.scrub(wait=0).ok
    making.commit()
    making.execute("CHECKPOINT")
    assert making.execute("SELECT count(*) FROM public.fresh").fetchone() == (9999,)
