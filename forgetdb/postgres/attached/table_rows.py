"""Reading and writing one attached table. A row travels as a JSON object of its columns, whatever their types."""

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Any, NamedTuple

from psycopg import sql

from forgetdb.datamap.rows import FieldPath, as_regex, is_pattern
from forgetdb.postgres.attached.catalog import CONTENTS, Catalog, Relation
from forgetdb.postgres.attached.glance import glance_for
from forgetdb.postgres.attached.statements import blaming, composed, listed
from forgetdb.postgres.content.full_checks import written_since
from forgetdb.postgres.locks import BRIEF_WAITS
from forgetdb.support.errors import TableError

_QUERY = """SELECT string_agg('(' || every || ')', ' | ') || ' | ' || quote_literal('?'), count(every) < count(*),
        array_agg(longest)
    FROM unnest($1::text[]) given, LATERAL (
        SELECT string_agg(quote_literal(left(word, 40)), ' & '),
            (array_agg(left(word, 40) ORDER BY length(word) DESC))[1]
        FROM unnest(forgetdb.words(given)) word) queries (every, longest)"""
_PATTERNS = """SELECT '%' || string_agg(forgetdb.squash(piece), '%' ORDER BY place) || '%'
    FROM unnest($1::text[], $2::int[]) WITH ORDINALITY given (piece, needle, place) GROUP BY needle"""
# Old rows can come to read otherwise, or to stand under the table's name. A foreign table's rows have no xmin.
_MUST_BE_READ_WHOLE = """WITH RECURSIVE family AS (
        SELECT $1::oid AS member UNION SELECT inhrelid FROM pg_inherits JOIN family ON inhparent = member)
    SELECT bool_or(relkind NOT IN ('r', 'p') OR relrowsecurity OR {0}
        OR EXISTS (SELECT FROM pg_attribute t WHERE attrelid = member AND {0})
        OR EXISTS (SELECT FROM pg_inherits t WHERE inhrelid = member AND {0})
        OR EXISTS (SELECT FROM pg_namespace t WHERE oid = relnamespace AND {0}))
    FROM family JOIN pg_class t ON oid = member"""
# Made as before if some configuration gives the stored value. Otherwise only the lexemes of what remains stay.
_LEXEMES = """coalesce(
    (SELECT to_tsvector(c.oid::regconfig, $4::text) FROM pg_ts_config c
     WHERE to_tsvector(c.oid::regconfig, $3::text) = t.{0} ORDER BY c.oid = get_current_ts_config()::oid DESC LIMIT 1),
    ts_delete(t.{0}, ARRAY(SELECT unnest(tsvector_to_array(t.{0})) EXCEPT
                           SELECT unnest(tsvector_to_array(to_tsvector(c.oid::regconfig, $5::text)))
                           FROM pg_ts_config c)))"""
# JSON has a cast from hstore, and none back.
_AS_HSTORE = r"""(
    SELECT coalesce(string_agg(concat('"', regexp_replace(key, '["\\]', '\\\&', 'g'), '"=>',
        coalesce('"' || regexp_replace(value, '["\\]', '\\\&', 'g') || '"', 'NULL')), ','), '')
    FROM json_each_text(n.{0}))::{1}"""


class StoredRow(NamedTuple):
    key: str
    document: str
    position: tuple[int, ...]
    """Where it lies on disk, which is often the order of writing."""
    has_opaque: bool
    """It has a value in a column that may come from its text, and cannot be made again."""


