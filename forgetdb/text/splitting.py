"""Cutting a text into sentences, and packing sentences into passages. The pieces always add up to the text."""

from collections.abc import Iterator, Sequence
from itertools import pairwise

import regex

from forgetdb.text.sentences import sentence_spans

PASSAGE_COST = 230
"""The default embedder reads 256 tokens. `cost` seldom counts fewer than its tokeniser makes."""
_WRAPPED_LINE = range(30, 121)
_BLOCK = 20_000

_PIECE = regex.compile(r"[A-Za-z]{1,5}|\d{1,2}|\S")
_LINE = regex.compile(r"\s*\S[^\n]*(?:\n\s*|$)")
_QUOTE_MARKS = regex.compile(r"\s*(?:>\s*)*")
_OPENS_A_LINE = regex.compile(r"[-*•#|\[]|\d+[.)] |\p{Lu}[^:\n]{0,40}[:：]\s|\S{1,20}[:：]")
_GAP_BETWEEN_PLAIN_WORDS = regex.compile(r"(?r)(?<=\b\p{Ll}+\s+)(?=\p{Ll})|(?<=[，、；])")
_BLOCK_TAG = r"(?:p|div|li|dd|tr|h[1-6]|blockquote|section|article|pre|ul|ol|dl|table|tbody|thead)"
_BLOCK_END = regex.compile(rf"(?i)(?:(?:</{_BLOCK_TAG}>|<[bh]r ?/?>)\s*)++|(?<=[^>\s])\s*+(?=<{_BLOCK_TAG}[ >])")
_TAG = regex.compile(r"<(/?)([a-zA-Z][a-zA-Z0-9]*)(?:\s[^<>]*)?>")
_GAP = regex.compile(r"(?r)(?<=\s)(?=\S)")


def cost(text: str) -> int:
    return len(_PIECE.findall(text))


def _runs_on(line: str, following: str) -> bool:
    """Whether a line break only wraps a paragraph."""
    (depth, text), (next_depth, next_text) = (
        (marks[0].count(">"), written[marks.end() :].strip())
        for written in (line, following)
        if (marks := _QUOTE_MARKS.match(written))
    )
    if line[len(line.rstrip()) :].count("\n") > 1 or depth != next_depth or not text or not next_text:
        return False
    if text[0] in "#|" or text[-1] in ".!?:。" or _OPENS_A_LINE.match(next_text):
        return False
    return len(text) in _WRAPPED_LINE or (next_text[0].islower() and text[-1] != "," and "@" not in next_text)


def _paragraphs(text: str) -> Iterator[str]:
    ends = {0, *(end.end() for end in _BLOCK_END.finditer(text)), len(text)} if "<" in text else (0, len(text))
    return (paragraph for start, end in pairwise(sorted(ends)) for paragraph in _by_lines(text[start:end]))


def _by_lines(text: str) -> Iterator[str]:
    lines = _LINE.findall(text)
    start = 0
    for end, (line, following) in enumerate(pairwise([*lines, ""]), 1):
        if not following or not _runs_on(line, following):
            yield "".join(lines[start:end])
            start = end


def _fitting(sentence: str) -> Iterator[str]:
    """A sentence that fills more than a passage is broken, where possible between words that are no name."""
    start = 0
    while True:
        pieces = _PIECE.finditer(sentence, start)
        limit = next((piece.start() for number, piece in enumerate(pieces) if number == PASSAGE_COST), None)
        if limit is None:
            yield sentence[start:]
            return
        half = (start + limit + 1) // 2
        gap = _GAP_BETWEEN_PLAIN_WORDS.search(sentence, half, limit) or _GAP.search(sentence, half, limit)
        yield sentence[start : (start := gap.start() if gap else limit)]


def split(text: str) -> list[str]:
    """Each sentence with the blanks after it. A heading, a bullet or a speaker's line starts a new one."""
    sentences = []
    for paragraph in _paragraphs(text):
        flat, start = paragraph.replace("\r", " ").replace("\n", " "), 0
        while start < len(flat):
            # A block at a time, so that the library's time follows the length. Its last sentence may go on.
            spans = sentence_spans(flat[start : start + _BLOCK])
            spans = spans[:-1] if start + _BLOCK < len(flat) and len(spans) > 1 else spans
            sentences += [piece for first, last in spans for piece in _fitting(paragraph[start + first : start + last])]
            start += spans[-1][1]
    return sentences


def packed(sentences: Sequence[str]) -> Iterator[range]:
    """The places of each passage's sentences. One that is half full ends with its paragraph."""
    start = filled = 0
    for place, sentence in enumerate(sentences):
        size = cost(sentence)
        new_paragraph = place > 0 and sentences[place - 1].endswith(("\n\n", "\n\r\n"))
        if filled and (filled + size > PASSAGE_COST or (new_paragraph and 2 * filled > PASSAGE_COST)):
            yield range(start, place)
            start, filled = place, 0
        filled += size
    if sentences:
        yield range(start, len(sentences))


def after_cuts(sentences: Sequence[str], left: Sequence[str]) -> list[str]:
    """`left` is what stays of each sentence. The line break that ended a cut passes to the text before it."""
    result, last = [], None
    for place, (sentence, text) in enumerate(zip(sentences, left, strict=True)):
        result.append(text)
        if text:
            last = place
        elif last is not None and _blanks(sentence).count("\n") > _blanks(result[last]).count("\n"):
            result[last] = result[last].rstrip() + _blanks(sentence)
    return result


def open_tags(sentence: str, text: str) -> str:
    """The tags of a sentence that pair with one elsewhere in the text, and so must outlive it. Attributes go."""
    unpaired: list[tuple[str, str]] = []
    for closing, name in _TAG.findall(sentence):
        if closing and unpaired[-1:] == [("", name)]:
            unpaired.pop()
        elif f"</{name}>" in text:
            unpaired.append((closing, name))
    return "".join(f"<{closing}{name}>" for closing, name in unpaired)


def _blanks(sentence: str) -> str:
    return sentence[len(sentence.rstrip()) :]
