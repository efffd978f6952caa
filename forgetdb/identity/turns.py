"""What a person said within someone else's text: their turns in a chat, their messages, and quotes of them."""

from collections.abc import Iterator, Mapping, Sequence
from itertools import pairwise
from typing import NamedTuple

import regex

from forgetdb.records import TextRecord
from forgetdb.text.mentions import Mention
from forgetdb.text.persons import QUOTE, addresses_someone, speaks_of_self

_TIME = r"(?:[\[(]?[\d:./, -]{4,25}(?:[AP]M)?[\])]?\s*-?\s*)"
_LABEL = regex.compile(rf"[\s>*_-]*{_TIME}?(?P<speaker>[^\s:：](?:[^:：\n]|:(?=\d)){{0,60}}?)[*_]*(?:：|:(?=[\s*]|$))")
_NAMED_SPEAKER = regex.compile(r"\p{Lu}[\p{L}.'’-]*(?: \p{Lu}[\p{L}.'’-]*){0,4}: ")
_SENDER = regex.compile(r"(?i)[\s>*]*(?:from|von|de|van|fra|från|da|от|差出人|发件人) ?[:：]")
_MOST_LABEL_WORDS = 5
_SHORT_LINE = 60


class Line(NamedTuple):
    text: str
    places: range
    ends_paragraph: bool

    @property
    def depth(self) -> int:
        return self.text[: len(self.text) - len(self.text.lstrip("> "))].count(">")

    @property
    def speaker(self) -> tuple[int, int] | None:
        found = _LABEL.match(self.text)
        return found.span("speaker") if found and len(found["speaker"].split()) <= _MOST_LABEL_WORDS else None

    @property
    def greets(self) -> bool:
        """As "Dear Tom," and "Kind regards," do."""
        return len(self.text.split()) <= _MOST_LABEL_WORDS and self.text.endswith((",", "--"))


def lines_of(sentences: Sequence[TextRecord]) -> list[Line]:
    """A speaker's name starts a line, even in a transcript whose line breaks were lost."""
    lines, start = [], 0
    for end, sentence in enumerate(sentences, 1):
        if "\n" in sentence.after or end == len(sentences) or _NAMED_SPEAKER.match(sentences[end].text):
            text = " ".join(record.text for record in sentences[start:end])
            lines.append(Line(text, range(start, end), sentence.after.count("\n") > 1))
            start = end
    return lines


def said_by(sentences: Sequence[TextRecord], named: Mapping[int, Sequence[Mention]]) -> dict[int, bool]:
    """The places of the sentences that the named person said, each with whether that is sure."""
    lines, said = lines_of(sentences), dict[int, bool]()
    for number, line in enumerate(lines):
        mentions = named.get(line.places[0], ())
        if not mentions:
            continue
        label, alone = line.speaker, len(line.places) == 1 and any(mention.whole for mention in mentions)
        found: Iterator[tuple[Line, bool]]
        if _SENDER.match(line.text):
            found = _message(lines, number)
        elif line.text.endswith(":") and number + 1 < len(lines) and lines[number + 1].depth > line.depth:
            found = _quote(lines, number)
        elif label and any(_is_speaker(line.text, label, mention) for mention in mentions):
            found = _turn(lines, number)
        elif alone and number and lines[number - 1].greets:
            found = _letter(lines, number)
        elif alone or line.greets or line.text.endswith(":"):
            found = ((below, False) for below in _paragraph(lines, number + 1)) if _heads(line) else iter(())
        else:
            continue
        for theirs, is_sure in found:
            said |= {place: is_sure or said.get(place, False) for place in theirs.places}
    for place, is_sure in _quotations(sentences, named):
        said[place] = is_sure or said.get(place, False)
    # The next speaker's "you".
    for line, reply in pairwise(lines):
        if line.places[-1] in said and line.speaker and reply.speaker:
            said |= {p: False for p in reply.places if p not in said and addresses_someone(sentences[p].text)}
    return said


