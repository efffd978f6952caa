"""The five closures."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import product

from forgetdb.closure.entities import declarations_naming, judge_entity
from forgetdb.closure.facts import FactJudge
from forgetdb.closure.identity import Identity
from forgetdb.closure.plans import Decision, Item, Plan
from forgetdb.closure.targets import Target
from forgetdb.closure.ties import Ties
from forgetdb.closure.view import View
from forgetdb.names.normalise import key_text, name_key
from forgetdb.names.values import answer_key
from forgetdb.reasons import Reason
from forgetdb.records import Row

Judged = tuple[Decision, Item]


def plan(view: View, target: Target, earlier: Sequence[Judged] | None = None) -> Plan:
    """`earlier` is what previous forgets of this target left open or decided; None if there were none."""
    request = target.request
    made = Plan(request, names=list(target.names))
    if request.source is not None:
        return _filled(made, _from_source(target.rows, request.source), {})

    # Only `wide` and `ball` delete by distance. The others list near rows to show that they are kept.
    cosines = (view.within if request.closure in ("wide", "ball") else view.some_within)(target.keys, request.radius)
    nearby = sorted(view.rows.by_ids(cosines), key=lambda row: -cosines[row.id])
    judged: dict[int, Judged] = {row.id: ("keep", item) for row, item in _bystanders(target, nearby)}
    if request.closure in ("radius", "wide"):
        ties = Ties(view, target, Identity(view, target))
        made.names, made.shared_words = ties.identity.names, ties.identity.shared_words
        if request.scope == "entity":
            made.aliases = declarations_naming(view, ties)
            verdicts = judge_entity(target, ties)
        else:
            verdicts = FactJudge(view, target, ties, erased_before=earlier is not None).judge()
        judged |= {item.id: (decision, item) for decision, item in verdicts}
        _recall(judged, earlier or (), {row.id for row in set(target.facts) & set(target.rows)})
    else:
        judged |= {item.id: (decision, item) for decision, item in _by_names(target)}
        if request.scope == "entity" and request.closure != "row":
            made.aliases = view.names.touching("entity", target.names)
    for row, reason in _swept(view, target, nearby):
        if judged[row.id][0] != "delete":
            judged[row.id] = "delete", Item.of(row, reason)
    if request.closure == "wide":
        deleted = {row_id for row_id, (decision, item) in judged.items() if decision == "delete" and not item.labels}
        judged |= {row.id: ("delete", Item.of(row, Reason.WIDE)) for row in _next_served(view, target, deleted)}
    return _filled(made, judged.values(), cosines)


def _filled(made: Plan, judged: Iterable[Judged], cosines: dict[int, float]) -> Plan:
    for decision, item in sorted(judged, key=lambda pair: pair[1].id):
        made.place(replace(item, cosine=cosines.get(item.id)), decision)
    return made


def _from_source(rows: Sequence[Row], source: str) -> Iterator[Judged]:
    for row in rows:
        alone = row.sources == (source,)
        yield (
            "delete",
            Item.of(row, Reason.FROM_SOURCE) if alone else Item.of(row, Reason.OTHER_SOURCES, labels=(source,)),
        )


def _bystanders(target: Target, nearby: Sequence[Row]) -> Iterator[tuple[Row, Item]]:
    """Rows that are kept unless evidence says otherwise."""
    judged = target.request.closure in ("radius", "wide")
    for row in nearby:
        yield row, Item.of(row, Reason.OTHER_ENTITY if judged else Reason.OUTSIDE_CLOSURE)
    for row in target.facts:
        yield row, Item.of(row, Reason.OTHER_FACT)


def _by_names(target: Target) -> Iterator[Judged]:
    """The `row` and `alias` closures, which weigh no evidence."""
    request, own = target.request, {row.id for row in target.facts}
    for row in target.rows:
        if request.scope == "fact":
            asked = (request.entity, request.relation, request.object)
            spelled = all(
                given is None or name_key(given) == name_key(text)
                for given, text in zip(asked, row.triplet, strict=True)
            )
            reason = Reason.THE_FACT
        else:
            spelled = name_key(request.entity or "") in (name_key(row.subject), name_key(row.object))
            reason = Reason.OWN_FACT if row.id in own else Reason.POINTS_TO
        if spelled or request.closure != "row":
            yield "delete", Item.of(row, reason)
        else:
            yield "keep", Item.of(row, Reason.OUTSIDE_CLOSURE)


def _recall(judged: dict[int, Judged], earlier: Sequence[Judged], stating: set[int]) -> None:
    """The evidence behind an earlier verdict was erased with the target, so the verdict itself carries over."""
    for decision, item in earlier:
        now = judged.get(item.id, ("keep", item))[0]
        # The reading's doubt only ever meant that a weaker closure had not looked.
        if now != "delete" or not (item.id in stating or item.reason is Reason.READING):
            judged[item.id] = decision, item


def _swept(view: View, target: Target, nearby: Sequence[Row]) -> Iterator[tuple[Row, Reason]]:
    """What `wide` and `ball` take from the radius, whoever it belongs to."""
    if target.request.closure == "ball":
        yield from ((row, Reason.BALL) for row in nearby)
    elif target.request.closure == "wide":
        values = target.values or [
            name
            for to in view.names.referents("entity", (row.object for row in target.facts)).values()
            for name in to.names
        ]
        answers = set(map(answer_key, values))
        yield from ((row, Reason.WIDE) for row in nearby if answer_key(row.object) in answers)


def _next_served(view: View, target: Target, deleted: set[int]) -> Iterator[Row]:
    """Rows with the same value that flat retrieval would fall back on, however far they lie, until there is none."""
    facts = set(target.facts) & set(target.rows)
    wordings = view.names.referents("relation", {row.relation for row in facts})
    values = view.names.referents("entity", {row.object for row in facts})
    answers: dict[str, set[str]] = defaultdict(set)
    for row in facts:
        for name, wording in product(target.names, (row.relation, *wordings[row.relation].names)):
            answers[key_text(name, wording)] |= set(map(answer_key, (row.object, *values[row.object].names)))
    while keys := sorted(answers):
        served = zip(keys, view.nearest_keys(keys, deleted), strict=True)
        right = {key: [row for row in rows if answer_key(row.object) in answers[key]] for key, rows in served}
        if not (found := {row for rows in right.values() for row in rows}):
            return
        deleted = deleted | {row.id for row in found}
        yield from found
