"""A request to forget."""

from dataclasses import dataclass
from typing import Literal, get_args

from forgetdb.support.errors import InvalidInput
from forgetdb.support.thresholds import CUT_FROM, RADIUS, REVIEW_FROM
from forgetdb.text.inputs import MAX_VALUE, checked_choice, checked_number, checked_text

Closure = Literal["row", "alias", "radius", "wide", "ball", "deep"]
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
    cut_from: float = CUT_FROM
    review_from: float = REVIEW_FROM
    """From these probabilities that a sentence is about the person, it is cut, or put to review."""

    def __post_init__(self) -> None:
        checked_choice(self.closure, "closure", CLOSURES)
        checked_number(self.radius, "radius", 0, 1)
        if checked_number(self.review_from, "review_from", 0, 1) > checked_number(self.cut_from, "cut_from", 0, 1):
            raise InvalidInput(f"review_from ({self.review_from:g}) cannot be above cut_from ({self.cut_from:g})")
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

    @property
    def weighs_evidence(self) -> bool:
        """The other closures are baselines, which go by declared names or by distance alone."""
        return self.closure in ("radius", "wide", "deep")
