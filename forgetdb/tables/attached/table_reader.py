"""Finds the rows of one attached table, and reads each of them once in a transaction."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence

from forgetdb.data.records import TextRecord
from forgetdb.frozen.format1 import Digest, source_mark, source_term
from forgetdb.frozen.format2 import owner_term
from forgetdb.postgres.attached.table_rows import StoredRow
from forgetdb.support.thresholds import MOST_CHUNKS
from forgetdb.tables.attached.chunks import sentences_of
from forgetdb.tables.attached.fields import Fields
from forgetdb.tables.attached.row_text import RowText, hidden_source, row_ref


class TableReader:
    """`keys` holds the key of each row that has been seen, under the start of its records' ids.

    `moved` is the reverse, for the rows whose keys this operation has changed.
    """

    def __init__(
        self, fields: Fields, digest: Digest, keys: dict[str, str], moved: Mapping[tuple[str, str], str]
    ) -> None:
        self.fields, self._digest, self._keys, self._moved = fields, digest, keys, moved
        self._rows: dict[str, RowText] = {}
        self._documents: dict[str, list[RowText]] = {}
        self._sentences: dict[str, list[TextRecord]] = {}
        self._sources_read: set[str] = set()

    def _read(self, stored: StoredRow) -> RowText:
        label = self.fields.label
        ref = self._moved.get((label, stored.key)) or row_ref(self._digest, label, stored.key)
        return self._rows.get(ref) or RowText(self.fields, stored, self._digest, ref)

    def kept(self, stored: StoredRow | RowText) -> RowText:
        """Remembers a row's first reading, so that a plan sees one state of it, which is checked when it is locked."""
        row = stored if isinstance(stored, RowText) else self._read(stored)
        self._keys[row.ref] = row.stored.key
        return self._rows.setdefault(row.ref, row)

    def scan(self, since: int | None = None) -> Iterator[RowText]:
        return (RowText(self.fields, stored, self._digest) for stored in self.fields.rows.stream(since))

    def rows(self, refs: Iterable[str]) -> list[RowText]:
        """Reads those of the rows that are still there."""
        wanted = dict.fromkeys(refs)
        if unknown := wanted.keys() - self._keys.keys():
            hashed = ((row_ref(self._digest, self.fields.label, key), key) for key in self.fields.rows.keys())  # noqa: SIM118
            self._keys.update((ref, key) for ref, key in hashed if ref in unknown)
        if unread := [self._keys[ref] for ref in wanted if ref not in self._rows and ref in self._keys]:
            for stored in self.fields.rows.by_keys(unread):
                self.kept(stored)
        return [self._rows[ref] for ref in wanted if ref in self._rows]

    def with_terms(self, queries: Sequence[set[str]]) -> Iterator[RowText]:
        """Finds the rows with some query's terms. SQL knows their words, and not which are an owner or a source."""
        labels = (owner_term(""), source_term(""))
        texts = [
            " ".join(term.partition(":")[2] if term.startswith(labels) else term for term in query) for query in queries
        ]
        for row in map(self._read, self.fields.rows.with_words(texts)):
            terms = row.terms()
            if any(query <= terms for query in queries):
                yield self.kept(row)

    def containing(self, needles: Sequence[Sequence[str]]) -> Iterator[RowText]:
        return map(self.kept, self.fields.rows.containing(needles))

    def unreadable_with(self, texts: Sequence[str]) -> Iterator[TextRecord]:
        for column in self.fields.probed:
            yield from (self.kept(row).stand_ins[column] for row in self.fields.rows.holding(column, texts))

    def just_written(self) -> list[str]:
        """The ids of the rows that this transaction has written, and perhaps of a few that newer ones have."""
        found = {row_ref(self._digest, self.fields.label, row.key): row.key for row in self.fields.rows.newest()}
        self._keys.update(found)
        return list(found)

    def _read_sources(self, records: Iterable[TextRecord]) -> None:
        labels = {label for record in records for label in self._labels_of(record)} - self._sources_read
        self._sources_read |= labels
        if self.fields.source and labels:
            found: dict[str, list[RowText]] = defaultdict(list)
            for row in map(self.kept, self.fields.rows.of_sources(self.fields.source, sorted(labels), MOST_CHUNKS)):
                found[row.document].append(row)
            self._documents |= found

    def _labels_of(self, record: TextRecord) -> list[str]:
        """A source as it is written, and as it would be once hidden."""
        if record.erased_labels:
            return [hidden_source(mark, self.fields) for mark in record.erased_labels]
        return (
            [record.source, hidden_source(source_mark(self._digest, record.source), self.fields)]
            if record.source
            else []
        )

    def documents(self, records: Sequence[TextRecord]) -> dict[str, list[RowText]]:
        """The rows of the documents that these records are, or were, in. Of a huge source, their own rows alone."""
        self._read_sources(records)
        found = {
            record.document: self._documents[record.document]
            for record in records
            if record.document in self._documents
        }
        for row in self.rows(r.part.row for r in records if r.part and r.document not in self._documents):
            found.setdefault(row.document, []).append(row)
        return found

    def sentences(self, records: Sequence[TextRecord]) -> Iterator[TextRecord]:
        for key, rows in self.documents(records).items():
            if key in self._documents and key not in self._sentences:
                self._sentences[key] = sentences_of(rows, together=True)
            yield from self._sentences.get(key) or sentences_of(rows, together=False)
