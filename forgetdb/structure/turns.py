"""A conversation that is stored as data. Each value comes with a header, which says where in which message it stands.

The header is made of control characters, so nothing that a message says can reach beyond its own block.
"""

import re
from collections.abc import Iterator, Sequence
from itertools import groupby
from typing import NamedTuple

from forgetdb.frozen.format1 import tidy
from forgetdb.structure.blocks import Block, Claim, Field, group
from forgetdb.structure.keys import role_of
from forgetdb.structure.page import MOST_LEVELS, Page
from forgetdb.structure.subjects import LONGEST_NAME, claims_of, lifted

THREAD = "thread"
"""The name of this format."""
KEY = "\x1c"
"""Ends the steps to a key, where the key is itself a text."""
_VALUE = re.compile("\x1e([^\x1d]*)\x1d([^\x1e]*)")
_RESERVED = re.compile("[\x1d-\x1f]")
_TELLING = re.compile(r"\b[A-Z][\w'-]+|\S+@\S+")


class _Value(NamedTuple):
    steps: list[str]
    start: int
    end: int


def without_marks(text: str) -> str:
    return _RESERVED.sub(" ", text)


def header(number: int, role: str, steps: Sequence[str]) -> str:
    """Goes before a value. State, which nobody said, has no role."""
    return "\x1e" + "\x1f".join(map(without_marks, (f"{number} {role}", *steps))) + "\x1d"


def read(page: Page) -> list[Block]:
    values = (_Value(found[1].split("\x1f"), *found.span(2)) for found in _VALUE.finditer(page.text))
    messages, asked = [], list[Field]()
    for name, own in groupby(values, key=lambda value: value.steps[0]):
        role, message = name.partition(" ")[2], _nested(page, list(own), 1, is_top=True)
        fields = [child.field for child in message.children if child.field]
        message.claims = [*_speakers(role, fields)] if role else claims_of(fields)
        if role == "tool":
            message.claims = [*message.claims, *_asked_about(asked, page.text[message.start : message.end])]
        elif role:
            asked = [*asked, *_arguments(message)] if role == "call" else []
        messages.append(message)
    return messages


def _nested(page: Page, values: list[_Value], level: int, *, is_top: bool = False) -> Block:
    if len(values[0].steps) <= level and not is_top:
        return group([_text(page, value) for value in values]) if len(values) > 1 else _text(page, values[0])
    if level > MOST_LEVELS:
        return group([_text(page, value) for value in values])
    steps = groupby(values, key=lambda value: value.steps[level : level + 1])
    members = [_member(page, "".join(step), list(own), level) for step, own in steps]
    is_a_list = all(value.steps[level:] and value.steps[level].isdecimal() for value in values)
    claims = [] if is_a_list or is_top else claims_of([member.field for member in members if member.field])
    return Block("group", members[0].start, members[-1].end, members, claims, is_record=bool(claims))


def _member(page: Page, key: str, values: list[_Value], level: int) -> Block:
    keys = [value for value in values if value.steps[level + 1 :] == [KEY]]
    claims = claims_of([Field("", key, (page.span(value.start, value.end),)) for value in keys])
    if not (rest := [value for value in values if value not in keys]):
        return page.frame(values[0].start, values[-1].end)
    inner = _nested(page, rest, level + 1)
    field = inner.field._replace(key=key) if inner.field else lifted(key, inner.claims)
    return page.frame(values[0].start, values[-1].end, [inner], claims=claims, field=field)


def _text(page: Page, value: _Value) -> Block:
    text = page.text[value.start : value.end]
    field = Field("", tidy(text[: LONGEST_NAME * 4]).strip(), (page.span(value.start, value.end),))
    return page.frame(value.start, value.end, page.value(value.start, value.end), field=field)


def _speakers(role: str, fields: Sequence[Field]) -> Iterator[Claim]:
    named = [each for each in fields if role == "user" and (each.key == "name" or role_of(each.key) == "author")]
    yield from (Claim("speaker", each.value, each.spans) for each in named)
    if not named:
        yield Claim("speaker", "assistant" if role == "call" else role, ())


def _arguments(call: Block) -> list[Field]:
    said = [child for child in call.children if child.field and child.field.key == "content"]
    blocks = (block for child in call.children if child not in said for block in child.walk())
    return [block.field for block in blocks if block.field and not block.field.key]


def _asked_about(arguments: Sequence[Field], result: str) -> Iterator[Claim]:
    """A result that repeats no name of its call may be all about whom that asked for: "Blood group O, diabetic"."""
    if not any(word in result for each in arguments for word in _TELLING.findall(each.value)):
        yield from (Claim("subject", each.value, each.spans, is_sure=False, among_words=True) for each in arguments)
