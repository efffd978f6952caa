"""Placing and releasing holds, and erasing what they no longer keep."""

from collections.abc import Callable, Collection, Sequence
from dataclasses import replace
from datetime import datetime
from functools import cache

from forgetdb.audit.receipt import Receipt
from forgetdb.data.reasons import Reason
from forgetdb.data.records import HeldRecord, Record, Ref, no_progress, only_triplets
from forgetdb.data.status import Status
from forgetdb.frozen.format1 import exact_mark, source_mark, source_term
from forgetdb.frozen.format2 import held_relation_mark
from forgetdb.identity.requests import Request
from forgetdb.identity.targets import resolve
from forgetdb.ledger import chain
from forgetdb.ledger.history import History
from forgetdb.ledger.holds import Hold, Holding
from forgetdb.ledger.origins import WITHHELD, gives_away, refuse_if_naming
from forgetdb.ledger.receipt_book import requests_of
from forgetdb.operations.checks.scan import scan
from forgetdb.operations.erasure.plan import marks_on, target_of
from forgetdb.operations.erasure.review import follow_up
from forgetdb.operations.erasure.steps import holding
from forgetdb.operations.session import Contents, Session
from forgetdb.planning import closures
from forgetdb.planning.items import Excerpt, as_records, shown
from forgetdb.planning.marks import Marks
from forgetdb.planning.rulings import Ruling, Rulings, removal
from forgetdb.postgres.locks import until_unlocked
from forgetdb.support.errors import InvalidInput

_BY_NAME_OR_OWNER = (Reason.OWN_FACT, Reason.POINTS_TO, Reason.MENTIONS, Reason.OWNED)


def keeping(holds: Holding, history: History, records: Sequence[HeldRecord]) -> dict[HeldRecord, tuple[str, ...]]:
    """Lists the holds on each record. One with none is due to be erased. Those of withdrawn forgets are left out."""
    marks = cache(history.target_marks)
    return {
        held: holds.on(held.record, marks(held.receipts), held.holds)
        for held in records
        if not all(id_ in history.receipts and history.receipts[id_].withdrawn for id_ in held.receipts)
    }


def place(
    session: Session,
    entity: str | None,
    relation: str | None,
    source: str | None,
    reason: str,
    until: datetime | None,
    by: str,
) -> Hold:
    with session.write() as (contents, history):
        hasher, graph, now = session.hasher, contents.graph, contents.entries.now()
        if until and until <= now:
            raise InvalidInput("the hold's end has already passed")
        on: dict[str, list[str]] = {}
        secrets = [source] if source else []
        stored: Sequence[Record] = ()
        if source:
            on["source"] = [source_mark(hasher, source)]
            stored = contents.collections.candidates([[source_term(source)]])
        if relation:
            wordings = graph.names.referent("relation", relation).names
            on["relation"] = sorted({held_relation_mark(hasher, wording) for wording in (relation, *wordings)})
            stored = stored if source else graph.rows.with_relations(wordings)
        known_by = Marks()
        if entity:
            target = target_of(contents, Request(entity), hasher)
            on["entity"] = sorted(marks_on(target))
            secrets += [entity, *target.subjects, *target.identifiers, *target.shared]
            plan = closures.plan(graph, contents.collections, contents.own_rules, target)
            # What may be theirs is kept too: it can be erased later, and cannot be brought back.
            both = (planned := as_records(plan.rulings()), contents.own_rules.settle(planned))
            theirs = {record: ruling for rulings in both for record, ruling in rulings.items() if ruling.may_remove}
            stored, known_by.names = list(theirs), set(plan.known.patterns(hasher, partial=False))
            known_by.rows = {exact_mark(hasher, r.content) for r in theirs if theirs[r].reason not in _BY_NAME_OR_OWNER}
        # A source's own words, such as "invoices", may well be the reason for holding it.
        refuse_if_naming(reason, "reason", secrets[bool(source) :], history)
        by = WITHHELD if gives_away(by, secrets) else by
        id_ = chain.append(
            contents.entries,
            hasher,
            "hold",
            on=on,
            known_by=known_by.to_json(),
            attached=contents.tables.attached.labels,
            reason=reason,
            until=until and until.isoformat(),
            by=by,
        )
        hold = Hold(id_, reason, now, until, by, on=list(on), marks=on, known_by=known_by)
        alone = Holding([hold], now, hasher, graph, contents.own_rules)
        hold.records = sum(bool(alone.on(record, set(on.get("entity", ())))) for record in stored)
        if list(on) == ["relation"]:
            hold.records += contents.tables.held.count_rows(hold)
        hold.records += sum(map(bool, keeping(alone, history, contents.transaction.held.all()).values()))
    return hold


def counted(contents: Contents, history: History, records: Sequence[HeldRecord]) -> list[Hold]:
    """Every hold, with how many of these records it keeps, or kept until it ended."""
    holds = {id_: replace(hold, records=0, due=0, requests={}) for id_, hold in history.holds.items()}
    for held, ids in keeping(holding(contents, history), history, records).items():
        for hold in (holds[id_] for id_ in ids or held.holds if id_ in holds):
            hold.records, hold.due = hold.records + bool(ids), hold.due + (not ids)
            for request in requests_of(history.receipts[id_] for id_ in held.receipts):
                hold.requests[request] = hold.requests.get(request, 0) + 1
    return list(holds.values())


