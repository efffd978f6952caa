"""Following a map's links from a set of rows, with one query for each link at each step."""

from __future__ import annotations

import json
import re
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Sequence
from typing import TYPE_CHECKING, NamedTuple
from uuid import UUID

from forgetdb.datamap.rows import MappedRow, Place, Values, by_table, type_names
from forgetdb.datamap.tables import ARROW
from forgetdb.frozen.format2 import owner_key
from forgetdb.tables.threads.messages import roles_in

if TYPE_CHECKING:
    from forgetdb.tables.mapped.layout import Layout, Link, Table


class Reference(NamedTuple):
    link: Link
    row: MappedRow
    target: MappedRow


class Reached(NamedTuple):
    row: MappedRow
    path: str
    is_certain: bool = True


def _is_exact(kind: str, other: str) -> bool:
    return kind == other or {kind, other} <= {"smallint", "integer", "bigint"}


def compared_as(layout: Layout, link: Link) -> list[str] | None:
    """The types in which a link's two ends are compared; or None, for text in any letter case."""
    if not link.target or len(link.fields[0]) > 1:
        return None
    own = [layout.tables[link.table].relation.columns[name] for name in link.columns]
    theirs = [layout.tables[link.target].relation.columns[name] for name in link.target_columns]
    if link.is_declared or (own[0].kind != "text" and _is_exact(own[0].base, theirs[0].base)):
        return [column.type for column in theirs]
    return None


def fits(value: str, kind: str) -> bool:
    """Whether a text can be cast to a key's type. A failed cast would end the transaction."""
    if bits := {"smallint": 15, "integer": 31, "bigint": 63, "numeric": 99}.get(kind.partition("(")[0]):
        size = re.fullmatch(r"numeric\((\d+),(-?\d+)\)", kind)
        most = 10 ** (int(size[1]) - int(size[2])) if size else 2**bits
        return value.isascii() and value.removeprefix("-").isdecimal() and len(value) < 30 and abs(int(value)) < most
    if kind.startswith("character") and (width := kind.partition("(")[2].rstrip(")")).isdecimal():
        return len(value.rstrip(" ")) <= int(width)
    try:
        return kind != "uuid" or (len(value) in (32, 36) and bool(UUID(value)))
    except ValueError:
        return False


def _compared(layout: Layout, link: Link, values: Values) -> Values:
    """Ids that differ in their capitals are different ids. Addresses and UUIDs are not."""
    columns = layout.tables[link.target].relation.columns
    return tuple(
        value.strip().lower() if "@" in value or columns[name].base in ("uuid", "citext") else value.strip()
        for name, value in zip(link.target_columns, values, strict=True)
    )


def _paired(layout: Layout, link: Link, rows: Iterable[MappedRow], targets: Sequence[MappedRow]) -> Iterator[Reference]:
    by_values = by_key_values(layout, link, targets)
    for row in rows:
        matching = by_values.get(_compared(layout, link, values), ()) if (values := row.of(link.fields)) else ()
        yield from (Reference(link, row, target) for target in matching)


def by_key_values(layout: Layout, link: Link, targets: Iterable[MappedRow]) -> dict[Values, list[MappedRow]]:
    found: dict[Values, list[MappedRow]] = defaultdict(list)
    for target in targets:
        if values := target.of(link.target_fields):
            found[_compared(layout, link, values)].append(target)
    return found


def referring(layout: Layout, link: Link, targets: Sequence[MappedRow]) -> list[Reference]:
    """The rows that refer to these through one link."""
    values = {each for target in targets if (each := target.of(link.target_fields))}
    kind = (link.type_field, type_names(layout.tables[link.target].relation.name)) if link.type_field else None
    rows = layout.tables[link.table].rows.with_values(link.fields, compared_as(layout, link), values, kind)
    found = list(_paired(layout, link, rows, targets))
    # A foreign key may hold between values that are written differently, such as 1.0 and 1.
    paired = {reference.row.place for reference in found}
    unpaired = (row for row in rows if link.is_declared and row.place not in paired)
    return found + [Reference(link, row, target) for row in unpaired for target in targets]


