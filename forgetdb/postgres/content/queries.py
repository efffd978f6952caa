"""What the groups of queries share."""

import hashlib
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence, Sized
from contextlib import AbstractContextManager, contextmanager, nullcontext
from functools import lru_cache
from itertools import chain
from typing import Any, Literal, NamedTuple, cast

import psycopg
from psycopg import sql
from sqlalchemy import Connection, CursorResult, make_url, text

from forgetdb.frozen.format1 import term_checksums

STREAM_BATCH = 2_000
_BULK = 50

OF_NAMESPACE = "namespace || '' = {}"
IN_NAMESPACE = OF_NAMESPACE.format(":namespace") + ' AND namespace = CAST(:namespace AS text) COLLATE "C"'
"""No B-tree fits this, which the planner, with no statistics, would prefer to the index that is meant.

The first half chooses a namespace's partial indexes and segments, and by the second Citus finds its shard.
"""
WITH_TERMS = f"terms @> CAST(given AS int[]) AND {IN_NAMESPACE}"
AFTER = "namespace = :namespace AND id > :after ORDER BY id LIMIT :most"


class Tables(NamedTuple):
    """A table of text, and that of its vectors. The namespace's running count of the first has the same name."""

    text: str
    vectors: str
    unembedded: str
    letters: str
    """SQL for a row's squashed text."""


TRIPLETS = Tables("triplets", "key_vectors", "unembedded", "forgetdb.letters(subject, relation, object, sources)")
PASSAGES = Tables("passages", "passage_vectors", "unembedded_passages", "forgetdb.letters(text, details, '', sources)")

SPREAD_BY = {"triplets": "subject_id", "passages": "document"}
"""The digest whose first digit chooses a row's segment, so that what is erased together lies together."""
DIGITS = "0123456789abcdef"


class Segment(NamedTuple):
    name: str
    number: int
    of: int
    """How many there are of its layout. Those of a smaller layout are left over from before the namespace grew."""


def by_index(column: str, value: str) -> str:
    """SQL for an equality that only the column's own index serves without a sort.

    While a load refills a table that was emptied, the planner expects one row, and takes any index of the namespace.
    """
    return f"{column} BETWEEN {value} AND {value} ORDER BY {column}"


def suffix(namespace: str) -> str:
    return hashlib.blake2b(namespace.encode(), digest_size=12).hexdigest()


def _spread(rows: Iterable[Sequence[object]], place: int, names: list[str]) -> Mapping[str, Iterable[Sequence[object]]]:
    parts = defaultdict(list)
    for row in rows:
        digits = digest.hex() if isinstance(digest := row[place], bytes) else str(digest)
        parts[names[(DIGITS.find(digits[:1]) + 1) % len(names)]].append(row)
    return parts


# Statements hold no stored text, which travels as parameters.
_parsed = lru_cache(maxsize=256)(text)


@lru_cache(maxsize=256)
def _for_the_driver(statement: str) -> str:
    return str(text(statement).compile(dialect=make_url("postgresql+psycopg://").get_dialect()()))


