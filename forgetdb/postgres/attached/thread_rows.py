"""Reading a table's rows by the conversations that they are of."""

from collections.abc import Collection, Iterator, Sequence
from typing import NamedTuple

from psycopg import sql

from forgetdb.datamap.rows import FieldPath
from forgetdb.postgres.attached.catalog import Relation
from forgetdb.postgres.attached.statements import blaming, composed, listed
from forgetdb.postgres.attached.table_rows import TableRows, field_text

BATCH = 20
"""One row may hold a whole conversation."""


class ThreadRow(NamedTuple):
    thread: str
    table: str
    key: str
    content: str | bytes
    """Its columns as JSON, or a checkpoint's value."""
    channel: str = ""
    encoding: str = ""


class Owning(NamedTuple):
    """A field that says whose a thread is. With a target, it must be found there."""

    field: FieldPath
    target: Relation | None = None
    column: str = ""


class ThreadRows:
    def __init__(self, rows: TableRows, read: Sequence[str], thread: str, order: Sequence[FieldPath]) -> None:
        self.rows, self._read, self._column = rows, read, rows.relation.columns[thread]
        relation = rows.relation
        self._order = [sql.Identifier("t", *path) if len(path) == 1 else field_text(relation, path) for path in order]
        self._id = composed("coalesce({}::text, '')", sql.Identifier("t", thread))

    def among(self, threads: Collection[str] | None) -> sql.Composable:
        """A condition on the threads in $1. They are cast to the column's type, so that its index serves."""
        if threads is None:
            return sql.SQL("$1::text[] IS NULL")
        column, kind = sql.Identifier("t", self._column.name), sql.SQL(self._column.base)
        among = composed("{} = ANY(array_remove($1::text[], '')::{}[])", column, kind)
        return composed("({} OR {} = '')", among, self._id) if "" in threads else among

    def stream(self, threads: Collection[str] | None) -> Iterator[ThreadRow]:
        """The rows of these threads, or of all, thread by thread and in order."""
        rows, label = self.rows, self.rows.relation.label
        fields = composed("SELECT {}, {}, {}", self._id, rows.as_json(rows.key), rows.as_json(self._read))
        order = composed("ORDER BY {}, t.ctid", listed([self._id, *self._order]))
        with blaming(label):
            statement = rows.select(fields, self.among(threads)) + order
            for thread, key, content in rows.catalog.stream(statement, as_parameter(threads), batch=BATCH):
                yield ThreadRow(thread, label, key, content)

    def _ids(self, condition: sql.Composable, *parameters: object) -> set[str]:
        statement = self.rows.select(composed("SELECT DISTINCT {}", self._id), condition)
        return {thread for (thread,) in self.rows.ask(statement, *parameters)}

    def ids(self) -> set[str]:
        return self._ids(sql.SQL("true"))

    def with_words(self, texts: Sequence[str]) -> set[str]:
        return self._ids(*self.rows.has_words(texts))

    def containing(self, needles: Sequence[Sequence[str]]) -> set[str]:
        return self._ids(*self.rows.has_letters(needles))

    def ownerless(self, owning: Sequence[Owning], threads: Collection[str] | None, most: int | None) -> list[str]:
        """Finds the threads in which no row has an owner."""
        owned: list[sql.Composable] = [sql.SQL("false")]
        for field, target, column in owning:
            value = composed("lower(btrim({}))", field_text(self.rows.relation, field))
            if target:
                known = composed("SELECT lower(btrim(o.{}::text)) FROM {} o", sql.Identifier(column), target.identifier)
                owned.append(composed("{} IN ({})", value, known))
            else:
                owned.append(composed("{} <> ''", value))
        tail = composed("GROUP BY 1 HAVING bool_or({}) IS NOT TRUE LIMIT $2", listed(owned, " OR "))
        statement = self.rows.select(composed("SELECT {}", self._id), self.among(threads)) + tail
        return [thread for (thread,) in self.rows.ask(statement, as_parameter(threads), most)]


def as_parameter(threads: Collection[str] | None) -> list[str] | None:
    return None if threads is None else list(threads)
