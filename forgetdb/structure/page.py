"""A stretch of a document that is being read: the whole of it, or the inside of a quote, a cell or a string."""

import re
from bisect import bisect_right
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, NamedTuple, TypeVar, cast

from forgetdb.structure.blocks import Block
from forgetdb.text.splitting import wrapped

DEEPEST = 12
"""Formats within formats, such as quotes of quotes. Deeper text is read as prose."""
MOST_LEVELS = 64
"""Brackets or tags within one format. Deeper ones are a part of the innermost block."""

_LINE = re.compile(r"\S(?:[^\n]*\S)?")
_Result = TypeVar("_Result")


class Line(NamedTuple):
    """Without the blanks around it."""

    start: int
    end: int
    text: str
    indent: int
    opens_paragraph: bool


@dataclass
class Page:
    """Blocks have offsets into the whole document. `text` has offsets from `base`."""

    text: str
    base: int
    read: Callable[["Page", bool], list[Block]]
    view: list[tuple[int, str]] = field(default_factory=list)
    """Stretches of the document as they read, with blanks in the place of quote marks and escaped line breaks."""
    depth: int = 0
    format: str = ""
    _memo: dict[object, Any] = field(default_factory=dict)

    @cached_property
    def lines(self) -> list[Line]:
        """Their offsets are into `text`."""
        lines, end = [], 0
        for found in _LINE.finditer(self.text):
            gap = self.text[end : found.start()]
            indent = len(gap.rpartition("\n")[2].expandtabs(4))
            lines.append(Line(*found.span(), found[0], indent, not end or gap.count("\n") > 1))
            end = found.end()
        return lines

    @cached_property
    def _ends(self) -> list[int]:
        return [line.end for line in self.lines]

    def number_at(self, offset: int) -> int:
        """Gives the number of the first line that ends after a position."""
        return bisect_right(self._ends, offset)

    def line(self, number: int) -> Line:
        """Gives a line, or an empty one beyond either end."""
        is_there = 0 <= number < len(self.lines)
        return self.lines[number] if is_there else Line(len(self.text), len(self.text), "", -1, True)

    @cached_property
    def wrapped(self) -> set[int]:
        """The numbers of the lines that run on into the next."""
        return wrapped([(line.text, line.opens_paragraph) for line in self.lines])

    def once(self, survey: Callable[["Page"], _Result]) -> _Result:
        """Works out once what a reader must know of the whole page, so that no line has it search the rest again."""
        if survey not in self._memo:
            self._memo[survey] = survey(self)
        return cast("_Result", self._memo[survey])

    def span(self, start: int, end: int) -> tuple[int, int]:
        return self.base + start, self.base + end

    def frame(self, start: int, end: int, children: Sequence[Block] = (), **more: Any) -> Block:
        return Block(more.pop("kind", "group"), *self.span(start, end), list(children), **more)

    def leaf(self, start: int, end: int, *, is_prose: bool = True) -> list[Block]:
        """Makes a leaf of a stretch, or none if it is blank."""
        text = self.text[start:end]
        first, last = end - len(text.lstrip()), start + len(text.rstrip())
        return [Block("prose" if is_prose else "value", *self.span(first, last))] if first < last else []

    def inside(self, start: int, end: int, view: str | None = None, *, arrange: bool = True) -> list[Block]:
        """Reads a stretch as a page of its own. A `view` of it has the same length."""
        text = self.text[start:end] if view is None else view
        if text != self.text[start:end]:
            self.view.append((self.base + start, text))
        page = Page(text, self.base + start, self.read, self.view, self.depth + 1)
        return self.read(page, arrange) if self.depth < DEEPEST else page.leaf(0, len(text))

    def value(self, start: int, end: int, view: str | None = None) -> list[Block]:
        """The same for a cell or a string, most of which can hold no other format."""
        text = self.text[start:end] if view is None else view
        return self.inside(start, end, view) if re.search(r"[\n<{\[]|: ", text) else self.leaf(start, end)
