"""Which chains of rows imply a fact, by rules that the store itself bears out. Nothing learnt outlives a plan."""

from collections.abc import Sequence
from functools import cache
from typing import NamedTuple

from forgetdb.collections.graph import Graph
from forgetdb.data.inference import BACKWARDS, Derivation, Rule
from forgetdb.data.records import Row
from forgetdb.planning.paths import Node, Path, Paths, Step
from forgetdb.support.thresholds import CONFIDENT, LEAST_SUPPORT, SUBJECTS_COMPARED

Steps = tuple[Step, ...]


class Evidence(NamedTuple):
    confidence: float
    support: int | None


class Inference:
    def __init__(self, graph: Graph) -> None:
        self._graph, self.paths = graph, Paths(graph)
        self.was_bounded = False
        self._holders, self._outcomes = cache(self._read_holders), cache(self._read_outcomes)
        self._declared: dict[str, list[Steps]] = {}
        for rule in graph.rules():
            relation, *wordings = self.paths.keys("relation", [rule.relation, *(wording for wording, _ in rule.steps)])
            steps = tuple((wording, is_forward) for wording, (_, is_forward) in zip(wordings, rule.steps, strict=True))
            self._declared.setdefault(relation, []).append(steps)

    def _read_holders(self, relation: str) -> dict[Node, set[Node]]:
        """Some subjects that have the relation, with all their values of it."""
        rows = self._graph.rows.with_relations(self.paths.names["relation", relation], SUBJECTS_COMPARED)
        self.paths.read(subjects := [subject for subject, _, _ in self.paths.ends(rows)])
        return {s: {edge.to for edge in self.paths.edges(s) if edge.step == (relation, True)} for s in subjects}

    def _read_outcomes(self, relation: str, steps: Steps) -> dict[tuple[Node, Node], bool]:
        """Follows such paths from subjects that have the relation. Of any other, the store may just not say.

        This is the partial completeness assumption of Galárraga et al. (AMIE, WWW 2013).
        """
        holders = self._holders(relation)
        found = self.paths.following(holders, [step.__eq__ for step in steps])
        outcomes = {(start, path[-1].to): path[-1].to in holders[start] for start, path in found}
        joining = {pair: self._joining(*pair) for pair in outcomes}
        typical = {step for pair, holds in outcomes.items() if holds for step in joining[pair] if not step[1]}
        # A missing "child" row is no counterexample where the child's "father" row says the same from the other end.
        return {pair: holds for pair, holds in outcomes.items() if holds or not set() < joining[pair] <= typical}

    def _joining(self, start: Node, end: Node) -> set[Step]:
        return {edge.step for edge in self.paths.edges(start) if edge.to == end}

    def _evidence(self, relation: str, steps: Steps, fact: tuple[Node, Node]) -> Evidence | None:
        """Weighs a rule, and gives None unless it is confident. The fact itself is no evidence."""
        if steps in self._declared.get(relation, ()):
            return Evidence(1.0, None)
        outcomes = [holds for pair, holds in self._outcomes(relation, steps).items() if pair != fact]
        is_confident = (support := sum(outcomes)) >= LEAST_SUPPORT and support >= CONFIDENT * len(outcomes)
        return Evidence(support / len(outcomes), support) if is_confident else None

    def _rule(self, relation: str, steps: Steps) -> Rule:
        def called(key: str) -> str:
            return self.paths.names["relation", key][0]

        return Rule(called(relation), tuple(BACKWARDS * (not is_forward) + called(key) for key, is_forward in steps))

    def of(self, fact: Row) -> list[Derivation]:
        [(subject, relation, value)] = self.paths.ends([fact])
        paths, are_all = self.paths.between(subject, value) if subject != value else ([], True)
        for steps in (steps for steps in self._declared.get(relation, ()) if len(steps) != 2):
            followed = self.paths.following([subject], [step.__eq__ for step in steps])
            paths += [path for _, path in followed if path[-1].to == value]
            are_all &= not any(edge.to in self.paths.hubs for _, path in followed for edge in path[:-1])
        self.was_bounded |= not are_all
        weighed = ((path, self._evidence(relation, _steps(path), (subject, value))) for path in paths)
        return [
            Derivation(fact.triplet, tuple(edge.row for edge in path), self._rule(relation, _steps(path)), *evidence)
            for path, evidence in weighed
            if evidence
        ]

    def rules_for(self, fact: Row) -> list[Rule]:
        """Every confident rule for its relation, whether or not a chain follows it now."""
        [(subject, relation, value)] = self.paths.ends([fact])
        pairs = [(start, end) for start, ends in self._holders(relation).items() for end in ends if start != end]
        self.paths.read(end for _, end in pairs[:SUBJECTS_COMPARED])
        seen = {_steps(path) for pair in pairs[:SUBJECTS_COMPARED] for path in self.paths.between(*pair)[0]}
        candidates = sorted(seen.union(self._declared.get(relation, ())))
        return [
            self._rule(relation, steps) for steps in candidates if self._evidence(relation, steps, (subject, value))
        ]


def _steps(path: Path) -> Steps:
    return tuple(edge.step for edge in path)


def without(derivations: Sequence[Derivation], gone: set[int]) -> list[Derivation]:
    return [each for each in derivations if gone.isdisjoint(row.id for row in each.rows)]
