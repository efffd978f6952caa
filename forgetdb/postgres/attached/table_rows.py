"""Reading and writing one attached table. A row travels as a JSON object of its columns, whatever their types."""

import hashlib
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Any, NamedTuple

from psycopg import sql

from forgetdb.errors import TableError
from forgetdb.postgres.attached.catalog import Catalog, Relation
from forgetdb.postgres.attached.statements import blaming, composed, listed

FieldPath = tuple[str, ...]
"""A column, and then the keys into its JSON."""

INDEX_PREFIX = "forgetdb_search_"
_LOCK_WAIT = "30s"
_QUERY = """SELECT string_agg('(' || every || ')', ' | ') || ' | ' || quote_literal('?'), count(every) < count(*) FROM (
    SELECT (SELECT string_agg(quote_literal(left(word, 40)), ' & ') FROM unnest(forgetdb.words(given)) word) every
    FROM unnest($1::text[]) given) queries"""
_PATTERNS = """SELECT '%' || string_agg(forgetdb.squash(piece), '%' ORDER BY place) || '%'
    FROM unnest($1::text[], $2::int[]) WITH ORDINALITY given (piece, needle, place) GROUP BY needle"""
# Made as before if some configuration gives the stored value. Otherwise only the lexemes of what remains stay.
_LEXEMES = """coalesce(
    (SELECT to_tsvector(c.oid::regconfig, $4::text) FROM pg_ts_config c
     WHERE to_tsvector(c.oid::regconfig, $3::text) = t.{0} ORDER BY c.oid = get_current_ts_config()::oid DESC LIMIT 1),
    ts_delete(t.{0}, ARRAY(SELECT unnest(tsvector_to_array(t.{0})) EXCEPT
                           SELECT unnest(tsvector_to_array(to_tsvector(c.oid::regconfig, $5::text)))
                           FROM pg_ts_config c)))"""


class StoredRow(NamedTuple):
    key: str
    document: str
    position: tuple[int, ...]
    """Where it lies on disk, which is often the order of writing."""
    has_opaque: bool
    """It has a value in a column that may come from its text, and cannot be made again."""


class Rewording(NamedTuple):
    """What a stored `tsvector` is made again from."""

    old: str
    new: str
    everything: str


