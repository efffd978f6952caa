"""Chats, tables and JSON inside an application's column of text."""

import json
import random

import pytest

from tests.passages.test_families import FAMILIES, FAMILY, GIVEN

MARIA = "Maria Keller"


def test_each_text_loses_her_blocks_and_keeps_the_same_words_of_others(app):
    people = [{"name": name, "plan": "basic"} for name in ("Tom Baker", MARIA, "Anna Berg")]
    app.chunks(
        "name,allergy\nTom Baker,nuts\nMaria Keller,nuts\nAnna Berg,nuts\n",
        json.dumps(people),
        "Tom Baker: yes\nMaria Keller: yes\nAnna Berg: yes",
        "Name: Maria Keller\nDiagnosis: epilepsy",
    )
    app.erase(MARIA)
    table = "name,allergy\nTom Baker,nuts\nAnna Berg,nuts\n"
    assert app.bodies() == [table, json.dumps(people[::2]), "Tom Baker: yes\nAnna Berg: yes"]
    assert app.db.verify().ok


def test_her_form_goes_on_in_the_next_chunk(app):
    chunks = ("Name: Tom Baker\nWard: 4\n\nName: Maria Keller", "Diagnosis: epilepsy\n\nName: Anna Berg\nWard: 6")
    app.chunks(
        *((text, {"source": "forms", "n": n}) for n, text in enumerate(chunks)), source="meta.source", order="meta.n"
    )
    app.erase(MARIA)
    assert app.bodies() == ["Name: Tom Baker\nWard: 4", "Name: Anna Berg\nWard: 6"]


def by_size(text, overlap):
    return [text[start : start + 200] for start in range(0, len(text) - overlap, 200 - overlap)]


def by_lines(text, _):
    lines = text.split("\n")
    return [chunk for start in range(0, len(lines), 3) if (chunk := "\n".join(lines[start : start + 3]).strip())]


CHUNKED = ("chat", "WebVTT", "forms", "YAML", "CSV", "Markdown table", "XML", "JSON", "indented JSON", "JSON Lines")


@pytest.mark.parametrize(("chunker", "overlap"), [(by_size, 0), (by_size, 60), (by_lines, 0)])
def test_no_chunks_edge_leaves_her_text_or_takes_anothers(app, chunker, overlap):
    rng = random.Random(overlap)
    names = [f"{given} {family}" for given, family in zip(GIVEN, FAMILY, strict=True)]
    rows = [(name, 20 + n, f"The code is {rng.getrandbits(24):08d}x.") for n, name in enumerate(names)]
    chunks = [(f, n, chunk) for f in CHUNKED for n, chunk in enumerate(chunker(FAMILIES[f](rows), overlap))]
    app("CREATE TABLE chunks (id serial PRIMARY KEY, source text, n int, body text)")
    for chunk in chunks:
        app("INSERT INTO chunks (source, n, body) VALUES (%s, %s, %s)", *chunk)
    app.db.attach("chunks", text="body", source="source", order="n")

    for name in names[2], names[5]:
        # The first cut changes the sizes, by which alone an edge in mid-word is known. Then it takes a review.
        app.erase(name, review="delete" if (chunker, overlap) == (by_size, 0) else "report")

    for family in CHUNKED:
        before = " ".join(chunk for source, _, chunk in chunks if source == family)
        after = " ".join(app.column("SELECT body FROM chunks WHERE source = %s ORDER BY n", family))
        codes = {n: code for n, row in enumerate(rows) if (code := row[2][-10:-2]) in before}
        assert {n for n, code in codes.items() if code in after} == codes.keys() - {2, 5}, family
