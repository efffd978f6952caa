"""A data map, laid over the schema as that is now."""

import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cached_property
from typing import Literal, NamedTuple

from forgetdb.data.attachments import Attachment
from forgetdb.datamap.drift import Drift, drift_of
from forgetdb.datamap.rows import FieldPath, MappedRow
from forgetdb.datamap.tables import DataMap, TableMap
from forgetdb.postgres.attached.catalog import Catalog, Column, Relation
from forgetdb.postgres.attached.linked_rows import LinkedRows
from forgetdb.postgres.attached.schema import ForeignKey, Schema
from forgetdb.postgres.attached.table_rows import TableRows
from forgetdb.support.errors import TableError
from forgetdb.tables.attached.fields import path_of, side_table
from forgetdb.tables.attached.libraries import LIBRARIES

LinkKind = Literal["owner", "maybe_owner", "points_to", "owns", "refers"]
"""A foreign key that the map does not list `refers`. Its rows are never changed, and never left dangling."""
_LISTED: tuple[LinkKind, ...] = ("owner", "maybe_owner", "points_to", "owns")


class Link(NamedTuple):
    kind: LinkKind
    table: str
    fields: tuple[FieldPath, ...]
    target: str = ""
    """With none, the link is bare: its field holds an e-mail address, or something else that a person goes by."""
    target_columns: tuple[str, ...] = ()
    is_declared: bool = False
    """A foreign key enforces it."""
    type_field: FieldPath | None = None
    """It says which table is meant."""

    @property
    def columns(self) -> list[str]:
        return [path[0] for path in self.fields]

    @property
    def target_fields(self) -> list[FieldPath]:
        return [(name,) for name in self.target_columns]

    @property
    def shown(self) -> str:
        return f"{self.table}.{', '.join('.'.join(path) for path in self.fields)}"


@dataclass
class Table:
    """One of the database's tables. If the map does not cover it, `entry` is None."""

    catalog: Catalog
    relation: Relation
    entry: TableMap | None = None
    links: list[Link] = field(default_factory=list)
    incoming: list[Link] = field(default_factory=list)
    name: list[FieldPath] = field(default_factory=list)
    other_names: list[FieldPath] = field(default_factory=list)
    identifiers: list[FieldPath] = field(default_factory=list)
    kept: list[str] = field(default_factory=list)

    @property
    def label(self) -> str:
        return self.relation.label

    @property
    def is_personal(self) -> bool:
        return bool(self.entry and self.entry.personal and self.entry.erase != "refresh")

    @property
    def is_person(self) -> bool:
        return bool(self.entry and self.entry.is_person)

    @property
    def erase(self) -> str:
        return self.entry.erase if self.entry and self.is_personal else "keep"

    @property
    def identity(self) -> list[FieldPath]:
        return [*self.name, *self.other_names, *self.identifiers]

    @property
    def columns(self) -> list[Column]:
        """Those that the map knows. A newer one is neither read nor changed."""
        known = self.entry.columns if self.entry else {}
        return [column for column in self.relation.stored if column.name in known or not known]

    @property
    def text_columns(self) -> list[str]:
        return [column.name for column in self.columns if column.kind in ("text", "json")]

    @property
    def is_readable(self) -> bool:
        relation = self.relation
        return relation.is_reachable and not relation.hides_rows and all(c.is_readable for c in relation.stored)

    @cached_property
    def rows(self) -> LinkedRows:
        linking = (path for link in self.links for path in (*link.fields, link.type_field) if path)
        return LinkedRows(self.catalog, self.relation, (*self.identity, *linking))

    def searching(self, columns: list[str]) -> TableRows:
        key = self.relation.key
        return TableRows(self.catalog, self.relation, key, key, list(dict.fromkeys(columns)), {}, ())

    def of_kind(self, *kinds: LinkKind) -> list[Link]:
        return [link for link in self.links if link.kind in kinds]

    def owning_fields(self, row: MappedRow) -> tuple[FieldPath, ...] | None:
        """Gives the fields of the first link to an owner that has a value in this row."""
        return next((link.fields for link in self.of_kind("owner", "maybe_owner") if row.of(link.fields)), None)


