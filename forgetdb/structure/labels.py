"""Lines that open with a label: the turns of a chat, the fields of a form, YAML, INI and vCard."""

from itertools import pairwise

import regex

from forgetdb.structure import brackets, stamps
from forgetdb.structure.blocks import Block, Claim, Field, Opens, Rank
from forgetdb.structure.keys import role_of
from forgetdb.structure.page import MOST_LEVELS, Page
from forgetdb.structure.subjects import LONGEST_NAME, claims_of, is_name_like, lifted, plain, segments
from forgetdb.text.sentences import people_in

_MOST_WORDS = 6
_BOLD = r"(?:\*\*?|__|</?(?:b|strong|em|i)>)"
_LABEL = regex.compile(
    rf"(?:[-*•] )?{_BOLD}?(?P<label>(?![-*•] )(?:<[^<>\s]+@[^<>\s]+>|\([^()\n]{{1,60}}\)|\[[^\[\]\n]{{1,60}}\]|, "
    rf"|[^:：=,;|\t\n<>{{}}\[\]()!?]){{1,80}}?){_BOLD}?"
    rf"(?: ?：| ?:(?=\s|$|{_BOLD})| += *|(?<=^[\w.-]+)=(?![^\n]* \w+=)|\.{{3,}}:?){_BOLD}?[ \t]*"
)
_NICK = regex.compile(r"<[ @+%~]?(?P<label>[^<>/=\n\"]{1,40})>[ \t]+|\[(?P<label>\p{L}[^\[\]\n]{0,40})\]:?[ \t]+(?=\S)")
_BEFORE_A_DASH = regex.compile(r"(?P<label>\p{Lu}[\p{L}.'’-]*(?: \p{Lu}[\p{L}'’-]*){1,3}(?:, \p{L}+)?)\. [–—] ")
_AFTER_A_STAMP = regex.compile(
    r"(?P<label>[^\t|\n]{1,40}?)(?:\t| \| | ?> )|\* (?P<label>\S+) |(?P<label>[^\s:]{1,20}):(?=\D)"
)
_CUT_OFF_STAMP = regex.compile(r"[\d:/., ]*\d(?: ?[AP]M)?\] |[\d/., ]*:\d\d - ")
"""Its start is in the chunk before."""
_LEVEL = regex.compile(r"(?:\[?(?:INFO|DEBUG|WARN|WARNING|ERROR)\]?|\[?#[\w-]+\]?) +")
_NEXT_FIELD = regex.compile(r"(?: [|/·] |[;,] |\t+| {2,})(?=\p{L}[\p{L} _.]{0,24}[:：] )")
_NEXT_SPEAKER = regex.compile(r"(?<=[.?!] )(?=\p{Lu}\p{Ll}+(?: \p{Lu}\p{L}*){0,3}: )(?<!\b\p{Lu}\p{Ll}{0,3}\. )")
_CARD_FIELD = regex.compile(r"""([\w.-]+)(?:;(?:"[^"]*"|[^:"])*)?:""")
_ENVELOPE = regex.compile(r"From \S+ +\w{3} \w{3} .{10,30}\d{4}")
_SCALAR = regex.compile(r"[|>][-+]?|[&!]\S+")


def _label(text: str, *, is_stamped: bool = False) -> regex.Match[str] | None:
    found = (
        _NICK.match(text)
        or _BEFORE_A_DASH.match(text)
        or _LABEL.match(text)
        or (_AFTER_A_STAMP.match(text) if is_stamped else None)
    )
    if (
        not found
        or found["label"].count('"') % 2
        or not (words := segments(found["label"]))
        or regex.search(r"\p{Ll}{4}\. ", found["label"])
    ):
        return None
    return found if len(words[0].split()) <= _MOST_WORDS else None


def is_labelled(text: str) -> bool:
    return bool(_label(text) or stamps.LEADING.match(text))


def _stamped(text: str) -> tuple[int, regex.Match[str] | None]:
    """Where the line goes on after its time, or 0 if it has none; and the speaker's label there."""
    stamp = stamps.LEADING.match(text) or _CUT_OFF_STAMP.match(text)
    if not stamp or not regex.search(r"\d[:：h]\d|\]|- $", stamp[0]) or not regex.search(r"[\s\])]$", stamp[0]):
        return 0, None
    at = level.end() if (level := _LEVEL.match(text, stamp.end())) else stamp.end()
    return (0, None) if text[at:].count("\t") > 1 else (at, _label(text[at:], is_stamped=True))


def stamped_turn(page: Page, number: int) -> Block | None:
    """Reads a turn that opens with a time. "Tom has joined" has no speaker, and still ends the turn before it."""
    line = page.line(number)
    at, label = _stamped(line.text)
    beside = (_stamped(page.line(other).text)[1] for other in range(number - 2, number + 3))
    if not label and not (0 < at < len(line.text) and any(beside)):
        return None
    start = line.start + at + (label.end() if label else 0)
    claims = [Claim("speaker", label["label"], (page.span(line.start, start),))] if label else []
    end = _end_of_value(page, number, start)
    is_plain = end == line.end and not brackets.OPENING.search(page.text, start, end)
    opens = Opens(Rank.STAMPED_TURN, claims, "to the next")
    return page.frame(line.start, end, page.leaf(start, end) if is_plain else page.inside(start, end), opens=opens)


