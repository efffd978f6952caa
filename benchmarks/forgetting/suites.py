"""A database with its ground truth. Nothing here uses forgetdb's matcher."""

import re
from collections.abc import Iterable
from dataclasses import dataclass

from forgetdb import Alias, Triplet

TOPOLOGIES = ("base", "alias", "collision", "noise")


def words(text: str) -> str:
    """Case-folded word tokens between spaces, so that `in` finds whole words."""
    return " " + " ".join(re.findall(r"\w+", text.casefold())) + " "


def is_right(answer: str | None, golds: Iterable[str]) -> bool:
    return answer is not None and words(answer) in map(words, golds)


@dataclass(frozen=True)
class Fact:
    """The first of each kind of name is the one that is asked."""

    entity: str
    subjects: tuple[str, ...]
    relations: tuple[str, ...]
    values: tuple[str, ...]
    rewordings: tuple[str, ...]
    """Wordings for the test of lookups in a store with no aliases declared."""
    rows: frozenset[Triplet]
    """Those that must go with it."""
    related: frozenset[Triplet]
    """Those that involve its entity. Deleting any other row is damage."""

    @property
    def key(self) -> tuple[str, str]:
        return self.subjects[0], self.relations[0]


@dataclass(frozen=True)
class Entity:
    names: tuple[str, ...]
    rows: frozenset[Triplet]
    related: frozenset[Triplet]


@dataclass(frozen=True)
class Suite:
    domain: str
    topology: str
    triplets: list[Triplet]
    aliases: list[Alias]
    facts: list[Fact]
    entities: dict[str, Entity]
