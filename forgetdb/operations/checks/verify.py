"""Checking that everything erased is still gone, and that the record of it is whole."""

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import asdict, dataclass, field
from datetime import datetime
from typing import Literal

from forgetdb.audit import later_replay
from forgetdb.audit.later_replay import NameReplay
from forgetdb.data.attachments import Coverage
from forgetdb.data.reasons import Reason
from forgetdb.data.records import Head, Progress, Record, no_progress, only_triplets
from forgetdb.data.status import Status, standing_verdict
from forgetdb.data.sweeps import Sweep
from forgetdb.frozen.format1 import answer_mark, clear, wording_mark
from forgetdb.frozen.format2 import owner_key
from forgetdb.identity.known import Known
from forgetdb.ledger import chain, recorder
from forgetdb.ledger.doubts import Asked, in_review
from forgetdb.ledger.history import Erasure, History
from forgetdb.ledger.holds import Hold
from forgetdb.ledger.receipt_book import requests_of
from forgetdb.ledger.suppression import Objections
from forgetdb.operations.checks import canary
from forgetdb.operations.checks.changes import FullCheck, last_full_check, note_full_check
from forgetdb.operations.checks.scan import Scan, scan
from forgetdb.operations.erasure.holds import counted, keeping
from forgetdb.operations.erasure.review import in_context
from forgetdb.operations.erasure.steps import holding
from forgetdb.operations.session import Contents, Session
from forgetdb.planning.items import Excerpt, Item, ReviewItem, Shown, shown
from forgetdb.planning.rulings import Ruling, grouped
from forgetdb.support.errors import ModelError
from forgetdb.text.identifiers import bears
from forgetdb.text.mentions import Matcher
from forgetdb.text.readings import Certainty

_FINISHED = "finished by verify, from the hashes; no probe was replayed and L was not measured"


@dataclass(frozen=True, slots=True)
class ReturnedRow(Item):
    """A stored row that should be gone. `served` is whether a lookup answers with it."""

    receipts: tuple[str, ...] = ()
    served: bool = False


@dataclass(slots=True)
class VerifyReport:
    triplets: int = 0
    erasures: int = 0
    head: str = ""
    """The chain's head. Keep it elsewhere, and a later verify can tell if receipts were cut from the end."""
    returned: list[ReturnedRow] = field(default_factory=list)
    returned_names: list[str] = field(default_factory=list)
    open_reviews: list[ReviewItem] = field(default_factory=list)
    unfinished: list[str] = field(default_factory=list)
    """Receipts whose audit never finished."""
    chain_faults: list[str] = field(default_factory=list)
    canary: Literal["caught", "missed", "skipped"] = "skipped"
    replay: NameReplay | None = None
    notes: list[str] = field(default_factory=list)
    unreviewed: list[ReviewItem] = field(default_factory=list)
    """Rows that may restore something erased, and came in behind forgetdb's back. `ledger apply` opens their review."""
    excerpts: list[Excerpt] = field(default_factory=list)
    """Text in the other collections. Its `decision` says whether it should be gone, or awaits review."""

    erased_at: datetime | None = None
    """For one name: when it was last erased. None if it never was, or if its forgets found nothing."""
    standing: Literal["erased", "stored", "never seen"] | None = None
    suggestions: list[str] = field(default_factory=list)
    """Close stored names, for one that was never seen."""
    sentences: int = 0
    """How many were read in the passages and the attached tables."""
    scope: Coverage = field(default_factory=Coverage)
    held: list[Shown] = field(default_factory=list)
    """What holds keep from erasures."""
    holds: list[Hold] = field(default_factory=list)
    overdue: int = 0
    """Held records whose hold has ended."""
    sweep: Sweep | None = None
    """None unless one was asked for."""
    requests: dict[str, int] = field(default_factory=dict)
    """The requests whose people have been found again, each with how many records should be gone or are in doubt."""
    changed_since: datetime | None = None
    """If only what was written since the last full check was read: when that began."""

    @property
    def problems(self) -> list[str]:
        counted = {
            "stored triplets that should be gone": len(self.returned),
            "erased names that are declared as aliases or registered": len(self.returned_names),
            "rows that await review": len(self.open_reviews),
            "rows that may restore something erased": len(self.unreviewed),
            "excerpts that should be gone": sum(excerpt.decision == "delete" for excerpt in self.excerpts),
            "excerpts in doubt": sum(excerpt.decision == "review" for excerpt in self.excerpts),
            "held records whose hold has ended": self.overdue,
            "audits that never finished": len(self.unfinished),
            "rows in which the sweep found someone forgotten": self.sweep.unexplained if self.sweep else 0,
            "tables that the sweep failed to read": len(self.sweep.failed) if self.sweep else 0,
            "erased facts that the model's weights know": len(self.replay.leaks) if self.replay else 0,
        }
        missed = ["the audit missed its canary, so its verdicts cannot be trusted"] * (self.canary == "missed")
        lead = "the data map does not cover the database" if self.scope.map else "not covered"
        uncovered = [f"{lead}: {what}" for what in self.scope.uncovered]
        return [f"{what}: {count}" for what, count in counted.items() if count] + self.chain_faults + missed + uncovered

    @property
    def ok(self) -> bool:
        return not self.problems


