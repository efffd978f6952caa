"""Queries on triplets. Every search here is exact."""

import hashlib
from collections.abc import Iterable, Iterator, Sequence
from datetime import datetime
from typing import Any
from uuid import UUID

from forgetdb.names.normalise import name_id
from forgetdb.names.terms import row_terms
from forgetdb.records import Counts, Incoming, Row, Triplet
from forgetdb.store.queries import AFTER, STREAM_BATCH, Queries

_COLUMNS = "t.id, t.subject, t.relation, t.object, t.sources"
_SELECT = f"SELECT {_COLUMNS} FROM forgetdb.triplets t WHERE t.namespace = :namespace"


def _pointing_with(kind: str, parameter: str) -> str:
    """SQL for the ids of a name and of every other name that points where it does."""
    names = f"forgetdb.names WHERE namespace = :namespace AND kind = '{kind}'"
    referent = f"SELECT referent FROM {names} AND id = :{parameter}"
    return f"ARRAY(SELECT id FROM {names} AND referent = ({referent}) UNION SELECT :{parameter})"


def _row(found: Sequence[Any]) -> Row:
    return Row(found[0], found[1], found[2], found[3], tuple(found[4]))


def _digest(triplet: Triplet) -> UUID:
    return UUID(bytes=hashlib.blake2b("\0".join(triplet).encode(), digest_size=16).digest())


def _ids(names: Iterable[str]) -> list[UUID]:
    return list(set(map(name_id, names)))


