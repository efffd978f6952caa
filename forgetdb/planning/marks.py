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
from forgetdb.frozen.format2 import (
    Run,
    Shape,
    id_mark,
    owner_mark,
    part_marks,
    shape_of,
    value_stem,
    value_stems,
    word_marks,
)
from forgetdb.identity.known import Known
from forgetdb.identity.sources import short_names
from forgetdb.identity.targets import Target
from forgetdb.support.thresholds import BRIEF_VALUE
from forgetdb.text.identifiers import is_case_sensitive
from forgetdb.text.wordings import described_kind, is_qualified

Flag = Literal["any value", "brief value", "qualified", "person", "contested", "registered", "a person", "no person"]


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
    value_stems: set[tuple[str, ...]] = field(default_factory=set)
    asked: set[str] = field(default_factory=set)
    """The name, id or identifier in the request."""
    owners: set[str] = field(default_factory=set)
    owned_rows: set[str] = field(default_factory=set)
    """Records that were erased for their owner alone, and that another owner may give again."""
    records: set[str] = field(default_factory=set)
    """The ids of records that were found to be the target's after the plan was made."""
    homes: set[str] = field(default_factory=set)
    """The sources that named the target in full, and in which its `short_names` count."""
    short_names: set[Pattern] = field(default_factory=set)
    wording_stems: set[tuple[str, ...]] = field(default_factory=set)
    runs: set[Run] = field(default_factory=set)
    """The sentences that were cut."""
    documents: set[str] = field(default_factory=set)
    """The keys of those that they were cut from."""
    chains: set[tuple[str, ...]] = field(default_factory=set)
    """The steps of each rule that implies the fact, if the closure was `deep`."""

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


_KINDS: dict[str, Any] = {
    "names": Pattern,
    "value_patterns": Pattern,
    "short_names": Pattern,
    "shapes": Shape,
    "runs": Run,
}


def add_names(marks: Marks, digest: Digest, target: Target, known: Known) -> None:
    if target.request.entity is None:
        return
    if target.namesakes:
        known = Known(ids=known.ids, doubtful=[*known.names, *known.doubtful], is_person=known.is_person)
    marks.asked = {asked_mark(digest, target.request.entity)}
    marks.names = set(known.patterns(digest, partial=False))
    marks.owners = {owner_mark(digest, text) for text in known.owners}
    marks.homes = {source_mark(digest, source) for source in known.homes}
    marks.short_names = set(short_names(known.names, digest)) if known.homes or known.is_person is not False else set()
    marks.flags.update(() if known.is_person is None else ["a person" if known.is_person else "no person"])
    if target.entity:
        marks.flags.add("registered")
        marks.sources = {source_mark(digest, target.entity.id)} if target.request.scope == "entity" else set()


def asked_mark(digest: Digest, name: str) -> str:
    return id_mark(digest, name) if is_case_sensitive(name) else name_mark(digest, name)


def marks_of(digest: Digest, target: Target) -> Marks:
    """Makes the marks of the target's source or facts. `add_names` adds what it goes by."""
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
    stems = ({value_stem(digest, word) for word in content_words(wording)} for wording in target.wordings)
    marks.wording_stems = {tuple(sorted(each)) for each in stems if each}
    marks.value_patterns = set(patterns_for(target.values, digest, partial=False))
    for value in target.values:
        marks.values |= (known := value_marks(digest, value_keys(value)))
        marks.telling_values |= set() if is_trivial(value) else known
        marks.answers |= {(wording, answer_mark(digest, value)) for wording in marks.wordings}
        marks.value_parts |= part_marks(digest, value)
        marks.value_stems |= {value_stems(digest, value)} - {()}
    flags: dict[Flag, bool] = {
        "any value": request.object is None,
        "brief value": any(len(value) <= BRIEF_VALUE for value in target.values),
        "qualified": is_qualified(request.relation),
        "person": described_kind(row.relation for row in target.facts) == "person",
    }
    marks.flags = {flag for flag, holds in flags.items() if holds}
    return marks
