"""What becomes of each of a person's rows, and of the rows that point to them. Nothing is ever left to a cascade."""

from collections import defaultdict
from collections.abc import Iterable
from functools import cache
from typing import Literal, NamedTuple

from forgetdb.datamap.rows import MappedRow, Place, by_table, is_pattern
from forgetdb.postgres.attached.catalog import Column
from forgetdb.tables.attached.cells import Cell, rewritten
from forgetdb.tables.mapped.layout import Layout, Link, Table
from forgetdb.tables.mapped.placeholders import Placeholders
from forgetdb.tables.mapped.walk import Reference, referring


class Fate(NamedTuple):
    row: MappedRow
    action: Literal["delete", "anonymise", "unlink"]
    values: dict[str, str | None]
    """What a row that stays is given."""
    after: frozenset[Place] = frozenset()
    """Of a deleted row: the deleted rows that refer to it."""


class Fates:
    def __init__(self, layout: Layout, placeholders: Placeholders) -> None:
        self._layout, self._placeholders = layout, placeholders
        self.erasable = cache(self._erasable)

    def _erasable(self, label: str) -> list[Column]:
        """The columns that lose their values when a row is anonymised. Keys stay, unless they say who is meant."""
        layout, table = self._layout, self._layout.tables[label]
        columns = table.relation.columns
        telling = {path[0] for path in table.identity}
        telling |= {name for link in table.links if layout.is_personal(link) for name in link.columns}
        keys = {
            *table.relation.key,
            *(name for link in table.incoming if link.is_declared for name in link.target_columns),
        }
        keys |= {name for link in table.incoming if not layout.is_personal(link) for name in link.target_columns}
        staying = {*table.kept, *layout.schema.fixed[label], *(keys - telling)}
        for link in (link for link in table.links if link.target and len(link.fields[0]) == 1):
            is_required = not all(columns[name].is_nullable for name in link.columns) or not self._is_free(table, link)
            if (link.is_declared and is_required) or (
                (is_required or link.kind == "owner") and not layout.is_personal(link)
            ):
                staying |= {*link.columns, *(link.type_field or ())[:1]}
        staying |= self._links_kept_when_emptied(table)
        return [column for column in table.columns if column.name not in staying and not column.is_generated]

    def _links_kept_when_emptied(self, table: Table) -> set[str]:
        """Finds the links that an emptied row keeps. A review that stays for others' votes is still its product's."""
        tables = self._layout.tables
        if table.erase != "delete" or table.is_person:
            return set()
        parts = {link.target for link in table.of_kind("owns")}
        keys = (key for key in self._layout.schema.foreign_keys if key.table == table.label and key.target in tables)
        personal = parts | {label for label, each in tables.items() if each.is_person or each.of_kind("owner")}
        return {name for key in keys if key.target not in personal for name in key.columns}

    def _is_free(self, table: Table, link: Link) -> bool:
        """Whether no check and no key has a say in the link's columns."""
        bound = {name for check in self._layout.schema.checks[table.label] for name in check.columns}
        return {*bound, *table.relation.key, *self._layout.schema.fixed[table.label]}.isdisjoint(link.columns)

    def anonymised(self, row: MappedRow) -> dict[str, str | None]:
        return self._placeholders.new_values(row, self.erasable(row.table))

    def of(self, rows: Iterable[MappedRow]) -> list[Fate]:
        """Says how the rows change. One that should be deleted is anonymised, if a row that stays needs it."""
        theirs = {row.place: row for row in rows}
        deleted = {place for place in theirs if self._may_be_deleted(self._layout.tables[place[0]])}
        references = self._references(theirs, deleted)
        needs: dict[Place, list[Place]] = defaultdict(list)
        for link, row, target in references:
            if self._holds_on(link, is_theirs=row.place in theirs):
                needs[row.place].append(target.place)
        staying = [place for place in needs if place not in deleted]
        while staying:
            needed = deleted.intersection(needs.pop(staying.pop(), ()))
            deleted -= needed
            staying += needed
        fates = {p: Fate(row, "anonymise", self.anonymised(row)) for p, row in theirs.items() if p not in deleted}
        after: dict[Place, set[Place]] = defaultdict(set)
        for reference in references:
            if reference.row.place in deleted:
                after[reference.target.place].add(reference.row.place)
            else:
                self._follow(reference, fates, is_deleted=reference.target.place in deleted)
        gone = (Fate(row, "delete", {}, frozenset(after[p] - {p})) for p, row in theirs.items() if p in deleted)
        return [*(fate for fate in fates.values() if fate.values), *gone]

    def _may_be_deleted(self, table: Table) -> bool:
        """Whether its rows can be deleted. A table that cannot be read may refer to any of them."""
        return table.erase == "delete" and all(self._layout.tables[link.table].is_readable for link in table.incoming)

    def _references(self, theirs: dict[Place, MappedRow], deleted: set[Place]) -> list[Reference]:
        """Finds the references that matter: to a row that may go, or through a value that does."""
        layout, found = self._layout, []
        for label, rows in by_table(theirs.values()).items():
            for link in (link for link in layout.tables[label].incoming if layout.tables[link.table].is_readable):
                targets = [row for row in rows if row.place in deleted or layout.is_personal(link)]
                found += referring(layout, link, targets)
        return found

    def _holds_on(self, link: Link, *, is_theirs: bool) -> bool:
        """Whether a row that stays goes on referring to its target through this link."""
        table = self._layout.tables[link.table]
        if not link.is_declared and self._layout.is_personal(link):
            return False
        if is_theirs:
            return {column.name for column in self.erasable(link.table)}.isdisjoint(link.columns)
        is_inside_json = len(link.fields[0]) > 1
        may_be_null = is_inside_json or all(table.relation.columns[name].is_nullable for name in link.columns)
        return not (link.kind == "points_to" and table.erase != "keep" and may_be_null and self._is_free(table, link))

    def _follow(self, reference: Reference, fates: dict[Place, Fate], *, is_deleted: bool) -> None:
        """Changes a row that stays, if what it points to is deleted or gets another key."""
        link, row, target = reference
        table = self._layout.tables[link.table]
        fate = fates.get(row.place, Fate(row, "unlink", {}))
        new_key = {} if is_deleted else fates[target.place].values
        if not (is_deleted or new_key.keys() & set(link.target_columns)) or fate.values.keys() >= set(link.columns):
            return
        if link.is_declared and not is_deleted:
            pairs = zip(link.columns, link.target_columns, strict=True)
            fate.values.update({own: new_key[theirs] for own, theirs in pairs if theirs in new_key})
        elif table.erase == "keep" or is_pattern(link.fields[0]):
            return
        elif len(path := link.fields[0]) > 1:
            fate.values[path[0]] = _without(fate.values.get(path[0]) or row.values[path[:1]] or "", path)
        else:
            fate.values.update(self._placeholders.new_values(row, [table.relation.columns[n] for n in link.columns]))
        fates[row.place] = fate


def _without(document: str, path: tuple[str, ...]) -> str:
    def emptied(cell: Cell) -> str | None:
        return None if cell.path == path and cell.kind != "key" else cell.value

    return rewritten(document, emptied, path[:1])
