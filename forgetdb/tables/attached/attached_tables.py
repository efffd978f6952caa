"""A namespace's attached tables as one collection. None is opened until it is asked for."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cache, cached_property, partial
from typing import NamedTuple, TypeVar

from forgetdb.collections.actions import Action
from forgetdb.collections.protocol import Collection
from forgetdb.data.attachments import Attachment, Coverage, Effect
from forgetdb.data.records import Record, Ref, TextRecord, Vectors, only_texts
from forgetdb.datamap.rows import FieldPath, MappedRow, by_table
from forgetdb.frozen.format1 import Digest
from forgetdb.frozen.format2 import ROWS, table_handle, table_of
from forgetdb.models import Embedder
from forgetdb.postgres.attached.catalog import Catalog, Relation
from forgetdb.postgres.attached.effects import cascades_from, dependants, effects_of, referring_to
from forgetdb.postgres.attached.tally import Writes, writes_so_far
from forgetdb.support.errors import StalePlan, TableError
from forgetdb.support.thresholds import FEWEST_DIMENSIONS
from forgetdb.tables.attached.calibration import has_size, size_of
from forgetdb.tables.attached.cascades import taking_strangers
from forgetdb.tables.attached.fields import Fields
from forgetdb.tables.attached.followers import follow, note_change
from forgetdb.tables.attached.row_edits import hashes_of
from forgetdb.tables.attached.row_text import IN_THREAD, RowText, row_of, row_ref
from forgetdb.tables.attached.table_probes import ErasedRow, TableProbes
from forgetdb.tables.attached.table_reader import TableReader
from forgetdb.tables.attached.table_writer import TableWriter, deletes_row
from forgetdb.tables.libraries.library import Erased
from forgetdb.tables.mapped.layout import Layout

Each = TypeVar("Each")


@dataclass(slots=True)
class Memory:
    """What one operation has learnt, and carries from its delete to its audit."""

    keys: dict[str, str] = field(default_factory=dict)
    erased: dict[str, ErasedRow] = field(default_factory=dict)
    sizes: dict[str, int] = field(default_factory=dict)
    """How many numbers each table's embedder gives."""
    strangers: dict[str, int] = field(default_factory=dict)
    """For each row, how many of other people's rows the plan knew would go with it."""
    written_along: list[str] = field(default_factory=list)
    deleted_along: Counter[str] = field(default_factory=Counter)
    """How many rows of each table foreign keys and triggers deleted."""
    moved: dict[tuple[str, str], str] = field(default_factory=dict)
    """The ids of the rows whose keys have changed, by their table and their new key."""
    changed_tables: set[str] = field(default_factory=set)
    grown_tables: set[str] = field(default_factory=set)
    """Those to which triggers have added rows, and done nothing else."""
    to_follow: defaultdict[str, Erased] = field(default_factory=lambda: defaultdict(Erased))
    """What was done to the rows of each layout, until the tables that follow them have done so."""


