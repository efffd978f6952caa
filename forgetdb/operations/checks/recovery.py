"""Carrying erasures over a restore: exporting the ledger, and erasing again from its hashes alone."""

import json
from collections.abc import Iterable
from dataclasses import dataclass, field
from datetime import datetime
from functools import cache
from pathlib import Path

from forgetdb.collections.passages import NAME, records_of
from forgetdb.data.reasons import Reason
from forgetdb.data.records import Alias, Head, Progress, Registration, Sealed
from forgetdb.formats import ledger_file
from forgetdb.frozen.format3 import VERSION
from forgetdb.ledger import chain
from forgetdb.ledger.history import Erasure, History
from forgetdb.ledger.receipt_book import shares_of
from forgetdb.ledger.recorder import changes_by, record_doubts
from forgetdb.operations.checks.changes import FullCheck, last_full_check, note_full_check
from forgetdb.operations.checks.scan import Scan, scan
from forgetdb.operations.erasure.holds import erase_due
from forgetdb.operations.erasure.steps import as_held, as_rows, erase, holding
from forgetdb.operations.session import Contents, Session
from forgetdb.operations.upkeep import index
from forgetdb.planning.rulings import Ruling, Rulings, removal
from forgetdb.postgres.content.queries import PASSAGES, TRIPLETS
from forgetdb.postgres.locks import until_unlocked
from forgetdb.support.errors import BrokenLedger, InvalidInput, WrongKey


@dataclass(frozen=True, slots=True)
class ApplyReport:
    adopted: int
    """Entries of the file that the store's chain lacked."""
    deleted: int
    unlabelled: int
    aliases: int
    receipt: str | None
    review: int = 0
    """Records that may restore something erased, and were put to review."""
    registrations: int = 0
    excerpts: int = 0
    """How many of `deleted` were in passages or attached tables."""
    held: int = 0
    """Records that a hold keeps."""
    released: int = 0
    """Records that were erased because their hold had ended."""
    requests: dict[str, int] = field(default_factory=dict)
    """How many records were erased again for each request."""
    changed_since: datetime | None = None
    """If only what was written since the last full check was read: when that began."""


def export_ledger(session: Session, path: Path) -> Head:
    with session.snapshot() as contents:
        history = session.history(contents.transaction)
        if history.faults:
            raise BrokenLedger(f"the ledger is not whole: {history.faults[0]}")
        ledger_file.write(path, _owner(session), history.head, contents.transaction.entries.after(0))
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
        if chain.version_of(json.loads(entry.body)) > VERSION:
            raise BrokenLedger("the ledger file was written by a newer forgetdb; upgrade this one")
        previous = Head(entry.position, entry.hash)
    if previous != head:
        raise BrokenLedger("the ledger file is cut short")
    return entries


def apply_ledger(session: Session, path: Path | None, progress: Progress, *, only_changes: bool = False) -> ApplyReport:
    """Adopts a file's entries, if one is given, and erases again whatever matches the ledger."""
    entries = _checked(session, path) if path else []
    return until_unlocked(lambda: _apply(session, entries, progress, only_changes=only_changes and not path))


def _apply(session: Session, entries: list[Sealed], progress: Progress, *, only_changes: bool) -> ApplyReport:
    with session.write() as (contents, _):
        transaction, hasher = contents.transaction, session.hasher
        present = {entry.body for entry in transaction.entries.after(0)} if entries else set()
        # Where the store's chain is an older state of the file's, this rebuilds the very same hashes.
        missing = [entry.body for entry in entries if entry.body not in present]
        for body in missing:
            chain.append_text(contents.entries, hasher, body)
        history = session.history(transaction)
        this, last = FullCheck.beginning(contents, history), only_changes and last_full_check(contents, history)
        basis = last if isinstance(last, FullCheck) else None
        found = scan(contents, history, progress, lifted=True, since=basis.mark if basis else None)
        is_clean = found.is_clean
        rulings, declarations, registrations = _still_erased(contents, found)
        drops = [datetime.fromisoformat(body["time"]) for body in map(json.loads, missing) if body["kind"] == "drop"]
        if drops:
            dropped = transaction.rows.by_ids(transaction.rows.added_before(max(drops)))
            passages = transaction.passages.by_ids(transaction.passages.added_before(max(drops)))
            rulings |= dict.fromkeys((*dropped, *records_of(passages)), Ruling("delete", Reason.RESTORED))
            declarations = list(dict.fromkeys(declarations + transaction.names.declarations(max(drops))))
            registrations = list(dict.fromkeys(registrations + transaction.entities.added_before(max(drops))))
        rulings = _settled(contents, found, rulings)
        rulings = _with_holds(contents, history, found, rulings)
        erase(contents, rulings, holding(contents, history), None, declarations, registrations)
        changed = changes_by(rulings)
        against = {r.id: [erasure.receipt.id for erasure in found.returned.get(r, ())] for r in rulings}
        shares = shares_of(history.receipts, against)
        receipt = (
            chain.append(contents.entries, hasher, "reapply", **changed, requests=list(shares), shares=shares)
            if rulings or declarations or registrations
            else None
        )
        deleted_refs = set(changed["deleted"])
        doubtful = {
            record: {erasure: ruling for erasure, ruling in objections.items() if not erasure.receipt.lifted}
            for record, objections in found.doubtful.items()
            if record.id not in deleted_refs
        }
        review = record_doubts(contents.entries, hasher, doubtful)
        following = erase_due(session, contents, session.history(transaction), None) if history.holds else None
    if is_clean and not basis:
        note_full_check(session, history, this)
    ended = following() if following else None
    gone = set(changed["deleted"]) - set(changed["held"])
    return ApplyReport(
        adopted=len(missing),
        deleted=len(gone),
        unlabelled=len(changed["unlabelled"]),
        aliases=len(declarations),
        receipt=receipt or (ended.id if ended else None),
        review=review,
        registrations=len(registrations),
        excerpts=sum(isinstance(ref, str) for ref in gone),
        held=len(changed["held"]) + len(found.held),
        released=len(ended.deleted) + len(ended.excerpts) if ended else 0,
        requests={request: len(refs) for request, refs in shares.items()},
        changed_since=basis.time if basis else None,
    )


