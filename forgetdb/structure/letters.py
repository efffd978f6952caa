"""Greetings, signatures, and other lines that hold nothing but a name."""

import regex

from forgetdb.structure.blocks import Block, Claim, Opens, Rank
from forgetdb.structure.page import Line, Page
from forgetdb.structure.subjects import is_name_like, is_surely_a_person, leading_name, plain
from forgetdb.text.sentences import ends_a_sentence

_MOST_WORDS = 6
_SHORT_LINE = 70
_CARD_LINES = 8
_DASH = regex.compile(r"(?:—|--|~) ?")
_CONTACT = regex.compile(r"@\w|\d[\d ()-]{6}|https?:|www\.")


def _is_a_courtesy(line: Line) -> bool:
    """Whether a line is a greeting or a closing, as "Dear Tom," and "Kind regards," are."""
    return len(line.text.split()) <= _MOST_WORDS and line.text.endswith((",", "--", "，", "様"))


def _name_in(line: Line) -> str:
    """The name, if the line has no more than that, or a title after it."""
    is_short = len(line.text) <= _SHORT_LINE and not ends_a_sentence(line.text) and ": " not in line.text
    return leading_name(line.text) if is_short and not _is_a_courtesy(line) else ""


def greeting(page: Page, number: int) -> Block | None:
    line, below = page.line(number), page.line(number + 1)
    is_set_off = below.opens_paragraph or below.text[:1].isupper()
    if not (_is_a_courtesy(line) and line.opens_paragraph and is_set_off) or line.text.count(",") > 1:
        return None
    claim = Claim("addressee", line.text, (page.span(line.start, line.end),), among_words=True)
    opens = Opens(Rank.POST, [claim], "all")
    return page.frame(line.start, line.end, page.leaf(line.start, line.end, is_prose=False), opens=opens)


def signature(page: Page, number: int) -> Block | None:
    """Reads a closing with a name under it, or a name with ways to reach its bearer, after a message."""
    line, below = page.line(number), page.line(number + 1)
    if (dash := _DASH.match(line.text)) and below.opens_paragraph and (name := leading_name(line.text[dash.end() :])):
        claims = [Claim("speaker", name, (page.span(line.start, line.end),))]
        return page.frame(line.start, line.end, page.leaf(line.start, line.end), claims=claims, is_signature=True)
    is_bare = not ends_a_sentence(line.text) and len(line.text.split()) <= 4 and not is_surely_a_person(line.text)
    has_closing = _is_a_courtesy(line) or (is_bare and line.opens_paragraph and is_surely_a_person(below.text))
    named = number + has_closing
    lines = [page.line(named)]
    while not (more := page.line(named + len(lines))).opens_paragraph and len(lines) <= _CARD_LINES:
        lines.append(more)
    name = _name_in(lines[0]) or (lines[0].text if has_closing and lines[0].text.isalpha() else "")
    if not name or len(lines) > _CARD_LINES or any(len(each.text) > 2 * _SHORT_LINE for each in lines):
        return None
    if any(is_surely_a_person(_name_in(each)) for each in lines[1:]):
        return None
    follows_text = line.opens_paragraph and ends_a_sentence(page.line(number - 1).text)
    has_details = any(_CONTACT.search(each.text) for each in lines)
    if not (_is_a_courtesy(line) or (follows_text and (has_closing or has_details))):
        return None
    claim = Claim("speaker", name, (page.span(lines[0].start, lines[0].end),))
    leaves = [leaf for each in page.lines[number : named + len(lines)] for leaf in page.leaf(each.start, each.end)]
    return page.frame(line.start, lines[-1].end, leaves, claims=[claim], is_signature=True)


def _names_at_the_top(page: Page) -> int:
    return sum(line.opens_paragraph and is_surely_a_person(_name_in(line)) for line in page.lines)


def name_line(page: Page, number: int) -> Block | None:
    """Reads a name on its own line, which heads a card, a speech or a section, or is one of a list."""
    line, below = page.line(number), page.line(number + 1)
    name = _name_in(line)
    if not name or not (is_surely_a_person(name) or (line.opens_paragraph and plain(line.text) == name)):
        return None
    if not below.opens_paragraph and below.text[:1].islower() and name != line.text:
        return None
    is_a_list = is_name_like(below.text) and not _CONTACT.search(page.line(number + 2).text)
    recurs = line.opens_paragraph and page.once(_names_at_the_top) > 1 and not is_a_list
    claim = Claim("subject", name, (page.span(line.start, line.end),))
    rank = Rank.RECORD - 1 if is_surely_a_person(name) else Rank.TURN
    opens = Opens(rank, [claim], "paragraph" if recurs and plain(line.text).startswith(name) else "nothing")
    return page.frame(line.start, line.end, page.leaf(line.start, line.end, is_prose=False), opens=opens)
