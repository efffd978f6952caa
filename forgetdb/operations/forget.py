"""Forgetting: resolve the name, plan the closure, ask the FULL probes, erase, replay, record."""

import warnings
from collections import Counter
from collections.abc import Sequence
from typing import Literal, NamedTuple

from forgetdb import audit
from forgetdb.audit.plain_text import PlainText
from forgetdb.errors import InvalidInput, LargeErasure, StalePlan, UnattachedTables
from forgetdb.frozen.format1 import Hasher, clear, is_trivial, name_key, request_mark
from forgetdb.identity.profiles import with_profiles
from forgetdb.identity.requests import Closure, Request
from forgetdb.identity.targets import Target, resolve
from forgetdb.inputs import MAX_NAME
from forgetdb.ledger import recorder
from forgetdb.ledger.doubts import in_review
from forgetdb.ledger.history import Erasure, History
from forgetdb.ledger.holds import Holding
from forgetdb.ledger.origins import fit_for_the_ledger, gives_away, refuse_if_naming
from forgetdb.ledger.receipt_book import requests_of
from forgetdb.ledger.suppression import Suppression
from forgetdb.operations import add
from forgetdb.operations.erasing import (
    as_held,
    as_rows,
    conclude,
    erase,
    holding,
    of_requests,
    refuse_held_cascades,
    rehearsed,
    set_aside,
)
from forgetdb.operations.session import Contents, Session
from forgetdb.planning import closures
from forgetdb.planning.items import as_records, by_reviewer
from forgetdb.planning.marks import asked_mark
from forgetdb.planning.plans import Plan
from forgetdb.planning.row_rule import settled_rows
from forgetdb.planning.rulings import Rulings, actions_of
from forgetdb.reasons import Reason
from forgetdb.receipt import Receipt
from forgetdb.records import Alias, Origin, no_progress
from forgetdb.status import Status
from forgetdb.text.mentions import Matcher
from forgetdb.text.spellings import may_be_a_slip_for
from forgetdb.thresholds import LARGE_COUNT, LARGE_SHARE, SHORTEST_NAMING_ID

ReviewPolicy = Literal["report", "delete", "keep"]
_TABLES_NAMED = 10


class Planned(NamedTuple):
    target: Target
    plan: Plan
    earlier: list[Erasure]
    """Previous forgets of the same target."""


class Prepared(NamedTuple):
    planned: Planned
    case: audit.Case
    origin: Origin
    kept_aliases: list[Alias]
    offered: bool
    """The plan had something to erase, before the caller's decisions."""


def forget(
    session: Session,
    request: Request,
    edited: Plan | None,
    review: ReviewPolicy,
    origin: Origin,
    *,
    force: bool,
    confirm_name: bool,
) -> Receipt:
    session.database.confirm()
    _embed_if_needed(session, request)

    def prepare(contents: Contents, history: History) -> Prepared:
        planned = target, plan, _ = _plan(contents, history, request)
        checked, offered = fit_for_the_ledger(origin, _secrets(target, plan), history), not plan.is_empty
        kept, kept_aliases = _decide(plan, edited, review)
        if edited or review != "report":
            _settle(contents, plan, holding(contents, history), marks_on(target))
        if not force:
            _refuse_if_large(contents, plan)
        asking = session.retrieval, session.reader
        case = audit.Case(request.scope, plan.rulings(), *asking, kept, target, _read_for(plan), plan.traced)
        return Prepared(planned, case, checked, kept_aliases, offered)

    rehearsal = rehearsed(session, lambda *state: prepare(*state).case)
    with session.write() as (contents, history):
        (target, plan, earlier), case, origin, kept_aliases, offered = prepare(contents, history)
        holds, marks, kept = holding(contents, history), marks_on(target), case.kept
        baseline = audit.ask_full_of_the_store(contents.graph, contents.collections, case, rehearsal)
        baseline.audit.inherit(erasure.receipt.audit for erasure in earlier)
        baseline.audit.note_shared_words(len(plan.shared_words))
        baseline.audit.notes += plan.warnings
        baseline.audit.scope, baseline.audit.effects = plan.scope, plan.effects
        if (plan.needs_confirming or _left_unconfirmed(earlier)) and not confirm_name:
            baseline.audit.doubt_the_name()
        parents = [erasure.receipt.id for erasure in earlier]
        # A repeat that gives no reference goes on with the latest request for its target.
        requests = [origin.reference] if origin.reference else requests_of(e.receipt for e in earlier[-1:])
        receipt_id = recorder.record_erasure(
            contents.entries,
            session.hasher,
            contents.graph,
            target,
            plan,
            kept,
            parents,
            kept_aliases,
            requests=requests,
            by=origin.by,
            naming_holds=[
                id_
                for id_, hold in history.holds.items()
                if request.entity and gives_away(hold.reason, plan.known.certain)
            ],
        )
        if history.holds:
            _hold_back(contents, plan, receipt_id, session.hasher, whole=holds.on_all_of(marks))
            baseline.audit.note_held(contents.transaction.held.of_receipts([receipt_id, *parents]))
        refuse_held_cascades(plan.effects, holds, marks)
        erase(contents, case.rulings, plan.aliases, plan.registrations)
        audit.check_retention(contents.graph, contents.collections, baseline)
    found = offered or (confirm_name and _left_unconfirmed(earlier) and any(e.receipt.deleted_ids for e in earlier))
    receipt = conclude(session, receipt_id, baseline, contents, found=found or not plan.is_empty)
    of_requests(receipt, requests).suggestions = plan.suggestions
    if receipt.status is Status.NOT_FOUND and not earlier and plan.scope.unattached:
        tables = ", ".join(plan.scope.unattached[:_TABLES_NAMED]) + ", ..." * (
            len(plan.scope.unattached) > _TABLES_NAMED
        )
        message = f"nothing was found, but these tables are not attached, and were not read: {tables}; see `discover`"
        warnings.warn(message, UnattachedTables, stacklevel=3)
    return receipt