def _with_holds(contents: Contents, history: History, found: Scan, rulings: Rulings) -> Rulings:
    """Sets aside what a restore has put back under a hold, and does not erase it."""
    holds, hasher = holding(contents, history), history.hasher
    held, rulings = [], dict(rulings)
    for record, against in (found.returned | found.held).items() if holds.holds else ():
        receipts = [erasure.receipt.id for erasure in against]
        if record in rulings:
            rulings |= holds.applied({record: rulings[record]}, history.target_marks(receipts))
        if record in found.held or (record in rulings and rulings[record].holds):
            held.append(as_held(hasher, record, receipts, next(iter(against.values()))))
    for registration, erasures in found.registrations.items() if holds.holds else ():
        receipts = [erasure.receipt.id for erasure in erasures]
        if holds.on_all_of(history.target_marks(receipts)):
            held += [as_held(hasher, row, receipts) for row in as_rows((), [registration])]
    if held:
        contents.transaction.held.put(held)
    return rulings


def _settled(contents: Contents, found: Scan, rulings: Rulings) -> Rulings:
    """Decides how each record goes. One that cannot go alone joins the doubtful ones."""
    doubts = {r: next(iter(against.values())) for r, against in found.doubtful.items() if r.holder}
    settled = contents.own_rules.settle(doubts | rulings)
    for record, ruling in settled.items():
        if ruling.decision == "review":
            found.doubtful[record] = dict.fromkeys(found.doubtful.get(record) or found.returned[record], ruling)
    return {record: ruling for record, ruling in settled.items() if ruling.decision != "review"}


def _still_erased(contents: Contents, found: Scan) -> tuple[Rulings, list[Alias], list[Registration]]:
    """Picks what to erase. A lifted erasure still holds for what was stored before: `allow` brings nothing back."""

    def lifted(erasures: Iterable[Erasure]) -> datetime | None:
        times = [erasure.receipt.lifted for erasure in erasures]
        return None if None in times else max(time for time in times if time)

    rulings = {
        record: removal(objections.values()) or next(iter(objections.values()))
        for record, objections in found.returned.items()
        if not (until := lifted(objections)) or contents.collections.stored_before(until, [record.id])
    }
    declarations = [
        declaration
        for declaration in found.declarations
        if not (until := lifted(e for name in declaration[:2] for e in found.names.get(name, ())))
        or declaration in contents.transaction.names.declarations(until)
    ]
    older = cache(lambda moment: set(contents.transaction.entities.added_before(moment)))
    registrations = [
        r for r, erasures in found.registrations.items() if not (until := lifted(erasures)) or r in older(until)
    ]
    return rulings, declarations, registrations


def drop_namespace(session: Session) -> int:
    """Empties the namespace. The ledger stays, so that suppression goes on and a restore can be emptied again."""
    with session.write() as (contents, history):
        if holding(contents, history).holds:
            raise InvalidInput("the namespace has a hold in force; release it first")
        transaction = contents.transaction
        deleted = transaction.rows.added_before(transaction.entries.now())
        passages = [f"{NAME}:{id_}" for id_ in transaction.passages.added_before(transaction.entries.now())]
        transaction.erase_all()
        chain.append(contents.entries, session.hasher, "drop", deleted=[*deleted, *passages])
        sizes = {tables: transaction.indexes_of(tables).size for tables in (TRIPLETS, PASSAGES)}
    for tables, size in sizes.items():
        for table in (tables.vectors, tables.text) if size.has_graph or size.has_trigrams else ():
            index.drop(session.database, session.namespace, table)
    return len(deleted)
