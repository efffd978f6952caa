"""Offers each line to the readers in turn. What none of them takes is prose."""

from collections.abc import Callable
from typing import NamedTuple

from forgetdb.structure import brackets, cues, headers, indented, labels, letters, markup, tables, turns
from forgetdb.structure.arranging import arranged
from forgetdb.structure.blocks import Block
from forgetdb.structure.page import Page

_Reader = Callable[[Page, int], Block | list[Block] | None]
_READERS: tuple[_Reader, ...] = (
    *(
        indented.fence,
        indented.quote,
        cues.read,
        indented.numbered_lines,
        labels.card,
        labels.envelope,
        brackets.escaped_lines,
        markup.broken_line,
        labels.stamped_turn,
        tables.read,
    ),
    *(headers.heading, headers.attribution, headers.post, labels.labelled, indented.item),
)
_AROUND_TAGS = (indented.fence, indented.quote, cues.read, labels.stamped_turn, tables.read, indented.item)
_READERS_OF_PLAIN_LINES: tuple[_Reader, ...] = (letters.signature, letters.greeting, letters.name_line, headers.title)


class Structure(NamedTuple):
    root: Block
    view: str
    """The text, with blanks in the place of quote marks and of line breaks that are written as escapes or tags."""


def read(text: str, text_format: str = "") -> Structure:
    page = Page(text, 0, _blocks, format=text_format)
    if text_format == turns.THREAD:
        blocks = turns.read(page)
    else:
        blocks = page.leaf(0, len(text)) if text_format == "text" else _blocks(page, True)
    view = list(text) if page.view else []
    for start, shown in page.view:
        view[start : start + len(shown)] = shown
    return Structure(Block("group", 0, len(text), blocks), "".join(view) or text)


def _blocks(page: Page, arrange: bool) -> list[Block]:
    blocks: list[Block] = []
    at, prose = 0, None
    while (number := page.number_at(at)) < len(page.lines):
        line = page.line(number)
        start = max(at, line.start)
        while page.text[start].isspace():
            start += 1
        runs_on = prose is not None and number - 1 in page.wrapped
        if found := _read_at(page, number, start, runs_on=runs_on):
            blocks += found
            at, prose = found[-1].end - page.base, None
            continue
        at = min(line.end, markup.next_tag(page, start + 1))
        at = opening.start() if (opening := brackets.OPENING.search(page.text, start + 1, at)) else at
        (leaf,) = page.leaf(start, at)
        if prose and not line.opens_paragraph:
            prose.end = leaf.end
        else:
            blocks.append(prose := leaf)
    return arranged(page, blocks) if arrange else blocks


def _read_at(page: Page, number: int, start: int, *, runs_on: bool) -> list[Block]:
    if block := markup.read(page, start) or brackets.read(page, start):
        return [block]
    line = page.line(number)
    if start == line.start:
        has_tags = markup.next_tag(page, start) < line.end
        for reader in _READERS + (() if runs_on else _READERS_OF_PLAIN_LINES):
            if (not has_tags or reader in _AROUND_TAGS) and (found := reader(page, number)):
                return found if isinstance(found, list) else [found]
    return []
