"""The steps that every erasure shares: holds, the delete itself, and the audit after it."""

from collections.abc import Callable, Iterable, Sequence, Set
from datetime import UTC, datetime

from forgetdb import audit
from forgetdb.audit import map_probes
from forgetdb.audit.receipt import Receipt
from forgetdb.data.attachments import Effect
from forgetdb.data.records import Alias, HeldRecord, Record, Registration, Row
from forgetdb.frozen.format1 import Digest, exact_mark
from forgetdb.ledger import recorder
from forgetdb.ledger.history import History
from forgetdb.ledger.holds import Holding
from forgetdb.ledger.receipt_book import UNREFERENCED
from forgetdb.operations.contents import alias
from forgetdb.operations.session import Contents, Session
from forgetdb.planning.items import as_records
from forgetdb.planning.rulings import Ruling, Rulings, actions_of
from forgetdb.planning.tables.cuts import settled_rows
from forgetdb.planning.tables.whole_rows import with_fates, with_owned_rows
from forgetdb.support.errors import ForgetDBError, TableError

ALIAS_RELATION = "declared alias"


def holding(contents: Contents, history: History) -> Holding:
    if not history.holds:
        return Holding((), datetime.now(UTC), history.hasher, contents.graph)
    holds = Holding(history.holds.values(), contents.entries.now(), history.hasher, contents.graph)
    holds.notice_missing_tables(
        contents.attached.labels, contents.transaction.held.tables_by_hold() if holds.holds else {}
    )
    return holds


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


def settled(contents: Contents, digest: Digest, rulings: Rulings, with_holds: Callable[[Rulings], Rulings]) -> Rulings:
    """What follows from the decisions: which further rows go, which are held, and which go whole."""
    held = with_holds(with_owned_rows(contents.mapped, as_records(rulings), digest))
    return with_fates(contents.mapped, settled_rows(contents.collections, held))


def erase(
    contents: Contents,
    is_held: Callable[[Record], object],
    rulings: Rulings,
    declarations: Sequence[Alias] = (),
    registrations: Sequence[Registration] = (),
) -> None:
    contents.transaction.entities.remove(registrations)
    alias.retract(contents.transaction, declarations)
    actions = list(actions_of(rulings))
    may_cascade = any(ruling.takes_row and not contents.mapped.recognises(r.id) for r, ruling in rulings.items())
    held = {each.record.id for each in contents.transaction.held.all() if each.is_in_place} if may_cascade else set()
    before = contents.collections.get(held - {action.record.id for action in actions})
    contents.collections.apply(actions)
    if len(contents.collections.get(record.id for record in before)) < len(before):
        raise TableError("a foreign key would delete rows that a hold keeps; hold the rows that they refer to as well")
    if contents.mapped.layout and actions:
        contents.mapped.finish([action.record.fields[-1][1] for action in actions], is_held)


def conclude(session: Session, receipt_id: str, baseline: audit.Baseline, written: Contents, *, found: bool) -> Receipt:
    """Replay and record. The delete is committed, so from here on a failure is an outcome and not an error."""
    rulings, findings = baseline.case.rulings, baseline.audit
    findings.cascaded = dict(written.attached.memory.deleted_along)
    doubtful = any(ruling.decision == "review" for ruling in rulings.values())
    try:
        with session.snapshot(written) as contents:
            audit.replay(contents.graph, contents.collections, baseline)
            map_probes.replay(contents.mapped, baseline.case.names if baseline.case.scope == "entity" else (), findings)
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
                findings.summary(baseline.case.deleted),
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
