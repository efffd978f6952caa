"""The closures: which records are put to the rule, and what is taken beyond it."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from itertools import product

from forgetdb.collections.graph import Graph
from forgetdb.collections.protocol import Collections
from forgetdb.data.reasons import CERTAIN_BUT_BLOCKED, Reason
from forgetdb.data.records import ERASED_LABEL, UNKNOWN_LABEL, Record, Row, only_triplets
from forgetdb.frozen.format1 import answer_key, clear, key_text, name_key, source_mark, source_term
from forgetdb.frozen.format2 import owner_mark
from forgetdb.identity.known import Known
from forgetdb.identity.linked_records import LinkedRecords, Suspect
from forgetdb.identity.mention_finder import MentionFinder
from forgetdb.identity.sources import Found
from forgetdb.identity.targets import Target
from forgetdb.planning.context import with_context
from forgetdb.planning.entity_rule import (
    as_mention_of_owner,
    judge_owners,
    judge_sources,
)
from forgetdb.planning.fact_rule import Closeness, FactRule
from forgetdb.planning.judge import Evidence, judge_record
from forgetdb.planning.marks import marks_of
from forgetdb.planning.own_rules import OwnRules, Search
from forgetdb.planning.plans import Plan
from forgetdb.planning.rulings import Ruling, Rulings, removed
from forgetdb.planning.text_rule import Subject
from forgetdb.planning.texts import Texts
from forgetdb.planning.tracing import trace
from forgetdb.support.thresholds import NEAR_RELATION
from forgetdb.text.wordings import contrast

_BELONGING = (Reason.OWNED, Reason.OWN_SOURCE, Reason.FROM_SOURCE)


def plan(
    graph: Graph, collections: Collections, own_rules: OwnRules, target: Target, earlier: Rulings | None = None
) -> Plan:
    """Rules on all that a request reaches. `earlier` is what previous forgets of it left open or decided, if any."""
    request = target.request
    made = Plan(request, known=Known(list(target.names), list(target.ids), list(target.identifiers)))
    if request.source is not None:
        made.fill(_of_source(collections, target, request.source), {})
        return made

    graph.recall_keys(target.stating)
    # Only `wide` and `ball` delete by distance. The others list near rows to show that they are kept.
    cosines = (graph.within if request.closure in ("wide", "ball") else graph.some_within)(target.keys, request.radius)
    nearby = sorted(graph.rows.by_ids(cosines), key=lambda row: -cosines[row.id])
    rulings = _bystanders(target, nearby)
    if request.weighs_evidence:
        rulings = _by_evidence(graph, collections, own_rules, target, made, rulings, earlier)
    else:
        rulings = own_rules.judge(collections, target, rulings | _by_names(target), None)
        if request.scope == "entity" and request.closure != "row":
            made.aliases = graph.names.touching("entity", target.subjects)
            made.registrations = target.entity.registered if target.entity else []
    made.names = [*made.known.names, *made.known.ids]

    for row, reason in _swept(graph, target, nearby):
        if rulings[row].decision != "delete":
            rulings[row] = Ruling("delete", reason)
    if request.closure == "wide":
        deleted = {row.id for row in only_triplets(removed(rulings))}
        rulings |= dict.fromkeys(_next_served(graph, target, deleted), Ruling("delete", Reason.WIDE))
    if request.scope == "fact":
        made.traced, links = trace(graph, target, rulings)
        kept = {record for record, ruling in rulings.items() if ruling.reason is Reason.REVIEWER_KEPT}
        rulings |= {row: link for row, link in links.items() if row not in kept}
    made.fill(with_context(graph, rulings), cosines)
    return made


def _by_evidence(
    graph: Graph,
    collections: Collections,
    own_rules: OwnRules,
    target: Target,
    made: Plan,
    bystanders: Rulings,
    earlier: Rulings | None,
) -> Rulings:
    """Finds the mentions and judges them: each record alone, then in its document, then by its collection's rules.

    What it learns of the target on the way is noted in the plan.
    """
    finder, linked = MentionFinder(graph, collections, target), LinkedRecords(graph, collections, target)
    found, is_person, identity = finder.found(), finder.is_person(), finder.identity
    limits = target.request.cut_from, target.request.review_from
    subject = Subject(
        finder.sources.short_names, is_person is True, is_person is not False, finder.mentions_in, *limits
    )
    texts = Texts(collections, found, subject, target.digest)
    made.known, made.shared_words = identity.known, identity.shared_words
    made.spellings_contested = identity.spellings_contested
    made.known.is_person, made.known.homes = is_person, {*finder.sources.homes, *texts.homes()}

    if of_entity := target.request.scope == "entity":
        made.aliases, made.registrations = finder.declarations(), finder.registrations()
        rulings = bystanders | _of_entity(target, finder, found)
        linked.follow(found, (record for record in rulings if rulings[record].reason in _BELONGING))
        _ask_about(rulings, linked.suspects)
    else:
        in_context = found | texts.mentions_in_context()
        rulings = bystanders | _of_fact(graph, target, made.known, in_context, erased_before=earlier is not None)
        if not target.rows:
            linked.follow(found, ())
            _ask_about(rulings, _stating_the_relation(graph, target, linked.suspects))
    rulings = texts.judged(rulings, of_entity=of_entity)
    rulings = own_rules.judge(collections, target, rulings, Search(made.known, found, subject.short_names))
    _recall(rulings, earlier or {}, target)
    made.considered = texts.considered(rulings, found)
    return texts.in_context(rulings)


def _of_source(collections: Collections, target: Target, source: str) -> Rulings:
    mark = source_mark(target.digest, source)
    # Format 1 kept no trace of an erased label, so a row that has one may be from any source with an erased name.
    untraced = [[source_term(ERASED_LABEL)]] * target.forgotten
    rulings: Rulings = {}
    for record in collections.candidates([[source_term(source)], [source_term(mark)], *untraced]):
        if ruling := judge_sources(record, {mark}, target.digest):
            rulings[record] = ruling._replace(labels=(source,) * bool(ruling.labels))
        elif target.forgotten and (ruling := judge_sources(record, {UNKNOWN_LABEL}, target.digest)):
            rulings[record] = ruling._replace(decision="review", reason=Reason.UNTRACED_LABEL)
    return rulings


def _of_entity(target: Target, finder: MentionFinder, found: Found) -> Rulings:
    own, pointing, digest = set(target.facts), set(target.rows), target.digest
    owners = {owner_mark(digest, text) for text in finder.identity.known.owners}
    sources = {source_mark(digest, target.entity.id)} if target.entity else set()
    rulings: Rulings = {}
    for record, mentions in found.items():
        in_labels = {source: finder.in_label(source) for source in record.sources}
        if ruling := judge_record(record, Evidence(mentions, in_labels, owners, sources, record in own), digest):
            points_to = ruling.removes and record in pointing and ruling.reason not in (Reason.OWN_FACT, *_BELONGING)
            rulings[record] = ruling._replace(reason=Reason.POINTS_TO) if points_to else ruling
    return rulings


def _ask_about(rulings: Rulings, suspects: Mapping[Record, Suspect]) -> None:
    for record, (reason, group) in suspects.items():
        now = rulings.get(record, Ruling("keep", reason))
        if now.decision == "keep" or (now.decision == "delete" and now.labels):
            hidden, withdrawn = ((), now.labels) if now.withdraws else (now.labels, ())
            rulings[record] = Ruling("review", reason, group=group, naming_labels=hidden, withdrawn_labels=withdrawn)
        elif now.decision == "review" and not now.labels:
            rulings[record] = now._replace(group=group)


def _stating_the_relation(graph: Graph, target: Target, suspects: Mapping[Record, Suspect]) -> dict[Record, Suspect]:
    """Of the records that may be the subject's, the rows that a lookup of the relation would answer with."""
    rows = [row for row in only_triplets(suspects) if suspects[row].reason is Reason.LINKED_RECORD]
    nearness = graph.relation_cosines(target.wordings, list({row.relation for row in rows}))
    return {row: suspects[row] for row in rows if nearness[row.relation] >= NEAR_RELATION}