class TableRows:
    def __init__(
        self,
        catalog: Catalog,
        relation: Relation,
        key: Sequence[str],
        read: Sequence[str],
        searched: Sequence[str],
        where: Mapping[FieldPath, str],
        opaque: Sequence[str],
    ) -> None:
        self.catalog, self.relation, self.key = catalog, relation, key
        self.matching = self._matching(key)
        """Joins the table, as `t`, to the keys in $1."""
        self._where = listed([sql.SQL("true"), *(self._equal(path, value) for path, value in where.items())], " AND ")
        filled = listed([sql.SQL("NULL"), *(sql.Identifier("t", name) for name in opaque)])
        self._select = composed(
            "SELECT {}, {}, t.ctid::text, num_nonnulls({}) > 0", self.as_json(key), self.as_json(read), filled
        )
        pieces = (composed("coalesce(forgetdb.as_text({}), '')", sql.Identifier(name)) for name in sorted(searched))
        self._searched = listed(pieces, " || ' ' || ")
        named = hashlib.sha256(repr((relation.label, sorted(searched))).encode())
        self.index_name = INDEX_PREFIX + named.hexdigest()[:16]

    def as_json(self, columns: Iterable[str]) -> sql.Composed:
        """Of a column of bytes, only what is short enough to be a hash."""
        short = "CASE WHEN octet_length(t.{0}) <= 64 THEN t.{0} END AS {0}"
        is_long = {name: self.relation.columns[name].kind == "binary" and name not in self.key for name in columns}
        fields = listed(composed(short if is_long[name] else "t.{0}", sql.Identifier(name)) for name in is_long)
        return composed("(SELECT to_json(r.*) FROM (SELECT {}) r)::text", fields)

    def _declared(self, columns: Iterable[str]) -> sql.Composed:
        return listed(self.relation.columns[name].declared for name in columns)

    def _matching(self, key: Sequence[str]) -> sql.Composed:
        return composed(
            "({}) IN (SELECT * FROM json_to_recordset($1::json) AS k ({}))",
            listed(sql.Identifier("t", name) for name in key),
            self._declared(key),
        )

    def _field(self, path: FieldPath) -> sql.Composed:
        column = sql.Identifier("t", path[0])
        if len(path) == 1:
            return composed("{}::text", column)
        is_json = self.relation.columns[path[0]].type in ("json", "jsonb")
        value = column if is_json else composed("to_json({})", column)
        return composed("({} #>> {}::text[])", value, sql.Literal(list(path[1:])))

    def _equal(self, path: FieldPath, value: str) -> sql.Composed:
        """A column is compared as its own type, which its index may serve."""
        return composed(
            "{} = {}", sql.Identifier("t", *path) if len(path) == 1 else self._field(path), sql.Literal(value)
        )

    def select(self, fields: sql.Composable, condition: sql.Composable, tail: str = "") -> sql.Composed:
        statement = composed("{} FROM {} t WHERE {} AND {} ", fields, self.relation.identifier, self._where, condition)
        return statement + sql.SQL(tail)

    def ask(self, statement: str | sql.Composed, *parameters: object) -> list[Any]:
        with blaming(self.relation.label):
            return self.catalog.ask(statement, *parameters)

    def _streamed(self, fields: sql.Composed, condition: sql.Composable, *parameters: object) -> Iterator[Any]:
        with blaming(self.relation.label):
            yield from self.catalog.stream(self.select(fields, condition), *parameters)

    def fetched(self, condition: sql.Composable, tail: str, *parameters: object) -> list[StoredRow]:
        return list(map(_stored, self.ask(self.select(self._select, condition, tail), *parameters)))

    def stream(self) -> Iterator[StoredRow]:
        return map(_stored, self._streamed(self._select, sql.SQL("true")))

    def keys(self) -> Iterator[str]:
        return (key for (key,) in self._streamed(composed("SELECT {}", self.as_json(self.key)), sql.SQL("true")))

    def sample(self, most: int, condition: sql.Composable | None = None) -> list[StoredRow]:
        return self.fetched(condition or sql.SQL("true"), "LIMIT $1", most)

    def has_any(self, path: FieldPath) -> bool:
        return bool(self.sample(1, composed("{} IS NOT NULL", self._field(path))))

    def count(self, most: int) -> int:
        some = self.select(sql.SQL("SELECT"), sql.SQL("true"), "LIMIT $1")
        return int(self.ask(composed("SELECT count(*) FROM ({}) few", some), most)[0][0])

    def by_keys(self, keys: Iterable[str], *, lock: bool = False) -> list[StoredRow]:
        if lock:
            self.ask(
                "SELECT set_config('lock_timeout', $1, true) WHERE current_setting('lock_timeout') = '0'", _LOCK_WAIT
            )
        return self.fetched(self.matching, "FOR UPDATE OF t" * lock, as_array(keys))

    def _has_words(self, texts: Sequence[str]) -> tuple[sql.Composable, str]:
        """A condition on $1, and its value. A text with no word that SQL knows may be in any row."""
        query, is_wordless = self.ask(_QUERY, list(texts))[0]
        if is_wordless:
            return sql.SQL("length($1::text) = 0"), ""
        return composed("forgetdb.row_words({}) @@ $1::tsquery", self._searched), query

    def with_words(self, texts: Sequence[str]) -> Iterator[StoredRow]:
        """The rows that have every word of one of the texts, and perhaps more."""
        return map(_stored, self._streamed(self._select, *self._has_words(texts)))

    def containing(self, needles: Sequence[Sequence[str]]) -> Iterator[StoredRow]:
        pieces = [(piece, number) for number, needle in enumerate(needles) for piece in needle]
        patterns = self.ask(_PATTERNS, [piece for piece, _ in pieces], [number for _, number in pieces])
        condition = composed("forgetdb.row_letters({}) LIKE ANY($1::text[])", self._searched)
        return map(_stored, self._streamed(self._select, condition, [p for (p,) in patterns if p.strip("%")]))

    def of_sources(self, path: FieldPath, labels: Sequence[str], most: int) -> list[StoredRow]:
        """All the rows of each source that has no more than `most`."""
        words, query = self._has_words(labels)
        field = self._field(path)
        counted = composed("{}, count(*) OVER (PARTITION BY {})", self._select, field)
        found = self.select(counted, composed("{} = ANY($2::text[]) AND {}", field, words))
        statement = composed("SELECT * FROM ({}) found (key, document, place, opaque, size) WHERE size <= $3", found)
        return list(map(_stored, self.ask(statement, query, list(labels), most)))

    def delete(self, keys: Sequence[str]) -> None:
        self.ask(composed("DELETE FROM {} t WHERE {}", self.relation.identifier, self.matching), as_array(keys))

    def update(self, key: str, document: str, columns: Sequence[str], rewording: Rewording) -> None:
        """Takes these columns from the document."""
        assignments = [composed("{0} = n.{0}", sql.Identifier(name)) for name in columns]
        derived = self.relation.of_kind("tsvector")
        assignments += [composed("{0} = " + _LEXEMES, sql.Identifier(name)) for name in derived]
        statement = composed(
            "UPDATE {} t SET {} FROM json_to_record($2::json) AS n ({}) WHERE {}",
            *(self.relation.identifier, listed(assignments), self._declared(columns), self.matching),
        )
        self.ask(statement, as_array([key]), document, *(rewording if derived else ()))

    def check_constraints(self) -> None:
        """A deferred one would fail at the commit, where nothing says which table it was."""
        self.ask("SET CONSTRAINTS ALL IMMEDIATE")

    def is_indexed(self) -> bool:
        query = "SELECT 1 FROM pg_index JOIN pg_class i ON i.oid = indexrelid WHERE indrelid = $1 AND relname = $2"
        return bool(self.ask(f"{query} AND indisvalid", self.relation.oid, self.index_name))

    def build_index(self) -> None:
        """Needs a connection that commits each statement. Postgres cannot index a partitioned table concurrently."""
        if self.is_indexed():
            return
        parts = [composed("forgetdb.row_words({})", self._searched)]
        if schema := self._trigram_schema():
            parts.append(composed("forgetdb.row_letters({}) {}.gin_trgm_ops", self._searched, sql.Identifier(schema)))
        index = sql.Identifier(self.relation.schema, self.index_name)
        self.ask(composed("DROP INDEX IF EXISTS {}", index))
        manner = sql.SQL("CONCURRENTLY" * (self.relation.kind != "p"))
        names = sql.Identifier(self.index_name), self.relation.identifier
        self.ask(composed("CREATE INDEX {} {} ON {} USING gin ({})", manner, *names, listed(parts)))
        for number in range(1, len(parts) + 1):
            self.ask(composed("ALTER INDEX {} ALTER COLUMN {} SET STATISTICS 0", index, sql.Literal(number)))

    def _trigram_schema(self) -> str | None:
        query = "SELECT nspname FROM pg_extension JOIN pg_namespace n ON n.oid = extnamespace WHERE extname = 'pg_trgm'"
        try:
            if not self.ask(query) and self.ask("SELECT 1 FROM pg_available_extensions WHERE name = 'pg_trgm'"):
                self.ask("CREATE EXTENSION pg_trgm SCHEMA public")
        except TableError:
            return None
        return next((name for (name,) in self.ask(query)), None)


def drop_indexes(catalog: Catalog, relation: Relation) -> None:
    query = """SELECT relname FROM pg_index JOIN pg_class i ON i.oid = indexrelid
               WHERE indrelid = $1 AND starts_with(relname, $2) AND pg_has_role(relowner, 'USAGE')"""
    with blaming(relation.label):
        for (name,) in catalog.ask(query, relation.oid, INDEX_PREFIX):
            catalog.ask("SET LOCAL lock_timeout = '2s'")
            catalog.ask(composed("DROP INDEX {}", sql.Identifier(relation.schema, name)))


def as_array(keys: Iterable[str]) -> str:
    return f"[{','.join(keys)}]"


def _stored(row: Sequence[Any]) -> StoredRow:
    return StoredRow(row[0], row[1], tuple(map(int, row[2].strip("()").split(","))), row[3])
