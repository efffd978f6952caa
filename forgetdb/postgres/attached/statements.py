"""Statements on an application's tables. Their names are composed as identifiers, and text travels as parameters."""

import uuid
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from typing import Any, cast

import psycopg
from psycopg import sql
from sqlalchemy import Connection

from forgetdb.support.errors import TableBusy, TableError

_STREAMED = 500
_CAUSES = {
    "23503": "a foreign key forbids the change",
    "23001": "a foreign key forbids the change",
    "23505": "the text that remains breaks a unique constraint",
    "23502": "a column that may not be null would be emptied",
    "23": "the text that remains breaks a constraint",
    "22001": "a column is too short for what would be written to it",
    "22": "a value does not fit its column",
    "42501": "the database role lacks a privilege that this needs",
    "42703": "a column is gone; attach the table again",
    "42P01": "the table is gone; detach it",
    "P0": "a trigger refused the change",
}
_LOCKED = ("55P03", "40P01")


class Statements:
    """Parameters are written $1, so that no sign in a name can be taken for one."""

    def __init__(self, connection: Connection) -> None:
        self.connection = connection

    def _driver(self) -> psycopg.Connection[Any]:
        if not self.connection.in_transaction():
            self.connection.begin()  # or SQLAlchemy would not commit what the driver alone has run
        return cast(psycopg.Connection[Any], self.connection.connection.driver_connection)

    def ask(self, statement: str | sql.Composed, *parameters: object) -> list[Any]:
        with psycopg.RawCursor(self._driver()) as cursor:
            cursor.execute(statement, parameters or None)
            return cursor.fetchall() if cursor.description else []

    def change(self, statement: sql.Composed, *parameters: object) -> tuple[int, list[Any]]:
        """Runs a write. Returns the number of rows that the database reports, and what the write returns."""
        with psycopg.RawCursor(self._driver()) as cursor:
            cursor.execute(statement, parameters or None)
            return cursor.rowcount, cursor.fetchall() if cursor.description else []

    @contextmanager
    def savepoint(self) -> Iterator[None]:
        """Opens a savepoint. If the block fails, its writes, settings and locks are undone, and the rest goes on."""
        with self.connection.begin_nested():
            yield

    def wait_for_models(self) -> None:
        """Keeps the server from taking us for a hung client while a model answers within the transaction."""
        self.ask(
            """SELECT set_config(name, '0', true) FROM unnest(
                   ARRAY['idle_in_transaction_session_timeout', 'transaction_timeout']
               ) name WHERE current_setting(name, true) <> '0'"""
        )

    def stream(self, statement: sql.Composed, *parameters: object, batch: int = _STREAMED) -> Iterator[Any]:
        # A cursor is planned for its first rows, and here all are wanted.
        self.ask("SET LOCAL cursor_tuple_fraction = 1")
        with psycopg.RawServerCursor(self._driver(), f"forgetdb_{uuid.uuid4().hex}") as cursor:
            cursor.itersize = batch
            yield from cursor.execute(statement, parameters or None)

    def copied(self, query: sql.Composed, types: Sequence[str]) -> Iterator[tuple[Any, ...]]:
        """Streams a query row by row, however large each one is."""
        with (
            self._driver().cursor() as cursor,
            cursor.copy(composed("COPY ({}) TO STDOUT (FORMAT binary)", query)) as copy,
        ):
            copy.set_types(types)
            yield from copy.rows()


def composed(template: str, *parts: sql.Composable, **named: sql.Composable) -> sql.Composed:
    return sql.SQL(template).format(*parts, **named)


def listed(parts: Iterable[sql.Composable], between: str = ", ") -> sql.Composed:
    return sql.SQL(between).join(parts)


@contextmanager
def blaming(table: str) -> Iterator[None]:
    """Turns the server's errors into ours. Its own words may quote a row, so only the names in them are kept."""
    try:
        yield
    except psycopg.Error as error:
        state, said = error.sqlstate or "", error.diag
        if state in _LOCKED:
            raise TableBusy(f"{table}: another session has kept a lock for too long; nothing was changed") from None
        if not (cause := _CAUSES.get(state) or _CAUSES.get(state[:2])):
            raise
        names = " of ".join(filter(None, (said.constraint_name or said.column_name, said.table_name)))
        raise TableError(f"{table}: {cause}{f' ({names})' * bool(names)}; nothing was changed") from None
