"""Plans, suppression, `verify` and `ledger apply` agree, on ledgers of both formats."""

import random
from contextlib import nullcontext

import pytest

from benchmarks.common import Remembering
from tests.helpers import put_back, rows
from tests.released.format_1_writer import writing_format_1

NAME = "Ann Lee"
FAMILIES = [
    (["Married On", "Married In", "Married To", "Wedding Date", "Spouse"], ["Oslo", "Bo Chan", "3 May 1999"]),
    (
        ["Works At", "Works With", "Works For", "Employer", "Position at Acme", "Position at Zeta"],
        ["Acme", "Bob from Acme"],
    ),
    (["Employer 2021", "Employer 2022", "Employer", "Salary 2021", "Former Employer"], ["Lumen Labs", "91,000"]),
    (["Pregnant", "Currently Pregnant", "Expecting", "Smoker", "Is Pregnant"], ["yes", "no"]),
    (
        ["Birth Date", "Death Date", "DOB", "Born On", "Born In", "Birth Year"],
        ["1997", "27 January 1997", "1997-01-27"],
    ),
    (["Home Phone", "Work Phone", "Mobile", "First Language", "Last Language"], ["+47 912 34 567", "Amharic"]),
]
SHAPES = [
    lambda relation, value: (NAME, relation, value),
    lambda relation, value: (NAME, relation, value),
    lambda relation, value: ("LEE, ANN", relation, value),
    lambda relation, value: (f"Office of {NAME}", relation, value),
    lambda relation, value: (value, relation, NAME),
    lambda relation, value: ("Gazette", relation, f"{NAME} and {value}"),
    lambda relation, value: (f"{NAME} Berg", relation, value),
    lambda relation, value: ("Bo Chan", relation, value),
]


@pytest.mark.parametrize("writing", [nullcontext, writing_format_1], ids=["format 2", "format 1"])
@pytest.mark.parametrize("seed", range(18))
def test_the_three_properties(open_db, namespace, seed, writing):
    draw, (relations, values) = random.Random(seed), FAMILIES[seed % len(FAMILIES)]
    relation = draw.choice(relations)
    fact = [(NAME, relation, draw.choice(values))] * (seed % 5 != 4)
    request = (NAME,) if seed % 9 == 8 else (NAME, relation, *(row[2] for row in fact if seed % 4 == 3))
    others = {draw.choice(SHAPES)(draw.choice(relations), draw.choice(values)) for _ in range(40)}
    others = sorted(row for row in others if row[:2] != (NAME, relation))
    before = open_db(embedder=Remembering())
    after = before.in_namespace(f"{namespace} after")
    before.add_many(fact + others)
    after.add_many(fact)
    with writing():
        receipt = before.forget(*request, check=False)
        after.forget(*request, check=False)
    deleted = set(receipt.deleted)
    kept = set(others) - deleted - set(rows([*receipt.review, *receipt.audit.survivors]))

    report = before.verify()
    assert kept.isdisjoint(rows([*report.returned, *report.open_reviews, *report.unreviewed]))
    before.apply_ledger()
    assert kept <= set(before.triplets())

    after.add_many(fact + others)
    stored, report = set(after.triplets()), after.verify()
    assert deleted & stored <= set(rows(report.open_reviews))
    assert kept <= stored
    assert (report.returned, report.unreviewed, after.apply_ledger().deleted) == ([], [], 0)


def test_a_write_that_may_restate_a_fact_is_stored_and_reviewed(db):
    db.add(NAME, "Diagnosis", "asthma")
    db.forget(NAME, "Diagnosis")
    doubtful = [("Ward 3", "Note", "Ann Lee has asthma"), (NAME, "Diagnosis", "eczema")]
    counts = db.add_many([(NAME, "City", "Ely"), (NAME, "Medical Diagnosis", "Asthma"), *doubtful])
    assert (counts.added, counts.suppressed_rows, counts.review) == (3, (2,), 2)
    assert [item.code for item in db.reviews()] == ["may_restate", "new_value"]
    assert db.add_many(doubtful).review == 0
    assert not db.verify().ok
    assert db.review(delete=["may_restate"], keep=["new_value"]).deleted == doubtful[:1]
    assert db.verify().ok
    assert db.add_many(doubtful).suppressed_rows == (1,)


def test_an_equal_stock_value_under_a_far_relation_opens_no_review(db):
    db.add(NAME, "Pregnant", "yes")
    db.forget(NAME, "Pregnant")
    counts = db.add_many([(NAME, "Newsletter", "yes"), (NAME, "Currently Pregnant", "yes")])
    assert (counts.suppressed_rows, counts.review) == ((2,), 0)


def test_a_doubtful_full_name_opens_a_review_and_a_bare_surname_does_not(db):
    db.forget("Mira Halvorsen")
    assert db.add_many([("Halvorsen", "Age", "3"), ("Mira Halvorsen Berg", "Age", "9")]).review == 1
    db.review(keep=[item.id for item in db.reviews()])
    assert db.add("Mira Halvorsen Berg", "City", "Ely").review == 0


def test_a_doubtful_row_that_came_in_by_sql_is_reported_and_then_reviewed(db, sql):
    db.forget("Mira Halvorsen")
    put_back(sql, db.namespace, doubtful := ("Mira Halvorsen Berg", "Age", "9"))
    assert (rows(db.verify().unreviewed), db.verify().ok) == ([doubtful], False)
    applied = db.apply_ledger()
    assert (applied.deleted, applied.review, rows(db.reviews())) == (0, 1, [doubtful])


def test_a_row_that_comes_twice_in_a_load_keeps_the_doubts_of_both(db):
    db.add_many([("Mira Halvorsen", "Age", "41", "A"), ("Jonas Brekke", "Age", "52", "B")])
    db.forget("Mira Halvorsen", reference="first")
    db.forget("Jonas Brekke", reference="second")
    db.add_many([("Halvorsen", "Friend", "Brekke", source) for source in "AB"])
    assert [len(request.open_reviews) for request in db.requests()] == [1, 1]
