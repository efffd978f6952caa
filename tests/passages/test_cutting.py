"""What a forget cuts from a document, and that adding the document again gives the same."""

import pytest

from forgetdb import load_plan, save_plan

MARIA = "Maria Keller"
# [[ ]] is cut, and {{ }} is put to review.
DOCUMENTS = {
    "a pronoun": "The parcel is late. [[Maria Keller rang about it. ]][[She has epilepsy. ]]We sent a new one.",
    "two women": "[[Maria Keller met Anna Berg. ]]{{She has epilepsy.}}",
    "a man between": "[[Maria Keller rang Tom Baker. ]]He was out. [[She left a message.]]",
    "short names": "[[Maria Keller joined in May. ]]The shop grew. [[Keller leads the team. ]][[We thank Maria.]]",
    "another bearer": "Ben Keller joined in May. Keller leads the team.",
    "two bearers": "[[Maria Keller joined. ]]Ben Keller joined too. {{Keller leads the team.}}",
    "a bare surname": "Sales rose. {{Keller leads the team.}}",
    "a description": "[[Maria Keller was admitted on Monday. ]][[The patient has epilepsy.]]",
    "no subject": "[[Maria Keller was admitted on Monday. ]]{{Reports poor sleep.}}",
    "a list": "Attendees: Tom Baker, [[Maria Keller, ]]Anna Berg and Luis Ortega.\nThe budget was approved.",
    "no list": "[[Maria Keller, Chief Executive\n]]{{The budget was approved.}}",
    "turns": "Tom Baker: Hello.\n[[Maria Keller: I have epilepsy. ]][[It began in May.\n]]Tom Baker: Sorry to hear.",
    "a quote": "We will refund it.\n\n[[On Monday, Maria Keller wrote:\n> The pills never came.\n> Please help.]]",
    "a letter": "Ticket 88\n\n[[Dear team,\n\nThe pills never came.\n\nKind regards,\nMaria Keller\nFlat 3]]",
    "wrapped lines": "[[The delivery was signed for at the door by Maria\nKeller on Monday. ]]The box was wet.",
    "speech": '[[Maria Keller said: "It is hard. The pills help. I take them daily." ]]The shop shut.',
    "a heading": "# Notes\n\n- Milk is low\n[[- Ring Maria Keller\n]]- Buy bread\n",
    "German": "Das Paket ist da. [[Maria Keller hat angerufen. ]]{{Sie hat Epilepsie.}}\n\nDas Lager ist voll.",
    "mainly hers": "[[Maria Keller is a nurse. She grew up in Bonn. She rows. She sings. ]]{{Bonn is wet.}}",
}


def without(marked, *marks):
    for opening, closing in marks:
        marked = "".join(part.rpartition(closing)[2] for part in marked.split(opening))
    return marked


def unmarked(marked):
    for mark in ("[[", "]]", "{{", "}}"):
        marked = marked.replace(mark, "")
    return marked


def stored(db, **filters):
    return "".join(passage.text for passage in db.passages(**filters))


@pytest.mark.parametrize("marked", DOCUMENTS.values(), ids=DOCUMENTS)
def test_a_document_is_cut_and_stays_cut(db, marked):
    db.add_text(unmarked(marked), source="doc")
    assert stored(db) == unmarked(marked)
    left, doubtful = unmarked(without(marked, ("[[", "]]"))), "{{" in marked

    receipt = db.forget(MARIA, check=False)

    assert stored(db) == left
    assert receipt.status == ("needs_review" if doubtful else "verified" if "[[" in marked else "not_found")
    if "[[" in marked:
        assert db.screen(unmarked(marked)) == left
        db.add_text(unmarked(marked), source="copy")
        assert stored(db, source="copy") == left
        db.remove_text("copy")
    db.add_text(unmarked(marked), source="doc")
    assert stored(db) == left
    assert db.verify().ok != doubtful
    if doubtful:
        (group,) = {item.group for item in db.reviews()}
        assert db.review(delete=[group]).status == "verified"
        db.add_text(unmarked(marked), source="doc")
        assert stored(db).split() == without(marked, ("[[", "]]"), ("{{", "}}")).split()
        assert db.verify().ok


def test_a_person_is_followed_across_passages(db):
    filler = "The depot ships parcels on weekdays and closes early before holidays. "
    for count in range(11, 16):
        db.add_text(filler * count + "Maria Keller rang about it. She has epilepsy. " + filler, source=f"doc {count}")
    assert any(passage.text.startswith("She") for passage in db.passages())
    assert db.forget(MARIA).audit.documents_left == 5
    assert set(stored(db).split(filler)) == {""}


def test_what_she_owns_goes_and_a_shared_phrase_stays(db):
    phrase = "Please let me know if you have any questions."
    db.register("C-1", names=[MARIA])
    db.add_text(f"My pills never came this week. {phrase}", owner="C-1")
    db.add_text(theirs := f"My parcel is late. {phrase}", owner="C-2")
    db.add_text("We will refund it.\n> My pills never came this week.", source="reply")
    assert db.forget("C-1").status == "verified"
    assert [passage.text for passage in db.passages()] == [theirs, "We will refund it.\n"]
    assert db.add_text("Anything new", owner="C-1").added == 0
    assert db.add_text(f"Hello. {phrase}", owner="C-3").suppressed == 0


