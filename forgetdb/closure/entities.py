"""Forgetting an entity: its facts, the facts that point to it, and whatever mentions it."""

from collections.abc import Iterator

from forgetdb.closure.plans import Decision, Item
from forgetdb.closure.targets import Target
from forgetdb.closure.ties import Ties
from forgetdb.closure.view import View
from forgetdb.names.mentions import Grade, strongest
from forgetdb.names.normalise import name_key
from forgetdb.names.terms import mention_queries
from forgetdb.reasons import Reason
from forgetdb.records import Alias, Row


def judge_entity(target: Target, ties: Ties) -> Iterator[tuple[Decision, Item]]:
    own, pointing = {row.id for row in target.facts}, {row.id for row in target.rows}
    for row, mentions in ties.found():
        best = strongest(mentions)
        if row.id in own:
            yield "delete", Item.of(row, Reason.OWN_FACT)
        elif best and best.grade == Grade.CERTAIN:
            yield "delete", Item.of(row, Reason.POINTS_TO if row.id in pointing else best.reason)
        elif best and best.grade == Grade.DOUBTFUL:
            yield "review", Item.of(row, best.reason)
        elif labelled := _judge_labels(row, ties):
            yield labelled
        elif best:
            yield "keep", Item.of(row, Reason.OTHER_NAME)


def _judge_labels(row: Row, ties: Ties) -> tuple[Decision, Item] | None:
    """A source such as "interview with Ann Lee" holds her name, though the fact is someone else's."""
    grades = {source: ties.in_label(source) for source in row.sources}
    if certain := tuple(source for source, grade in grades.items() if grade >= Grade.RESPELLED):
        return "delete", Item.of(row, Reason.SOURCE_NAMES, labels=certain)
    if doubtful := tuple(source for source, grade in grades.items() if grade == Grade.DOUBTFUL):
        return "review", Item.of(row, Reason.SOURCE_MAY_NAME, labels=doubtful)
    return None


def declarations_naming(view: View, ties: Ties) -> list[Alias]:
    """The entity's own alias declarations, and those of others that mention it."""
    own = set(map(name_key, ties.identity.names))
    found = view.names.touching("entity", ties.identity.names) + view.names.with_terms(
        mention_queries(ties.identity.names, partial=False)
    )
    others = ties.names_of_others(alias.name for alias in found)
    shared = {name for name, to in view.names.referents("entity", (a.alias for a in found)).items() if to.claimants}
    return [
        alias
        for alias in dict.fromkeys(found)
        if (alias.kind == "entity" and own & {name_key(alias.name), name_key(alias.alias)})
        or (ties.identity.surely_in(alias.name) and alias.name not in others)
        or (ties.identity.surely_in(alias.alias) and alias.alias not in shared)
    ]
