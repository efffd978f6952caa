"""One transaction on one namespace."""

from collections.abc import Iterable

from sqlalchemy import Connection

from forgetdb.store.entries import Entries
from forgetdb.store.indexes import Indexes
from forgetdb.store.names import Names
from forgetdb.store.queries import Queries
from forgetdb.store.rows import Rows
from forgetdb.store.vectors import VectorQueries

CONTENT_TABLES = ("key_vectors", "wording_vectors", "triplets", "aliases", "names")


class Transaction(Queries):
    def __init__(self, connection: Connection, namespace: str, vector_schema: str) -> None:
        super().__init__(connection, namespace)
        self.indexes = Indexes(connection, namespace, vector_schema)
        self.rows = Rows(connection, namespace, self.indexes)
        self.names = Names(connection, namespace)
        self.vectors = VectorQueries(connection, namespace, vector_schema)
        self.entries = Entries(connection, namespace)

    def lock(self) -> None:
        locked = "SELECT 1 FROM forgetdb.namespaces WHERE namespace = :namespace FOR UPDATE"
        if not self._run(locked).first():
            self._run("INSERT INTO forgetdb.namespaces (namespace) VALUES (:namespace) ON CONFLICT DO NOTHING")
            self._run(locked)

    def erase(self, ids: Iterable[int]) -> None:
        """Delete rows with their vectors, and the vector of each wording that nothing uses any more."""
        self.vectors.drop_unused_wordings(self.rows.delete(ids))

    def erase_all(self) -> None:
        for table in CONTENT_TABLES:
            self._run(f"DELETE FROM forgetdb.{table} WHERE namespace = :namespace")
        self._run("UPDATE forgetdb.namespaces SET triplets = 0, unembedded = 0 WHERE namespace = :namespace")

    def settle_index(self) -> None:
        """After a large load, merge the term index's pending entries, which every search would have to read."""
        self._run(
            """SELECT gin_clean_pending_list(oid) FROM pg_class
               WHERE oid = 'forgetdb.triplets_by_term'::regclass AND pg_has_role(relowner, 'USAGE')"""
        )
