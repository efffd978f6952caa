"""What a sweep of the whole database has found."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Literal

Explanation = Literal["hold", "keep", "review", "namesake", "accepted"]
EXPLANATIONS: dict[Explanation, str] = {
    "hold": "a hold keeps it",
    "keep": "the map or a reviewer keeps it",
    "review": "it awaits review",
    "namesake": "someone else has this name",
    "accepted": "it was accepted as someone else's",
}


@dataclass(frozen=True, slots=True)
class SweepFinding:
    """An erased name or identifier in one cell. A name in two cells of a row has both in `column`."""

    id: str
    table: str
    column: str
    key: str
    receipt: str
    """That of the forget which erased it."""
    what: Literal["name", "identifier"]
    certain: bool
    explanation: Explanation | None = None
    requests: tuple[str, ...] = ()


@dataclass(frozen=True, slots=True)
class SweepCount:
    """How many findings of one kind a column has. The ledger keeps these, and no keys."""

    receipt: str
    table: str
    column: str
    certain: bool
    explanation: Explanation | None
    rows: int


@dataclass(frozen=True, slots=True)
class Sweep:
    tables: int
    rows: int
    findings: tuple[SweepFinding, ...] = ()
    """The first rows of each of `counts`."""
    counts: tuple[SweepCount, ...] = ()
    unread: tuple[str, ...] = ()
    """What could not be read, and why."""
    failed: tuple[str, ...] = ()
    """Those of `unread` that the role may read, so that another sweep can."""

    @property
    def unexplained(self) -> int:
        return sum(count.rows for count in self.counts if not count.explanation)


def out_of_sight(earlier: Iterable[SweepCount], now: Iterable[SweepCount], unread: Iterable[str]) -> list[SweepCount]:
    """Picks the earlier findings in the tables that a sweep could not read whole, and in which it found nothing."""
    tables = {what.rpartition(": ")[0] for what in unread} - {count.table for count in now}
    return [count for count in earlier if count.table in tables]
