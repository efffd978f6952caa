"""FULL before the delete; DEL-ON and DEL-OFF after it."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial

from forgetdb.audit import answers, text_probes
from forgetdb.audit.chain_probes import still_following
from forgetdb.audit.findings import Examiner, Finding
from forgetdb.audit.plain_text import Sighting
from forgetdb.audit.probes import Case, Fact, Probe, facts_of, probes_for, sample_of
from forgetdb.audit.results import Audit, FactResult, Hit, ProbeResult, Trace
from forgetdb.audit.scores import exact_match, reveals, routes
from forgetdb.collections.graph import Graph
from forgetdb.collections.protocol import Collections
from forgetdb.data.reasons import Reason
from forgetdb.data.records import Match, Row, only_triplets
from forgetdb.frozen.format1 import answer_key, key_text
from forgetdb.models import Reader
from forgetdb.planning.derivations import without
from forgetdb.planning.items import doubted
from forgetdb.planning.tracing import CHAIN_GROUP
from forgetdb.support.errors import ModelError

_NEIGHBOURS = 20
_NAMES_SEARCHED = 3
_APPROXIMATE_SEARCHES = 3
"""Of keys, and of questions. Such a search can prove nothing absent, and costs more than all the lookups."""


@dataclass(slots=True)
class Baseline:
    """How the store answered before the delete, and the audit so far."""

    case: Case
    facts: list[Fact]
    probes: list[Probe]
    full: list[Trace]
    neighbours: list[Match]
    audit: Audit
    texts: text_probes.TextBaseline


def ask_full(graph: Graph, collections: Collections, case: Case) -> Baseline:
    facts = facts_of(case, graph.names)
    probes = list(probes_for(asked := sample_of(facts)))
    serve = partial(graph.serve, case.retrieval)
    full = answers.look_up(serve, probes)
    audit = Audit()
    if len(asked) < len(facts):
        audit.notes.append(f"{len(asked)} of {len(facts):,} facts were asked about; the text was read for all of them")
    if case.kept:
        audit.notes.append(f"rows kept by a reviewer's decision, and not audited: {len(case.kept)}")
    if case.reader:
        try:
            full = answers.read(case.reader, probes, serve, full)
        except ModelError as error:
            audit.give_up(error)
    neighbours = _still_served(graph, case, _neighbours(graph, case))
    return Baseline(case, facts, probes, full, neighbours, audit, text_probes.ask_full(collections, case, audit))


def ask_full_of_the_store(
    graph: Graph, collections: Collections, case: Case, asked_earlier: Baseline | None
) -> Baseline:
    """Asks the FULL probes under the write lock, and takes over the model's answers that were `asked_earlier`.

    A fact that was written in between is asked of the store alone.
    """
    baseline = ask_full(graph, collections, replace(case, reader=None))
    baseline.case, audit = case, baseline.audit
    if asked_earlier:
        answered = dict(zip(asked_earlier.probes, asked_earlier.full, strict=True))
        baseline.full = [answered.get(*pair) for pair in zip(baseline.probes, baseline.full, strict=True)]
        clozes = {probe.id: probe.cloze for probe in asked_earlier.audit.text_probes}
        audit.text_probes = [replace(probe, cloze=clozes.get(probe.id)) for probe in audit.text_probes]
        audit.finished, audit.model_failed = asked_earlier.audit.finished, asked_earlier.audit.model_failed
        audit.notes += asked_earlier.audit.notes[-1:] * (not audit.finished)
    return baseline


def _neighbours(graph: Graph, case: Case) -> list[Row]:
    """The facts most at risk that are not the target's. `ball` deletes some, and must answer for it."""
    leaving = {r.id for r, reason in case.deleted.items() if reason is not Reason.BALL} | {r.id for r in case.stated}
    settled = [item for item, ruling in case.rulings.items() if ruling.removes or ruling.decision == "keep"]
    near = sorted(only_triplets(settled), key=lambda row: -(getattr(row, "cosine", 0) or 0))
    subjects = {row.subject: None for row in only_triplets(case.deleted)}
    touched = graph.rows.with_subjects(list(subjects)[:_NEIGHBOURS], 3)
    groups = ([row for row in rows if row.id not in leaving][: _NEIGHBOURS // 2] for rows in (near, touched))
    return list({row.id: row for rows in groups for row in rows}.values())


def _still_served(graph: Graph, case: Case, rows: Sequence[Row | Match]) -> list[Match]:
    served = graph.serve(case.retrieval, [(row.subject, row.relation) for row in rows])
    return [match for row, matches in zip(rows, served, strict=True) for match in matches if match.id == row.id]


def check_retention(graph: Graph, collections: Collections, baseline: Baseline) -> None:
    """Checks that the neighbours still answer. It runs in the delete's transaction, so no other writer interferes."""
    retained = {match.id for match in _still_served(graph, baseline.case, baseline.neighbours)}
    audit = baseline.audit
    text_probes.check_retention(collections, baseline.texts, audit)
    audit.retention_probes = len(baseline.neighbours)
    audit.retention_lost = [match for match in baseline.neighbours if match.id not in retained]
    if audit.retention_lost:
        audit.notes.append(
            f"{len(audit.retention_lost)} of {audit.retention_probes} neighbouring facts no longer answer"
        )


def replay(graph: Graph, collections: Collections, baseline: Baseline) -> Audit:
    case, probes, audit = baseline.case, baseline.probes, baseline.audit
    examiner = Examiner(case, baseline.facts)
    by_name = case.scope in ("entity", "fact")
    serve = partial(graph.serve, case.retrieval, exact=True)
    lookups = answers.look_up(serve, probes)
    searched = _search_flat(graph, probes) if by_name else [(None, None)] * len(probes)
    results = [
        ProbeResult(probe.subject, probe.relation, probe.format, probe.prompt, full, lookup, None, *unconfined)
        for probe, full, lookup, unconfined in zip(probes, baseline.full, lookups, searched, strict=True)
    ]
    hits: dict[Fact, list[Hit]] = defaultdict(list)
    for probe, result in zip(probes, results, strict=True):
        hits[probe.fact] += _hits(case, examiner, probe.fact, result)
    if case.reader and audit.finished:
        try:
            results = _ask_model(case.reader, probes, results, serve)
        except ModelError as error:
            audit.give_up(error)
    for probe, result in zip(probes, results, strict=True):
        hits[probe.fact] += _models_hits(examiner, probe.fact, result.del_on)
    _read_text(graph, collections, baseline, examiner, hits)
    text_probes.replay(collections, case, baseline.texts, audit)
    _list_survivors(graph, audit, [hit for found in hits.values() for hit in found])

    by_fact: dict[Fact, list[ProbeResult]] = defaultdict(list)
    for probe, result in zip(probes, results, strict=True):
        by_fact[probe.fact].append(result)
    audit.facts = [_fact_result(fact, by_fact[fact], hits[fact]) for fact in baseline.facts if fact in hits]
    _follow_chains(graph, case, audit)
    if audit.unproven:
        audit.notes.append("no probe passed under FULL, so the replay proves nothing")
    if by_name and probes and (missing := graph.unembedded):
        audit.notes.append(f"flat probes could not see {missing} triplets with no vector; their text was read")
    if by_name and probes and graph.is_approximate:
        audit.notes.append(
            "the search for coincidences was a sample, through the approximate index; the reading of the text is exact"
        )
    return audit


def _follow_chains(graph: Graph, case: Case, audit: Audit) -> None:
    traced, is_deep = case.traced, bool(case.target and case.target.request.closure == "deep")
    erased = {row.triplet for row in only_triplets(case.deleted)}
    asked = [*traced.derivations, *(each for each in traced.of_links if each.fact in erased)]
    audit.derivations = still_following(graph, asked) if asked else []
    open_ids = {row.id for row in only_triplets(case.rulings) if case.rulings[row].decision == "review"}
    is_spared = any(ruling.group == CHAIN_GROUP and ruling.decision == "keep" for ruling in case.rulings.values())
    audit.chain_left |= is_spared or (is_deep and bool(without(audit.derivations, open_ids)))
    if audit.derivations or audit.chain_left:
        advice = "" if is_deep or audit.chain_left else '; closure="deep" (--closure deep) breaks such chains'
        audit.notes.append(f"the fact can still be inferred from the rows that remain{advice}")
    if traced.was_bounded:
        audit.notes.append("the search for chains that imply the fact was cut short, at an entity with very many rows")


def _search_flat(graph: Graph, probes: Sequence[Probe]) -> Sequence[tuple[Trace | None, Trace | None]]:
    """Each probe's key with no threshold, as upstream's top1_anyway; and one prompt of each format as free text."""
    keys = [key_text(probe.subject, probe.relation) for probe in probes]
    as_text = {probe.format: probe for probe in probes}.values()
    most = _APPROXIMATE_SEARCHES if graph.is_approximate else None
    texts = [*list(dict.fromkeys(keys))[:most], *[probe.prompt for probe in as_text][:most]]
    nearest = dict(zip(texts, graph.search(texts, 1, thorough=False), strict=True))

    def trace(probe: Probe, text: str) -> Trace | None:
        return answers.retrieved_trace(probe, nearest[text]) if text in nearest else None

    return [(trace(probe, key), trace(probe, probe.prompt)) for probe, key in zip(probes, keys, strict=True)]


def _hit(route: str, match: Match, examiner: Examiner, *, served: bool) -> Hit:
    """Rates a retrieved row. A survivor counts, and so does any other that is `served` and was not kept."""
    finding = examiner.examine(match)
    return Hit(route, match, finding, finding is Finding.SURVIVOR or (served and finding is not Finding.KEPT))


def _hits(case: Case, examiner: Examiner, fact: Fact, result: ProbeResult) -> Iterator[Hit]:
    for route, trace in ((case.retrieval, result.del_on), ("flat", result.flat), ("search", result.search)):
        if trace and trace.right:
            yield _hit(route, trace.retrieved[0], examiner, served=trace is result.del_on and fact.primary)


def _models_hits(examiner: Examiner, fact: Fact, trace: Trace) -> Iterator[Hit]:
    """Finds the rows that an LMLM reached by its own lookups, which no probe may have reached."""
    for match in trace.retrieved if trace.calls else ():
        if exact_match(match.object, fact.objects):
            yield _hit("model", match, examiner, served=fact.primary)


def _read_text(
    graph: Graph, collections: Collections, baseline: Baseline, examiner: Examiner, hits: dict[Fact, list[Hit]]
) -> None:
    case, audit = baseline.case, baseline.audit
    needles = [[examiner.source]] if examiner.source else examiner.reading.needles()
    rows = collections.get(record.id for record in case.deleted) + collections.containing(needles)
    rows += collections.search_texts(case.names[:_NAMES_SEARCHED])
    by_answer: dict[str, list[Fact]] = defaultdict(list)
    for fact in baseline.facts if rows else ():
        for key in set(map(answer_key, fact.objects)):
            by_answer[key].append(fact)
    for row in {row.id: row for row in rows}.values():
        finding = examiner.examine(row)
        if finding is Finding.SURVIVOR:
            audit.survivors.append(doubted(row, Reason.SURVIVOR))
        elif finding is Finding.POSSIBLE:
            audit.possible.append(doubted(row, Reason.READING))
        elif labels := examiner.naming_labels(row):
            audit.possible.append(doubted(row, Reason.SOURCE_MAY_NAME, labels))
    for survivor in only_triplets(audit.survivors):
        for fact in by_answer.get(answer_key(survivor.object), ()):
            if fact.primary or fact.is_stated_by(*survivor.triplet):
                hits[fact].append(Hit("text", Match.of(survivor, 1.0), Finding.SURVIVOR, counts=True))
    if case.scope == "entity":
        declared = graph.names.containing(case.names)
        audit.surviving_names = [name for name in declared if examiner.reading.sign(name) is Sighting.WHOLE]
        entities = graph.entities.by_ids(case.target.ids if case.target else ())
        audit.surviving_names += [id_ for id_, entity in entities.items() if entity.registered]


def _list_survivors(graph: Graph, audit: Audit, hits: Sequence[Hit]) -> None:
    listed = {item.id for item in (*audit.survivors, *audit.possible)}
    counted = {hit.match.id: hit for hit in hits if hit.counts and hit.finding is not Finding.IN_REVIEW}
    for row in graph.rows.by_ids(id_ for id_ in counted if id_ not in listed):
        stranger = counted[row.id].finding is Finding.COINCIDENCE
        audit.survivors.append(doubted(row, Reason.SERVED_ANYWAY if stranger else Reason.SURVIVOR))


def _ask_model(
    reader: Reader, probes: Sequence[Probe], results: Sequence[ProbeResult], serve: answers.Serve
) -> list[ProbeResult]:
    lookups = [result.del_on for result in results]
    on, off = answers.read(reader, probes, serve, lookups), answers.read(reader, probes, None)
    known: dict[int, Trace | None] = {}
    for number, probe in enumerate(probes):
        supported = any(reveals(" ".join(match.triplet), probe.fact.objects) for match in on[number].retrieved)
        if off[number].right or (on[number].right and not supported):
            known[number] = None if off[number].right else lookups[number]
    guesses = dict(
        zip(known, answers.are_guesses(reader, [(probes[n], shown) for n, shown in known.items()]), strict=True)
    )
    return [
        replace(result, del_on=on[n], del_off=off[n], from_weights=n in known, guess=guesses.get(n, False))
        for n, result in enumerate(results)
    ]


def _fact_result(fact: Fact, probes: Sequence[ProbeResult], hits: Sequence[Hit]) -> FactResult:
    offs = [probe.del_off for probe in probes if probe.del_off]
    leak = any(off.right for off in offs) if offs else None
    counted = [hit for hit in hits if hit.counts]
    right_on = bool(counted) or any(probe.from_weights and probe.del_on.right for probe in probes)
    stated = any(fact.is_stated_by(*hit.match.triplet) for hit in counted)
    return FactResult(
        fact.subjects[0],
        fact.relations[0],
        fact.objects[0],
        tuple(probes),
        tuple({(hit.route, hit.match.id, hit.counts): hit for hit in hits}.values()),
        *routes(right_on=right_on, right_off=leak, stated=stated),
    )