def _quotations(sentences: Sequence[TextRecord], named: Mapping[int, Sequence[Mention]]) -> Iterator[tuple[int, bool]]:
    """Speech in or beside a sentence with the name. Its "I" is surely theirs if that sentence introduces it."""
    start, depth = 0, 0
    for place, sentence in enumerate(sentences):
        text = sentence.text
        depth = (depth + len(QUOTE.findall(text))) % 2
        if depth and "\n" not in sentence.after and place + 1 < len(sentences):
            continue
        span, start, depth = range(start, place + 1), place + 1, 0
        opening, closing = sentences[span[0]].text, text
        introduces = any(not QUOTE.search(opening, 0, m.start) for m in named.get(span[0], ()))
        closes = any(not QUOTE.search(closing, m.end) for m in named.get(span[-1], ()))
        if len(span) > 1 and any(each in named for each in span):
            yield from ((each, (introduces or closes) and speaks_of_self(sentences[each].text)) for each in span)
        elif QUOTE.match(opening) and any(each in named for each in range(span[0] - 2, span[0])):
            yield from ((each, False) for each in span)


def _heads(line: Line) -> bool:
    return line.greets or line.text.endswith(":") or not line.ends_paragraph


def _is_speaker(text: str, label: tuple[int, int], mention: Mention) -> bool:
    """In "Note on Ann Lee:" and "Ann Lee said:" she is not."""
    beside = text[label[0] : mention.start] + " " + text[mention.end : label[1]].partition("(")[0]
    return mention.end <= label[1] and not regex.search(r"\b\p{Ll}", beside)


def _paragraph(lines: Sequence[Line], start: int) -> Iterator[Line]:
    for number in range(start, len(lines)):
        yield lines[number]
        if lines[number].ends_paragraph:
            return


def _turn(lines: Sequence[Line], start: int) -> Iterator[tuple[Line, bool]]:
    yield lines[start], True
    is_sure = True
    for number in range(start + 1, len(lines)):
        if lines[number].speaker:
            return
        is_sure &= not lines[number - 1].ends_paragraph or lines[number - 1].text.endswith(":")
        yield lines[number], is_sure


def _quote(lines: Sequence[Line], start: int) -> Iterator[tuple[Line, bool]]:
    """One level below "Ann Lee wrote:". Deeper lines are what she quoted, and shallower ones the reply."""
    depth, replied = lines[start].depth + 1, False
    for number in range(start + 1, len(lines)):
        line = lines[number]
        if line.depth < depth and line.text.endswith(":"):
            return
        replied |= line.depth < depth
        if line.depth == depth:
            yield line, not replied


def _message(lines: Sequence[Line], start: int) -> Iterator[tuple[Line, bool]]:
    depth, is_sure = lines[start].depth, True
    for number in range(start + 1, len(lines)):
        line = lines[number]
        if _SENDER.match(line.text) or line.depth < depth:
            return
        if line.depth == depth:
            yield line, is_sure
        # What follows a signature may be an older message that has no header.
        is_sure &= not (
            line.ends_paragraph and lines[number - 1].greets and number - 1 > start and len(line.text) < _SHORT_LINE
        )


def _letter(lines: Sequence[Line], signed: int) -> Iterator[tuple[Line, bool]]:
    """The closing, the lines under the name, and the text above, which is sure if a greeting opens it."""
    yield lines[signed - 1], True
    yield from ((line, len(line.text) <= _SHORT_LINE) for line in _paragraph(lines, signed))
    body: list[Line] = []
    for number in range(signed - 2, -1, -1):
        if lines[number].depth != lines[signed].depth or _SENDER.match(lines[number].text):
            break
        body.append(lines[number])
        if lines[number].greets:
            yield from ((line, True) for line in body)
            return
    yield from ((line, False) for line in body)
