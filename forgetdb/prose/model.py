"""The trained model: two passes of boosted trees, of which the second sees the neighbours' scores from the first."""

import hashlib
import json
from collections.abc import Sequence
from functools import cache
from importlib.resources import files
from typing import NamedTuple

import numpy as np

from forgetdb.prose.features import features_of
from forgetdb.prose.story import Story
from forgetdb.prose.trees import Numbers, Trees

_NEAR = 5


class Scored(NamedTuple):
    """One story, as the model takes it."""

    rows: Numbers
    settled: Numbers
    """1 for each sentence that surely is the person's, and otherwise 0."""
    has_pronoun: Sequence[bool]


def as_numbers(story: Story, columns: Sequence[str]) -> Scored:
    rows = np.array([[features[name] for name in columns] for features in features_of(story)], float)
    settled = np.array([sentence.is_their_turn or bool(sentence.in_full) for sentence in story.sentences], float)
    return Scored(rows, settled, [bool(story.fitting_pronouns(place)) for place in range(len(rows))])


def with_neighbours(story: Scored, scores: Numbers) -> Numbers:
    """Adds to each sentence's features what the first pass made of it, and of those around it."""
    known = np.maximum(scores, story.settled)
    padded = np.pad(known, _NEAR)
    before, after = ([padded[_NEAR + side * n :][: len(known)] for n in range(1, _NEAR + 1)] for side in (-1, 1))
    last, last_pronoun = 0.0, []
    for score, has_pronoun in zip(known, story.has_pronoun, strict=True):
        last_pronoun.append(last)
        last = score if has_pronoun else last
    around = (*before[:2], after[0], np.mean(before, axis=0), np.mean(after, axis=0), np.full(len(known), known.mean()))
    return np.column_stack([story.rows, scores, *around, last_pronoun])


class ProseModel:
    def __init__(self, text: str) -> None:
        stored = json.loads(text)
        self.version = hashlib.sha256(text.encode()).hexdigest()[:12]
        self._columns, self._vocabulary = stored["features"], frozenset(stored["vocabulary"])
        self._first, self._second = (Trees(**each) for each in stored["passes"])

    def probabilities(self, stories: Sequence[Story]) -> list[Numbers]:
        """Says of each sentence of each story how likely it is to be about the person."""
        if not stories:
            return []
        scored = [as_numbers(story, self._columns) for story in stories]
        ends = np.cumsum([len(each.rows) for each in scored])[:-1]
        first = np.split(self._first.probabilities(np.vstack([each.rows for each in scored])), ends)
        return np.split(self._second.probabilities(np.vstack(list(map(with_neighbours, scored, first)))), ends)

    def count_known(self, words: Sequence[str]) -> tuple[int, int]:
        """Counts the words that its training texts have, and the others. That tells their language from another."""
        known = sum(word in self._vocabulary or word.removesuffix("s") in self._vocabulary for word in words)
        return known, len(words) - known


@cache
def shipped() -> ProseModel:
    return ProseModel(files(__package__).joinpath("model.json").read_text("utf-8"))
