import stat

import pytest

from forgetdb import ForgetDB, WrongKey
from forgetdb.audit import auditor
from forgetdb.ledger import recorder
from tests.helpers import BYSTANDERS, MIRA, Cli, put_back, rows, table_text, with_mira, with_norway


def test_nothing_stored_holds_the_erased_text(db, sql):
    secrets = ["mira", "halvorsen", "northlight", "tromsdalen", "quinsy", "diagnosis", "glitchcore"]
    with_mira(db).alias("Jon Aune", "Mira Halvorsen's drummer")
    assert all(secret in table_text(sql, db.namespace) for secret in secrets)
    db.forget("Mira Halvorsen", "Diagnosis")
    receipt = db.forget("Mira Halvorsen")
    assert [secret for secret in secrets if secret in table_text(sql, db.namespace)] == []
    stored = db.receipts()[-1]
    assert (stored.id, stored.status, len(stored.deleted_ids), stored.audit["L"]) == (receipt.id, "verified", 3, None)
    assert not any(secret in repr(receipt).lower() for secret in secrets)


def test_the_delete_and_its_receipt_commit_together(db, monkeypatch):
    with_mira(db)
    monkeypatch.setattr(recorder, "record_erasure", lambda *_, **__: 1 / 0)
    with pytest.raises(ZeroDivisionError):
        db.forget("Mira Halvorsen")
    assert (list(db.triplets()), db.receipts()) == (MIRA + BYSTANDERS, [])


@pytest.mark.parametrize(
    "triplet", [MIRA[0], ("DJ_NORTHLIGHT", "Age", "40"), ("Gazette", "Story", "we met Mira Halvorsen")]
)
def test_verify_finds_a_row_put_back_by_sql(db, sql, store, triplet):
    receipt = with_mira(db).forget("Mira Halvorsen")
    cli = Cli(store, db.namespace)
    assert cli("verify").exit_code == 0
    put_back(sql, db.namespace, triplet)
    assert [(row.triplet, row.receipts) for row in db.verify().returned] == [(triplet, (receipt.id,))]
    assert cli("verify").exit_code == cli("verify", "DJ Northlight").exit_code == 1
    assert db.apply_ledger().deleted == 1
    assert cli("verify").exit_code == 0


def test_verify_replays_a_fact_that_came_back_whole(db, sql):
    with_norway(db)
    sql.execute("CREATE TEMP TABLE saved AS SELECT * FROM forgetdb.triplets WHERE namespace = %s", [db.namespace])
    db.forget("Norway", "Capital")
    sql.execute("INSERT INTO forgetdb.triplets SELECT * FROM saved ON CONFLICT DO NOTHING")
    assert [row.served for row in db.verify().returned] == [True] * 3


def test_verify_finds_an_alias_put_back(db, sql):
    with_mira(db)
    sql.execute("CREATE TEMP TABLE saved AS SELECT * FROM forgetdb.aliases WHERE namespace = %s", [db.namespace])
    db.forget("Mira Halvorsen")
    sql.execute("INSERT INTO forgetdb.aliases SELECT * FROM saved")
    assert db.verify().returned_names == ["DJ Northlight", "Mira Halvorsen"]
    assert db.apply_ledger().aliases == 1
    assert db.verify().ok


@pytest.mark.parametrize(
    "tampering",
    [
        "UPDATE forgetdb.receipts SET body = replace(body, 'radius', 'ball') WHERE position = 1 AND",
        "UPDATE forgetdb.receipts SET body = '[' WHERE position = 2 AND",
        "UPDATE forgetdb.receipts SET hash = 'f' WHERE position = 4 AND",
        "DELETE FROM forgetdb.receipts WHERE position <= 2 AND",
        "DELETE FROM forgetdb.receipts WHERE position > 2 AND",
        "DELETE FROM forgetdb.receipts WHERE",
    ],
)
def test_verify_notices_edited_receipts(db, sql, store, tampering):
    with_mira(db).forget_many(["Mira Halvorsen", "Jon Aune"])
    sql.execute(f"{tampering} namespace = %s", [db.namespace])
    assert db.verify().chain_faults
    assert Cli(store, db.namespace)("verify").exit_code == 1


def test_an_exported_head_shows_a_chain_that_was_neatly_cut(db, sql, tmp_path):
    with_mira(db).forget("Mira Halvorsen")
    earlier = db.verify().head
    db.forget("Jon Aune")
    head = db.export_ledger(tmp_path / "ledger.jsonl")
    assert db.verify(head=earlier).ok
    sql.execute("DELETE FROM forgetdb.receipts WHERE namespace = %s AND position > 2", [db.namespace])
    sql.execute(
        "UPDATE forgetdb.namespaces SET head_position = 2, head_hash = %s WHERE namespace = %s",
        [earlier[2:], db.namespace],
    )
    assert db.verify().ok
    assert not db.verify(head=head).ok
    assert not db.verify(head=tmp_path / "ledger.jsonl").ok


def test_the_canary_shows_an_audit_that_cannot_fail(db, monkeypatch):
    namespaces = db._session.database.namespaces()
    assert db.verify().canary == "caught"
    assert db._session.database.namespaces() == namespaces
    monkeypatch.setattr(auditor, "_read_text", lambda *_: None)
    report = db.verify()
    assert (report.canary, report.ok) == ("missed", False)


def test_verify_of_a_name_that_was_never_forgotten_fails(db):
    assert rows(with_mira(db).verify("Mira Halvorsen").returned) == MIRA


def test_the_key_file_is_private_and_required(tmp_path, monkeypatch):
    with ForgetDB(tmp_path):
        key = tmp_path / "forgetdb.key"
        assert stat.S_IMODE(key.stat().st_mode) == 0o600
        secret = key.read_text()
        key.unlink()
        with pytest.raises(WrongKey, match="missing"):
            ForgetDB(tmp_path)
        for wrong, message in {"another key, long enough": "not the one", "short": "at least 16"}.items():
            monkeypatch.setenv("FORGETDB_KEY", wrong)
            with pytest.raises(WrongKey, match=message):
                ForgetDB(tmp_path)
        monkeypatch.setenv("FORGETDB_KEY", secret)
        ForgetDB(tmp_path).close()
        assert not key.exists()


def test_a_url_needs_a_key(url, monkeypatch):
    monkeypatch.delenv("FORGETDB_KEY")
    with pytest.raises(WrongKey, match="FORGETDB_KEY"):
        ForgetDB(url)


def test_verify_takes_one_relation_as_it_takes_a_list(db):
    db.add("Norway", "Capital", "Oslo")
    db.forget("Norway")
    assert db.verify("Norway", relations="Capital").replay.relations == ["Capital"]
