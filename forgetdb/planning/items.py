"""A record with the reason for what is done to it, as callers see it."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Any, TypeVar

from forgetdb.data.reasons import Reason
from forgetdb.data.records import INTERNAL, Record, Ref, Row, TextRecord, fields_of
from forgetdb.planning.rulings import Decision, Ruling, Rulings, grouped
from forgetdb.support.errors import InvalidInput


@dataclass(frozen=True, slots=True)
class Item(Row):
    """A row in a plan. Where `labels` are given, deleting drops those source labels and leaves the row."""

    reason: Reason = Reason.OTHER_ENTITY
    cosine: float | None = None
    labels: tuple[str, ...] = ()
    group: str = field(default="", kw_only=True)
    """Shared by the rows that one decision can cover: a record, a source or a spelling."""
    context: tuple[str, ...] = field(default=(), kw_only=True, compare=False)
    """Of a doubtful row: what stands beside it in its record or source."""
    ruling: Ruling | None = field(default=None, kw_only=True, compare=False, repr=False, metadata=INTERNAL)

    @classmethod
    def of(cls, row: Row, reason: Reason, cosine: float | None = None, labels: tuple[str, ...] = ()) -> "Item":
        return cls(**fields_of(row, Row), reason=reason, cosine=cosine, labels=labels)

    @property
    def code(self) -> str:
        """A name for the reason that stays the same when its wording changes."""
        return self.reason.name.lower()


@dataclass(frozen=True, slots=True)
class ReviewItem(Item):
    """A row that awaits a decision, and the receipts that wait for it."""

    receipts: tuple[str, ...] = ()


@dataclass(frozen=True, slots=True)
class Excerpt(TextRecord):
    """Text from a collection other than the triplets, with the decision on it."""

    decision: Decision = "keep"
    reason: Reason = Reason.OTHER_ENTITY
    labels: tuple[str, ...] = ()
    group: str = ""
    receipts: tuple[str, ...] = ()
    context: tuple[str, ...] = field(default=(), compare=False)
    ruling: Ruling | None = field(default=None, kw_only=True, compare=False, repr=False, metadata=INTERNAL)

    @property
    def code(self) -> str:
        return self.reason.name.lower()

    @property
    def probability(self) -> float | None:
        """How likely the prose model finds it to be about the person. None where the model had no say."""
        return self.ruling.probability if self.ruling else None

    @property
    def held(self) -> bool:
        """A hold keeps it: out of retrieval if it was in a passage, and in its place if it is in an attached table."""
        return bool(self.ruling and self.ruling.holds)

    @property
    def deletes_row(self) -> bool:
        """Whether its whole row in an attached table goes, and is not merely cut."""
        return bool(self.ruling and self.ruling.takes_holder and self.decision == "delete")


Shown = Item | Excerpt
_Listed = TypeVar("_Listed", bound=Shown)


def most_likely_first(items: Iterable[_Listed]) -> list[_Listed]:
    """Sorts the doubts that have a probability. They follow the other items, which keep their order."""

    def unlikeliness(item: Shown) -> float:
        ruling = item.ruling
        return 1 - ruling.probability if ruling and ruling.decision == "review" and ruling.probability else -1

    return sorted(items, key=unlikeliness)


def shown(record: Record, ruling: Ruling, kind: type[Item] = Item, **more: Any) -> Shown:
    common: dict[str, Any] = {"reason": ruling.reason, "labels": ruling.labels, "group": ruling.group, "ruling": ruling}
    common["context"] = ruling.context
    if isinstance(record, Row):
        return kind(**fields_of(record, Row), **common, **more)
    return Excerpt(
        **fields_of(record, TextRecord), **common, decision=ruling.decision, receipts=more.get("receipts", ())
    )


def doubted(record: Record, reason: Reason, labels: tuple[str, ...] = ()) -> Shown:
    return shown(record, grouped(Ruling("review", reason, labels)))


def ruling_of(item: Shown, decision: Decision) -> Ruling:
    ruling = item.ruling or Ruling(decision, item.reason)
    is_current = (ruling.decision, ruling.reason, ruling.labels) == (decision, item.reason, item.labels)
    return ruling if is_current else ruling._replace(decision=decision, reason=item.reason, labels=item.labels)


def as_records(rulings: Rulings) -> Rulings:
    """Turns excerpts back into the records that they show, to which they are not equal."""
    return {TextRecord(**fields_of(r, TextRecord)) if isinstance(r, Excerpt) else r: rulings[r] for r in rulings}


def by_reviewer(ruling: Ruling, decision: Decision) -> Ruling:
    """The ruling as a reviewer has changed it."""
    if decision == ruling.decision:
        return ruling
    reasons = {"keep": Reason.REVIEWER_KEPT, "delete": Reason.REVIEWER_DELETED, "review": ruling.reason}
    asked = ruling.reason if ruling.decision == "review" else ruling.asked
    return ruling._replace(decision=decision, reason=reasons[decision], holds=(), asked=asked)


def decisions_on(
    items: Iterable[Shown], delete: Iterable[Ref], keep: Iterable[Ref], unknown: str
) -> dict[Ref, Decision]:
    """Spells out decisions on ids and groups. A decision by id outweighs one on its group."""
    members: dict[Ref, list[Ref]] = defaultdict(list)
    for item in items:
        members[item.id].append(item.id)
        members[item.group or item.id].append(item.id)
    asked: dict[Ref, Decision] = dict.fromkeys(delete, "delete")
    for ref in keep:
        if asked.setdefault(ref, "keep") != "keep":
            raise InvalidInput(f"{_called(ref)} cannot be both deleted and kept")
    if missing := [ref for ref in asked if ref not in members]:
        raise InvalidInput(unknown.format(_called(missing[0])))
    groups_first = sorted(asked, key=lambda ref: ref in members[ref])
    return {member: asked[ref] for ref in groups_first for member in members[ref]}


def _called(ref: Ref) -> str:
    return f"row {ref}" if isinstance(ref, int) else ascii(ref[:80])
