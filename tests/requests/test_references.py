import getpass

import pytest

import forgetdb
from forgetdb import ForgetDB, InvalidInput
from tests.helpers import BYSTANDERS, MIRA, Cli, with_mira


def test_reviews_repeats_and_the_scrub_are_one_request(own_db):
    db = with_mira(own_db)
    db.add("M. Halvorsen", "Pet", "newt")
    [doubt] = db.forget("Mira Halvorsen", reference="DSR-114", check=False).review
    db.forget("Jon Aune", reference="DSR-1140", by="desk 2")
    assert db.request("DSR-114").status == "needs_review"
    db.review(keep=[doubt.id])
    db.forget("Mira Halvorsen")
    db.scrub()
    own = db.receipts(reference="DSR-114")
    assert [(r.kind, r.scrubbed) for r in own] == [
        ("entity", True),
        ("review", True),
        ("entity", True),
        ("scrub", None),
    ]
    assert db.receipts(entity="dj northlight") == own
    assert (db.receipts(entity="Ann Lee"), db.receipts(reference="DSR-11")) == ([], [])
    assert [(r.id, r.status, r.by, r.scrubbed) for r in db.requests()] == [
        ("DSR-1140", "verified", "desk 2", True),
        ("DSR-114", "verified", getpass.getuser(), True),
    ]
    every = db.receipts()
    assert [db.receipts(before=r.position + 1, limit=2) for r in every[1:]] == [
        every[n : n + 2] for n in range(len(every) - 1)
    ]


@pytest.mark.parametrize(
    "reference", ["Mira Halvorsen", "DSR-halvorsen", "dsr_northlight_7", "MiraHalvorsen/2", "jon aune"]
)
def test_a_reference_that_names_someone_erased_is_refused(db, reference):
    with_mira(db).forget("Jon Aune")
    with pytest.raises(InvalidInput, match="names who"):
        db.forget("Mira Halvorsen", reference=reference)
    assert set(MIRA) <= set(db.triplets())


def test_someone_who_erases_themselves_is_not_named(db):
    with_mira(db).forget("Mira Halvorsen", by="mira.halvorsen")
    assert db.receipts()[0].by == "(withheld)"


def test_one_request_covers_every_namespace(own_db, tmp_path):
    with_mira(own_db)
    own_db.in_namespace("b").add(*MIRA[0])
    own_db.in_namespace("c").add(*BYSTANDERS[0])
    cli = Cli(tmp_path / "store", "")
    cli.options = cli.options[:2]
    done = cli.json("forget", "Mira Halvorsen", "--all-namespaces", "--reference", "DSR-2", "--yes")
    found = dict(zip(done["namespaces"], (receipt["status"] for receipt in done["receipts"]), strict=True))
    assert found == {own_db.namespace: "verified", "b": "verified", "c": "not_found"}
    document = own_db.certificate("DSR-2", all_namespaces=True).document
    assert (document["status"], document["counts"]["triplets"], len(document["namespaces"])) == ("verified", 5, 3)


def test_a_namespace_that_was_never_written_to_is_pointed_out(db):
    assert "nothing has ever been stored" in db.plan("Ann Lee").warnings[0]
    for _ in range(2):
        assert "nothing has ever been stored" in db.forget("Ann Lee").audit.notes[0]
    assert with_mira(db).plan("Ann Lee").warnings == []


def test_a_withdrawn_erasure_is_not_made_again_after_a_restore(own_db, tmp_path):
    with_mira(own_db).backup(tmp_path / "backup")
    own_db.forget("Mira Halvorsen", reference="DSR-1")
    own_db.forget("Jon Aune", reference="DSR-2")
    own_db.withdraw("DSR-1")
    with pytest.raises(InvalidInput, match="already withdrawn"):
        own_db.withdraw("DSR-1")
    own_db.export_ledger(tmp_path / "ledger")
    forgetdb.restore(tmp_path / "backup", tmp_path / "again", key_file=tmp_path / "store" / "forgetdb.key")
    with ForgetDB(tmp_path / "again", namespace=own_db.namespace) as again:
        again.apply_ledger(tmp_path / "ledger")
        assert (list(again.triplets()), len(again.aliases())) == ([*MIRA, BYSTANDERS[0]], 1)
        assert (again.verify().ok, again.certificate("DSR-1").status) == (True, "withdrawn")


def test_withdrawing_serves_held_facts_again(db):
    with_mira(db).hold(relation="Diagnosis", reason="medical records law")
    receipt = db.forget("Mira Halvorsen")
    db.withdraw(receipt.id)
    assert (db.lookup("Mira Halvorsen", "Diagnosis").object, db.status().held) == ("quinsy", 0)


def test_a_reference_that_is_used_again_is_pointed_out_and_can_be_withdrawn_in_part(db):
    def warns(name):
        return any("already used" in note for note in db.forget(name, reference="R").audit.notes)

    with_mira(db)
    assert [warns(name) for name in ("Mira Halvorsen", "DJ Northlight", "Jon Aune")] == [False, False, True]
    with pytest.raises(InvalidInput, match="not one that the request was for"):
        db.withdraw("R", entity="Ann Lee")
    db.withdraw("R", entity="Jon Aune")
    assert (db.add(*BYSTANDERS[1]).added, db.add(*MIRA[0]).suppressed) == (1, 1)
