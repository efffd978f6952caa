"""All that the rule knows of a target. A plan has it in the clear, and the ledger as keyed hashes."""

from dataclasses import dataclass, field
from typing import Any, Literal

from forgetdb.frozen.format1 import (
    Digest,
    Pattern,
    answer_mark,
    content_words,
    is_trivial,
    name_mark,
    opposites,
    patterns_for,
    side_marks,
    sides,
    source_mark,
    value_keys,
    value_marks,
    wording_mark,
)
from forgetdb.frozen.format2 import Shape, part_marks, shape_of, word_marks
from forgetdb.identity.targets import Target
from forgetdb.text.wordings import described_kind, is_qualified
from forgetdb.thresholds import BRIEF_VALUE

Flag = Literal["any value", "brief value", "qualified", "person", "contested"]


@dataclass(slots=True)
class Marks:
    rows: set[str] = field(default_factory=set)
    """The erased records themselves."""
    names: set[Pattern] = field(default_factory=set)
    sources: set[str] = field(default_factory=set)
    labels: set[str] = field(default_factory=set)
    """Source labels that a reviewer dropped from records that stayed."""
    wordings: set[str] = field(default_factory=set)
    """The relation's content words."""
    as_worded: set[str] = field(default_factory=set)
    sides: set[str] = field(default_factory=set)
    opposites: set[str] = field(default_factory=set)
    values: set[str] = field(default_factory=set)
    telling_values: set[str] = field(default_factory=set)
    """Those of `values` that do not turn up by chance."""
    value_patterns: set[Pattern] = field(default_factory=set)
    answers: set[tuple[str, str]] = field(default_factory=set)
    """Each erased fact's wording and answer, so that DEL-OFF can be replayed later."""

    # From format 2 on
    flags: set[Flag] = field(default_factory=set)
    shapes: set[Shape] = field(default_factory=set)
    wording_words: set[tuple[str, ...]] = field(default_factory=set)
    sketches: set[str] = field(default_factory=set)
    value_parts: set[str] = field(default_factory=set)

    def to_json(self) -> dict[str, Any]:
        return {name: sorted(marks) for name in self.__slots__ if (marks := getattr(self, name))}

    @classmethod
    def from_json(cls, stored: dict[str, Any]) -> "Marks":
        def revived(name: str, mark: Any) -> Any:
            if not isinstance(mark, list):
                return mark
            parts = [tuple(part) if isinstance(part, list) else part for part in mark]
            return _KINDS[name](*parts) if name in _KINDS else tuple(parts)

        return cls(**{name: {revived(name, mark) for mark in marks} for name, marks in stored.items()})


_KINDS: dict[str, Any] = {"names": Pattern, "value_patterns": Pattern, "shapes": Shape}


def marks_of(digest: Digest, target: Target) -> Marks:
    """Of the target's source or facts. Its names are added by whoever has worked them out."""
    request, marks = target.request, Marks()
    if request.source is not None:
        marks.sources = {source_mark(digest, request.source)}
        return marks
    marks.answers = {(wording_mark(digest, row.relation), answer_mark(digest, row.object)) for row in target.stating}
    if request.relation is None:
        return marks
    marks.wordings = {wording_mark(digest, wording) for wording in target.wordings}
    marks.as_worded = {name_mark(digest, wording) for wording in target.wordings}
    marks.sides = side_marks(digest, sides(request.relation))
    marks.opposites = side_marks(digest, opposites(request.relation))
    marks.shapes = {shape_of(digest, wording) for wording in target.wordings}
    marks.wording_words = {word_marks(digest, content_words(wording)) for wording in target.wordings}
    marks.value_patterns = set(patterns_for(target.values, digest, partial=False))
    for value in target.values:
        marks.values |= (known := value_marks(digest, value_keys(value)))
        marks.telling_values |= set() if is_trivial(value) else known
        marks.answers |= {(wording, answer_mark(digest, value)) for wording in marks.wordings}
        marks.value_parts |= part_marks(digest, value)
    flags: dict[Flag, bool] = {
        "any value": request.object is None,
        "brief value": any(len(value) <= BRIEF_VALUE for value in target.values),
        "qualified": is_qualified(request.relation),
        "person": described_kind(row.relation for row in target.facts) == "person",
    }
    marks.flags = {flag for flag, holds in flags.items() if holds}
    return marks
