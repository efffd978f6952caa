"""The two indexes that a namespace gets once it is large: HNSW over its keys, and trigrams over its text.

Each is partial, so that one namespace's size and neighbours never decide another's results. Without them every
answer is still right, and comes from a scan.
"""

import hashlib
from contextlib import suppress
from typing import NamedTuple

from psycopg import sql
from sqlalchemy import Connection, exc, text

from forgetdb.postgres import versions
from forgetdb.postgres.queries import PASSAGES, TRIPLETS, Queries, Tables

LARGE = 10_000

# Spelled so that only the partial indexes fit it: the planner, with no statistics, would take the primary key.
IN_NAMESPACE = "namespace || '' = :namespace"

_MOST_DIMENSIONS = 4_000  # pgvector's limit for an index on halfvec
_PREFIX = "large_"
# Readers queue behind a statement that waits for an exclusive lock, so it gives up soon.
LOCK_TIMEOUT = "500ms"
_GRAPH_BYTES_PER_ROW = 900
_MOST_BUILD_MEGABYTES = 4_096


class Size(NamedTuple):
    rows: int
    unembedded: int
    has_graph: bool
    has_trigrams: bool


def drop_all_on(table: str) -> str:
    """SQL that lists the statements which drop every namespace's index on a table."""
    return f"""SELECT format('DROP INDEX forgetdb.%I', indexname) FROM pg_indexes
               WHERE schemaname = 'forgetdb' AND tablename = '{table}' AND starts_with(indexname, '{_PREFIX}')"""


def guard_graphs(connection: Connection) -> None:
    """Keep VACUUM away from HNSW while pgvector can corrupt it there. A scrub builds the graphs anew instead."""
    for tables in (TRIPLETS, PASSAGES):
        _guard_graphs_on(connection, tables.vectors)


def _guard_graphs_on(connection: Connection, table: str) -> None:
    state = f"""SELECT EXISTS (SELECT FROM pg_index JOIN pg_class i ON i.oid = indexrelid
                              WHERE indrelid = t.oid AND starts_with(i.relname, :prefix)),
                      coalesce('vacuum_index_cleanup=off' = ANY(reloptions), false)
               FROM pg_class t WHERE oid = 'forgetdb.{table}'::regclass AND pg_has_role(relowner, 'USAGE')
               AND current_setting('transaction_read_only') = 'off'"""
    has_graph, guarded = connection.execute(text(state), {"prefix": _PREFIX}).first() or (False, False)
    wanted = has_graph and versions.pgvector_code(connection) < versions.SOUND_GRAPH_VACUUM
    if wanted != guarded:
        change = "SET (vacuum_index_cleanup = off)" if wanted else "RESET (vacuum_index_cleanup)"
        # If the table is busy, the next client to open the store tries again.
        with suppress(exc.OperationalError), connection.begin_nested():
            connection.execute(text(f"SET LOCAL lock_timeout = '{LOCK_TIMEOUT}'"))
            connection.execute(text(f"ALTER TABLE forgetdb.{table} {change}"))


