"""One transaction on one namespace."""

import logging
import threading
from collections.abc import Iterable, Iterator
from contextlib import contextmanager

from sqlalchemy import Connection

from forgetdb.postgres.attached.catalog import Catalog
from forgetdb.postgres.content.aliases import Names
from forgetdb.postgres.content.entries import Entries
from forgetdb.postgres.content.full_checks import FullChecks
from forgetdb.postgres.content.held import HeldRows
from forgetdb.postgres.content.passages import PassageRows
from forgetdb.postgres.content.queries import TRIPLETS, Queries, Tables
from forgetdb.postgres.content.registry import Registry
from forgetdb.postgres.content.rules import DeclaredRules
from forgetdb.postgres.content.triplets import Rows
from forgetdb.postgres.content.vectors import VectorQueries
from forgetdb.postgres.storage.indexes import Indexes
from forgetdb.postgres.storage.segments import Segments
from forgetdb.postgres.storage.staging import Staging

CONTENT_TABLES = ("key_vectors", "wording_vectors", "triplets", "aliases", "names", "registrations", "held", "rules")
PASSAGE_TABLES = ("passage_vectors", "passages")
_SECONDS_BEFORE_NOTICE = 1.0
_WAITING = "waiting for another writer of this namespace, such as a load, to finish"


class Transaction(Queries):
    def __init__(self, connection: Connection, namespace: str, vector_schema: str) -> None:
        super().__init__(connection, namespace)
        self.indexes = Indexes(connection, namespace, vector_schema)
        self.rows = Rows(connection, namespace, self.indexes)
        self.names = Names(connection, namespace)
        self.entities = Registry(connection, namespace)
        self.vectors = VectorQueries(connection, namespace, vector_schema)
        self.passages = PassageRows(connection, namespace, vector_schema)
        self.entries = Entries(connection, namespace)
        self.held = HeldRows(connection, namespace)
        self.rules = DeclaredRules(connection, namespace)
        self.full_checks = FullChecks(connection, namespace)
        self.catalog = Catalog(connection, namespace, vector_schema)

    def indexes_of(self, tables: Tables) -> Indexes:
        return self.indexes if tables is TRIPLETS else self.passages.indexes

    def segments(self, tables: Tables) -> Segments:
        return Segments(self._connection, self.indexes_of(tables))

    def staging(self, rows: int) -> Staging | None:
        """Begins a load of at least so many triplets, if it can be staged."""
        staging = Staging(self._connection, self.rows, self.indexes)
        return staging if staging.begin(rows) else None

    def lock(self) -> None:
        locked = "SELECT 1 FROM forgetdb.namespaces WHERE namespace = :namespace FOR UPDATE"
        if self._run(f"{locked} SKIP LOCKED").first():
            return
        notice = threading.Timer(_SECONDS_BEFORE_NOTICE, logging.getLogger("forgetdb").info, [_WAITING])
        notice.start()
        try:
            self._run("INSERT INTO forgetdb.namespaces (namespace) VALUES (:namespace) ON CONFLICT DO NOTHING")
            self._run(locked)
        finally:
            notice.cancel()

    def mark(self) -> str:
        """Gives the transaction's id. What was committed before it took the lock is older."""
        return str(self._run("SELECT pg_current_xact_id()::xid::text").scalar_one())

    def abandon(self) -> None:
        self._connection.rollback()

    @contextmanager
    def without_timeout(self) -> Iterator[None]:
        """Lifts the timeout for a statement that cannot run in a transaction, where the setting could be local."""
        is_set = self._run("SHOW statement_timeout").scalar_one() != "0"
        if is_set:
            self._run("SET statement_timeout = 0")
        try:
            yield
        finally:
            if is_set:
                self._run("RESET statement_timeout")

    def wait_for_models(self) -> None:
        self.catalog.wait_for_models()

    def is_empty(self) -> bool:
        tables = ("triplets", "passages", "aliases", "registrations", "attachments", "maps", "held")
        some = " OR ".join(f"EXISTS (SELECT FROM forgetdb.{table} WHERE namespace = :namespace)" for table in tables)
        return not self._run(f"SELECT {some}").scalar_one()

    def erase(self, ids: Iterable[int]) -> None:
        """Delete rows with their vectors, and the vector of each wording that nothing uses any more."""
        self.vectors.drop_unused_wordings(self.rows.delete(ids))

    def erase_all(self) -> None:
        for table in (*CONTENT_TABLES, *PASSAGE_TABLES):
            self._run(f"DELETE FROM forgetdb.{table} WHERE namespace = :namespace")
        self._run("""UPDATE forgetdb.namespaces SET triplets = 0, unembedded = 0, passages = 0, unembedded_passages = 0
               WHERE namespace = :namespace""")

    def settle_index(self) -> None:
        """After a large load, merge the term index's pending entries, which every search would have to read."""
        tables = ("triplets", "passages")
        names = [*tables, *(segment.name for table in tables for segment in self.segments_of(table))]
        self._run(
            """SELECT gin_clean_pending_list(i.oid) FROM pg_class t JOIN pg_index ON indrelid = t.oid
               JOIN pg_class i ON i.oid = indexrelid JOIN pg_am ON pg_am.oid = i.relam AND amname = 'gin'
               WHERE t.relnamespace = 'forgetdb'::regnamespace AND t.relname = ANY(:names) AND indpred IS NULL
               AND pg_has_role(t.relowner, 'USAGE')""",
            names=names,
        )
