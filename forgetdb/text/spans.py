"""Where a word stands in the text as stored. Words are read from a tidied copy, whose length differs."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterator, Sequence
from itertools import accumulate

import regex

from forgetdb.frozen.format1 import ESCAPE, Token, tidy

_PIECE = regex.compile(rf"{ESCAPE.pattern}|\X")
_CHUNK = regex.compile(r"[^ \n]+|[ \n]+")


class Spans:
    def __init__(self, text: str, tokens: Sequence[Token]) -> None:
        self._tokens = tokens
        self._ends = list(accumulate(len(token.gap) + len(token.text) for token in tokens))
        pieces = [] if tidy(text) == text else list(_pieces(text))
        self._stored = [0, *accumulate(stored for stored, _ in pieces)]
        self._tidied = [0, *accumulate(tidied for _, tidied in pieces)]

    def of(self, first: int, end: int) -> tuple[int, int]:
        """The offsets of the words from `first` up to `end`. A character or an escape is never split."""
        return self.between(self._ends[first] - len(self._tokens[first].text), self._ends[end - 1])

    def between(self, start: int, stop: int) -> tuple[int, int]:
        """The same for two offsets into the tidied text."""
        if len(self._stored) == 1:
            return start, stop
        last = min(bisect_left(self._tidied, stop), len(self._stored) - 1)
        return self._stored[bisect_right(self._tidied, start) - 1], self._stored[last]


def _pieces(text: str) -> Iterator[tuple[int, int]]:
    """The length of each piece as stored and as tidied."""
    for chunk in _CHUNK.findall(text):
        if tidy(chunk) == chunk:
            yield from [(1, 1)] * len(chunk)
            continue
        held = ""
        for piece in _PIECE.findall(chunk):
            # An escaped accent joins the letter before it.
            if held and tidy(held + piece) == tidy(held) + tidy(piece):
                yield len(held), len(tidy(held))
                held = ""
            held += piece
        yield len(held), len(tidy(held))
