"""Carrying erasures over a restore: exporting the ledger, and erasing again from its hashes alone."""

import json
from collections.abc import Iterable
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path

from forgetdb.closure import Item
from forgetdb.errors import BrokenLedger, WrongKey
from forgetdb.formats import ledger_file
from forgetdb.ledger import chain
from forgetdb.ledger.history import Erasure, History
from forgetdb.ledger.reviews import questioned
from forgetdb.ledger.suppression import Suppression
from forgetdb.operations import indexing
from forgetdb.operations.forgetting import erase
from forgetdb.operations.rereading import reread
from forgetdb.operations.session import Session
from forgetdb.reasons import Reason
from forgetdb.records import Alias, Head, Progress, Sealed
from forgetdb.store import Transaction


@dataclass(frozen=True, slots=True)
class ApplyReport:
    adopted: int
    """Entries of the file that the store's chain lacked."""
    deleted: int
    unlabelled: int
    aliases: int
    receipt: str | None


def export_ledger(session: Session, path: Path) -> Head:
    with session.snapshot() as retriever:
        history = session.history(retriever.transaction)
        if history.faults:
            raise BrokenLedger(f"the ledger is not whole: {history.faults[0]}")
        ledger_file.write(path, _owner(session), history.head, retriever.transaction.entries.after(0))
    return history.head


def _owner(session: Session) -> str:
    """Ties a file to one key and one namespace, and names neither."""
    return session.hasher("ledger")


def _checked(session: Session, path: Path) -> list[Sealed]:
    owner, head, entries = ledger_file.read(path)
    if owner != _owner(session):
        raise WrongKey("the ledger file was exported with another key or from another namespace")
    previous = Head(0, "")
    for entry in entries:
        if fault := chain.fault(session.hasher, previous, entry):
            raise BrokenLedger(f"the ledger file is not whole: {fault}")
        previous = Head(entry.position, entry.hash)
    if previous != head:
        raise BrokenLedger("the ledger file is cut short")
    return entries


def apply_ledger(session: Session, path: Path | None, progress: Progress) -> ApplyReport:
    """Without a file, erases again whatever matches the store's own ledger."""
    entries = _checked(session, path) if path else []
    with session.write() as (retriever, _):
        transaction, hasher = retriever.transaction, session.hasher
        present = {entry.body for entry in transaction.entries.after(0)}
        # Where the store's chain is an older state of the file's, this rebuilds the very same hashes.
        missing = [entry.body for entry in entries if entry.body not in present]
        for body in missing:
            chain.append_text(transaction, hasher, body)
        history = session.history(transaction)
        items, declarations = _returned(transaction, history, progress)
        drops = [datetime.fromisoformat(body["time"]) for body in map(json.loads, missing) if body["kind"] == "drop"]
        dropped = transaction.rows.added_before(max(drops)) if drops else []
        declarations = list(dict.fromkeys(declarations + (transaction.names.declarations(max(drops)) if drops else [])))
        erase(transaction, items, declarations)
        transaction.erase(dropped)
        deleted = sorted({*dropped, *(item.id for item in items if not item.labels)})
        unlabelled = sum(bool(item.labels) for item in items)
        changed = deleted or unlabelled or declarations
        receipt = chain.append(transaction, hasher, "reapply", deleted=deleted) if changed else None
    return ApplyReport(len(missing), len(deleted), unlabelled, len(declarations), receipt)


def _returned(transaction: Transaction, history: History, progress: Progress) -> tuple[list[Item], list[Alias]]:
    """A lifted erasure still holds for what was stored before it was lifted: `allow` brings no old fact back."""
    found = reread(transaction, Suppression(history, lifted=True), progress)
    doubtful = {
        item.id: set(item.receipts)
        for item in questioned(transaction, history.hasher, history.erasures.values())
        if item.reason is not Reason.SURVIVOR
    }

    def lifted(erasures: Iterable[Erasure]) -> datetime | None:
        times = [erasure.receipt.lifted for erasure in erasures]
        return None if None in times else max(time for time in times if time)

    items = []
    for item, erasures in found.rows.items():
        against = [erasure for erasure in erasures if erasure.receipt.id not in doubtful.get(item.id, ())]
        if against and (not (until := lifted(against)) or transaction.rows.added_before(until, [item.id])):
            items.append(item)
    declarations = [
        declaration
        for declaration in found.declarations
        if not (until := lifted(e for name in declaration[:2] for e in found.names.get(name, ())))
        or declaration in transaction.names.declarations(until)
    ]
    return items, declarations


def drop_namespace(session: Session) -> int:
    """The ledger stays, so that what was forgotten stays suppressed and a restored backup can be emptied again."""
    with session.write() as (retriever, _):
        transaction = retriever.transaction
        deleted = transaction.rows.added_before(transaction.entries.now())
        transaction.erase_all()
        chain.append(transaction, session.hasher, "drop", deleted=deleted)
        size = transaction.indexes.size
    if size.has_graph or size.has_trigrams:
        indexing.drop(session.database, session.namespace, "key_vectors")
        indexing.drop(session.database, session.namespace, "triplets")
    return len(deleted)
