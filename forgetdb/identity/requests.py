"""A request to forget."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal, get_args

from forgetdb.support.errors import InvalidInput
from forgetdb.support.thresholds import CUT_FROM, RADIUS, REVIEW_FROM
from forgetdb.text.inputs import MAX_VALUE, checked_choice, checked_number, checked_text

Closure = Literal["row", "alias", "radius", "wide", "ball", "deep"]
Scope = Literal["entity", "fact", "source", "review"]
CLOSURES: tuple[Closure, ...] = get_args(Closure)
_MOST_THREADS = 10_000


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
    threads: Sequence[str] = ()
    """The ids of conversations that are the entity's, where the database does not say so."""

    def __post_init__(self) -> None:
        checked_choice(self.closure, "closure", CLOSURES)
        checked_number(self.radius, "radius", 0, 1)
        if checked_number(self.review_from, "review_from", 0, 1) > checked_number(self.cut_from, "cut_from", 0, 1):
            raise InvalidInput(f"review_from ({self.review_from:g}) cannot be above cut_from ({self.cut_from:g})")
        if not isinstance(self.threads, list | tuple) or len(self.threads) > _MOST_THREADS:
            raise InvalidInput(f"threads must be a list of at most {_MOST_THREADS:,} ids")
        object.__setattr__(self, "threads", tuple(checked_text(id_, "thread") for id_ in self.threads))
        if self.threads and self.scope != "entity":
            raise InvalidInput("threads go with an entity that is forgotten whole")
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
