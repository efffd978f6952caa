"""A small set of rows without which some facts cannot be worked out, not even by way of those very rows."""

from collections import Counter
from collections.abc import Callable, Collection, Iterable, Sequence

from forgetdb.data.records import Row
from forgetdb.support.thresholds import MOST_LINKS_CUT

Proof = frozenset[Row]
"""The remaining rows that a fact follows from, in the end. One of them must go."""
Chains = Callable[[Row], Sequence[Sequence[Row]]]

_FRESH_STARTS = 150
_OTHERS_COST = 1.25


def _proofs(facts: Collection[Row], gone: Collection[Row], chains: Chains) -> set[Proof]:
    derived: dict[Row, Proof] = {}

    def proofs_of(row: Row) -> list[Proof]:
        usable = (chain for chain in chains(row) if all(link in derived or link not in gone for link in chain))
        return [frozenset(leaf for link in chain for leaf in derived.get(link, [link])) for chain in usable]

    while new := {
        row: min(found, key=len)
        for row in gone
        if row not in derived and row not in facts and (found := proofs_of(row))
    }:
        derived |= new
    return {proof for fact in facts for proof in proofs_of(fact)}


def _hitting(proofs: Iterable[Proof], cost: Callable[[Row], float]) -> list[Row]:
    chosen, left = [], list(proofs)
    while left:
        counts = Counter(row for proof in left for row in proof)
        chosen.append(best := max(counts, key=lambda row: (counts[row] / cost(row), -row.id)))
        left = [proof for proof in left if best not in proof]
    return chosen


def links_to_cut(
    facts: Collection[Row], going: Collection[Row], chains: Chains, is_own: Callable[[Row], bool]
) -> list[Row]:
    """Chooses rows to cut, besides those `going` anyway. Past `MOST_LINKS_CUT`, chains are left.

    Each choice shows up new proofs, by way of the rows that it removes, and the next is made with those in view.
    """

    def cost(row: Row) -> float:
        return 1 if is_own(row) else _OTHERS_COST

    def left_by(cut: Iterable[Row]) -> set[Proof]:
        return _proofs(facts, dict.fromkeys((*facts, *going, *cut)), chains)

    known: set[Proof] = set()
    cut: list[Row] = []
    for attempt in range(_FRESH_STARTS + MOST_LINKS_CUT):
        if not (proofs := left_by(cut)) or len(cut) >= MOST_LINKS_CUT:
            break
        known |= proofs
        cut = _hitting(known, cost) if attempt < _FRESH_STARTS else cut + _hitting(proofs, cost)
    for row in sorted(cut := cut[:MOST_LINKS_CUT], key=cost, reverse=True):
        if not left_by(fewer := [other for other in cut if other != row]):
            cut = fewer
    return cut
