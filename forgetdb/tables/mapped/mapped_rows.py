"""The rows of a map's tables as one collection. Each row is one record, which stands for all its columns."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from collections.abc import Collection as Container
from dataclasses import dataclass, field
from functools import cached_property

from forgetdb.collections.actions import Action
from forgetdb.collections.protocol import Collection
from forgetdb.data.records import Record, Ref, RowPart, TextRecord
from forgetdb.datamap.rows import MappedRow, Place
from forgetdb.frozen.format1 import Digest
from forgetdb.frozen.format2 import ROWS, table_handle, table_of
from forgetdb.frozen.format3 import WHOLE_ROW
from forgetdb.postgres.attached.row_writes import refresh
from forgetdb.support.errors import StalePlan
from forgetdb.tables.attached.attached_tables import AttachedTables
from forgetdb.tables.attached.row_text import row_ref
from forgetdb.tables.mapped import writing
from forgetdb.tables.mapped.fates import Fate, Fates
from forgetdb.tables.mapped.layout import Layout, Table
from forgetdb.tables.mapped.people import People
from forgetdb.tables.mapped.placeholders import Placeholders
from forgetdb.tables.mapped.walk import Reached, Walk, keyed_by

_ROUNDS = 3
"""A trigger may copy a copy as that is erased."""
_SHORTEST_COPY = 4


@dataclass(slots=True)
class RowMemory:
    """What one operation has found and done, and carries from its delete to its audit."""

    paths: dict[Ref, str] = field(default_factory=dict)
    owners: set[str] = field(default_factory=set)
    """What the person goes by, in the rows that have a bare owner."""
    left_alone: set[Place] = field(default_factory=set)
    """Rows that are held or in doubt, or that a reviewer kept."""
    fates: dict[Place, Fate] = field(default_factory=dict)
    written: dict[Place, MappedRow] = field(default_factory=dict)
    copies: Counter[str] = field(default_factory=Counter)
    """The rows that appeared during the erasure, and were erased too."""
    updated_along: Counter[str] = field(default_factory=Counter)
    stale_views: list[str] = field(default_factory=list)
    shared_threads: set[tuple[str, str]] = field(default_factory=set)


class MappedRows(Collection):
    """Its searches find nothing: rows are reached through links, and their text is read as an attached table's."""

    name = ROWS

    def __init__(self, attached: AttachedTables, digest: Digest, memory: RowMemory) -> None:
        self._attached, self._digest, self.memory = attached, digest, memory
        self._keys = attached.memory.keys
        self._rows: dict[Place, MappedRow] = {}

    @property
    def layout(self) -> Layout | None:
        return self._attached.layout

    @property
    def _layout(self) -> Layout:
        assert self.layout
        return self.layout

    @cached_property
    def _placeholders(self) -> Placeholders:
        return Placeholders(self._layout, self._digest)

    @cached_property
    def fates(self) -> Fates:
        return Fates(self._layout, self._placeholders)

    @cached_property
    def people(self) -> People:
        return People(self._layout, self._placeholders)

    def table_of(self, record: Record) -> Table | None:
        """The mapped table that a record stands in."""
        label = record.table if isinstance(record, TextRecord) else None
        table = self.layout.tables.get(label) if label and self.layout else None
        return table if table and table.is_personal else None

    def recognises(self, ref: Ref) -> bool:
        return super().recognises(ref) and "." not in str(ref)

    def ref_of(self, row: MappedRow) -> str:
        return self._attached.memory.moved.get(row.place) or row_ref(self._digest, row.table, row.key)

    def record_of(self, row: MappedRow) -> TextRecord:
        table, ref = self._layout.tables[row.table], self.ref_of(row)
        self._rows[row.place], self._keys[ref] = row, row.key
        # A plan goes stale when a row changes hands, and not when its owner logs in.
        version = self._digest(repr([row.of(link.fields) for link in table.of_kind("owner", "maybe_owner")]))
        return TextRecord(ref, WHOLE_ROW, part=RowPart(row.table, row.shown_key, ref, row.key, version, False, "row"))

    def rows_of(self, records: Iterable[Record]) -> list[MappedRow]:
        """The rows that these records stand in, or stand for."""
        parts = (record.part for record in records if isinstance(record, TextRecord) and self.table_of(record))
        return self._read([(p.table, self._keys.get(p.row, p.stored_key)) for p in parts if p and p.stored_key])

    def row_around(self, record: Record) -> MappedRow | None:
        return next(iter(self.rows_of([record])), None)

    def _read(self, places: Sequence[Place]) -> list[MappedRow]:
        for label in {table for table, _ in places}:
            unread = {key for table, key in places if table == label and (table, key) not in self._rows}
            self._rows |= {row.place: row for row in self._layout.tables[label].rows.by_keys(unread)}
        return [self._rows[place] for place in dict.fromkeys(places) if place in self._rows]

    def is_erased(self, row: MappedRow) -> bool:
        """Whether a row is as a forget leaves it, but for what is set anew whenever it is saved."""
        table = self._layout.tables[row.table]
        if table.erase == "delete" and not table.incoming:
            return False
        volatile = ("time", "tsvector", *["integer"] * (row.table in self._layout.schema.with_update_triggers))
        columns = [column for column in self.fates.erasable(row.table) if column.kind not in volatile]
        if not columns and table.erase == "delete":
            return not self.fates.of([row])
        return not self._placeholders.new_values(row, columns)

    def get(self, refs: Iterable[Ref]) -> list[TextRecord]:
        wanted, places = set(map(str, refs)), list[Place]()
        for table in self.layout.personal if self.layout and wanted else ():
            own = {ref for ref in wanted if table_of(ref) == table_handle(self._digest, table.label)}
            if unknown := own - self._keys.keys():
                hashed = ((row_ref(self._digest, table.label, key), key) for key in table.rows.rows.keys())  # noqa: SIM118
                self._keys.update((ref, key) for ref, key in hashed if ref in unknown)
            places += [(table.label, self._keys[ref]) for ref in sorted(own) if ref in self._keys]
        return [self.record_of(row) for row in self._read(places) if not self.is_erased(row)]

    def scan(self) -> Iterator[Record]:
        return iter(())

    def probe(self, question: str) -> list[Record]:
        return []

    def probe_for(self, records: Sequence[TextRecord]) -> list[list[Record]]:
        """The application asks for a row by its key."""
        found = {record.id: record for record in self.get(record.id for record in records)}
        return [[found[record.id]] if record.id in found else [] for record in records]

    def text_of(self, rows: Sequence[MappedRow]) -> list[list[TextRecord]]:
        return self._attached.records_in({self.ref_of(row): row.key for row in rows})

    def walk(self, start: Iterable[Reached], spared: Container[Place] = ()) -> list[Reached]:
        walk = Walk(self._layout, start, spared)
        reached = list(walk.reached.values())
        self.memory.shared_threads |= walk.shared_threads
        for each in reached:
            self.memory.paths.setdefault(self.ref_of(each.row), each.path)
        return reached

    def apply(self, actions: Sequence[Action]) -> None:
        records = [action.record for action in actions if isinstance(action.record, TextRecord)]
        parts = {(part.table, self._keys.get(part.row, part.stored_key)): part for r in records if (part := r.part)}
        rows = writing.locked(self._layout, parts)
        for place, row in rows.items():
            if (part := self.record_of(row).part) and part.version != parts[place].version:
                raise StalePlan(f"rows of {row.table} have changed hands while the plan was made; try again")
        self._erase(self.fates.of(rows.values()))

    def _erase(self, fates: Sequence[Fate]) -> None:
        self._attached.note_deletion(fate.row for fate in fates if fate.action == "delete")
        written, beyond = writing.write(self._layout, fates)
        self.memory.fates |= {fate.row.place: fate for fate in fates}
        self.memory.written |= written
        self.memory.updated_along += beyond.updated
        self._attached.memory.deleted_along.update(beyond.deleted)
        self._attached.note_writes({place: row.key for place, row in written.items()})
        self._attached.memory.grown_tables |= {table for table in beyond.inserted if not beyond.updated[table]}
        self._rows = {}
        self.__dict__.pop("people", None)

    def left_behind(self) -> list[MappedRow]:
        """Walks again from all that was erased, as it was before."""
        memory = self.memory
        erased = [Reached(fate.row, "") for fate in memory.fates.values() if fate.action != "unlink"]
        reached = self.walk([*erased, *keyed_by(self._layout, memory.owners, is_certain=True)], memory.left_alone)
        known = {*memory.fates, *(row.place for row in memory.written.values())}
        rows = [each.row for each in reached if each.is_certain and each.row.place not in known]
        return [fate.row for fate in self.fates.of(rows) if fate.action != "unlink"]

    def finish(self, cut: Sequence[str], is_held: Callable[[Record], object]) -> None:
        """Erases what has appeared meanwhile, as when a trigger keeps each old row, and refreshes the views."""
        for _ in range(_ROUNDS):
            rows = {row.place: row for row in (*self._copies(cut), *self.left_behind())}
            self.memory.left_alone |= {place for place, row in rows.items() if is_held(self.record_of(row))}
            if not (
                fates := self.fates.of(writing.locked(self._layout, rows.keys() - self.memory.left_alone).values())
            ):
                break
            self.memory.copies.update(fate.row.table for fate in fates)
            self._erase(fates)
        layout = self._layout
        changed = {table for table, _ in self.memory.fates} | self._attached.memory.changed_tables
        for view in layout.schema.views_over(changed):
            if (entry := layout.tables[view].entry) and entry.erase == "refresh" and not refresh(layout.schema, view):
                self.memory.stale_views.append(view)

    def _copies(self, cut: Sequence[str]) -> Iterator[MappedRow]:
        """The rows that this very transaction has inserted, and that have an erased value in them."""
        tables = self._attached.memory.grown_tables
        old = (
            value
            for fate in self.memory.fates.values()
            for path, value in fate.row.values.items()
            if value and (fate.action == "delete" or path[0] in fate.values)
        )
        erased = {text for text in (*cut, *old) if len(text) >= _SHORTEST_COPY} if tables else set()
        ours = {row.place for row in self.memory.written.values()}
        for table in (table for table in self._layout.personal if table.label in tables):
            for row in table.rows.written_by_this_transaction():
                whole = " ".join(filter(None, row.values.values()))
                if row.place not in ours and any(text in whole for text in erased):
                    yield row