def referred_to(layout: Layout, link: Link, rows: Sequence[MappedRow]) -> list[Reference]:
    """The rows that these refer to through one link."""
    target = layout.tables[link.target]
    if link.type_field:
        names = type_names(target.relation.name)
        rows = [row for row in rows if type_names(row.values[link.type_field] or "")[0] in names]
    columns = [target.relation.columns[name] for name in link.target_columns]
    values = {each for row in rows if (each := row.of(link.fields))}
    types = None
    if link.is_declared or columns[0].base in ("smallint", "integer", "bigint", "uuid"):
        types = [column.type for column in columns]
        values = {each for each in values if link.is_declared or fits(each[0].strip(), columns[0].base)}
    return list(_paired(layout, link, rows, target.rows.with_values(link.target_fields, types, values)))


def owners_of(layout: Layout, rows: Sequence[MappedRow]) -> Iterator[Reference]:
    """Finds the rows that own these, one step up."""
    for label, own in by_table(rows).items():
        table = layout.tables[label]
        for link in table.of_kind("owner"):
            if link.target and layout.tables[link.target].is_personal:
                yield from referred_to(layout, link, [row for row in own if table.owning_fields(row) == link.fields])


def keyed_by(layout: Layout, texts: Collection[str], *, is_certain: bool) -> Iterator[Reached]:
    """The rows whose bare owner is one of the texts."""
    keys = set(map(owner_key, texts))
    for table in layout.personal:
        for link in (link for link in table.links if not link.target):
            for row in table.rows.with_values(link.fields, None, [(text,) for text in texts]):
                if (
                    table.owning_fields(row) == link.fields
                    and owner_key(str(row.values[link.fields[0]]).strip()) in keys
                ):
                    yield Reached(row, link.shown, is_certain and link.kind == "owner")


def rows_of_threads(
    layout: Layout, table: Table, ids: Collection[str], *, with_parts: bool = True, with_heads: bool = False
) -> list[MappedRow]:
    """Reads the rows of some threads. Their heads are the rows, of no person, that their column refers to."""
    column, rows = table.relation.columns[str(table.thread)], list[MappedRow]()
    for each in (table, *(table.parts if with_parts else ())):
        rows += each.rows.with_values([(column.name,)], [column.type], [(id_,) for id_ in ids if id_])
    for link in table.of_kind("owner") if with_heads else ():
        if link.fields == ((column.name,),) and link.target and not layout.tables[link.target].is_person:
            heads = referred_to(layout, link, [row for row in rows if row.table == table.label])
            rows += {reference.target.place: reference.target for reference in heads}.values()
    return rows


def _is_an_answer(row: MappedRow) -> bool:
    roles = roles_in(json.dumps({path[0]: value for path, value in row.values.items() if len(path) == 1})).values()
    return bool(roles) and "user" not in roles