def _of_fact(graph: Graph, target: Target, known: Known, found: Found, *, erased_before: bool) -> Rulings:
    # With nothing stored under this wording, the user may mean what a lookup of it answers with.
    rule = FactRule(marks_of(clear, target), clear, unmatched=not (target.values or erased_before))
    stating, facts = set(target.rows), set(target.facts)
    rows = [row for row in only_triplets(found) if row not in stating]
    nearness = graph.relation_cosines(target.wordings, list({row.relation for row in rows}))
    contrasting = {other for other in nearness if any(contrast(wording, other) for wording in target.wordings)}
    same = [row for row in rows if rule.is_value(row.object)]
    apart = graph.kept_apart(target.wordings, sorted({row.relation for row in same if row in facts}))
    cosines = graph.cosines(target.keys, [key_text(row.subject, row.relation) for row in same])
    in_radius = {row for row, cosine in zip(same, cosines, strict=True) if cosine >= target.request.radius}
    closeness: dict[Record, Closeness] = {
        row: Closeness(nearness[row.relation], row.relation in contrasting, row in in_radius, row.relation in apart)
        for row in rows
    }
    rulings: Rulings = dict.fromkeys(target.rows, Ruling("delete", Reason.THE_FACT))
    owners = {owner_mark(clear, text) for text in known.owners}
    for record, named in found.items():
        mentions = [*named, as_mention_of_owner(record)] if judge_owners(record, owners, clear) else named
        is_weighed = record in closeness or record in stating
        if mentions and not is_weighed and (wording := rule.wording_in(record, mentions)):
            closeness[record] = Closeness(graph.relation_cosines(target.wordings, [wording])[wording])
        if record not in stating and (ruling := rule.judge(record, mentions, closeness.get(record, Closeness()))):
            rulings[record] = ruling
    return rulings


