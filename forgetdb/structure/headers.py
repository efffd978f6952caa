"""Lines that head what follows them: headings, rules, a post's name and time, and "Ann Lee wrote:"."""

from collections import Counter

import regex

from forgetdb.structure import stamps
from forgetdb.structure.blocks import Block, Claim, Opens, Rank
from forgetdb.structure.page import Line, Page
from forgetdb.structure.subjects import is_handle_like, is_name_like, plain, segments
from forgetdb.text.sentences import ends_a_sentence, has_several_sentences, people_in

_LONGEST = 160
_MOST_WORDS = 8
_HEADING = regex.compile(r"(?P<marks>#{1,6}|\*{2,6}) +(?P<title>.+)|(?P<marks>={2,6}) *(?P<title>[^=]+?) *={2,6}")
_SECTION = regex.compile(r"\[\[?(?P<title>[^\[\]]+)\]\]?")
_BOLD_LINE = regex.compile(r"\*\*(?P<title>[^*:]+)\*\*")
_UNDERLINE = regex.compile(r"={3,}|-{3,}|~{3,}")
_RULE = regex.compile(r"([-=_*~─]) ?(?:\1 ?){2,}+(?:[^\n]{1,60}?\1{3,})?")
_NAMES = regex.compile(r"\b(?:[\p{Lu}\p{Lo}][\w'’.#-]*|\w+[-_.#/\d][\w.#/-]*)(?:,? \p{Lu}[\w'’.-]*)*")


def _repeated_sections(page: Page) -> set[str]:
    return {line.text[2:-2] for line in page.lines if line.text.startswith("[[")}


def heading(page: Page, number: int) -> Block | None:
    line, below = page.line(number), page.line(number + 1)
    if len(line.text) > _LONGEST:
        return None
    if _RULE.fullmatch(line.text):
        is_titled = any(map(str.isalpha, line.text))
        claims = [Claim("subject", line.text.strip("-=_*~─ "), (page.span(line.start, line.end),))] * is_titled
        return page.frame(line.start, line.end, opens=Opens(Rank.MAIL, claims, "to the next"))
    end, is_frame = line.end, False
    if (found := _HEADING.fullmatch(line.text)) and not line.text.endswith("**"):
        rank, title = len(found["marks"]), found["title"]
    elif (
        _UNDERLINE.fullmatch(below.text) and not below.opens_paragraph and line.opens_paragraph and ":" not in line.text
    ):
        rank, title, end = 1 + (below.text[0] != "="), line.text, below.end
    elif (found := _SECTION.fullmatch(line.text)) and "=" in below.text:
        # In TOML, [holder.address] belongs to the [[holder]] above it.
        is_a_part = "." in found["title"] and found["title"].partition(".")[0] in page.once(_repeated_sections)
        rank, title, is_frame = Rank.RECORD + 1 if is_a_part else Rank.POST, found["title"], True
    elif found := _BOLD_LINE.fullmatch(line.text):
        rank, title = Rank.POST, found["title"]
    else:
        return None
    claim = Claim("subject", title, (page.span(line.start, end),))
    children = [] if is_frame else page.leaf(line.start, end, is_prose=False)
    return page.frame(
        line.start, end, children, opens=Opens(rank, [claim], "all" if rank < Rank.POST else "to the next")
    )


def _shape(text: str) -> str:
    """What is the same in every header of one kind: "Posted by N on 0"."""
    if len(text) > _LONGEST or not (stamp := stamps.ANYWHERE.search(text)):
        return ""
    rest = plain(text[: stamp.start()] + "\0" + text[stamp.end() :])
    if (
        len(rest.split()) > _MOST_WORDS
        or ends_a_sentence(rest)
        or has_several_sentences(rest)
        or regex.search(r"[:：] *\0|: .*\w \p{Ll}", rest)
    ):
        return ""
    rest = " ".join(regex.sub(r"\(\p{L}[^()\0]*\)|<[^<>]*>", "", rest).split())
    shape = "N" if is_handle_like(rest.strip("\0 []()-–—•·|,:")) else regex.sub(r"\d+", "", _NAMES.sub("N", rest))
    # A handle in small letters shows only by its place.
    return shape if "N" in shape else regex.sub(r"^\p{L}\S*", "N", shape)


def _shapes(page: Page) -> Counter[str]:
    return Counter(map(_kind, (_shape(line.text) for line in page.lines)))


