"""JSON and JSON Lines, and their looser kin: Python's printed values and YAML's flow style.

No library reads these with positions and also takes a chunk that begins or ends in the middle.
"""

import re

from forgetdb.frozen.format1 import tidy
from forgetdb.structure import tables
from forgetdb.structure.blocks import Block, Field
from forgetdb.structure.page import MOST_LEVELS, Page
from forgetdb.structure.subjects import LONGEST_NAME, claims_of, is_surely_a_person, lifted

_REST_IN_THE_NEXT_CHUNK = r"""(?:\n(?:[^"\\\n{]|\\.)*+(?="\s*[,}\]]))?"""
_QUOTED = r""""(?:[^"\\\n]|\\.)*+""" + _REST_IN_THE_NEXT_CHUNK + r""""?|'(?:[^'\\\n]|\\.)*+'(?=\s*[,:\]})]|\s*$)"""
_TOKEN = re.compile(rf"""\s*+({_QUOTED}|[{{}}\[\],:]|(?:[^\s{{}}\[\],:"]|:(?=[^\s"'{{\[])| (?=[^\s"]))++)""")
_KEY = r"""(?:"(?:[^"\\\n]|\\.){0,200}"\s*:|'[^'\n]{0,200}'\s*:)"""
OPENING = re.compile(
    rf"""(?:\[\s*){{0,8}}\{{\s*(?:{_KEY}|\w{{1,40}}: )|(?:\[\s*){{1,8}}(?:"[^"\n]*"|'[^'\n]*')\s*[,\]]"""
    rf"""|{_KEY}\s*(?:["{{\[]|[\w.-]+\s*(?:[,}}]|$))""",
    re.MULTILINE,
)
"""An object, an array of strings, or a member of an object whose start was cut off."""
_KEY_AHEAD = re.compile(rf"\s*{_KEY}")
_COMMA = re.compile(r" *,(?=\s*(?:[{\[\"]|$))")
_ESCAPE = re.compile(r"\\.")
_ESCAPED_BREAK = re.compile(r"(?<!\\)\\n(?![a-z])")
_AS_BLANKS = {"\\n": " \n", "\\r": "  ", "\\t": "  "}


def read(page: Page, start: int) -> Block | None:
    if not OPENING.match(page.text, start):
        return None
    reader = _Reader(page, start)
    block = reader.value(0) if page.text[start] in "[{" else reader.members(start, "}", 0, is_cut_off=True)
    if block:
        # A line of JSON Lines goes with its record. A lone value stays as brackets, since something must parse.
        is_alone = start == page.line(0).start and page.number_at(reader.at) == len(page.lines)
        block.outlasts_its_text = is_alone and page.text[start] in "[{"
        if comma := _COMMA.match(page.text, reader.at):  # it is an element of an array whose start was cut off
            return page.frame(start, comma.end(), [block])
    return block


def escaped_lines(page: Page, number: int) -> list[Block]:
    """The middle of a long string, whose quotes are in other chunks."""
    line = page.line(number)
    if not _ESCAPED_BREAK.search(line.text) or tables.read(page, number):
        return []
    return page.inside(line.start, line.end, _unescaped(line.text))


def _unescaped(text: str) -> str:
    return _ESCAPE.sub(lambda escape: _AS_BLANKS.get(escape[0], escape[0]), text)


class _Reader:
    def __init__(self, page: Page, at: int) -> None:
        self._page, self.at = page, at

    def _next(self) -> tuple[str, int]:
        found = _TOKEN.match(self._page.text, self.at)
        return (found[1], found.start(1)) if found else ("", self.at)

    def _take(self) -> tuple[str, int]:
        token, start = self._next()
        self.at = start + len(token)
        return token, start

    def value(self, level: int) -> Block | None:
        if (token := self._next()[0]) in ("", ",", "}", "]"):
            return None
        _, start = self._take()
        if token in "{[":
            return (
                self.members(start, "}" if token == "{" else "]", level) if level < MOST_LEVELS else self._flat(start)
            )
        page = self._page
        first, last = start + (token[0] in "\"'"), self.at - (len(token) > 1 and token[0] == token[-1] in "\"'")
        view = _unescaped(page.text[first:last])
        field = Field("", tidy(view[: LONGEST_NAME * 4]).strip(), (page.span(first, last),))
        return page.frame(start, self.at, page.value(first, last, view), field=field)

    def _flat(self, start: int) -> Block:
        depth = 1
        while depth and (token := self._take()[0]):
            depth += (token in ("{", "[")) - (token in ("}", "]"))
        return self._page.frame(start, self.at, self._page.leaf(start + 1, self.at - (not depth)))

    def members(self, start: int, closing: str, level: int, *, is_cut_off: bool = False) -> Block:
        children, end = [], self.at
        while (token := self._next()[0]) and token not in ("}", "]"):
            if token in (",", ":"):
                self._take()
            elif is_cut_off and not _KEY_AHEAD.match(self._page.text, self.at):
                break
            elif member := self._member(level) if closing == "}" else self.value(level + 1):
                children.append(member)
                end = self.at
                # What is never closed ends where the commas do, and the text after it is read as it would be.
                if self._next()[0] not in (",", "}", "]"):
                    break
        if self._next()[0] == closing and not is_cut_off:
            self._take()
        elif is_cut_off or self._next()[0] not in ("}", "]"):
            self.at = end
        fields = [child.field for child in children if child.field]
        claims = claims_of(fields) if closing == "}" or _is_a_row(fields) else ()
        block = self._page.frame(start, self.at, children, kind="members", claims=claims, is_record=bool(claims))
        rows = [child for child in children if self._page.text[child.start - self._page.base] == "["]
        if len(rows) == len(children) > 1 and not any(_is_a_list_of_people(row) for row in rows):
            tables.describe(rows, block)
        return block

    def _member(self, level: int) -> Block | None:
        if self._next()[0] in "{[":
            return self.value(level + 1)
        token, start = self._take()
        page, key, key_end = self._page, tidy(token.strip("\"'")), self.at
        if self._next()[0] != ":":
            return page.frame(start, self.at, page.leaf(start, self.at, is_prose=False))
        self._take()
        if not (value := self.value(level + 1)):
            return page.frame(start, self.at)
        value.outlasts_its_text = is_array = page.text[value.start - page.base] == "["
        inner = value.children[0] if is_array and len(value.children) == 1 else value
        field = inner.field._replace(key=key) if inner.field else lifted(key, inner.claims)
        field = None if is_array and field and not field.is_sure else field
        claims = claims_of([Field("", key, (page.span(start, key_end),))])
        return page.frame(start, self.at, [value], claims=claims, field=field, outlasts_its_text=is_array)


def _is_a_list_of_people(row: Block) -> bool:
    return all(cell.field and is_surely_a_person(cell.field.value) for cell in row.children)


def _is_a_row(values: list[Field]) -> bool:
    """Whether a list is a row, as ["Ann Lee", 41, "asthma"] is, and a list of names or tags is not."""
    return any(each.value[:1].isdigit() for each in values)