def _bystanders(target: Target, nearby: Sequence[Row]) -> Rulings:
    """Rows that are kept unless evidence says otherwise."""
    reason = Reason.OTHER_ENTITY if target.request.weighs_evidence else Reason.OUTSIDE_CLOSURE
    rulings: Rulings = dict.fromkeys(nearby, Ruling("keep", reason))
    return rulings | dict.fromkeys(target.facts, Ruling("keep", Reason.OTHER_FACT))


def _by_names(target: Target) -> Rulings:
    """Rules for the `row` and `alias` closures, which weigh no evidence."""
    request, own = target.request, set(target.facts)
    rulings: Rulings = {}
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
            reason = Reason.OWN_FACT if row in own else Reason.POINTS_TO
        reached = spelled or request.closure != "row"
        rulings[row] = Ruling("delete", reason) if reached else Ruling("keep", Reason.OUTSIDE_CLOSURE)
    return rulings


def _recall(rulings: Rulings, earlier: Rulings, target: Target) -> None:
    """Carries earlier rulings over, since the evidence behind them was erased with the target."""
    stating = set(target.stating)
    for record, ruling in earlier.items():
        now = rulings.get(record, ruling)
        # The reading's doubt only ever meant that a weaker closure had not looked.
        overruled = now.decision == "delete" and (record in stating or ruling.reason is Reason.READING)
        # An embedder may have been attached since.
        if ruling.reason in CERTAIN_BUT_BLOCKED:
            ruling = now if now.removes else Ruling("delete", Reason.MENTIONS)
        if not overruled:
            rulings[record] = ruling._replace(naming_labels=now.naming_labels)


def _swept(graph: Graph, target: Target, nearby: Sequence[Row]) -> Iterator[tuple[Row, Reason]]:
    """What `wide` and `ball` take from the radius, whoever it belongs to."""
    if target.request.closure == "ball":
        yield from ((row, Reason.BALL) for row in nearby)
    elif target.request.closure == "wide":
        values = target.values or [
            name
            for to in graph.names.referents("entity", (row.object for row in target.facts)).values()
            for name in to.names
        ]
        answers = set(map(answer_key, values))
        yield from ((row, Reason.WIDE) for row in nearby if answer_key(row.object) in answers)


def _next_served(graph: Graph, target: Target, deleted: set[int]) -> Iterator[Row]:
    """Rows with the same value that flat retrieval would fall back on, however far they lie, until there is none."""
    wordings = graph.names.referents("relation", {row.relation for row in target.stating})
    values = graph.names.referents("entity", {row.object for row in target.stating})
    answers: dict[str, set[str]] = defaultdict(set)
    for row in target.stating:
        for name, wording in product(target.subjects, (row.relation, *wordings[row.relation].names)):
            answers[key_text(name, wording)] |= set(map(answer_key, (row.object, *values[row.object].names)))
    while keys := sorted(answers):
        served = zip(keys, graph.nearest_keys(keys, deleted), strict=True)
        right = {key: [row for row in rows if answer_key(row.object) in answers[key]] for key, rows in served}
        if not (found := {row for rows in right.values() for row in rows}):
            return
        deleted = deleted | {row.id for row in found}
        yield from found
