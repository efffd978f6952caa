"""The steps that every erasure shares: holds, the delete itself, and the audit after it."""

from collections.abc import Iterable, Sequence, Set
from datetime import UTC, datetime

from forgetdb import audit
from forgetdb.audit.receipt import Receipt
from forgetdb.data.records import Alias, HeldRecord, Record, Registration, Row
from forgetdb.frozen.format1 import Digest, exact_mark
from forgetdb.ledger import recorder
from forgetdb.ledger.history import History
from forgetdb.ledger.holds import Holding
from forgetdb.ledger.receipt_book import UNREFERENCED
from forgetdb.operations.contents import alias
from forgetdb.operations.session import Contents, Session
from forgetdb.planning.items import as_records
from forgetdb.planning.own_rules import OwnRules
from forgetdb.planning.rulings import Ruling, Rulings
from forgetdb.support.errors import ForgetDBError

ALIAS_RELATION = "declared alias"


def holding(contents: Contents, history: History) -> Holding:
    now = contents.entries.now() if history.holds else datetime.now(UTC)  # spares most forgets a query
    return Holding(history.holds.values(), now, history.hasher, contents.graph, contents.own_rules)


def as_rows(declarations: Iterable[Alias], registrations: Iterable[Registration]) -> list[Row]:
    """Turns aliases and registrations into triplets, as they are exported and as a hold keeps them."""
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


def settled(own_rules: OwnRules, rulings: Rulings, holds: Holding, target: Set[str]) -> Rulings:
    """Works out what follows from the decisions: what else goes, what is held, and how each record goes."""
    return own_rules.settle(holds.applied(own_rules.with_dependants(as_records(rulings)), target))


def erase(
    contents: Contents,
    rulings: Rulings,
    holds: Holding,
    target: Set[str] | None,
    declarations: Sequence[Alias] = (),
    registrations: Sequence[Registration] = (),
) -> dict[str, int]:
    """Carries out the rulings. Returns how many records went along with them, by where those were."""
    contents.transaction.entities.remove(registrations)
    alias.retract(contents.transaction, declarations)
    return dict(contents.own_rules.carry_out(contents.collections, rulings, holds, target))


def conclude(session: Session, receipt_id: str, baseline: audit.Baseline, written: Contents, *, found: bool) -> Receipt:
    """Replay and record. The delete is committed, so from here on a failure is an outcome and not an error."""
    rulings, findings = baseline.case.rulings, baseline.audit
    doubtful = any(ruling.decision == "review" for ruling in rulings.values())
    try:
        with session.snapshot(written) as contents:
            audit.replay(contents.graph, contents.collections, baseline)
            contents.own_rules.confirm(baseline)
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
