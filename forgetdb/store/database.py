"""Connections to one store, and the transactions made over them."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import Any, TypeVar

import psycopg
from psycopg.conninfo import conninfo_to_dict, make_conninfo
from sqlalchemy import Connection, create_engine, text

from forgetdb.errors import StoreError, StoreUnavailable
from forgetdb.store import migrations
from forgetdb.store.embedded import EmbeddedServer
from forgetdb.store.failures import translated, unreachable
from forgetdb.store.transaction import Transaction

_CONNECT_SECONDS = 10
Answer = TypeVar("Answer")


class Database:
    """A migrated store. Safe to share between threads."""

    def __init__(self, location: Path | str) -> None:
        self._url = location if isinstance(location, str) else ""
        self.server = EmbeddedServer(location) if isinstance(location, Path) else None
        self._closed = False
        self._engine = create_engine(
            "postgresql+psycopg://",
            creator=self._connect,
            isolation_level="READ COMMITTED",
            hide_parameters=True,
            pool_pre_ping=True,
            pool_size=10,
            max_overflow=20,
        )
        # Lookups are single statements, where a ping, a BEGIN and a plan would each cost as much as the answer.
        self._quick_engine = create_engine(
            "postgresql+psycopg://",
            creator=partial(self._connect, prepare=self.server is not None),
            isolation_level="AUTOCOMMIT",
            hide_parameters=True,
            pool_size=10,
            max_overflow=20,
        )
        try:
            with self.connection() as connection:
                self.schema_version = migrations.migrate(connection)
                self._vector_schema = migrations.vector_schema(connection) or "public"
        except BaseException:
            self.close()
            raise

    def _connect(self, *, prepare: bool = False) -> psycopg.Connection[Any]:
        try:
            given: dict[str, Any] = self.server.address() if self.server else conninfo_to_dict(self._url)
            defaults: dict[str, Any] = {"connect_timeout": _CONNECT_SECONDS, "application_name": "forgetdb"}
            if prepare:
                defaults["options"] = "-c plan_cache_mode=force_generic_plan -c enable_seqscan=off"
            conninfo = make_conninfo(**defaults | given | {"client_encoding": "utf8"})
            # Prepared statements outlive a transaction, which a pooler behind a URL may not allow for.
            return psycopg.connect(conninfo, prepare_threshold=1 if prepare else None)
        except psycopg.Error as error:
            raise unreachable(error) from None

    def close(self) -> None:
        self._closed = True
        self._engine.dispose()
        self._quick_engine.dispose()
        if self.server:
            self.server.release()

    @contextmanager
    def connection(self, isolation: str | None = None) -> Iterator[Connection]:
        """A transaction that commits unless its block raises."""
        if self._closed:
            raise StoreUnavailable("the store is closed")
        with translated(), self._engine.connect() as connection:
            if isolation:
                connection.execution_options(isolation_level=isolation)
            yield connection
            connection.commit()

    def quickly(self, namespace: str, reading: Callable[[Transaction], Answer]) -> Answer:
        """Run read-only statements with no transaction around them; once more, if the connection had died."""

        def attempt() -> Answer:
            if self._closed:
                raise StoreUnavailable("the store is closed")
            with translated(), self._quick_engine.connect() as connection:
                return reading(Transaction(connection, namespace, self._vector_schema))

        try:
            return attempt()
        except StoreUnavailable:
            self._quick_engine.dispose()
            return attempt()

    @contextmanager
    def read(self, namespace: str) -> Iterator[Transaction]:
        """Sees each commit as it happens, and waits for no writer."""
        with self.connection() as connection:
            yield Transaction(connection, namespace, self._vector_schema)

    @contextmanager
    def snapshot(self, namespace: str) -> Iterator[Transaction]:
        """Sees the store as it stood at one moment."""
        with self.connection("REPEATABLE READ") as connection:
            self._check_schema(connection)
            yield Transaction(connection, namespace, self._vector_schema)

    @contextmanager
    def write(self, namespace: str, *, keep: bool = True) -> Iterator[Transaction]:
        """Holds the namespace's lock, so writes and forgets happen in one order. Rolled back unless `keep`."""
        with self.connection() as connection:
            transaction = Transaction(connection, namespace, self._vector_schema)
            transaction.lock()
            self._check_schema(connection)
            yield transaction
            if not keep:
                connection.rollback()

    def _check_schema(self, connection: Connection) -> None:
        # A newer forgetdb may have migrated since we opened; we would miss its tables when erasing.
        found = connection.scalar(text("SELECT max(version) FROM forgetdb.migrations"))
        migrations.refuse_newer(found, self.schema_version)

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
        """Those of Postgres and pgvector."""
        query = "SELECT current_setting('server_version'), extversion FROM pg_extension WHERE extname = 'vector'"
        with self.connection() as connection:
            postgres, pgvector = connection.execute(text(query)).one()
        return postgres, pgvector

    def embedded_server(self) -> EmbeddedServer:
        if not self.server:
            raise StoreError("this works on a folder target; for a URL use the server's own backup tools")
        return self.server
