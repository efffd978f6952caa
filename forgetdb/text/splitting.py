"""Cutting prose into sentences. The pieces always add up to the text."""

from collections.abc import Iterator, Sequence
from itertools import pairwise

import regex

from forgetdb.frozen.format1 import FUNCTION_WORDS, caseless, unaccented
from forgetdb.text.given_names import is_given_name
from forgetdb.text.sentences import ends_a_sentence, sentence_spans

PASSAGE_COST = 230
"""The default embedder reads 256 tokens. `cost` seldom counts fewer than its tokeniser makes."""
_WRAPPED_LINE = range(30, 121)
_FULL_LINE = 0.7
_BLOCK = 20_000

_PIECE = regex.compile(r"[A-Za-z]{1,5}|\d{1,2}|\S")
_LINE = regex.compile(r"\s*\S[^\n]*(?:\n\s*|$)")
_OPENS_A_LINE = regex.compile(r"[-*•#|\[>]|\d+[.)] ")
_INNER_END = regex.compile(r"\p{L}{3}[.!?] \p{Lu}|。")
_PLACES_TO_BREAK = [
    regex.compile(rf"(?r){place}")
    for place in (
        r"(?<=\b\p{Ll}+\s+)(?=\p{Ll})|(?<=[，、；])|(?<=;\s+)(?=\S)",
        r"(?<=,\s+)(?=\S)",
        r"(?<=\s)(?=\S)",
        r"(?<!\\.{0,4})(?=.)",
    )
]


def cost(text: str) -> int:
    return len(_PIECE.findall(text))


def wrapped(lines: Sequence[tuple[str, bool]]) -> set[int]:
    """The numbers of the lines whose break is a soft wrap. Each is given with whether it opens a paragraph."""
    starts = [number for number, (_, opens) in enumerate(lines) if opens or not number]
    found = set()
    for start, end in pairwise([*starts, len(lines)]):
        texts = [text for text, _ in lines[start:end]]
        width = max((len(text) for text in texts if len(text) in _WRAPPED_LINE), default=_WRAPPED_LINE.stop)
        # Notes, lists and chats have lines of any length, and no full stops.
        is_prose = end - start > 1 and (any(map(_INNER_END.search, texts)) or any(map(ends_a_sentence, texts)))
        found |= {start + n for n, pair in enumerate(pairwise(texts)) if _runs_on(*pair, width, is_prose=is_prose)}
    return found


def _runs_on(line: str, following: str, width: int, *, is_prose: bool) -> bool:
    last, first = line.split()[-1], following.split()[0]
    if last.endswith("=") or (last[-1] in "-\xad" and last[-2:-1].isalpha() and first[0].isalpha()):
        return True
    if line[-1] in ".!?:。" or _OPENS_A_LINE.match(following):
        return False
    is_long = len(line) in _WRAPPED_LINE
    is_in_a_name = is_long and last.istitle() and first[0].isupper() and is_given_name(unaccented(caseless(last)))
    is_full = is_long and len(line) + len(first) >= _FULL_LINE * width
    goes_on = (first[0].islower() and "@" not in first and (is_long or line[-1] != ",")) or last in FUNCTION_WORDS
    looks_wrapped = is_full and (not first[0].isupper() or last.istitle() or bool(_INNER_END.search(line + following)))
    return is_in_a_name or (is_prose and (goes_on or looks_wrapped)) or (is_full and last in FUNCTION_WORDS)


def fitting(sentence: str) -> Iterator[str]:
    """Breaks a sentence that fills more than a passage, where possible between words that are no name."""
    start = 0
    while len(sentence) - start > PASSAGE_COST:
        pieces = _PIECE.finditer(sentence, start)
        limit = next((piece.start() for number, piece in enumerate(pieces) if number == PASSAGE_COST), None)
        if limit is None:
            break
        gaps = (places.search(sentence, (start + limit + 1) // 2, limit) for places in _PLACES_TO_BREAK)
        yield sentence[start : (start := next((gap.start() for gap in gaps if gap), limit))]
    yield sentence[start:]


def _paragraphs(text: str) -> Iterator[str]:
    """Splits a text at each line break that is not a soft wrap."""
    lines = _LINE.findall(text)
    opens = [True, *(line[len(line.rstrip()) :].count("\n") > 1 for line in lines)]
    soft, start = wrapped(list(zip(map(str.strip, lines), opens, strict=False))), 0
    for end in (number + 1 for number in range(len(lines)) if number not in soft):
        yield "".join(lines[start:end])
        start = end


def sentences_in(text: str) -> list[str]:
    """Each with the blanks after it."""
    if " " not in text and "\n" not in text and text.isascii():
        return [text]
    sentences = []
    for paragraph in _paragraphs(text):
        flat, start = paragraph.replace("\r", " ").replace("\n", " "), 0
        while start < len(flat):
            # A block at a time, so that the library's time follows the length. Its last sentence may go on.
            spans = sentence_spans(flat[start : start + _BLOCK])
            spans = spans[:-1] if start + _BLOCK < len(flat) and len(spans) > 1 else spans
            sentences += [paragraph[start + first : start + last] for first, last in spans]
            start += spans[-1][1]
    return sentences