class Rows(Queries):
    def _fetch(self, statement: str, **parameters: object) -> list[Row]:
        # Sorted here: ORDER BY id tempts the planner, which has no statistics on content, to walk the whole key.
        return [_row(found) for _, found in sorted({row[0]: row for row in self._run(statement, **parameters)}.items())]

    def _joined(self, given: str, condition: str, most: int | None = None, **parameters: object) -> list[Row]:
        """One index search for each element of the array `given`. OFFSET keeps the planner from merging them."""
        each = f"{_SELECT} AND {condition} LIMIT :most OFFSET 0"
        return self._fetch(f"SELECT t.* FROM unnest({given}) given, LATERAL ({each}) t", most=most, **parameters)

    def by_ids(self, ids: Iterable[int]) -> list[Row]:
        return self._joined("CAST(:ids AS bigint[])", "t.id = given", ids=list(ids))

    def with_subjects(self, names: Iterable[str], most: int | None = None) -> list[Row]:
        """Rows under these very names; at most `most` for each."""
        return self._joined("CAST(:ids AS uuid[])", "t.subject_id = given", most, ids=_ids(names))

    def with_objects(self, names: Iterable[str], most: int | None = None) -> list[Row]:
        return self._joined("CAST(:ids AS uuid[])", "t.object_id = given", most, ids=_ids(names))

    def with_terms(self, queries: Iterable[Iterable[str]], most: int | None = None) -> list[Row]:
        """Rows that have every term of at least one query."""
        return self._fetch(
            f"""SELECT {_COLUMNS} FROM unnest(CAST(:arrays AS text[])) given, LATERAL (
                    SELECT * FROM (SELECT * FROM forgetdb.triplets WHERE terms @> CAST(given AS int[]) OFFSET 0) found
                    WHERE namespace = :namespace LIMIT :most
                ) t""",
            arrays=self._term_arrays(queries),
            most=most,
        )

    def of_entity(self, subject: str) -> list[Row]:
        """The entity's facts, under all of its names."""
        return self._joined(_pointing_with("entity", "subject"), "t.subject_id = given", subject=name_id(subject))

    def stating(self, subject: str, relation: str) -> list[Row]:
        """The values of one relation of one entity, under all names of both."""
        # The relation is tested as text, so that its index, which may list most of the store, is not used.
        return self._joined(
            _pointing_with("entity", "subject"),
            f"t.subject_id = given AND t.relation_id::text = ANY({_pointing_with('relation', 'relation')}::text[])",
            subject=name_id(subject),
            relation=name_id(relation),
        )

    def containing(self, needles: Iterable[str]) -> list[Row]:
        """Rows whose squashed text contains a squashed needle. Reads the text itself and trusts no index."""
        return self._fetch(
            f"""{_SELECT} AND (ARRAY[t.subject, t.object] || t.sources && CAST(:needles AS text[])
                OR forgetdb.squash(t.subject || t.relation || t.object || array_to_string(t.sources, ''))
                LIKE ANY (ARRAY(SELECT '%' || forgetdb.squash(needle) || '%'
                                FROM unnest(CAST(:needles AS text[])) needle WHERE forgetdb.squash(needle) <> '')))""",
            needles=list(needles),
        )

    def after(self, last_id: int, most: int) -> list[Row]:
        return self._fetch(f"SELECT {_COLUMNS} FROM forgetdb.triplets t WHERE {AFTER}", after=last_id, most=most)

    def stream(self) -> Iterator[Row]:
        last_id = -1
        while page := self.after(last_id, STREAM_BATCH):
            yield from page
            last_id = page[-1].id

    def distinct(self, field: str) -> Iterator[str]:
        column = Triplet._fields[Triplet._fields.index(field)]
        query = f'SELECT DISTINCT {column} COLLATE "C" FROM forgetdb.triplets WHERE namespace = :namespace ORDER BY 1'
        return (found[0] for found in self._stream(query))

    def subjects(self) -> list[str]:
        """One spelling of each subject, oldest first."""
        query = """SELECT subject FROM (
                       SELECT DISTINCT ON (subject_id) subject, id FROM forgetdb.triplets
                       WHERE namespace = :namespace ORDER BY subject_id, id
                   ) firsts ORDER BY id"""
        return list(self._run(query).scalars())

    def added_before(self, moment: datetime, ids: Iterable[int] | None = None) -> list[int]:
        query = """SELECT id FROM forgetdb.triplets WHERE namespace = :namespace AND added_at < :moment
                   AND (CAST(:ids AS bigint[]) IS NULL OR id = ANY(CAST(:ids AS bigint[])))"""
        return list(self._run(query, moment=moment, ids=None if ids is None else list(ids)).scalars())

    def count(self, most: int | None = None) -> int:
        query = "SELECT count(*) FROM (SELECT FROM forgetdb.triplets WHERE namespace = :namespace LIMIT :most) t"
        return int(self._run(query, most=most).scalar_one())

    def last_id(self) -> int:
        query = "SELECT coalesce(max(id), 0) FROM forgetdb.triplets WHERE namespace = :namespace"
        return int(self._run(query).scalar_one())

    def insert(self, batch: Sequence[Incoming], counts: Counts) -> None:
        """Store new triplets, and add new sources to known ones. The caller holds the write lock."""
        sources: dict[Triplet, dict[str, None]] = {}
        for triplet, source in batch:
            sources.setdefault(triplet, {})[source] = None
        digests = {triplet: _digest(triplet) for triplet in sources}
        for row in self._joined("CAST(:digests AS uuid[])", "t.digest = given", digests=list(digests.values())):
            if extra := [source for source in sources.pop(row.triplet, ()) if source not in row.sources]:
                self.set_sources(row, [*row.sources, *extra])
        self._copy(
            "triplets (namespace, subject, relation, object, sources, digest,"
            " subject_id, relation_id, object_id, terms)",
            ["text", "text", "text", "text[]", "uuid", "uuid", "uuid", "uuid", "int4[]"],
            (
                (
                    *triplet,
                    list(labels),
                    digests[triplet],
                    *map(name_id, triplet),
                    self._terms(triplet, labels),
                )
                for triplet, labels in sources.items()
            ),
        )
        counts.added += len(sources)
        counts.duplicate += len(batch) - len(sources)

    def _terms(self, triplet: Triplet, sources: Iterable[str]) -> list[int]:
        return self._checksums(row_terms(*triplet, sources))

    def set_sources(self, row: Row, sources: Sequence[str]) -> None:
        self._run(
            "UPDATE forgetdb.triplets SET sources = :sources, terms = :terms WHERE namespace = :namespace AND id = :id",
            id=row.id,
            sources=list(sources),
            terms=self._terms(row.triplet, sources),
        )

    def delete(self, ids: Iterable[int]) -> list[UUID]:
        """Returns the ids of the wordings that the rows used."""
        query = """DELETE FROM forgetdb.triplets WHERE namespace = :namespace AND id = ANY(CAST(:ids AS bigint[]))
                   RETURNING relation_id"""
        return list(set(self._run(query, ids=list(ids)).scalars()))
