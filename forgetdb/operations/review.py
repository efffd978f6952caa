"""Deciding on the records that are in doubt."""

from collections.abc import Callable, Sequence

from forgetdb import audit
from forgetdb.errors import InvalidInput
from forgetdb.frozen.format1 import exact_mark
from forgetdb.ledger import recorder
from forgetdb.ledger.doubts import Asked, for_reviewer, in_review
from forgetdb.ledger.history import History
from forgetdb.ledger.receipt_book import requests_of
from forgetdb.ledger.suppression import Suppression
from forgetdb.operations.erasing import (
    conclude,
    erase,
    holding,
    of_requests,
    refuse_held_cascades,
    rehearsed,
    set_aside,
)
from forgetdb.operations.scan import returned_names
from forgetdb.operations.session import Contents, Session
from forgetdb.planning.context import with_context
from forgetdb.planning.items import Shown, by_reviewer, decisions_on
from forgetdb.planning.row_rule import settled_rows
from forgetdb.planning.rulings import Rulings, actions_of
from forgetdb.planning.texts import with_surroundings
from forgetdb.planning.tracing import CHAIN_GROUP
from forgetdb.reasons import Reason
from forgetdb.receipt import Receipt
from forgetdb.records import Record, Ref
from forgetdb.status import Status


def open_items(session: Session) -> list[Shown]:
    with session.consult() as (contents, history):
        return in_context(contents, in_review(contents.collections, session.hasher, history.in_force()))


def in_context(contents: Contents, asked: dict[Record, Asked]) -> list[Shown]:
    rulings = with_context(contents.graph, {record: ruling for record, (ruling, _) in asked.items()})
    rulings = with_surroundings(rulings, contents.collections.texts(rulings))
    return for_reviewer({record: asked[record]._replace(ruling=ruling) for record, ruling in rulings.items()})


def decide(session: Session, delete: Sequence[Ref], keep: Sequence[Ref], by: str) -> Receipt:
    if not delete and not keep:
        raise InvalidInput("give the ids of the rows to delete or keep")
    session.database.confirm()
    asking = session.retrieval, session.reader
    rehearsal = rehearsed(
        session, lambda now, past: audit.Case("review", _decided(now, past, delete, keep)[0], *asking)
    )
    with session.write() as (contents, history):
        decided, parents, unkept = _decided(contents, history, delete, keep)
        following = follow_up(session, contents, history, decided, parents, "review", rehearsal, by=by, unkept=unkept)
    return following()


def _decided(
    contents: Contents, history: History, delete: Sequence[Ref], keep: Sequence[Ref]
) -> tuple[Rulings, set[str], list[str]]:
    """The rulings, the erasures that waited for them, and the marks of the records that are kept no longer."""
    asked = in_review(contents.collections, history.hasher, history.in_force())
    # A keep can be changed, row by row.
    earlier = in_review(contents.collections, history.hasher, history.in_force(), kept=True)
    changed = {
        r: doubt._replace(ruling=doubt.ruling._replace(group="")) for r, doubt in earlier.items() if r.id in delete
    }
    asked = changed | asked
    decisions = decisions_on(for_reviewer(asked), delete, keep, "{} does not await review")
    decided = {r: by_reviewer(ruling, decisions[r.id]) for r, (ruling, _) in asked.items() if r.id in decisions}
    parents = {receipt for record in decided for receipt in asked[record].receipts}
    return decided, parents, [exact_mark(history.hasher, record.content) for record in changed]


def follow_up(
    session: Session,
    contents: Contents,
    history: History,
    decided: Rulings,
    parents: set[str],
    kind: str,
    rehearsal: audit.Baseline | None = None,
    **about: object,
) -> Callable[[], Receipt]:
    """Erase for earlier forgets. What this returns audits the result, and is called once that is committed."""
    erasures = [erasure for erasure in history.in_force() if erasure.receipt.id in parents]
    still_open = {r: ruling for r, (ruling, _) in in_review(contents.collections, session.hasher, erasures).items()}
    # What was kept earlier also keeps its row.
    earlier = in_review(contents.collections, session.hasher, erasures, kept=True)
    spared = {r: by_reviewer(ruling, "keep") for r, (ruling, _) in earlier.items() if r not in decided}
    decided = holding(contents, history).applied(decided, history.target_marks(parents))
    decided = {
        r: ruling for r, ruling in settled_rows(contents.collections, spared | decided).items() if r not in spared
    }
    kept = {record: ruling for record, ruling in decided.items() if ruling.reason is Reason.REVIEWER_KEPT}
    case = audit.Case("review", still_open | decided, session.retrieval, session.reader, kept)
    baseline = audit.ask_full_of_the_store(contents.graph, contents.collections, case, rehearsal)
    baseline.audit.inherit(history.receipts[parent].audit for parent in parents)
    baseline.audit.chain_left = any(ruling.group == CHAIN_GROUP for ruling in spared.values())
    baseline.audit.scope = contents.attached.scope()
    baseline.audit.effects = contents.attached.effects(list(actions_of(decided)))
    lineage = [e for e in history.in_force() if e.receipt.id in parents or parents.intersection(e.parents)]
    if (last := next((e for e in reversed(lineage) if not e.follows_up), None)) and last.is_unconfirmed:
        baseline.audit.doubt_the_name()
    requests = requests_of(erasure.receipt for erasure in lineage if not erasure.follows_up or erasure in erasures)
    receipt_id = recorder.record_review(
        contents.entries, session.hasher, history.matcher, decided, parents, kind, requests=requests, **about
    )
    set_aside(contents, session.hasher, decided, sorted(parents))
    refuse_held_cascades(baseline.audit.effects, holding(contents, history), history.target_marks(parents))
    erase(contents, decided)
    baseline.audit.note_held(contents.transaction.held.of_receipts(parents) if history.holds else ())
    audit.check_retention(contents.graph, contents.collections, baseline)
    baseline.audit.surviving_names = _names_left(contents, history, parents)
    return lambda: of_requests(conclude(session, receipt_id, baseline, contents, found=True), requests)


def _names_left(contents: Contents, history: History, parents: set[str]) -> list[str]:
    """A review finishes a forget, and so answers for the aliases which that forget left."""
    if all(history.receipts[parent].status not in (None, Status.RESIDUAL) for parent in parents):
        return []
    names, _ = returned_names(contents, Suppression(history, contents.graph), history.hasher)
    return sorted(name for name, erasures in names.items() if any(e.receipt.id in parents for e in erasures))