class Layout:
    """What is wrong with an entry is noted in `drift`, and the rest of the map still works."""

    def __init__(self, catalog: Catalog, mapping: DataMap) -> None:
        self.catalog, self.mapping, self.schema = catalog, mapping, Schema(catalog)
        self.tables = {label: Table(catalog, relation) for label, relation in self.schema.relations.items()}
        self._faults: list[Drift] = []
        for table in self.tables.values():
            self._read_entry(table)
        for table in self.tables.values():
            table.links = list(self._links_of(table))
            for link in (link for link in table.links if link.target):
                self.tables[link.target].incoming.append(link)

    @classmethod
    def applied(cls, catalog: Catalog) -> "Layout | None":
        if not (mapping := catalog.data_map()):
            return None
        layout = cls(catalog, mapping)
        catalog.lock_for_reading(table.relation for table in layout.tables.values() if table.entry)
        return layout

    @property
    def personal(self) -> list[Table]:
        return [table for table in self.tables.values() if table.is_personal]

    @property
    def impersonal(self) -> list[Table]:
        """Those with personal = false that have text, and can be read."""
        tables = (table for table in self.tables.values() if table.entry and not table.entry.personal)
        return [table for table in tables if table.relation.kind in "rp" and table.is_readable and table.text_columns]

    @property
    def people(self) -> list[Table]:
        return [table for table in self.tables.values() if table.is_person]

    @cached_property
    def drift(self) -> list[Drift]:
        """A table that is attached by hand is covered by that."""
        attached = {attachment.table: attachment.layout for attachment in self.catalog.attachments()}
        covered = {*attached, *self._side_tables(attached)} - self.mapping.tables.keys()
        columns = {label: each for label, each in self.schema.columns.items() if label not in covered}
        return [*drift_of(self.mapping, columns), *self._faults]

    @property
    def uncovered(self) -> list[str]:
        """What is gone, or has another type, hides nothing from a forget."""
        return [str(drift) for drift in self.drift if drift.kind not in ("dropped", "retyped")]

    def _side_tables(self, layouts: dict[str, str]) -> set[str]:
        relations = ((self.tables[label].relation, layouts[label]) for label in layouts if label in self.tables)
        return {side.label for relation, layout in relations if (side := side_table(self.catalog, relation, layout))}

    def _fault(self, table: Table, key: str, what: str) -> None:
        self._faults.append(Drift("broken", table.label, None, f"tables.{table.label}{key}: {what}"))

    def _paths(self, table: Table, key: str, fields: tuple[str, ...]) -> list[FieldPath]:
        found = []
        for written in fields:
            try:
                found.append(path := path_of(table.relation, written))
            except TableError:
                self._fault(table, f".{key}", f"there is no column {written!r}")
                continue
            if len(path) > 1 and table.relation.columns[path[0]].kind not in ("json", "text"):
                self._fault(table, f".{key}", f"{path[0]} holds no JSON, and so has no {written!r}")
                found.pop()
        return found

    def _read_entry(self, table: Table) -> None:
        if not (entry := self.mapping.tables.get(table.label)):
            return
        kind = table.relation.kind
        refusals = {
            "it is a foreign table; forget in the database that holds it, and write personal = false": kind == "f",
            'a materialised view needs erase = "refresh", or personal = false': kind == "m"
            and entry.erase != "refresh",
            'only a materialised view can have erase = "refresh"': kind != "m" and entry.erase == "refresh",
            "the database role may not read all of it; GRANT SELECT, UPDATE, DELETE, and mind row-level security": (
                not table.is_readable
            ),
            f"layout must be one of table, {', '.join(LIBRARIES)}": entry.layout not in ("table", *LIBRARIES),
        }
        if entry.personal and (refusal := next((text for text in refusals if refusals[text]), None)):
            self._fault(table, "", refusal)
            return
        table.entry = entry
        table.name = self._paths(table, "person.name", entry.name)
        table.other_names = self._paths(table, "person.other_names", entry.other_names)
        table.identifiers = self._paths(table, "person.identifiers", entry.identifiers)
        for path in self._paths(table, "keep", entry.keep):
            if len(path) > 1 or path[0] in (each[0] for each in table.identity):
                self._fault(table, ".keep", "it lists whole columns, and none with a name or an identifier")
            else:
                table.kept.append(path[0])
        self._paths(table, "text", (*entry.text, *filter(None, (entry.source, entry.order, entry.vector))))

    def _links_of(self, table: Table) -> Iterator[Link]:
        keys, listed = self._foreign_keys[table.label], set[ForeignKey]()
        for kind in _LISTED if table.entry else ():
            for written in getattr(table.entry, kind):
                left, _, right = (part.strip() for part in written.partition("->"))
                names = tuple(name.strip() for name in left.split(","))
                if len(fields := tuple(self._paths(table, kind, names))) < len(names):
                    continue
                own = [key for key in keys if {(name,) for name in key.columns} == set(fields)]
                listed.update(own)
                if own:
                    yield from (_declared(kind, key) for key in own)
                else:
                    yield from self._undeclared(Link(kind, table.label, fields), right)
        yield from (_declared("refers", key) for key in keys if key not in listed)

    @cached_property
    def _foreign_keys(self) -> dict[str, list[ForeignKey]]:
        found = defaultdict(list)
        for key in self.schema.foreign_keys:
            found[key.table].append(key)
        return found

    def _undeclared(self, link: Link, target: str) -> Iterator[Link]:
        table = self.tables[link.table]
        if len(link.fields) > 1:
            self._fault(table, f".{link.kind}", "a link of several columns must be a foreign key")
        elif not target and link.kind == "owns":
            self._fault(table, ".owns", 'it is no foreign key, so write what it refers to: "column -> table.column"')
        elif not target:
            # A library's own reading knows the lists of owners in its JSON. Any text is searched for pointers.
            if link.kind != "points_to" and table.entry and (table.entry.layout == "table" or link.kind != "owner"):
                yield link
        elif typed := re.fullmatch(r"\((.+)\)", target):
            for type_field in self._paths(table, link.kind, (typed[1],)):
                for other in (t for t in self.personal if t.relation.has_key and len(t.relation.key) == 1):
                    yield link._replace(target=other.label, target_columns=other.relation.key, type_field=type_field)
        else:
            label, _, column = target.rpartition(".")
            if label not in self.tables or column not in self.tables[label].relation.columns:
                self._fault(table, f".{link.kind}", f"there is no table and column {target!r}")
                return
            yield from (link._replace(target=heir, target_columns=(column,)) for heir in self.schema.with_heirs(label))

    def is_personal(self, link: Link) -> bool:
        """Whether the link's own value says who is meant, as an e-mail address does."""
        if not link.target:
            return True
        target = self.tables[link.target]
        onward = (each for each in target.links if each.is_declared and each.target != link.target)
        return any(path in target.identity for path in link.target_fields) or any(
            set(each.columns) <= set(link.target_columns) and each.target != link.table and self.is_personal(each)
            for each in onward
        )

    @cached_property
    def attachments(self) -> dict[str, tuple[Attachment, list[FieldPath]]]:
        """How the text of each table is read for mentions, and the fields that are structure and not text."""
        sides = self._side_tables({table.label: table.entry.layout for table in self.personal if table.entry})
        found = {table.label: _attachment(table) for table in self.personal if table.label not in sides}
        return {label: each for label, each in found.items() if each[0].text or each[0].metadata}


