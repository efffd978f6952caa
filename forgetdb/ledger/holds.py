"""Legal holds, and which records they keep. The ledger knows what a hold is on only by its keyed hashes."""

from collections.abc import Collection, Iterable, Set
from dataclasses import dataclass, field, replace
from datetime import datetime
from functools import cache

from forgetdb.collections.graph import Graph
from forgetdb.collections.labels import labels_by_mark
from forgetdb.data.reasons import CERTAIN_BUT_BLOCKED, Reason
from forgetdb.data.records import INTERNAL, Record, field_of
from forgetdb.frozen.format1 import Digest, exact_mark
from forgetdb.frozen.format2 import held_relation_mark
from forgetdb.ledger.chain import Body
from forgetdb.ledger.receipt_book import StoredReceipt
from forgetdb.planning.marks import Marks, asked_mark
from forgetdb.planning.own_rules import OwnRules
from forgetdb.planning.rulings import Ruling, Rulings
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
    due: int = field(default=0, kw_only=True)
    """How many it kept until it ended. `release` erases them."""
    requests: dict[str, int] = field(default_factory=dict, kw_only=True)
    """The requests that wait for it, each with its share of `records` and `due`."""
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

    def __init__(self, holds: Iterable[Hold], now: datetime, digest: Digest, graph: Graph, own_rules: OwnRules) -> None:
        self.holds = [hold for hold in holds if hold.is_in_force(now)]
        self._digest, self._own_rules = digest, own_rules
        self._names = {hold.id: Matcher(hold.known_by.names, digest) for hold in self.holds if hold.known_by.names}
        self._wordings = cache(lambda relation: graph.names.referent("relation", relation).names)

    def _marks(self, record: Record, kind: str) -> set[str]:
        """The keyed hashes of the record's sources, of its entities or of its relation."""
        if kind == "source":
            return set(labels_by_mark(record, self._digest))
        if kind == "entity":
            named = (text for role, text in record.fields if role in ("subject", "object"))
            return {asked_mark(self._digest, text) for text in (*named, *record.owners)}
        if kind == "relation" and (relation := field_of(record, "relation")):
            return {held_relation_mark(self._digest, wording) for wording in (relation, *self._wordings(relation))}
        return set()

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
            if kind == "entity":
                return self._is_about(record, hold)
            return kind != "source" and self._own_rules.is_under(hold, record)

        return tuple(
            hold.id for hold in self.holds if hold.id in kept_by or all(fits(hold, kind) for kind in hold.marks)
        )

    def on_all_of(self, target: Set[str]) -> bool:
        return any(hold.on == ["entity"] and not target.isdisjoint(hold.marks["entity"]) for hold in self.holds)

    def applied(self, rulings: Rulings, target: Set[str]) -> Rulings:
        """Marks what is held. It leaves as if it were deleted, unless it must stay in its place."""
        found: Rulings = {}
        for record, ruling in rulings.items() if self.holds else ():
            is_in_place = record.is_in_place
            is_going = ruling.removes or (
                is_in_place and (ruling.decision == "delete" or ruling.reason in CERTAIN_BUT_BLOCKED)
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
