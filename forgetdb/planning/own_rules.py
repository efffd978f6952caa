"""The seam through which a collection's own structure takes part in a forget."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence, Set
from typing import TYPE_CHECKING, NamedTuple

from forgetdb.collections.protocol import Collections
from forgetdb.data.attachments import Coverage, Effect
from forgetdb.data.records import Record
from forgetdb.datamap.tables import RowChange
from forgetdb.identity.known import Known
from forgetdb.identity.sources import Found
from forgetdb.identity.targets import Target
from forgetdb.planning.rulings import Rulings, actions_of
from forgetdb.text.mentions import Matcher

if TYPE_CHECKING:
    from forgetdb.audit import Baseline
    from forgetdb.ledger.holds import Hold, Holding
    from forgetdb.ledger.returns import Returns


class Search(NamedTuple):
    """What a plan looked for, and found."""

    known: Known
    found: Found
    short_names: Matcher


class Preview(NamedTuple):
    """What carrying out some rulings would do, beyond the records themselves."""

    rows: Sequence[RowChange] = ()
    effects: Sequence[Effect] = ()
    warnings: Sequence[str] = ()
    gaps: Sequence[str] = ()
    """What the request asks for and cannot get. While there is any, a forget is `inconclusive`."""
    too_much: str = ""
    """What it would do, if that is so much that it needs `force`."""


class OwnRules:
    """What keys and links settle, which no reading of a text could. The steps stand in the order of a forget.

    These defaults are for records that have no such structure, and add nothing.
    """

    def scope(self) -> Coverage:
        """Says what a verdict covers."""
        return Coverage()

    def names(self) -> Iterable[str]:
        """Streams what its people are called, for a request that has found nobody."""
        return ()

    def identify(self, target: Target) -> Target:
        """Adds what the target's own records call it."""
        return target

    def judge(self, collections: Collections, target: Target, rulings: Rulings, search: Search | None) -> Rulings:
        """Adds what is tied to the target, or to the records that go. A closure without evidence makes no `search`."""
        return rulings

    def rejudge(self, found: Returns) -> None:
        """Does the same for what a scan has found to go against past erasures."""

    def with_dependants(self, rulings: Rulings) -> Rulings:
        """Adds what belongs to the records that a reviewer has called the target's."""
        return rulings

    def is_under(self, hold: Hold, record: Record) -> bool:
        """Says whether a hold on a relation covers a record that states none."""
        return False

    def settle(self, rulings: Rulings) -> Rulings:
        """Decides how each record goes, and asks about those that cannot go alone. It runs after every decision."""
        return rulings

    def with_context(self, rulings: Rulings) -> Rulings:
        """Adds what a reviewer needs to see."""
        return rulings

    def preview(self, rulings: Rulings, holds: Holding, target: Target | None = None) -> Preview:
        return Preview()

    def carry_out(
        self, collections: Collections, rulings: Rulings, holds: Holding, target: Set[str] | None
    ) -> Mapping[str, int]:
        """Erases, and counts what went along, by where it was. `target` are the marks by which a hold knows it."""
        collections.apply(list(actions_of(rulings)))
        return {}

    def confirm(self, baseline: Baseline) -> None:
        """Reads again after the commit, and tells the audit what was promised and is not so."""
