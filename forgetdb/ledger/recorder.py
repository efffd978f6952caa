"""Writes erasures, reviews, doubts and audits into the chain."""

from collections import defaultdict
from collections.abc import Container, Iterable, Iterator, Mapping, Sequence
from itertools import islice
from typing import Any

from forgetdb.collections.actions import Action, Unlabel
from forgetdb.collections.graph import Graph
from forgetdb.collections.labels import labels_by_mark
from forgetdb.data.reasons import SWEPT_ALONG, Reason
from forgetdb.data.records import Alias, Record, Ref, only_triplets
from forgetdb.data.status import Status
from forgetdb.frozen.format1 import Hasher, erased_mark, exact_mark, name_mark, request_mark, source_mark
from forgetdb.frozen.format2 import alias_mark, record_mark, sketch_of, step_mark
from forgetdb.identity.targets import Target
from forgetdb.ledger import chain
from forgetdb.ledger.chain import Chain
from forgetdb.ledger.history import Doubt, Erasure
from forgetdb.ledger.suppression import Objections
from forgetdb.planning.document_rule import is_commonplace, runs_in
from forgetdb.planning.items import Shown, ruling_of
from forgetdb.planning.marks import Marks, add_names, marks_of
from forgetdb.planning.plans import Plan
from forgetdb.planning.rulings import Ruling, Rulings, actions_of, removed
from forgetdb.prose.model import shipped
from forgetdb.text.identifiers import is_id
from forgetdb.text.mentions import Matcher
from forgetdb.text.readings import Certainty

_SWEPT = (Reason.WIDE, Reason.BALL, *SWEPT_ALONG)
_SIBLINGS_KEPT = 20
_MOST_FOUND = 1_000


def record_erasure(
    entries: Chain,
    hasher: Hasher,
    graph: Graph,
    target: Target,
    plan: Plan,
    kept: Rulings,
    parents: Sequence[str],
    kept_aliases: Iterable[Alias] = (),
    **about: object,
) -> str:
    """Writes a forget into the chain. `kept` is what a reviewer spared, which holds for its `parents` too.

    `about` are further fields of the entry, such as who asked.
    """
    request, rulings = plan.request, plan.rulings()
    marks = marks_of(hasher, target)
    add_names(marks, hasher, target, plan.known)
    marks.sketches = {sketch_of(hasher, vector) for vector in graph.relation_vectors(target.wordings)}
    marks.chains = {tuple(step_mark(hasher, *step) for step in rule.steps) for rule in plan.traced.rules}
    if plan.spellings_contested and not target.forgotten:
        marks.flags.add("contested")
    if parents and not target.values:
        # A retry knows no value, and must not widen the first forget into a ban on the whole relation.
        marks.flags.discard("any value")
    touched = {
        record.id
        for record, ruling in rulings.items()
        if (ruling.decision != "keep" or ruling.holds) and not ruling.labels
    }
    names = Matcher(marks.names, hasher)
    # What the plan kept with all the evidence before it, the hashes alone must not blame.
    touched |= {row.id for row in target.stating}
    cut = {(record.fields, record.document) for record in removed(rulings)}
    spared = [r for r in plan.considered if r.id not in touched and _may_be_blamed(r, names, plan, cut)]
    others = [record for record, ruling in rulings.items() if ruling.reason is Reason.OTHER_NAME]
    return chain.append(
        entries,
        hasher,
        request.scope,
        **_erasure(hasher, marks, rulings, kept, parents, kept_aliases),
        **about,
        closure=request.closure,
        basis=hasher(plan.basis),
        prose_model=shipped().version,
        limits=[request.cut_from, request.review_from],
        request=request_mark(hasher, request.relation, request.object),
        spared=sorted({exact_mark(hasher, record.content) for record in spared}),
        namesakes=sorted({*_namesakes(hasher, names, [*kept, *others]), *_kept_records(hasher, kept)}),
    )


def _may_be_blamed(record: Record, names: Matcher, plan: Plan, cut: Container[object]) -> bool:
    if record.document:
        return bool(plan.considered[record]) or (record.fields, record.document) in cut
    is_named = any(mention.is_whole_name and mention.whole for mention in plan.considered[record])
    return bool(is_named or record.owners or plan.known.homes.intersection(record.sources) or names.in_record(record))


def record_review(
    entries: Chain, hasher: Hasher, names: Matcher, rulings: Rulings, parents: Iterable[str], kind: str, **about: object
) -> str:
    kept = {record: ruling for record, ruling in rulings.items() if ruling.reason is Reason.REVIEWER_KEPT}
    hidden = (action.hidden for action in actions_of(rulings) if isinstance(action, Unlabel))
    marks = Marks(labels={source_mark(hasher, label) for labels in hidden for label in labels})
    return chain.append(
        entries,
        hasher,
        kind,
        **_erasure(hasher, marks, rulings, kept, parents),
        **about,
        closure=None,
        request="",
        spared=[],
        namesakes=sorted({*_namesakes(hasher, names, kept), *_kept_records(hasher, kept)}),
    )


