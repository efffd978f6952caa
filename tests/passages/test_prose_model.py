"""What the trained model may decide, what stays certain, and what a later model may change."""

import json
from importlib.resources import files

import pytest

from benchmarks.prose import tickets, train
from benchmarks.prose.examples import examples_in
from forgetdb import InvalidInput, as_json, as_text, load_plan, save_plan
from forgetdb.prose import model
from tests.helpers import Cli

MARIA = "Maria Keller"
NOTE = "Maria Keller rang. She has epilepsy. The lift is out of order. Anna Berg rang too. She has gout."
TWO_WOMEN = "Maria Keller met Anna Berg. She has epilepsy."
SHIPPED = files("forgetdb.prose").joinpath("model.json").read_text("utf-8")


def stored(db):
    return "".join(passage.text for passage in db.passages())


def decisions(db, text, name=MARIA, **limits):
    db.add_text(text, source="note", embed=False)
    return {excerpt.text: excerpt.decision for excerpt in db.plan(name, **limits).excerpts}


@pytest.fixture
def upgrade(monkeypatch):
    """Puts in a model that takes every sentence for the person's, or none."""

    def upgrade(*, is_eager):
        changed = json.loads(SHIPPED)
        changed["passes"][1]["base"] = 100 if is_eager else -100
        newer = model.ProseModel(json.dumps(changed))
        for name in vars(newer):
            monkeypatch.setattr(model.shipped(), name, getattr(newer, name))

    return upgrade


def test_the_model_is_small_and_plain_data():
    assert len(SHIPPED.encode()) < 2_000_000
    assert {"GUM", "LitBank", "Re-DocRED"} <= set(json.loads(SHIPPED)["credit"].replace(",", "").split())


def test_training_gives_the_same_file_twice_and_learns():
    columns, docs = json.loads(SHIPPED)["features"], []
    for source in tickets.documents(60, seed=1):
        stories = [(model.as_numbers(story, columns), labels) for story, labels in examples_in(source)]
        docs.append(train.Document("tickets", source, stories))
    text = train.train(columns, docs)
    assert text == train.train(columns, docs)

    unseen = {
        "sentences": ["Ann Lee rang.", "She has gout.", "Parking is free."],
        "people": [{"name": "Ann Lee", "sentences": [0, 1]}],
    }
    ((_, hers, nobodys),) = model.ProseModel(text).probabilities([each.story for each in examples_in(unseen)])
    assert hers > 0.5 > nobodys


def test_whatever_the_model_says_the_name_and_identifiers_are_cut(db, upgrade):
    upgrade(is_eager=False)
    db.register("C-1", names=[MARIA], identifiers=["mk@example.org"])
    found = decisions(db, "Maria Keller rang. Write to mk@example.org soon. Keller is ill. The lift is out.")
    assert found == {
        "Maria Keller rang.": "delete",
        "Write to mk@example.org soon.": "delete",
        "Keller is ill.": "review",
    }


@pytest.mark.parametrize("other", ["Per Keller", "Will Keller", "Ben Keller", "Anna Keller", "Tavonga Keller"])
def test_whatever_the_model_says_another_given_name_is_not_cut(db, upgrade, other):
    upgrade(is_eager=True)
    sentence = f"{other} has gout, says her doctor."
    assert decisions(db, f"Maria Keller rang. {sentence}")[sentence] != "delete"


@pytest.mark.parametrize(
    "text",
    [
        "Maria Keller: I am ill.\nTom Baker: I told you that I have gout.",
        "Maria Keller rang. The engineer has gout.",
        "Maria Keller rang. The seller says that she has gout.",
        "Maria Keller rang. She is well. Mr Keller has gout.",
        "Maria Keller and Ben Keller joined. Keller has gout.",
        "Maria Keller rang. Half the ward has gout.",
    ],
)
def test_whatever_the_model_says_what_may_well_be_anothers_is_only_asked_about(db, upgrade, text):
    upgrade(is_eager=True)
    assert [decision for sentence, decision in decisions(db, text).items() if "gout" in sentence] == ["review"]


