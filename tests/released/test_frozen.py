"""Format 1's hashes. The golden values were printed by the release itself."""

import hashlib
import json
from pathlib import Path

import pytest

from forgetdb.frozen import format1 as f
from forgetdb.frozen import format2 as f2
from tests.released.make_fixture import KEY

GOLDEN = json.loads((Path(__file__).parent / "fixtures" / "format-1.golden").read_text("utf-8"))
HASHER = f.Hasher(KEY.encode(), "default")


@pytest.mark.parametrize(
    ("module", "digest"),
    [
        (f, "de9800a4c22bd04729e729c2f96324e0a820e312eb9287a88fbb4dd4c6a7f4f6"),
        (f2, "f81d6d726a3070b670cf6ee36ecf6f181515fc72f348148eb3e95a7bfd121075"),
    ],
)
def test_a_released_module_is_not_edited(module, digest):
    assert hashlib.sha256(Path(module.__file__).read_bytes()).hexdigest() == digest


def test_the_key_and_the_chain():
    assert (f.key_check(KEY.encode()), HASHER.link("abc", 7, "{}")) == (GOLDEN["check"], GOLDEN["link"])


@pytest.mark.parametrize("text", GOLDEN["texts"])
def test_ids_terms_and_marks(text):
    row = (text,) * 3
    assert GOLDEN["texts"][text] == {
        "id": str(f.name_id(text)),
        "row": str(f.row_digest(row)),
        "key": f.key_text(text, text),
        "terms": f.term_checksums("default", f.subject_terms(text) | f.value_terms(text) | f.label_terms(text)),
        "patterns": HASHER(repr(sorted(map(tuple, f.patterns_for([text], HASHER))))),
        "marks": [
            *(mark(HASHER, row) for mark in (f.erased_mark, f.exact_mark)),
            *(mark(HASHER, text) for mark in (f.name_mark, f.source_mark, f.wording_mark, f.answer_mark)),
            f.request_mark(HASHER, text, text),
            *sorted(f.value_marks(HASHER, f.value_keys(text))),
            *sorted(f.side_marks(HASHER, f.sides(text) | f.opposites(text))),
        ],
        "trivial": f.is_trivial(text),
    }


def test_format_2_still_gives_its_marks():
    """One digest over every kind of mark that format 2 adds. A change here would orphan stored hashes."""
    marks = [
        (
            sorted(
                map(tuple, (*f2.name_patterns(HASHER, [text], partial=False), *f2.short_name_patterns(HASHER, text)))
            ),
            sorted(map(tuple, (*f2.identifier_patterns(HASHER, text), f2.id_pattern(HASHER, text)))),
            [mark(HASHER, text) for mark in (f2.owner_mark, f2.record_mark, f2.document_key, f2.value_stems)],
            (sorted(f2.part_marks(HASHER, text)), tuple(f2.shape_of(HASHER, text))),
            list(map(tuple, f2.runs_of(HASHER, text, is_about=True))),
        )
        for text in (*GOLDEN["texts"], "+49 170 5550101", "ann+shop@example.org", "She was ill in the spring of 2019.")
    ]
    assert HASHER(json.dumps(marks)) == "b1581057220c2a37bf3a7dfd"
