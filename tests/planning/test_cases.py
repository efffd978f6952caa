import json
from pathlib import Path

import pytest

from tests.helpers import rows

KINDS = ("gone", "flagged", "kept", "untouched", "accept", "refuse", "notice")
CASES = [
    case
    for name in ("cases.json", "more_cases.json")
    for case in json.loads((Path(__file__).parent / name).read_text("utf-8"))["cases"]
]


@pytest.mark.parametrize("case", CASES, ids=lambda case: case["name"])
def test_case(db, case):
    for names in case.get("aliases", ()):
        db.alias(*names)
    for wordings in case.get("relation_aliases", ()):
        db.alias_relation(*wordings)
    gone, flagged, kept, untouched = (
        [tuple(t) for t in case.get(k, ())] for k in ("gone", "flagged", "kept", "untouched")
    )
    db.add_many(gone + flagged + kept + untouched)

    receipt = db.forget(*case["forget"], check=False)

    left, in_review = set(db.triplets()), set(rows(receipt.review))
    assert not left & set(gone)
    assert left & set(flagged) <= in_review
    assert left >= {*kept, *untouched}
    assert not in_review & set(untouched)
    assert receipt.status == ("needs_review" if in_review else "verified" if gone else "not_found")

    # Whatever was deleted stays out, and whatever the reviewer keeps does not trouble verify.
    assert db.add_many(receipt.deleted).suppressed == len(receipt.deleted)
    if in_review:
        db.review(keep=[item.id for item in receipt.review])
    assert db.verify().problems == []


PEOPLE = [
    case
    for name in ("people.json", "more_people.json")
    for case in json.loads((Path(__file__).parent / name).read_text("utf-8"))["cases"]
]


@pytest.mark.parametrize("case", PEOPLE, ids=lambda case: case["name"])
def test_people(db, case):
    given = {kind: [tuple(row) for row in case.get(kind, ())] for kind in KINDS}
    gone, flagged, kept, untouched, accept, refuse, notice = ({row[:3] for row in given[kind]} for kind in KINDS)
    db.add_many(row for kind in KINDS[:4] for row in given[kind])

    receipt = db.forget(*case["forget"], check=False)

    left, in_review = set(db.triplets()), set(rows(receipt.review))
    assert not left & gone
    assert left & flagged <= in_review
    assert left >= kept | untouched
    assert not in_review & untouched
    assert not receipt.audit.survivors
    if in_review:
        db.review(keep=[item.id for item in receipt.review])
    assert db.verify().problems == []
    db.add_many(given["accept"] + given["refuse"])
    assert set(db.triplets()) & (accept | refuse) == accept
    db.add_many(given["notice"])
    assert notice & set(db.triplets()) <= set(rows(db.verify().open_reviews))
    db.apply_ledger()
    assert set(db.triplets()) >= kept | untouched | accept