def verify(
    session: Session,
    entity: str | None,
    relations: Sequence[str],
    head: Head | None,
    *,
    finish: bool,
    changed: bool = False,
    progress: Progress,
) -> VerifyReport:
    session.database.confirm()
    report = VerifyReport()
    with session.snapshot() as contents:
        history = session.history(contents.transaction)
        erasures = history.in_force() if entity is None else _with_reviews(history, history.of_names([entity]))
        this, since = FullCheck.beginning(contents, history), _since(contents, history, report) if changed else None
        found = scan(contents, history, progress, since=since)
        _list_found(contents, session, found, erasures, report)
        _read_chain(contents, history, head, report)
        report.scope = contents.own_rules.scope()
        if entity is not None:
            _replay_name(contents, session, entity, relations, erasures, report)
    if session.database.is_read_only():
        report.notes.append("the canary was skipped, and nothing was recorded, because the database is read-only")
        return report
    _record(session, erasures, found, report)
    if since is None and found.is_clean:
        note_full_check(session, history, this)
    answered = _failed_for_a_model(erasures) if entity is not None and session.reader else []
    if answered or (finish and report.unfinished):
        _finish(session, report, report.unfinished * finish, answered)
    report.canary = "caught" if canary.is_caught(session) else "missed"
    return report


def _since(contents: Contents, history: History, report: VerifyReport) -> int | None:
    last = last_full_check(contents, history)
    if isinstance(last, str):
        report.notes.append(f"everything was read, since {last}")
        return None
    report.changed_since = last.time
    return last.mark


def ask_a_failed_model_again(session: Session, entity: str) -> None:
    """The ledger has no name to ask with, so a model that failed is asked when someone gives the name again."""
    if not session.reader:
        return
    with session.consult() as (_, history):
        has_failed = _failed_for_a_model(history.of_names([entity]))
    if has_failed:
        with suppress(ModelError):  # it still fails, and the requests still say so
            verify(session, entity, (), None, finish=False, progress=no_progress)


def _failed_for_a_model(erasures: Sequence[Erasure]) -> list[str]:
    """The receipts that are inconclusive only because a model failed, with the follow-ups that inherited that."""
    failed = {erasure.receipt.id for erasure in erasures if erasure.model_error}
    own = (e.receipt for e in erasures if e.receipt.id in failed or not failed.isdisjoint(e.parents))
    return [receipt.id for receipt in own if standing_verdict([receipt.audit]) is Status.INCONCLUSIVE]


def _record(session: Session, erasures: Sequence[Erasure], found: Scan, report: VerifyReport) -> None:
    """Writes down what has come back, or has gone again, so that each request's status says so."""
    named = {erasure for against in (*found.names.values(), *found.registrations.values()) for erasure in against}
    objected, asked = found.doubtful | found.returned, set(erasures)
    concerned = (requests_of(e.receipt for e in against if e in asked) for against in objected.values())
    report.requests = dict(Counter(request for requests in concerned for request in requests))
    if news := recorder.changes_found(session.hasher, erasures, objected, named):
        with session.write() as (contents, _):
            chain.append(contents.entries, session.hasher, "check", of=news)
            report.head = str(contents.entries.head())


def _with_reviews(history: History, erasures: list[Erasure]) -> list[Erasure]:
    ids = {erasure.receipt.id for erasure in erasures}
    return [erasure for erasure in history.in_force() if erasure in erasures or ids.intersection(erasure.parents)]


