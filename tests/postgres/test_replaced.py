"""A store that is moved, copied or replaced while a client has it open."""

import json
import shutil
import subprocess

import pytest

from forgetdb import ForgetDB, StoreUnavailable, restore
from tests.helpers import MIRA, with_mira
from tests.servers import database_of


def assert_refuses(db):
    for call in (lambda: db.forget("Mira Halvorsen"), lambda: db.lookup(*MIRA[0][:2]), db.verify, db.ping):
        with pytest.raises(StoreUnavailable, match="replaced"):
            call()


def test_a_folder_that_was_swapped_is_refused_and_left_alone(tmp_path):
    store, old = tmp_path / "store", tmp_path / "store.old"
    with ForgetDB(store) as application:
        with_mira(application).backup(tmp_path / "backup")
        store.rename(old)
        restore(tmp_path / "backup", store, key_file=old / "forgetdb.key")
        with ForgetDB(store) as new:
            assert_refuses(application)
            application.close()
            assert new.forget("Mira Halvorsen").deleted == MIRA


def test_a_link_that_leads_elsewhere_now_is_refused(tmp_path):
    for name in ("blue", "green"):
        (tmp_path / name).mkdir()
    (link := tmp_path / "current").symlink_to("blue")
    with ForgetDB(link) as application:
        link.unlink()
        link.symlink_to("green")
        assert_refuses(application)


def test_a_url_that_leads_to_another_database_now_is_refused(tcp_server, url, monkeypatch):
    """The old connections stay open, as when a host name is pointed at a restored server."""
    other = tcp_server.new_database()
    ForgetDB(other).close()
    monkeypatch.setenv("PGDATABASE", database_of(url))
    with ForgetDB(url.rpartition("/")[0]) as application:
        with_mira(application)
        monkeypatch.setenv("PGDATABASE", database_of(other))
        assert_refuses(application)


def socket_of(store):
    return json.loads((store / "postgres" / "server.lock").read_text())["socket"]


def test_opening_a_copy_leaves_the_original_running(own_db, tmp_path):
    with_mira(own_db)
    socket = socket_of(tmp_path / "store")
    subprocess.run(["cp", "-a", tmp_path / "store", tmp_path / "copy"], check=True)
    with ForgetDB(tmp_path / "copy", namespace=own_db.namespace) as copy:
        assert copy.forget("Mira Halvorsen").deleted == MIRA
    assert own_db.lookup(*MIRA[0][:2]).object == MIRA[0][2]
    assert socket_of(tmp_path / "store") == socket


def test_a_server_whose_socket_was_cleared_away_is_started_again(own_db, tmp_path):
    with_mira(own_db)
    shutil.rmtree(socket_of(tmp_path / "store"))
    assert own_db.lookup(*MIRA[0][:2]).object == MIRA[0][2]
