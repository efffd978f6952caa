"""The keyed hashes by which an erased thing is recognised again."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from forgetdb.closure import Item, Plan, Request, Target
from forgetdb.ledger.keys import Hasher
from forgetdb.names import wordings
from forgetdb.names.normalise import name_key
from forgetdb.names.patterns import Pattern, bare_key, patterns_for
from forgetdb.names.values import answer_key, is_trivial, value_keys
from forgetdb.records import Triplet


def erased_mark(hasher: Hasher, triplet: Triplet) -> str:
    """Blind to spelling, so that an erased row is known in any case or Unicode form."""
    return hasher("erased\0" + "\0".join(map(name_key, triplet)))


def exact_mark(hasher: Hasher, triplet: Triplet) -> str:
    """Exact, so that a decision on one row covers no other."""
    return hasher("exact\0" + "\0".join(triplet))


def name_mark(hasher: Hasher, name: str) -> str:
    return hasher(bare_key(name))


def source_mark(hasher: Hasher, source: str) -> str:
    return hasher("source\0" + source)


def wording_mark(hasher: Hasher, wording: str) -> str:
    return hasher("wording\0" + " ".join(sorted(wordings.content_words(wording))))


def answer_mark(hasher: Hasher, answer: str) -> str:
    return hasher("answer\0" + answer_key(answer))


def value_marks(hasher: Hasher, keys: Iterable[str]) -> set[str]:
    return {hasher("value\0" + key) for key in keys}


def side_marks(hasher: Hasher, sides: Iterable[tuple[int, int]]) -> set[str]:
    return {hasher(f"side\0{contrast}\0{side}") for contrast, side in sides}


def request_mark(hasher: Hasher, request: Request) -> str:
    """Which part of an entity was asked for."""
    return hasher("request\0" + "\0".join(name_key(part or "") for part in (request.relation, request.object)))


class Question(NamedTuple):
    """A row that awaits review. Ids are reused after a restore, so `mark` must match too."""

    row_id: int
    mark: str
    reason: str
    labels: list[str]

    @classmethod
    def about(cls, hasher: Hasher, item: Item) -> "Question":
        labels = [source_mark(hasher, label) for label in item.labels]
        return cls(item.id, exact_mark(hasher, item.triplet), item.reason.name, labels)


@dataclass(slots=True)
class Marks:
    """What one erasure is recognised by."""

    rows: set[str] = field(default_factory=set)
    names: set[Pattern] = field(default_factory=set)
    sources: set[str] = field(default_factory=set)
    labels: set[str] = field(default_factory=set)
    """Source labels that a reviewer dropped from rows that stayed."""
    wordings: set[str] = field(default_factory=set)
    as_worded: set[str] = field(default_factory=set)
    """The wordings with their prepositions, which tell a fact's inverse from its mirror image."""
    sides: set[str] = field(default_factory=set)
    opposites: set[str] = field(default_factory=set)
    values: set[str] = field(default_factory=set)
    telling_values: set[str] = field(default_factory=set)
    """Those of `values` that do not turn up by chance."""
    value_patterns: set[Pattern] = field(default_factory=set)
    answers: set[tuple[str, str]] = field(default_factory=set)
    """Each erased fact's wording and answer, so that DEL-OFF can be replayed later."""

    def to_json(self) -> dict[str, Any]:
        return {name: sorted(marks) for name in self.__slots__ if (marks := getattr(self, name))}

    @classmethod
    def from_json(cls, stored: dict[str, Any]) -> "Marks":
        shaped: dict[str, Any] = {
            "names": [Pattern(*pattern) for pattern in stored.get("names", ())],
            "value_patterns": [Pattern(*pattern) for pattern in stored.get("value_patterns", ())],
            "answers": [(wording, answer) for wording, answer in stored.get("answers", ())],
        }
        return cls(**{name: set(marks) for name, marks in (stored | shaped).items()})


def marks_of(hasher: Hasher, target: Target, plan: Plan, others: Iterable[int]) -> Marks:
    """`others` are the ids of other entities' rows that the plan deletes. They may be written again."""
    spared = set(others)
    marks = Marks(
        rows={erased_mark(hasher, item.triplet) for item in plan.delete if item.id not in spared},
        names=set(patterns_for(plan.names, hasher, partial=False)),
    )
    request = target.request
    if request.source is not None:
        marks.sources = {source_mark(hasher, request.source)}
        return marks
    own = set(target.facts) & set(target.rows)
    marks.answers = {(wording_mark(hasher, row.relation), answer_mark(hasher, row.object)) for row in own}
    if request.scope == "fact":
        marks.wordings = {wording_mark(hasher, wording) for wording in target.wordings}
        marks.as_worded = {name_mark(hasher, wording) for wording in target.wordings}
        marks.value_patterns = set(patterns_for(target.values, hasher, partial=False))
        marks.sides = side_marks(hasher, wordings.sides(request.relation or ""))
        marks.opposites = side_marks(hasher, wordings.opposites(request.relation or ""))
        for value in target.values:
            marks.values |= (known := value_marks(hasher, value_keys(value)))
            marks.telling_values |= set() if is_trivial(value) else known
            marks.answers |= {(wording, answer_mark(hasher, value)) for wording in marks.wordings}
    return marks