@pytest.mark.parametrize(
    ("name", "text", "doubtful"),
    [
        ("Robert Tanner", "Robert Tanner joined. The depot has six bays. Bob has gout.", "Bob has gout."),
        ("Elizabeth Ames", "Elizabeth Ames joined. Sales rose. We sent Liz a card.", "We sent Liz a card."),
        (MARIA, "Maria Keller llamó ayer. Tiene diabetes.\n\nCerramos a las cinco.", "Tiene diabetes."),
        (MARIA, "Maria Keller came to the desk. Elle souffre de migraines.", "Elle souffre de migraines."),
        (MARIA, "Maria Keller, a welder, rang. Sales rose. The welder has gout.", "The welder has gout."),
    ],
)
def test_whatever_the_model_says_these_are_asked_about(db, upgrade, name, text, doubtful):
    upgrade(is_eager=False)
    assert [sentence for sentence, decision in decisions(db, text, name).items() if decision == "review"] == [doubtful]


def test_a_pronoun_that_fits_another_needs_more_to_be_cut(db):
    db.add_text(TWO_WOMEN, source="note", embed=False)
    (probability,) = (excerpt.probability for excerpt in db.plan(MARIA).excerpts if excerpt.decision == "review")
    assert decisions(db, TWO_WOMEN, cut_from=probability, review_from=0)["She has epilepsy."] == "review"


def test_reviews_come_most_likely_first_with_their_probability(db):
    db.add_text("Maria Keller rang. The lift is out of order. She has epilepsy.", embed=False)
    receipt = db.forget(MARIA, cut_from=1, review_from=0, check=False)

    for listed in ([excerpt for excerpt in receipt.excerpts if excerpt.decision == "review"], db.reviews()):
        likely, unlikely = listed
        assert (likely.text, likely.code) == ("She has epilepsy.", "pronoun")
        assert likely.probability > 0.8 > 0.3 > unlikely.probability
    assert as_json(likely)["probability"] == likely.probability
    assert f"{likely.probability:.0%} likely" in "\n".join(as_text(receipt))
    assert receipt.prose_model == db.receipts()[0].prose_model == model.shipped().version


def test_a_forgets_thresholds_hold_for_later_writes(db, store, tmp_path):
    db.add_text("Maria Keller rang.", source="first")
    Cli(store, db.namespace)("plan", MARIA, "--cut-from", "1", "--out", tmp_path / "plan.json")
    save_plan(load_plan(tmp_path / "plan.json"), tmp_path / "plan.json")
    db.forget(load_plan(tmp_path / "plan.json"))

    counts = db.add_text("Maria Keller is back. She has epilepsy.", source="second")

    assert (counts.suppressed, counts.review, stored(db)) == (1, 1, "She has epilepsy.")


@pytest.mark.parametrize("limits", [{"cut_from": 1.5}, {"review_from": -1}, {"cut_from": 0.2, "review_from": 0.3}])
def test_thresholds_that_make_no_sense_are_refused(db, limits):
    db.add_text(NOTE, embed=False)
    with pytest.raises(InvalidInput, match="_from"):
        db.forget(MARIA, **limits)
    assert stored(db) == NOTE


def test_a_new_model_closes_no_review(db, upgrade):
    db.add_text(TWO_WOMEN, source="note")
    db.forget(MARIA, check=False)
    upgrade(is_eager=True)

    db.add_text(TWO_WOMEN, source="note")
    db.apply_ledger()

    assert db.forget(MARIA, check=False).status == "needs_review"
    assert [item.text for item in db.reviews()] == ["She has epilepsy."]


def test_a_new_model_does_not_delete_what_a_plan_kept(db, upgrade):
    db.add_text(NOTE, source="note")
    plan = db.plan(MARIA, review_from=0.45)
    # The kept name lets the ledger follow her through the document again.
    plan.decide(plan.excerpts[0].id, "keep")
    db.forget(plan, check=False)
    left = stored(db)
    assert left.endswith("She has gout.")
    upgrade(is_eager=True)

    db.add_text(NOTE, source="note")
    db.apply_ledger()

    assert stored(db) == left
