"""Blocks that a mark in the margin sets off: quotes, list items, numbered lines and fenced code."""

import regex

from forgetdb.structure.blocks import Block, Claim
from forgetdb.structure.page import Page
from forgetdb.structure.subjects import LONGEST_NAME, leading_name

_QUOTE_MARK = regex.compile(r"(?m)^([ \t]*)>")
_LINE_NUMBER = regex.compile(r"(?m)^ *\d{1,2}(?=  )")
_FEWEST_NUMBERED = 3
_BULLET = regex.compile(r"(?:[-*+•◦▪‣–]|\d{1,3}[.)])(?: +\[[ xX]\])?[ \t]+(?=\S)|・")


def quote(page: Page, number: int) -> Block | None:
    if not page.line(number).text.startswith(">"):
        return None
    last = number
    while page.line(last + 1).text.startswith(">") and not page.line(last + 1).opens_paragraph:
        last += 1
    start, end = page.line(number).start, page.line(last).end
    return page.frame(start, end, page.inside(start, end, _QUOTE_MARK.sub(r"\1 ", page.text[start:end])), is_quote=True)


def numbered_lines(page: Page, number: int) -> list[Block]:
    """Reads text with a number before every line, as a court's transcript has."""
    last = number
    while _LINE_NUMBER.match(page.line(last).text) and not _LINE_NUMBER.match(page.line(number - 1).text):
        last += 1
    if last - number < _FEWEST_NUMBERED:
        return []
    start, end = page.text.rfind("\n", 0, page.line(number).start) + 1, page.line(last - 1).end
    text = page.text[start:end]
    return page.inside(start, end, _LINE_NUMBER.sub(lambda found: " " * len(found[0]), text)) if ": " in text else []


def item(page: Page, number: int) -> Block | None:
    """Reads a list's item. It is about whom it opens with; or, if it has items of its own, about anyone it names."""
    line, last = page.line(number), number
    if not (bullet := _BULLET.match(line.text)):
        return None
    while (below := page.line(last + 1)).indent > line.indent or (
        below.text[:1].islower()
        and below.indent == line.indent > -1
        and not below.opens_paragraph
        and ":" not in below.text
    ):
        last += 1
    first, end = line.start + bullet.end(), page.line(last).end
    # The first line is read with its own indent, so that it stands level with the lines under it.
    margin = page.text.rfind("\n", 0, line.start) + 1
    children = page.inside(first, end) if last == number else _level(page, margin, first, end)
    title, span = page.text[first : min(line.end, first + 2 * LONGEST_NAME)], page.span(first, line.end)
    claims = []
    if name := leading_name(title):
        claims = [Claim("subject", name, (page.span(first, min(first + title.find(name) + len(name), line.end)),))]
    elif last > number and ":" not in title and _BULLET.match(page.line(number + 1).text):
        claims = [Claim("subject", title, (span,))]
    return page.frame(line.start, end, children, claims=claims)


def _level(page: Page, margin: int, first: int, end: int) -> list[Block]:
    shown = len(page.view)
    children = page.inside(margin, end, " " * (first - margin) + page.text[first:end])
    del page.view[shown]  # the bullet is no blank
    return children


def fence(page: Page, number: int) -> Block | None:
    if not (marks := regex.match(r"```+|~~~+", page.line(number).text)) or page.line(number).text.count("```") > 1:
        return None
    last = next((n for n in range(number + 1, len(page.lines)) if page.line(n).text == marks[0]), len(page.lines))
    children = page.inside(page.line(number).end, page.line(last).start)
    return page.frame(page.line(number).start, page.line(min(last, len(page.lines) - 1)).end, children)