class Walk:
    """All that some rows own, to any depth. What an uncertain row owns is not followed until that is decided."""

    def __init__(self, layout: Layout, start: Iterable[Reached], spared: Collection[Place] = ()) -> None:
        self._layout, self._spared = layout, spared
        self.reached: dict[Place, Reached] = {}
        self.shared_threads: set[tuple[str, str]] = set()
        """Checkpoints that are someone else's too, by their table and their thread. They cannot go row by row."""
        self._sharing: dict[tuple[Link, Place], bool] = {}
        self._threads_seen: set[tuple[str, str]] = set()
        new = self._add(start)
        while new:
            new = (
                self._add(self._owned(new))
                or self._add(self._exclusively_theirs())
                or self._add(self._rest_of_threads())
            )
        for label, id_ in self.shared_threads:
            column = (str(layout.tables[label].thread),)
            self.reached = {p: r for p, r in self.reached.items() if p[0] != label or r.row.values[column] != id_}

    def _add(self, found: Iterable[Reached]) -> list[MappedRow]:
        new = []
        for each in list(found):
            known = self.reached.get(place := each.row.place)
            if place not in self._spared and (not known or each.is_certain > known.is_certain):
                self.reached[place] = each
                new += [each.row] * each.is_certain
        return new

    def _is_theirs(self, row: MappedRow) -> bool:
        return row.place in self.reached and self.reached[row.place].is_certain

    def _owned(self, rows: Sequence[MappedRow]) -> Iterator[Reached]:
        layout = self._layout
        for label, targets in by_table(rows).items():
            for link in (link for link in layout.tables[label].incoming if link.kind in ("owner", "maybe_owner")):
                for _, row, target in referring(layout, link, targets):
                    if layout.tables[link.table].owning_fields(row) == link.fields:
                        path = link.shown + ARROW + self.reached[target.place].path
                        yield Reached(row, path, link.kind == "owner" and not self._is_shared(link, target))

    def _is_shared(self, link: Link, target: MappedRow) -> bool:
        """Whether someone else's row has the same value, as two people may have one telephone number."""
        table = self._layout.tables[link.target]
        if link.is_declared or link.target_columns == table.relation.key:
            return False
        if (link, target.place) not in self._sharing:
            values = target.of(link.target_fields)
            alike = table.rows.with_values(link.target_fields, None, [values]) if values else []
            self._sharing[link, target.place] = not all(map(self._is_theirs, alike))
        return self._sharing[link, target.place]

    def _rest_of_threads(self) -> Iterator[Reached]:
        """The rows of their threads that have no owner of their own, such as an assistant's answers."""
        for table in self._layout.with_threads:
            column = (str(table.thread),)
            own = (each for each in self.reached.values() if each.is_certain and each.row.table == table.label)
            paths = {id_: each.path for each in own if (id_ := each.row.values[column])}
            threads: dict[str, list[MappedRow]] = defaultdict(list)
            for row in rows_of_threads(
                self._layout, table, [i for i in paths if (table.label, i) not in self._threads_seen]
            ):
                threads[str(row.values[column])].append(row)
            for id_, rows in threads.items():
                self._threads_seen.add((table.label, id_))
                unowned = [row for row in rows if row.table != table.label or not table.owning_fields(row)]
                is_shared = sum(map(self._is_theirs, rows)) + sum(not self._is_theirs(r) for r in unowned) < len(rows)
                if is_shared and table.parts:
                    self.shared_threads.add((table.label, id_))
                    continue
                for row in unowned:
                    yield Reached(row, paths[id_], not is_shared and (bool(table.parts) or _is_an_answer(row)))

    def _exclusively_theirs(self) -> Iterator[Reached]:
        """The rows that theirs point to with `owns`, and nobody else's do."""
        layout = self._layout
        for label, rows in by_table(each.row for each in self.reached.values() if each.is_certain).items():
            for link in layout.tables[label].of_kind("owns"):
                table = layout.tables[link.target]
                found = referred_to(layout, link, rows) if table.is_personal else []
                found = [reference for reference in found if reference.target.place not in self.reached]
                shared = self._used_by_others(table, [reference.target for reference in found]) if found else set()
                for _, row, target in found:
                    if target.place not in shared:
                        yield Reached(target, f"{table.label} <- {link.shown}{ARROW}{self.reached[row.place].path}")

    def _used_by_others(self, table: Table, targets: Sequence[MappedRow]) -> set[Place]:
        links = [link for link in table.incoming if link.kind != "owner"]
        if not all(self._layout.tables[link.table].is_readable for link in links):
            return {target.place for target in targets}
        references = (reference for link in links for reference in referring(self._layout, link, targets))
        return {target.place for _, row, target in references if not self._is_theirs(row)}
