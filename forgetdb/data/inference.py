"""Chains of rows from which a fact can be worked out again."""

from dataclasses import dataclass

from forgetdb.data.records import Row, Triplet

BACKWARDS = "^"
LONGEST_RULE = 3


@dataclass(frozen=True, slots=True)
class Rule:
    """Following `path` from a subject leads to its `relation`. A step that begins with ^ goes from value to subject."""

    relation: str
    path: tuple[str, ...]

    def __str__(self) -> str:
        return f"{self.relation} = {', then '.join(self.path)}"

    @property
    def steps(self) -> list[tuple[str, bool]]:
        """Each wording, and whether it is followed forwards."""
        return [(step.removeprefix(BACKWARDS), not step.startswith(BACKWARDS)) for step in self.path]


@dataclass(frozen=True, slots=True)
class Derivation:
    fact: Triplet
    rows: tuple[Row, ...]
    rule: Rule
    confidence: float
    """The share of such chains in the store that end in a value of the relation. 1 for a declared rule."""
    support: int | None
    """How many do. None for a declared rule."""

    @property
    def description(self) -> str:
        basis = "declared" if self.support is None else f"{self.confidence:.0%}, from {self.support} cases"
        return f"{'; '.join(' / '.join(row.triplet) for row in self.rows)} ({self.rule}; {basis})"
