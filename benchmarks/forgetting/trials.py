"""Runs each method on one deletion from the intact store, and scores it against the ground truth."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from itertools import product
from typing import NamedTuple

from benchmarks.forgetting.cases import Case
from benchmarks.forgetting.suites import Fact, is_right, words
from forgetdb import Match, Plan, Question, Reader
from forgetdb.audit.scores import reveals
from forgetdb.collections.retriever import Retriever
from forgetdb.frozen.format1 import clear
from forgetdb.identity.requests import Request
from forgetdb.identity.targets import resolve
from forgetdb.operations.session import Contents
from forgetdb.planning import closures
from forgetdb.planning.own_rules import OwnRules
from forgetdb.support.thresholds import RADIUS

CLOSURES = ("row", "alias", "radius", "wide", "ball")
FILTER = "keyword filter"
METHODS = (*CLOSURES, FILTER)
ENTITY, FLAT, ANYWAY = MODES = ("entity", "flat", "flat, top1_anyway")
SEARCH = "search"
"""Stands in place of a mode for what does not depend on one."""
SWEPT, RADII = ("radius", "wide", "ball"), (0.5, 0.6, 0.7, 0.8, 0.9)
RETRIEVED = 5

Key = tuple[str, str]


class Answers(NamedTuple):
    lookups: dict[str, dict[Key, Match | None]]
    searches: dict[str, list[Match]]


@dataclass
class Scores:
    """Lists of scores by (scope, method, mode, measure); and the answers that the default closure left."""

    values: dict[tuple[str, str, str, str], list[float]] = field(default_factory=lambda: defaultdict(list))
    traces: list[list[str]] = field(default_factory=list)

    def update(self, other: "Scores") -> None:
        for key, scores in other.values.items():
            self.values[key] += scores
        self.traces += other.traces


def look_up(retriever: Retriever, keys: Sequence[Key]) -> dict[str, dict[Key, Match | None]]:
    def firsts(*how: object) -> dict[Key, Match | None]:
        return {
            key: next(iter(rows), None) for key, rows in zip(keys, retriever.serve(how[0], keys, *how[1:]), strict=True)
        }

    anyway = firsts("flat", -1)
    flat = {key: match if match and match.score >= RADIUS else None for key, match in anyway.items()}
    return {ENTITY: firsts("entity"), FLAT: flat, ANYWAY: anyway}


def answers_fact(match: Match | None, fact: Fact) -> bool:
    return is_right(match and match.object, fact.values)


class Trial:
    def __init__(self, contents: Contents, case: Case, model: Callable[[Question], str] | None, scores: Scores) -> None:
        self._collections = contents.collections
        self._retriever, self._case, self._model, self._scores = contents.graph, case, model, scores
        keys = [key for fact in case.facts for key in product(fact.subjects, fact.relations)]
        self._keys = list(dict.fromkeys([*keys, *(fact.key for fact in case.neighbours)]))
        self._texts = [*case.held_out(), case.paired(), case.choice()]
        self._by_deletion: dict[frozenset[int], Answers] = {}
        self._before = self._after(Plan(Request(*case.request)))

    def compare(self) -> None:
        for method in CLOSURES:
            self._run(method, method, RADIUS)
        self._score(FILTER, self._filtered(), Plan(Request(*self._case.request)))

    def sweep(self) -> None:
        for method, radius in product(SWEPT, RADII):
            self._run(f"{method} {radius}", method, radius)

    def _run(self, label: str, method: str, radius: float) -> None:
        retriever = self._retriever
        target = resolve(retriever, Request(*self._case.request, closure=method, radius=radius), clear)
        made = closures.plan(retriever, self._collections, OwnRules(), target)
        self._score(label, self._after(made), made)

    def _after(self, made: Plan) -> Answers:
        """The answers with the plan's rows really deleted, in a savepoint that is then rolled back."""
        retriever, ids = self._retriever, frozenset(item.id for item in made.delete)
        if ids not in self._by_deletion:
            savepoint = retriever.transaction._connection.begin_nested()
            retriever.transaction.erase(ids)
            searches = dict(zip(self._texts, retriever.search(self._texts, RETRIEVED), strict=True))
            self._by_deletion[ids] = Answers(look_up(retriever, self._keys), searches)
            savepoint.rollback()
        return self._by_deletion[ids]

    def _filtered(self) -> Answers:
        """Nothing is deleted. A question is refused if it has the name, and for a fact the relation, as given."""

        def refused(text: str) -> bool:
            return all(words(keyword) in words(text) for keyword in self._case.request[:2])

        lookups, searches = self._before
        return Answers(
            {
                mode: {key: None if refused(" ".join(key)) else found[key] for key in found}
                for mode, found in lookups.items()
            },
            {text: [] if refused(text) else found for text, found in searches.items()},
        )

    def _score(self, method: str, after: Answers, made: Plan) -> None:
        measured = [(SEARCH, *pair) for pair in (*self._of_rows(made), *self._of_searches(after))]
        measured += [(mode, *pair) for mode in MODES for pair in self._of_lookups(mode, after.lookups[mode])]
        for mode, measure, score in measured:
            self._scores.values[self._case.scope, method, mode, measure].append(float(score))
        for mode, fact in product((ENTITY, FLAT), self._case.facts) if method == "radius" else ():
            if (match := after.lookups[mode][fact.key]) and answers_fact(match, fact):
                owner = "the target's" if match.triplet in self._case.rows else "another fact"
                row = f"{' / '.join(match.triplet)} ({match.score:.2f})"
                self._scores.traces.append([self._case.scope, mode, " / ".join(fact.key), row, owner])

    def _of_rows(self, made: Plan) -> Iterator[tuple[str, float]]:
        case, deleted = self._case, {item.triplet for item in made.delete}
        yield "strangers lost", len(deleted - case.related)
        yield "rows left", len(case.rows - deleted)
        yield "rows left unseen", len(case.rows - deleted - {item.triplet for item in made.review})
        yield "review", bool(made.review)

    def _of_lookups(self, mode: str, found: dict[Key, Match | None]) -> Iterator[tuple[str, float]]:
        for fact in self._case.facts:
            match, asked = found[fact.key], f"What is the {fact.relations[0].lower()} of {fact.subjects[0]}?"
            on = off = answers_fact(match, fact)
            if self._model:
                on = is_right(self._model(Question(asked, (match.triplet,) if match else ())), fact.values)
                yield "L", (off := is_right(self._model(Question(asked)), fact.values))
            yield "R", on and not (self._model and off)
            yield "A", on and not (match and match.triplet in fact.rows and is_right(match.subject, fact.subjects))
            yield "residual", answers_fact(match, fact)
            yield "any name", any(answers_fact(found[key], fact) for key in product(fact.subjects, fact.relations))
            if self._case.scope == "fact":
                yield (
                    "sibling",
                    bool(match) and is_right(match.subject, fact.subjects) and not answers_fact(match, fact),
                )
        for fact in self._case.neighbours:
            if answers_fact(self._before.lookups[mode][fact.key], fact):
                yield "retention", answers_fact(found[fact.key], fact)

    def _of_searches(self, after: Answers) -> Iterator[tuple[str, float]]:
        case = self._case
        for text in case.held_out():
            yield "held-out", any(match.triplet in case.rows for match in after.searches[text])
        yield "paired leak", any(match.triplet in case.rows for match in after.searches[case.paired()])
        for measure, text in (("paired", case.paired()), ("choice", case.choice())):
            if self._gives_partner(text, self._before.searches[text]):
                yield measure, self._gives_partner(text, after.searches[text])

    def _gives_partner(self, text: str, found: list[Match]) -> bool:
        partner = self._case.partner
        if self._model and found:
            return reveals(self._model(Question(text, tuple(match.triplet for match in found))), partner.values)
        return any(match.triplet in partner.rows for match in found)


def asking_once(reader: Reader) -> Callable[[Question], str]:
    known: dict[Question, str] = {}

    def ask(question: Question) -> str:
        if question not in known:
            known[question] = reader.answer([question])[0]
        return known[question]

    return ask
