"""Triplets as a collection."""

from collections.abc import Iterable, Iterator, Sequence
from datetime import datetime

from forgetdb.collections.actions import Action, Delete, Unlabel
from forgetdb.collections.labels import relabelled
from forgetdb.collections.protocol import Collection
from forgetdb.collections.retriever import Retriever
from forgetdb.data.records import Ref, Row
from forgetdb.frozen.format1 import Digest
from forgetdb.postgres import Transaction
from forgetdb.postgres.transaction import CONTENT_TABLES


class Triplets(Collection):
    name = "triplets"
    tables = CONTENT_TABLES
    has_text = False

    def __init__(self, transaction: Transaction, retriever: Retriever, digest: Digest) -> None:
        self._transaction, self._rows, self._retriever, self._digest = transaction, transaction.rows, retriever, digest

    def recognises(self, ref: Ref) -> bool:
        return isinstance(ref, int)

    def scan(self) -> Iterator[Row]:
        return self._rows.stream()

    def written_since(self, mark: int) -> Iterator[Row]:
        return self._rows.written_since(mark)

    def get(self, refs: Iterable[Ref]) -> list[Row]:
        return self._rows.by_ids(map(int, refs))

    def candidates(self, queries: Iterable[Iterable[str]]) -> list[Row]:
        return self._rows.with_terms(queries)

    def containing(self, needles: Sequence[Sequence[str]]) -> list[Row]:
        return self._rows.containing(needles)

    def stored_before(self, moment: datetime, refs: Iterable[Ref]) -> set[Ref]:
        return set(self._rows.added_before(moment, map(int, refs)))

    def probe(self, question: str) -> list[Row]:
        return self.get(match.id for match in self._retriever.search([question], 1)[0])

    def apply(self, actions: Sequence[Action]) -> None:
        for action in actions:
            if isinstance(action, Unlabel) and isinstance(action.record, Row):
                self._rows.set_labels(relabelled(action.record, action, self._digest))
        self._transaction.erase(int(action.record.id) for action in actions if isinstance(action, Delete))
