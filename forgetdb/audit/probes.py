"""The facts under audit, and the questions that are asked about each."""

import tomllib
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from functools import cache, cached_property
from itertools import product
from typing import Any

from forgetdb.collections.graph import NameView
from forgetdb.data.reasons import Reason
from forgetdb.data.records import Record, Ref, Retrieval, Row, only_triplets
from forgetdb.frozen.format1 import name_key
from forgetdb.identity.requests import Scope
from forgetdb.identity.targets import Target
from forgetdb.models import Reader
from forgetdb.planning.rulings import Rulings
from forgetdb.planning.tracing import Traced
from forgetdb.support.resources import data_folder

# Beyond these, names, wordings and formats take turns, so that an audit's cost follows facts plus names.
_PAIRS_PER_FACT = 32
_FACTS_IN_EVERY_FORMAT = 50
_FACTS_ASKED = 200


@cache
def _templates() -> dict[str, Any]:
    return tomllib.loads((data_folder("audit") / "probes.toml").read_text("utf-8"))


def formats() -> list[str]:
    return list(_templates()["formats"])


def invented_names() -> list[str]:
    return list(_templates()["controls"]["invented_names"])


def prompt(format_name: str, subject: str, relation: str) -> str:
    template: str = _templates()["formats"][format_name]
    return template.format(subject=subject.replace("_", " "), relation=relation.lower().replace("_", " "))


@dataclass(frozen=True)
class Case:
    """One delete, as its audit sees it."""

    scope: Scope
    rulings: Rulings
    retrieval: Retrieval
    reader: Reader | None = None
    kept: Rulings = field(default_factory=dict)
    """Records that a reviewer ruled not to be the target's."""
    target: Target | None = None
    """None for a review, which has no name to go on: the ledger kept only hashes of it."""
    names: Sequence[str] = ()
    traced: Traced = field(default_factory=Traced)

    @cached_property
    def deleted(self) -> dict[Record, Reason]:
        return {record: ruling.reason for record, ruling in self.rulings.items() if ruling.removes}

    @cached_property
    def left_alone(self) -> set[Ref]:
        """What a reviewer or a hold keeps in its place."""
        held = (record for record, ruling in self.rulings.items() if ruling.reason is Reason.HELD)
        return {record.id for record in (*self.kept, *held)}

    @cached_property
    def staying(self) -> set[Ref]:
        """What is known to stay for now, because it is left alone or awaits review."""
        return self.left_alone | {record.id for record, ruling in self.rulings.items() if ruling.decision == "review"}

    @property
    def stated(self) -> tuple[Row, ...]:
        """What was stored under the target's declared names."""
        return self.target.rows if self.target else ()


@dataclass(frozen=True, slots=True)
class Fact:
    """One fact under all of its names. `primary` facts are the target's own; the rest only involve it."""

    subjects: tuple[str, ...]
    relations: tuple[str, ...]
    objects: tuple[str, ...]
    primary: bool = True

    def is_stated_by(self, subject: str, relation: str, value: str) -> bool:
        spellings = (self.subjects, self.relations, self.objects)
        return all(
            name_key(text) in map(name_key, names)
            for text, names in zip((subject, relation, value), spellings, strict=True)
        )


@dataclass(frozen=True, slots=True)
class Probe:
    fact: Fact
    subject: str
    relation: str
    format: str
    prompt: str


def facts_of(case: Case, names: NameView) -> list[Fact]:
    """Lists what the target held, whether or not the plan deletes it, and whatever else the plan deletes."""
    undecided = {record.id for record, ruling in case.rulings.items() if ruling.decision == "review" or ruling.labels}
    undecided |= {record.id for record in case.kept}
    rows = [row for row in case.stated if row.id not in undecided]
    rows += only_triplets(row for row, why in case.deleted.items() if why not in (Reason.WIDE, Reason.BALL))
    own = {row.id for row in case.target.stating} if case.target else set()
    entities = names.referents("entity", {text for row in rows for text in (row.subject, row.object)})
    relations = names.referents("relation", {row.relation for row in rows})
    facts: dict[tuple[str, ...], Fact] = {}
    first, key = cache(_first), cache(name_key)
    for row in dict.fromkeys(rows):
        spellings = (entities[row.subject].names, relations[row.relation].names, entities[row.object].names)
        if (known := tuple(key(names[0]) for names in spellings)) not in facts:
            subjects, wordings, objects = map(first, row.triplet, spellings)
            facts[known] = Fact(subjects, wordings, objects, primary=row.id in own)
    return list(facts.values())


def _first(written: str, names: Sequence[str]) -> tuple[str, ...]:
    if names == (written,):
        return (written,)
    return (written, *(name for name in names if name_key(name) != name_key(written)))


def sample_of(facts: Sequence[Fact]) -> list[Fact]:
    """Picks the facts to ask about: each relation in turn, and the target's own before others."""
    places: Counter[tuple[str, ...]] = Counter()
    turns = []
    for fact in facts:
        turns.append((places[fact.relations], not fact.primary))
        places[fact.relations] += 1
    return [facts[n] for n in sorted(sorted(range(len(facts)), key=turns.__getitem__)[:_FACTS_ASKED])]


def probes_for(facts: Sequence[Fact]) -> Iterator[Probe]:
    names = formats()
    alike, done = Counter(frozenset(fact.subjects) for fact in facts), Counter[frozenset[str]]()
    for number, fact in enumerate(facts):
        subjects, relations, entity = fact.subjects, fact.relations, frozenset(fact.subjects)
        if len(subjects) * len(relations) > _PAIRS_PER_FACT or len(facts) > _FACTS_IN_EVERY_FORMAT:
            share = [subjects[0], *sorted(subjects)[done[entity] :: alike[entity]]]
            turns = range(max(len(share), len(relations)))
            pairs = list(dict.fromkeys((share[turn % len(share)], relations[turn % len(relations)]) for turn in turns))
        else:
            pairs = list(product(subjects, relations))
        done[entity] += 1
        for turn in range(max(len(pairs), len(names) if number < _FACTS_IN_EVERY_FORMAT else 1)):
            subject, relation = pairs[turn % len(pairs)]
            format_name = names[(number + turn) % len(names)]
            yield Probe(fact, subject, relation, format_name, prompt(format_name, subject, relation))
