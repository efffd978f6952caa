"""The connections to one store, which all of a process's clients of that store share."""

import os
import threading
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import Any
from weakref import WeakSet, WeakValueDictionary

import psycopg
from psycopg.conninfo import conninfo_to_dict, make_conninfo
from sqlalchemy import Engine, create_engine, event
from sqlalchemy.engine import ExceptionContext

from forgetdb.postgres.embedded import EmbeddedServer
from forgetdb.postgres.failures import is_lost, translated, unreachable
from forgetdb.support.errors import StoreUnavailable
from forgetdb.support.forks import abandon, renew_after_fork

_CONNECT_SECONDS = 10
_KEPT_OPEN, _MOST_READERS = 5, 30
_REPLACED = "the store behind this target was moved or replaced since it was opened; open it again"

# A restore makes new oids. A replica, a restart and a failover keep them.
_IDENTITY = """
    SELECT (SELECT oid FROM pg_database WHERE datname = current_database()), oid FROM pg_class
    WHERE relname = 'migrations' AND relnamespace = (SELECT oid FROM pg_namespace WHERE nspname = 'forgetdb')
"""
_CLUSTER = "SELECT system_identifier FROM pg_control_system()"


def _notice_shutdown(failure: ExceptionContext) -> None:
    """Has the pool replace a connection whose server says that it is dying, before its socket is closed."""
    failure.is_disconnect |= is_lost(failure.original_exception)


class Connections:
    """Get one from `shared`, and `release` it once."""

    def __init__(self, location: Path | str) -> None:
        self._url = location if isinstance(location, str) else ""
        self.server = EmbeddedServer(location) if isinstance(location, Path) else None
        self.clients = 1
        self._identity: tuple[object, ...] | None = None
        self._replaced = False
        self._open: WeakSet[psycopg.Connection[Any]] = WeakSet()
        self._make_pools()
        renew_after_fork(self)

    def _make_pools(self) -> None:
        self.readers = self._pool(_MOST_READERS - _KEPT_OPEN)
        # Unbounded, so that writers who wait for one namespace's lock never hold up another's.
        self.writers = self._pool(-1)
        # Lookups are single statements, where a ping, a BEGIN and a plan would each cost as much as the answer.
        self.lookups = self._pool(_MOST_READERS - _KEPT_OPEN, single_statements=True)

    def _pool(self, overflow: int, *, single_statements: bool = False) -> Engine:
        engine = create_engine(
            "postgresql+psycopg://",
            creator=partial(self._connect, prepare=single_statements and self.server is not None),
            isolation_level="AUTOCOMMIT" if single_statements else "READ COMMITTED",
            hide_parameters=True,
            pool_pre_ping=not single_statements,
            pool_size=_KEPT_OPEN * (1 + single_statements),
            max_overflow=overflow,
        )
        event.listen(engine, "handle_error", _notice_shutdown)
        return engine

    def _renew(self) -> None:
        """Drops the parent's sockets in a forked child, which must neither speak on them nor keep them open."""
        nowhere = os.open(os.devnull, os.O_RDWR)
        for connection in self._open:
            with suppress(psycopg.Error):
                os.dup2(nowhere, connection.fileno(), inheritable=False)
            abandon(connection)
        os.close(nowhere)
        abandon((self.readers, self.writers, self.lookups))
        self._open = WeakSet()
        self._make_pools()

    def _connect(self, *, prepare: bool = False) -> psycopg.Connection[Any]:
        self.refuse_if_replaced()
        try:
            given: dict[str, Any] = self.server.address() if self.server else conninfo_to_dict(self._url)
            defaults: dict[str, Any] = {"connect_timeout": _CONNECT_SECONDS, "application_name": "forgetdb"}
            if prepare:
                defaults["options"] = "-c plan_cache_mode=force_generic_plan -c enable_seqscan=off"
            conninfo = make_conninfo(**defaults | given | {"client_encoding": "utf8"})
            # Prepared statements outlive a transaction, which a pooler behind a URL may not allow for.
            # Beyond lookups, a plan that was made for an empty table would be kept while a load fills it.
            connection = psycopg.connect(conninfo, prepare_threshold=1 if prepare else None)
        except psycopg.Error as error:
            raise unreachable(error) from None
        self._open.add(connection)
        try:
            if not self.server:
                self._recognise(connection)
        except BaseException:
            connection.close()
            raise
        return connection

    def _recognise(self, connection: psycopg.Connection[Any]) -> None:
        with translated():
            identity = connection.execute(_IDENTITY).fetchone()
            with suppress(psycopg.errors.InsufficientPrivilege):
                identity = identity and (*identity, connection.execute(_CLUSTER).fetchone())
            connection.rollback()
        self._identity = self._identity or identity
        self._replaced |= identity != self._identity
        self.refuse_if_replaced()

    def refuse_if_replaced(self) -> None:
        """Refuses to go on if the store was replaced, since old connections would still reach the old one."""
        if self._replaced or (self.server and self.server.is_replaced()):
            raise StoreUnavailable(_REPLACED)

    def confirm(self) -> None:
        """Does what `refuse_if_replaced` does, through a new connection, which alone shows where a URL leads now."""
        if self.server:
            self.refuse_if_replaced()
        else:
            self._connect().close()

    def release(self) -> None:
        with _registry.lock:
            self.clients -= 1
            if self.clients:
                return
        for pool in (self.readers, self.writers, self.lookups):
            pool.dispose()
        if self.server:
            self.server.release()


class _Registry:
    def __init__(self) -> None:
        self.by_location: WeakValueDictionary[Path | str, Connections] = WeakValueDictionary()
        self._renew()
        renew_after_fork(self)

    def _renew(self) -> None:
        self.lock = threading.Lock()


_registry = _Registry()


def shared(location: Path | str) -> Connections:
    with _registry.lock:
        known = _registry.by_location.get(location)
        if known := known if known and known.clients else None:
            known.clients += 1
    if known:
        try:
            known.confirm()
        except StoreUnavailable:
            known.release()
        else:
            return known
    _registry.by_location[location] = made = Connections(location)
    return made