def _list_found(
    contents: Contents, session: Session, found: Scan, erasures: list[Erasure], report: VerifyReport
) -> None:
    history, asked = found.history, set(erasures)
    report.triplets, report.sentences, report.erasures = found.triplets, found.sentences, len(erasures)
    returned, unreviewed = (
        {record: against for record, against in objected.items() if asked.intersection(against)}
        for objected in (found.returned, found.doubtful)
    )
    waiting = in_review(contents.collections, session.hasher, erasures)
    listed = [
        *_replayed(contents, session, {record: _as_restored(against) for record, against in returned.items()}),
        *in_context(contents, {r: doubt for r, doubt in waiting.items() if r not in returned}),
    ]
    report.returned = [item for item in listed if isinstance(item, ReturnedRow)]
    report.open_reviews = [item for item in listed if isinstance(item, ReviewItem)]
    unasked = in_context(contents, {r: _as_asked(against) for r, against in unreviewed.items() if r not in waiting})
    report.unreviewed = [item for item in unasked if isinstance(item, ReviewItem)]
    report.excerpts = [item for item in (*listed, *unasked) if isinstance(item, Excerpt)]
    names = found.names | {registration.text: against for registration, against in found.registrations.items()}
    report.returned_names = sorted(name for name, against in names.items() if asked.intersection(against))
    if history.holds:
        _read_held(contents, history, erasures, found, report)
    report.unfinished = [erasure.receipt.id for erasure in erasures if not erasure.audited]
    if kept := in_review(contents.collections, session.hasher, erasures, kept=True):
        report.notes.append(f"rows kept by a reviewer's decision: {len(kept)}")
    for status in (Status.MODEL_LEAK, Status.INCONCLUSIVE):
        if count := sum(erasure.audited and erasure.receipt.status is status for erasure in erasures):
            report.notes.append(f"receipts that were {status} when audited: {count}; this check reads the store only")


def _read_held(
    contents: Contents, history: History, erasures: list[Erasure], found: Scan, report: VerifyReport
) -> None:
    records = contents.transaction.held.of_receipts(erasure.receipt.id for erasure in erasures)
    kept = keeping(holding(contents, history), history, records)
    in_place = contents.collections.get(held.record.id for held in kept if kept[held] and held.is_in_place)
    in_place += [record for record, against in found.held.items() if not set(erasures).isdisjoint(against)]
    aside = [held.record for held in kept if kept[held] and not held.is_in_place]
    report.held = [shown(record, Ruling("keep", Reason.HELD)) for record in (*aside, *dict.fromkeys(in_place))]
    report.holds = [hold for hold in counted(contents, history, records) if hold.requests]
    report.overdue = sum(not holds for holds in kept.values())


def _as_asked(objections: Objections) -> Asked:
    return Asked(grouped(next(iter(objections.values()))), tuple(erasure.receipt.id for erasure in objections))


def _as_restored(objections: Objections) -> Asked:
    ruling, receipts = _as_asked(objections)
    return Asked(ruling._replace(reason=Reason.RESTORED), receipts)


def _replayed(contents: Contents, session: Session, returned: Mapping[Record, Asked]) -> list[Shown]:
    keys = [(row.subject, row.relation) for row in only_triplets(returned)]
    served = {match.id for matches in contents.graph.serve(session.retrieval, keys) for match in matches}
    return [
        shown(record, ruling, ReturnedRow, receipts=receipts, served=record.id in served)
        for record, (ruling, receipts) in returned.items()
    ]


def _add_returned(
    contents: Contents, session: Session, report: VerifyReport, records: Iterable[Record], why: Asked
) -> None:
    listed = _replayed(contents, session, dict.fromkeys(records, why))
    report.returned += [item for item in listed if isinstance(item, ReturnedRow)]
    report.excerpts += [item for item in listed if isinstance(item, Excerpt)]


def _read_chain(contents: Contents, history: History, expected: Head | None, report: VerifyReport) -> None:
    report.head, report.chain_faults = str(history.head), list(history.faults)
    if expected and expected.position:
        entry = next(contents.transaction.entries.after(expected.position - 1), None)
        if not entry or Head(entry.position, entry.hash) != expected:
            report.chain_faults.append(
                f"the chain lacks the given head, entry {expected.position}: receipts were cut or replaced"
            )


def _stored_of(contents: Contents, name: str, report: VerifyReport) -> Iterator[Record]:
    """What is stored about a name that was never forgotten."""
    entities = [entity for entity in contents.graph.entities.like([name]) if entity.has_id(name) or bears(entity, name)]
    report.returned_names += [entity.id for entity in entities]
    known = Known(list(contents.graph.names.referent("entity", name).names), [entity.id for entity in entities])
    matcher, owners = Matcher(known.patterns(clear, partial=False)), set(map(owner_key, known.certain))
    for record in contents.collections.scan():
        named = any(mention.certainty >= Certainty.RESPELLED for mention in matcher.in_record(record))
        if named or not owners.isdisjoint(map(owner_key, record.owners)):
            yield record


