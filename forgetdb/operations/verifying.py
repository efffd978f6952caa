"""Checking that everything erased is still gone, and that the record of it is whole."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Literal

from forgetdb.audit import recall
from forgetdb.audit.recall import NameReplay
from forgetdb.audit.report import standing_verdict
from forgetdb.closure import Item
from forgetdb.ledger import recording
from forgetdb.ledger.history import Erasure, History
from forgetdb.ledger.marks import answer_mark, wording_mark
from forgetdb.ledger.reviews import ReviewItem, questioned
from forgetdb.ledger.suppression import Suppression
from forgetdb.names.mentions import Grade, Matcher
from forgetdb.operations import canary
from forgetdb.operations.rereading import reread
from forgetdb.operations.session import Session
from forgetdb.reasons import Reason
from forgetdb.records import Head, Progress
from forgetdb.retrieval import Retriever
from forgetdb.status import Status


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

    @property
    def problems(self) -> list[str]:
        counted = {
            "stored triplets that should be gone": len(self.returned),
            "erased names that are declared as aliases": len(self.returned_names),
            "rows that await review": len(self.open_reviews),
            "audits that never finished": len(self.unfinished),
            "erased facts that the model's weights know": len(self.replay.leaks) if self.replay else 0,
        }
        missed = ["the audit missed its canary, so its verdicts cannot be trusted"] * (self.canary == "missed")
        return [f"{what}: {count}" for what, count in counted.items() if count] + self.chain_faults + missed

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
    progress: Progress,
) -> VerifyReport:
    session.database.confirm()
    report = VerifyReport()
    with session.snapshot() as retriever:
        history = session.history(retriever.transaction)
        erasures = history.in_force() if entity is None else _with_reviews(history, history.of_names([entity]))
        _read_store(retriever, session, history, erasures, report, progress)
        _read_chain(retriever, history, head, report)
        if entity is not None:
            _replay_name(retriever, session, entity, relations, erasures, report)
    if finish and report.unfinished:
        _finish(session, report)
    if session.database.is_read_only():
        report.notes.append("the canary was skipped, because the database is read-only")
    else:
        report.canary = "caught" if canary.is_caught(session) else "missed"
    return report


def _with_reviews(history: History, erasures: list[Erasure]) -> list[Erasure]:
    ids = {erasure.receipt.id for erasure in erasures}
    return [erasure for erasure in history.in_force() if erasure in erasures or ids.intersection(erasure.parents)]


def _read_store(
    retriever: Retriever,
    session: Session,
    history: History,
    erasures: list[Erasure],
    report: VerifyReport,
    progress: Progress,
) -> None:
    found = reread(retriever.transaction, Suppression(history), progress)
    asked = set(erasures)
    report.triplets, report.erasures = found.read, len(erasures)
    report.open_reviews = questioned(retriever.transaction, session.hasher, erasures)
    doubtful = {item.id for item in report.open_reviews if item.reason is not Reason.SURVIVOR}
    rows = {
        item: against for item, against in found.rows.items() if asked.intersection(against) and item.id not in doubtful
    }
    report.returned = _replayed(retriever, session, rows)
    report.open_reviews = [item for item in report.open_reviews if item.id not in {row.id for row in rows}]
    report.returned_names = sorted(name for name, against in found.names.items() if asked.intersection(against))
    report.unfinished = [erasure.receipt.id for erasure in erasures if not erasure.audited]
    if kept := questioned(retriever.transaction, session.hasher, erasures, kept=True):
        report.notes.append(f"rows kept by a reviewer's decision: {len(kept)}")
    for status in (Status.MODEL_LEAK, Status.INCONCLUSIVE):
        if count := sum(erasure.audited and erasure.receipt.status is status for erasure in erasures):
            report.notes.append(f"receipts that were {status} when audited: {count}; this check reads the store only")


def _replayed(retriever: Retriever, session: Session, rows: dict[Item, list[Erasure]]) -> list[ReturnedRow]:
    served = retriever.serve(session.retrieval, [(item.subject, item.relation) for item in rows])
    return [
        ReturnedRow(
            *(
                item.id,
                item.subject,
                item.relation,
                item.object,
                item.sources,
                item.reason,
                None,
                item.labels,
            ),
            receipts=tuple(dict.fromkeys(erasure.receipt.id for erasure in against)),
            served=any(match.id == item.id for match in matches),
        )
        for (item, against), matches in zip(rows.items(), served, strict=True)
    ]


def _read_chain(retriever: Retriever, history: History, expected: Head | None, report: VerifyReport) -> None:
    report.head, report.chain_faults = str(history.head), list(history.faults)
    if expected and expected.position:
        entry = next(retriever.transaction.entries.after(expected.position - 1), None)
        if not entry or Head(entry.position, entry.hash) != expected:
            report.chain_faults.append(
                f"the chain lacks the given head, entry {expected.position}: receipts were cut or replaced"
            )


def _replay_name(
    retriever: Retriever,
    session: Session,
    entity: str,
    relations: Sequence[str],
    erasures: list[Erasure],
    report: VerifyReport,
) -> None:
    hasher = session.hasher
    if not erasures:
        report.notes.append("no erasure is on record for this name")
        matcher = Matcher.of(retriever.names.referent("entity", entity).names, partial=False)
        named = [
            row
            for row in retriever.rows.stream()
            if any(mention.grade >= Grade.RESPELLED for mention in matcher.in_row(row.triplet))
        ]
        report.returned = _replayed(retriever, session, {Item.of(row, Reason.MENTIONS): [] for row in named})
    answers = {pair for erasure in erasures for pair in erasure.marks.answers}
    marks = {wording for wording, _ in answers}
    # The ledger cannot give the wordings back, but it can recognise those that the store or the caller has.
    declared = [text for alias in retriever.names.declarations() if alias.kind == "relation" for text in alias[:2]]
    candidates = (*relations, *declared, *retriever.rows.distinct("relation")) if answers else ()
    wordings = {mark: wording for wording in candidates if (mark := wording_mark(hasher, wording)) in marks}
    report.replay = recall.replay_name(
        retriever,
        session.retrieval,
        session.reader,
        entity,
        list(wordings.values()),
        lambda wording, answer: (wording_mark(hasher, wording), answer_mark(hasher, answer)) in answers,
    )
    kept = {item.id for item in questioned(retriever.transaction, hasher, erasures, kept=True)}
    listed = kept | {item.id for item in (*report.returned, *report.open_reviews)}
    served = retriever.rows.by_ids({match.id for match in report.replay.served} - listed)
    report.returned += _replayed(retriever, session, {Item.of(row, Reason.SERVED_ANYWAY): erasures for row in served})
    if unknown := len(marks - wordings.keys()):
        report.notes.append(
            f"erased relations not replayed, as no stored row has their wording: {unknown}; see --relation"
        )


def _finish(session: Session, report: VerifyReport) -> None:
    """The probes were lost with the process that asked them, so the verdict rests on the reading just made."""
    summary: dict[str, object] = {
        "notes": ["finished by verify, from the hashes; no probe was replayed and L was not measured"]
    }
    returned = {receipt for row in report.returned for receipt in row.receipts}
    waiting = {receipt for item in report.open_reviews for receipt in item.receipts}
    with session.write() as (retriever, history):
        for receipt_id in report.unfinished:
            if history.erasures[receipt_id].audited:
                continue
            residual = receipt_id in returned or bool(report.returned_names)
            clean = Status.VERIFIED if history.receipts[receipt_id].deleted_ids else Status.NOT_FOUND
            # A model that failed or leaked is not made good by reading the store.
            lineage = (receipt_id, *history.erasures[receipt_id].parents)
            summary["model_verdict"] = against = standing_verdict(history.receipts[id_].audit for id_ in lineage)
            clean = against or clean
            status = Status.RESIDUAL if residual else Status.NEEDS_REVIEW if receipt_id in waiting else clean
            recording.record_audit(retriever.transaction, session.hasher, receipt_id, status, summary)
        report.head = str(retriever.transaction.entries.head())
    report.notes.append(f"audits finished from the hashes: {len(report.unfinished)}")
    report.unfinished = []
