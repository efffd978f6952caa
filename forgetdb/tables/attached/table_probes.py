"""Searches an attached table by its rows' own vectors, as someone who had kept one of them could."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property

from forgetdb.data.records import Record, TextRecord, Vectors
from forgetdb.postgres.attached.table_vectors import Slots
from forgetdb.support.thresholds import SAME_VECTOR
from forgetdb.tables.attached.calibration import cosine
from forgetdb.tables.attached.row_text import RowText, row_of
from forgetdb.tables.attached.table_reader import TableReader

_RETRIEVED = 5
_SEARCHED_EVERYWHERE = 5
"""Of a large table with no vector index only one is, since each such search reads all of it."""
_LARGE = 5_000


@dataclass(slots=True)
class ErasedRow:
    """What an erasure's audit needs of a row that was deleted or cut. It is never stored."""

    vectors: Slots
    """Those that must be gone."""
    new_vectors: dict[str, Vectors | None] = field(default_factory=dict)


class TableProbes:
    def __init__(self, reader: TableReader, erased: dict[str, ErasedRow], *, everywhere: bool) -> None:
        self._is_everywhere = everywhere
        self._reader, self._erased, self._vectors = reader, erased, reader.fields.vectors
        self._found: dict[str, list[RowText]] = {}

    def _stored(self, rows: Sequence[RowText]) -> dict[RowText, Slots]:
        found = self._vectors.of(row.stored.key for row in rows) if self._vectors and rows else {}
        return {row: found[row.stored.key] for row in rows if row.stored.key in found}

    @cached_property
    def _most_searches(self) -> int:
        if not self._is_everywhere or not self._vectors:
            return 0
        return (
            _SEARCHED_EVERYWHERE
            if self._vectors.index_classes() or self._reader.fields.rows.count(_LARGE) < _LARGE
            else 1
        )

    def _everywhere(self, ref: str) -> list[RowText]:
        if ref not in self._found and len(self._found) < self._most_searches and self._vectors:
            nearest = (
                row for old in self._erased[ref].vectors.values() for row in self._vectors.nearest(old, _RETRIEVED)
            )
            self._found[ref] = list(map(self._reader.kept, nearest))
        return self._found.get(ref, [])

    def probe_for(self, records: Sequence[TextRecord]) -> list[list[Record]]:
        """Asks for a row by its key, for the nearest in its document, and if it was erased, in the whole table."""
        documents = self._reader.documents(records)
        present = {row.ref: row for row in self._reader.rows(row_of(record.id) for record in records)}
        stored = self._stored([row for rows in documents.values() for row in rows])
        results: list[list[Record]] = []
        for record in records:
            ref = row_of(record.id)
            found = [present[ref]] if ref in present else []
            queries = self._erased[ref].vectors if ref in self._erased else stored.get(found[0], {}) if found else {}
            among = [row for row in documents.get(record.document, ()) if row in stored]
            for query in queries.values():
                nearness = {row: max(cosine(query, vector) for vector in stored[row].values()) for row in among}
                found += sorted(among, key=nearness.__getitem__)[-_RETRIEVED:]
            found += self._everywhere(ref) if ref in self._erased else ()
            results.append([each for row in dict.fromkeys(found) for each in row.records])
        return results

    def stale(self, refs: Sequence[str]) -> Iterator[str]:
        """The rows that have the vector of an erased text, and no longer that text."""
        erased = {ref: self._erased[ref] for ref in refs if ref in self._erased}
        for row, slots in self._stored(self._reader.rows(erased)).items():
            for slot, vector in slots.items():
                wanted = erased[row.ref].new_vectors.get(slot)
                is_new = wanted is not None and cosine(wanted, vector) >= SAME_VECTOR
                if slot in erased[row.ref].vectors and not is_new:
                    yield row.ref
        for ref, old in erased.items():
            others = [row for row in self._everywhere(ref) if row.ref not in erased]
            for row, slots in self._stored(others).items():
                is_same = any(cosine(a, b) >= SAME_VECTOR for a in old.vectors.values() for b in slots.values())
                if is_same and not row.text.strip():
                    yield row.ref