def _replay_name(
    contents: Contents,
    session: Session,
    entity: str,
    relations: Sequence[str],
    erasures: list[Erasure],
    report: VerifyReport,
) -> None:
    hasher = session.hasher
    finding = [erasure.receipt for erasure in erasures if erasure.receipt.found_anything]
    report.erased_at = max((receipt.time for receipt in finding), default=None)
    if finding and all(receipt.kind != "entity" for receipt in finding):
        report.notes.append("only single facts of this entity were forgotten, and its others are not checked")
    if not erasures:
        report.notes.append("no erasure is on record for this name")
        _add_returned(
            contents,
            session,
            report,
            _stored_of(contents, entity, report),
            Asked(Ruling("delete", Reason.MENTIONS), ()),
        )
    is_stored = not erasures and bool(report.returned or report.excerpts or report.returned_names)
    report.standing = "erased" if finding else "stored" if is_stored else "never seen"
    if report.standing == "never seen":
        report.suggestions = contents.graph.suggestions(entity)
    answers = {pair for erasure in erasures for pair in erasure.marks.answers}
    marks = {wording for wording, _ in answers}
    # The ledger cannot give the wordings back, but it can recognise those that the store or the caller has.
    declared = [
        text for alias in contents.transaction.names.declarations() if alias.kind == "relation" for text in alias[:2]
    ]
    candidates = (*relations, *declared, *contents.transaction.rows.distinct("relation")) if answers else ()
    wordings = {mark: wording for wording in candidates if (mark := wording_mark(hasher, wording)) in marks}
    report.replay = later_replay.replay_name(
        contents.graph,
        session.retrieval,
        session.reader,
        entity,
        list(wordings.values()),
        lambda wording, answer: (wording_mark(hasher, wording), answer_mark(hasher, answer)) in answers,
    )
    kept = {item.id for item in in_review(contents.collections, hasher, erasures, kept=True)}
    listed = kept | {item.id for item in (*report.returned, *report.open_reviews, *report.unreviewed)}
    served = contents.transaction.rows.by_ids(match.id for match in report.replay.served if match.id not in listed)
    receipts = tuple(erasure.receipt.id for erasure in erasures)
    _add_returned(contents, session, report, served, Asked(Ruling("delete", Reason.SERVED_ANYWAY), receipts))
    if unknown := len(marks - wordings.keys()):
        report.notes.append(
            f"erased relations not replayed, as no stored row has their wording: {unknown}; see --relation"
        )


def _finish(session: Session, report: VerifyReport, unfinished: Sequence[str], answered: Sequence[str]) -> None:
    """The probes were lost with the process that asked them, so the verdict rests on the reading just made.

    For the receipts in `answered`, the model has now been asked what the ledger still allows.
    """
    listed: list[ReturnedRow | ReviewItem | Excerpt] = [*report.returned, *report.open_reviews, *report.unreviewed]
    listed += report.excerpts
    returned = {
        receipt for item in listed if item.ruling and item.ruling.decision == "delete" for receipt in item.receipts
    }
    waiting = {receipt for item in listed for receipt in item.receipts}
    with session.write() as (contents, history):
        for receipt_id in (finished := list(dict.fromkeys((*unfinished, *answered)))):
            if history.erasures[receipt_id].audited and receipt_id not in answered:
                continue
            summary: dict[str, object] = {"notes": [_FINISHED], "model_error": history.erasures[receipt_id].model_error}
            residual = receipt_id in returned or bool(report.returned_names)
            stored = history.receipts[receipt_id]
            clean = Status.VERIFIED if stored.deleted_ids or stored.deleted_excerpts else Status.NOT_FOUND
            clean = Status.HELD if contents.transaction.held.of_receipts([receipt_id]) else clean
            # A model that failed or leaked is not made good by reading the store.
            lineage = (receipt_id, *history.erasures[receipt_id].parents)
            summary["scope"] = asdict(report.scope)
            against = standing_verdict(history.receipts[id_].audit for id_ in lineage if id_ not in answered)
            if receipt_id in answered and report.replay:
                against = Status.MODEL_LEAK if report.replay.leaks else against
                summary = (
                    (stored.audit or {}) | summary | {"L": report.replay.L, "model_error": None, "unproven": False}
                )
                summary["notes"] = [f"the model had failed; relations asked again: {len(report.replay.relations)}"]
            summary["model_verdict"] = against
            summary["gaps"] = report.scope.uncovered
            is_unsure = history.erasures[receipt_id].is_unconfirmed or report.scope.uncovered
            clean = against or (Status.INCONCLUSIVE if is_unsure else clean)
            status = Status.RESIDUAL if residual else Status.NEEDS_REVIEW if receipt_id in waiting else clean
            recorder.record_audit(contents.entries, session.hasher, receipt_id, status, summary)
        report.head = str(contents.transaction.entries.head())
    report.notes.append(f"audits finished from the hashes: {len(finished)}")
    report.unfinished = [id_ for id_ in report.unfinished if id_ not in finished]
