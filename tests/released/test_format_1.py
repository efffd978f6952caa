"""A backup, an exported ledger and a saved plan that the first release wrote. Fixtures are never rewritten."""

import hashlib
import json
from pathlib import Path

import pytest

import forgetdb
from forgetdb import BrokenLedger, ForgetDB, Reason, load_plan
from forgetdb.ledger import chain
from forgetdb.postgres.storage import migrations
from tests.helpers import rows
from tests.released.format_1_writer import writing_format_1
from tests.released.make_fixture import KEY

FIXTURES = Path(__file__).parent / "fixtures"
LEDGER = FIXTURES / "format-1.ledger"
LEFT = [
    ("Norway", "Continent", "Europe"),
    ("Ann Lee", "Married In", "Oslo"),
    ("Ann Lee", "Married To", "Bo Chan"),
    ("Ann Lee", "Works With", "Bob from Acme"),
    ("Ann Lee", "Smoker", "yes"),
    ("Jon Aune", "Birthplace", "Narvik"),
    ("J. Aune", "Desk", "7"),
    ("Harbour", "Depth", "9 m"),
]


@pytest.fixture
def restored(tmp_path, monkeypatch, open_db):
    def restored(moment):
        monkeypatch.setenv("FORGETDB_KEY", KEY)
        forgetdb.restore(FIXTURES / f"format-1-{moment}.backup", tmp_path / moment)
        return open_db(tmp_path / moment, namespace="default")

    return restored


def test_its_ledger_erases_again_and_its_plan_applies(restored):
    db = restored("before")
    db.apply_ledger(LEDGER)
    assert list(db.triplets()) == LEFT
    assert db.verify(head=LEDGER).problems == []
    assert db.forget(load_plan(FIXTURES / "format-1.plan")).deleted == [LEFT[5]]
    assert db.verify().problems == []


def test_its_marks_are_read_by_the_one_rule(restored):
    db = restored("after")
    assert (db.verify().problems, db.apply_ledger().receipt) == ([], None)
    assert db.add_many([("Ann Lee", "Employer 2021", "LUMEN LABS"), ("Mira Halvorsen", "Age", "4")]).suppressed == 2
    assert db.add("Ann Lee", "Married At", "Bergen").review == 0
    later = [("Ann Lee", "Employer 2022", "Lumen Labs"), ("Ann Lee", "Currently Pregnant", "yes")]
    assert db.add_many(later).added == 2
    assert later[1] in rows(db.verify().open_reviews)

    # It kept no trace of the label that it erased.
    receipt = db.forget(source="notes by Mira Halvorsen.txt", check=False)
    assert [(item.triplet, item.reason) for item in receipt.review] == [(LEFT[-1], Reason.UNTRACED_LABEL)]


def test_the_tests_own_writer_of_format_1_writes_what_the_release_did(restored, tmp_path):
    def marks(path):
        bodies = [json.loads(json.loads(line)[1]) for line in path.read_text().splitlines()[1:]]
        return [(body["marks"], body["spared"]) for body in bodies if body["kind"] == "fact"]

    db = restored("before")
    with writing_format_1():
        db.forget("Norway", "Capital")
        for relation in ("Married On", "Works At", "Employer 2021", "Pregnant"):
            db.forget("Ann Lee", relation)
    db.export_ledger(tmp_path / "ledger")
    assert marks(tmp_path / "ledger") == marks(LEDGER)


def test_an_entry_of_a_later_format_is_not_guessed_at(db, monkeypatch, tmp_path):
    with monkeypatch.context() as patch:
        patch.setattr(chain, "VERSION", 99)
        db.forget("Ann Lee", check=False)
    assert "newer format" in db.verify().chain_faults[0]
    with pytest.raises(BrokenLedger, match="newer"):
        db.export_ledger(tmp_path / "ledger")


@pytest.mark.parametrize("fixture", sorted(FIXTURES.glob("*.json")), ids=lambda path: path.stem)
def test_a_store_of_an_earlier_format_opens_whole(fixture, tmp_path, monkeypatch):
    """Fixtures are never rewritten. Each new format adds one, made by make_fixture.py."""
    expected = json.loads(fixture.read_text("utf-8"))
    for number, digest in expected["migrations"].items():
        assert hashlib.sha256(migrations.available()[int(number)].read_bytes()).hexdigest() == digest
    monkeypatch.setenv("FORGETDB_KEY", expected["key"])
    forgetdb.restore(fixture.with_suffix(".backup"), tmp_path)
    with ForgetDB(tmp_path) as db, ForgetDB(tmp_path, namespace="other") as other:
        assert list(map(list, db.triplets())) == expected["triplets"]
        assert list(map(list, db.aliases())) == expected["aliases"]
        assert [[r.id, r.kind, r.status, r.scrubbed] for r in db.receipts()] == expected["receipts"]
        assert [list(item.triplet) for item in db.reviews()] == expected["reviews"]
        assert other.status().triplets == 1
        for subject, relation, value in expected["lookups"]:
            assert db.lookup(subject, relation).object == value
        assert db.search("sweden continent")[0].score > 0.999
        assert db.add_many(expected["suppressed"]).suppressed == len(expected["suppressed"])
        assert db.add_many(expected["triplets"]).duplicate == len(expected["triplets"])
        db.review(keep=[item.id for item in db.reviews()])
        assert db.verify(head=expected["head"]).problems == []
        assert len(db.forget("Zoe O'Dwyer").deleted) == 2