def _kind(shape: str) -> str:
    return "N" if regex.fullmatch(r"[\W_]*N[\W_]*", shape) else shape


def _is_a_name(text: str) -> bool:
    first = next(iter(segments(text[:_LONGEST])), "")
    return len(text) < _LONGEST and not ends_a_sentence(text) and (is_name_like(first) or is_handle_like(first))


def post(page: Page, number: int) -> Block | None:
    """Reads a name and a time above a message, on one line or on two. One whose shape does not recur is a guess."""
    line, below, shapes = page.line(number), page.line(number + 1), page.once(_shapes)
    shape, named, end = _kind(_shape(line.text)), line, line.end
    is_a_pair = not below.opens_paragraph
    if shape and "N" not in shape and not any(map(str.isalpha, shape)):
        named, end = (below, below.end) if is_a_pair and _is_a_name(below.text) else (line, end)
    elif not shape and is_a_pair and (under := _shape(below.text)) and not any(map(str.isalpha, under)):
        after = page.line(number + 2)
        if not _is_a_name(line.text) or (is_name_like(after.text) and not line.opens_paragraph):
            return None
        shape, end = under, below.end
    elif "N" not in shape:
        return None
    name = stamps.ANYWHERE.sub("|", named.text)
    claim = Claim("author", name, (page.span(line.start, end),), among_words=True)
    is_sure = shapes[shape] > 1
    if not is_sure and (any(map(str.islower, shape)) or not any(map(str.isalpha, name))):
        claim = claim._replace(role="speaker", is_sure=False)
    opens = Opens(Rank.POST, [claim], "all") if is_sure else Opens(Rank.TURN, [claim], "paragraph")
    return page.frame(line.start, end, page.leaf(line.start, end, is_prose=False), opens=opens)


def _around_a_name(line: Line) -> str:
    """What a short line that is no sentence has besides one person's name, such as "Posted by N"."""
    is_short = len(line.text) < _LONGEST and len(line.text.split()) <= _MOST_WORDS
    people = people_in(line.text) if is_short and line.opens_paragraph and not ends_a_sentence(line.text) else ()
    if (
        len(people) != 1
        or has_several_sentences(line.text)
        or regex.search(r"[:：] *\S", line.text[people[0][1] :])
        or ": " in line.text[: people[0][0]]
    ):
        return ""
    return regex.sub(r"\d+", "", _NAMES.sub("N", plain(line.text)))


def _titles(page: Page) -> Counter[str]:
    return Counter(map(_around_a_name, page.lines))


def title(page: Page, number: int) -> Block | None:
    """Reads a line of any other shape that names someone. If its shape recurs, it surely heads its paragraph."""
    line = page.line(number)
    if not (shape := _around_a_name(line)) or number in page.wrapped:
        return None
    recurs = page.once(_titles)[shape] > 1
    claim = Claim("author", line.text, (page.span(line.start, line.end),), among_words=True)
    opens = Opens(Rank.RECORD - 1, [claim], "paragraph" if recurs else "nothing")
    return page.frame(line.start, line.end, page.leaf(line.start, line.end, is_prose=False), opens=opens)


def attribution(page: Page, number: int) -> Block | None:
    """Reads the line that opens a quote. It ends with a colon or stands right above, and may be wrapped."""
    line, last = page.line(number), number
    second = page.line(number + 1)
    if not any(colon in each.text for each in (line, second) for colon in ":："):
        return None
    is_dated = len(line.text) < 2 * _LONGEST and bool(stamps.ANYWHERE.search(line.text) or "@" in line.text)
    if is_dated and not line.text.endswith((":", "：", ".")) and ": " not in line.text and not second.opens_paragraph:
        last += second.text.endswith((":", "：")) and (len(second.text.split()) < 2 or "@" in second.text)
    end, below = page.line(last).end, page.line(last + 1)
    text = " ".join(page.text[line.start : end].split())
    has_quote = below.text.startswith(">") or not below.text
    if (
        len(text) > 2 * _LONGEST
        or not (has_quote or is_dated)
        or not plain(text).endswith((":", "："))
        or has_several_sentences(stamps.ANYWHERE.sub("", text))
    ):
        return None
    claim = Claim("author", stamps.ANYWHERE.sub("|", text), (page.span(line.start, end),), among_words=True)
    opens = None if below.text.startswith(">") or not is_dated else Opens(Rank.MAIL, [claim])
    return page.frame(line.start, end, page.leaf(line.start, end, is_prose=False), introduces=claim, opens=opens)
