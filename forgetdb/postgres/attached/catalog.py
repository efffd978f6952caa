"""What the database says of an application's tables, and which of them a namespace has attached."""

import json
import re
from dataclasses import asdict, dataclass
from itertools import groupby
from typing import Any, Literal, NamedTuple

from psycopg import sql
from sqlalchemy import Connection

from forgetdb.attachments import Attachment
from forgetdb.postgres.attached.statements import Statements
from forgetdb.thresholds import FEWEST_DIMENSIONS

ColumnKind = Literal["text", "json", "vector", "floats", "tsvector", "binary", "integer", "time", "other"]
"""Arrays of text and composite values are read as JSON too."""

LABEL = "CASE WHEN n.nspname = 'public' THEN '' ELSE quote_ident(n.nspname) || '.' END || quote_ident(c.relname)"
_KIND = f"""CASE
    WHEN b.typname IN ('vector', 'halfvec') THEN 'vector'
    WHEN b.typname IN ('sparsevec', '_float4', '_float8', '_vector', '_halfvec') THEN 'floats'
    WHEN b.typname IN ('bit', 'varbit') AND a.atttypmod NOT BETWEEN 0 AND {FEWEST_DIMENSIONS - 1} THEN 'floats'
    WHEN b.typname = 'tsvector' THEN 'tsvector'
    WHEN b.typname = 'bytea' THEN 'binary'
    WHEN b.typname IN ('int2', 'int4', 'int8') THEN 'integer'
    WHEN b.typcategory = 'S' OR b.typname = 'xml' THEN 'text'
    WHEN b.typname IN ('json', 'jsonb', 'hstore', '_json', '_jsonb') OR b.typcategory = 'C'
         OR (SELECT typcategory FROM pg_type WHERE oid = b.typelem) IN ('S', 'C') THEN 'json'
    WHEN b.typcategory = 'D' THEN 'time' ELSE 'other' END"""
_FROM = """pg_class c JOIN pg_namespace n ON n.oid = c.relnamespace
    JOIN pg_attribute a ON a.attrelid = c.oid AND a.attnum > 0 AND NOT a.attisdropped
    JOIN pg_type d ON d.oid = a.atttypid JOIN pg_type b ON b.oid = coalesce(nullif(d.typbasetype, 0), d.oid)
    WHERE c.relkind IN ('r', 'p', 'm', 'f') AND c.relpersistence <> 't'
      AND n.nspname NOT IN ('forgetdb', 'pg_catalog', 'information_schema')
      AND NOT EXISTS (SELECT FROM pg_depend WHERE classid = 'pg_class'::regclass AND objid = c.oid AND deptype = 'e')"""
_WITH_TEXT = f"""SELECT DISTINCT {LABEL} FROM {_FROM}
    AND NOT c.relispartition AND {_KIND} IN ('text', 'json', 'vector', 'tsvector')"""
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
        a.attname, format_type(a.atttypid, a.atttypmod), {_KIND}, NOT (a.attnotnull OR d.typnotnull),
        a.attgenerated <> '',
        EXISTS (SELECT FROM pg_constraint WHERE conrelid = c.oid AND a.attnum = ANY(conkey) AND contype IN ('c', 'f'))
        OR EXISTS (SELECT FROM pg_index WHERE indrelid = c.oid AND indisunique AND a.attnum = ANY(indkey)),
        has_column_privilege(c.oid, a.attnum, 'SELECT'),
        EXISTS (SELECT FROM pg_constraint WHERE conrelid = c.oid AND a.attnum = ANY(conkey) AND contype = 'f')
    FROM {_FROM} AND {LABEL} = ANY($1::text[]) ORDER BY 4, a.attnum"""
_CALLED = f"""
    SELECT DISTINCT {LABEL}, CASE WHEN {LABEL} = $1 THEN 0 WHEN $1 = ANY(names) THEN 1 ELSE 2 END
    FROM pg_class c JOIN pg_namespace n ON n.oid = c.relnamespace, LATERAL (SELECT ARRAY[
        c.relname::text, n.nspname || '.' || c.relname, format('%I.%I', n.nspname, c.relname),
        format('"%s"', c.relname), format('"%s"."%s"', n.nspname, c.relname)
    ] AS names) spelled
    WHERE c.relkind IN ('r', 'p', 'm', 'f') AND n.nspname NOT IN ('forgetdb', 'pg_catalog', 'information_schema')
      AND ({LABEL} = $1 OR lower($1) = ANY(lower(names::text)::text[])) ORDER BY 2, 1"""


class Column(NamedTuple):
    name: str
    type: str
    kind: ColumnKind
    is_nullable: bool
    is_generated: bool
    is_constrained: bool
    is_readable: bool
    is_foreign: bool

    @property
    def width(self) -> int | None:
        found = re.fullmatch(r"character(?: varying)?\((\d+)\)", self.type)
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

    @property
    def identifier(self) -> sql.Identifier:
        return sql.Identifier(self.schema, self.name)

    def of_kind(self, *kinds: ColumnKind) -> list[str]:
        """Postgres makes a generated column again by itself."""
        return [column.name for column in self.columns.values() if column.kind in kinds and not column.is_generated]


class Catalog(Statements):
    def __init__(self, connection: Connection, namespace: str, vector_schema: str) -> None:
        super().__init__(connection)
        self._namespace, self.vector_schema = namespace, sql.SQL(vector_schema)

    def tables_with_text(self) -> list[str]:
        return sorted(label for (label,) in self.ask(_WITH_TEXT))

    def called(self, given: str) -> list[str]:
        """The tables that a name may mean, with or without its schema, quotes or capitals. The best fit alone."""
        found = self.ask(_CALLED, given)
        return [label for label, fit in found if fit == found[0][1]]

    def described(self, labels: list[str]) -> dict[str, Relation]:
        relations = {}
        for label, grouped in groupby(self.ask(_DESCRIBED, labels), key=lambda row: row[3]):
            rows = list(grouped)
            oid, schema, name, _, kind, key, estimate, hides_rows, is_reachable = rows[0][:9]
            columns = {row[9]: Column(*row[9:]) for row in rows}
            relations[label] = Relation(
                oid, schema, name, label, kind, tuple(key or ()), estimate, hides_rows, is_reachable, columns
            )
        return relations

    def attachments(self) -> list[Attachment]:
        rows = self.ask("SELECT mapping FROM forgetdb.attachments WHERE namespace = $1 ORDER BY name", self._namespace)
        return [_revived(json.loads(mapping)) for (mapping,) in rows]

    def attach(self, attachment: Attachment) -> None:
        self.ask(
            """INSERT INTO forgetdb.attachments VALUES ($1, $2, $3)
               ON CONFLICT (namespace, name) DO UPDATE SET mapping = excluded.mapping""",
            *(self._namespace, attachment.table, json.dumps(asdict(attachment))),
        )

    def detach(self, table: str) -> bool:
        """Returns whether another namespace still has it attached."""
        self.ask("DELETE FROM forgetdb.attachments WHERE namespace = $1 AND name = $2", self._namespace, table)
        return bool(self.ask("SELECT 1 FROM forgetdb.attachments WHERE name = $1 LIMIT 1", table))


def _revived(stored: dict[str, Any]) -> Attachment:
    stored.update((name, tuple(value)) for name, value in stored.items() if isinstance(value, list))
    return Attachment(**stored)
