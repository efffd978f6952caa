"""Legal holds, and which records they keep. The ledger knows what a hold is on only by its keyed hashes."""

from collections.abc import Iterable, Set
from dataclasses import dataclass, field
from datetime import datetime
from functools import cache

from forgetdb.collections.graph import Graph
from forgetdb.collections.labels import labels_by_mark
from forgetdb.frozen.format1 import Digest
from forgetdb.frozen.format2 import held_relation_mark
from forgetdb.ledger.chain import Body
from forgetdb.ledger.receipt_book import StoredReceipt
from forgetdb.planning.marks import asked_mark
from forgetdb.planning.rulings import Ruling, Rulings
from forgetdb.reasons import Reason
from forgetdb.records import INTERNAL, Record, Row


@dataclass(slots=True)
class Hold:
    id: str
    reason: str
    placed: datetime
    until: datetime | None = None
    by: str | None = None
    released: datetime | None = None
    on: list[str] = field(default_factory=list)
    """Which of an entity, a relation and a source it names. A record must fit all of them."""
    records: int = 0
    """How many it keeps from forgets. Of a hold that was just placed, also those that it would keep."""
    marks: dict[str, list[str]] = field(default_factory=dict, repr=False, metadata=INTERNAL)

    @classmethod
    def of(cls, receipt: StoredReceipt, body: Body) -> "Hold":
        until = body["until"] and datetime.fromisoformat(body["until"])
        return cls(receipt.id, body["reason"], receipt.time, until, receipt.by, on=list(body["on"]), marks=body["on"])

    def is_in_force(self, now: datetime) -> bool:
        return not self.released and (self.until is None or now < self.until)


class Holding:
    """The holds that are in force, for one transaction."""

    def __init__(self, holds: Iterable[Hold], now: datetime, digest: Digest, graph: Graph) -> None:
        self.holds, self._digest = [hold for hold in holds if hold.is_in_force(now)], digest
        self._wordings = cache(lambda relation: graph.names.referent("relation", relation).names)

    def _marks(self, record: Record, kind: str) -> set[str]:
        if kind == "source":
            return set(labels_by_mark(record, self._digest))
        if kind == "entity":
            named = (record.subject, record.object) if isinstance(record, Row) else ()
            return {asked_mark(self._digest, text) for text in (*named, *record.owners)}
        if isinstance(record, Row):
            wordings = [record.relation, *self._wordings(record.relation)]
        else:  # an attached table's name is its rows' relation
            wordings = [record.table, record.table.rpartition(".")[2]] if record.table else []
        return {held_relation_mark(self._digest, wording) for wording in wordings}

    def on(self, record: Record, target: Set[str] = frozenset()) -> tuple[str, ...]:
        """The ids of those that keep a record. `target` are the marks of the entity for which it would be erased."""
        known = cache(lambda kind: self._marks(record, kind) | (target if kind == "entity" else set()))
        return tuple(h.id for h in self.holds if all(not known(kind).isdisjoint(h.marks[kind]) for kind in h.marks))

    def on_all_of(self, target: Set[str]) -> bool:
        return any(hold.on == ["entity"] and not target.isdisjoint(hold.marks["entity"]) for hold in self.holds)

    def applied(self, rulings: Rulings, target: Set[str]) -> Rulings:
        """A held triplet or sentence leaves as if it were deleted. An application's row must stay as it is."""
        found: Rulings = {}
        for record, ruling in rulings.items() if self.holds else ():
            is_in_place = not isinstance(record, Row) and record.part is not None
            is_going = ruling.removes or (
                is_in_place and (ruling.decision == "delete" or ruling.reason is Reason.WHOLE_ROW)
            )
            if is_going and (holds := self.on(record, target)):
                kept = Ruling("keep", Reason.HELD, group=ruling.group, cuts=ruling.cuts)
                found[record] = (kept if is_in_place else ruling)._replace(holds=holds)
        return rulings | found
