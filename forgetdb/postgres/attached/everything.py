"""Every table of the database as text. It asks the catalog alone, and knows nothing of maps or attachments."""

from collections.abc import Iterator
from typing import Any, NamedTuple

import psycopg
from psycopg import sql

from forgetdb.postgres.attached.catalog import LABEL, Catalog
from forgetdb.postgres.attached.statements import composed, listed
from forgetdb.support.errors import TableError

# A partition is read by itself, so that no lock is held for long, and is named as its table is.
_TABLES = f"""
    SELECT part.oid, home.nspname, part.relname, {LABEL}, part.relkind = 'f', greatest(part.reltuples, 0)::bigint,
        row_security_active(part.oid), has_schema_privilege(home.oid, 'USAGE'),
        ARRAY(SELECT attname::text FROM pg_index, unnest(indkey::int2[]) WITH ORDINALITY k (number, place), pg_attribute
              WHERE indrelid = part.oid AND indisprimary AND attrelid = part.oid AND attnum = number
              AND place <= indnkeyatts ORDER BY place)
    FROM pg_class part JOIN pg_namespace home ON home.oid = part.relnamespace
    JOIN pg_class c ON c.oid = coalesce(pg_partition_root(part.oid), part.oid)
    JOIN pg_namespace n ON n.oid = c.relnamespace
    WHERE part.relkind IN ('r', 'm', 'f') AND part.relispopulated AND part.relpersistence <> 't'
      AND home.nspname NOT IN ('forgetdb', 'pg_catalog', 'information_schema') ORDER BY 4, 3"""
_COLUMNS = """
    SELECT attname, coalesce(base.typname, t.typname),
        t.typcategory IN ('B', 'D', 'T') OR coalesce(base.typname, t.typname) IN ('vector', 'halfvec', 'sparsevec'),
        has_column_privilege(attrelid, attnum, 'SELECT')
    FROM pg_attribute JOIN pg_type t ON t.oid = atttypid LEFT JOIN pg_type base ON base.oid = t.typbasetype
    WHERE attrelid = $1 AND attnum > 0 AND NOT attisdropped ORDER BY attnum"""
_AS_TEXT = {
    "bytea": "{0}::bytea",
    "_bytea": r"(SELECT string_agg(each, '\x0a0a'::bytea) FROM unnest({0}) each)",
    # Its own text form has the words in the order of the alphabet.
    "tsvector": """(SELECT string_agg(lexeme, ' ' ORDER BY place)
                    FROM unnest({0}), unnest(coalesce(positions, '{{0}}')) place)""",
}
_LONGEST_WAIT = "SET LOCAL lock_timeout = '5s'; SET LOCAL statement_timeout = 0"


class StoredTable(NamedTuple):
    oid: int
    schema: str
    name: str
    label: str
    is_foreign: bool
    estimate: int
    hides_rows: bool
    is_reachable: bool
    key: list[str]


def every_table(catalog: Catalog) -> list[StoredTable]:
    return [StoredTable(*row) for row in catalog.ask(_TABLES)]


def count_large_objects(catalog: Catalog) -> int:
    return int(catalog.ask("SELECT count(*) FROM pg_largeobject_metadata")[0][0])


class WholeTable:
    def __init__(self, catalog: Catalog, table: StoredTable) -> None:
        self._catalog, self._table = catalog, table
        # Times, truth values and vectors cannot spell anything.
        columns = [row for row in catalog.ask(_COLUMNS, table.oid) if not row[2] or row[0] in table.key]
        self._types: dict[str, str] = {name: kind for name, kind, _, may in columns if may and table.is_reachable}
        self.columns = list(self._types)
        self.hidden: list[str] = [name for name, *_ in columns if name not in self._types]
        self.has_key = bool(table.key) and set(table.key) <= self._types.keys()

    def rows(self) -> Iterator[tuple[Any, ...]]:
        """Streams each row's place on disk, if it has no key, and then its `columns` as text or as bytes."""
        table, kinds = self._table, self._types.items()
        values = [composed(_AS_TEXT.get(kind, "{0}::text"), sql.Identifier("t", name)) for name, kind in kinds]
        place = sql.SQL("''::text" if self.has_key or self.hidden else "t.ctid::text")
        source = sql.Identifier(table.schema, table.name)
        types = ["text", *("bytea" if kind.endswith("bytea") else "text" for _, kind in kinds)]
        try:
            self._catalog.ask(_LONGEST_WAIT)
            yield from self._catalog.copied(
                composed("SELECT {} FROM ONLY {} t", listed([place, *values]), source), types
            )
        except psycopg.Error as error:
            if not error.sqlstate or error.sqlstate.startswith(("08", "57")):  # the connection, and not the table
                raise
            is_locked = error.sqlstate == "55P03"
            raise TableError("another session keeps it locked" if is_locked else f"error {error.sqlstate}") from None
