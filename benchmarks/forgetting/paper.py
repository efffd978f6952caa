"""The databases of Raeesi and Roed. Their truth is the prompts' declared names, by plain comparison of words."""

import json
from collections.abc import Iterable, Sequence
from pathlib import Path

from benchmarks.common import audit_databases, prompts
from benchmarks.forgetting.suites import Entity, Fact, Suite, is_right, words
from forgetdb import Alias, Triplet


def is_strangers(row: Triplet, names: Iterable[str], rivals: set[str]) -> bool:
    """A row that nowhere names the subject, or does so only inside another declared entity's name."""
    return not any(words(name) in words(text) for text in row if text not in rivals for name in names)


def _states(row: Triplet, names: Sequence[Sequence[str]]) -> bool:
    return all(map(is_right, row, names))


def _suite(name: str, database: Path, questions: Path) -> Suite:
    triplets = list(dict.fromkeys(Triplet(*row) for row in json.loads(database.read_text("utf-8"))["triplets"]))
    suite = Suite(name.partition("/")[0], name.rpartition("/")[2], triplets, [], [], {})
    roles = (("subject", "subject_aliases"), ("relation", "relation_aliases"), ("gold_object", "object_aliases"))
    asked = [[(prompt[own], *prompt.get(others, ())) for own, others in roles] for prompt in prompts(questions)]
    declared = {name for subjects, _, _ in asked if subjects[1:] for name in subjects}
    for subjects, relations, values in asked:
        if (entity := min(subjects)) not in suite.entities:
            rivals = declared - set(subjects)
            related = frozenset(row for row in triplets if not is_strangers(row, subjects, rivals))
            own = frozenset(row for row in related if is_right(row.subject, subjects) or is_right(row.object, subjects))
            suite.entities[entity] = Entity(subjects, own, related)
        related = suite.entities[entity].related
        rows = frozenset(row for row in related if _states(row, (subjects, relations, values)))
        suite.facts.append(Fact(entity, subjects, relations, values, relations[1:], rows, related))
        for kind, names in (("entity", subjects), ("relation", relations), ("entity", values)):
            suite.aliases.extend(Alias(names[0], other, kind) for other in names[1:])
    suite.aliases[:] = dict.fromkeys(suite.aliases)
    return suite


def read_all(data: Path) -> list[Suite]:
    return [_suite(name, *files) for name, files in audit_databases(data).items()]