class Indexes(Queries):
    def __init__(self, connection: Connection, namespace: str, vector_schema: str, tables: Tables = TRIPLETS) -> None:
        super().__init__(connection, namespace)
        self._schema, self.tables = vector_schema, tables
        # Not a cached_property: before Python 3.12 all threads would share its lock, and wait on each other's query.
        self._size: Size | None = None

    def _name(self, table: str) -> str:
        return f"{_PREFIX}{table}_{hashlib.blake2b(self.namespace.encode(), digest_size=12).hexdigest()}"

    @property
    def size(self) -> Size:
        """As first read in this transaction. The counts miss rows written by SQL, so no erasure relies on them."""
        self._size = self._size or self._read_size()
        return self._size

    def _read_size(self) -> Size:
        exists = "EXISTS (SELECT FROM pg_class WHERE relname = :{} AND relnamespace = 'forgetdb'::regnamespace)"
        found = self._run(
            f"""SELECT {self.tables.text}, {self.tables.unembedded},
                    {exists.format("graph")}, {exists.format("trigrams")}
                FROM forgetdb.namespaces WHERE namespace = :namespace""",
            graph=self._name(self.tables.vectors),
            trigrams=self._name(self.tables.text),
        )
        return Size(*(found.first() or (0, 0, False, False)))

    def _owns(self, table: str) -> bool:
        query = "SELECT pg_has_role(relowner, 'USAGE') FROM pg_class WHERE oid = CAST(:table AS regclass)"
        return bool(self._run(query, table=f"forgetdb.{table}").scalar_one())

    def drop(self, table: str) -> None:
        if self._owns(table):
            self._run(f"SET LOCAL lock_timeout = '{LOCK_TIMEOUT}'")
            self._run(f"DROP INDEX IF EXISTS forgetdb.{self._name(table)}")

    def build(self, table: str, *, parallel: bool) -> None:
        """Writers to the table wait until this commits; readers do not. Does nothing where it cannot be done."""
        name = self._name(table)
        ours = self._run("SELECT pg_try_advisory_xact_lock(hashtextextended(:name, 0))", name=name).scalar_one()
        built = self.size.has_graph if table == self.tables.vectors else self.size.has_trigrams
        if not ours or built or not self._owns(table):
            return
        if not (method := self._graph() if table == self.tables.vectors else self._trigrams()):
            return
        self._run("SET LOCAL statement_timeout = 0")
        unsound = (
            table == self.tables.vectors and versions.pgvector_code(self._connection) < versions.SOUND_PARALLEL_BUILD
        )
        if unsound or not parallel:
            self._run("SET LOCAL max_parallel_maintenance_workers = 0")
        condition = sql.SQL(IN_NAMESPACE.replace(":namespace", "{}")).format(self.namespace)
        with self._cursor() as cursor:
            cursor.execute(sql.SQL(f"CREATE INDEX {name} ON forgetdb.{table} USING {method} WHERE ") + condition)
        # An expression gathers statistics of its own, whatever its columns are set to.
        self._run(f"ALTER INDEX forgetdb.{name} ALTER COLUMN 1 SET STATISTICS 0")
        guard_graphs(self._connection)

    def _graph(self) -> str | None:
        if versions.parsed(versions.in_use(self._connection)[1] or "0") < versions.SCANS_PAST_DELETED_ROWS:
            return None
        query = f"SELECT {self._schema}.vector_dims(embedding) FROM forgetdb.{self.tables.vectors}"
        dimensions = self._run(f"{query} WHERE namespace = :namespace LIMIT 1").scalar()
        if not dimensions or dimensions > _MOST_DIMENSIONS:
            return None
        # A graph that does not fit in memory is built many times more slowly.
        needed = self.size.rows * (2 * dimensions + _GRAPH_BYTES_PER_ROW) // 2**20 + 64
        self._run(f"SET LOCAL maintenance_work_mem = '{min(needed, _MOST_BUILD_MEGABYTES)}MB'")
        return f"hnsw ((embedding::{self._schema}.halfvec({dimensions})) {self._schema}.halfvec_ip_ops)"

    def _trigrams(self) -> str | None:
        try:
            # A database has an extension only once, so it goes where other applications look for it.
            with self._connection.begin_nested():
                self._run("CREATE EXTENSION IF NOT EXISTS pg_trgm SCHEMA public")
        except exc.DBAPIError:
            return None
        schema = self._run("SELECT extnamespace::regnamespace::text FROM pg_extension WHERE extname = 'pg_trgm'")
        self._run("SET LOCAL maintenance_work_mem = '256MB'")
        return f"gin ({self.tables.letters} {schema.scalar_one()}.gin_trgm_ops) WITH (gin_pending_list_limit = 256)"
