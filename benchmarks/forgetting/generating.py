"""Seeded databases of invented facts, in which each row's owner is known because it was made for that owner."""

import random

from benchmarks.forgetting.domains import DOMAINS, Domain, Relation
from benchmarks.forgetting.suites import TOPOLOGIES, Entity, Fact, Suite
from benchmarks.inventing import Inventor
from forgetdb import Alias, Triplet

TUNING_SEEDS = range(100)
REPORTING_SEED = 100


class _Generator:
    def __init__(self, name: str, topology: str, seed: int) -> None:
        self._domain: Domain = DOMAINS[name]
        self._chance = random.Random(f"{name} {seed}")
        self._word = Inventor(self._chance).word
        self._shared = {
            r: [self._word() for _ in range(r.values)] for r in self._domain.relations if type(r.values) is int
        }
        wordings = [Alias(r.wordings[0], other, "relation") for r in self._domain.relations for other in r.wordings[1:]]
        self.suite = Suite(name, topology, [], wordings, [], {})

    def _value(self, relation: Relation) -> str:
        pool = self._shared.get(relation) or relation.values
        return str(self._chance.choice(pool)) if pool else self._word()

    def _rows(self, names: tuple[str, ...], relation: Relation, value: str) -> list[Triplet]:
        topology = self.suite.topology
        if topology == "alias":
            return [
                Triplet(name, wording, value) for name, wording in zip(names[1:], relation.wordings[1:], strict=True)
            ]
        rows = [Triplet(names[0], relation.wordings[0], value)]
        if topology == "noise":
            rows += [Triplet(subject.format(names[0]), wording, value) for subject, wording in relation.decoys]
            rows += [Triplet(value, relation.inverse, names[0])] if relation.inverse else []
        return rows

    def add_entity(self) -> None:
        suite, parts = self.suite, [self._word() for _ in range(3)]
        names = tuple(template.format(*parts) for template in self._domain.names)
        stated = {relation: self._rows(names, relation, self._value(relation)) for relation in self._domain.relations}
        own = [row for rows in stated.values() for row in rows]
        if suite.topology == "noise":
            own.append(
                Triplet(f"{self._word()} Gazette", "Headline", f"a difficult year for {self._chance.choice(names)}")
            )
        if suite.topology == "collision":
            own += [Triplet(names[0], r.near_miss, self._other_value(r, stated[r][0])) for r in stated if r.near_miss]
            stranger = self._chance.choice(self._domain.lookalikes).format(*parts, self._word())
            suite.triplets.extend(Triplet(stranger, r.wordings[0], self._value(r)) for r in stated)
        suite.triplets.extend(own)
        suite.aliases.extend(Alias(names[0], other) for other in names[1:])
        suite.entities[names[0]] = Entity(_first(own[0].subject, names), frozenset(own), frozenset(own))
        for relation, rows in stated.items():
            subjects, wordings = _first(rows[0].subject, names), _first(rows[0].relation, relation.wordings)
            values, reworded = (rows[0].object,), (relation.rewording,)
            suite.facts.append(Fact(names[0], subjects, wordings, values, reworded, frozenset(rows), frozenset(own)))

    def _other_value(self, relation: Relation, row: Triplet) -> str:
        return str(int(row.object) + 25) if isinstance(relation.values, range) else self._word()


def _first(chosen: str, names: tuple[str, ...]) -> tuple[str, ...]:
    return (chosen, *(name for name in names if name != chosen))


def generate(domain: str, topology: str, entities: int, seed: int) -> Suite:
    generator = _Generator(domain, topology, seed)
    for _ in range(entities):
        generator.add_entity()
    return generator.suite


def generate_all(entities: int, seed: int) -> list[Suite]:
    return [generate(domain, topology, entities, seed) for topology in TOPOLOGIES for domain in DOMAINS]
