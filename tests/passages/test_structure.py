"""Whose a block is, what stays around it, and names under damage."""

import json

import pytest

from benchmarks import documents
from forgetdb import InvalidInput
from forgetdb.operations.contents import add_text
from forgetdb.structure.pieces import Piece
from tests.passages.test_cutting import MARIA, stored

PEOPLE = [f"{given} {family}" for given in "Tom Anna Luis Lena Owen Priya".split() for family in "ABCDEFGHIJ"]
PEOPLE = [f"{name}ardley" for name in PEOPLE]
# The text, what is left of it, and what is then in review.
CASES = {
    "an emergency contact": (
        "Patient: Tom Baker\nEmergency contact: Maria Keller, 555-0142\nWard: 6B\n",
        "Patient: Tom Baker\nWard: 6B\n",
        [],
    ),
    "a cell in another's row": (
        "name,manager,town\nTom Baker,Maria Keller,Bonn\n",
        "name,manager,town\nTom Baker,,Bonn\n",
        [],
    ),
    "two names under unknown keys": (
        "Vevő: Maria Keller\nEladó: Tom Baker\nÁr: 400\n",
        "Eladó: Tom Baker\nÁr: 400\n",
        ["Tom Baker", "400"],
    ),
    "a mail to her": (
        "From: lab@example.org\nTo: Maria Keller <mk@example.org>\n\nThe test was positive.\n",
        "From: lab@example.org\n\nThe test was positive.\n",
        ["lab@example.org", "The test was positive."],
    ),
    "a notice after her turn": (
        "1/3/25, 09:02 - Maria Keller: off sick\n1/3/25, 09:03 - Tom joined the group\n",
        "1/3/25, 09:03 - Tom joined the group\n",
        [],
    ),
    "another's quote in hers": (
        "[quote=Maria Keller][quote=Tom Baker]It rains.[/quote]I am ill.[/quote]Get well.",
        "[quote][quote=Tom Baker]It rains.[/quote][/quote]Get well.",
        [],
    ),
    "a sentence in a quote": (
        "Tom Baker wrote:\n> Maria Keller is ill. The van\n> is late.\n",
        "Tom Baker wrote:\n> The van\n> is late.\n",
        [],
    ),
    "a chunk of JSON": (
        '1971}, {"name": "Maria Keller", "born": 1984}, {"name": "Tom Ba',
        '1971}, {"name": "Tom Ba',
        [],
    ),
    "a chunk of a JSON string": (
        r"is late.\nMaria Keller: I am ill.\nTom Baker: Get well",
        r"is late.\nTom Baker: Get well",
        [],
    ),
    "a chunk that starts inside a string": (
        'e": "Tom Baker"}, {"note": "epilepsy", "name": "Maria Keller"}, {"note": "gout", "name": "Ann Berg"}',
        'e": "Tom Baker"}, {"note": "gout", "name": "Ann Berg"}',
        [],
    ),
    "a chunk that starts inside a form": (
        "Ward: 4\n\nName: Maria Keller\nWard: 6\n\nName: Ann Berg\nWard: 7",
        "Ward: 4\n\nName: Ann Berg\nWard: 7",
        [],
    ),
    "a chunk of YAML": (
        "note: flu\n  - name: Maria Keller\n    note: epilepsy\n  - name: Ann Berg\n    note: gout",
        "note: flu\n  - name: Ann Berg\n    note: gout",
        [],
    ),
    "a chunk of an HTML table": (
        "<td>flu</td></tr><tr><td>Maria Keller</td><td>epilepsy</td></tr><tr><td>Ann Berg</td>",
        "<td>flu</td></tr><tr><td>Ann Berg</td>",
        [],
    ),
    "a name in two cells, and no header": ("7,Tom,Baker,flu\n8,Maria,Keller,epilepsy\n", "7,Tom,Baker,flu\n", []),
    "a name under a quote": ("> I am ill.\n> — Maria Keller\n", "> I am ill.\n", ["I am ill."]),
    "a run of names that no reader knows": (
        text := "Tom Baker 41 Maria Keller 39 Anna Berg 52 Luis Ortega 28",
        text,
        [text],
    ),
    "lines that are no sentences": ("buy milk\nring Maria Keller\npay rent\n", "buy milk\npay rent\n", []),
    "a page break": (
        "It met. Maria Keller had been\n\nPage 3 of 8\n\nill for a year. It rained.",
        "It met.\n\nPage 3 of 8\n\nill for a year. It rained.",
        ["Page 3 of 8", "ill for a year."],
    ),
    "a long list": (
        "Present: " + ", ".join([*PEOPLE[:37], MARIA, *PEOPLE[37:]]) + ".",
        "Present: " + ", ".join(PEOPLE) + ".",
        [],
    ),
}


