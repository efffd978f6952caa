"""Forgetting: resolve the name, plan the closure, ask the FULL probes, erase, replay, record."""

import warnings
from dataclasses import asdict
from typing import NamedTuple

from forgetdb import audit
from forgetdb.audit.plain_text import PlainText
from forgetdb.audit.receipt import FirstAttempt, Receipt
from forgetdb.data.records import Origin
from forgetdb.data.reviewing import Reviewer
from forgetdb.data.status import Status
from forgetdb.frozen.format1 import request_mark
from forgetdb.identity.requests import Request
from forgetdb.identity.targets import Target
from forgetdb.ledger import chain, recorder
from forgetdb.ledger.history import Erasure, History
from forgetdb.ledger.origins import WITHHELD, fit_for_the_ledger, gives_away
from forgetdb.ledger.receipt_book import requests_of
from forgetdb.operations.erasure import second_opinion
from forgetdb.operations.erasure.failures import record_failure, target_mark
from forgetdb.operations.erasure.plan import Planned, ReviewPolicy, Spared, decide, embed_if_needed, make_plan, marks_on
from forgetdb.operations.erasure.second_opinion import Opinion
from forgetdb.operations.erasure.steps import as_held, as_rows, conclude, erase, holding, of_requests, set_aside
from forgetdb.operations.session import Contents, Session
from forgetdb.planning.marks import asked_mark
from forgetdb.planning.plans import Plan
from forgetdb.postgres.locks import until_unlocked
from forgetdb.prose.model import shipped
from forgetdb.support.english import first_few
from forgetdb.support.errors import (
    InvalidInput,
    LargeErasure,
    ModelError,
    StoreError,
    StoreUnavailable,
    TableError,
    UnattachedTables,
)
from forgetdb.support.thresholds import is_most_of


class Order(NamedTuple):
    """What the caller of `forget` asks for."""

    request: Request
    edited: Plan | None
    review: ReviewPolicy | Opinion
    origin: Origin
    force: bool
    confirm_name: bool
    secrets: list[str]
    """Filled in with the target's names once a plan has them, for the record of a failure."""


class Decided(NamedTuple):
    """A plan with the caller's decisions in it."""

    planned: Planned
    spared: Spared
    case: audit.Case
    origin: Origin
    found_anything: bool


def forget(session: Session, order: Order, reviewer: Reviewer | None = None) -> Receipt:
    session.database.confirm()
    try:
        embed_if_needed(session, order.request)
        if reviewer is not None:
            order = order._replace(review=_ask_the_reviewer(session, order, reviewer))
        model_answers = _ask_the_model(session, order)
        return until_unlocked(lambda: _forget(session, order, model_answers))
    except StoreUnavailable:
        raise  # the delete may have been committed
    except (TableError, ModelError, StoreError) as error:
        record_failure(session, order.request, order.origin, order.secrets, error)
        raise


def _forget(session: Session, order: Order, model_answers: audit.Baseline | None) -> Receipt:
    with session.write() as (contents, history):
        decided = _resolve_and_plan(session, contents, history, order)
        baseline = audit.ask_full_of_the_store(contents.graph, contents.collections, decided.case, model_answers)
        _note_the_plan(baseline.audit, history, decided, order)
        receipt_id, requests = _record(contents, history, decided)
        _keep_what_is_held(contents, history, decided.planned, receipt_id, baseline.audit)
        plan, holds, target = decided.planned.plan, holding(contents, history), marks_on(decided.planned.target)
        baseline.audit.cascaded = erase(contents, decided.case.rulings, holds, target, plan.aliases, plan.registrations)
        audit.check_retention(contents.graph, contents.collections, baseline)
    receipt = of_requests(conclude(session, receipt_id, baseline, contents, found=decided.found_anything), requests)
    receipt.suggestions, receipt.rows = plan.suggestions, plan.rows
    if first := next((e.receipt for e in decided.planned.earlier if e.receipt.found_anything), None):
        receipt.earlier = FirstAttempt(
            first.id, first.time, first.status, len([*first.deleted_ids, *first.deleted_excerpts])
        )
    receipt.prose_model, receipt.reviewed = shipped().version, decided.spared.reviewed
    _warn_of_unattached_tables(receipt, decided.planned)
    return receipt


