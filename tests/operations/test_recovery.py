import pytest

from forgetdb import BadFile, BrokenLedger, ForgetDB, InvalidInput, WrongKey, restore
from tests.helpers import BYSTANDERS, MIRA, NORWAY, Cli, table_text, with_mira, with_norway


@pytest.fixture
def restored(tmp_path, open_db):
    def restored():
        restore(tmp_path / "backup", tmp_path / "new", key_file=tmp_path / "store" / "forgetdb.key")
        return open_db(tmp_path / "new")

    return restored


def test_the_ledger_erases_what_a_restore_brought_back(own_db, restored, tmp_path):
    db = with_norway(with_mira(own_db))
    db.add_many([("M. Halvorsen", "Desk", "4"), ("Halvorsen", "Kind", "surname"), ("Ann Lee", "Age", "41")])
    db.add_many([("Ferry", "Fare", "12"), BYSTANDERS[0]], source="leak.csv")
    db.backup(tmp_path / "backup")
    doubtful = db.forget("Mira Halvorsen", check=False).review
    db.review(delete=[doubtful[0].id], keep=[doubtful[1].id])
    db.forget("Norway", "Capital")
    db.forget(source="leak.csv")
    db.forget("Ann Lee")
    db.allow("Ann Lee")
    db.scrub()
    head = db.export_ledger(tmp_path / "ledger")
    assert "halvorsen" not in (tmp_path / "ledger").read_text().lower()

    again = restored()
    assert again.lookup("DJ Northlight", "Diagnosis").object == "quinsy"
    assert not again.verify(head=head).ok
    report = again.apply_ledger(tmp_path / "ledger")

    assert (report.deleted, report.aliases, report.unlabelled) == (10, 1, 1)
    assert (list(again.triplets()), again.aliases()) == (list(db.triplets()), db.aliases())
    assert again.verify(head=head).problems == []
    assert again.status().unscrubbed == 1
    assert again.add_many(MIRA + NORWAY[:3]).suppressed == 7
    assert again.apply_ledger(tmp_path / "ledger").adopted == 0


def test_a_ledger_applies_to_a_store_that_has_moved_on(own_db, restored, tmp_path):
    with_mira(own_db).backup(tmp_path / "backup")
    own_db.forget("Mira Halvorsen")
    own_db.export_ledger(tmp_path / "ledger")
    again = restored()
    again.forget("Jon Aune")
    again.apply_ledger(tmp_path / "ledger")
    assert list(again.triplets()) == BYSTANDERS[:1]
    assert again.verify().ok


def test_a_dropped_namespace_is_dropped_again_but_newer_rows_stay(own_db, restored, tmp_path):
    with_mira(own_db).backup(tmp_path / "backup")
    own_db.drop_namespace()
    own_db.export_ledger(tmp_path / "ledger")
    again = restored()
    again.add(*NORWAY[0])
    again.apply_ledger(tmp_path / "ledger")
    assert (list(again.triplets()), again.aliases()) == (NORWAY[:1], [])


def test_a_ledger_that_is_edited_cut_or_foreign_erases_nothing(db, open_db, tmp_path):
    db.forget("Mira Halvorsen")
    path = tmp_path / "ledger"
    db.export_ledger(path)
    with pytest.raises(WrongKey):
        open_db(namespace="another").apply_ledger(path)
    text = path.read_text()
    damaged = [
        (text.replace("radius", "ball"), BrokenLedger),
        (text.rsplit("\n", 2)[0], BrokenLedger),
        (text[:-9], BadFile),
    ]
    for content, error in damaged:
        path.write_text(content)
        with pytest.raises(error):
            db.apply_ledger(path)
    assert len(db.receipts()) == 1


def test_a_failed_restore_leaves_no_store(own_db, tmp_path):
    backup, new, key = tmp_path / "backup", tmp_path / "new", tmp_path / "store" / "forgetdb.key"
    with_mira(own_db).backup(backup)
    (tmp_path / "cut").write_bytes(backup.read_bytes()[:5000])
    (tmp_path / "wrong.key").write_text("not the key of this store")
    attempts = [
        (backup, tmp_path / "store", key, InvalidInput),
        (backup, new, None, WrongKey),
        (backup, new, tmp_path / "wrong.key", WrongKey),
        (tmp_path / "cut", new, key, BadFile),
        (key, new, key, BadFile),
    ]
    for file, target, key_file, error in attempts:
        with pytest.raises(error):
            restore(file, target, key_file=key_file)
    assert list(new.iterdir()) == []
    assert Cli(new, "default")("restore", backup, "--key-file", key).exit_code == 0
    with ForgetDB(new, namespace=own_db.namespace) as again:
        assert list(again.triplets()) == MIRA + BYSTANDERS


def test_namespaces_never_see_or_erase_each_other(open_db, namespace, sql):
    first, second, *others = (
        with_mira(open_db(namespace=namespace + end)) for end in ("a_b", "%", "a-b", "A_B", "a_b ", "'")
    )
    first.forget("Mira Halvorsen", closure="ball", check=False)
    assert second.drop_namespace() == 6
    assert table_text(sql, second.namespace, ["triplets", "aliases", "names", "key_vectors", "wording_vectors"]) == ""
    assert (second.search("Mira Halvorsen"), second.lookup("DJ Northlight", "Genre")) == ([], None)
    assert second.add(*MIRA[0]).added == 1
    for db in others:
        assert (list(db.triplets()), db.receipts(), len(db.aliases())) == (MIRA + BYSTANDERS, [], 1)
