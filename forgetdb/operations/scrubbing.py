"""Removing erased bytes from disk, and recording which erasures that covered."""

from forgetdb.ledger import chain
from forgetdb.operations.session import Session
from forgetdb.records import ScrubReport
from forgetdb.store.scrub import scrub_files


def scrub(session: Session, wait: float) -> ScrubReport:
    """Tables are shared, so a scrub covers the erasures of every namespace, and each gets a receipt."""
    database = session.database
    pending: dict[str, tuple[int, int]] = {}
    for namespace in database.namespaces():
        with database.snapshot(namespace) as transaction:
            history = session.history(transaction)
        if count := sum(receipt.scrubbed is False for receipt in history.receipts.values()):
            pending[namespace] = history.head.position, count
    blockers, warnings = scrub_files(database, wait)
    if blockers:
        return ScrubReport(tuple(blockers), tuple(warnings))
    for namespace, (position, _) in pending.items():
        with database.write(namespace) as transaction:
            chain.append(transaction, session.key.hasher(namespace), "scrub", through=position)
    return ScrubReport((), tuple(warnings), pending.get(session.namespace, (0, 0))[1])
