"""Reads everything stored against the hashes of past erasures."""

from dataclasses import dataclass, field
from itertools import chain, islice

from forgetdb.closure import Item
from forgetdb.ledger.history import Erasure
from forgetdb.ledger.suppression import Suppression
from forgetdb.reasons import Reason
from forgetdb.records import Alias, Progress
from forgetdb.store import Transaction

_BATCH = 2_000


@dataclass(slots=True)
class Returned:
    """What is stored although it was erased, each with the erasures that it goes against."""

    rows: dict[Item, list[Erasure]] = field(default_factory=dict)
    names: dict[str, list[Erasure]] = field(default_factory=dict)
    declarations: list[Alias] = field(default_factory=list)
    read: int = 0


def reread(transaction: Transaction, suppression: Suppression, progress: Progress) -> Returned:
    """Goes by the text alone, since a row put back by hand may have any ids and index terms."""
    found, total = Returned(), transaction.rows.count()
    rows = transaction.rows.stream()
    while batch := list(islice(rows, _BATCH)):
        suppression.begin_batch(transaction.names, [row.triplet for row in batch])
        for row in batch:
            if erasures := suppression.restored_by(row.triplet, row.sources):
                found.rows[Item.of(row, Reason.RESTORED)] = erasures
            elif labels := suppression.erased_labels(row.triplet, row.sources):
                found.rows[Item.of(row, Reason.RESTORED, labels=tuple(labels))] = list(chain(*labels.values()))
        found.read += len(batch)
        progress("Reading", found.read, total)
    declarations = transaction.names.declarations()
    for name in {
        *transaction.names.pointed(),
        *(text for declaration in declarations for text in declaration[:2]),
    }:
        if erasures := suppression.naming(name):
            found.names[name] = erasures
    found.declarations = [declaration for declaration in declarations if found.names.keys() & set(declaration[:2])]
    return found