def listed(session: Session, entity: str | None) -> list[Hold]:
    with session.consult() as (contents, history):
        holds = counted(contents, history, contents.transaction.held.all())
        if entity is None:
            return holds
        marks = marks_on(resolve(contents.graph, Request(entity), session.hasher))
        return [hold for hold in holds if not marks.isdisjoint(hold.marks.get("entity", ()))]


def release(session: Session, hold_id: str | None, by: str) -> Receipt | None:
    """Releases a hold and erases what it kept. That is one transaction, so neither happens without the other."""
    session.database.confirm()
    return until_unlocked(lambda: _release(session, hold_id, by))


def _release(session: Session, hold_id: str | None, by: str) -> Receipt | None:
    with session.write() as (contents, history):
        holds = holding(contents, history)
        if hold_id is not None:
            hold = _called(history, hold_id)
            if hold.on == ["table"] and not hold.released:
                raise InvalidInput('the data map placed this hold; change its erase = "keep" there, and apply it again')
            kept = (
                held for held, ids in keeping(holds, history, contents.transaction.held.all()).items() if hold.id in ids
            )
            requests = requests_of(history.receipts[id_] for held in kept for id_ in held.receipts)
            if not hold.released:
                chain.append(contents.entries, session.hasher, "release", hold=hold.id, by=by, requests=requests)
            history = session.history(contents.transaction)
        following = erase_due(session, contents, history, by)
    return following() if following else None


def _called(history: History, hold_id: str) -> Hold:
    found = [hold for hold in history.holds.values() if hold.id.startswith(hold_id.strip().lower())]
    if len(found) != 1:
        raise InvalidInput(f"{'several holds have' if found else 'no hold has'} that id; `holds` lists them")
    return found[0]


def erase_due(
    session: Session, contents: Contents, history: History, by: str | None, only: Collection[str] | None = None
) -> Callable[[], Receipt] | None:
    """Erases what no hold keeps any more, for all forgets or `only` some. What it returns audits that."""
    table = contents.transaction.held
    waiting = [] if not history.holds else table.all() if only is None else table.of_receipts(only)
    due = [held for held, ids in keeping(holding(contents, history), history, waiting).items() if not ids]
    if not due:
        return None
    parents = {id_ for held in due for id_ in held.receipts if not history.receipts[id_].withdrawn}
    table.delete(due)
    aside = [held.record for held in due if not held.is_in_place]
    waiting_for = {held.record.id: held.receipts for held in due if held.record.id}
    rulings = _still_in_place(contents, history, [held for held in due if held.is_in_place], parents, waiting_for)
    purged = [record.id for record in aside if record.id]
    following = follow_up(session, contents, history, rulings, parents, waiting_for, "purge", by=by, purged=purged)

    def concluded() -> Receipt:
        receipt, ruling = following(), Ruling("delete", Reason.HOLD_ENDED)
        receipt.deleted += [record.triplet for record in only_triplets(aside) if record.id]
        receipt.excerpts += [item for record in aside if isinstance(item := shown(record, ruling), Excerpt)]
        return receipt

    return concluded


def _still_in_place(
    contents: Contents,
    history: History,
    due: Sequence[HeldRecord],
    parents: set[str],
    waiting_for: dict[Ref, tuple[str, ...]],
) -> Rulings:
    """Reads the application's tables again, since it may have changed the held rows or added to them.

    The forgets that each newly found record goes against are added to `waiting_for`.
    """
    if not due:
        return {}
    cuts = {held.record.id: held.cuts for held in due}
    rulings: Rulings = {r: Ruling("delete", Reason.HOLD_ENDED, cuts=cuts[r.id]) for r in contents.collections.get(cuts)}
    found = scan(contents, history, no_progress)
    for record, objections in (found.doubtful | found.returned).items():
        own = {erasure.receipt.id: ruling for erasure, ruling in objections.items() if erasure.receipt.id in parents}
        if own and record.is_in_place:
            first, removing = next(iter(own.values())), removal(own.values())
            if record not in rulings or first.labels or removing:
                rulings[record] = removing or first
            waiting_for.setdefault(record.id, tuple(own))
    contents.tables.held.refuse_if_out_of_sight(due, rulings)
    return rulings


def complete(session: Session, receipt: Receipt, by: str | None) -> Receipt:
    """The receipt of a forget that found held records; or, if some of those were due, that of their erasure."""

    def attempt() -> Callable[[], Receipt] | None:
        with session.write() as (contents, history):
            return erase_due(session, contents, history, by, [receipt.id, *history.erasures[receipt.id].parents])

    following = until_unlocked(attempt)
    purge = following() if following else receipt
    if purge is receipt or receipt.status is not Status.HELD:
        return receipt
    return replace(
        purge,
        deleted=receipt.deleted + purge.deleted,
        excerpts=receipt.excerpts + purge.excerpts,
        held=receipt.held,
        prose_model=receipt.prose_model,
        reviewed=receipt.reviewed,
    )
