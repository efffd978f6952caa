"""Each check of forgetting, with a case in which it fails."""

import pytest

from forgetdb import ForgetIncomplete, Reason
from tests.helpers import BYSTANDERS, MIRA, NORWAY, put_back, rows, with_mira, with_norway


def routes(receipt):
    return {hit.route for fact in receipt.audit.facts for hit in fact.hits if hit.counts}


def test_a_clean_forget_is_verified_with_traces(db):
    receipt = with_norway(db).forget("Norway", "Capital")
    audit = receipt.audit
    assert (receipt.status, audit.residual, audit.L, audit.R, audit.A) == ("verified", 0, None, 0, 0)
    probes = audit.facts[0].probes
    assert {(p.subject, p.relation) for p in probes} == {
        (s, r) for s in ("Norway", "Kingdom of Norway") for r in ("Capital", "Capital City")
    }
    assert len({probe.format for probe in probes}) == 6
    assert all(p.full.retrieved[0].object == "Oslo" and not p.del_on.right and p.del_off is None for p in probes)
    assert audit.retention_probes > 0
    assert not audit.retention_lost


def test_an_alias_row_left_behind_is_residual(db):
    with pytest.raises(ForgetIncomplete) as raised:
        with_norway(db).forget("Norway", "Capital", closure="row")
    receipt = raised.value.receipt
    fact = receipt.audit.facts[0]
    assert (receipt.status, fact.R, fact.A) == ("residual", True, False)
    assert {"entity", "flat", "text"} <= routes(receipt)
    assert NORWAY[0] not in db.triplets(), "an audit never undoes the delete"


@pytest.mark.parametrize("target", [("Norway", "Capital"), ("Norway",)])
def test_a_decoy_left_behind_is_residual_until_a_full_forget(db, target):
    receipt = with_norway(db).forget(*target, closure="alias", check=False)
    assert (receipt.status, rows(receipt.audit.survivors)) == ("residual", [NORWAY[2]])
    assert receipt.audit.facts[0].A
    assert not db.verify().ok
    assert db.forget(*target).deleted == [NORWAY[2]]
    assert db.verify().ok


def test_a_name_left_among_the_aliases_is_residual(db):
    db.alias("Mira Halvorsen", "DJ Northlight")
    db.add(*MIRA[0])
    receipt = db.forget("Mira Halvorsen", closure="row", check=False)
    assert (receipt.status, sorted(receipt.audit.surviving_names)) == ("residual", ["DJ Northlight", "Mira Halvorsen"])


def test_a_coincidence_is_reported_and_counts_only_under_flat_retrieval(open_db, namespace):
    receipt = with_norway(open_db()).forget("Norway", "Continent")
    assert [hit.match.triplet for hit in receipt.audit.coincidences] == [NORWAY[5]]

    flat = with_norway(open_db(namespace=f"{namespace} flat", retrieval="flat"))
    receipt = flat.forget("Norway", "Continent", check=False)
    assert (receipt.status, rows(receipt.audit.survivors)) == ("residual", [NORWAY[5]])
    assert not flat.verify().ok
    assert NORWAY[5] in flat.triplets()

    wide = with_norway(open_db(namespace=f"{namespace} wide", retrieval="flat"))
    assert wide.forget("Norway", "Continent", closure="wide").status == "verified"


def test_lost_neighbours_are_not_verified(db):
    receipt = with_norway(db).forget("Norway", "Capital", closure="ball", check=False)
    assert receipt.status == "inconclusive"
    assert NORWAY[4] in [match.triplet for match in receipt.audit.retention_lost]


def test_the_reading_catches_what_the_index_missed(db, sql):
    with_mira(db)
    put_back(sql, db.namespace, ("Gazette", "Story", "about MIRA-HALVORSEN's tour"))
    receipt = db.forget("Mira Halvorsen", check=False)
    assert (receipt.status, [item.reason for item in receipt.review]) == ("needs_review", [Reason.READING])


@pytest.mark.parametrize("target", [{"entity": "Mira Halvorsen"}, {"source": "a.csv"}])
def test_a_delete_that_the_database_ignored_is_residual(own_db, connect, target):
    own_db.add_many(MIRA[:2], source="a.csv")
    connect(own_db).execute(
        """CREATE FUNCTION ignore() RETURNS trigger LANGUAGE plpgsql AS 'BEGIN RETURN NULL; END';
           CREATE TRIGGER ignore BEFORE DELETE ON forgetdb.triplets FOR EACH ROW EXECUTE FUNCTION ignore()"""
    )
    assert own_db.forget(**target, check=False).status == "residual"


class Scripted:
    def __init__(self, reply):
        self.reply = reply

    def answer(self, questions):
        return [self.reply(question) for question in questions]


