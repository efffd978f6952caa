"""Deleting and rewriting whole rows of mapped tables. Each write is checked against the rows that it should change."""

import json
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

import psycopg
from psycopg import sql

from forgetdb.datamap.rows import MappedRow
from forgetdb.postgres.attached.catalog import Catalog
from forgetdb.postgres.attached.linked_rows import LinkedRows
from forgetdb.postgres.attached.schema import Check, Schema
from forgetdb.postgres.attached.statements import blaming, composed, listed
from forgetdb.postgres.attached.table_rows import as_array, refuse_other_count

NewValues = Mapping[str, str | None]
_LONGEST_REFRESH = "2s"


class Write(NamedTuple):
    """One table's part in a statement. Its rows all get new values for the same columns, or else are deleted."""

    table: LinkedRows
    rows: Mapping[str, NewValues]
    """By their keys."""

    @property
    def columns(self) -> list[str]:
        return list(next(iter(self.rows.values())))

    def statement(self, parameter: int) -> tuple[sql.Composed, str]:
        """Makes the SQL for the write. It returns each row's old key, and then the row as it was written."""
        table, relation = self.table, self.table.relation
        keys = listed(sql.SQL(f"k{n} {relation.columns[name].type}") for n, name in enumerate(relation.key))
        new = sql.SQL("".join(f", v{n} text" for n in range(len(self.columns))))
        given = composed("json_to_recordset({}::json) AS n (old text, {}{})", sql.SQL(f"${parameter}"), keys, new)
        same = listed((relation.sql_of(name) + sql.SQL(f" = n.k{n}") for n, name in enumerate(relation.key)), " AND ")
        records = (
            {"old": key}
            | {f"k{n}": value for n, value in enumerate(json.loads(key, parse_float=str).values())}
            | {f"v{n}": value for n, value in enumerate(values.values())}
            for key, values in self.rows.items()
        )
        assignments = listed(
            sql.Identifier(name) + sql.SQL(f" = n.v{n}::{relation.columns[name].type}")
            for n, name in enumerate(self.columns)
        )
        write = (
            composed("UPDATE {} t SET {} FROM", relation.identifier, assignments)
            if self.columns
            else composed("DELETE FROM {} t USING", relation.identifier)
        )
        returned = table.selected if self.columns else sql.SQL("NULL::text, NULL::text[]")
        return composed("{} {} WHERE {} RETURNING n.old, {}", write, given, same, returned), json.dumps(list(records))


def carry_out(catalog: Catalog, writes: Sequence[Write]) -> list[tuple[str, str, MappedRow | None]]:
    """Runs the writes as one statement, after which alone foreign keys are checked. So they may form a cycle.

    Returns each written row's table, its old key, and what it now is.
    """
    # A trigger or a cascade of an earlier write may have taken some, and a table with no key may have a row twice.
    expected = [_count(write) for write in writes]
    statements, parameters = zip(*(write.statement(n) for n, write in enumerate(writes, 1)), strict=True)
    with blaming(", ".join(write.table.relation.label for write in writes)):
        if len(writes) == 1:  # a table with rules cannot be written in a WITH clause
            found: list[Any] = [(0, *row) for row in catalog.ask(statements[0], *parameters)]
        else:
            parts = listed(sql.SQL(f"w{n} AS (") + part + sql.SQL(")") for n, part in enumerate(statements))
            results = sql.SQL(" UNION ALL ".join(f"SELECT {n}, * FROM w{n}" for n in range(len(writes))))
            found = catalog.ask(composed("WITH {} {}", parts, results), *parameters)
    for number, write in enumerate(writes):
        refuse_other_count(write.table.relation.label, sum(row[0] == number for row in found), expected[number])
    return [
        (writes[n].table.relation.label, old, writes[n].table.read(new) if writes[n].columns else None)
        for n, old, *new in found
    ]


def _count(write: Write) -> int:
    rows = write.table.rows
    return int(rows.ask(rows.select(sql.SQL("SELECT count(*)"), rows.matching), as_array(write.rows))[0][0])


def refresh(schema: Schema, view: str) -> bool:
    """Whether it worked. With no unique index the view's readers must wait, so that is given little time."""
    catalog, relation = schema.catalog, schema.relations[view]
    if not catalog.ask("SELECT 1 FROM pg_class WHERE oid = $1 AND relispopulated", relation.oid):
        return True
    is_concurrent = any(
        index.is_unique and index.is_whole and not index.in_expressions for index in schema.indexes[view]
    )
    try:
        with catalog.savepoint():
            [(before,)] = catalog.ask("SHOW statement_timeout")
            catalog.ask(
                "SELECT set_config('statement_timeout', $1, true)", before if is_concurrent else _LONGEST_REFRESH
            )
            catalog.ask(sql.SQL("REFRESH MATERIALIZED VIEW " + "CONCURRENTLY " * is_concurrent) + relation.identifier)
            catalog.ask("SELECT set_config('statement_timeout', $1, true)", before)
    except (psycopg.errors.QueryCanceled, psycopg.errors.LockNotAvailable, psycopg.DataError, psycopg.ProgrammingError):
        return False
    return True


def as_stored(table: LinkedRows, column: str, value: str) -> str | None:
    """A text as it would be read back from the column; or None, if the column's type does not take it."""
    stored = composed(
        "(SELECT $1::text::{} AS {}) t", sql.SQL(table.relation.columns[column].type), sql.Identifier(column)
    )
    found = _tried(table.catalog, composed("SELECT {} FROM {}", table.as_text((column,)), stored), value)
    return None if found is None else str(found)


def meets(table: LinkedRows, key: str, values: NewValues, checks: Sequence[Check]) -> bool:
    """Whether a row would pass these checks with new values. Nothing is written: a failed write is logged in full."""
    relation, numbers = table.relation, {name: number for number, name in enumerate(values, 2)}
    fields = (
        sql.SQL(f"${numbers[column.name]}::text::{column.type} AS ") + sql.Identifier(column.name)
        if column.name in values
        else sql.Identifier("t", column.name)
        for column in relation.stored
    )
    row = table.rows.select(sql.SQL("SELECT ") + listed(fields), table.rows.matching, "LIMIT 1")
    passed = sql.SQL(" AND ".join(f"({check.expression}) IS NOT FALSE" for check in checks))
    statement = composed("SELECT {} FROM ({}) {}", passed, row, sql.Identifier(relation.name))
    return bool(_tried(table.catalog, statement, as_array([key]), *values.values()))


def _tried(catalog: Catalog, statement: sql.Composed, *parameters: object) -> object:
    """The one value that a statement gives, or None if the values in it are refused."""
    try:
        with catalog.savepoint():
            return next((value for (value,) in catalog.ask(statement, *parameters)), None)
    except (psycopg.DataError, psycopg.IntegrityError, psycopg.ProgrammingError, psycopg.InternalError):
        return None