def _ask_the_reviewer(session: Session, order: Order, reviewer: Reviewer) -> Opinion:
    with session.consult() as (contents, history):
        planned = _resolve_and_plan(session, contents, history, order).planned
        groups = second_opinion.groups_in(contents, planned.plan)
    opinion = second_opinion.ask(reviewer, groups)
    # The ledger keeps these as written.
    opinion.name, *opinion.failures = (
        WITHHELD if gives_away(text, planned.secrets) else text
        for text in (opinion.name, *dict.fromkeys(opinion.failures))
    )
    return opinion


def _ask_the_model(session: Session, order: Order) -> audit.Baseline | None:
    """Asks the FULL questions before the write lock is taken, so that no writer waits for a model."""
    if not session.reader:
        return None
    with session.consult() as (contents, history):
        case = _resolve_and_plan(session, contents, history, order).case
        return audit.ask_full(contents.graph, contents.collections, case)


def _resolve_and_plan(session: Session, contents: Contents, history: History, order: Order) -> Decided:
    planned = make_plan(contents, history, order.request)
    target, plan, earlier = planned
    order.secrets[:] = planned.secrets
    origin = fit_for_the_ledger(order.origin, planned.secrets, history)
    if plan.meant_id and not order.confirm_name:
        raise InvalidInput(f"nobody has that id in those capitals; did you mean {plan.meant_id!r}? Nothing was changed")
    confirms_a_find = (
        order.confirm_name and planned.was_left_unconfirmed and any(e.receipt.deleted_ids for e in earlier)
    )
    # The same request again, as after an answer that was lost, has found what its first attempt did.
    attempts = [erasure for erasure in earlier if origin.reference in erasure.receipt.requests]
    is_a_retry = any(erasure.receipt.found_anything for erasure in attempts)
    was_followed = order.edited and any(e.basis == history.hasher(order.edited.basis) for e in attempts)
    edited = None if was_followed and "delete" not in plan.decisions().values() else order.edited
    found_anything = not plan.is_empty or confirms_a_find or is_a_retry
    spared = decide(contents, history, planned, edited, order.review)
    if not order.force:
        _refuse_if_large(contents, plan)
    asking = session.retrieval, session.reader
    case = audit.Case(
        order.request.scope, plan.rulings(), *asking, spared.records, target, plan.known.searchable, plan.traced
    )
    return Decided(planned, spared, case, origin, found_anything)


def _note_the_plan(findings: audit.Audit, history: History, decided: Decided, order: Order) -> None:
    """Tells the audit what the plan and the earlier forgets already show."""
    planned = _, plan, earlier = decided.planned
    findings.inherit(erasure.receipt.audit for erasure in earlier)
    findings.note_shared_words(len(plan.shared_words))
    findings.notes += plan.warnings
    for cause in order.review.failures if isinstance(order.review, Opinion) else ():
        findings.notes.append(f"the reviewer failed, and what it was asked stays in review: {cause}")
    if any(erasure.sweep and erasure.sweep.unexplained for erasure in earlier):
        findings.notes.append("the last sweep found the person elsewhere too, so the request is open until the next")
    findings.scope, findings.effects = plan.scope, plan.effects
    findings.gaps += (*plan.scope.uncovered, *plan.preview.gaps)
    if (plan.needs_confirming or planned.was_left_unconfirmed) and not order.confirm_name:
        findings.doubt_the_name()
    if reference := decided.origin.reference:
        own = set(history.of_names([*planned.target.subjects, order.request.entity or ""], lifted=True))
        under_it = {e for e in history.in_force() if reference in e.receipt.requests and e.marks.asked}
        under_it -= set(_slips_for(planned.target, decided.origin, history))
        if order.request.entity and under_it and own.isdisjoint(under_it):
            findings.notes.append(
                "warning: this reference was already used for someone else, and the two are now one request; "
                "to withdraw one of them alone, give `withdraw` the entity (--entity) or its receipt's id"
            )


