"""Finds erased sentences in a text, however that text is split."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from forgetdb.frozen.format1 import Digest
from forgetdb.frozen.format2 import END_WORDS, Run, run_lead, run_mark
from forgetdb.support.thresholds import DISTINCT_LETTERS, DISTINCT_WORDS
from forgetdb.text.spellings import run_words


class Copy(NamedTuple):
    run: Run
    places: range
    """Of the sentences that it lies in."""
    is_whole: bool
    """It is those sentences, and not a part of them."""
    is_distinct: bool
    """It is too long to have been written again by chance."""
    is_at_an_edge: bool
    """Of a sentence's first or last words: all from there to the text's end, or start, is that sentence's."""


def is_distinct(words: Sequence[str]) -> bool:
    size = sum(len(word.encode()) for word in words)  # an ideograph says as much as three letters
    return len(words) >= DISTINCT_WORDS and size >= DISTINCT_LETTERS


class Copies:
    """Given the `sentences` in the clear, a fragment is recognised beyond the words of its run."""

    def __init__(self, digest: Digest, runs: Iterable[Run] = (), sentences: Iterable[str] = ()) -> None:
        self._digest = digest
        self._wholes: dict[tuple[str, ...], list[str]] = defaultdict(list)
        for words in map(run_words, sentences):
            for end in (words[:END_WORDS], words[-END_WORDS:]):
                self._wholes[tuple(end)].append(" ".join(words))
        self._lengths: dict[str, set[int]] = defaultdict(set)
        self._runs: dict[str, set[Run]] = defaultdict(set)
        self.add(runs)

    def add(self, runs: Iterable[Run]) -> None:
        for run in runs:
            self._lengths[run.lead].add(run.length)
            self._runs[run.mark].add(run)

    def among(self, sentences: Sequence[str]) -> Iterator[Copy]:
        placed = [
            (place, word) for place, text in enumerate(sentences if self._runs else ()) for word in run_words(text)
        ]
        words, places = [word for _, word in placed], [-1, *(place for place, _ in placed), -1]
        for start in range(len(words) - 1):
            for length in self._lengths.get(run_lead(self._digest, words[start : start + 2]), ()):
                found = words[start : (end := start + length)]
                for run in self._runs.get(run_mark(self._digest, found), ()) if end <= len(words) else ():
                    is_whole = places[start] != places[start + 1] and places[end] != places[end + 1]
                    is_at_an_edge = self._is_at_an_edge(run.kind, words, start, end)
                    yield Copy(
                        run, range(places[start + 1], places[end] + 1), is_whole, is_distinct(found), is_at_an_edge
                    )

    def _is_at_an_edge(self, kind: str, words: Sequence[str], start: int, end: int) -> bool:
        """Sentences from one template begin alike, and part further on."""
        wholes = self._wholes.get(tuple(words[start:end]), ())
        if kind == "head":
            return end == len(words) or any(
                whole.startswith(" ".join(words[start : start + len(whole)])) for whole in wholes
            )
        return kind == "tail" and (
            start == 0 or any(whole.endswith(" ".join(words[max(end - len(whole), 0) : end])) for whole in wholes)
        )
