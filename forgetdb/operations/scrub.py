"""Removing erased bytes from disk, and recording which erasures that covered."""

from forgetdb.ledger import chain
from forgetdb.operations import index
from forgetdb.operations.session import Session
from forgetdb.postgres.rewrite import scrub_files
from forgetdb.records import ScrubReport, no_progress


def scrub(session: Session, wait: float) -> ScrubReport:
    """Tables are shared, so a scrub covers the erasures of every namespace, and each gets a receipt."""
    database = session.database
    namespaces = database.namespaces()
    pending: dict[str, tuple[int, int]] = {}
    for namespace in namespaces:
        with database.snapshot(namespace) as transaction:
            history = session.history(transaction)
        if count := sum(receipt.scrubbed is False for receipt in history.receipts.values()):
            pending[namespace] = history.head.position, count
    with session.read() as contents:
        tables = [table for collection in contents.collections.members for table in collection.tables]
    try:
        blockers, warnings = scrub_files(database, tables, wait)
    finally:
        # The rewrite drops the large indexes, however it ends.
        for namespace in namespaces:
            index.build_missing(database, namespace, no_progress)
    for namespace, (position, _) in () if blockers else pending.items():
        with database.write(namespace) as transaction:
            chain.append(transaction.entries, session.key.hasher(namespace), "scrub", through=position)
    covered = 0 if blockers else pending.get(session.namespace, (0, 0))[1]
    return ScrubReport(tuple(blockers), tuple(warnings), covered)
