"""One client's hold on a store, and the transactions that it makes."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TypeVar

from sqlalchemy import Connection, Engine, text

from forgetdb.postgres import connections, versions
from forgetdb.postgres.embedded import EmbeddedServer
from forgetdb.postgres.failures import translated
from forgetdb.postgres.storage import citus, indexes, migrations
from forgetdb.postgres.storage.segments import SEGMENTED
from forgetdb.postgres.transaction import Transaction
from forgetdb.support.errors import StoreError, StoreUnavailable

Answer = TypeVar("Answer")
_SEGMENTED = ", ".join(f"ONLY forgetdb.{table}" for tables in SEGMENTED.values() for table in tables)


class Database:
    """A migrated store. Safe to share between threads."""

    def __init__(self, location: Path | str) -> None:
        self._connections = connections.shared(location)
        self.server = self._connections.server
        self._closed = self._is_distributed = False
        try:
            with self.connection() as connection:
                versions.refuse_older(connection)
                self.schema_version = migrations.migrate(connection)
                self._vector_schema = migrations.vector_schema(connection) or "public"
                indexes.guard_graphs(connection)
                self._is_distributed = citus.is_distributed(connection)
            self.confirm()
        except BaseException:
            self.close()
            raise

    def close(self) -> None:
        closed, self._closed = self._closed, True
        if not closed:
            self._connections.release()

    def confirm(self) -> None:
        """Raises unless a client that opened the target now would reach this very store."""
        self._connections.confirm()

    @contextmanager
    def _from(self, pool: Engine) -> Iterator[Connection]:
        if self._closed:
            raise StoreUnavailable("the store is closed")
        self._connections.refuse_if_replaced()
        with translated(), pool.connect() as connection:
            yield connection

    @contextmanager
    def connection(self, isolation: str | None = None) -> Iterator[Connection]:
        """A transaction that commits unless its block raises."""
        with self._from(self._connections.readers) as connection:
            if isolation:
                connection.execution_options(isolation_level=isolation)
            if self._is_distributed and isolation != "AUTOCOMMIT":
                citus.pass_on_settings(connection)
            yield connection
            connection.commit()

    def quickly(self, namespace: str, reading: Callable[[Transaction], Answer]) -> Answer:
        """Run read-only statements with no transaction around them; once more, if the connection had died."""

        def attempt() -> Answer:
            with self._from(self._connections.lookups) as connection:
                return reading(Transaction(connection, namespace, self._vector_schema))

        try:
            return attempt()
        except StoreUnavailable:
            self._connections.lookups.dispose()
            return attempt()

    @contextmanager
    def outside_a_transaction(self, namespace: str) -> Iterator[Transaction]:
        """Opens a connection for the statements that cannot run in a transaction, such as VACUUM."""
        with self.connection("AUTOCOMMIT") as connection:
            yield Transaction(connection, namespace, self._vector_schema)

    @contextmanager
    def read(self, namespace: str) -> Iterator[Transaction]:
        """Sees each commit as it happens, and waits for no writer."""
        with self.connection() as connection:
            yield Transaction(connection, namespace, self._vector_schema)

    @contextmanager
    def snapshot(self, namespace: str) -> Iterator[Transaction]:
        """Sees the store as it stood at one moment."""
        with self.connection("REPEATABLE READ") as connection:
            # Before the snapshot is taken: in a segment that a scrub swapped in later, it would see no rows.
            if not self._is_distributed:
                connection.execute(text(f"LOCK TABLE {_SEGMENTED} IN ACCESS SHARE MODE"))
            self._check_schema(connection)
            yield Transaction(connection, namespace, self._vector_schema)

    @contextmanager
    def write(self, namespace: str, *, keep: bool = True) -> Iterator[Transaction]:
        """Holds the namespace's lock, so writes and forgets happen in one order. Rolled back unless `keep`."""
        with self._from(self._connections.writers) as connection:
            if self._is_distributed:
                citus.pass_on_settings(connection)
            transaction = Transaction(connection, namespace, self._vector_schema)
            transaction.lock()
            self._check_schema(connection)
            yield transaction
            if keep:
                self._connections.refuse_if_replaced()
                connection.commit()

    def _check_schema(self, connection: Connection) -> None:
        # A newer forgetdb may have migrated since we opened; we would miss its tables when erasing.
        found = connection.scalar(text("SELECT max(version) FROM forgetdb.migrations"))
        migrations.refuse_newer(found, self.schema_version)

    def distribute(self) -> list[str]:
        """Distributes the store in one transaction, during which every client waits. Returns the workers."""
        with self.connection() as connection:
            citus.refuse_unless_a_cluster(connection)
            citus.one_shard_at_a_time(connection)
            if not citus.is_distributed(connection):
                connection.execute(text("SET LOCAL statement_timeout = 0"))
                connection.execute(text("LOCK TABLE forgetdb.namespaces IN EXCLUSIVE MODE"))
                # Citus cannot distribute a table that others inherit from. Its shards take the segments' place.
                for namespace in connection.scalars(text("SELECT namespace FROM forgetdb.namespaces")).all():
                    for tables in SEGMENTED:
                        Transaction(connection, namespace, self._vector_schema).segments(tables).dissolve()
            citus.distribute(connection)
            workers = citus.workers(connection)
        self._is_distributed = True
        return list(map(str, workers))

    def settings(self) -> dict[str, str]:
        with self.connection() as connection:
            return {row.name: row.value for row in connection.execute(text("SELECT * FROM forgetdb.settings"))}

    def settle(self, proposed: dict[str, str]) -> dict[str, str]:
        """Record the settings that the store does not have yet, and return all that it has."""
        with self.connection() as connection:
            connection.execute(
                text("INSERT INTO forgetdb.settings VALUES (:name, :value) ON CONFLICT DO NOTHING"),
                [{"name": name, "value": value} for name, value in sorted(proposed.items())],
            )
        return self.settings()

    def namespaces(self) -> list[str]:
        with self.connection() as connection:
            return sorted(connection.scalars(text("SELECT namespace FROM forgetdb.namespaces")))

    def is_read_only(self) -> bool:
        with self.connection() as connection:
            return bool(connection.scalar(text("SHOW transaction_read_only")) == "on")

    def versions(self) -> tuple[str, str]:
        """Gives the versions of Postgres and pgvector."""
        with self.connection() as connection:
            postgres, pgvector = versions.in_use(connection)
        return postgres, pgvector or ""

    def embedded_server(self) -> EmbeddedServer:
        if not self.server:
            raise StoreError("this works on a folder target; for a URL use the server's own backup tools")
        return self.server
