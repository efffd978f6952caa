"""Reading whole rows of a mapped table, by their keys or by sets of the values that they refer to."""

import hashlib
import json
from collections.abc import Collection, Iterable, Iterator, Sequence
from typing import Any

from psycopg import sql

from forgetdb.datamap.rows import FieldPath, MappedRow, Values
from forgetdb.postgres.attached.catalog import Catalog, Relation
from forgetdb.postgres.attached.statements import blaming, composed, listed
from forgetdb.postgres.attached.table_rows import TableRows, as_array, field_text

_DIGESTED = ("binary", "vector", "floats")
_KIND = r"lower(regexp_replace({}, '^.*[\\:.]|_', '', 'g')) = ANY({}::text[])"

# Of all transactions in progress, only our own has rows that we can see.
_OURS = """CASE WHEN age(t.xmin) <= age(pg_current_xact_id()::xid) THEN pg_xact_status(
    (pg_current_xact_id()::text::int8 + age(pg_current_xact_id()::xid) - age(t.xmin))::text::xid8
) = 'in progress' END"""


class LinkedRows:
    def __init__(self, catalog: Catalog, relation: Relation, paths: Iterable[FieldPath] = ()) -> None:
        self.catalog, self.relation = catalog, relation
        self.rows = TableRows(catalog, relation, relation.key, relation.key, relation.key, {}, ())
        columns = [(column.name,) for column in relation.stored if column.is_readable]
        self.fields: list[FieldPath] = list(dict.fromkeys((*columns, *paths)))
        values = listed(map(self.as_text, self.fields))
        self.selected = composed("{}, ARRAY[{}]::text[]", self.rows.as_json(relation.key), values)

    def as_text(self, field: FieldPath) -> sql.Composed:
        column, text = self.relation.columns[field[0]], field_text(self.relation, field)
        digested = sql.Identifier("t", column.name) if column.base == "bytea" else text
        return composed("md5({})", digested) if column.kind in _DIGESTED else text

    def read(self, found: Sequence[Any]) -> MappedRow:
        return MappedRow(self.relation.label, found[0], dict(zip(self.fields, found[1], strict=True)))

    def _select(self, condition: sql.Composable, tail: str = "") -> sql.Composed:
        return self.rows.select(sql.SQL("SELECT ") + self.selected, condition, tail)

    def where(self, condition: sql.Composable, *parameters: object, tail: str = "") -> list[MappedRow]:
        return list(map(self.read, self.rows.ask(self._select(condition, tail), *parameters)))

    def sample(self, most: int) -> list[MappedRow]:
        return self.where(sql.SQL("true"), most, tail="LIMIT $1")

    def stream(self, since: int | None = None) -> Iterator[MappedRow]:
        with blaming(self.relation.label):
            yield from map(self.read, self.catalog.stream(self._select(self.rows.written_since(since))))

    def values_of(self, fields: Sequence[FieldPath]) -> Iterator[dict[FieldPath, str | None]]:
        selected = composed("SELECT {}", listed(map(self.as_text, fields)))
        with blaming(self.relation.label):
            for values in self.catalog.stream(self.rows.select(selected, sql.SQL("true"))) if fields else ():
                yield dict(zip(fields, values, strict=True))

    def by_keys(self, keys: Collection[str], *, lock: bool = False) -> list[MappedRow]:
        return self.where(self.rows.matching, as_array(keys), tail="FOR UPDATE OF t" * lock) if keys else []

    def matching(self, fields: Sequence[FieldPath], types: Sequence[str] | None) -> sql.Composed:
        """Chooses the rows whose fields have one of the `Values` in $1, as these types or else as text in any case."""
        if types is None:
            given = "ARRAY(SELECT lower(btrim(each ->> 'c0')) FROM json_array_elements($1::json) each)"
            return composed("{} = ANY(" + given + ")", self.folded(fields[0]))
        columns = listed(sql.Identifier("t", field[0]) for field in fields)
        declared = listed(sql.SQL(f"c{number} {kind}") for number, kind in enumerate(types))
        return composed("({}) IN (SELECT * FROM json_to_recordset($1::json) AS given ({}))", columns, declared)

    def folded(self, field: FieldPath, alias: str = "t") -> sql.Composed:
        return composed("lower(btrim({}))", field_text(self.relation, field, alias))

    def with_values(
        self,
        fields: Sequence[FieldPath],
        types: Sequence[str] | None,
        values: Collection[Values],
        kind: tuple[FieldPath, Sequence[str]] | None = None,
    ) -> list[MappedRow]:
        """Finds the rows with these values. `kind` is a field that must name one of some tables, as in Rails."""
        condition = self.matching(fields, types)
        if kind:
            named = composed(_KIND, field_text(self.relation, kind[0]), sql.Literal(list(kind[1])))
            condition = composed("{} AND {}", condition, named)
        return self.where(condition, as_records(values)) if values else []

    def written_by_this_transaction(self) -> list[MappedRow]:
        return self.where(sql.SQL(_OURS))

    def index_on(self, fields: Sequence[FieldPath], *, folded: bool) -> tuple[str, sql.Composed]:
        """The name and the columns of the index that serves `with_values`."""
        name = hashlib.sha256(repr((self.relation.label, list(fields), folded)).encode()).hexdigest()[:16]
        columns = [self.folded(fields[0], "")] if folded else [sql.Identifier(field[0]) for field in fields]
        return f"link_{name}", composed("({})", listed(columns))


def as_records(values: Iterable[Values]) -> str:
    return json.dumps([{f"c{number}": value for number, value in enumerate(each)} for each in values])
