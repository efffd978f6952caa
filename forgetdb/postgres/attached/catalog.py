"""What the database says of an application's tables, and which of them a namespace has attached."""

import json
import re
from collections.abc import Iterable
from dataclasses import asdict, dataclass, replace
from itertools import groupby
from typing import Any, Literal, NamedTuple

from psycopg import sql
from sqlalchemy import Connection

from forgetdb.data.attachments import Attachment
from forgetdb.datamap.tables import DataMap
from forgetdb.postgres.attached.statements import Statements, blaming, composed, listed
from forgetdb.postgres.locks import BRIEF_WAITS, until_unlocked
from forgetdb.support.english import first_few
from forgetdb.support.thresholds import FEWEST_DIMENSIONS

ColumnKind = Literal["text", "json", "label", "vector", "floats", "tsvector", "binary", "integer", "time", "other"]
"""Arrays of text, composite values and hstore are read as JSON. `other` is for types that cannot hold text.

A `label` is of any remaining type, such as an enum. It is read through its text form, and cannot be cut.
"""

CONTENTS = "(contents)"
"""Stands for the key of a table that has none: a digest of the whole row."""

LABEL = "CASE WHEN n.nspname = 'public' THEN '' ELSE quote_ident(n.nspname) || '.' END || quote_ident(c.relname)"
_KIND = f"""CASE
    WHEN b.typname IN ('vector', 'halfvec') AND NOT is_array THEN 'vector'
    WHEN b.typname IN ('sparsevec', 'vector', 'halfvec') OR (is_array AND b.typname IN ('float4', 'float8'))
         OR (b.typname IN ('bit', 'varbit') AND modifier NOT BETWEEN 0 AND {FEWEST_DIMENSIONS - 1}) THEN 'floats'
    WHEN b.typname = 'tsvector' AND NOT is_array THEN 'tsvector'
    WHEN b.typname = 'bytea' THEN 'binary'
    WHEN b.typname IN ('int2', 'int4', 'int8') AND NOT is_array THEN 'integer'
    WHEN b.typcategory = 'S' OR b.typname = 'xml' THEN CASE WHEN is_array THEN 'json' ELSE 'text' END
    WHEN b.typname IN ('json', 'jsonb') OR b.typcategory = 'C' OR (b.typname = 'hstore' AND NOT is_array) THEN 'json'
    WHEN b.typcategory = 'D' THEN 'time'
    WHEN b.typcategory IN ('B', 'G', 'I', 'N', 'T', 'V') OR b.typname IN ('uuid', 'macaddr', 'macaddr8')
         OR (b.typcategory = 'R' AND b.typnamespace = 'pg_catalog'::regnamespace) THEN 'other'
    ELSE 'label' END"""
# `b` is the type beneath all of a column's domains and arrays.
_FROM = """pg_class c JOIN pg_namespace n ON n.oid = c.relnamespace
    JOIN pg_attribute a ON a.attrelid = c.oid AND a.attnum > 0 AND NOT a.attisdropped
    CROSS JOIN LATERAL (
        WITH RECURSIVE layers (depth, base, is_array, is_required, modifier) AS (
            SELECT 0, a.atttypid, false, a.attnotnull, a.atttypmod
            UNION ALL
            SELECT depth + 1, CASE WHEN typtype = 'd' THEN typbasetype ELSE typelem END, is_array OR typtype <> 'd',
                is_required OR (typnotnull AND NOT is_array), greatest(modifier, typtypmod)
            FROM layers JOIN pg_type ON oid = base WHERE typtype = 'd' OR (typcategory = 'A' AND typelem <> 0))
        SELECT * FROM layers ORDER BY depth DESC LIMIT 1) beneath
    JOIN pg_type b ON b.oid = base
    WHERE c.relkind IN ('r', 'p', 'm', 'f') AND c.relpersistence <> 't'
      AND n.nspname NOT IN ('forgetdb', 'pg_catalog', 'information_schema')
      AND NOT EXISTS (SELECT FROM pg_depend WHERE classid = 'pg_class'::regclass AND objid = c.oid AND deptype = 'e')"""
_ALL = f"SELECT DISTINCT {LABEL} FROM {_FROM} AND NOT c.relispartition"
_WITH_TEXT = f"""SELECT DISTINCT {LABEL} FROM {_FROM}
    AND NOT c.relispartition AND {_KIND} IN ('text', 'json', 'label', 'vector', 'tsvector', 'binary')"""
