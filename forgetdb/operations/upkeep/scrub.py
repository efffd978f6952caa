"""Removing erased bytes from disk, and recording which erasures that covered."""

from typing import NamedTuple

from forgetdb.data.records import ScrubReport, no_progress
from forgetdb.frozen.format2 import table_handle
from forgetdb.ledger import chain
from forgetdb.ledger.receipt_book import requests_of
from forgetdb.operations.session import Session
from forgetdb.operations.upkeep import index
from forgetdb.postgres import Transaction
from forgetdb.postgres.scrub.store import scrub_files
from forgetdb.support.english import plural
from forgetdb.tables.libraries import side_tables


class _Pending(NamedTuple):
    through: int
    covered: int
    passed_over: int
    """Erasures in attached tables that this scrub does not rewrite."""
    tables: dict[str, list[int]]
    """Those that it does, by their handles."""
    requests: list[str]


_NOTHING = _Pending(0, 0, 0, {}, [])


def _is_settled(transaction: Transaction, *, attached: bool) -> bool:
    """Whether nothing needs scrubbing. A long ledger takes longer to read than a small namespace to scrub."""
    return transaction.entries.ends_with_scrub() and not (
        attached and (transaction.catalog.attachments() or transaction.catalog.data_map())
    )


def _pending(session: Session, transaction: Transaction, *, attached: bool) -> _Pending:
    history, catalog = session.history(transaction), transaction.catalog
    mapped = mapping.tables if attached and (mapping := catalog.data_map()) else {}
    layouts = {label: entry.layout for label, entry in mapped.items() if entry.personal}
    layouts |= {attachment.table: attachment.layout for attachment in catalog.attachments()} if attached else {}
    tables = {
        table_handle(history.hasher, label): [
            each.oid for each in (relation, *side_tables(catalog, relation, layouts[label]))
        ]
        for label, relation in catalog.described(list(layouts)).items()
    }
    waiting = [receipt for receipt in history.receipts.values() if receipt.scrubbed is False]
    covered = [receipt for receipt in waiting if history.book.tables.get(receipt.id, set()) <= tables.keys()]
    return _Pending(history.head.position, len(covered), len(waiting) - len(covered), tables, requests_of(covered))


def scrub(session: Session, wait: float, *, attached: bool) -> ScrubReport:
    """Clears erased bytes from disk. The WAL is shared, so every namespace is covered, and each gets a receipt."""
    database = session.database
    pending: dict[str, _Pending] = {}
    for namespace in database.namespaces():
        with database.snapshot(namespace) as transaction:
            is_spared = namespace != session.namespace and _is_settled(transaction, attached=attached)
            pending[namespace] = _NOTHING if is_spared else _pending(session, transaction, attached=attached)
    with session.read() as contents:
        tables = [table for collection in contents.collections.members for table in collection.tables]
    oids = [oid for each in pending.values() for table in each.tables.values() for oid in table]
    erasing = [name for name, each in pending.items() if each.covered or each.passed_over or name == session.namespace]
    # A large namespace from an earlier release moves into segments of its own here.
    for namespace in pending:
        index.build_missing(database, namespace, no_progress)
    blockers, warnings = scrub_files(database, tables, wait, erasing, oids)
    for namespace, each in pending.items():
        if each.covered and not blockers:
            with database.write(namespace) as transaction:
                hasher = session.key.hasher(namespace)
                chain.append(
                    transaction.entries,
                    hasher,
                    "scrub",
                    through=each.through,
                    tables=sorted(each.tables),
                    requests=each.requests,
                )
    own = pending.get(session.namespace, _NOTHING)
    if own.passed_over:
        how = "attach them again" if attached else "scrub with attached=True (--attached)"
        warnings.insert(0, f"the application's tables keep the bytes of {plural(own.passed_over, 'erasure')}; {how}")
    return ScrubReport(tuple(blockers), tuple(warnings), 0 if blockers else own.covered)