def _end_of_value(page: Page, number: int, start: int) -> int:
    if block := brackets.OPENING.match(page.text, start) and brackets.read(page, start):
        number = page.number_at(block.end - page.base - 1)
    while number in page.wrapped and not is_labelled(page.line(number + 1).text):
        number += 1
    return page.line(number).end


def labelled(page: Page, number: int) -> list[Block]:
    """Reads a line with labels. It may hold several fields, or turns whose line breaks were lost."""
    line = page.line(number)
    if not (label := _label(line.text)):
        return []
    if people_in(first := segments(label["label"])[0]) and not is_name_like(first.partition(", ")[0]):
        return []  # "Ann Lee said:" opens a sentence
    last = _last_line_under(page, number, is_empty=label.end() == len(line.text))
    if last > number and line.text[0] in "-*•":
        return []
    end = page.line(last).end if last > number else _end_of_value(page, number, line.start + label.end())
    joints = [] if last > number else list(_NEXT_FIELD.finditer(line.text, label.end()))
    if not role_of(label["label"]) and not any(role_of(line.text[j.end() :].partition(":")[0]) for j in joints[:20]):
        joints = [] if last > number else list(_NEXT_SPEAKER.finditer(line.text, label.end()))
    edges = [0, *(edge for joint in joints for edge in joint.span()), end - line.start]
    spans = list(pairwise(line.start + edge for edge in edges))[::2]
    return [_field(page, start, stop, is_nested=last > number) for start, stop in spans]


def _last_line_under(page: Page, number: int, *, is_empty: bool) -> int:
    """Finds the last line under a key. YAML may set a list as far left as its key."""
    indent, last = page.line(number).indent, number
    while (line := page.line(last + 1)).indent > indent or (
        is_empty and line.indent == indent and line.text.startswith("- ") and not line.opens_paragraph
    ):
        last += 1
    return last


def _field(page: Page, start: int, end: int, *, is_nested: bool) -> Block:
    if not (label := _label(page.text[start : min(end, start + 200)].partition("\n")[0])):
        return page.leaf(start, end)[0]
    first, last = start + label.end(), end
    written = page.text[first:last].partition("\n")[0].strip()
    if is_nested and _SCALAR.fullmatch(written):
        first, written = first + len(written), ""
    elif len(written) > 1 and written[0] == page.text[last - 1] in "\"'" and written.count(written[0]) == 2:
        first, last = first + 1, last - 1
    is_plain = not is_nested and not brackets.OPENING.search(page.text, first, last)
    children = page.leaf(first, last) if is_plain else page.inside(first, last)
    key = plain(label["label"])
    value = page.text[first : min(last, first + 4 * LONGEST_NAME)]
    value = value.partition("\n")[0] if is_nested and written and not written.endswith(",") else value
    field = Field(key, plain(value), (page.span(first, first + len(value)),))
    if len(children) == 1 and not children[0].is_leaf and (not written or written[0] in "[{"):
        is_a_list = page.text[children[0].start - page.base] == "-"
        field = (not is_a_list and lifted(key, children[0].claims)) or field._replace(value="")
    claim = Claim("speaker", label["label"], (page.span(start, start + label.end()),))
    if stamps.ANYWHERE.search(key) and is_name_like(segments(key)[0]):
        return page.frame(start, end, children, opens=Opens(Rank.STAMPED_TURN, [claim], "to the next"))
    return page.frame(start, end, children, field=field, opens=Opens(Rank.TURN, [claim], "paragraph"))


def envelope(page: Page, number: int) -> Block | None:
    """The line that opens each message of an mbox file is one of its headers."""
    line = page.line(number)
    if not _ENVELOPE.fullmatch(line.text):
        return None
    return page.frame(
        line.start, line.end, page.leaf(line.start, line.end, is_prose=False), field=Field("mbox", "", ())
    )


def card(page: Page, number: int, level: int = 0) -> Block | None:
    """Reads vCard and iCalendar."""
    if not page.line(number).text.upper().startswith("BEGIN:V") or level > MOST_LEVELS:
        return None
    start, end, children = page.line(number).start, page.line(number).end, []
    while (line := page.line(number := page.number_at(end))).text:
        if line.text.upper().startswith("END:V"):
            end = line.end
            break
        children.append(card(page, number, level + 1) or _card_field(page, number))
        end = children[-1].end - page.base
    claims = claims_of([child.field for child in children if child.field])
    return page.frame(start, end, children, claims=claims, is_record=True)


def _card_field(page: Page, number: int) -> Block:
    line = page.line(number)
    end = page.line(_last_line_under(page, number, is_empty=False)).end
    found = _CARD_FIELD.match(line.text)
    key, first = (found[1].upper(), line.start + found.end()) if found else ("", line.start)
    value = page.text[first:end]
    if key == "N":
        key, value = "name", " ".join(value.split(";")[1::-1])
    field = Field("other" if key in ("RELATED", "AGENT") else key, value, (page.span(first, end),))
    claim = Claim("speaker", page.text[line.start : first].replace("=", " | "), (page.span(line.start, first),))
    return page.frame(line.start, end, page.leaf(first, end), field=field, claims=[claim])
