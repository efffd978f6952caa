"""What the groups of queries share."""

import zlib
from collections.abc import Iterable, Iterator, Sequence
from typing import Any, cast

import psycopg
from sqlalchemy import Connection, CursorResult, text

STREAM_BATCH = 2_000

# The rows after an id, in order. Put as a range, so that the planner, which has no statistics, expects many
# rows and walks the key; given `namespace = ...` it would sort the whole namespace for every page.
AFTER = "(namespace, id) > (:namespace, :after) AND namespace <= :namespace ORDER BY namespace, id LIMIT :most"


class Queries:
    """Statements over one namespace, which each of them names as `:namespace`."""

    def __init__(self, connection: Connection, namespace: str) -> None:
        self._connection = connection
        self.namespace = namespace

    def _run(self, statement: str, **parameters: object) -> "CursorResult[*tuple[Any, ...]]":
        return self._connection.execute(text(statement), {"namespace": self.namespace, **parameters})

    def _stream(self, statement: str, **parameters: object) -> Iterator[Any]:
        with self._connection.execute(
            text(statement),
            {"namespace": self.namespace, **parameters},
            execution_options={"yield_per": STREAM_BATCH},
        ) as result:
            yield from result

    def _cursor(self) -> psycopg.Cursor[Any]:
        """The driver's binary cursor, for COPY and for vectors."""
        return cast(psycopg.Connection[Any], self._connection.connection.driver_connection).cursor(binary=True)

    def _binary(self, statement: str, **parameters: object) -> list[Any]:
        compiled = str(text(statement).compile(self._connection))
        with self._cursor() as cursor:
            return cursor.execute(compiled, {"namespace": self.namespace, **parameters}).fetchall()

    def _copy(self, table: str, types: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
        with (
            self._cursor() as cursor,
            cursor.copy(f"COPY forgetdb.{table} FROM STDIN (FORMAT BINARY)") as copy,
        ):
            copy.set_types(["text", *types])
            for row in rows:
                copy.write_row((self.namespace, *row))

    def _checksums(self, terms: Iterable[str]) -> list[int]:
        """A collision only adds a candidate, which the matcher then dismisses."""
        salt = zlib.crc32(self.namespace.encode())
        return sorted({zlib.crc32(term.encode(), salt) - 2**31 for term in terms})

    def _term_arrays(self, queries: Iterable[Iterable[str]]) -> list[str]:
        """Array literals, because the arrays differ in length."""
        return ["{" + ",".join(map(str, sums)) + "}" for terms in queries if (sums := self._checksums(terms))]
