"""A request's status follows what happens to it afterwards."""

from datetime import UTC, datetime, timedelta

import pytest

from forgetdb import ChatReader, InvalidInput, StalePlan, as_text
from forgetdb.postgres.content.entries import Entries
from tests.chat_server import chat_server, completion, from_facts
from tests.helpers import MIRA, with_mira

NAME = "Mira Halvorsen"


def plant(sql, db, *triplet):
    """Stores a row behind the suppression's back."""
    other = db.in_namespace(db.namespace + " aside")
    other.add_many([triplet], embed=False)
    sql.execute("UPDATE forgetdb.triplets SET namespace = %s WHERE namespace = %s", (db.namespace, other.namespace))


def test_a_person_who_is_found_again_reopens_the_request_until_they_are_gone(db, sql):
    with_mira(db).forget(NAME, reference="DSR-1")
    plant(sql, db, NAME, "Pet", "newt")
    assert db.verify().requests == {"DSR-1": 1}
    head = db.verify().head
    assert db.verify().head == head
    request = db.request("DSR-1")
    assert (request.status, request.needs) == ("residual", ["returned", "scrub"])
    assert not db.certificate("DSR-1").document["complete"]
    assert db.to_do() == {"failure": 0, "returned": 1, "review": 0, "due": 0, "scrub": 1}
    assert [each.id for each in db.requests(needs="returned")] == ["DSR-1"]
    assert db.requests(status="verified") == []

    with pytest.raises(InvalidInput, match="cannot be kept"):
        db.review(keep=[request.found_again[0].id])
    assert db.apply_ledger().requests == {"DSR-1": 1}
    assert [each.id for each in db.requests(status="verified")] == ["DSR-1"]


@pytest.mark.parametrize("decision", ["keep", "delete"])
def test_a_doubtful_write_that_verify_finds_can_be_reviewed_at_once(db, sql, decision):
    with_mira(db).forget(NAME, reference="DSR-1")
    plant(sql, db, "Ticket 9", "Caller", "Mira Halvorsen Aune")
    [doubt] = db.verify().unreviewed
    assert db.request("DSR-1").status == "needs_review"
    assert db.review(**{decision: [doubt.id]}).status == "verified"
    assert db.verify().ok
    assert db.request("DSR-1").status == "verified"


def test_keeping_the_persons_own_fact_twice_is_still_a_residual(db):
    plan = with_mira(db).plan(NAME)
    [own] = [item.id for item in plan.delete if item.triplet == MIRA[1]]
    plan.decide(own, "keep")
    assert db.forget(plan, reference="DSR-1", check=False).status == "residual"
    assert db.review(keep=[own]).status == "residual"
    assert (db.request("DSR-1").status, db.verify().ok) == ("residual", False)
    db.review(delete=[own])
    assert db.request("DSR-1").status == "verified"


def test_a_hold_that_has_ended_is_due(db):
    ends = datetime.now(UTC) + timedelta(hours=1)
    with_mira(db).hold(NAME, "Diagnosis", reason="a dispute", until=ends)
    db.forget(NAME, reference="DSR-1")
    assert [(hold.records, hold.due, hold.requests) for hold in db.holds()] == [(1, 0, {"DSR-1": 1})]
    with pytest.MonkeyPatch.context() as later:
        later.setattr(Entries, "now", lambda _: ends + timedelta(days=1))
        request = db.request("DSR-1")
        assert (request.status, request.due, request.holds[0].due) == ("due", 1, 1)
        assert "has ended (1 record due)" in db.certificate("DSR-1").html
        db.release()
        assert db.request("DSR-1").status == "verified"


def test_a_withdrawal_says_what_came_back(db):
    with_mira(db).hold(NAME, "Diagnosis", reason="a dispute")
    db.forget(NAME, reference="DSR-1")
    assert db.withdraw("DSR-1").restored == 1


def test_a_retry_shows_what_the_first_attempt_did(db):
    plan = with_mira(db).plan(NAME)
    first = db.forget(plan, reference="DSR-1")
    for again in (db.forget(plan, reference="DSR-1"), db.forget(NAME, reference="DSR-1")):
        assert (again.status, again.earlier.id, again.requests) == ("verified", first.id, ["DSR-1"])
    repeat = db.forget(NAME)
    assert "nothing more was found" in as_text(repeat)[0]
    assert "first forgotten on" in as_text(repeat)[2]
    with pytest.raises(StalePlan, match=f"carried out, as verified, with the receipt {first.id}"):
        db.forget(plan)


def test_an_id_in_the_wrong_capitals_erases_nothing_and_offers_the_right_one(db):
    with_mira(db).register("C-1001", names=[NAME])
    db.add("C-1001", "Plan", "gold")
    assert db.plan("c-1001").suggestions == ["C-1001"]
    with pytest.raises(InvalidInput, match="did you mean 'C-1001'"):
        db.forget("c-1001")
    assert db.receipts() == []


@pytest.mark.parametrize(("knows", "status"), [(False, "verified"), (True, "model_leak")])
def test_a_model_that_failed_is_reported_and_can_be_asked_again(db, open_db, knows, status):
    with_mira(db).add("Jon Aune", "Diagnosis", "gout")
    is_down = True

    def reply(prompt):
        if is_down and not prompt.startswith("Facts"):
            return 400, {}
        return completion("It is quinsy.") if knows and "diagnosis of Mira" in prompt else from_facts(prompt)

    with chat_server(reply) as (url, _):
        asking = open_db(model=ChatReader(url, "m"))
        assert asking.forget(NAME, reference="DSR-1", check=False).status == "inconclusive"
        asking.verify(finish=True)
        asking.forget(NAME, check=False)
        request, page = db.request("DSR-1"), db.certificate("DSR-1").html
        assert (request.status, "400" in request.model_error) == ("inconclusive", True)
        assert "one was asked, and failed" in page
        assert "no model was asked" not in page
        is_down = False
        asking.forget(NAME, check=False)
    assert (db.request("DSR-1").status, db.request("DSR-1").model_error) == (status, None)


def test_a_write_that_clearly_names_someone_else_reopens_nothing(db):
    db.add_many([("Michael Johnson", "Pet", "newt"), ("Olga Wierzbicka", "Pet", "cat"), *MIRA])
    db.forget_many(["Michael Johnson", "Olga Wierzbicka"])
    assert db.add_text("Michelle Johnston rang about the parcel.", source="a").review == 0
    assert db.verify().ok
    assert db.add_text("To jest paczka Olgi Wierzbickiej.", source="b").review == 1
