"""For each family: write a document about several people, forget one, and compare with the one written without them."""

import csv
import io
import json
import random

import pytest
import yaml

from forgetdb.structure.pieces import packed, split
from forgetdb.structure.reading import read
from forgetdb.structure.remainder import remainder

GIVEN = "Amara Boris Celia Dmitri Elena Farid Greta Hugo Irene Jonas".split()
FAMILY = "Abbott Brandt Castro Dunmore Eklund Fontaine Gallo Hartley Ivanov Jessup".split()
THINGS = "boiler ladder invoice parcel window garden trailer printer".split()
STATES = "late wet broken ready missing paid".split()


def entries(rng):
    """A name, a number and one or two sentences each. Some people share a given name, and some the same words."""
    names = [f"{rng.choice(GIVEN[:4])} {family}" for family in rng.sample(FAMILY, 5)]
    sentences = lambda: [f"The {rng.choice(THINGS)} is {rng.choice(STATES)}." for _ in range(rng.randint(1, 2))]  # noqa: E731
    return [(name, rng.randint(10, 59), " ".join(sentences())) for name in names * rng.choice((1, 1, 6))]


def each(template, joint="", start="", end=""):
    def write(rows):
        filled = (template.format(*row, *row[0].split(), row[0].split()[1].lower()) for row in rows)
        return start + joint.join(filled) + end

    return write


def as_csv(rows, **dialect):
    file = io.StringIO()
    table = [("first name", "surname", "age", "note"), *((*name.split(), age, note) for name, age, note in rows)]
    csv.writer(file, **dialect).writerows(table)
    return file.getvalue()


def objects(rows):
    return [{"age": age, "name": name, "notes": [note]} for name, age, note in rows]


FAMILIES = {
    "chat": each("[03/04/2025, 10:{1}] {0}: {2}\nand more on a second line\n"),
    "chat under headers": each("{0}  9:{1} AM\n{2}\n", "\n"),
    "speaker lines": each("{0}: {2}\n"),
    "WebVTT": each("00:{1}.000 --> 00:{1}.900\n<v {4}, {3}>{2}</v>\n", "\n", "WEBVTT\n\n"),
    "mail": each("From: {0} <{5}@example.org>\nTo: desk@example.org\nSubject: Unit {1}\n\n{2}\n\n{2}\n", "\n"),
    "quoted mail": each("On 3 May 2025 at 10:{1}, {0} wrote:\n> {2}\n>\n> {2}\n", "\n", "The answers follow.\n\n"),
    "forum": each('[quote="{0}"]{2}[/quote]\n', "", "", "So it goes.\n"),
    "forms": each("Age: {1}\nName: {0}\nNote: {2}\n", "\n"),
    "forms on one line": each("Age: {1} | Name: {0} | Note: {2}\n"),
    "INI": each("[user]\nname = {0}\nage = {1}\n", "\n"),
    "vCard": each("BEGIN:VCARD\r\nN:{4};{3};;;\r\nNOTE:{2}\r\nEND:VCARD\r\n"),
    "YAML": lambda rows: yaml.safe_dump({"staff": objects(rows)}),
    "CSV": as_csv,
    "quoted CSV": lambda rows: as_csv(rows, delimiter=";", quoting=csv.QUOTE_ALL, lineterminator="\n"),
    "TSV": lambda rows: as_csv(rows, delimiter="\t"),
    "Markdown table": each("| {0} | {1} | {2} |\n", "", "| Name | Age | Note |\n|---|---|---|\n"),
    "HTML table": each("<tr><td>{1}</td><td>{0}</td><td>{2}</td></tr>", "", "<table>", "</table>"),
    "XML": each(
        '  <person age="{1}">\n    <name>{0}</name>\n    <note>{2}</note>\n  </person>\n', "", "<all>\n", "</all>"
    ),
    "JSON": lambda rows: json.dumps({"people": objects(rows)}, separators=(",", ":")),
    "indented JSON": lambda rows: json.dumps(objects(rows), indent=2),
    "JSON Lines": lambda rows: "".join(json.dumps(row) + "\n" for row in objects(rows)),
    "a chat in JSON": lambda rows: json.dumps({"log": "\n".join(f"{name}: {note}" for name, _, note in rows)}),
    "Markdown sections": each("## {0}\n\n{2}\n\n### Later\n\n{2}\n", "\n", "# Notes\n\n"),
    "HTML sections": each("<h2>{0}</h2>\n<p>{2}</p>\n<ul><li>{2}</li></ul>\n", "", "<body>\n", "</body>"),
    "lists": each("- {0}\n  - {2}\n  - room {1}\n", "", "Visits\n\n"),
    "a table in a mail": each("> {0},{1},{2}\n", "", "From: desk@example.org\n\n> name,age,note\n"),
}


def stored(db, source):
    return "".join(passage.text for passage in db.passages(source=source))


@pytest.mark.parametrize("seed", range(3))
def test_what_is_left_is_the_document_without_the_person(db, seed):
    rng = random.Random(seed)
    rows = entries(rng)
    name = rows[(0, 2, -1)[seed]][0]
    for family, write in FAMILIES.items():
        db.add_text(write(rows), source=family, embed=False)
    expected = {family: write([row for row in rows if row[0] != name]).rstrip() for family, write in FAMILIES.items()}

    receipt = db.forget(name, check=False)

    assert {family: stored(db, family).rstrip() for family in FAMILIES} == expected
    assert (receipt.status, db.verify().ok) == ("verified", True)
    assert {family: db.screen(write(rows)).rstrip() for family, write in FAMILIES.items()} == expected


def scrambled(rng):
    """Pieces of documents that begin and end anywhere."""
    texts = [write(entries(rng)[:5]) for write in rng.sample(list(FAMILIES.values()), 3)]
    return "".join(text[rng.randrange(len(text)) :][: rng.randint(1, 300)] for text in texts)


def test_any_text_is_read_into_blocks_that_nest_and_pieces_that_add_up():
    rng = random.Random(0)
    for text in (text for text in (scrambled(rng) for _ in range(300)) if text.strip()):
        for block in read(text).root.walk():
            edges = [block.start, *(edge for child in block.children for edge in (child.start, child.end)), block.end]
            assert edges == sorted(edges), text
        pieces = [piece.text for piece in split(text)]
        assert "".join(piece for places in packed(pieces) for piece in pieces[places.start : places.stop]) == text
        cut = rng.randrange(len(pieces))
        left = "".join(remainder(pieces, {cut: ()}))
        staying = (piece.text.strip() for n, piece in enumerate(split(text)) if n != cut and not piece.is_frame)
        assert all(piece in left for piece in staying), (text, cut)


@pytest.mark.parametrize("opening", ["> ", "[", '{"a":', "<div>", "[quote]", "- ", "a: ", "BEGIN:VCARD\n", "```\n"])
def test_nesting_beyond_the_limit_is_read_as_text(db, opening):
    db.add_text(opening * 3000 + '"Maria Keller is ill."\n', embed=False)
    db.forget("Maria Keller", check=False)
    assert "Keller" not in stored(db, None)