def _declared(kind: LinkKind, key: ForeignKey) -> Link:
    return Link(kind, key.table, tuple((name,) for name in key.columns), key.target, key.target_columns, True)


def _attachment(table: Table) -> tuple[Attachment, list[FieldPath]]:
    assert table.entry
    entry, relation = table.entry, table.relation
    known = {column.name for column in table.columns}
    structure = [*table.identity, *(path for link in table.links if link.target for path in link.fields)]
    structure += [(name,) for name in relation.key] * (table.is_person or any(table.incoming))

    def usable(field: str | None) -> str | None:
        try:
            return field if field and path_of(relation, field) not in structure else None
        except TableError:
            return None

    text = tuple(filter(usable, entry.text))
    # A bigint may be a telephone number.
    numbers = (name for name in relation.of_kind("integer") if relation.columns[name].type == "bigint")
    others = (name for name in (*relation.of_kind("text", "json"), *numbers) if name in known and usable(name))
    bare = (owner for owner in entry.owner if entry.layout != "table" and "->" not in owner)
    attachment = Attachment(
        table.label,
        entry.layout,
        relation.key,
        text,
        tuple(name for name in others if name not in (*text, *relation.key)),
        owner=usable(next(bare, None)),
        source=usable(entry.source),
        order=usable(entry.order),
        vector=usable(entry.vector),
        embedder=entry.embedder,
        endpoint=entry.endpoint,
        recipe=entry.recipe,
        dimensions=entry.dimensions,
    )
    return attachment, structure
