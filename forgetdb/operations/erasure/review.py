"""Deciding on the records that are in doubt."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace

from forgetdb import audit
from forgetdb.audit.receipt import Receipt
from forgetdb.data.reasons import Reason
from forgetdb.data.records import Record, Ref, field_of
from forgetdb.data.status import Status
from forgetdb.frozen.format1 import exact_mark
from forgetdb.ledger import recorder
from forgetdb.ledger.doubts import Asked, for_reviewer, found_again, in_review
from forgetdb.ledger.history import History
from forgetdb.ledger.receipt_book import requests_of, shares_of
from forgetdb.ledger.suppression import Suppression
from forgetdb.operations.checks.scan import returned_names
from forgetdb.operations.erasure.steps import conclude, erase, holding, of_requests, set_aside, settled
from forgetdb.operations.session import Contents, Session
from forgetdb.planning.context import with_context
from forgetdb.planning.items import Shown, by_reviewer, decisions_on
from forgetdb.planning.rulings import Ruling, Rulings
from forgetdb.planning.texts import with_surroundings
from forgetdb.planning.tracing import CHAIN_GROUP
from forgetdb.postgres.locks import until_unlocked
from forgetdb.support.errors import InvalidInput

_NOT_KEPT = "what is surely the person's cannot be kept by a review; erase it, place a hold, or withdraw the request"


def open_items(session: Session) -> list[Shown]:
    with session.consult() as (contents, history):
        return in_context(contents, in_review(contents.collections, session.hasher, history.in_force()))


def in_context(contents: Contents, asked: dict[Record, Asked]) -> list[Shown]:
    rulings = with_context(contents.graph, {record: ruling for record, (ruling, _) in asked.items()})
    rulings = contents.own_rules.with_context(with_surroundings(rulings, contents.collections.texts(rulings).values()))
    return for_reviewer({record: asked[record]._replace(ruling=ruling) for record, ruling in rulings.items()})


def decide(session: Session, delete: Sequence[Ref], keep: Sequence[Ref], by: str) -> Receipt:
    if not delete and not keep:
        raise InvalidInput("give the ids of the rows to delete or keep")
    session.database.confirm()
    model_answers = _ask_the_model(session, delete, keep)

    def attempt() -> Callable[[], Receipt]:
        with session.write() as (contents, history):
            decided, waiting_for, unkept = _decided(contents, history, delete, keep)
            parents = {receipt for receipts in waiting_for.values() for receipt in receipts}
            return follow_up(
                session, contents, history, decided, parents, waiting_for, "review", model_answers, by=by, unkept=unkept
            )

    return until_unlocked(attempt)()


def _ask_the_model(session: Session, delete: Sequence[Ref], keep: Sequence[Ref]) -> audit.Baseline | None:
    """Asks the FULL questions before the write lock is taken, so that no writer waits for a model."""
    if not session.reader:
        return None
    with session.consult() as (contents, history):
        case = audit.Case("review", _decided(contents, history, delete, keep)[0], session.retrieval, session.reader)
        return audit.ask_full(contents.graph, contents.collections, case)


def _decided(
    contents: Contents, history: History, delete: Sequence[Ref], keep: Sequence[Ref]
) -> tuple[Rulings, dict[Ref, tuple[str, ...]], list[str]]:
    """The rulings, the erasures that waited for each, and the marks of the records that are kept no longer."""
    asked = in_review(contents.collections, history.hasher, history.in_force())
    # A keep can be changed, row by row.
    earlier = in_review(contents.collections, history.hasher, history.in_force(), kept=True)
    changed = {
        r: doubt._replace(ruling=doubt.ruling._replace(group="")) for r, doubt in earlier.items() if r.id in delete
    }
    # What `verify` has found can be decided at once.
    back = found_again(contents.collections, history.hasher, history.in_force())
    asked = changed | back | asked
    decisions = decisions_on(for_reviewer(asked), delete, keep, "{} does not await review")
    if any(ruling.reason is Reason.RESTORED and decisions.get(r.id) == "keep" for r, (ruling, _) in back.items()):
        raise InvalidInput(_NOT_KEPT)
    decided = {r: by_reviewer(ruling, decisions[r.id]) for r, (ruling, _) in asked.items() if r.id in decisions}
    # What else stands in the place of the same changed text now awaits review in its own right.
    replaced = {ruling.instead_of for ruling in decided.values()} - {None}
    decided = {r: ruling for r, (ruling, _) in asked.items() if ruling.instead_of in replaced} | decided
    return (
        decided,
        {r.id: asked[r].receipts for r in decided},
        [exact_mark(history.hasher, record.content) for record in changed],
    )


def follow_up(
    session: Session,
    contents: Contents,
    history: History,
    decided: Rulings,
    parents: set[str],
    waiting_for: Mapping[Ref, Sequence[str]],
    kind: str,
    model_answers: audit.Baseline | None = None,
    **about: object,
) -> Callable[[], Receipt]:
    """Erase for earlier forgets. What this returns audits the result, and is called once that is committed."""
    erasures = [erasure for erasure in history.in_force() if erasure.receipt.id in parents]
    still_open = {r: ruling for r, (ruling, _) in in_review(contents.collections, session.hasher, erasures).items()}
    # What was kept earlier also keeps its row.
    earlier = in_review(contents.collections, session.hasher, erasures, kept=True)
    spared = {r: by_reviewer(ruling, "keep") for r, (ruling, _) in earlier.items() if r not in decided}
    undeniable = [record for record, ruling in decided.items() if _cannot_be_kept(record, ruling, history)]
    decided = {record: ruling for record, ruling in decided.items() if record not in undeniable}
    holds, target = holding(contents, history), history.target_marks(parents)
    decided = settled(contents.own_rules, spared | decided, holds, target)
    decided = {record: ruling for record, ruling in decided.items() if record not in spared}
    preview = contents.own_rules.preview(decided, holds)
    kept = {record: ruling for record, ruling in decided.items() if ruling.reason is Reason.REVIEWER_KEPT}
    case = audit.Case("review", still_open | decided, session.retrieval, session.reader, kept)
    baseline = audit.ask_full_of_the_store(contents.graph, contents.collections, case, model_answers)
    baseline.audit.inherit(history.receipts[parent].audit for parent in parents)
    baseline.audit.add_survivors(undeniable)
    baseline.audit.notes += [_NOT_KEPT] * bool(undeniable)
    baseline.audit.chain_left = any(ruling.group == CHAIN_GROUP for ruling in spared.values())
    baseline.audit.scope = contents.own_rules.scope()
    # Only a new forget looks for what an earlier one could not reach.
    forgets = [erasure for erasure in erasures if not erasure.follows_up]
    baseline.audit.gaps += dict.fromkeys(
        (*baseline.audit.scope.uncovered, *(gap for e in forgets[-1:] for gap in e.gaps))
    )
    baseline.audit.effects = list(preview.effects)
    lineage = [e for e in history.in_force() if e.receipt.id in parents or parents.intersection(e.parents)]
    if (last := next((e for e in reversed(lineage) if not e.follows_up), None)) and last.is_unconfirmed:
        baseline.audit.doubt_the_name()
    requests = requests_of(erasure.receipt for erasure in lineage if not erasure.follows_up or erasure in erasures)
    waiting_for = _with_holders(waiting_for, decided)
    about |= {"requests": requests, "shares": shares_of(history.receipts, waiting_for)}
    receipt_id = recorder.record_review(
        contents.entries, session.hasher, history.matcher, decided, parents, kind, **about
    )
    for record, ruling in decided.items():
        set_aside(contents, session.hasher, {record: ruling}, waiting_for.get(record.id) or sorted(parents))
    baseline.audit.cascaded = erase(contents, decided, holds, target)
    baseline.audit.note_held(contents.transaction.held.of_receipts(parents) if history.holds else ())
    audit.check_retention(contents.graph, contents.collections, baseline)
    baseline.audit.surviving_names = _names_left(contents, history, parents)
    return lambda: replace(
        of_requests(conclude(session, receipt_id, baseline, contents, found=True), requests), rows=list(preview.rows)
    )


def _cannot_be_kept(record: Record, ruling: Ruling, history: History) -> bool:
    """Whether a reviewer would keep the target's own fact. To call it someone else's does not make it so."""
    is_kept = ruling.reason is Reason.REVIEWER_KEPT and ruling.asked is Reason.SURVIVOR
    return is_kept and bool((subject := field_of(record, "subject")) and history.of_names([subject]))


def _with_holders(waiting_for: Mapping[Ref, Sequence[str]], decided: Rulings) -> dict[Ref, Sequence[str]]:
    """Counts what is taken along with a record for the forgets that took the record."""
    holders = {record.id: record.holder for record in decided if record.holder}
    by_holder = {holders[ref]: receipts for ref, receipts in waiting_for.items() if ref in holders}
    return {ref: by_holder[holder] for ref, holder in holders.items() if holder in by_holder} | dict(waiting_for)


def _names_left(contents: Contents, history: History, parents: set[str]) -> list[str]:
    """Lists the aliases that the forgets left. A review finishes a forget, and so answers for them."""
    if all(history.receipts[parent].status not in (None, Status.RESIDUAL) for parent in parents):
        return []
    names, _ = returned_names(contents, Suppression(history, contents.graph), history.hasher)
    return sorted(name for name, erasures in names.items() if any(e.receipt.id in parents for e in erasures))
