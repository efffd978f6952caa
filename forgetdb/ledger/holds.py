"""Legal holds, and which records they keep. The ledger knows what a hold is on only by its keyed hashes."""

from collections.abc import Collection, Iterable, Mapping, Set
from dataclasses import dataclass, field, replace
from datetime import datetime
from functools import cache

from forgetdb.collections.graph import Graph
from forgetdb.collections.labels import labels_by_mark
from forgetdb.data.reasons import Reason
from forgetdb.data.records import INTERNAL, Record, Row
from forgetdb.frozen.format1 import Digest, exact_mark
from forgetdb.frozen.format2 import held_relation_mark
from forgetdb.ledger.chain import Body
from forgetdb.ledger.receipt_book import StoredReceipt
from forgetdb.planning.marks import Marks, asked_mark
from forgetdb.planning.rulings import Ruling, Rulings
from forgetdb.planning.tables.cuts import THEIRS_BUT_STUCK
from forgetdb.text.mentions import Matcher
from forgetdb.text.readings import Certainty


@dataclass(slots=True)
class Hold:
    id: str
    reason: str
    placed: datetime
    until: datetime | None = None
    by: str | None = None
    released: datetime | None = None
    on: list[str] = field(default_factory=list)
    """Which of an entity, a relation and a source it names; a record must fit them all. Or a data map's "table"."""
    records: int = 0
    """How many it keeps from forgets. Of a hold that was just placed, also those that it would keep."""
    marks: dict[str, list[str]] = field(default_factory=dict, repr=False, metadata=INTERNAL)
    known_by: Marks = field(default_factory=Marks, repr=False, metadata=INTERNAL)
    """Its entity's names, and the records that were about it without them."""
    attached: list[str] = field(default_factory=list, repr=False, metadata=INTERNAL)
    """The tables that were attached when it was placed."""

    @classmethod
    def of(cls, receipt: StoredReceipt, body: Body) -> "Hold":
        until = body["until"] and datetime.fromisoformat(body["until"])
        return cls(
            receipt.id,
            body["reason"],
            receipt.time,
            until,
            receipt.by,
            on=list(body["on"]),
            marks=body["on"],
            known_by=Marks.from_json(body["known_by"]),
            attached=body.get("attached", []),
        )

    def is_in_force(self, now: datetime) -> bool:
        return not self.released and (self.until is None or now < self.until)


class Holding:
    """The holds that are in force, for one transaction."""

    def __init__(self, holds: Iterable[Hold], now: datetime, digest: Digest, graph: Graph) -> None:
        self.holds, self._digest = [hold for hold in holds if hold.is_in_force(now)], digest
        self._names = {hold.id: Matcher(hold.known_by.names, digest) for hold in self.holds if hold.known_by.names}
        self._wordings = cache(lambda relation: graph.names.referent("relation", relation).names)
        self.without_their_table: list[Hold] = []

    def notice_missing_tables(self, attached: Collection[str], holding_in: Mapping[str, Set[str]]) -> None:
        """A held table may have been renamed. Any table that was attached after its hold was placed may be it."""
        for hold in self.holds:
            tables = {*hold.attached, *holding_in.get(hold.id, ())}
            if any(table not in attached and self._names_table(hold, table) for table in tables):
                self.without_their_table.append(hold)

    def _names_table(self, hold: Hold, table: str) -> bool:
        return not self._of_table(table).isdisjoint(hold.marks.get("relation") or hold.marks.get("table", ()))

    def _may_be_on(self, hold: Hold, table: str | None) -> bool:
        """Whether a table may be the one that the hold is on, under a new name."""
        return table is not None and hold in self.without_their_table and table not in hold.attached

    def _marks(self, record: Record, kind: str) -> set[str]:
        if kind == "source":
            return set(labels_by_mark(record, self._digest))
        if kind == "entity":
            named = (record.subject, record.object) if isinstance(record, Row) else ()
            return {asked_mark(self._digest, text) for text in (*named, *record.owners)}
        if isinstance(record, Row) and kind == "table":
            return set()
        if isinstance(record, Row):
            wordings = [record.relation, *self._wordings(record.relation)]
            return {held_relation_mark(self._digest, wording) for wording in wordings}
        return self._of_table(record.table) if record.table else set()

    def _of_table(self, table: str) -> set[str]:
        """A table's name is its rows' relation."""
        return {held_relation_mark(self._digest, name) for name in (table, table.rpartition(".")[2], f"public.{table}")}

    def _is_about(self, record: Record, hold: Hold) -> bool:
        mentions = self._names[hold.id].in_record(record) if hold.id in self._names else ()
        is_named = any(mention.certainty >= Certainty.RESPELLED for mention in mentions)
        return is_named or exact_mark(self._digest, record.content) in hold.known_by.rows

    def on(self, record: Record, target: Set[str] = frozenset(), kept_by: Collection[str] = ()) -> tuple[str, ...]:
        """The ids of those that keep a record. `target` are the marks of the entity for which it would be erased."""
        known = cache(lambda kind: self._marks(record, kind) | (target if kind == "entity" else set()))

        def fits(hold: Hold, kind: str) -> bool:
            if not known(kind).isdisjoint(hold.marks[kind]):
                return True
            if kind in ("relation", "table"):
                return self._may_be_on(hold, getattr(record, "table", None))
            return kind == "entity" and self._is_about(record, hold)

        return tuple(
            hold.id for hold in self.holds if hold.id in kept_by or all(fits(hold, kind) for kind in hold.marks)
        )

    def on_table(self, table: str, target: Set[str] | None) -> bool:
        """Whether rows of it may be held. With no `target`, they may be anybody's."""
        return any(
            (self._names_table(hold, table) or self._may_be_on(hold, table))
            and (target is None or "entity" not in hold.marks or not target.isdisjoint(hold.marks["entity"]))
            for hold in self.holds
        )

    def on_all_of(self, target: Set[str]) -> bool:
        return any(hold.on == ["entity"] and not target.isdisjoint(hold.marks["entity"]) for hold in self.holds)

    def applied(self, rulings: Rulings, target: Set[str]) -> Rulings:
        """A held triplet or sentence leaves as if it were deleted. An application's row must stay as it is."""
        found: Rulings = {}
        for record, ruling in rulings.items() if self.holds else ():
            is_in_place = not isinstance(record, Row) and record.part is not None
            is_going = ruling.removes or (
                is_in_place and (ruling.decision == "delete" or ruling.reason in THEIRS_BUT_STUCK)
            )
            if is_going and (holds := self.on(record, target)):
                kept = Ruling("keep", Reason.HELD, group=ruling.group, cuts=ruling.cuts)
                found[record] = (kept if is_in_place else ruling)._replace(holds=holds)
            elif ruling.decision == "delete" and ruling.withdraws:
                # The record stays. If it was held for the label that goes, the hold keeps it as it was.
                sources, owners = (
                    tuple(x for x in each if x not in ruling.labels) for each in (record.sources, record.owners)
                )
                lapsing = set(self.on(record, target)) - set(
                    self.on(replace(record, sources=sources or ("",), owners=owners))
                )
                found[record] = ruling._replace(holds=tuple(sorted(lapsing)))
        return rulings | found