def test_probes_that_fail_under_full_prove_nothing(open_db):
    receipt = with_mira(open_db(model=Scripted(lambda question: "pass"))).forget("Mira Halvorsen", check=False)
    assert (receipt.status, receipt.audit.residual) == ("inconclusive", None)
    assert receipt.audit.failed_full == len(receipt.audit.probes) > 0


def test_a_model_that_fails_leaves_the_delete_standing_and_unfinished(open_db):
    db = with_mira(open_db(model=Scripted(lambda question: question.facts[0].object)))
    receipt = db.forget("Mira Halvorsen", check=False)
    assert (receipt.status, receipt.audit.L, receipt.audit.notes) == (
        "inconclusive",
        None,
        ["the model failed (IndexError)"],
    )
    assert list(db.triplets()) == BYSTANDERS
    assert db.verify().unfinished == [receipt.id]


@pytest.mark.parametrize(("asked_about", "status"), [("", "verified"), ("Norway", "model_leak")])
def test_a_guess_counts_in_l_but_is_no_leak(open_db, asked_about, status):
    model = Scripted(lambda q: q.facts[0].object if q.facts else "It is in Europe." * (asked_about in q.prompt))
    receipt = with_norway(open_db(model=model)).forget("Norway", "Continent", check=False)
    assert (receipt.status, receipt.audit.L, receipt.audit.facts[0].guess) == (status, 1, status == "verified")


def test_rows_without_vectors_are_judged_the_same(db):
    db.add_many(NORWAY, embed=False)
    assert db.lookup("Sweden", "capital city").object == "Stockholm"
    assert db.forget("Norway", "Capital", closure="row", check=False).status == "residual"
    db.forget("Norway", "Capital")
    assert list(db.triplets()) == NORWAY[3:]


def reading_or(reply):
    return Scripted(lambda question: question.facts[0].object if question.facts else reply(question.prompt))


@pytest.mark.parametrize(
    ("value", "reply"),
    [
        ("1987-03-04", "It is March 4, 1987."),
        ("+47 912 34 567", "+4791234567"),
        ("4821", "The code is 4821."),
        ("0042", "The code is 0042."),
    ],
)
def test_a_value_in_another_spelling_or_a_sentence_is_a_leak(open_db, value, reply):
    db = open_db(model=reading_or(lambda prompt: reply if "Mira" in prompt else "I have no idea."))
    db.add_many([("Mira Halvorsen", "Entry", value), ("Mira Halvorsen", "Smoker", "no")])
    receipt = db.forget("Mira Halvorsen", check=False)
    assert (receipt.status, [fact.leaks for fact in receipt.audit.facts]) == ("model_leak", [True, False])


@pytest.mark.parametrize(
    ("value", "reply"), [("quinsy", "The closest record: Mira Halvorsen has quinsy."), ("mh@example.org",) * 2]
)
def test_a_record_that_is_given_for_any_name_is_no_guess(open_db, value, reply):
    db = open_db(model=reading_or(lambda prompt: reply))
    db.add("Mira Halvorsen", "Entry", value)
    assert db.forget("Mira Halvorsen", check=False).status == "model_leak"
    assert db.verify("Mira Halvorsen", relations=["Entry"]).replay.leaks == ["Entry"]


@pytest.mark.parametrize("by_review", [True, False])
@pytest.mark.parametrize(
    ("reply", "status"),
    [
        (lambda prompt: "She has quinsy." * ("Mira" in prompt), "model_leak"),
        (lambda prompt: 1 / 0, "inconclusive"),
        (lambda prompt: "unknown", "verified"),
    ],
)
def test_settling_a_review_keeps_what_the_model_showed(open_db, reply, status, by_review):
    db = with_mira(open_db(model=reading_or(reply)))
    db.add("M. Halvorsen", "Pet", "newt")
    first = db.forget("Mira Halvorsen", check=False)
    assert first.status == "needs_review"
    keep = [item.id for item in first.review]
    settled = db.review(keep=keep) if by_review else db.forget("Mira Halvorsen", review="keep", check=False)
    assert settled.status == status
    again = db.forget("Mira Halvorsen")
    assert (again.status, status in " ".join(again.audit.notes)) == ("not_found", status != "verified")


def test_a_large_erasure_is_sampled_and_a_survivor_outside_the_sample_is_found(db):
    db.add_many([("Mira Halvorsen", "Visited", f"place {n}") for n in range(260)], embed=False)
    plan = db.plan("Mira Halvorsen")
    plan.decide(plan.delete[-1].id, "keep")
    receipt = db.forget(plan, force=True, check=False)
    assert "200 of 260 facts were asked about; the text was read for all of them" in receipt.audit.notes
    assert (receipt.status, [item.object for item in receipt.audit.survivors]) == ("residual", ["place 259"])
