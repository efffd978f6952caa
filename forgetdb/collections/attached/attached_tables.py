"""A namespace's attached tables as one collection. None is opened until it is asked for."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import TypeVar

from forgetdb.attachments import Attachment, Coverage, Effect
from forgetdb.collections.actions import Action
from forgetdb.collections.attached.fields import Fields
from forgetdb.collections.attached.row_edits import hashes_of
from forgetdb.collections.attached.row_text import RowText, row_of
from forgetdb.collections.attached.table_probes import ErasedRow, TableProbes
from forgetdb.collections.attached.table_reader import TableReader
from forgetdb.collections.attached.table_writer import TableWriter, deletes_row
from forgetdb.collections.protocol import Collection, WholeRow
from forgetdb.errors import StalePlan, TableError
from forgetdb.frozen.format1 import Digest
from forgetdb.frozen.format2 import ROWS, table_handle, table_of
from forgetdb.models import Embedder
from forgetdb.postgres.attached.catalog import Catalog
from forgetdb.postgres.attached.effects import dependants, effects_of
from forgetdb.records import Record, Ref, TextRecord
from forgetdb.thresholds import FEWEST_DIMENSIONS

Each = TypeVar("Each")


@dataclass(slots=True)
class Memory:
    """What one operation has learnt, and carries from its delete to its audit."""

    keys: dict[str, str] = field(default_factory=dict)
    erased: dict[str, ErasedRow] = field(default_factory=dict)


class AttachedTables(Collection):
    name = ROWS

    def __init__(
        self, catalog: Catalog, digest: Digest, embedder_of: Callable[[Attachment], Embedder | None], memory: Memory
    ) -> None:
        self._catalog, self._digest, self._embedder_of, self.memory = catalog, digest, embedder_of, memory
        self._readers: dict[str, TableReader] = {}
        self._probes: dict[TableReader, TableProbes] = {}
        self._has_written = False

    @cached_property
    def attachments(self) -> list[Attachment]:
        return self._catalog.attachments()

    def _reader(self, attachment: Attachment) -> TableReader:
        if (label := attachment.table) not in self._readers:
            if not (relation := self._catalog.described([label]).get(label)):
                raise TableError(f"the attached table {label} is gone; detach it, or attach it under its new name")
            self._readers[label] = TableReader(
                Fields(self._catalog, relation, attachment), self._digest, self.memory.keys
            )
        return self._readers[label]

    def opened(self) -> list[TableReader]:
        return list(map(self._reader, self.attachments))

    @property
    def has_profiles(self) -> bool:
        return any(reader.fields.is_profile for reader in self.opened())

    def _by_table(self, given: Iterable[Each], ref_of: Callable[[Each], Ref]) -> list[tuple[TableReader, list[Each]]]:
        by_handle: dict[str, list[Each]] = defaultdict(list)
        for each in given:
            by_handle[table_of(ref_of(each))].append(each)
        found = ((a, by_handle.get(table_handle(self._digest, a.table))) for a in self.attachments)
        return [(self._reader(attachment), own) for attachment, own in found if own]

    def _of_records(self, records: Sequence[TextRecord]) -> list[tuple[TableReader, list[TextRecord]]]:
        for part in (record.part for record in records if record.part):
            self.memory.keys.setdefault(part.row, part.stored_key)
        return self._by_table(records, lambda record: record.id)

    def scope(self) -> Coverage:
        tables = [reader.fields for reader in self.opened()]
        covered = {*(fields.label for fields in tables), *(fields.side.label for fields in tables if fields.side)}
        return Coverage(
            tuple(fields.label for fields in tables),
            tuple(label for label in self._catalog.tables_with_text() if label not in covered),
            tuple(column for fields in tables for column in fields.unread),
        )

    def scan(self) -> Iterator[TextRecord]:
        return (record for reader in self.opened() for row in reader.scan() for record in row.records)

    def get(self, refs: Iterable[Ref]) -> list[TextRecord]:
        wanted = set(refs)
        rows = (row for reader, own in self._by_table(wanted, str) for row in reader.rows(sorted(map(row_of, own))))
        return [record for row in rows for record in row.records if record.id in wanted]

    def candidates(self, queries: Iterable[Iterable[str]]) -> list[TextRecord]:
        asked = [terms for terms in map(set, queries) if terms] if self.attachments else []
        return [
            record for reader in self.opened() if asked for row in reader.with_terms(asked) for record in row.records
        ]

    def containing(self, needles: Sequence[Sequence[str]]) -> list[TextRecord]:
        return [record for reader in self.opened() for row in reader.containing(needles) for record in row.records]

    def document(self, source: str) -> list[Record]:
        return []  # `texts` gives these whole

    def texts(self, records: Sequence[TextRecord]) -> Iterator[TextRecord]:
        return (sentence for reader, own in self._of_records(records) for sentence in reader.sentences(own))

    def _embedder(self, fields: Fields) -> Embedder | None:
        if embedder := self._embedder_of(fields.attachment):
            self._catalog.wait_for_models()
        return embedder

    def whole_rows(self, records: Sequence[TextRecord]) -> Iterator[WholeRow]:
        for reader, own in self._of_records(records):
            fields, rows = reader.fields, reader.rows(row_of(record.id) for record in own)
            unrenewable = fields.vectors if fields.vectors and not self._embedder(fields) else None
            slots = unrenewable.of(row.stored.key for row in rows) if unrenewable else {}
            for row in rows:
                sealed = _is_sealed(row)
                embedded = [fields.embedded_text(row.stored.document, slot) for slot in slots.get(row.stored.key, ())]
                uncuttable = frozenset(
                    r.id for r in row.records if _is_uncuttable(r, embedded, sealed=sealed) or _is_required(r, fields)
                )
                can_be_emptied = not sealed and (not unrenewable or unrenewable.may_be_missing)
                yield WholeRow(row.records, fields.is_disposable, uncuttable, can_be_emptied)

    def _by_row(self, actions: Sequence[Action]) -> Iterator[tuple[TableReader, dict[RowText, list[Action]]]]:
        self._of_records([action.record for action in actions if isinstance(action.record, TextRecord)])
        for reader, own in self._by_table(actions, lambda action: action.record.id):
            rows = {row.ref: row for row in reader.rows(row_of(action.record.id) for action in own)}
            by_row: dict[RowText, list[Action]] = defaultdict(list)
            for action in own:
                row, part = rows.get(row_of(action.record.id)), getattr(action.record, "part", None)
                if not row or (part and part.version != row.version):
                    raise StalePlan(f"rows of {reader.fields.label} have changed, or share a key; try again")
                by_row[row].append(action)
            yield reader, by_row

    def effects(self, actions: Sequence[Action]) -> list[Effect]:
        found = []
        for reader, by_row in self._by_row([action for action in actions if self.holds(action.record.id)]):
            fields, deleted = reader.fields, [row.stored.key for row, own in by_row.items() if deletes_row(own)]
            effects = effects_of(fields.rows, deleted, updated=len(deleted) < len(by_row))
            found += [effect for effect in effects if not fields.side or effect.name != fields.side.label]
        return found

    def apply(self, actions: Sequence[Action]) -> None:
        writers: list[tuple[Fields, TableWriter]] = []
        for reader, by_row in self._by_row(actions):
            documents = reader.documents([row.records[0] for row in by_row])
            beside = [row for rows in documents.values() for row in rows]
            writer = TableWriter(reader.fields, by_row, beside, self._embedder(reader.fields), self._digest)
            writers.append((reader.fields, writer))
        # A table has more dependants than any of those that refer to it, whose rows must go first.
        writers.sort(key=lambda each: len(dependants(self._catalog, each[0].relation.oid)))
        for _, writer in writers:
            writer.lock()
        for _, writer in writers:
            writer.write()
            self._remember(writer)
        for fields, _ in writers[-1:]:
            fields.rows.check_constraints()
        self._readers, self._probes, self._has_written = {}, {}, True

    def _remember(self, writer: TableWriter) -> None:
        for row in writer.deleted:
            self.memory.erased[row.ref] = ErasedRow(writer.old_vectors.get(row.stored.key, {}))
        for edit in writer.edits:
            self.memory.keys[edit.row.ref] = edit.key
            if edit.vectors:
                old = writer.old_vectors[edit.row.stored.key]
                self.memory.erased[edit.row.ref] = ErasedRow({slot: old[slot] for slot in edit.vectors}, edit.vectors)

    def _probing(self, reader: TableReader) -> TableProbes:
        # The whole table is searched once the erasure is committed, and its locks are gone.
        return self._probes.setdefault(
            reader, TableProbes(reader, self.memory.erased, everywhere=not self._has_written)
        )

    def probe(self, question: str) -> list[Record]:
        return []  # a question holds the name, which an application's embedder is never sent

    def probe_for(self, records: Sequence[TextRecord]) -> list[list[Record]]:
        found: dict[TextRecord, list[Record]] = {}
        for reader, own in self._of_records(records):
            found.update(zip(own, self._probing(reader).probe_for(own), strict=True))
        return [found.get(record, []) for record in records]

    def stale(self, refs: Iterable[Ref]) -> list[str]:
        tables = self._by_table(dict.fromkeys(map(row_of, refs)), str)
        return list(dict.fromkeys(ref for reader, own in tables for ref in self._probing(reader).stale(own)))


def _is_sealed(row: RowText) -> bool:
    """Whether something that cannot be made again may have been made from its text: another vector, or its key."""
    keys = {cell.value for cell in row.cells if cell.path[0] in row.fields.key}
    texts = (cell.value for cell, role, _ in row.by_cell if role == "text")
    fractions = Counter(cell.path[:-1] for cell in row.cells if cell.kind == "number" and "." in cell.value)
    has_a_vector = any(count >= FEWEST_DIMENSIONS for count in fractions.values())
    return row.stored.has_opaque or has_a_vector or any(not keys.isdisjoint(hashes_of(text)) for text in texts)


def _is_required(record: TextRecord, fields: Fields) -> bool:
    """Whether its column can hold neither null nor a placeholder."""
    columns = (fields.relation.columns[name] for name in (record.part.columns if record.part else ()))
    return any(not column.is_nullable and (column.is_foreign or column.kind == "integer") for column in columns)


def _is_uncuttable(record: TextRecord, embedded: Sequence[str | None], *, sealed: bool) -> bool:
    """`embedded` are the texts of the row's vectors, if those cannot be made again."""
    role = record.part and record.part.role
    if role in ("fixed", "text"):
        return role == "fixed" or sealed or bool(embedded)
    return any(text is None or record.text in text for text in embedded)