# A policy that lets every row through hides none.
_HIDES_ROWS = """row_security_active(c.oid) AND NOT coalesce((
    SELECT bool_or(polpermissive AND polcmd = '*' AND pg_get_expr(polqual, polrelid) = 'true')
        AND bool_and(polpermissive)
    FROM pg_policy WHERE polrelid = c.oid
    AND EXISTS (SELECT FROM unnest(polroles) r WHERE CASE WHEN r = 0 THEN true ELSE pg_has_role(r, 'USAGE') END)
), false)"""
_KEY = """(SELECT ARRAY(SELECT attname::text FROM unnest(indkey::int2[]) WITH ORDINALITY k (number, place)
                        JOIN pg_attribute ON attrelid = indrelid AND attnum = number
                        WHERE place <= indnkeyatts ORDER BY place)
    FROM pg_index WHERE indrelid = c.oid AND indisunique AND indisvalid AND indpred IS NULL AND indexprs IS NULL
    AND NOT EXISTS (SELECT FROM pg_attribute WHERE attrelid = indrelid AND attnum = ANY(indkey) AND NOT attnotnull)
    ORDER BY indisprimary DESC, indexrelid LIMIT 1)"""
_DESCRIBED = f"""
    SELECT c.oid, n.nspname, c.relname, {LABEL}, c.relkind, {_KEY}, nullif(c.reltuples, -1)::bigint, {_HIDES_ROWS},
        has_schema_privilege(n.oid, 'USAGE'),
        a.attname, format_type(a.atttypid, a.atttypmod), {_KIND}, NOT is_required,
        a.attgenerated <> '',
        EXISTS (SELECT FROM pg_constraint WHERE conrelid = c.oid AND a.attnum = ANY(conkey) AND contype IN ('c', 'f'))
        OR EXISTS (SELECT FROM pg_index WHERE indrelid = c.oid AND indisunique AND a.attnum = ANY(indkey)),
        has_column_privilege(c.oid, a.attnum, 'SELECT'),
        EXISTS (SELECT FROM pg_constraint WHERE conrelid = c.oid AND a.attnum = ANY(conkey) AND contype = 'f'),
        CASE WHEN b.typname = 'hstore' THEN 'hstore' ELSE format_type(b.oid, modifier) END
            || repeat('[]', is_array::int)
    FROM {_FROM} AND {LABEL} = ANY($1::text[]) ORDER BY 4, a.attnum"""
_CALLED = f"""
    SELECT DISTINCT {LABEL}, CASE WHEN {LABEL} = $1 THEN 0 WHEN $1 = ANY(names) THEN 1 ELSE 2 END
    FROM pg_class c JOIN pg_namespace n ON n.oid = c.relnamespace, LATERAL (SELECT ARRAY[
        c.relname::text, n.nspname || '.' || c.relname, format('%I.%I', n.nspname, c.relname),
        format('"%s"', c.relname), format('"%s"."%s"', n.nspname, c.relname)
    ] AS names) spelled
    WHERE c.relkind IN ('r', 'p', 'm', 'f') AND n.nspname NOT IN ('forgetdb', 'pg_catalog', 'information_schema')
      AND ({LABEL} = $1 OR lower($1) = ANY(lower(names::text)::text[])) ORDER BY 2, 1"""


def column_names(numbers: str, table: str) -> str:
    """SQL for the names of a table's columns, given SQL for an array of their numbers."""
    return f"""ARRAY(SELECT attname::text FROM unnest({numbers}) WITH ORDINALITY k (number, place)
                     JOIN pg_attribute ON attrelid = {table} AND attnum = number ORDER BY place)"""


class Column(NamedTuple):
    name: str
    type: str
    kind: ColumnKind
    is_nullable: bool
    is_generated: bool
    is_constrained: bool
    is_readable: bool
    is_foreign: bool
    base: str
    """Its type without any domain."""

    @property
    def width(self) -> int | None:
        found = re.fullmatch(r"character(?: varying)?\((\d+)\)", self.base)
        return int(found[1]) if found else None

    @property
    def declared(self) -> sql.Composed:
        """The type's name comes quoted from the catalogue."""
        return sql.Identifier(self.name) + sql.SQL(" " + self.type)