def _record(contents: Contents, history: History, decided: Decided) -> tuple[str, list[str]]:
    """Writes the erasure into the ledger. Returns its receipt's id, and the requests that it belongs to."""
    (target, plan, earlier), origin = decided.planned, decided.origin
    # A repeat that gives no reference goes on with the latest request for its target.
    goes_by = {*marks_on(target), target_mark(history.hasher, plan.request)}
    failed = [
        f.step
        for f in history.still_failed(goes_by, request_mark(history.hasher, plan.request.relation, plan.request.object))
    ]
    requests = (
        [origin.reference] if origin.reference else [] if failed else requests_of(e.receipt for e in earlier[-1:])
    )
    requests = list(dict.fromkeys((*requests, *requests_of(failed))))
    holds = history.holds.values() if plan.request.entity else ()
    receipt_id = recorder.record_erasure(
        contents.entries,
        history.hasher,
        contents.graph,
        target,
        plan,
        decided.spared.records,
        [erasure.receipt.id for erasure in earlier],
        decided.spared.aliases,
        requests=requests,
        by=origin.by,
        retries=[step.id for step in failed],
        near=[asked_mark(history.hasher, name) for name in plan.suggestions if plan.needs_confirming],
        reviewed=decided.spared.reviewed and asdict(decided.spared.reviewed),
        naming_holds=[hold.id for hold in holds if gives_away(hold.reason, plan.known.certain)],
    )
    if slips := [erasure.receipt.id for erasure in _slips_for(target, origin, history)]:
        chain.append(contents.entries, history.hasher, "withdraw", lifts=slips, by=origin.by, requests=requests)
    return receipt_id, requests


def _slips_for(target: Target, origin: Origin, history: History) -> list[Erasure]:
    """The forgets under the same reference that found nobody, and were offered this target instead."""
    own = (e for e in history.in_force() if e.near and origin.reference in e.receipt.requests)
    return [e for e in own if not e.receipt.found_anything and not marks_on(target).isdisjoint(e.near)]


def _keep_what_is_held(
    contents: Contents, history: History, planned: Planned, receipt_id: str, findings: audit.Audit
) -> None:
    if not history.holds:
        return
    (target, plan, earlier), hasher = planned, history.hasher
    holds, held, reading = holding(contents, history), contents.transaction.held, PlainText(plan.known.searchable)
    # What is held for another forget, and names this one's target, keeps this one waiting too.
    naming = [
        each._replace(receipts=(receipt_id,))
        for each in (held.containing(reading.needles()) if plan.request.scope == "entity" else ())
        if any(map(reading.sign, (*(text for _, text in each.record.fields), *each.record.owners)))
    ]
    declared = as_rows(plan.aliases, plan.registrations) if holds.on_all_of(marks_on(target)) else ()
    held.put([*naming, *(as_held(hasher, row, [receipt_id]) for row in declared)])
    set_aside(contents, hasher, plan.rulings(), [receipt_id])
    findings.note_held(held.of_receipts([receipt_id, *(erasure.receipt.id for erasure in earlier)]))


def _warn_of_unattached_tables(receipt: Receipt, planned: Planned) -> None:
    if receipt.status is Status.NOT_FOUND and not planned.earlier and (tables := planned.plan.scope.unattached):
        message = f"nothing was found, but these tables are not attached, and were not read: {first_few(tables)}"
        warnings.warn(f"{message}; see `discover`", UnattachedTables, stacklevel=7)


def _refuse_if_large(contents: Contents, plan: Plan) -> None:
    rows, passages = contents.transaction.rows, contents.transaction.passages
    deleted = len(plan.delete) + len(plan.held)
    documents = len({each.document for each in plan.excerpts if each.decision == "delete" and not each.is_in_place})
    what = plan.preview.too_much
    if is_most_of(deleted, rows.count):
        what = f"delete {deleted:,} of the namespace's {rows.count():,} triplets"
    elif is_most_of(documents, lambda _: passages.count_documents()):
        what = f"cut {documents:,} of the namespace's {passages.count_documents():,} documents"
    if what:
        raise LargeErasure(f"this would {what}; check the plan, then pass force=True (--force)")
