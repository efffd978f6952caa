"""A new kind of record needs a collection, and no change to the core."""

import pytest

from forgetdb.collections.actions import Delete
from forgetdb.collections.labels import relabelled
from forgetdb.collections.protocol import Collection
from forgetdb.data.records import TextRecord
from tests.helpers import MIRA, with_mira


class Notes(Collection):
    name = "notes"

    def __init__(self, digest, **texts):
        self.digest, self.records = digest, {}
        for key, text in texts.items():
            self.put(key, text)

    def put(self, key, text, source=""):
        self.records[f"notes:{key}"] = TextRecord(f"notes:{key}", text, (source,))

    def scan(self):
        return iter(list(self.records.values()))

    def probe(self, question):
        return sorted(self.scan(), key=lambda note: -len(set(note.text.split()) & set(question.split())))[:1]

    def apply(self, actions):
        for action in actions:
            if isinstance(action, Delete):
                del self.records[action.record.id]
            else:
                self.records[action.record.id] = relabelled(action.record, action, self.digest)


@pytest.fixture
def notes(db):
    session = with_mira(db)._session
    notes = Notes(session.hasher, a="We booked DJ Northlight for May", b="Ask Halvorsen about it", c="Buy milk")
    session.further_collections = [lambda _: notes]
    return notes


def test_plan_forget_audit_review_and_verify(db, notes):
    plan = db.plan("Mira Halvorsen")
    assert [(excerpt.id, excerpt.decision) for excerpt in plan.excerpts] == [
        ("notes:a", "delete"),
        ("notes:b", "review"),
    ]
    receipt = db.forget(plan, check=False)
    assert (receipt.status, receipt.deleted, list(notes.records)) == ("needs_review", MIRA, ["notes:b", "notes:c"])
    assert [(probe.full, probe.del_on) for probe in receipt.audit.text_probes] == [(True, False)]
    assert not db.verify().ok
    assert db.review(delete=["notes:b"]).status == "verified"
    assert db.verify().ok

    notes.put("d", "Mira Halvorsen rang")
    notes.put("e", "Buy bread", "list from Mira Halvorsen")
    assert [excerpt.id for excerpt in db.verify().excerpts] == ["notes:d", "notes:e"]
    applied = db.apply_ledger()
    assert (applied.deleted, applied.unlabelled, db.verify().ok) == (1, 1, True)


def test_a_fact_and_a_source(db, notes):
    notes.put("d", "Mira Halvorsen has quinsy")
    notes.put("e", "Buy bread", "list")
    assert [excerpt.id for excerpt in db.plan("Mira Halvorsen", "Diagnosis").excerpts] == ["notes:d"]
    assert [excerpt.id for excerpt in db.forget(source="list").excerpts] == ["notes:e"]


@pytest.mark.parametrize(("broken", "status"), [("apply", "residual"), ("candidates", "needs_review")])
def test_the_audit_catches_a_collection_that_fails(db, notes, broken, status):
    del notes.records["notes:b"]
    setattr(notes, broken, lambda _: [])
    assert db.forget("Mira Halvorsen", check=False).status == status


def test_a_hold_keeps_a_note_aside_until_it_is_released(db, notes):
    del notes.records["notes:b"]
    notes.put("d", "Mira Halvorsen owes 40 euros", "invoices")
    hold = db.hold(source="invoices", reason="tax law")
    receipt = db.forget("Mira Halvorsen", check=False)
    assert (receipt.status, [e.id for e in receipt.excerpts if e.held]) == ("held", ["notes:d"])
    assert (list(notes.records), [item.text for item in db.verify().held]) == (
        ["notes:c"],
        ["Mira Halvorsen owes 40 euros"],
    )
    assert db.release(hold.id).status == "verified"
    assert (db.verify().held, db.verify().ok) == ([], True)


def test_the_sentences_of_one_document_are_read_together(db, notes):
    for key, text in enumerate(["Mira Halvorsen rang.", "She has quinsy.", "Tom Baker took the call."]):
        notes.records[f"notes:{key}"] = TextRecord(f"notes:{key}", text, document="call", after=" ")
    db.forget("Mira Halvorsen", check=False)
    assert [note.text for note in notes.scan() if note.document] == ["Tom Baker took the call."]
