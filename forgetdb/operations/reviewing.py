"""Deciding on the rows that forgets left in doubt."""

from collections.abc import Collection

from forgetdb import audit
from forgetdb.closure import Item, Plan, Request, Target
from forgetdb.closure.plans import decisions_by_id
from forgetdb.errors import InvalidInput
from forgetdb.ledger import recording
from forgetdb.ledger.reviews import ReviewItem, questioned
from forgetdb.operations.forgetting import conclude, erase
from forgetdb.operations.session import Session
from forgetdb.reasons import Reason
from forgetdb.receipt import Receipt

# A review has no name to go on: the ledger kept only hashes of it.
_NAMELESS = Request(entity="?")


def open_items(session: Session) -> list[ReviewItem]:
    with session.consult() as (retriever, history):
        return questioned(retriever.transaction, session.hasher, history.in_force())


def decide(session: Session, delete: Collection[int], keep: Collection[int]) -> Receipt:
    if not delete and not keep:
        raise InvalidInput("give the ids of the rows to delete or keep")
    decisions = decisions_by_id(delete, keep)
    session.database.confirm()
    with session.write() as (retriever, history):
        transaction = retriever.transaction
        items = {item.id: item for item in questioned(transaction, session.hasher, history.in_force())}
        if unknown := decisions.keys() - items.keys():
            raise InvalidInput(f"row {min(unknown)} does not await review")
        decided = {row_id: items.pop(row_id) for row_id in decisions}
        parents = {receipt for item in decided.values() for receipt in item.receipts}
        plan = Plan(_NAMELESS, review=[item for item in items.values() if parents.intersection(item.receipts)])
        for item in decided.values():
            if decisions[item.id] == "delete":
                plan.place(Item.of(item, Reason.REVIEWER_DELETED, labels=item.labels), "delete")
            else:
                plan.place(Item.of(item, Reason.REVIEWER_KEPT, labels=item.labels), "keep")
        case = audit.Case("review", Target(_NAMELESS, ()), plan, session.retrieval, session.reader, plan.kept)
        baseline = audit.ask_full(retriever, case)
        baseline.audit.inherit(history.receipts[parent].audit for parent in parents)
        erased = [*plan.delete, *plan.unlabel]
        erase(transaction, erased)
        audit.check_retention(retriever, baseline)
        receipt_id = recording.record_review(transaction, session.hasher, history.matcher, erased, plan.kept, parents)
    return conclude(session, receipt_id, baseline, retriever.embeddings, found=True)
