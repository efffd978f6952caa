"""Holds on tables. A table's name is its rows' relation, and a held table may have been renamed."""

from collections.abc import Collection, Iterable, Sequence, Set
from functools import cached_property

from forgetdb.data.attachments import Effect
from forgetdb.data.records import HeldRecord, Record, only_texts
from forgetdb.frozen.format1 import Digest
from forgetdb.frozen.format2 import held_relation_mark
from forgetdb.ledger.holds import Hold
from forgetdb.postgres.transaction import Transaction
from forgetdb.support.errors import TableError
from forgetdb.tables.attached.attached_tables import AttachedTables


class HeldTables:
    def __init__(self, attached: AttachedTables, transaction: Transaction, digest: Digest) -> None:
        self._attached, self._transaction, self._digest = attached, transaction, digest
        self._lost: dict[str, bool] = {}

    @cached_property
    def _kept_in(self) -> dict[str, set[str]]:
        return self._transaction.held.tables_by_hold()

    def _names(self, hold: Hold, table: str) -> bool:
        spellings = (table, table.rpartition(".")[2], f"public.{table}")
        marks = hold.marks.get("relation") or hold.marks.get("table", [])
        return any(held_relation_mark(self._digest, name) in marks for name in spellings)

    def has_lost_its_table(self, hold: Hold) -> bool:
        if hold.id not in self._lost:
            gone = {*hold.attached, *self._kept_in.get(hold.id, ())}.difference(self._attached.labels)
            self._lost[hold.id] = any(self._names(hold, table) for table in gone)
        return self._lost[hold.id]

    def is_on(self, hold: Hold, table: str) -> bool:
        """Whether a hold is on a table. One attached after the hold was placed may be the one that it has lost."""
        return self._names(hold, table) or (table not in hold.attached and self.has_lost_its_table(hold))

    def count_rows(self, hold: Hold) -> int:
        """Counts the rows of the tables that it names."""
        layout = self._attached.layout
        tables = {reader.fields.label: reader.fields.rows for reader in self._attached.opened()}
        tables |= {table.label: table.messages for table in (layout.with_threads if layout else ())}
        return sum(rows.count(2**31) for label, rows in tables.items() if self._names(hold, label))

    @staticmethod
    def reaching(holds: Collection[Hold], target: Set[str] | None) -> list[Hold]:
        """The holds that may keep a target's rows. With no `target`, the rows may be anybody's."""
        return [
            h for h in holds if target is None or "entity" not in h.marks or not target.isdisjoint(h.marks["entity"])
        ]

    def refuse_cascades(self, effects: Iterable[Effect], holds: Collection[Hold], target: Set[str] | None) -> None:
        """Refuses to delete held rows by a foreign key."""
        own = self.reaching(holds, target)
        for effect in effects:
            if effect.kind == "cascade" and effect.rows != 0 and any(self.is_on(hold, effect.name) for hold in own):
                raise TableError(
                    f"a foreign key would delete rows that a hold keeps in {effect.name}; hold {effect.table} too"
                )

    def refuse_if_out_of_sight(self, due: Sequence[HeldRecord], found: Iterable[Record]) -> None:
        """Refuses to end a hold whose rows cannot be reached. Those of a renamed table are found by their keys."""
        keys, rows = {record.key for record in only_texts(found)}, only_texts(held.record for held in due)
        missing = {str(row.table) for row in rows}.difference(self._attached.labels)
        still_there = self._transaction.catalog.described(list(missing))
        renamed = {str(row.table) for row in rows if row.key in keys}.difference(still_there)
        if missing - renamed:
            raise TableError(f"held rows stand in {', '.join(sorted(missing - renamed))}; attach that again first")