class Rewording(NamedTuple):
    """What a stored `tsvector` is made again from."""

    old: str = ""
    new: str = ""
    everything: str = ""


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
        self.where = listed([sql.SQL("true"), *(self._equal(path, value) for path, value in where.items())], " AND ")
        self.matching = composed("{} AND {}", self.where, self._has_key(key))
        """Chooses, of the table as `t`, the covered rows with the keys in $1. Another tenant may have the same keys."""
        filled = listed([sql.SQL("NULL"), *(sql.Identifier("t", name) for name in opaque)])
        self._select = composed(
            "SELECT {}, {}, t.ctid::text, num_nonnulls({}) > 0", self.as_json(key), self.as_json(read), filled
        )
        pieces = (composed("coalesce(forgetdb.as_text({}), '')", sql.Identifier(name)) for name in sorted(searched))
        self.searched, self.searched_text = sorted(searched), listed(pieces, " || ' ' || ")

    def as_json(self, columns: Iterable[str]) -> sql.Composed:
        """Makes SQL for a row as JSON. Of a column of bytes, it takes only what is short enough to be a hash."""
        short = "CASE WHEN octet_length({0}) <= 64 THEN {0} END AS {1}"
        is_long = {name: self.relation.columns[name].base == "bytea" and name not in self.key for name in columns}
        fields = listed(
            composed(short if is_long[name] else "{0} AS {1}", self.relation.sql_of(name), sql.Identifier(name))
            for name in is_long
        )
        return composed("(SELECT to_json(r.*) FROM (SELECT {}) r)::text", fields)

    def _declared(self, columns: Iterable[str]) -> sql.Composed:
        return listed(self.relation.columns[name].declared for name in columns)

    def _has_key(self, key: Sequence[str]) -> sql.Composed:
        return composed(
            "({}) IN (SELECT * FROM json_to_recordset($1::json) AS k ({}))",
            listed(map(self.relation.sql_of, key)),
            self._declared(key),
        )

    def _equal(self, path: FieldPath, value: str) -> sql.Composed:
        """Makes a condition that compares a column as its own type, which its index may serve."""
        field = sql.Identifier("t", *path) if len(path) == 1 else field_text(self.relation, path)
        return composed("{} = {}", field, sql.Literal(value))

    def select(self, fields: sql.Composable, condition: sql.Composable, tail: str = "") -> sql.Composed:
        statement = composed("{} FROM {} t WHERE {} AND {} ", fields, self.relation.identifier, self.where, condition)
        return statement + sql.SQL(tail)

    def ask(self, statement: str | sql.Composed, *parameters: object) -> list[Any]:
        with blaming(self.relation.label):
            return self.catalog.ask(statement, *parameters)

    def _streamed(self, fields: sql.Composed, condition: sql.Composable, *parameters: object) -> Iterator[Any]:
        with blaming(self.relation.label):
            yield from self.catalog.stream(self.select(fields, condition), *parameters)

    def fetched(self, condition: sql.Composable, tail: str, *parameters: object) -> list[StoredRow]:
        return list(map(_stored, self.ask(self.select(self._select, condition, tail), *parameters)))

    def written_since(self, mark: int | None) -> sql.SQL:
        """Makes a condition on the rows that were written since a mark. In doubt, all rows meet it."""
        if mark is None or self.ask(_MUST_BE_READ_WHOLE.format(written_since(mark)), self.relation.oid)[0][0]:
            return sql.SQL("true")
        return sql.SQL(written_since(mark))

    def stream(self, since: int | None = None) -> Iterator[StoredRow]:
        return map(_stored, self._streamed(self._select, self.written_since(since)))

    def keys(self) -> Iterator[str]:
        return (key for (key,) in self._streamed(composed("SELECT {}", self.as_json(self.key)), sql.SQL("true")))

    def sample(self, most: int, condition: sql.Composable | None = None) -> list[StoredRow]:
        return self.fetched(condition or sql.SQL("true"), "LIMIT $1", most)

    def newest(self) -> list[StoredRow]:
        """The rows whose last writer is this transaction, or began after it."""
        return self.fetched(sql.SQL("age(t.xmin) <= age(pg_current_xact_id()::xid)"), "")

    def has_any(self, path: FieldPath) -> bool:
        return bool(self.sample(1, composed("{} IS NOT NULL", field_text(self.relation, path))))

    def count(self, most: int) -> int:
        some = self.select(sql.SQL("SELECT"), sql.SQL("true"), "LIMIT $1")
        return int(self.ask(composed("SELECT count(*) FROM ({}) few", some), most)[0][0])

    def by_keys(self, keys: Iterable[str], *, lock: bool = False) -> list[StoredRow]:
        if lock:
            self.ask(BRIEF_WAITS)
        return self.fetched(self.matching, "FOR UPDATE OF t" * lock, as_array(keys))

    def _at_a_glance(self, words: Sequence[str]) -> tuple[sql.Composed, str]:
        """Makes a cheap condition on the first element of $1, and its value."""
        return composed('({}) COLLATE "C" ~* ($1::text[])[1]', self.searched_text), glance_for(words)

    def has_words(self, texts: Sequence[str]) -> tuple[sql.Composable, list[str]]:
        """A condition on $1, and its value. A text with no word that SQL knows may be in any row."""
        query, is_wordless, longest = self.ask(_QUERY, list(texts))[0]
        if is_wordless:
            return sql.SQL("cardinality($1::text[]) = 0"), []
        glance, pattern = self._at_a_glance(longest or ())
        closely = composed("forgetdb.row_words({}) @@ ($1::text[])[2]::tsquery", self.searched_text)
        return composed("({} AND {})", glance, closely), [pattern, query]

    def with_words(self, texts: Sequence[str]) -> Iterator[StoredRow]:
        """The rows that have every word of one of the texts, and perhaps more."""
        return map(_stored, self._streamed(self._select, *self.has_words(texts)))

    def count_with_words(self, texts: Sequence[str], most: int) -> int:
        condition, query = self.has_words(texts)
        some = self.select(sql.SQL("SELECT"), condition, "LIMIT $2")
        return int(self.ask(composed("SELECT count(*) FROM ({}) few", some), query, most)[0][0])

    def has_letters(self, needles: Sequence[Sequence[str]]) -> tuple[sql.Composable, list[str]]:
        """A condition on $1, and its value."""
        pieces = [(piece, number) for number, needle in enumerate(needles) for piece in needle]
        found = self.ask(_PATTERNS, [piece for piece, _ in pieces], [number for _, number in pieces])
        patterns = [pattern for (pattern,) in found if pattern.strip("%")]
        glance, pattern = self._at_a_glance([max(each.split("%"), key=len) for each in patterns])
        closely = composed("forgetdb.row_letters({}) LIKE ANY(($1::text[])[2:])", self.searched_text)
        return composed("({} AND {})", glance, closely), [pattern, *patterns]

    def containing(self, needles: Sequence[Sequence[str]]) -> Iterator[StoredRow]:
        return map(_stored, self._streamed(self._select, *self.has_letters(needles)))

    def of_sources(self, path: FieldPath, labels: Sequence[str], most: int) -> list[StoredRow]:
        """All the rows of each source that has no more than `most`."""
        words, query = self.has_words(labels)
        field = field_text(self.relation, path)
        counted = composed("{}, count(*) OVER (PARTITION BY {})", self._select, field)
        found = self.select(counted, composed("{} = ANY($2::text[]) AND {}", field, words))
        statement = composed("SELECT * FROM ({}) found (key, document, place, opaque, size) WHERE size <= $3", found)
        return list(map(_stored, self.ask(statement, query, list(labels), most)))

    def holding(self, column: str, texts: Sequence[str]) -> list[StoredRow]:
        """The rows in which a column of bytes has one of the texts in UTF-8, or a `tsvector` has all its words."""
        if self.relation.columns[column].kind == "binary":
            # Letter case is folded for ASCII alone, so the other letters are tried in both.
            found = """EXISTS (SELECT FROM unnest($1::text[]) given, unnest(ARRAY[]::bytea[] || t.{0}) bytes
                WHERE strpos(lower(encode(bytes, 'escape') COLLATE "C"),
                             lower(encode(convert_to(given, 'UTF8'), 'escape') COLLATE "C")) > 0)"""
            spellings = {spelling for text in texts for spelling in (text, text.lower(), text.upper())}
            return self.fetched(composed(found, sql.Identifier(column)), "", sorted(spellings))
        # Words that the row's own text has are judged there, and leave the tsvector when it is made again.
        found = """t.{0} @@ ANY(ARRAY(
            SELECT DISTINCT plainto_tsquery(c.oid::regconfig, given) FROM unnest($2::text[]) given, pg_ts_config c
            WHERE numnode(plainto_tsquery(c.oid::regconfig, given)) = numnode(plainto_tsquery('simple', given))
        )) AND NOT {1}"""
        words, query = self.has_words(texts)
        return self.fetched(composed(found, sql.Identifier(column), words), "", query, list(texts))

    def change(self, statement: sql.Composed, *parameters: object, expected: int) -> list[Any]:
        with blaming(self.relation.label):
            reported, returned = self.catalog.change(statement, *parameters)
        refuse_other_count(self.relation.label, reported, expected)
        return returned

    def _expected(self, keys: Sequence[str]) -> int:
        """Counts the rows that a write should change. A cascade may have taken some, and keyless rows may repeat."""
        present = len(self.by_keys(keys))
        return present if CONTENTS in self.key else min(present, len(keys))

    def delete(self, keys: Sequence[str]) -> int:
        statement = composed("DELETE FROM {} t WHERE {}", self.relation.identifier, self.matching)
        self.change(statement, as_array(keys), expected=(expected := self._expected(keys)))
        return expected

    def update(self, key: str, document: str, columns: Sequence[str], rewording: Rewording) -> list[str]:
        """Takes these columns from the document. Returns the new key of each row that it has changed."""
        assignments, declared = [], []
        for column in (self.relation.columns[name] for name in columns):
            name, is_hstore = sql.Identifier(column.name), column.base == "hstore"
            assignments.append(composed("{0} = " + (_AS_HSTORE if is_hstore else "n.{0}"), name, sql.SQL(column.type)))
            declared.append(composed("{} json", name) if is_hstore else column.declared)
        derived = self.relation.of_kind("tsvector")
        assignments += [composed("{0} = " + _LEXEMES, sql.Identifier(name)) for name in derived]
        statement = composed(
            "UPDATE {} t SET {} FROM json_to_record($2::json) AS n ({}) WHERE {}",
            *(self.relation.identifier, listed(assignments), listed(declared), self.matching),
        )
        parameters = as_array([key]), document, *(rewording if derived else ())
        if CONTENTS not in self.key:
            return self.change(statement, *parameters, expected=1) or [key]
        statement += sql.SQL(" RETURNING ") + self.as_json(self.key)
        return [new for (new,) in self.change(statement, *parameters, expected=self._expected([key]))]

    def check_constraints(self) -> None:
        """Checks deferred constraints now. At the commit, nothing would say which table had failed."""
        self.ask("SET CONSTRAINTS ALL IMMEDIATE")


