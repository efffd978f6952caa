"""A large store's worth of invented people: skewed in size, with shared names and a few very common values."""

import random
from collections.abc import Iterator, Sequence
from itertools import accumulate

import numpy as np

from benchmarks.common import Remembering
from benchmarks.inventing import Inventor
from forgetdb import Triplet

REWORDINGS = {
    "Birth Date": "Date of Birth",
    "Birthplace": "Place of Birth",
    "Nationality": "Citizenship",
    "Occupation": "Profession",
    "Employer": "Works For",
    "Spouse": "Married To",
    "Education": "Educated At",
    "Language": "Speaks",
    "Residence": "Lives In",
    "Instrument": "Plays Instrument",
    "Political Party": "Party",
    "Known For": "Famous For",
}
_YEARLY = ["Award", "Publication", "Team", "Role", "Project", "Ranking", "Exhibition", "Colleague", "Grant", "Tour"]
RELATIONS = [*REWORDINGS, *(f"{kind} in {year}" for year in range(2025, 1825, -1) for kind in _YEARLY)]
_COMMON = {"Nationality", "Occupation", "Language", "Instrument", "Political Party"}
TARGET_FACTS = 20
TARGETS = 30


class Population:
    def __init__(self, triplets: int, seed: int = 0) -> None:
        self._chance = chance = random.Random(seed)
        invent = Inventor(chance)
        self._given, self._surnames, self._places = (
            _Skewed([invent.word() for _ in range(count)], chance) for count in (2_000, 8_000, 20_000)
        )
        self._common = _Skewed([invent.word() for _ in range(50)], chance, offset=1)
        self._taken: set[str] = set()
        self.sizes = {self.new_name(): TARGET_FACTS for _ in range(TARGETS)}
        self.targets = list(self.sizes)
        left = triplets - TARGETS * TARGET_FACTS
        while left:
            size = min(int(2.5 * chance.paretovariate(1.3)), len(RELATIONS), left)
            self.sizes[self.new_name()] = size
            left -= size
        names = list(self.sizes)
        self.rows = [row for name in chance.sample(names, len(names)) for row in self.facts(name, names)]

    def new_name(self) -> str:
        while (name := f"{self._given.pick()} {self._surnames.pick()}") in self._taken:
            pass
        self._taken.add(name)
        return name

    def facts(self, name: str, people: Sequence[str]) -> Iterator[Triplet]:
        chance, size = self._chance, self.sizes.get(name, 10)
        for relation in chance.sample(RELATIONS[: max(size, len(REWORDINGS))], size):
            if relation in _COMMON:
                value = self._common.pick()
            elif relation == "Birth Date":
                value = f"{chance.randint(1900, 2005)}-{chance.randint(1, 12):02}-{chance.randint(1, 28):02}"
            elif relation.startswith(("Spouse", "Colleague")):
                value = chance.choice(people)
            else:
                value = " ".join(self._places.pick() for _ in range(chance.randint(1, 3)))
            yield Triplet(name, relation, value)


class _Skewed:
    """Zipf's law, flattened at the top by `offset`."""

    def __init__(self, words: list[str], chance: random.Random, offset: int = 20) -> None:
        self._words, self._chance = words, chance
        self._weights = list(accumulate(1 / (rank + offset) for rank in range(len(words))))

    def pick(self) -> str:
        return self._chance.choices(self._words, cum_weights=self._weights)[0]


class Synthetic(Remembering):
    """A cheap vector for a key: the sum of the real vectors of its two names and its relation."""

    def embed(self, texts: Sequence[str]) -> list[np.ndarray]:
        relations = {relation.lower() for relation in RELATIONS}
        parts = [[text] if text in relations else text.split(" ", 2) for text in texts]
        vectors = iter(super().embed([part for split in parts for part in split]))
        return [sum(next(vectors) for _ in split) for split in parts]
