"""Lifting a suppression."""

from forgetdb.ledger import chain
from forgetdb.ledger.receipt_book import StoredReceipt, requests_of
from forgetdb.operations.session import Session
from forgetdb.support.errors import InvalidInput


def allow(session: Session, name: str | None, source: str | None, by: str) -> StoredReceipt:
    with session.write() as (contents, history):
        erasures = history.of_source(source) if source else history.of_names([name or ""])
        lifts = {erasure.receipt.id for erasure in erasures}
        if not lifts:
            raise InvalidInput(f"no suppression is on record for that {'source' if source else 'name'}")
        lifts |= {
            erasure.receipt.id
            for erasure in history.in_force()
            if erasure.follows_up and lifts.issuperset(erasure.parents)
        }
        receipt_id = chain.append(
            contents.entries,
            session.hasher,
            "allow",
            lifts=sorted(lifts),
            by=by,
            requests=requests_of(e.receipt for e in erasures),
        )
    return session.receipts()[receipt_id]