class Queries:
    """Statements over one namespace, which each of them names as `:namespace`."""

    def __init__(self, connection: Connection, namespace: str) -> None:
        self._connection = connection
        self.namespace = namespace

    def _run(self, statement: str, **parameters: object) -> "CursorResult[*tuple[Any, ...]]":
        return self._connection.execute(_parsed(statement), {"namespace": self.namespace, **parameters})

    @contextmanager
    def _without(self, step: Literal["sort", "bitmapscan"]) -> Iterator[None]:
        """Switches off plan steps. With no statistics the planner expects few rows, and would sort them all first."""
        # Before Postgres 18, such a step where it cannot be avoided costs so much that the query would be compiled.
        self._ddl(f"SET LOCAL enable_{step} = off; SET LOCAL jit = off")
        yield
        self._ddl(f"SET LOCAL enable_{step} TO DEFAULT")

    def _in_bulk(self, keys: Sized) -> AbstractContextManager[None]:
        """Prepares for a search with `by_index` for each of `keys`. A few are not worth two more round trips."""
        return self._without("sort") if len(keys) >= _BULK else nullcontext()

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
        with self._cursor() as cursor:
            return cursor.execute(_for_the_driver(statement), {"namespace": self.namespace, **parameters}).fetchall()

    def _ddl(self, statement: str, *literals: object) -> None:
        with self._cursor() as cursor:
            cursor.execute(sql.SQL(statement).format(*literals) if literals else statement, binary=False)

    def segments_of(self, table: str) -> list[Segment]:
        """Lists the namespace's own segments, the current layout last."""
        query = """SELECT relname FROM pg_class JOIN pg_inherits ON inhrelid = oid
                   WHERE relname > :prefix AND relname < :beyond AND inhparent = CAST(:table AS regclass)"""
        prefix = f"{table}_{suffix(self.namespace)}_"
        names = self._run(query, prefix=prefix, beyond=prefix + "z", table=f"forgetdb.{table}").scalars()
        found = (Segment(name, *map(int, name.removeprefix(prefix).split("_")[:2])) for name in names)
        return sorted(found, key=lambda segment: (segment.of, segment.number))

    def _copy(self, table: str, columns: Mapping[str, str], rows: Iterable[Sequence[object]]) -> None:
        """Copies rows into a table. `columns` has the name and type of each but the namespace."""
        if (first := next(rest := iter(rows), None)) is None:
            return
        segments = self.segments_of(table)
        names = [segment.name for segment in segments if segment.of == segments[-1].of] or [table]
        # Into one table the rows go as they are made, so that the server works meanwhile.
        rows = chain([first], rest)
        parts = _spread(rows, list(columns).index(SPREAD_BY[table]), names) if names[1:] else {names[0]: rows}
        for name, own in parts.items():
            self._copy_to(f"forgetdb.{name}", columns, own)

    def _copy_to(self, relation: str, columns: Mapping[str, str], rows: Iterable[Sequence[object]]) -> None:
        statement = f"COPY {relation} (namespace, {', '.join(columns)}) FROM STDIN (FORMAT BINARY)"
        with self._cursor() as cursor, cursor.copy(statement) as copy:
            copy.set_types(["text", *columns.values()])
            for row in rows:
                copy.write_row((self.namespace, *row))

    def _count(self, tables: Tables, *, rows: int = 0, unembedded: int = 0) -> None:
        self._run(
            f"""UPDATE forgetdb.namespaces SET {tables.text} = greatest({tables.text} + :rows, 0),
                {tables.unembedded} = greatest({tables.unembedded} + :unembedded, 0) WHERE namespace = :namespace""",
            rows=rows,
            unembedded=unembedded,
        )

    def _like_patterns(self, needles: Sequence[Sequence[str]]) -> dict[tuple[str, ...], str]:
        # Squashing drops every sign that LIKE knows.
        shapes = """SELECT '%' || string_agg(forgetdb.squash(piece), '%' ORDER BY place) || '%'
                    FROM unnest(CAST(:pieces AS text[]), CAST(:needles AS int[]))
                    WITH ORDINALITY given (piece, needle, place) GROUP BY needle ORDER BY needle"""
        distinct = list(dict.fromkeys(tuple(pieces) for pieces in needles if pieces))
        pieces = [(piece, number) for number, needle in enumerate(distinct) for piece in needle]
        found = self._run(shapes, pieces=[piece for piece, _ in pieces], needles=[n for _, n in pieces])
        return dict(zip(distinct, found.scalars(), strict=True))

    def _checksums(self, terms: Iterable[str]) -> list[int]:
        return term_checksums(self.namespace, terms)

    def _term_arrays(self, queries: Iterable[Iterable[str]]) -> list[str]:
        """Writes the queries as array literals, because the arrays differ in length."""
        return ["{" + ",".join(map(str, sums)) + "}" for terms in queries if (sums := self._checksums(terms))]
