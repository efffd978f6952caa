"""Which of the records that erasures put to review are still undecided."""

from collections.abc import Iterable
from typing import NamedTuple

from forgetdb.collections.labels import labels_by_mark
from forgetdb.collections.protocol import Collections
from forgetdb.frozen.format1 import Digest, exact_mark
from forgetdb.ledger.history import Erasure
from forgetdb.planning.items import ReviewItem, Shown, shown
from forgetdb.planning.row_rule import ROW_AT_STAKE
from forgetdb.planning.rulings import Ruling, grouped
from forgetdb.reasons import Reason
from forgetdb.records import Record


class Asked(NamedTuple):
    ruling: Ruling
    receipts: tuple[str, ...]


def in_review(
    collections: Collections, digest: Digest, erasures: Iterable[Erasure], *, kept: bool = False
) -> dict[Record, Asked]:
    """The records, still stored, that these erasures put to review: the undecided ones, or else the `kept` ones."""
    doubts = [
        (erasure, doubt)
        for erasure in erasures
        for doubt in erasure.doubts.values()
        if (doubt.mark in erasure.kept) == kept
    ]
    stored = {record.id: record for record in collections.get({doubt.ref for _, doubt in doubts})}
    asked: dict[Record, Asked] = {}
    for erasure, doubt in doubts:
        record = stored.get(doubt.ref)
        if not record or exact_mark(digest, record.content) != doubt.mark:
            continue
        labels = tuple(label for mark, label in labels_by_mark(record, digest).items() if mark in doubt.labels)
        if labels or not doubt.labels:
            reason = Reason[doubt.reason]
            ruling = grouped(
                Ruling("review", reason, labels, doubt.withdraws, doubt.group, offers_row=reason in ROW_AT_STAKE)
            )
            earlier = asked.get(record, Asked(ruling, ()))
            # To keep a record is to keep it for every erasure, so the reviewer is asked about the most at stake.
            asked[record] = Asked(earlier.ruling if labels else ruling, (*earlier.receipts, erasure.receipt.id))
    return {record: asked[record] for record in stored.values() if record in asked}


def for_reviewer(asked: dict[Record, Asked]) -> list[Shown]:
    return [shown(record, ruling, ReviewItem, receipts=receipts) for record, (ruling, receipts) in asked.items()]
