"""A plan, a write, `screen`, `verify` and `ledger apply` agree on documents. `test_one_rule.py` has the triplets."""

import pytest

from benchmarks.common import Remembering
from tests.stories import NAME, Stories


def stored(db):
    with db._session.read() as contents:
        return sorted((record.source, record.text) for record in contents.passages.scan())


def listed(excerpts, decision):
    return {(excerpt.source, excerpt.text) for excerpt in excerpts if excerpt.decision == decision}


def write(db, documents):
    return [db.add_text(text, source=f"doc {number}") for number, text in enumerate(documents)]


@pytest.mark.parametrize("seed", range(8))
def test_the_ledger_repeats_a_plan(open_db, seed):
    db, stories = open_db(embedder=Remembering()), Stories(seed)
    write(db, documents := stories.documents())
    receipt = db.forget(NAME, check=False)
    left, doubts = stored(db), listed(receipt.excerpts, "review")
    assert listed(receipt.excerpts, "delete")

    report = db.verify()
    assert (listed(report.excerpts, "delete"), listed(report.excerpts, "review")) == (set(), doubts)
    write(db, documents)
    assert (stored(db), listed(db.verify().excerpts, "review")) == (left, doubts)
    applied = db.apply_ledger()
    assert (applied.deleted, applied.review) == (0, 0)

    for excerpt in db.verify().excerpts:
        if excerpt.id in {item.id for item in db.reviews()}:
            db.review(**{stories.draw.choice(["keep", "delete"]): [excerpt.id]})
    assert db.verify().ok


@pytest.mark.parametrize("seed", range(8))
def test_a_later_write_is_judged_as_a_plan_would_have(open_db, namespace, seed):
    before = open_db(embedder=Remembering())
    after, documents = before.in_namespace(f"{namespace} after"), Stories(seed).documents()
    write(before, documents)
    write(after, documents[:1])
    doubts = listed(before.forget(NAME, check=False).excerpts, "review")
    after.forget(NAME, check=False)
    write(after, documents)

    assert stored(after) == stored(before)
    asked = listed(after.verify().excerpts, "review")
    naming = {f"doc {number}" for number, text in enumerate(documents) if NAME in text.replace(",", " ")}
    assert asked <= doubts
    # The one difference: a part of the name counts only in a document that names her in full.
    assert {source for source, _ in doubts - asked}.isdisjoint(naming)
    for number, text in enumerate(documents[:-1]):
        screened = after.screen(text)
        assert all(sentence in screened for source, sentence in stored(after) if source == f"doc {number}")
        assert NAME not in screened


def test_a_bare_surname_is_asked_about_by_a_plan_and_not_by_a_later_write(db):
    db.add_text(f"{NAME} paid.", source="a")
    db.add_text("Mrs Keller rang.", source="b")
    assert listed(db.forget(NAME, check=False).excerpts, "review") == {("b", "Mrs Keller rang.")}
    assert db.add_text("Mrs Keller called again.", source="c").review == 0
    assert db.add_text(f"{NAME} wrote. Mrs Keller called again.", source="d").suppressed == 2
