"""Which of the ledger's questions are still open."""

from collections.abc import Iterable
from dataclasses import dataclass

from forgetdb.closure import Item
from forgetdb.ledger.history import Erasure
from forgetdb.ledger.keys import Hasher
from forgetdb.ledger.marks import exact_mark, source_mark
from forgetdb.reasons import Reason
from forgetdb.store import Transaction


@dataclass(frozen=True, slots=True)
class ReviewItem(Item):
    """A row that awaits a decision, and the receipts that wait for it."""

    receipts: tuple[str, ...] = ()


def questioned(
    transaction: Transaction, hasher: Hasher, erasures: Iterable[Erasure], *, kept: bool = False
) -> list[ReviewItem]:
    """The rows, still stored, that these erasures put to review: the undecided ones, or else the `kept` ones."""
    asked = [
        (erasure, question)
        for erasure in erasures
        for question in erasure.questions.values()
        if (question.mark in erasure.kept) == kept
    ]
    rows = {row.id: row for row in transaction.rows.by_ids(question.row_id for _, question in asked)} if asked else {}
    items: dict[int, ReviewItem] = {}
    for erasure, question in asked:
        row = rows.get(question.row_id)
        if not row or exact_mark(hasher, row.triplet) != question.mark:
            continue
        labels = tuple(source for source in row.sources if source_mark(hasher, source) in question.labels)
        if question.labels and not labels:
            continue
        receipts = (*(items[row.id].receipts if row.id in items else ()), erasure.receipt.id)
        items[row.id] = ReviewItem(row.id, *row.triplet, row.sources, Reason[question.reason], None, labels, receipts)
    return [items[row_id] for row_id in sorted(items)]
