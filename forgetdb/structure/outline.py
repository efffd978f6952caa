"""A document's records, laid over its blocks."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Sequence
from dataclasses import replace
from itertools import pairwise
from typing import NamedTuple

from forgetdb.data.records import TextRecord
from forgetdb.structure.blocks import Block, Claim
from forgetdb.structure.pieces import is_syntax
from forgetdb.structure.reading import read
from forgetdb.text.sentences import Span


class Unit(NamedTuple):
    """A record, or that part of it which lies in one block.

    One record spans several where an earlier release split the text, or where a chunk hid its structure.
    """

    record: TextRecord
    whole: TextRecord
    offset: int
    """In the text of the whole."""
    start: int
    end: int
    is_frame: bool


def text_of(sentences: Iterable[TextRecord]) -> str:
    read = _without_echoes(sentences)
    return "".join(s.before + s.text[_shared(s) * bool(n) :] + s.after for n, s in enumerate(read))


def _shared(sentence: TextRecord) -> int:
    return sentence.chunk.shared if sentence.chunk else 0


def _without_echoes(sentences: Iterable[TextRecord]) -> list[TextRecord]:
    return [sentence for sentence in sentences if not sentence.is_echo]


class Outline:
    def __init__(self, sentences: Sequence[TextRecord]) -> None:
        self.text = text_of(sentences)
        self.root, self.view = read(self.text, sentences[0].format if sentences else "")
        leaves = [(leaf.start, leaf.end) for leaf in self.root.leaves()]
        edges = sorted({edge for block in self.root.walk() for edge in (block.start, block.end)})
        self.units: list[Unit] = []
        at = 0
        for sentence in _without_echoes(sentences):
            start = max(at + len(sentence.before) - _shared(sentence), 0)
            end = start + len(sentence.text)
            spans = self._worded([start, *edges[bisect_right(edges, start) : bisect_left(edges, end)], end])
            for first, last in spans if len(spans) > 1 else [(start, end)]:
                inner = spans[0][0] if len(spans) == 1 else first
                place = bisect_right(leaves, (inner, len(self.text))) - 1
                after = sentence.after if last == end else "\n" * self.text.startswith(("\n", "\r"), last)
                part = replace(sentence, id=f"{sentence.id}+{first}", text=self.text[first:last], after=after)
                is_frame = place < 0 or leaves[place][1] <= inner
                self.units.append(
                    Unit(part if len(spans) > 1 else sentence, sentence, first - start, first, last, is_frame)
                )
            at = end + len(sentence.after)
        self._ends = [unit.end for unit in self.units]
        self._starts = [unit.start for unit in self.units]

    def _worded(self, edges: Sequence[int]) -> list[Span]:
        texts = ((start, self.view[start:end]) for start, end in pairwise(edges))
        return [
            (start + len(text) - len(text.lstrip()), start + len(text.rstrip()))
            for start, text in texts
            if not is_syntax(text)
        ]

    def within(self, start: int, end: int) -> range:
        """The places of the units that overlap a span."""
        return range(bisect_right(self._ends, start), bisect_left(self._starts, end))

    def texts_in(self, block: Block) -> list[int]:
        return [place for place in self.within(block.start, block.end) if not self.units[place].is_frame]

    def bearing(self, claim: Claim) -> list[int]:
        """The places of the units in which its name stands."""
        return [place for span in claim.spans for place in self.within(*span)]

    def claims(self) -> list[Claim]:
        return list(dict.fromkeys(claim for block in self.root.walk() for claim in block.claims))

    def frames(self) -> set[TextRecord]:
        return {unit.whole for unit in self.units} - {unit.whole for unit in self.units if not unit.is_frame}