def plan(session: Session, request: Request) -> Plan:
    _embed_if_needed(session, request)
    with session.consult() as (contents, history):
        return _plan(contents, history, request).plan


def check_reference(session: Session, request: Request, reference: str) -> None:
    with session.consult() as (contents, history):
        target, made, _ = _plan(contents, history, request)
        refuse_if_naming(reference, "reference", _secrets(target, made), history)


def target_of(contents: Contents, request: Request, hasher: Hasher, *, forgotten: bool = False) -> Target:
    target = resolve(contents.graph, request, hasher, forgotten=forgotten)
    has_profiles = request.entity and request.weighs_evidence and contents.collections.has_profiles
    return with_profiles(contents.collections, target) if has_profiles else target


def marks_on(target: Target) -> set[str]:
    """What a hold on the target's entity knows it by."""
    asked = target.request.entity
    return (
        {asked_mark(target.digest, text) for text in (asked, *target.subjects, *target.identifiers)} if asked else set()
    )


def _secrets(target: Target, plan: Plan) -> list[str]:
    request, known = target.request, plan.known
    given = filter(None, (request.entity, request.source))
    values = (value for value in target.values if not is_trivial(value) and len(value) <= MAX_NAME)
    return [*given, *known.names, *known.ids, *known.identifiers, *target.shared, *values]


def _settle(contents: Contents, plan: Plan, holds: Holding, marks: set[str]) -> None:
    """What follows from the decisions: which records are held, which rows go whole, and what that sets off."""
    plan.refill(settled_rows(contents.collections, holds.applied(as_records(plan.rulings()), marks)))
    plan.effects = contents.attached.effects(list(actions_of(plan.rulings())))


def _hold_back(contents: Contents, plan: Plan, receipt_id: str, hasher: Hasher, *, whole: bool) -> None:
    """What is held for another forget, and names this one's target, keeps this one waiting too."""
    held, reading = contents.transaction.held, PlainText(_read_for(plan))
    naming = [
        each._replace(receipts=(receipt_id,))
        for each in (held.containing(reading.needles()) if plan.request.scope == "entity" else ())
        if any(map(reading.sign, (*(text for _, text in each.record.fields), *each.record.owners)))
    ]
    declared = as_rows(plan.aliases, plan.registrations) if whole else ()
    held.put([*naming, *(as_held(hasher, row, [receipt_id]) for row in declared)])
    set_aside(contents, hasher, plan.rulings(), [receipt_id])


def _read_for(plan: Plan) -> list[str]:
    """What the audit looks for in the text. A short id such as 17 would be found everywhere."""
    known = plan.known
    return [*known.names, *known.identifiers, *(id_ for id_ in known.ids if len(id_) >= SHORTEST_NAMING_ID)]


def _left_unconfirmed(earlier: Sequence[Erasure]) -> bool:
    return bool(earlier) and earlier[-1].is_unconfirmed


def needs_every_vector(session: Session, reach: Closure) -> bool:
    """These choose or serve rows by their vectors alone, and so must see every row's."""
    return reach in ("wide", "ball") or session.retrieval == "flat"


def _embed_if_needed(session: Session, request: Request) -> None:
    if request.scope != "source" and needs_every_vector(session, request.closure):
        add.embed_missing(session, no_progress)


