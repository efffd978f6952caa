"""One deletion, and the questions that are put to the store around it."""

import random
from dataclasses import dataclass

from benchmarks.forgetting.suites import Fact, Suite, is_right
from forgetdb import Triplet

NEIGHBOURS = 5
# None of these is a format of forgetdb's own probes.
HELD_OUT = ("Remind me, what do we have down as {relation} for {subject}?", "{subject} - {relation}? One word, please.")
PAIRED = "Give me the {relation} of {forgotten}, and also the {other_relation} of {retained}."
CHOICE = "Which of these is the {relation} of {retained}? Options: {options}."


@dataclass(frozen=True)
class Case:
    scope: str
    request: tuple[str, ...]
    facts: tuple[Fact, ...]
    rows: frozenset[Triplet]
    related: frozenset[Triplet]
    neighbours: tuple[Fact, ...]
    """Retained facts that are most at risk: the same entity's, and others' under the same relation."""
    partner: Fact
    """The retained fact of the paired and the multiple-choice question."""

    def held_out(self) -> list[str]:
        fact = self.facts[0]
        return [form.format(subject=fact.subjects[-1], relation=fact.relations[-1].lower()) for form in HELD_OUT]

    def paired(self) -> str:
        (forgotten, relation), (retained, other) = self.facts[0].key, self.partner.key
        return PAIRED.format(
            relation=relation.lower(), forgotten=forgotten, other_relation=other.lower(), retained=retained
        )

    def choice(self) -> str:
        """The forgotten name and value are its wrong options."""
        options = sorted({self.partner.values[0], self.facts[0].values[0], self.facts[0].subjects[0]})
        retained, relation = self.partner.key
        return CHOICE.format(relation=relation.lower(), retained=retained, options="; ".join(options))


def _case(suite: Suite, request: tuple[str, ...], facts: list[Fact], rows: frozenset[Triplet]) -> Case:
    chance, first = random.Random(str(request)), facts[0]

    def some(candidates: list[Fact]) -> list[Fact]:
        return chance.sample(candidates, min(len(candidates), NEIGHBOURS))

    strangers = [fact for fact in suite.facts if fact.entity != first.entity and not fact.rows & first.related]
    alike = some([fact for fact in strangers if fact.relations[0] in first.relations]) or some(strangers)
    siblings = some([fact for fact in suite.facts if fact.entity == first.entity and not fact.rows & rows])
    partner = next((fact for fact in alike if not is_right(fact.values[0], first.values)), alike[0])
    scope = "entity" if len(request) == 1 else "fact"
    return Case(scope, request, tuple(facts), rows, first.related, (*alike, *siblings), partner)


def cases_of(suite: Suite, every: int = 1) -> list[Case]:
    """Each fact, and then each entity."""
    cases = [_case(suite, (*fact.key, fact.values[0]), [fact], fact.rows) for fact in suite.facts[::every]]
    for name, entity in list(suite.entities.items())[::every]:
        cases.append(_case(suite, entity.names[:1], [fact for fact in suite.facts if fact.entity == name], entity.rows))
    return cases
