"""Queries on the ledger's entries."""

from collections.abc import Iterator, Sequence
from datetime import UTC, datetime

from forgetdb.data.records import Head, Sealed
from forgetdb.postgres.content.queries import Queries

_OF_KIND = '{{"kind":"{}"%'
_PAGE = 200


class Entries(Queries):
    def head(self) -> Head:
        query = "SELECT head_position, head_hash FROM forgetdb.namespaces WHERE namespace = :namespace"
        return Head(*(self._run(query).first() or (0, "")))

    def after(self, position: int) -> Iterator[Sealed]:
        query = """SELECT position, body, hash FROM forgetdb.receipts
                   WHERE namespace = :namespace AND position > :position ORDER BY position LIMIT :most"""
        while page := self._run(query, position=position, most=_PAGE).all():
            yield from (Sealed(*row) for row in page)
            if len(page) < _PAGE:
                return
            position = page[-1][0]

    def ends_with_scrub(self) -> bool:
        """Whether the last entry is a scrub of all that came before it."""
        before = self.head().position - 1
        query = """SELECT 1 FROM forgetdb.receipts
                   WHERE namespace = :namespace AND position > :before AND body LIKE :like"""
        return bool(self._run(query, before=before, like=f'{_OF_KIND.format("scrub")}"through":{before},%').first())

    def page(self, before: int, most: int, texts: Sequence[str] | None) -> list[tuple[Head, Sealed]]:
        """The newest receipts before a position, each with the entry before it. With `texts`, those that hold one."""
        condition = """position < :before AND body NOT LIKE ALL(CAST(:others AS text[]))
            AND (CAST(:texts AS text[]) IS NULL
                 OR EXISTS (SELECT FROM unnest(CAST(:texts AS text[])) wanted WHERE strpos(body, wanted) > 0))
            ORDER BY position DESC LIMIT :most"""
        others = [_OF_KIND.format(kind) for kind in ("audit", "doubt", "check", "failed")]
        return self._linked(condition, before=before, most=most, texts=texts and list(texts), others=others)

    def bearing_on(self, position: int, ids: Sequence[str]) -> list[tuple[Head, Sealed]]:
        """The later entries that may change what these receipts say."""
        patterns = [_OF_KIND.format(kind) for kind in ("scrub", "allow", "withdraw")]
        condition = """position > :position AND (body LIKE ANY(CAST(:patterns AS text[]))
            OR (body LIKE :audit AND substring(body FROM '"of":"([^"]+)"') = ANY(CAST(:ids AS text[]))))"""
        return self._linked(
            condition, position=position, patterns=patterns, audit=_OF_KIND.format("audit"), ids=list(ids)
        )

    def _linked(self, condition: str, **parameters: object) -> list[tuple[Head, Sealed]]:
        previous = "SELECT hash FROM forgetdb.receipts WHERE namespace = :namespace AND position = r.position - 1"
        query = f"""SELECT coalesce(({previous}), ''), position, body, hash FROM forgetdb.receipts r
                    WHERE namespace = :namespace AND {condition}"""
        return [(Head(row[1] - 1, row[0]), Sealed(*row[1:])) for row in self._run(query, **parameters)]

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