def field_text(relation: Relation, path: FieldPath, alias: str = "t") -> sql.Composed:
    """A field of the table under that alias, as text. A number after a column of text picks a part between dots."""
    column, described = sql.Identifier(*filter(None, (alias, path[0]))), relation.columns[path[0]]
    if len(path) == 1:
        return composed("{}::text", column)
    if is_pattern(path):
        return composed("substring({}::text FROM {})", column, sql.Literal(as_regex(path[1][1:])))
    if described.kind == "text" and path[1].isdecimal():
        return composed("split_part({}, '.', {})", column, sql.Literal(int(path[1]) + 1))
    if described.kind == "text":
        # Text that is not JSON cannot be cast, so the value is picked by its key alone.
        pattern = f'"{re.escape(path[-1])}"\\s*:\\s*"?([^",}}]+)'
        return composed("substring({} FROM {})", column, sql.Literal(pattern))
    value = column if described.base in ("json", "jsonb") else composed("to_json({})", column)
    return composed("({} #>> {}::text[])", value, sql.Literal(list(path[1:])))


def refuse_other_count(table: str, reported: int, expected: int) -> None:
    """Checks a write to an application's table against its expected count. The error rolls everything back."""
    if reported != expected:
        raise TableError(
            f"{table}: the database reports {reported:,} rows changed where {expected:,} should be, "
            "as when a key is not unique or a trigger skips a row; nothing was changed"
        )


def as_array(keys: Iterable[str]) -> str:
    return f"[{','.join(keys)}]"


def _stored(row: Sequence[Any]) -> StoredRow:
    return StoredRow(row[0], row[1], tuple(map(int, row[2].strip("()").split(","))), row[3])
