"""Ways in which something of the target once stayed behind a `verified`."""

import json

import pytest

from forgetdb import Alias, InvalidInput, Reason, load_plan, save_plan
from tests.helpers import BYSTANDERS, MIRA, rows, table_text, with_mira

LABEL = "notes by Mira Halvorsen.txt"


def test_a_review_answers_for_the_aliases_that_its_forget_left(db):
    with_mira(db).forget("Mira Halvorsen", closure="row", check=False)
    receipt = db.review(delete=[item.id for item in db.reviews()])
    assert (receipt.status, receipt.audit.surviving_names) == ("residual", ["DJ Northlight", "Mira Halvorsen"])
    assert db.forget("Mira Halvorsen").status == "verified"


@pytest.mark.parametrize(
    ("row", "declare"),
    [
        (("patient 4471", "Diagnosis", "asthma"), lambda db: db.alias("Mira Halvorsen", "patient 4471")),
        (("patient 4471", "Diagnosis", "asthma"), lambda db: db.alias("patient 4471", "Mira Halvorsen")),
        (
            ("Mira Halvorsen", "Field 12", "J45"),
            lambda db: [db.alias("asthma", "J45"), db.alias_relation("Diagnosis", "Field 12")][1],
        ),
    ],
)
def test_an_alias_that_would_restore_a_fact_is_refused_until_its_row_is_decided(db, row, declare):
    db.add("Mira Halvorsen", "Diagnosis", "asthma")
    db.forget("Mira Halvorsen", "Diagnosis")
    db.add(*row)
    assert (declare(db).suppressed, db.lookup("Mira Halvorsen", "Diagnosis")) == (1, None)
    assert (rows(db.reviews()), db.verify().ok) == ([row], False)
    db.review(delete=[db.reviews()[0].id])
    assert declare(db).added == 1
    assert db.verify().ok


@pytest.mark.parametrize("written_later", [False, True])
def test_a_source_whose_label_was_erased_can_still_be_forgotten(db, sql, written_later):
    if written_later:
        db.forget("Mira Halvorsen")
    db.add_many(BYSTANDERS, source=LABEL)
    db.add(*BYSTANDERS[1], source="call with Mira Halvorsen")
    db.forget("Mira Halvorsen")
    assert "halvorsen" not in table_text(sql, db.namespace)
    assert db.forget(source=LABEL).deleted == BYSTANDERS[:1]
    assert db.add(*BYSTANDERS[0], source=LABEL).suppressed == 1
    assert db.verify().ok
    assert db.forget(source="call with Mira Halvorsen").deleted == BYSTANDERS[1:]


def test_a_label_goes_even_if_its_doubtful_row_is_kept(db, sql):
    db.add_many([MIRA[0], ("Halvorsen", "Trade", "shipping", LABEL)])
    db.forget("Mira Halvorsen", review="keep")
    assert "mira" not in table_text(sql, db.namespace)


def test_the_feed_lists_a_row_that_lost_a_label(db):
    db.add(*BYSTANDERS[0], source=LABEL)
    db.forget("Mira Halvorsen")
    (erased,) = db.erasures()
    assert erased.triplet_ids == erased.unlabelled_ids == [db.rows()[0].id]


def test_an_alias_that_is_taken_off_a_plan_stays(db, tmp_path):
    with_mira(db).alias("Harbour Trust", "Friends of Mira Halvorsen")
    save_plan(db.plan("Mira Halvorsen"), path := tmp_path / "plan.json")
    saved = json.loads(path.read_text())
    path.write_text(json.dumps(saved | {"aliases": saved["aliases"][:1]}))
    assert db.forget(load_plan(path)).status == "verified"
    assert (db.verify().ok, db.apply_ledger().aliases) == (True, 0)
    assert db.aliases() == [Alias("Harbour Trust", "Friends of Mira Halvorsen")]


def test_its_own_alias_that_stays_is_a_residual_and_no_other_can_be_added(db):
    plan = with_mira(db).plan("Mira Halvorsen")
    plan.aliases = [Alias("Jon Aune", "JA")]
    with pytest.raises(InvalidInput, match="only be taken off"):
        db.forget(plan)
    plan.aliases = []
    assert db.forget(plan, check=False).status == "residual"
    assert [item.reason for item in db.verify().returned if item.reason is not Reason.RESTORED] == []
    assert db.verify().returned_names
