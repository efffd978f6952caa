"""Deciding on the records that are in doubt."""

from collections.abc import Sequence

from forgetdb import audit
from forgetdb.errors import InvalidInput
from forgetdb.ledger import recorder
from forgetdb.ledger.doubts import for_reviewer, in_review
from forgetdb.ledger.history import History
from forgetdb.ledger.suppression import Suppression
from forgetdb.operations.forget import conclude, erase
from forgetdb.operations.scan import returned_names
from forgetdb.operations.session import Contents, Session
from forgetdb.planning.context import with_context
from forgetdb.planning.items import Shown, by_reviewer, decisions_on
from forgetdb.planning.row_rule import settled_rows
from forgetdb.planning.rulings import actions_of
from forgetdb.planning.texts import with_surroundings
from forgetdb.receipt import Receipt
from forgetdb.records import Ref
from forgetdb.status import Status


def open_items(session: Session) -> list[Shown]:
    with session.consult() as (contents, history):
        asked = in_review(contents.collections, session.hasher, history.in_force())
        rulings = with_context(contents.graph, {record: ruling for record, (ruling, _) in asked.items()})
        rulings = with_surroundings(rulings, contents.collections.texts(rulings))
        return for_reviewer({record: asked[record]._replace(ruling=ruling) for record, ruling in rulings.items()})


def decide(session: Session, delete: Sequence[Ref], keep: Sequence[Ref]) -> Receipt:
    if not delete and not keep:
        raise InvalidInput("give the ids of the rows to delete or keep")
    session.database.confirm()
    with session.write() as (contents, history):
        asked = in_review(contents.collections, session.hasher, history.in_force())
        decisions = decisions_on(for_reviewer(asked), delete, keep, "{} does not await review")
        decided = {r: by_reviewer(ruling, decisions[r.id]) for r, (ruling, _) in asked.items() if r.id in decisions}
        parents = {receipt for record in decided for receipt in asked[record].receipts}
        still_open = {record: ruling for record, (ruling, receipts) in asked.items() if parents.intersection(receipts)}
        kept = {record: ruling for record, ruling in decided.items() if ruling.decision == "keep"}
        # What was kept earlier also keeps its row.
        spared = {
            r: by_reviewer(ruling, "keep")
            for r, (ruling, _) in in_review(contents.collections, session.hasher, history.in_force(), kept=True).items()
            if getattr(r, "part", None)
        }
        settled = settled_rows(contents.collections, spared | decided)
        decided = {record: ruling for record, ruling in settled.items() if record not in spared}
        case = audit.Case("review", still_open | decided, session.retrieval, session.reader, kept)
        baseline = audit.ask_full(contents.graph, contents.collections, case)
        baseline.audit.inherit(history.receipts[parent].audit for parent in parents)
        baseline.audit.scope = contents.attached.scope()
        baseline.audit.effects = contents.attached.effects(list(actions_of(decided)))
        forgets = [
            erasure
            for erasure in history.in_force()
            if erasure.receipt.id in parents or parents.intersection(erasure.parents)
        ]
        if (last := next((e for e in reversed(forgets) if e.receipt.kind != "review"), None)) and last.is_unconfirmed:
            baseline.audit.doubt_the_name()
        receipt_id = recorder.record_review(contents.entries, session.hasher, history.matcher, decided, parents)
        erase(contents, decided)
        audit.check_retention(contents.graph, contents.collections, baseline)
        baseline.audit.surviving_names = _names_left(contents, history, parents)
    return conclude(session, receipt_id, baseline, contents, found=True)


def _names_left(contents: Contents, history: History, parents: set[str]) -> list[str]:
    """A review finishes a forget, and so answers for the aliases which that forget left."""
    if all(history.receipts[parent].status not in (None, Status.RESIDUAL) for parent in parents):
        return []
    names, _ = returned_names(contents, Suppression(history, contents.graph), history.hasher)
    return sorted(name for name, erasures in names.items() if any(e.receipt.id in parents for e in erasures))
