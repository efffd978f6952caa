"""The steps that every erasure shares: holds, the delete itself, and the audit after it."""

from collections.abc import Callable, Iterable, Sequence, Set
from datetime import UTC, datetime

from forgetdb import audit
from forgetdb.attachments import Effect
from forgetdb.errors import ForgetDBError, TableError
from forgetdb.frozen.format1 import Digest, exact_mark
from forgetdb.ledger import recorder
from forgetdb.ledger.history import History
from forgetdb.ledger.holds import Holding
from forgetdb.ledger.receipt_book import UNREFERENCED
from forgetdb.operations import alias
from forgetdb.operations.session import Contents, Session
from forgetdb.planning.rulings import Ruling, Rulings, actions_of
from forgetdb.receipt import Receipt
from forgetdb.records import Alias, HeldRecord, Record, Registration, Row

ALIAS_RELATION = "declared alias"


def holding(contents: Contents, history: History) -> Holding:
    now = contents.entries.now() if history.holds else datetime.now(UTC)
    return Holding(history.holds.values(), now, history.hasher, contents.graph)


def as_rows(declarations: Iterable[Alias], registrations: Iterable[Registration]) -> list[Row]:
    """As they are exported, and as a hold keeps them."""
    return [
        *(Row(0, alias.name, ALIAS_RELATION, alias.alias) for alias in declarations),
        *(Row(0, r.entity, f"registered {r.kind}", r.text) for r in registrations if r.kind != "id"),
    ]


def as_held(digest: Digest, record: Record, receipts: Iterable[str], ruling: Ruling | None = None) -> HeldRecord:
    held = HeldRecord(exact_mark(digest, record.content), record, tuple(receipts))
    return held._replace(cuts=ruling.cuts, holds=ruling.holds) if ruling else held


def set_aside(contents: Contents, digest: Digest, rulings: Rulings, receipts: Sequence[str]) -> None:
    if held := [as_held(digest, record, receipts, ruling) for record, ruling in rulings.items() if ruling.holds]:
        contents.transaction.held.put(held)


def refuse_held_cascades(effects: Iterable[Effect], holds: Holding, target: Set[str] | None) -> None:
    for effect in effects:
        if effect.kind == "cascade" and effect.rows != 0 and holds.on_table(effect.name, target):
            raise TableError(
                f"a foreign key would delete rows that a hold keeps in {effect.name}; hold {effect.table} too"
            )


def erase(
    contents: Contents, rulings: Rulings, declarations: Sequence[Alias] = (), registrations: Sequence[Registration] = ()
) -> None:
    contents.transaction.entities.remove(registrations)
    alias.retract(contents.transaction, declarations)
    actions = list(actions_of(rulings))
    may_cascade = any(ruling.takes_row for ruling in rulings.values())
    held = {each.record.id for each in contents.transaction.held.all() if each.is_in_place} if may_cascade else set()
    before = contents.collections.get(held - {action.record.id for action in actions})
    contents.collections.apply(actions)
    if len(contents.collections.get(record.id for record in before)) < len(before):
        raise TableError("a foreign key would delete rows that a hold keeps; hold the rows that they refer to as well")


def rehearsed(session: Session, case_of: Callable[[Contents, History], audit.Case]) -> audit.Baseline | None:
    """A model is asked its FULL questions before the write lock is taken, so that no writer waits for it."""
    if not session.reader:
        return None
    with session.consult() as (contents, history):
        return audit.ask_full(contents.graph, contents.collections, case_of(contents, history))


def conclude(session: Session, receipt_id: str, baseline: audit.Baseline, written: Contents, *, found: bool) -> Receipt:
    """Replay and record. The delete is committed, so from here on a failure is an outcome and not an error."""
    rulings, findings = baseline.case.rulings, baseline.audit
    doubtful = any(ruling.decision == "review" for ruling in rulings.values())
    try:
        with session.snapshot(written) as contents:
            audit.replay(contents.graph, contents.collections, baseline)
    except ForgetDBError as error:
        findings.give_up(error)
    status = findings.verdict(found=found, in_review=doubtful)
    try:
        with session.write() as (contents, _):
            recorder.record_audit(
                contents.entries,
                session.hasher,
                receipt_id,
                status,
                findings.summary(),
                [*findings.possible, *findings.survivors],
                finished=findings.finished,
            )
    except ForgetDBError as error:
        findings.give_up(error)
        status = findings.verdict(found=found, in_review=doubtful)
    return Receipt.of(receipt_id, status, rulings, findings)


def of_requests(receipt: Receipt, requests: Sequence[str]) -> Receipt:
    receipt.requests = list(requests) or [UNREFERENCED + receipt.id]
    receipt.reference = next((request for request in requests if not request.startswith(UNREFERENCED)), None)
    return receipt
