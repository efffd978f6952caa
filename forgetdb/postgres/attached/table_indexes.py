"""The indexes that forgetdb can give an application's tables, so that a forget need not read them whole."""

import hashlib
from typing import NamedTuple

from psycopg import sql

from forgetdb.postgres.attached.catalog import Catalog, Relation
from forgetdb.postgres.attached.statements import blaming, composed, listed
from forgetdb.postgres.attached.table_rows import TableRows
from forgetdb.postgres.locks import BRIEF_WAITS
from forgetdb.support.errors import TableError

_PREFIX = "forgetdb_"
_VALID = (
    "SELECT 1 FROM pg_index JOIN pg_class i ON i.oid = indexrelid WHERE indrelid = $1 AND relname = $2 AND indisvalid"
)
_PARTITIONS = """SELECT c.oid, nspname, relname, relkind FROM pg_inherits JOIN pg_class c ON c.oid = inhrelid
                 JOIN pg_namespace n ON n.oid = relnamespace WHERE inhparent = $1"""
_EXPRESSIONS = """SELECT place FROM pg_index, unnest(indkey::int2[]) WITH ORDINALITY k (number, place)
                  WHERE indexrelid = format('%I.%I', $1::text, $2::text)::regclass AND number = 0"""
_TRIGRAMS = "SELECT nspname FROM pg_extension JOIN pg_namespace n ON n.oid = extnamespace WHERE extname = 'pg_trgm'"


class TableIndex(NamedTuple):
    catalog: Catalog
    relation: Relation
    suffix: str
    definition: sql.Composed | None
    """None for a search index, whose definition depends on what the server has."""
    searched: sql.Composed | None = None

    @property
    def exists(self) -> bool:
        return bool(self.catalog.ask(_VALID, self.relation.oid, _PREFIX + self.suffix))

    def build(self) -> None:
        """Needs a connection that commits each statement. The application's writes go on meanwhile."""
        if not self.exists:
            relation, definition = self.relation, self.definition or self._search_definition()
            with blaming(relation.label):
                self._build(relation.oid, relation.schema, relation.name, relation.kind, self.suffix, definition)

    def _build(self, oid: int, schema: str, table: str, kind: str, suffix: str, definition: sql.Composed) -> None:
        ask, name = self.catalog.ask, _PREFIX + suffix
        index, names = sql.Identifier(schema, name), (sql.Identifier(name), sql.Identifier(schema, table))
        if kind == "p":
            # A partitioned table cannot be indexed concurrently, but each of its partitions can.
            ask(composed("CREATE INDEX IF NOT EXISTS {} ON ONLY {} {}", *names, definition))
        elif not ask(_VALID, oid, name):
            ask(composed("DROP INDEX CONCURRENTLY IF EXISTS {}", index))
            ask(composed("CREATE INDEX CONCURRENTLY {} ON {} {}", *names, definition))
        for (number,) in ask(_EXPRESSIONS, schema, name):
            ask(composed("ALTER INDEX {} ALTER COLUMN {} SET STATISTICS 0", index, sql.Literal(number)))
        for part, part_schema, part_name, part_kind in ask(_PARTITIONS, oid) if kind == "p" else ():
            self._build(part, part_schema, part_name, part_kind, own := f"{self.suffix}_{part}", definition)
            ask(composed("ALTER INDEX {} ATTACH PARTITION {}", index, sql.Identifier(part_schema, _PREFIX + own)))

    def _search_definition(self) -> sql.Composed:
        assert self.searched
        parts = [composed("forgetdb.row_words({})", self.searched)]
        if schema := _trigram_schema(self.catalog):
            parts.append(composed("forgetdb.row_letters({}) {}.gin_trgm_ops", self.searched, sql.Identifier(schema)))
        return composed("USING gin ({})", listed(parts))


def search_index(rows: TableRows) -> TableIndex:
    named = hashlib.sha256(repr((rows.relation.label, rows.searched)).encode()).hexdigest()
    return TableIndex(rows.catalog, rows.relation, f"search_{named[:16]}", None, rows.searched_text)


def _trigram_schema(catalog: Catalog) -> str | None:
    try:
        with blaming("pg_trgm"):
            if not catalog.ask(_TRIGRAMS) and catalog.ask(
                "SELECT 1 FROM pg_available_extensions WHERE name = 'pg_trgm'"
            ):
                catalog.ask("CREATE EXTENSION pg_trgm SCHEMA public")
    except TableError:
        return None
    return next((name for (name,) in catalog.ask(_TRIGRAMS)), None)


def drop_indexes(catalog: Catalog, relation: Relation) -> None:
    query = """SELECT relname FROM pg_index JOIN pg_class i ON i.oid = indexrelid
               WHERE indrelid = $1 AND starts_with(relname, $2) AND pg_has_role(relowner, 'USAGE')"""
    with blaming(relation.label):
        for (name,) in catalog.ask(query, relation.oid, f"{_PREFIX}search_"):
            catalog.ask(BRIEF_WAITS)
            catalog.ask(composed("DROP INDEX {}", sql.Identifier(relation.schema, name)))