@dataclass(frozen=True, slots=True)
class Relation:
    oid: int
    schema: str
    name: str
    label: str
    """As it is written in SQL, less the schema `public`."""
    kind: str
    key: tuple[str, ...]
    rows: int | None
    hides_rows: bool
    is_reachable: bool
    columns: dict[str, Column]
    without_heirs: bool = False
    """Its statements pass over the tables that inherit from it."""

    @property
    def identifier(self) -> sql.Composed:
        return sql.SQL("ONLY " * self.without_heirs) + sql.Identifier(self.schema, self.name)

    @property
    def stored(self) -> list[Column]:
        return [column for column in self.columns.values() if column.name != CONTENTS]

    @property
    def has_key(self) -> bool:
        return self.key not in ((), (CONTENTS,))

    def with_some_key(self) -> "Relation":
        if self.key:
            return self
        digest = Column(CONTENTS, "uuid", "other", False, True, False, True, False, "uuid")
        return replace(self, key=(CONTENTS,), columns=self.columns | {CONTENTS: digest})

    def sql_of(self, column: str) -> sql.Composable:
        """A column of the table as `t`."""
        return sql.SQL("md5(ROW(t.*)::text)::uuid") if column == CONTENTS else sql.Identifier("t", column)

    def of_kind(self, *kinds: ColumnKind) -> list[str]:
        """Postgres makes a generated column again by itself."""
        return [column.name for column in self.columns.values() if column.kind in kinds and not column.is_generated]


class Catalog(Statements):
    def __init__(self, connection: Connection, namespace: str, vector_schema: str) -> None:
        super().__init__(connection)
        self._namespace, self.vector_schema = namespace, sql.SQL(vector_schema)

    def _ask_catalog(self, statement: str, *parameters: object) -> list[Any]:
        """The planner takes a walk through the types for a large query, and would spend a second compiling it."""
        self.ask("SELECT set_config('jit', 'off', true)")
        return self.ask(statement, *parameters)

    def tables_with_text(self) -> list[str]:
        return sorted(label for (label,) in self._ask_catalog(_WITH_TEXT))

    def all_tables(self) -> list[str]:
        return sorted(label for (label,) in self._ask_catalog(_ALL))

    def called(self, given: str) -> list[str]:
        """The tables that a name may mean, with or without its schema, quotes or capitals. The best fit alone."""
        found = self.ask(_CALLED, given)
        return [label for label, fit in found if fit == found[0][1]]

    def described(self, labels: list[str]) -> dict[str, Relation]:
        relations = {}
        for label, grouped in groupby(self._ask_catalog(_DESCRIBED, labels), key=lambda row: row[3]):
            rows = list(grouped)
            oid, schema, name, _, kind, key, estimate, hides_rows, is_reachable = rows[0][:9]
            columns = {row[9]: Column(*row[9:]) for row in rows}
            relations[label] = Relation(
                oid, schema, name, label, kind, tuple(key or ()), estimate, hides_rows, is_reachable, columns
            )
        return relations

    def lock_for_reading(self, relations: Iterable[Relation]) -> None:
        """Takes all the locks or none, so that we never wait for one table while we keep another from its owner."""
        readable = [r for r in relations if r.is_reachable and any(c.is_readable for c in r.columns.values())]
        reading = listed((composed("SELECT FROM {} LIMIT 0", r.identifier) for r in readable if r.kind in "rp"), ";")

        def attempt() -> None:
            with blaming(first_few([relation.label for relation in readable])), self.savepoint():
                [(before,)] = self.ask("SHOW lock_timeout")
                self.ask(BRIEF_WAITS)
                self.ask(reading)
                self.ask("SELECT set_config('lock_timeout', $1, true)", before)

        if readable:
            until_unlocked(attempt)

    def attachments(self) -> list[Attachment]:
        rows = self.ask("SELECT mapping FROM forgetdb.attachments WHERE namespace = $1 ORDER BY name", self._namespace)
        return [_revived(json.loads(mapping)) for (mapping,) in rows]

    def attach(self, attachment: Attachment) -> None:
        self.ask(
            """INSERT INTO forgetdb.attachments VALUES ($1, $2, $3)
               ON CONFLICT (namespace, name) DO UPDATE SET mapping = excluded.mapping""",
            *(self._namespace, attachment.table, json.dumps(asdict(attachment))),
        )

    def data_map(self) -> DataMap | None:
        stored = self.ask("SELECT mapping FROM forgetdb.maps WHERE namespace = $1", self._namespace)
        return DataMap.from_json(*json.loads(stored[0][0])) if stored else None

    def put_map(self, mapping: DataMap) -> None:
        self.ask(
            "INSERT INTO forgetdb.maps VALUES ($1, $2) ON CONFLICT (namespace) DO UPDATE SET mapping = $2",
            *(self._namespace, json.dumps([mapping.to_json(), mapping.text])),
        )

    def detach(self, table: str) -> bool:
        """Returns whether another namespace still has it attached."""
        self.ask("DELETE FROM forgetdb.attachments WHERE namespace = $1 AND name = $2", self._namespace, table)
        return bool(self.ask("SELECT 1 FROM forgetdb.attachments WHERE name = $1 LIMIT 1", table))


def _revived(stored: dict[str, Any]) -> Attachment:
    stored.update((name, tuple(value)) for name, value in stored.items() if isinstance(value, list))
    return Attachment(**stored)
