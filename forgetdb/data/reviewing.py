"""What a reviewer that is a program is asked, and what it may answer."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Literal

from forgetdb.data.reasons import Reason
from forgetdb.data.records import Ref

Verdict = Literal["delete", "keep", "unsure"]


@dataclass(frozen=True, slots=True)
class DoubtfulRecord:
    id: Ref
    text: str
    context: tuple[str, ...]
    """What stands around it. A sentence is shown in its place, between `[[` and `]]`."""
    reason: Reason
    probability: float | None


@dataclass(frozen=True, slots=True)
class ReviewGroup:
    """The doubts of one document, record or spelling, and what is being forgotten."""

    entity: str
    relation: str | None
    object: str | None
    records: tuple[DoubtfulRecord, ...]


Reviewer = Callable[[ReviewGroup], Verdict | Mapping[Ref, Verdict]]
"""It gives one verdict on the whole group, or one for each id."""


@dataclass(frozen=True, slots=True)
class Reviewed:
    """How many doubts a program decided."""

    name: str
    deleted: int
    kept: int