def _erasure(
    hasher: Hasher,
    marks: Marks,
    rulings: Rulings,
    kept: Rulings,
    parents: Iterable[str],
    kept_aliases: Iterable[Alias] = (),
) -> dict[str, Any]:
    going = {record: rulings[record] for record in removed(rulings)}
    for record, ruling in going.items():
        # Other entities' rows that were swept along may be written again.
        if ruling.reason not in _SWEPT and not ruling.cuts and not is_commonplace(record, ruling):
            for_its_owner = ruling.reason is Reason.OWNED
            (marks.owned_rows if for_its_owner else marks.rows).add(erased_mark(hasher, record.content))
    marks.runs = runs_in(hasher, going)
    marks.documents = {record.document for record in going if record.document}
    staying = _linked_subjects({r: ruling for r, ruling in rulings.items() if not ruling.removes})
    marks.records = {record_mark(hasher, subject) for subject in _linked_subjects(going) - staying}
    asked = {record: ruling for record, ruling in rulings.items() if ruling.decision == "review"}
    kept_marks = {exact_mark(hasher, record.content) for record in kept}
    return {
        "parents": sorted(parents),
        **changes_by(rulings),
        "marks": marks.to_json(),
        "review": _doubts(hasher, asked | kept),
        "asked_again": list({ruling.instead_of: None for ruling in rulings.values() if ruling.instead_of}),
        "kept": sorted(kept_marks | {alias_mark(hasher, name, alias) for name, alias, _ in kept_aliases}),
    }


def _linked_subjects(rulings: Rulings) -> set[str]:
    rows = (record for record, ruling in rulings.items() if ruling.group.startswith("record-"))
    return {row.subject for row in only_triplets(rows) if is_id(row.subject)}


def changes(actions: Iterable[Action]) -> dict[str, list[Ref]]:
    """The ids that an entry lists for the feed of erasures."""
    done = list(actions)
    return {
        "deleted": [action.record.id for action in done if not isinstance(action, Unlabel)],
        "unlabelled": [action.record.id for action in done if isinstance(action, Unlabel)],
    }


def changes_by(rulings: Rulings) -> dict[str, list[Ref]]:
    return changes(actions_of(rulings)) | {"held": [record.id for record, ruling in rulings.items() if ruling.holds]}


def _kept_records(hasher: Hasher, kept: Rulings) -> set[str]:
    return {record_mark(hasher, subject) for subject in _linked_subjects(kept)}


def _namesakes(hasher: Hasher, names: Matcher, kept: Iterable[Record]) -> Iterator[str]:
    """Names that look like the target's, and are not: their later rows are neither suppressed nor asked about."""
    for record in kept:
        for mention in names.in_record(record):
            is_name = mention.field == "subject" or mention.reason is Reason.LONGER_NAME
            if is_name and mention.certainty > Certainty.OTHER:
                yield name_mark(hasher, mention.text)


def _doubts(hasher: Hasher, rulings: Mapping[Record, Ruling]) -> list[Doubt]:
    return [
        Doubt(
            record.id,
            exact_mark(hasher, record.content),
            ruling.reason.name,
            [mark for mark, label in labels_by_mark(record, hasher).items() if label in ruling.labels],
            ruling.group,
            ruling.withdraws,
            _beside(record),
            ruling.probability,
        )
        for record, ruling in rulings.items()
    ]


def _beside(record: Record) -> Sequence[str]:
    siblings, own = record.siblings, str(record.id).partition(".")[2]
    place = siblings.index(own) if own in siblings else 0
    return siblings[max(place - _SIBLINGS_KEPT, 0) : place + _SIBLINGS_KEPT + 1]


def record_doubts(
    entries: Chain, hasher: Hasher, doubtful: Mapping[Record, Objections], linked: Iterable[tuple[str, Erasure]] = ()
) -> int:
    """Put records to review for erasures that did not see them. Returns how many were not in review already.

    `linked` are subjects that a refused row tied to an erasure. Their later rows go to review too.
    """
    new: dict[str, Rulings] = defaultdict(dict)
    for record, objections in doubtful.items():
        for erasure, ruling in objections.items():
            if not erasure.asks_about(record.id, exact_mark(hasher, record.content)):
                new[erasure.receipt.id][record] = ruling
    marked = {(record_mark(hasher, subject), erasure) for subject, erasure in linked}
    records = sorted((mark, erasure.receipt.id) for mark, erasure in marked if mark not in erasure.marks.records)
    if new or records:
        doubts = {id_: _doubts(hasher, rulings) for id_, rulings in new.items()}
        chain.append(entries, hasher, "doubt", of=doubts, records=records)
    return len({record for rulings in new.values() for record in rulings})


def changes_found(
    hasher: Hasher, erasures: Iterable[Erasure], objected: Mapping[Record, Objections], named: Container[Erasure]
) -> dict[str, tuple[list[Doubt], bool]]:
    """What a check has found for each erasure, where that is not what the ledger has from the last one."""
    rulings: dict[Erasure, Rulings] = defaultdict(dict)
    for record, objections in objected.items():
        for erasure, ruling in objections.items():
            rulings[erasure][record] = (
                ruling._replace(reason=Reason.RESTORED) if ruling.decision == "delete" else ruling
            )
    found = {e: (_doubts(hasher, dict(islice(rulings[e].items(), _MOST_FOUND))), e in named) for e in erasures}
    return {
        erasure.receipt.id: (doubts, is_named)
        for erasure, (doubts, is_named) in found.items()
        if is_named != erasure.names_found_again
        or {doubt[:3] for doubt in doubts} != {doubt[:3] for doubt in erasure.found_again.values()}
    }


def record_audit(
    entries: Chain,
    hasher: Hasher,
    erasure_id: str,
    status: Status,
    summary: dict[str, Any],
    review: Sequence[Shown] = (),
    *,
    finished: bool = True,
) -> None:
    doubts = _doubts(hasher, {item: ruling_of(item, "review") for item in review})
    chain.append(
        entries, hasher, "audit", of=erasure_id, status=status, summary=summary, review=doubts, finished=finished
    )