def _plan(contents: Contents, history: History, request: Request) -> Planned:
    graph, hasher = contents.graph, history.hasher
    if request.source is not None:
        forgotten = any(e.version == 1 for e in Suppression(history, graph, lifted=True).hiding(request.source))
    else:
        forgotten = any(erasure.receipt.kind == "entity" for erasure in history.of_names([request.entity or ""]))
    target = target_of(contents, request, hasher, forgotten=forgotten)
    asked = request_mark(hasher, request.relation, request.object)
    earlier = [
        erasure for erasure in history.of_names([*target.subjects, request.entity or ""]) if erasure.request == asked
    ]
    made = closures.plan(graph, contents.collections, target, _recalled(contents, hasher, earlier) if earlier else None)
    made.namespace = hasher("namespace")
    in_text = any(excerpt.decision == "delete" and excerpt.reason is Reason.MENTIONS for excerpt in made.excerpts)
    has_own_rows = target.facts or target.entity or in_text
    has_own_rows = has_own_rows or any(ruling.reason is Reason.OWNED for ruling in made.rulings().values())
    made.scope = contents.attached.scope()
    if history.holds or made.scope.tables:
        _settle(contents, made, holding(contents, history), marks_on(target))
    made.basis = made.digest()
    if (
        made.is_empty
        and contents.transaction.is_empty()
        and not any(r.found_anything for r in history.receipts.values())
    ):
        made.warnings.append("nothing has ever been stored in this namespace; check its name, and the database's")
    if request.entity and not has_own_rows and (not earlier or _left_unconfirmed(earlier)):
        matcher = Matcher(made.known.patterns(clear, partial=False))
        made.suggestions = [name for name in graph.suggestions(request.entity) if not matcher.surely_in(name)]
        made.needs_confirming = any(may_be_a_slip_for(request.entity, name) for name in made.suggestions)
    return Planned(target, made, earlier)


def _recalled(contents: Contents, hasher: Hasher, earlier: Sequence[Erasure]) -> Rulings:
    recalled: Rulings = {
        record: ruling._replace(decision="delete") if ruling.reason is Reason.SURVIVOR else ruling
        for record, (ruling, _) in in_review(contents.collections, hasher, earlier).items()
    }
    kept = in_review(contents.collections, hasher, earlier, kept=True)
    return recalled | {record: by_reviewer(ruling, "keep") for record, (ruling, _) in kept.items()}


def _decide(plan: Plan, edited: Plan | None, review: ReviewPolicy) -> tuple[Rulings, list[Alias]]:
    """Apply the caller's decisions. Returns the records and the aliases that were ruled not to be the target's."""
    # Keeping one of these leaves the answer in the store, and the audit must say so.
    undeniable = {item.id for item in (*plan.delete, *plan.held) if item.reason in (Reason.OWN_FACT, Reason.THE_FACT)}
    own_names, declarations = set(map(name_key, plan.names)), plan.aliases
    if edited:
        _follow_edits(plan, edited)
    if review != "report":
        # What is certainly the target's is not ruled otherwise by a policy.
        certain = {excerpt.id for excerpt in plan.excerpts if excerpt.reason is Reason.WHOLE_ROW and review == "keep"}
        plan.follow(
            {ref: review for ref, decision in plan.decisions().items() if decision == "review" and ref not in certain}
        )
    kept = {
        record: ruling
        for record, ruling in plan.rulings().items()
        if ruling.reason is Reason.REVIEWER_KEPT and record.id not in undeniable
    }
    left = set(declarations) - set(plan.aliases)
    return kept, [declaration for declaration in left if own_names.isdisjoint(map(name_key, declaration[:2]))]


def _follow_edits(plan: Plan, edited: Plan) -> None:
    if edited.basis != plan.basis:
        raise StalePlan("the plan is stale, or was made for another store or namespace; make a new one")
    offered, edits = {record.id: record.fields for record in plan.rulings()}, edited.rulings()
    if any(offered.get(record.id) != record.fields for record in edits if edits[record].decision != "keep"):
        raise InvalidInput("the plan decides on a row that is not among its own; only decisions may be edited")
    # A row struck from the plan is not deleted.
    decisions = edited.decisions()
    plan.follow({ref: decisions.get(ref, "keep") for ref in offered})
    if edited.lists_aliases:
        if not set(edited.aliases) <= set(plan.aliases):
            raise InvalidInput("the plan erases an alias that is not among its own; aliases may only be taken off")
        plan.aliases = list(edited.aliases)


def _refuse_if_large(contents: Contents, plan: Plan) -> None:
    transaction, deleted = contents.transaction, len(plan.delete) + len(plan.held)
    cut = [excerpt for excerpt in plan.excerpts if excerpt.decision == "delete"]
    documents = len({excerpt.document for excerpt in cut if not excerpt.part})
    rows = Counter(table for table, _ in {(excerpt.table, excerpt.key) for excerpt in cut if excerpt.part})
    tables = (reader.fields for reader in contents.attached.opened() if rows[reader.fields.label] >= LARGE_COUNT)
    emptied = (t.label for t in tables if rows[t.label] > t.rows.count(int(rows[t.label] / LARGE_SHARE)) * LARGE_SHARE)
    if (
        deleted >= LARGE_COUNT
        and deleted > (stored := transaction.rows.count(int(deleted / LARGE_SHARE))) * LARGE_SHARE
    ):
        what = f"delete {deleted:,} of the namespace's {stored:,} triplets"
    elif documents >= LARGE_COUNT and documents > (stored := transaction.passages.count_documents()) * LARGE_SHARE:
        what = f"cut {documents:,} of the namespace's {stored:,} documents"
    elif table := next(emptied, None):
        what = f"delete or cut {rows[table]:,} rows of {table}, which is most of them"
    else:
        return
    raise LargeErasure(f"this would {what}; check the plan, then pass force=True (--force)")
