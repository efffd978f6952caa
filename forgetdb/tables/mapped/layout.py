"""A data map, laid over the schema as that is now."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Literal, NamedTuple

from forgetdb.data.attachments import Attachment
from forgetdb.datamap.drift import Drift, drift_of
from forgetdb.datamap.rows import FieldPath, MappedRow, is_pattern
from forgetdb.datamap.tables import DataMap, TableMap
from forgetdb.postgres.attached.catalog import Catalog, Column, Relation
from forgetdb.postgres.attached.linked_rows import LinkedRows
from forgetdb.postgres.attached.schema import ForeignKey, Schema
from forgetdb.postgres.attached.table_rows import TableRows
from forgetdb.support.errors import TableError
from forgetdb.tables.attached.fields import path_of
from forgetdb.tables.libraries import ANY_TABLE, LIBRARIES, side_tables
from forgetdb.tables.threads.shapes import NOT_IN_THREADS

LinkKind = Literal["owner", "maybe_owner", "points_to", "owns", "refers"]
"""A foreign key that the map does not list `refers`. Its rows are never changed, and never left dangling."""
_LISTED: tuple[LinkKind, ...] = ("owner", "maybe_owner", "points_to", "owns")
_MOST_STARS = 4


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
        return f"{self.table}.{', '.join('.'.join(path[:1] if is_pattern(path) else path) for path in self.fields)}"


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
    thread: str | None = None
    """The column that says which conversation a row is of."""
    parts: list["Table"] = field(default_factory=list)
    """Further tables in which its threads go on, by a column of the same name."""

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
    def value_columns(self) -> list[str]:
        """Those that may say who someone is. A bigint may be a telephone number."""
        kept = (c for c in self.columns if c.kind in ("text", "json") or c.type == "bigint")
        return [column.name for column in kept if not column.is_generated]

    @property
    def structure(self) -> list[FieldPath]:
        """The fields that the map deals with, and that are not read as text."""
        links = (path for link in self.links if link.target for path in link.fields)
        keys = [(name,) for name in self.relation.key] if self.is_person or self.incoming else []
        return [*self.identity, *links, *keys]

    @property
    def holds_only_keys(self) -> bool:
        return all(column.name in self.relation.key or column.kind == "time" for column in self.relation.stored)

    @property
    def is_readable(self) -> bool:
        relation = self.relation
        return relation.is_reachable and not relation.hides_rows and all(c.is_readable for c in relation.stored)

    @cached_property
    def rows(self) -> LinkedRows:
        linking = (path for link in self.links for path in (*link.fields, link.type_field) if path)
        return LinkedRows(self.catalog, self.relation, (*self.identity, *linking))

    @cached_property
    def message_columns(self) -> list[str]:
        """Those in which a thread's messages stand."""
        said = [name for name in self.value_columns if (name,) not in self.structure and name != self.thread]
        return [*said, *self.relation.of_kind("label")] or [str(self.thread)]

    @cached_property
    def messages(self) -> TableRows:
        searched = list(dict.fromkeys((str(self.thread), *self.message_columns)))
        return TableRows(self.catalog, self.relation, self.relation.key, self.message_columns, searched, {}, ())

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

    def __init__(self, catalog: Catalog, mapping: DataMap, by_hand: Sequence[Attachment] = ()) -> None:
        """A table of threads that is attached `by_hand` is a map of one table, which claims nothing of the others."""
        self.catalog, self.mapping, self.schema = catalog, mapping, Schema(catalog)
        self.tables = {label: Table(catalog, relation) for label, relation in self.schema.relations.items()}
        self.faults: list[Drift] = []
        entries = dict(mapping.tables)
        for attachment in (each for each in by_hand if each.table in self.tables and each.table not in entries):
            entries = self._as_entries(attachment) | entries
        for label, entry in entries.items():
            if label in self.tables:
                self._read_entry(self.tables[label], entry)
        for table in self.with_threads:
            self._find_parts(table)
        for table in self.tables.values():
            table.links = list(self._links_of(table))
            for link in (link for link in table.links if link.target):
                self.tables[link.target].incoming.append(link)

    @classmethod
    def applied(cls, catalog: Catalog, by_hand: Sequence[Attachment]) -> "Layout | None":
        mapping, threads = catalog.data_map(), [each for each in by_hand if each.thread]
        if not (mapping or threads):
            return None
        layout = cls(catalog, mapping or DataMap({}), threads)
        if gone := next((each.table for each in threads if each.table not in layout.tables), None):
            raise TableError(f"the attached table {gone} is gone; detach it, or attach it under its new name")
        catalog.lock_for_reading(table.relation for table in layout.tables.values() if table.entry)
        return layout

    @property
    def with_threads(self) -> list[Table]:
        return [table for table in self.personal if table.thread]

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
        return [*(drift_of(self.mapping, columns) if self.mapping.tables else ()), *self.faults]

    @property
    def uncovered(self) -> list[str]:
        """What is gone, or has another type, hides nothing from a forget."""
        return [str(drift) for drift in self.drift if drift.kind not in ("dropped", "retyped")]

    def _side_tables(self, layouts: dict[str, str]) -> set[str]:
        relations = ((self.tables[label].relation, layouts[label]) for label in layouts if label in self.tables)
        return {side.label for relation, layout in relations for side in side_tables(self.catalog, relation, layout)}

    def _as_entries(self, attachment: Attachment) -> dict[str, TableMap]:
        """The table of threads, and the one that holds nothing but their ids, if there is one."""
        keys = (key for key in self._foreign_keys[attachment.table] if key.columns == (attachment.thread,))
        heads = [key.target for key in keys if self.tables[key.target].holds_only_keys]
        entry = TableMap(
            owner=(attachment.owner,) if attachment.owner else (),
            owns=(str(attachment.thread),) if heads else (),
            layout=attachment.layout,
            thread=attachment.thread,
            order=attachment.order,
        )
        return {attachment.table: entry} | dict.fromkeys(heads, TableMap())

    def _find_parts(self, table: Table) -> None:
        """Covers the further tables of a library's threads. A thread cannot be read or erased without them."""
        assert table.entry
        parts = [self.tables[side.label] for side in side_tables(self.catalog, table.relation, table.entry.layout)]
        for part in (part for part in parts if part.label not in self.mapping.tables):
            self._read_entry(part, TableMap())
        wanted = LIBRARIES.get(table.entry.layout, ANY_TABLE).parts
        table.parts = [part for part in parts if part.is_personal and part.erase == table.erase != "anonymise"]
        if len(table.parts) < len(wanted):
            self._fault(table, "", f"it needs {' and '.join(wanted)}, and all three are deleted or all are kept")
            table.thread, table.entry = None, None

    def _fault(self, table: Table, key: str, what: str) -> None:
        self.faults.append(Drift("broken", table.label, None, f"tables.{table.label}{key}: {what}"))

    def _paths(self, table: Table, key: str, fields: tuple[str, ...]) -> list[FieldPath]:
        found = []
        for given in fields:
            written, has_pattern, pattern = (part.strip() for part in given.partition(" = "))
            try:
                found.append(path := path_of(table.relation, written))
            except TableError:
                self._fault(table, f".{key}", f"there is no column {written!r}")
                continue
            if has_pattern and (len(path) > 1 or pattern.count("{}") != 1 or pattern.count("*") > _MOST_STARS):
                self._fault(table, f".{key}", 'a pattern is for a column, and has one {}: "session_id = user-{}-*"')
                found.pop()
            elif has_pattern:
                found[-1] = (*path, f"={pattern}")
            elif len(path) > 1 and table.relation.columns[path[0]].kind not in ("json", "text"):
                self._fault(table, f".{key}", f"{path[0]} holds no JSON, and so has no {written!r}")
                found.pop()
        return found

    def _read_entry(self, table: Table, entry: TableMap) -> None:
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
            "a table with vectors or bytes is read by `source` and `order`, and not by `thread`": bool(
                entry.thread and table.relation.of_kind(*NOT_IN_THREADS)
            ),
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
        thread = entry.thread or LIBRARIES.get(entry.layout, ANY_TABLE).mapping.thread
        for path in self._paths(table, "thread", (thread,) if thread else ()):
            if len(path) > 1:
                self._fault(table, ".thread", "it is a whole column")
            table.thread = path[0]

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
            is_plain = table.thread or (table.entry and table.entry.layout == "table")
            if link.kind != "points_to" and (is_plain or link.kind != "owner"):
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

    def leads_to_someone(self, link: Link, seen: frozenset[str] = frozenset()) -> bool:
        """Whether a link to an owner ends at a person, and not at rows that have no owner themselves."""
        if not link.target or self.tables[link.target].is_person:
            return True
        onward = self.tables[link.target].of_kind("owner", "maybe_owner") if link.target not in seen else ()
        return any(self.leads_to_someone(each, seen | {link.target}) for each in onward)

    @cached_property
    def attachments(self) -> dict[str, tuple[Attachment, list[FieldPath]]]:
        """How the text of each table is read for mentions, and the fields that are structure and not text."""
        sides = self._side_tables({table.label: table.entry.layout for table in self.personal if table.entry})
        found = {
            table.label: _attachment(table) for table in self.personal if table.label not in sides and not table.thread
        }
        return {label: each for label, each in found.items() if each[0].text or each[0].metadata}


def _declared(kind: LinkKind, key: ForeignKey) -> Link:
    return Link(kind, key.table, tuple((name,) for name in key.columns), key.target, key.target_columns, True)


def _attachment(table: Table) -> tuple[Attachment, list[FieldPath]]:
    assert table.entry
    entry, relation = table.entry, table.relation
    structure = table.structure

    def usable(field: str | None, unless: Sequence[FieldPath] = structure) -> str | None:
        try:
            return field if field and path_of(relation, field) not in unless else None
        except TableError:
            return None

    text = tuple(filter(usable, entry.text))
    others = filter(usable, table.value_columns)
    bare = (owner for owner in entry.owner if entry.layout != "table" and "->" not in owner)
    attachment = Attachment(
        table.label,
        entry.layout,
        relation.key,
        text,
        tuple(name for name in others if name not in (*text, *relation.key)),
        owner=usable(next(bare, None)),
        source=usable(entry.source, unless=()),
        order=usable(entry.order),
        vector=usable(entry.vector),
        embedder=entry.embedder,
        endpoint=entry.endpoint,
        recipe=entry.recipe,
        dimensions=entry.dimensions,
    )
    return attachment, structure
