"""A request: a forget with its repeats, reviews and scrub, and the one status that they come to."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from datetime import datetime

from forgetdb.ledger.history import Erasure, History
from forgetdb.ledger.holds import Hold
from forgetdb.ledger.receipt_book import UNREFERENCED, StoredReceipt
from forgetdb.planning.items import Shown
from forgetdb.reasons import Reason
from forgetdb.records import HeldRecord
from forgetdb.status import Status, standing_verdict

WORST_FIRST = (
    *(Status.RESIDUAL, Status.NEEDS_REVIEW, Status.MODEL_LEAK, Status.INCONCLUSIVE),
    *(Status.HELD, Status.VERIFIED, Status.NOT_FOUND, Status.WITHDRAWN),
)


@dataclass(slots=True)
class ErasureRequest:
    id: str
    """Its reference, or else "receipt:" and the id of its first receipt."""
    reference: str | None
    status: Status
    opened: datetime
    updated: datetime
    by: str | None
    triplets: int
    excerpts: int
    held: int
    still_served: int
    """Those of `held` that stand in attached tables."""
    scrubbed: bool
    unfinished: bool
    """An audit was interrupted. `verify(finish=True)` completes it."""
    suppressing: bool
    holds: list[Hold] = field(default_factory=list)
    receipts: list[StoredReceipt] = field(default_factory=list, repr=False)
    open_reviews: list[Shown] = field(default_factory=list, repr=False)
    kept: list[Shown] = field(default_factory=list, repr=False)
    """What a reviewer kept. `review(delete=)` changes that."""


def worst(statuses: Iterable[Status]) -> Status:
    return min(statuses, key=WORST_FIRST.index)


def by_request(history: History) -> dict[str, list[StoredReceipt]]:
    """Those with a forget, oldest first."""
    found: dict[str, list[StoredReceipt]] = defaultdict(list)
    for receipt in history.receipts.values():
        for request in receipt.requests:
            found[request].append(receipt)
    return {id_: receipts for id_, receipts in found.items() if receipts[0].id in history.erasures}


def lineages(erasures: Sequence[Erasure]) -> list[list[Erasure]]:
    """The forgets of each target, with what followed them up. One reference may cover several targets."""
    found: list[list[Erasure]] = []
    for erasure in erasures:
        earlier = [each for each in found if any(e.receipt.id in erasure.parents for e in each)]
        for lineage in earlier:
            lineage.append(erasure)
        if not earlier:
            found.append([erasure])
    return found


def _status(lineage: Sequence[Erasure], open_reviews: Sequence[Shown], held: Sequence[HeldRecord]) -> Status:
    standing = [erasure for erasure in lineage if not erasure.receipt.withdrawn]
    if all(erasure.follows_up for erasure in standing):
        return Status.WITHDRAWN
    ids, audits = {erasure.receipt.id for erasure in standing}, [erasure.receipt.audit or {} for erasure in standing]
    doubts = [item for item in open_reviews if not ids.isdisjoint(getattr(item, "receipts", ()))]
    last = standing[-1]
    found = [last.receipt.status or Status.INCONCLUSIVE]
    if found[0] in (Status.HELD, Status.NEEDS_REVIEW):
        found = [Status.VERIFIED]  # what is held or open now is counted below
    found += [Status.INCONCLUSIVE] * last.is_unconfirmed
    # A repeat cannot ask the first audit's questions again, and so cannot make good what those showed.
    found += filter(None, [standing_verdict(audits)])
    found += [Status.RESIDUAL for audit in audits if audit.get("stale_vectors")]
    found += [Status.INCONCLUSIVE for audit in audits if audit.get("retention_lost") or audit.get("text_lost")]
    found += [Status.INCONCLUSIVE for erasure in standing if not erasure.audited]
    found += [Status.RESIDUAL if item.reason is Reason.SURVIVOR else Status.NEEDS_REVIEW for item in doubts]
    found += [Status.HELD for record in held if not ids.isdisjoint(record.receipts)]
    found += [Status.VERIFIED for erasure in standing if erasure.receipt.found_anything]
    return worst(found)


def summed_up(
    id_: str,
    receipts: Sequence[StoredReceipt],
    history: History,
    open_reviews: Sequence[Shown],
    held: Sequence[HeldRecord],
) -> ErasureRequest:
    """`open_reviews` and `held` are the request's own."""
    erasures = [history.erasures[receipt.id] for receipt in receipts if receipt.id in history.erasures]
    return ErasureRequest(
        id=id_,
        reference=None if id_.startswith(UNREFERENCED) else id_,
        status=worst(_status(lineage, open_reviews, held) for lineage in lineages(erasures)),
        opened=receipts[0].time,
        updated=receipts[-1].time,
        by=receipts[0].by,
        triplets=sum(len(receipt.deleted_ids) for receipt in receipts),
        excerpts=sum(len(receipt.deleted_excerpts) for receipt in receipts),
        held=len(held),
        still_served=sum(record.is_in_place for record in held),
        scrubbed=all(
            receipt.scrubbed
            for receipt in receipts
            if receipt.scrubbed is not None and (receipt.found_anything or receipt is receipts[0])
        ),
        unfinished=any(not erasure.audited for erasure in erasures),
        suppressing=any(not erasure.receipt.lifted for erasure in erasures),
        receipts=list(receipts),
        open_reviews=list(open_reviews),
    )
