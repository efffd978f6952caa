"""Finding requests and their receipts, and withdrawing one that was a mistake."""

import json
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from itertools import islice, product
from typing import Any, Literal, get_args

from forgetdb.data.records import Counts, Registration, Row, Sealed, no_progress, only_triplets
from forgetdb.data.status import Status
from forgetdb.frozen.format1 import name_mark
from forgetdb.frozen.format2 import id_mark
from forgetdb.ledger import chain
from forgetdb.ledger.doubts import for_reviewer, found_again, in_review
from forgetdb.ledger.history import History
from forgetdb.ledger.receipt_book import UNREFERENCED, ReceiptBook, StoredReceipt, requests_of
from forgetdb.ledger.request_status import ErasureRequest, Need, Outstanding, by_request, lineages, summed_up
from forgetdb.operations.contents import add
from forgetdb.operations.contents.alias import declare_in
from forgetdb.operations.erasure.holds import counted, keeping
from forgetdb.operations.erasure.review import in_context
from forgetdb.operations.erasure.steps import ALIAS_RELATION, holding
from forgetdb.operations.session import Contents, Session
from forgetdb.planning.marks import asked_mark
from forgetdb.postgres.content.entries import Entries
from forgetdb.support.errors import InvalidInput

_PAGE = 200
_NEWEST = 2**62
_SHORTEST_PREFIX = 8


def _book(
    session: Session, entries: Entries, before: int, most: int, texts: Sequence[str] | None
) -> list[StoredReceipt]:
    """One page, newest first. Only its own entries, and those that bear on them, leave the database."""
    page = entries.page(before, most, texts)
    ids = list(ReceiptBook.of(page, session.hasher).receipts)
    later = entries.bearing_on(page[-1][1].position, ids) if page else []
    receipts = ReceiptBook.of([*page, *later], session.hasher).receipts
    return [receipts[id_] for id_ in reversed(ids)]


def _matching(
    session: Session, entries: Entries, before: int, texts: Sequence[str] | None, size: int
) -> Iterable[StoredReceipt]:
    while page := _book(session, entries, before, size, texts):
        yield from page
        before = page[-1].position


def receipts(
    session: Session, reference: str | None, entity: str | None, before: int | None, limit: int | None
) -> list[StoredReceipt]:
    with session.database.snapshot(session.namespace) as transaction:
        entries, hasher = transaction.entries, session.hasher
        wanted = None if reference is None else {reference}
        if entity is not None:
            named = _matching(session, entries, _NEWEST, [id_mark(hasher, entity), name_mark(hasher, entity)], _PAGE)
            of_entity = set(requests_of(receipt for receipt in named if _is_of(session, entries, receipt, entity)))
            wanted = of_entity if wanted is None else wanted & of_entity
        if wanted is not None and not wanted:
            return []
        # Format 1's entries name no request, but do name the receipts that they follow.
        texts = None if wanted is None else [json.dumps(id_.removeprefix(UNREFERENCED))[1:-1] for id_ in wanted]
        found = _matching(session, entries, _NEWEST if before is None else before, texts, limit or _PAGE)
        own = (receipt for receipt in found if wanted is None or not wanted.isdisjoint(receipt.requests))
        return list(islice(own, limit))[::-1]


def _is_of(session: Session, entries: Entries, receipt: StoredReceipt, entity: str) -> bool:
    """Whether a receipt is of the entity. Its hash also stands in the entries of those who had it as a namesake."""
    alone = History(session.hasher)
    body = json.loads(next(entries.after(receipt.position - 1)).body)
    alone.add(Sealed(1, json.dumps(body | {"parents": []}), ""))
    return bool(alone.of_names([entity]))


def called(history: History, given: str) -> str | None:
    """The request with this reference, or that of the receipt whose id begins so."""
    requests, start = by_request(history), given.strip().removeprefix(UNREFERENCED)
    if given.strip() in requests:
        return given.strip()
    steps = (step for own in requests.values() for step in own)
    found = requests_of(r for r in steps if len(start) >= _SHORTEST_PREFIX and r.id.startswith(start))
    found = found or [id_ for id_ in requests if id_.casefold() == start.casefold()]
    if len(found) > 1:
        raise InvalidInput("that stands for several requests; give a reference as it was written")
    return next(iter(found), None)


def summaries(
    contents: Contents, history: History, ids: Iterable[str], *, detailed: bool = False, entity: str | None = None
) -> list[ErasureRequest]:
    """Sums up requests. With an `entity`, only its part in those that had several targets."""
    receipts = by_request(history)
    if entity is not None:
        named = set(history.of_names([entity], lifted=True))
        theirs = named | {e for e in history.erasures.values() if any(history.erasures[p] in named for p in e.parents)}
        receipts = {
            id_: [r for r in own if r.id not in history.erasures or history.erasures[r.id] in theirs]
            for id_, own in receipts.items()
        }
    own = {id_: {receipt.id for receipt in receipts[id_]} for id_ in ids}
    every = set[str]().union(*own.values())
    erasures = [erasure for erasure in history.in_force() if erasure.receipt.id in every]
    asked, kept = (
        in_review(contents.collections, history.hasher, erasures if wanted else (), kept=is_kept)
        for is_kept, wanted in ((False, True), (True, detailed))
    )
    doubts, spared, back = (
        _by_request(history, in_context(contents, each) if detailed else for_reviewer(each))
        for each in (asked, kept, found_again(contents.collections, history.hasher, erasures))
    )
    records = contents.transaction.held.of_receipts(every) if history.holds else []
    holds, held = keeping(holding(contents, history), history, records), _by_request(history, records)
    found = []
    for id_ in own:
        waiting, returned, kept_back = (
            [item for item in each[id_] if not own[id_].isdisjoint(item.receipts)] for each in (doubts, back, held)
        )
        # What a withdrawn forget had set aside stays there, and is not due.
        outstanding = Outstanding(waiting, returned, {each: holds.get(each, ("withdrawn",)) for each in kept_back})
        request = summed_up(id_, receipts[id_], history, outstanding)
        request.holds = [hold for hold in counted(contents, history, kept_back) if hold.requests] if kept_back else []
        request.kept = spared[id_]
        found.append(request)
    return found


