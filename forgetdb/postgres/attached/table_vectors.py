"""An attached table's vectors: in a column of its own, or in a table beside it that has several for each row."""

import json
from collections import defaultdict
from collections.abc import Iterable
from typing import NamedTuple

import numpy as np
from psycopg import sql

from forgetdb.data.records import Vectors
from forgetdb.postgres.attached.catalog import Relation
from forgetdb.postgres.attached.statements import composed, listed
from forgetdb.postgres.attached.table_rows import StoredRow, TableRows, as_array

Slots = dict[str, Vectors]
"""A row's vectors, each under the name of what it was made from."""

_OPERATOR = """SELECT opcname FROM pg_index JOIN pg_opclass o ON o.oid = indclass[0]
    JOIN pg_attribute ON attrelid = indrelid AND attnum = indkey[0] WHERE indrelid = $1 AND attname = $2"""


class Beside(NamedTuple):
    """It has the row's key columns, and `slot` tells that row's vectors apart."""

    relation: Relation
    slot: str


class TableVectors:
    def __init__(self, rows: TableRows, column: str, beside: Beside | None = None) -> None:
        self._rows, self._name, self._beside = rows, column, beside
        self._relation = beside.relation if beside else rows.relation
        self._column = sql.Identifier("t", column)
        self._type = sql.SQL(self._relation.columns[column].type)
        self._matching = self._of_rows(rows.matching)
        self.has_fixed_size = "(" in self._relation.columns[column].base
        self.may_be_missing = bool(beside) or self._relation.columns[column].is_nullable

    def _of_rows(self, condition: sql.Composable) -> sql.Composable:
        """Chooses the vectors of the rows that meet a condition."""
        if not self._beside:
            return condition
        key = listed(map(self._rows.relation.sql_of, self._rows.key))
        return composed("({0}) IN (SELECT {0} FROM {1} t WHERE {2})", key, self._rows.relation.identifier, condition)

    def of(self, keys: Iterable[str]) -> dict[str, Slots]:
        slot = sql.Identifier("t", self._beside.slot) if self._beside else sql.SQL("''")
        statement = composed(
            "SELECT {key}, {slot}, {vector}::text FROM {table} t WHERE {matching} AND {vector} IS NOT NULL",
            key=self._rows.as_json(self._rows.key),
            slot=slot,
            vector=self._column,
            table=self._relation.identifier,
            matching=self._matching,
        )
        found: dict[str, Slots] = defaultdict(dict)
        for key, name, vector in self._rows.ask(statement, as_array(keys)):
            found[key][name] = np.array(json.loads(vector), np.float32)
        return dict(found)

    def _rows_among(self, tail: sql.Composable) -> sql.Composed:
        key = listed(map(self._rows.relation.sql_of, self._rows.key))
        return composed("({0}) IN (SELECT {0} FROM {1} t {2})", key, self._relation.identifier, tail)

    def sample(self, most: int, size: int | None = None) -> list[StoredRow]:
        """Rows that have a vector, of this size if one is given."""
        has_one = composed("{} IS NOT NULL", self._column)
        if size and not self.has_fixed_size:
            has_one = composed(
                "{}.vector_dims({}) = {}", self._rows.catalog.vector_schema, self._column, sql.Literal(size)
            )
        return self._rows.sample(most, self._rows_among(sql.SQL("WHERE ") + has_one) if self._beside else has_one)

    def index_classes(self) -> str:
        return "".join(name for (name,) in self._rows.ask(_OPERATOR, self._relation.oid, self._name))

    def nearest(self, vector: Vectors, most: int) -> list[StoredRow]:
        """Finds the nearest rows by the distance that the application's index serves, as the application would."""
        classes = self.index_classes()
        operator = "<->" if "_l2_" in classes else "<#>" if "_ip_" in classes else "<=>"
        schema = self._rows.catalog.vector_schema
        # A column with no stated size may hold other models' vectors, which cannot be compared.
        comparable = composed("{}.vector_dims({}) = $3", schema, self._column)
        tail = composed(
            "WHERE {} AND {} ORDER BY {} OPERATOR({}.{}) $1::{} LIMIT $2",
            sql.SQL("true") if self._beside else self._rows.where,
            sql.SQL("$3::int > 0") if self.has_fixed_size else comparable,
            *(self._column, schema, sql.SQL(operator), self._type),
        )
        return self._rows.fetched(self._rows_among(tail), "", written(vector), most, len(vector))

    def put_beside(self, key: str, slot: str, vector: Vectors | None) -> None:
        if not self._beside:
            return
        table = self._relation.identifier
        place = composed("{} AND {} = $2", self._matching, sql.Identifier("t", self._beside.slot))
        if vector is None:
            self._rows.change(composed("DELETE FROM {} t WHERE {}", table, place), as_array([key]), slot, expected=1)
        else:
            change = composed(
                "UPDATE {} t SET {} = $3::{} WHERE {}", table, sql.Identifier(self._name), self._type, place
            )
            self._rows.change(change, as_array([key]), slot, written(vector), expected=1)


def written(vector: Vectors) -> str:
    return json.dumps(vector.tolist())
