"""Which of the records that erasures put to review are still undecided."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

from forgetdb.collections.labels import labels_by_mark
from forgetdb.collections.protocol import Collections
from forgetdb.data.reasons import Reason
from forgetdb.data.records import Record, Ref
from forgetdb.frozen.format1 import Digest, exact_mark
from forgetdb.ledger.history import Doubt, Erasure
from forgetdb.planning.items import ReviewItem, Shown, most_likely_first, shown
from forgetdb.planning.rulings import Ruling, grouped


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
    asked = _as_stored(stored, digest, doubts)
    vanished = [(e, d) for e, d in doubts if not (kept or d.labels or d.ref in stored or d.ref in e.closed)]
    return asked | {r: each for r, each in _asked_again(collections, digest, vanished).items() if r not in asked}


def found_again(collections: Collections, digest: Digest, erasures: Iterable[Erasure]) -> dict[Record, Asked]:
    """The records, still stored and not in review, that `verify` found to go against these erasures.

    One that should surely be gone has the reason RESTORED.
    """
    doubts = [
        (erasure, doubt)
        for erasure in erasures
        for doubt in erasure.found_again.values()
        if doubt.mark not in erasure.kept and not erasure.asks_about(doubt.ref, doubt.mark)
    ]
    return _as_stored({r.id: r for r in collections.get({doubt.ref for _, doubt in doubts})}, digest, doubts)


def _as_stored(
    stored: dict[Ref, Record], digest: Digest, doubts: Sequence[tuple[Erasure, Doubt]]
) -> dict[Record, Asked]:
    asked: dict[Record, Asked] = {}
    for erasure, doubt in doubts:
        record = stored.get(doubt.ref)
        if not record or exact_mark(digest, record.content) != doubt.mark:
            continue
        labels = tuple(label for mark, label in labels_by_mark(record, digest).items() if mark in doubt.labels)
        if labels or not doubt.labels:
            ruling = grouped(
                Ruling(
                    "review", Reason[doubt.reason], labels, doubt.withdraws, doubt.group, probability=doubt.probability
                )
            )
            earlier = asked.get(record, Asked(ruling, ()))
            # To keep a record is to keep it for every erasure, so the reviewer is asked about the most at stake.
            asked[record] = Asked(earlier.ruling if labels else ruling, (*earlier.receipts, erasure.receipt.id))
    return {record: asked[record] for record in stored.values() if record in asked}


def _asked_again(
    collections: Collections, digest: Digest, vanished: Sequence[tuple[Erasure, Doubt]]
) -> dict[Record, Asked]:
    """What now stands in the place of doubtful records that the application has changed."""
    successors = collections.successors({doubt.ref: doubt.beside for _, doubt in vanished})
    asked: dict[Record, Asked] = {}
    for erasure, doubt in vanished:
        ruling = grouped(Ruling("review", Reason.CHANGED, group=doubt.group, instead_of=doubt.ref))
        for record in successors.get(doubt.ref, ()):
            if exact_mark(digest, record.content) not in erasure.kept:
                earlier = asked.get(record, Asked(ruling, ()))
                asked[record] = earlier._replace(receipts=tuple(dict.fromkeys((*earlier.receipts, erasure.receipt.id))))
    return asked


def for_reviewer(asked: dict[Record, Asked]) -> list[Shown]:
    return most_likely_first(
        shown(record, ruling, ReviewItem, receipts=receipts) for record, (ruling, receipts) in asked.items()
    )
