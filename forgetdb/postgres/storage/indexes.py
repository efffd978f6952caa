"""The two indexes that a namespace gets once it is large: HNSW over its keys, and trigrams over its text.

Each is partial, so that one namespace's size and neighbours never decide another's results. Without them every
answer is still right, and comes from a scan.
"""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from typing import NamedTuple

from sqlalchemy import Connection, exc, text

from forgetdb.postgres import versions
from forgetdb.postgres.content.queries import OF_NAMESPACE, PASSAGES, TRIPLETS, Queries, Tables, suffix
from forgetdb.postgres.storage import citus

LARGE = 10_000

NO_FILLER = "id + 0 > 0"
"""A scrub overwrites old vectors with rows that have other ids, and that stay out of the graph."""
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


def guard_graphs(connection: Connection) -> None:
    """Keep autovacuum away from HNSW while pgvector can corrupt it there, which takes an insert at the same time."""
    state = """SELECT relname, coalesce('vacuum_index_cleanup=off' = ANY(reloptions), false), EXISTS (
                   SELECT FROM pg_index JOIN pg_class i ON i.oid = indexrelid
                   WHERE indrelid = t.oid AND starts_with(i.relname, :prefix))
               FROM pg_class t WHERE relnamespace = 'forgetdb'::regnamespace AND relkind = 'r' AND relname ~ :vectors
               AND pg_has_role(relowner, 'USAGE') AND current_setting('transaction_read_only') = 'off'"""
    found = connection.execute(
        text(state), {"prefix": _PREFIX, "vectors": f"^({TRIPLETS.vectors}|{PASSAGES.vectors})"}
    ).all()
    is_unsound = any(row[2] for row in found) and versions.pgvector_code(connection) < versions.SOUND_GRAPH_VACUUM
    for table, guarded, has_graph in found:
        if (wanted := has_graph and is_unsound) != guarded:
            change = "SET (vacuum_index_cleanup = off)" if wanted else "RESET (vacuum_index_cleanup)"
            # If the table is busy, the next client to open the store tries again.
            with suppress(exc.OperationalError), patiently(connection, LOCK_TIMEOUT):
                connection.execute(text(f"ALTER TABLE forgetdb.{table} {change}"))


@contextmanager
def patiently(connection: Connection, timeout: str) -> Iterator[None]:
    """A step that is undone if it waits longer for a lock."""
    with connection.begin_nested():
        connection.execute(text(f"SET LOCAL lock_timeout = '{timeout}'"))
        yield
        connection.execute(text("SET LOCAL lock_timeout TO DEFAULT"))


class Indexes(Queries):
    def __init__(self, connection: Connection, namespace: str, vector_schema: str, tables: Tables = TRIPLETS) -> None:
        super().__init__(connection, namespace)
        self._schema, self.tables = vector_schema, tables
        # Not a cached_property: before Python 3.12 all threads would share its lock, and wait on each other's query.
        self._size: Size | None = None

    def _name(self, table: str) -> str:
        return f"{_PREFIX}{table}_{suffix(self.namespace)}"

    @property
    def size(self) -> Size:
        """As first read in this transaction. The counts miss rows written by SQL, so no erasure relies on them."""
        self._size = self._size or self.read_size()
        return self._size

    def read_size(self) -> Size:
        counts = f"SELECT {self.tables.text}, {self.tables.unembedded} FROM forgetdb.namespaces"
        rows, unembedded = self._run(f"{counts} WHERE namespace = :namespace").first() or (0, 0)
        # Apart, since on Citus the first is answered by a worker.
        names = [self._name(self.tables.vectors), self._name(self.tables.text)]
        query = "SELECT relname FROM pg_class WHERE relname = ANY(:names) AND relnamespace = 'forgetdb'::regnamespace"
        built = set(self._run(query, names=names).scalars())
        return Size(rows, unembedded, names[0] in built, names[1] in built)

    def owns(self, table: str) -> bool:
        query = "SELECT pg_has_role(relowner, 'USAGE') FROM pg_class WHERE oid = CAST(:table AS regclass)"
        return bool(self._run(query, table=f"forgetdb.{table}").scalar_one())

    def has(self, table: str) -> bool:
        return (
            self.size.has_graph
            if table == self.tables.vectors
            else table == self.tables.text and self.size.has_trigrams
        )

    def drop(self, table: str) -> None:
        if self.owns(table):
            self._run(f"SET LOCAL lock_timeout = '{LOCK_TIMEOUT}'")
            for name in (self._name(table), *(_PREFIX + segment.name for segment in self.segments_of(table))):
                self._run(f"DROP INDEX IF EXISTS forgetdb.{name}")

    def build(self, table: str, *, parallel: bool) -> None:
        """Writers to the table wait until this commits; readers do not. Does nothing where it cannot be done."""
        name = self._name(table)
        citus.one_shard_at_a_time(self._connection)
        ours = self._run("SELECT pg_try_advisory_xact_lock(hashtextextended(:name, 0))", name=name).scalar_one()
        if ours and not self.has(table) and self.owns(table):
            # The shared table's comes last, since all namespaces write there. It stands for them all.
            self.create(table, [*(segment.name for segment in self.segments_of(table)), table], parallel=parallel)

    def create(self, table: str, relations: Sequence[str], *, parallel: bool) -> None:
        is_graph = table == self.tables.vectors
        if not (method := self._graph() if is_graph else self._trigrams()):
            return
        self._run("SET LOCAL statement_timeout = 0")
        if not parallel or (is_graph and versions.pgvector_code(self._connection) < versions.SOUND_PARALLEL_BUILD):
            self._run("SET LOCAL max_parallel_maintenance_workers = 0")
        condition = OF_NAMESPACE.format("{}") + f" AND {NO_FILLER}" * is_graph
        for relation in relations:
            name = self._name(table) if relation == table else _PREFIX + relation
            self._ddl(
                f"CREATE INDEX IF NOT EXISTS {name} ON forgetdb.{relation} USING {method} WHERE {condition}",
                self.namespace,
            )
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
