"""Queries on the ledger's entries."""

from collections.abc import Iterator
from datetime import UTC, datetime

from forgetdb.postgres.queries import Queries
from forgetdb.records import Head, Sealed


class Entries(Queries):
    def head(self) -> Head:
        query = "SELECT head_position, head_hash FROM forgetdb.namespaces WHERE namespace = :namespace"
        return Head(*(self._run(query).first() or (0, "")))

    def after(self, position: int) -> Iterator[Sealed]:
        query = """SELECT position, body, hash FROM forgetdb.receipts
                   WHERE namespace = :namespace AND position > :position ORDER BY position LIMIT 200"""
        while page := self._run(query, position=position).all():
            yield from (Sealed(*row) for row in page)
            position = page[-1][0]

    def append(self, entry: Sealed) -> None:
        self._run(
            """WITH added AS (INSERT INTO forgetdb.receipts VALUES (:namespace, :position, :body, :hash))
               UPDATE forgetdb.namespaces SET head_position = :position, head_hash = :hash
               WHERE namespace = :namespace""",
            **entry._asdict(),
        )

    def now(self) -> datetime:
        """The server's clock, which also dates the rows."""
        moment: datetime = self._run("SELECT clock_timestamp()").scalar_one()
        return moment.astimezone(UTC)
