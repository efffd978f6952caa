"""Queries on passages."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from datetime import datetime
from typing import Any

from sqlalchemy import Connection

from forgetdb.data.documents import Passage
from forgetdb.frozen.format1 import label_terms, value_terms
from forgetdb.frozen.format2 import owner_term
from forgetdb.postgres.content.full_checks import written_since
from forgetdb.postgres.content.queries import AFTER, IN_NAMESPACE, PASSAGES, WITH_TERMS, Queries
from forgetdb.postgres.content.vectors import VectorQueries
from forgetdb.postgres.storage.indexes import Indexes

_WRITTEN = "text, ends, numbers, details, sources, erased_labels, owners, format, runs_on"
_COLUMNS = f"id, document, {_WRITTEN}"
_TYPES = ("int8", "text", "text", "int4[]", "int4[]", "text", "text[]", "text[]", "text[]", "text", "bool", "int4[]")
_SELECT = f"SELECT {_COLUMNS} FROM forgetdb.passages WHERE namespace = :namespace"
_WITH_TERMS = f"""unnest(CAST(:arrays AS text[])) given,
    LATERAL (SELECT id FROM forgetdb.passages WHERE {WITH_TERMS} OFFSET 0) t"""
_PAGE = 500


def _passage(found: Sequence[Any]) -> Passage:
    id_, key, text, ends, numbers, details, sources, erased, owners, text_format, runs_on = found
    labels = tuple(sources), tuple(owners)
    pieces = tuple(ends), tuple(numbers)
    return Passage(id_, text, *labels, None, key, details, *pieces, tuple(erased), format=text_format, runs_on=runs_on)


class PassageRows(Queries):
    def __init__(self, connection: Connection, namespace: str, vector_schema: str) -> None:
        super().__init__(connection, namespace)
        self.indexes = Indexes(connection, namespace, vector_schema, PASSAGES)
        self.vectors = VectorQueries(connection, namespace, vector_schema, PASSAGES)

    def _fetch(self, statement: str, **parameters: object) -> list[Passage]:
        return [_passage(row) for _, row in sorted({row[0]: row for row in self._run(statement, **parameters)}.items())]

    def _joined(self, given: str, condition: str, **parameters: object) -> list[Passage]:
        each = f"{_SELECT} AND {condition} OFFSET 0"
        return self._fetch(f"SELECT t.* FROM unnest({given}) given, LATERAL ({each}) t", **parameters)

    def by_ids(self, ids: Iterable[int]) -> list[Passage]:
        return self._joined("CAST(:ids AS bigint[])", "id = given", ids=list(set(ids)))

    def of_documents(self, keys: Iterable[str]) -> list[Passage]:
        return self._joined("CAST(:keys AS text[])", "document = given AND document <> ''", keys=list(set(keys)))

    def ids_with_terms(self, queries: Iterable[Iterable[str]]) -> list[int]:
        """Finds the ids of the passages that have every term of at least one query."""
        arrays = list(set(self._term_arrays(queries)))
        return sorted(self._run(f"SELECT DISTINCT id FROM {_WITH_TERMS}", arrays=arrays).scalars())

    def containing(self, needles: Sequence[Sequence[str]]) -> list[Passage]:
        """Finds the passages whose squashed text has a needle's squashed pieces in order. Our terms play no part."""
        scope = IN_NAMESPACE if self.indexes.size.has_trigrams else "namespace = :namespace"
        return self._fetch(
            f"""SELECT {_COLUMNS} FROM forgetdb.passages
                WHERE {scope} AND {PASSAGES.letters} LIKE ANY(CAST(:like AS text[]))""",
            like=[pattern for pattern in self._like_patterns(needles).values() if pattern.strip("%")],
        )

    def after(self, last_id: int, most: int, *, unembedded: bool = False) -> list[Passage]:
        has_none = (
            "NOT EXISTS (SELECT FROM forgetdb.passage_vectors WHERE namespace = :namespace AND id = t.id OFFSET 0)"
        )
        condition = f"{has_none} AND {AFTER}" if unembedded else AFTER
        with self._without("sort"):
            return self._fetch(
                f"SELECT {_COLUMNS} FROM forgetdb.passages t WHERE {condition}", after=last_id, most=most
            )

    def stream(self) -> Iterator[Passage]:
        last_id = -1
        while page := self.after(last_id, _PAGE):
            yield from page
            last_id = page[-1].id

    def written_since(self, mark: int) -> Iterator[Passage]:
        return map(_passage, self._stream(f"{_SELECT} AND {written_since(mark, 'passages')}"))

    def exist(self) -> bool:
        return bool(self._run("SELECT 1 FROM forgetdb.passages WHERE namespace = :namespace LIMIT 1").first())

    def count(self) -> int:
        return int(self._run("SELECT count(*) FROM forgetdb.passages WHERE namespace = :namespace").scalar_one())

    def count_documents(self) -> int:
        query = "SELECT count(DISTINCT document) FROM forgetdb.passages WHERE namespace = :namespace"
        return int(self._run(query).scalar_one())

    def added_before(self, moment: datetime, ids: Iterable[int] | None = None) -> list[int]:
        query = """SELECT id FROM forgetdb.passages WHERE namespace = :namespace AND added_at < :moment
                   AND (CAST(:ids AS bigint[]) IS NULL OR id = ANY(CAST(:ids AS bigint[])))"""
        return list(self._run(query, moment=moment, ids=None if ids is None else list(ids)).scalars())

    def _values(self, passage: Passage) -> dict[str, object]:
        terms = value_terms(passage.text) | value_terms(passage.details) | set(map(owner_term, passage.owners))
        terms = terms.union(*map(label_terms, (*passage.sources, *passage.erased_labels)))
        values = ((name, getattr(passage, name)) for name in _WRITTEN.split(", "))
        written = {name: list(value) if isinstance(value, tuple) else value for name, value in values}
        return written | {"terms": self._checksums(terms)}

    def insert(self, passages: Sequence[Passage]) -> list[Passage]:
        """Returns them with their ids, which rise in this order. The caller holds the write lock."""
        next_ids = """SELECT nextval(pg_get_serial_sequence('forgetdb.passages', 'id'))
                      FROM generate_series(1, CAST(:count AS int))"""
        ids = sorted(self._run(next_ids, count=len(passages)).scalars())
        stored = [replace(passage, id=id_) for passage, id_ in zip(passages, ids, strict=True)]
        self._copy(
            "passages",
            dict(zip(f"{_COLUMNS}, terms".split(", "), _TYPES, strict=True)),
            ((passage.id, passage.key, *self._values(passage).values()) for passage in stored),
        )
        self._count(PASSAGES, rows=len(stored), unembedded=len(stored))
        return stored

    def update(self, passage: Passage) -> None:
        values = self._values(passage)
        assignments = ", ".join(f"{name} = :{name}" for name in values)
        self._run(
            f"UPDATE forgetdb.passages SET {assignments} WHERE namespace = :namespace AND id = :id",
            id=passage.id,
            **values,
        )

    def drop_vectors(self, ids: Iterable[int]) -> list[int]:
        """Returns the ids of those that had one."""
        query = """DELETE FROM forgetdb.passage_vectors
                   WHERE namespace = :namespace AND id = ANY(CAST(:ids AS bigint[])) RETURNING id"""
        dropped = list(self._run(query, ids=list(ids)).scalars())
        self._count(PASSAGES, unembedded=len(dropped))
        return dropped

    def delete(self, ids: Sequence[int]) -> None:
        self.drop_vectors(ids)
        query = "DELETE FROM forgetdb.passages WHERE namespace = :namespace AND id = ANY(CAST(:ids AS bigint[]))"
        deleted = self._run(query, ids=list(ids)).rowcount
        self._count(PASSAGES, rows=-deleted, unembedded=-deleted)
