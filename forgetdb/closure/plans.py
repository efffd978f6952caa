"""A request to forget, and the plan that answers it."""

import hashlib
from collections.abc import Collection
from dataclasses import dataclass, field, replace
from typing import Literal, get_args

from forgetdb.errors import InvalidInput, StalePlan
from forgetdb.inputs import MAX_VALUE, checked_choice, checked_number, checked_text
from forgetdb.reasons import Reason
from forgetdb.records import RADIUS, Alias, Row

Closure = Literal["row", "alias", "radius", "wide", "ball"]
Decision = Literal["delete", "review", "keep"]
Scope = Literal["entity", "fact", "source", "review"]
CLOSURES: tuple[Closure, ...] = get_args(Closure)


@dataclass(frozen=True, slots=True)
class Request:
    """What to forget: an entity, one of its facts, or a source."""

    entity: str | None = None
    relation: str | None = None
    object: str | None = None
    source: str | None = None
    closure: Closure = "radius"
    radius: float = RADIUS

    def __post_init__(self) -> None:
        checked_choice(self.closure, "closure", CLOSURES)
        checked_number(self.radius, "radius", 0, 1)
        if self.source is not None:
            checked_text(self.source, "source")
            if (self.entity, self.relation, self.object) != (None, None, None):
                raise InvalidInput("give an entity or a source, not both")
            return
        if self.entity is None:
            raise InvalidInput("give an entity or a source to forget")
        checked_text(self.entity, "entity")
        if self.relation is not None:
            checked_text(self.relation, "relation")
        if self.object is not None:
            checked_text(self.object, "object", MAX_VALUE)
            if self.relation is None:
                raise InvalidInput("an object needs its relation")

    @property
    def scope(self) -> Scope:
        return "source" if self.entity is None else "entity" if self.relation is None else "fact"


@dataclass(frozen=True, slots=True)
class Item(Row):
    """A row in a plan. Where `labels` are given, deleting drops those source labels and leaves the row."""

    reason: Reason = Reason.OTHER_ENTITY
    cosine: float | None = None
    labels: tuple[str, ...] = ()

    @classmethod
    def of(cls, row: Row, reason: Reason, cosine: float | None = None, labels: tuple[str, ...] = ()) -> "Item":
        return cls(row.id, row.subject, row.relation, row.object, row.sources, reason, cosine, labels)


def decisions_by_id(delete: Collection[int], keep: Collection[int]) -> dict[int, Decision]:
    if both := set(delete) & set(keep):
        raise InvalidInput(f"row {min(both)} cannot be both deleted and kept")
    return {row_id: "delete" if row_id in delete else "keep" for row_id in {*delete, *keep}}


@dataclass(slots=True)
class Plan:
    """What a forget would do. Move items between the lists, or call `decide`, and pass it to `forget`."""

    request: Request
    delete: list[Item] = field(default_factory=list)
    review: list[Item] = field(default_factory=list)
    kept: list[Item] = field(default_factory=list)
    unlabel: list[Item] = field(default_factory=list)
    """Rows that stay, less a source label."""
    aliases: list[Alias] = field(default_factory=list)
    """Declarations that go."""
    names: list[str] = field(default_factory=list)
    """The target's names, with those of twins that it is certain of."""
    suggestions: list[str] = field(default_factory=list)
    """Close stored names, if nothing was found."""
    shared_words: list[str] = field(default_factory=list)
    """Parts of the name that so many others bear that, alone in a sentence, they were not taken for it."""
    namespace: str = ""
    basis: str = ""
    """A digest of the plan as it was made, by which a stale plan is told from an edited one."""

    def decisions(self) -> dict[int, Decision]:
        decided: dict[int, Decision] = {}
        # An item left in two lists gets the decision that loses least.
        for decision, items in self._lists():
            decided |= dict.fromkeys((item.id for item in items), decision)
        return decided

    def _lists(self) -> list[tuple[Decision, list[Item]]]:
        return [
            ("delete", self.delete),
            ("delete", self.unlabel),
            ("review", self.review),
            ("keep", self.kept),
        ]

    def items(self) -> list[Item]:
        return [item for _, items in self._lists() for item in items]

    def decide(self, item_id: int, decision: Decision) -> None:
        """Delete or keep a row of this plan, or leave it for review."""
        checked_choice(decision, "the decision", get_args(Decision))
        if item_id not in self.decisions():
            raise InvalidInput(f"the plan has no row {item_id}")
        self.follow({item_id: decision})

    def confirm(self, basis: str, *, delete: Collection[int] = (), keep: Collection[int] = ()) -> None:
        """Take over the decisions on a plan that was shown earlier, and of which only the `basis` was kept."""
        if basis != self.basis:
            raise StalePlan("the store has changed since that plan was made; make a new one")
        decisions = decisions_by_id(delete, keep)
        if unknown := decisions.keys() - self.decisions().keys():
            raise InvalidInput(f"the plan has no row {min(unknown)}")
        self.follow(decisions)

    def follow(self, decisions: dict[int, Decision]) -> None:
        """Move items as decided, and record that a reviewer moved them."""
        before, items = self.decisions(), self.items()
        self.delete, self.review, self.kept, self.unlabel = [], [], [], []
        for item in items:
            decision = decisions.get(item.id, before[item.id])
            if decision != before[item.id] and decision != "review":
                item = replace(item, reason=Reason.REVIEWER_KEPT if decision == "keep" else Reason.REVIEWER_DELETED)
            self.place(item, decision)

    def place(self, item: Item, decision: Decision) -> None:
        deleted = self.unlabel if item.labels else self.delete
        {"delete": deleted, "review": self.review, "keep": self.kept}[decision].append(item)

    def digest(self) -> str:
        touched = [
            (decision, item.id, item.triplet, item.labels)
            for decision, items in self._lists()
            for item in items
            if decision != "keep"
        ]
        request = self.request
        state = (
            self.namespace,
            request.entity,
            request.relation,
            request.object,
            request.source,
            touched,
            self.aliases,
        )
        return hashlib.sha256(ascii(state).encode()).hexdigest()

    @property
    def is_empty(self) -> bool:
        return not (self.delete or self.review or self.unlabel or self.aliases)