class WholeRow(NamedTuple):
    """The records of one row of an application's table, and how far it can be cut without being deleted."""

    records: Sequence[TextRecord]
    is_disposable: bool
    """It has no use once its text is gone."""
    uncuttable: frozenset[Ref]
    can_be_emptied: bool
    """All of its text can go at once, although single sentences cannot."""
    stand_ins: Sequence[TextRecord] = ()
    takes_strangers: Callable[[], bool] = lambda: False
    """Whether deleting it makes a foreign key delete rows that may be someone else's."""
    has_own_key: bool = True
    """Its key is not another table's."""
    is_cached: bool = False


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
    def layout(self) -> Layout | None:
        return Layout.applied(self._catalog, self.by_hand)

    @cached_property
    def by_hand(self) -> list[Attachment]:
        return self._catalog.attachments()

    @cached_property
    def _by_map(self) -> dict[str, tuple[Attachment, list[FieldPath]]]:
        mapped, given = self.layout.attachments if self.layout else {}, {each.table for each in self.by_hand}
        return {label: mapped[label] for label in mapped if label not in given}

    @cached_property
    def attachments(self) -> list[Attachment]:
        """Those whose rows are read here. Threads have a collection of their own."""
        threads = {
            t.label for table in (self.layout.with_threads if self.layout else ()) for t in (table, *table.parts)
        }
        by_hand = (each for each in self.by_hand if not each.thread and each.table not in threads)
        return [*by_hand, *(attachment for attachment, _ in self._by_map.values())]

    @property
    def labels(self) -> list[str]:
        """Of all the tables in which a forget may change rows."""
        mapped = (table.label for table in (self.layout.personal if self.layout else ()))
        return list(dict.fromkeys((*(attachment.table for attachment in self.by_hand), *mapped)))

    @cached_property
    def _relations(self) -> dict[str, Relation]:
        relations = self._catalog.described([attachment.table for attachment in self.by_hand])
        self._catalog.lock_for_reading(relations.values())
        return relations | {label: self.layout.tables[label].relation for label in self._by_map if self.layout}

    def recognises(self, ref: Ref) -> bool:
        return super().recognises(ref) and "." in str(ref) and IN_THREAD not in str(ref)

    def _reader(self, attachment: Attachment) -> TableReader:
        if (label := attachment.table) not in self._readers:
            if not (relation := self._relations.get(label)):
                raise TableError(f"the attached table {label} is gone; detach it, or attach it under its new name")
            fields = Fields(self._catalog, relation, *self._by_map.get(label, (attachment, None)))
            fields.may_rekey = fields.library.rekeyed_with in ("", *(each.layout for each in self.attachments))
            self._readers[label] = TableReader(fields, self._digest, self.memory.keys, self.memory.moved)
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
        own = [record for record in records if self.recognises(record.id)]
        for part in (record.part for record in own if record.part):
            self.memory.keys.setdefault(part.row, part.stored_key)
        return self._by_table(own, lambda record: record.id)

    def scope(self) -> Coverage:
        tables = [reader.fields for reader in self.opened()]
        unread = tuple(column for fields in tables for column in fields.unread)
        hashes = tuple(field for fields in tables for field in fields.lasting_hashes())
        uncovered = tuple(self.layout.uncovered) if self.layout else ()
        if self.layout and self.layout.mapping.tables:
            return Coverage(tuple(self.labels), (), unread, self.layout.mapping.id, uncovered, hashes=hashes)
        covered = {*self.labels, *(fields.side.label for fields in tables if fields.side)}
        unattached = tuple(label for label in self._catalog.tables_with_text() if label not in covered)
        return Coverage(tuple(self.labels), unattached, unread, uncovered=uncovered, hashes=hashes)

    def records_in(self, keys: Mapping[str, str]) -> list[list[TextRecord]]:
        """Reads the records of each row, given its id and its key."""
        self.memory.keys.update(keys)
        return [row.records for reader, refs in self._by_table(keys, str) for row in reader.rows(refs)]

    def note_writes(self, new_keys: Mapping[tuple[str, str], str]) -> None:
        """Rows have been written, and these, by their table and their old key, now have these keys."""
        for (table, old), new in new_keys.items():
            if new != old:
                ref = self.memory.moved.get((table, old)) or row_ref(self._digest, table, old)
                self.memory.keys[ref], self.memory.moved[table, new] = new, ref
        self._readers, self._probes, self._has_written = {}, {}, True

    def scan(self) -> Iterator[TextRecord]:
        return (record for reader in self.opened() for row in reader.scan() for record in row.records)

    def written_since(self, mark: int) -> Iterator[TextRecord]:
        return (record for reader in self.opened() for row in reader.scan(mark) for record in row.records)

    def get(self, refs: Iterable[Ref]) -> list[TextRecord]:
        wanted = set(refs)
        rows = (row for reader, own in self._by_table(wanted, str) for row in reader.rows(sorted(map(row_of, own))))
        return [record for row in rows for record in (*row.records, *row.stand_ins.values()) if record.id in wanted]

    def successors(self, vanished: Mapping[Ref, Sequence[str]]) -> dict[Ref, list[TextRecord]]:
        tables = self._by_table(vanished, str)
        rows = {row.ref: row for reader, own in tables for row in reader.rows(map(row_of, own))}
        return {ref: rows[row_of(ref)].other_than(vanished[ref]) for ref in vanished if row_of(ref) in rows}

    def candidates(self, queries: Iterable[Iterable[str]]) -> list[TextRecord]:
        asked = [terms for terms in map(set, queries) if terms] if self.attachments else []
        return [
            record for reader in self.opened() if asked for row in reader.with_terms(asked) for record in row.records
        ]

    def containing(self, needles: Sequence[Sequence[str]]) -> list[TextRecord]:
        return [record for reader in self.opened() for row in reader.containing(needles) for record in row.records]

    def unreadable_with(self, texts: Sequence[str]) -> list[TextRecord]:
        return [record for reader in self.opened() for record in reader.unreadable_with(texts)]

    def texts(self, records: Sequence[TextRecord]) -> Iterator[TextRecord]:
        return (sentence for reader, own in self._of_records(records) for sentence in reader.sentences(own))

    def _embedder(self, fields: Fields) -> Embedder | None:
        if embedder := self._embedder_of(fields.attachment):
            self._catalog.wait_for_models()
        return embedder

    def _fitting(self, fields: Fields) -> Callable[[Vectors], bool]:
        """Tells whether the table's embedder can replace a stored vector. One table may hold two models' vectors."""
        if not fields.vectors or not (embedder := self._embedder(fields)):
            return lambda _: False
        if fields.vectors.has_fixed_size:
            return lambda _: True
        if fields.label not in self.memory.sizes:
            self.memory.sizes[fields.label] = size_of(embedder, fields.label)
        return partial(has_size, size=self.memory.sizes[fields.label])

    def rows_around(self, records: Sequence[TextRecord]) -> list[list[TextRecord]]:
        """All the records of each row that one of these stands in."""
        return [row.records for reader, own in self._of_records(records) for row in reader.rows(r.holder for r in own)]

    def whole_rows(self, records: Sequence[TextRecord]) -> Iterator[WholeRow]:
        for reader, own in self._of_records(records):
            yield from self._whole_rows(reader.fields, reader.rows(record.holder for record in own))

    def _whole_rows(self, fields: Fields, rows: Sequence[RowText]) -> Iterator[WholeRow]:
        vectors, fits = fields.vectors, self._fitting(fields)
        may_not_fit = vectors and not (vectors.has_fixed_size and self._embedder(fields))
        stored = vectors.of(row.stored.key for row in rows) if vectors and may_not_fit else {}
        strangers = cache(lambda: self._note_strangers(fields, rows))
        for row in rows:
            sealed, slots = _is_sealed(row), stored.get(row.stored.key, {})
            embedded = [fields.embedded_text(row.stored.document, slot) for slot in slots if not fits(slots[slot])]
            uncuttable = frozenset(
                r.id
                for r in (*row.records, *row.stand_ins.values())
                if _is_uncuttable(r, embedded, sealed=sealed) or _is_required(r, fields)
            )
            yield WholeRow(
                row.records,
                fields.is_disposable,
                uncuttable,
                can_be_emptied=not sealed and (not embedded or bool(vectors and vectors.may_be_missing)),
                stand_ins=list(row.stand_ins.values()),
                takes_strangers=partial(lambda ref: ref in strangers(), row.ref),
                has_own_key=not any(fields.relation.columns[name].is_foreign for name in fields.key),
                is_cached=fields.library.is_cache,
            )

    def _note_strangers(self, fields: Fields, rows: Sequence[RowText]) -> dict[str, int]:
        found = self._strangers(fields, rows)
        self.memory.strangers |= found
        return found

    def _strangers(self, fields: Fields, rows: Sequence[RowText]) -> dict[str, int]:
        has_cascades = rows and cascades_from(self._catalog, fields.relation.oid)
        return taking_strangers(fields, rows, self.attachments) if has_cascades else {}

    def _by_row(self, actions: Sequence[Action]) -> Iterator[tuple[TableReader, dict[RowText, list[Action]]]]:
        self._of_records(only_texts(action.record for action in actions))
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
        for reader, by_row in self._by_row([action for action in actions if self.recognises(action.record.id)]):
            fields, deleted = reader.fields, [row.stored.key for row, own in by_row.items() if deletes_row(own)]
            effects = effects_of(fields.rows, deleted, updated=len(deleted) < len(by_row))
            found += [effect for effect in effects if not fields.side or effect.name != fields.side.label]
        return found

    def apply(self, actions: Sequence[Action]) -> None:
        writers: list[tuple[Fields, TableWriter]] = []
        for reader, by_row in self._by_row(actions):
            documents = reader.documents([record for row in by_row for record in row.records[:1]])
            beside = [row for rows in documents.values() for row in rows]
            fields = reader.fields
            writer = TableWriter(fields, by_row, beside, self._embedder(fields), self._fitting(fields), self._digest)
            writers.append((fields, writer))
        # A table has more dependants than any of those that refer to it, whose rows must go first.
        writers.sort(key=lambda each: len(dependants(self._catalog, each[0].relation.oid)))
        cascading: set[str] = set()
        for fields, writer in writers:
            writer.lock()
            # No row can come to refer to a locked one, so this count is final.
            if any(n > self.memory.strangers.get(ref, 0) for ref, n in self._strangers(fields, writer.deleted).items()):
                raise StalePlan(f"other rows have come to refer to those of {fields.label}; try again")
            referring = referring_to(fields.rows, [row.stored.key for row in writer.deleted]) if writer.deleted else ()
            cascading |= {each.table for each in referring if each.kind == "cascade"}
        before, done = writes_so_far(self._catalog), Writes.none()
        for _, writer in writers:
            writer.write(done)
            self._remember(writer)
        for fields, _ in writers[-1:]:
            fields.rows.check_constraints()
        self._account_for(writes_so_far(self._catalog).less(before).less(done), cascading)
        self.memory.changed_tables |= {fields.label for fields, _ in writers}
        keyless = (edit for _, writer in writers for edit in writer.edits if edit.reported_key)
        self.note_writes({(edit.row.fields.label, edit.row.stored.key): edit.key for edit in keyless})

    def note_deletion(self, rows: Iterable[MappedRow]) -> None:
        """These rows are about to be deleted whole."""
        for label, own in by_table(rows).items():
            for fields in (reader.fields for reader in self.opened() if reader.fields.label == label):
                for row in fields.rows.by_keys(row.key for row in own) if fields.library.id_column else ():
                    note_change(self.memory.to_follow[fields.attachment.layout], fields, row.document, None)

    @property
    def followers(self) -> list[Fields]:
        return [r.fields for r in self.opened() if r.fields.library.follows]

    def let_follow(self, followers: Sequence[Fields]) -> None:
        """Brings a library's derived tables in line with what was erased."""
        before, done = writes_so_far(self._catalog), Writes.none()
        for fields in followers:
            follow(fields, self.memory.to_follow, done)
        self._account_for(writes_so_far(self._catalog).less(before).less(done), set())
        self.memory.deleted_along.update(done.deleted)
        self.memory.changed_tables.update(done.updated, done.deleted)
        self.memory.to_follow.clear()
        self.note_writes({})

    def _account_for(self, beyond: Writes, cascading: set[str]) -> None:
        """Checks what the database wrote `beyond` our own rows. Of that, only cascades were foreseen."""
        for reader in self.opened():
            fields = reader.fields
            if (lost := beyond.deleted[fields.label]) and fields.label not in cascading:
                raise TableError(f"a trigger would delete {lost:,} more rows of {fields.label}; nothing was changed")
            if beyond.inserted[fields.label] or beyond.updated[fields.label]:
                self.memory.written_along += reader.just_written()
        self.memory.grown_tables |= {table for table in beyond.inserted if not beyond.updated[table]}
        sides = {reader.fields.side.label for reader in self.opened() if reader.fields.side}
        self.memory.deleted_along.update({table: n for table, n in beyond.deleted.items() if table not in sides})

    def written_along(self) -> list[TextRecord]:
        tables = self._by_table(self.memory.written_along, str)
        return [record for reader, refs in tables for row in reader.rows(refs) for record in row.records]

    def _remember(self, writer: TableWriter) -> None:
        for row in writer.deleted:
            note_change(self.memory.to_follow[row.fields.attachment.layout], row.fields, row.stored.document, None)
            self.memory.erased[row.ref] = ErasedRow(writer.old_vectors.get(row.stored.key, {}))
        for edit in writer.edits:
            if edit.row in writer.cut:
                fields = edit.row.fields
                note_change(
                    self.memory.to_follow[fields.attachment.layout], fields, edit.row.stored.document, edit.document
                )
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
    """Whether a record cannot be cut by itself. `embedded` are the texts of vectors that cannot be made again."""
    role = record.part and record.part.role
    if role in ("fixed", "text"):
        return role == "fixed" or sealed or bool(embedded)
    return any(text is None or record.text in text for text in embedded)