def test_a_copy_in_an_overlapping_chunk_goes_and_another_patients_sentence_is_asked_about(db):
    told = "She was diagnosed with epilepsy in the spring of 2019."
    db.add_text(f"Maria Keller came in. {told}", source="chunk 1")
    db.add_text(f"{told} The ward was repainted.", source="chunk 2")
    db.add_text("with epilepsy in the spring of 2019. The roof leaks.", source="chunk 3")
    db.add_text(theirs := f"Anna Berg came in. {told}", source="other")
    receipt = db.forget(MARIA, check=False)
    assert [passage.text for passage in db.passages()] == ["The ward was repainted.", "The roof leaks.", theirs]
    assert [excerpt.source for excerpt in receipt.excerpts if excerpt.decision == "review"] == ["other"]
    db.add_text(told.replace(" in the", "\n\nin the") + " The lift works.", source="split anew")
    assert stored(db, source="split anew") == "The lift works."


def test_the_same_words_about_someone_else_stay(db):
    text = "Maria Keller rang. She agreed.\n\n" + "It rained. " * 9 + "Anna Berg rang. She agreed."
    db.add_text(text, source="doc")
    db.forget(MARIA, review_from=0.5)
    for _ in range(2):
        assert (stored(db), db.verify().ok) == (text.partition("\n\n")[2], True)
        db.add_text(text, source="doc")


def test_one_fact(db):
    text = "Maria Keller lives in Bonn. She has epilepsy. Tom Baker has epilepsy. Maria Keller works at Acme."
    db.add_many([(MARIA, "Diagnosis", "epilepsy"), (MARIA, "Employer", "Acme"), (MARIA, "Birthplace", "Bonn")])
    db.add_text(text, source="doc")
    assert db.forget(MARIA, "Diagnosis").status == db.forget(MARIA, "Employer").status == "verified"
    assert stored(db) == (left := "Maria Keller lives in Bonn. Tom Baker has epilepsy. ")
    assert db.screen(text) == left
    assert db.screen("Maria Keller rang. She still has epilepsy.") == "Maria Keller rang. "
    assert db.verify().ok
    db.add_text("Maria Keller visited Bonn.", source="trip")
    assert {e.decision for e in db.plan(MARIA, "Birthplace").excerpts if e.source == "trip"} == {"review"}


def test_a_fact_whose_value_is_not_known_is_asked_about(db):
    db.add_text("Maria Keller has epilepsy. The roof leaks.")
    assert [excerpt.decision for excerpt in db.plan(MARIA, "Diagnosis").excerpts] == ["review"]
    assert db.forget(MARIA, "Diagnosis", "epilepsy").status == "verified"


def test_a_label_or_metadata_that_names_her_offers_the_document(db):
    db.add_text("The roof leaks.", source="notes by Maria Keller.txt")
    db.add_text("The lift works.", id="d2", metadata={"author": MARIA})
    db.forget(MARIA, check=False)
    assert [(passage.source, passage.metadata) for passage in db.passages()] == [("(label erased)", {}), (None, {})]
    assert db.review(keep=[item.id for item in db.reviews()]).status == "verified"
    assert db.verify().ok
    assert db.forget(source="notes by Maria Keller.txt").status == "verified"
    assert stored(db) == "The lift works."


def test_two_people_leave_one_list(db):
    db.forget(MARIA), db.forget("Tom Baker")
    assert (
        db.screen("Present: Tom Baker, Anna Berg, Luis Ortega and Maria Keller.")
        == "Present: Anna Berg and Luis Ortega."
    )


def test_a_plan_shows_each_cut_in_place_and_can_be_edited(db, tmp_path):
    db.add_text("It is late. Maria Keller rang. She agreed. We left.", source="doc")
    plan = db.plan(MARIA)
    assert plan.excerpts[0].context == ("It is late. [[Maria Keller rang.]] She agreed.",)
    plan.decide(plan.excerpts[1].id, "keep")
    save_plan(plan, tmp_path / "plan.json")
    db.forget(load_plan(tmp_path / "plan.json"))
    assert (stored(db), db.verify().ok) == ("It is late. She agreed. We left.", True)


def test_storing_what_is_left_does_not_close_a_review(db):
    db.add_text("Maria Keller met Anna Berg. She has epilepsy.", source="doc")
    db.forget(MARIA, check=False)
    assert db.add_text(stored(db) + " The roof leaks.", source="doc").review == 1
    assert not db.verify().ok


@pytest.mark.parametrize(
    ("name", "text", "asked"),
    [
        ("Zorvath Quillen", "User Zorvath Quillen likes tea. The user is diabetic. Their dog is Rex.", 2),
        ("佐藤花子", "会議は月曜日です。佐藤花子さんが来ました。彼女は糖尿病です。\n\n天気は晴れです。", 1),
        (MARIA, "Dear Maria Keller,\n\nThe biopsy was clear.\n\nThe clinic shuts at five.", 2),
        (MARIA, "1. The budget passed.\n2. Maria Keller is ill.\n", 0),
    ],
)
def test_what_may_be_about_the_person_is_asked_about(db, name, text, asked):
    db.add_text(text)
    excerpts = db.plan(name).excerpts
    assert [excerpt.decision for excerpt in excerpts] == ["delete"] + ["review"] * asked
    assert excerpts[0].text[0] in "U佐DM"
