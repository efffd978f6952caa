"""LMLM's annotated text, in which each fact is a lookup call."""

import re
from collections.abc import Iterator

from forgetdb.data.records import Triplet
from forgetdb.formats.files import FileRow
from forgetdb.support.errors import BadFile

_OPENING = re.compile(r"\[dblookup\(|<\|db_entity\|>")
_CALLS = (
    re.compile(
        r"""\[dblookup\(\s*['"](?P<subject>.{0,2000}?)['"],\s*['"](?P<relation>.{0,2000}?)['"]\)\s*->(?P<object>(?:[^][]|\[[^][]*\])*+)\]"""
    ),
    re.compile(
        r"<\|db_entity\|>(?P<subject>.{0,2000}?)<\|db_relationship\|>(?P<relation>.{0,2000}?)<\|db_return\|>(?P<object>.*?)<\|db_end\|>"
    ),
)


def read_calls(text: str, place: str) -> Iterator[FileRow]:
    starts = [found.start() for found in _OPENING.finditer(text)]
    for number, (start, end) in enumerate(zip(starts, [*starts[1:], len(text)], strict=False), 1):
        call = _CALLS[text[start] == "<"].match(text, start, end)
        if call:
            yield FileRow(f"{place}, call {number}", {role: field.strip() for role, field in call.groupdict().items()})
        else:
            yield FileRow(f"{place}, call {number}", {}, "the lookup call is malformed or unfinished")


def call_text(triplet: Triplet) -> str:
    text = "[dblookup('{}', '{}') -> {}]".format(*triplet)
    if text.splitlines() != [text] or [record.fields for record in read_calls(text, "")] != [triplet._asdict()]:
        raise BadFile("annotated text cannot hold a triplet with line breaks, padding or stray brackets; use jsonl")
    return text
