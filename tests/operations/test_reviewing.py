import pytest

from forgetdb import InvalidInput
from tests.helpers import rows

OWN = ("Mario Peña", "Birth Year", "1961")
NAMESAKE = ("Mario Pena", "Birth Year", "1994")
PARTIAL = ("M. Peña", "Salary", "91,000")


@pytest.fixture
def doubtful(db):
    db.add_many([OWN, NAMESAKE, PARTIAL])
    receipt = db.forget("Mario Peña", check=False)
    assert (receipt.status, rows(receipt.review)) == ("needs_review", [NAMESAKE, PARTIAL])
    return [item.id for item in receipt.review]


def test_decisions_are_recorded_one_at_a_time(db, doubtful):
    assert rows(db.verify().open_reviews) == rows(db.reviews()) == [NAMESAKE, PARTIAL]
    assert not db.verify().ok
    assert db.review(keep=doubtful[:1]).status == "needs_review"
    last = db.review(delete=doubtful[1:])
    assert (last.status, last.deleted, db.reviews()) == ("verified", [PARTIAL], [])
    assert db.verify().ok
    assert db.add(*PARTIAL).suppressed == 1


def test_a_kept_namesake_is_left_alone_from_then_on(db, doubtful):
    db.review(keep=doubtful)
    assert db.add("Mario Pena", "City", "Lima").added == 1
    assert db.add("Mario Peña", "City", "Quito").suppressed == 1
    assert db.verify().ok
    assert db.forget("Mario Peña", check=False).deleted == []
    assert db.verify().returned == []


@pytest.mark.parametrize(("policy", "left"), [("delete", []), ("keep", [NAMESAKE, PARTIAL])])
def test_a_second_forget_can_decide_them_all(db, doubtful, policy, left):
    assert db.forget("Mario Peña", check=False).status == "needs_review"
    assert db.forget("Mario Peña", review=policy).status == "verified"
    assert (list(db.triplets()), db.reviews()) == (left, [])
    assert db.verify().ok


def test_only_open_rows_can_be_decided(db, doubtful):
    for decision in ({"delete": [doubtful[0], 10**30]}, {"delete": doubtful, "keep": doubtful}, {}):
        with pytest.raises(InvalidInput):
            db.review(**decision)
    assert list(db.triplets()) == [NAMESAKE, PARTIAL]


def test_applying_the_ledger_leaves_doubtful_rows_to_the_reviewer(db, doubtful):
    assert db.apply_ledger().deleted == 0