def _by_request(history: History, items: Iterable[Any]) -> dict[str, list[Any]]:
    """Sorts records by the requests of their `receipts`."""
    found = defaultdict(list)
    for item in items:
        for request in requests_of(history.receipts[id_] for id_ in item.receipts):
            found[request].append(item)
    return found


def listed(
    session: Session, search: str | None, before: int | None, limit: int, status: Status | None, need: Need | None
) -> list[ErasureRequest]:
    with session.consult() as (contents, history):
        steps = [erasure.receipt for erasure in history.of_names([search], lifted=True)] if search else []
        steps += [
            f.step for f in history.failures.values() if search and f.target == asked_mark(history.hasher, search)
        ]
        named = set(requests_of(steps))
        ids = (
            id_
            for id_, receipts in reversed(by_request(history).items())
            if before is None or receipts[0].position < before
            if not search or id_ in named or search.strip().casefold() in id_.casefold()
        )
        found = summaries(contents, history, ids if status or need else islice(ids, limit))
    return [each for each in found if status in (None, each.status) and need in (None, *each.needs)][:limit]


def to_do(session: Session) -> dict[Need, int]:
    with session.consult() as (contents, history):
        counts = Counter(need for each in summaries(contents, history, by_request(history)) for need in each.needs)
    return {need: counts[need] for need in get_args(Need)}


def _known(history: History, given: str) -> str:
    if not (id_ := called(history, given)):
        raise InvalidInput("no request in this namespace has that reference or receipt; `requests` lists them")
    return id_


def one(session: Session, given: str) -> ErasureRequest:
    with session.consult() as (contents, history):
        return summaries(contents, history, [_known(history, given)], detailed=True)[0]


def withdraw(session: Session, given: str, entity: str | None, by: str) -> StoredReceipt:
    """Withdraws all of a request; or, given an entity or a receipt's id, the forgets of that one target."""
    with session.write() as (contents, history):
        id_ = _known(history, given)
        erasures = [history.erasures[r.id] for r in by_request(history)[id_] if r.id in history.erasures]
        chosen = [each for each in lineages(erasures) if any(e.receipt.id.startswith(given.strip()) for e in each)]
        if entity is not None:
            named = history.of_names([entity], lifted=True)
            if not (chosen := [each for each in lineages(erasures) if each[0] in named]):
                raise InvalidInput("that name is not one that the request was for")
        forgets = {
            e.receipt.id for each in chosen or [erasures] for e in each if not e.follows_up and not e.receipt.withdrawn
        }
        steps = by_request(history)[id_] if not chosen else []
        failed = [step.id for step in steps if step.id in history.failures and not history.failures[step.id].is_over]
        if not forgets and not failed:
            raise InvalidInput("that erasure is already withdrawn")
        mistaken = forgets | {id_ for id_, erasure in history.erasures.items() if erasure.receipt.withdrawn}
        for erasure in history.erasures.values():
            if erasure.follows_up and mistaken.issuperset(erasure.parents):
                mistaken.add(erasure.receipt.id)
        lifts = sorted(each for each in mistaken if not history.receipts[each].withdrawn)
        held = [each for each in contents.transaction.held.of_receipts(lifts) if mistaken.issuperset(each.receipts)]
        rows = only_triplets(each.record for each in held)
        about = {"by": by, "requests": [id_], "restored": len(rows)}
        receipt_id = chain.append(contents.entries, session.hasher, "withdraw", lifts=[*lifts, *failed], **about)
        _put_back(contents, session.history(contents.transaction), rows)
        contents.transaction.held.delete(each for each in held if each.is_in_place or each.record in rows)
    if rows:
        add.embed_missing(session, no_progress)
    return session.receipts()[receipt_id]


def _put_back(contents: Contents, history: History, rows: Sequence[Row]) -> None:
    """Stores held rows again. An alias or a registration is held as a row with no id."""
    contents.transaction.rows.insert([row for row in rows if row.id], Counts())
    declared = [row for row in rows if not row.id]
    kinds: tuple[Literal["name", "identifier"], ...] = ("name", "identifier")
    for row, kind in product(declared, kinds):
        if row.relation == f"registered {kind}":
            contents.transaction.entities.add(
                [Registration(row.subject, "id", row.subject), Registration(row.subject, kind, row.object)]
            )
    declare_in(
        contents, history, [("entity", row.subject, [row.object]) for row in declared if row.relation == ALIAS_RELATION]
    )
