"""Forgetting: resolve the name, plan the closure, ask the FULL probes, erase, replay, record."""

from collections.abc import Sequence
from typing import Literal, NamedTuple

from forgetdb import audit, closure
from forgetdb.closure import Closure, Item, Plan, Request, Target
from forgetdb.closure.planning import Judged
from forgetdb.errors import ForgetDBError, InvalidInput, LargeErasure, StalePlan
from forgetdb.ledger import recording
from forgetdb.ledger.history import Erasure, History
from forgetdb.ledger.marks import request_mark
from forgetdb.ledger.reviews import questioned
from forgetdb.operations import aliasing, writing
from forgetdb.operations.session import Session
from forgetdb.reasons import Reason
from forgetdb.receipt import Receipt
from forgetdb.records import ERASED_LABEL, Alias, no_progress
from forgetdb.retrieval import Embeddings, Retriever
from forgetdb.store import Transaction

ReviewPolicy = Literal["report", "delete", "keep"]

LARGE_SHARE = 0.5
LARGE_COUNT = 100


class Planned(NamedTuple):
    target: Target
    plan: Plan
    earlier: list[Erasure]
    """Previous forgets of the same target."""


def forget(session: Session, request: Request, edited: Plan | None, review: ReviewPolicy, *, force: bool) -> Receipt:
    session.database.confirm()
    _embed_if_needed(session, request)
    with session.write() as (retriever, history):
        transaction = retriever.transaction
        target, plan, earlier = _plan(retriever, history, request)
        offered = not plan.is_empty
        kept = _decide(plan, edited, review)
        if not force:
            _refuse_if_large(transaction, plan)
        case = audit.Case(request.scope, target, plan, session.retrieval, session.reader, kept)
        baseline = audit.ask_full(retriever, case)
        baseline.audit.inherit(erasure.receipt.audit for erasure in earlier)
        erase(transaction, [*plan.delete, *plan.unlabel], plan.aliases)
        audit.check_retention(retriever, baseline)
        parents = [erasure.receipt.id for erasure in earlier]
        receipt_id = recording.record_erasure(transaction, session.hasher, target, plan, kept, parents)
    return conclude(session, receipt_id, baseline, retriever.embeddings, found=offered or not plan.is_empty)


def plan(session: Session, request: Request) -> Plan:
    _embed_if_needed(session, request)
    with session.consult() as (retriever, history):
        return _plan(retriever, history, request).plan


def needs_every_vector(session: Session, reach: Closure) -> bool:
    """These choose or serve rows by their vectors alone, and so must see every row's."""
    return reach in ("wide", "ball") or session.retrieval == "flat"


def _embed_if_needed(session: Session, request: Request) -> None:
    if request.scope != "source" and needs_every_vector(session, request.closure):
        writing.embed_missing(session, no_progress)


def _plan(retriever: Retriever, history: History, request: Request) -> Planned:
    forgotten = any(erasure.receipt.kind == "entity" for erasure in history.of_names([request.entity or ""]))
    target = closure.resolve(retriever, request, forgotten=forgotten)
    asked = request_mark(history.hasher, request)
    earlier = [erasure for erasure in history.of_names(target.names) if erasure.request == asked]
    made = closure.plan(retriever, target, _recalled(retriever.transaction, history, earlier) if earlier else None)
    made.namespace = history.hasher("namespace")
    made.basis = made.digest()
    if made.is_empty and request.entity and not target.facts and not earlier:
        made.suggestions = retriever.suggestions(request.entity)
    return Planned(target, made, earlier)


def _recalled(transaction: Transaction, history: History, earlier: Sequence[Erasure]) -> list[Judged]:
    undecided = questioned(transaction, history.hasher, earlier)
    kept = questioned(transaction, history.hasher, earlier, kept=True)
    recalled: list[Judged] = [
        (
            "delete" if item.reason is Reason.SURVIVOR else "review",
            Item.of(item, item.reason, labels=item.labels),
        )
        for item in undecided
    ]
    return recalled + [("keep", Item.of(item, Reason.REVIEWER_KEPT, labels=item.labels)) for item in kept]


def _decide(plan: Plan, edited: Plan | None, review: ReviewPolicy) -> list[Item]:
    """Apply the caller's decisions. Returns the rows ruled not to be the target's."""
    # Keeping one of these leaves the answer in the store, and the audit must say so.
    undeniable = {item.id for item in plan.delete if item.reason in (Reason.OWN_FACT, Reason.THE_FACT)}
    if edited:
        if edited.basis != plan.basis:
            raise StalePlan("the plan is stale, or was made for another store or namespace; make a new one")
        offered, decisions = {item.id: item.triplet for item in plan.items()}, edited.decisions()
        if any(offered.get(item.id) != item.triplet for item in edited.items() if decisions[item.id] != "keep"):
            raise InvalidInput("the plan decides on a row that is not among its own; only decisions may be edited")
        # A row struck from the plan is not deleted.
        plan.follow({row_id: decisions.get(row_id, "keep") for row_id in offered})
    if review != "report":
        plan.follow(dict.fromkeys((item.id for item in plan.review), review))
    return [item for item in plan.kept if item.reason is Reason.REVIEWER_KEPT and item.id not in undeniable]


def _refuse_if_large(transaction: Transaction, plan: Plan) -> None:
    deleted = len(plan.delete)
    if (
        deleted >= LARGE_COUNT
        and (stored := transaction.rows.count(most=int(deleted / LARGE_SHARE))) * LARGE_SHARE < deleted
    ):
        raise LargeErasure(
            f"this would delete {deleted:,} of the namespace's {stored:,} triplets; "
            "check the plan, then pass force=True (--force)"
        )


def erase(transaction: Transaction, items: Sequence[Item], declarations: Sequence[Alias] = ()) -> None:
    for item in items:
        if item.labels:
            left = [source for source in item.sources if source not in item.labels]
            withdrawn = item.reason in (Reason.OTHER_SOURCES, Reason.RESTORED)
            transaction.rows.set_sources(
                item, left if left and withdrawn else list(dict.fromkeys([*left, ERASED_LABEL]))
            )
    aliasing.retract(transaction, declarations)
    transaction.erase(item.id for item in items if not item.labels)


def conclude(
    session: Session, receipt_id: str, baseline: audit.Baseline, embeddings: Embeddings, *, found: bool
) -> Receipt:
    """Replay and record. The delete is committed, so from here on a failure is an outcome and not an error."""
    plan, findings = baseline.case.plan, baseline.audit
    try:
        with session.snapshot(embeddings) as retriever:
            audit.replay(retriever, baseline)
    except ForgetDBError as error:
        findings.give_up(error)
    status = findings.verdict(found=found, in_review=bool(plan.review))
    try:
        with session.write() as (retriever, _):
            questions = [*findings.possible, *findings.survivors]
            recording.record_audit(
                retriever.transaction,
                session.hasher,
                receipt_id,
                status,
                findings.summary(),
                questions,
                finished=findings.finished,
            )
    except ForgetDBError as error:
        findings.give_up(error)
        status = findings.verdict(found=found, in_review=bool(plan.review))
    deleted = [item.triplet for item in plan.delete]
    return Receipt(receipt_id, status, deleted, [*plan.review, *findings.possible], findings, plan.suggestions)