@pytest.mark.parametrize(("text", "left", "asked"), CASES.values(), ids=CASES)
def test_a_cut(db, text, left, asked):
    db.add_text(text)
    receipt = db.forget(MARIA, check=False)
    assert (stored(db), sorted(e.text for e in receipt.excerpts if e.decision == "review")) == (left, sorted(asked))
    assert receipt.status == ("needs_review" if asked else "verified")
    assert db.screen(text) == left


def test_a_name_is_found_under_damage(db):
    names = [
        "RenÃ©e O'Neill",
        "Ren=C3=A9e O'Nei=\nll",
        "Ren&eacute;e <b>O'Neill</b>",
        "Renée O'Nei-\nll",
        "Renée ONeill",
    ]
    for name in (*names, "Ren\ufffde O'Neill"):
        db.add_text(f"The shop shut.{name} is ill. It rained.", id=str(len(db.passages())))
    assert db.forget("Renée O'Neill").status == "verified"
    assert {passage.text for passage in db.passages()} == {"The shop shut. It rained."}


def test_a_format_that_the_text_does_not_show_is_kept_with_it(db):
    db.add_text(row := "Tom Baker,Maria Keller is his nurse,gout", format="CSV", source="row")
    db.add_text("Maria Keller: It rained. The shop shut.", format="text", source="prose")
    db.forget(MARIA)
    assert (stored(db, source="row"), stored(db, source="prose")) == ("Tom Baker,,gout", "The shop shut.")
    assert db.screen(row, format="csv") == "Tom Baker,,gout"
    with pytest.raises(InvalidInput, match="csv, tsv, text"):
        db.add_text(row, format="docx")


def test_appended_turns_are_lines_of_their_own(db):
    for turn in ("Tom Baker: hello", "Maria Keller: I am ill. It is bad", "Tom Baker: sorry"):
        db.add_text(turn, source="chat", append=True)
    db.forget(MARIA)
    assert [passage.text for passage in db.passages()] == ["Tom Baker: hello", "Tom Baker: sorry"]


def test_a_piece_that_an_earlier_release_stored_whole_loses_only_her_part(db, monkeypatch):
    people = [{"name": name, "born": year} for name, year in (("Tom Baker", 1971), (MARIA, 1984), ("Anna Berg", 1990))]
    with monkeypatch.context() as earlier:
        earlier.setattr(add_text, "split", lambda text, _: [Piece(text, False)])
        db.add_text(json.dumps(people))
    assert db.forget(MARIA).status == "verified"
    assert json.loads(stored(db)) == people[::2]
    assert db.verify().ok


def test_a_value_that_a_reviewer_deletes_stays_in_other_peoples_rows(db):
    db.add_text(text := "from,to,sum\nTom Baker,Maria Keller,40\nAnn Berg,Tom Baker,40\n", source="list")
    db.forget(MARIA, check=False)
    assert db.review(delete=[item.id for item in db.reviews()]).status == "verified"
    assert db.verify().ok
    assert "Ann Berg,Tom Baker,40" in db.screen(text)


def test_her_row_is_found_again_when_only_its_cells_name_her(db):
    text = "first name,surname,allergy\nMaria,Keller,nuts\nMaria,Berg,nuts\n"
    db.add_text(text, source="list")
    db.forget(MARIA)
    db.add_text(text + "Ben,Keller,nuts\n", source="list")
    assert stored(db) == "first name,surname,allergy\nMaria,Berg,nuts\nBen,Keller,nuts\n"
    assert db.verify().ok


@pytest.mark.parametrize(
    ("gone", "stay", "outcome"),
    [("ill", "It rains.", "Right"), ("rains", "It", "Left unreported"), ("ill", "Keller", "Another's text lost")],
)
def test_the_benchmark_tells_right_from_wrong(db, gone, stay, outcome):
    case = {"text": "It rains. Maria Keller is ill.", "forget": MARIA, "gone": [gone], "stay": [stay]}
    assert documents.outcome(db, case) == outcome
