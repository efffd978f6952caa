"""Queries on triplets. Every search here is exact."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import nullcontext
from dataclasses import replace
from datetime import datetime
from operator import itemgetter
from typing import Any
from uuid import UUID

from sqlalchemy import Connection

from forgetdb.data.records import NO_SOURCE, Counts, Row, Triplet, as_tuple, hidden_sources
from forgetdb.frozen.format1 import name_id, row_digest
from forgetdb.postgres.content.full_checks import written_since
from forgetdb.postgres.content.queries import AFTER, IN_NAMESPACE, STREAM_BATCH, TRIPLETS, WITH_TERMS, Queries, by_index
from forgetdb.postgres.content.triplet_columns import WRITTEN, Columns
from forgetdb.postgres.storage.indexes import Indexes
from forgetdb.text.identifiers import are_different_ids

# The driver takes longer over an array than over the rest of a row, so the usual ones come as nulls.
COLUMNS = """t.id, t.subject, t.relation, t.object, nullif(t.sources, '{""}') AS sources,
    nullif(t.erased_labels, '{}') AS erased_labels, nullif(t.owners, '{}') AS owners"""
_SELECT = f"SELECT {COLUMNS} FROM forgetdb.triplets t WHERE t.namespace = :namespace"


def _pointing_with(kind: str, name: str) -> str:
    """SQL for the id `name` and that of every other name that points where it does."""
    names = f"forgetdb.names WHERE namespace = :namespace AND kind = '{kind}'"
    referent = f"SELECT referent FROM {names} AND id = {name}"
    return f"(SELECT id FROM {names} AND referent = ({referent}) UNION SELECT {name})"


# A registered id is exact, though the digests that find it are not.
_NOT_ANOTHER_ID = """(t.subject = asked.written OR t.subject_id <> asked.entity OR NOT EXISTS (
    SELECT FROM forgetdb.registrations WHERE namespace = :namespace AND key = asked.entity AND kind = 'id'
    AND text IN (t.subject, asked.written) OFFSET 0))"""


def as_row(found: Sequence[Any]) -> Row:
    id_, subject, relation, object_, sources, erased, owners = found[:7]
    sources = (NO_SOURCE,) if sources is None else tuple(sources)
    return Row(id_, subject, relation, object_, sources, erased_labels=tuple(erased or ()), owners=tuple(owners or ()))


def _labels(row: Row) -> dict[str, list[str]]:
    return {"sources": list(row.sources), "erased_labels": list(row.erased_labels), "owners": list(row.owners)}


def _merged(row: Row, again: Row) -> Row:
    erased = tuple(dict.fromkeys((*hidden_sources(row), *hidden_sources(again))))
    sources, owners = tuple(dict.fromkeys(row.sources + again.sources)), tuple(dict.fromkeys(row.owners + again.owners))
    return replace(row, sources=sources, erased_labels=erased, owners=owners)


def _ids(names: Iterable[str]) -> list[UUID]:
    return list(set(map(name_id, names)))


class Rows(Queries):
    def __init__(self, connection: Connection, namespace: str, indexes: Indexes) -> None:
        super().__init__(connection, namespace)
        self._indexes = indexes

    def _fetch(self, statement: str, **parameters: object) -> list[Row]:
        # Sorted here: ORDER BY id tempts the planner, which has no statistics on content, to walk the whole key.
        found = {row[0]: row for row in self._run(statement, **parameters).all()}
        return [as_row(found[id_]) for id_ in sorted(found)]

    def _joined(self, given: str, condition: str, most: int | None = None, **parameters: object) -> list[Row]:
        """One index search for each element of the array `given`. OFFSET keeps the planner from merging them."""
        if not any(parameters.values()):
            return []
        each = f"{_SELECT} AND {condition} LIMIT :most OFFSET 0"
        return self._fetch(f"SELECT t.* FROM unnest({given}) given, LATERAL ({each}) t", most=most, **parameters)

    def by_ids(self, ids: Iterable[int]) -> list[Row]:
        return self._joined("CAST(:ids AS bigint[])", "t.id = given", ids=list(ids))

    def with_subjects(self, names: Iterable[str], most: int | None = None) -> list[Row]:
        """Rows under these very names; at most `most` for each."""
        return self._joined("CAST(:ids AS uuid[])", "t.subject_id = given", most, ids=_ids(names))

    def with_objects(self, names: Iterable[str], most: int | None = None) -> list[Row]:
        ids = _ids(names)
        with self._without("bitmapscan") if ids and most else nullcontext():
            return self._joined("CAST(:ids AS uuid[])", "t.object_id = given", most, ids=ids)

    def with_relations(self, wordings: Iterable[str], most: int | None = None) -> list[Row]:
        return self._joined(
            "CAST(:ids AS uuid[])", "t.relation_id = given AND relation <> ''", most, ids=_ids(wordings)
        )

    def with_terms(self, queries: Iterable[Iterable[str]], most: int | None = None) -> list[Row]:
        """Rows that have every term of at least one query."""
        if not (arrays := self._term_arrays(queries)):
            return []
        return self._fetch(
            f"""SELECT {COLUMNS} FROM unnest(CAST(:arrays AS text[])) given, LATERAL (
                    SELECT * FROM (SELECT * FROM forgetdb.triplets WHERE {WITH_TERMS} OFFSET 0) found LIMIT :most
                ) t""",
            arrays=arrays,
            most=most,
        )

    def _for_each(self, statement: str, asked: Sequence[str], **parameters: object) -> list[list[Row]]:
        """The rows of a statement whose last column numbers, from 1, the subject that each was found for."""
        answers: list[list[Row]] = [[] for _ in asked]
        parameters |= {"subjects": list(map(name_id, asked)), "written": list(asked)}
        for found in sorted(self._run(statement, **parameters), key=itemgetter(0)) if asked else ():
            if not are_different_ids(asked[found[-1] - 1], found[1]):
                answers[found[-1] - 1].append(as_row(found))
        return answers

    def of_entities(self, subjects: Sequence[str]) -> list[list[Row]]:
        """Each entity's facts, under all of its names."""
        return self._for_each(
            f"""SELECT t.*, number FROM unnest(CAST(:subjects AS uuid[]), CAST(:written AS text[]))
                    WITH ORDINALITY asked (entity, written, number),
                LATERAL {_pointing_with("entity", "asked.entity")} s,
                LATERAL ({_SELECT} AND t.subject_id = s.id AND {_NOT_ANOTHER_ID} OFFSET 0) t""",
            subjects,
        )

    def stating(self, keys: Sequence[tuple[str, str]]) -> list[list[Row]]:
        """For each subject and relation, the values under all names of both."""
        return self._for_each(
            f"""SELECT t.*, number FROM
                unnest(CAST(:subjects AS uuid[]), CAST(:written AS text[]), CAST(:relations AS uuid[]))
                    WITH ORDINALITY asked (entity, written, wording, number),
                LATERAL {_pointing_with("entity", "asked.entity")} s,
                LATERAL {_pointing_with("relation", "asked.wording")} r,
                LATERAL ({_SELECT} AND t.subject_id = s.id AND t.relation_id = r.id
                         AND {_NOT_ANOTHER_ID} OFFSET 0) t""",
            [subject for subject, _ in keys],
            relations=[name_id(relation) for _, relation in keys],
        )

    def containing(self, needles: Sequence[Sequence[str]], most: int | None = None) -> list[Row]:
        """Rows whose squashed text has the squashed pieces of a needle, in order.

        This goes by the text itself, or by an exact index that Postgres derives from it, and not by our terms.
        """
        patterns = self._like_patterns(needles)
        indexed = self._indexes.size.has_trigrams
        scope = IN_NAMESPACE if indexed else "namespace = :namespace"
        found = self._fetch(
            f"""SELECT {COLUMNS} FROM forgetdb.triplets t
                WHERE {scope} AND {TRIPLETS.letters} LIKE ANY(CAST(:like AS text[]))
                LIMIT (SELECT CAST(:most AS bigint))""",
            most=most,
            like=[pattern for pattern in patterns.values() if pattern.strip("%")],
        )
        if signs := [" ".join(pieces) for pieces, pattern in patterns.items() if not pattern.strip("%")]:
            whole = "ARRAY[t.subject, t.object] || t.sources && CAST(:signs AS text[])"
            found += self._fetch(f"{_SELECT} AND {whole}", signs=signs)
        return found

    def after(self, last_id: int, most: int) -> list[Row]:
        with self._without("sort"):
            return self._fetch(f"SELECT {COLUMNS} FROM forgetdb.triplets t WHERE {AFTER}", after=last_id, most=most)

    def stream(self) -> Iterator[Row]:
        last_id = -1
        while page := self.after(last_id, STREAM_BATCH):
            yield from page
            last_id = page[-1].id

    def written_since(self, mark: int) -> Iterator[Row]:
        return map(as_row, self._stream(f"{_SELECT} AND {written_since(mark)}"))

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

    def any_owned(self) -> bool:
        return bool(self._run(f"{_SELECT} AND owners <> '{{}}' LIMIT 1").first())

    def last_id(self) -> int:
        query = "SELECT id FROM forgetdb.triplets WHERE namespace = :namespace ORDER BY id DESC LIMIT 1"
        with self._without("sort"):
            return int(self._run(query).scalar() or 0)

    def stored(self, rows: Iterable[Row]) -> dict[Triplet, Row]:
        """Reads those of these triplets that are stored, as they are stored."""
        digests = list({row_digest(row.triplet) for row in rows})
        with self._in_bulk(digests):
            found = self._joined("CAST(:digests AS uuid[])", by_index("t.digest", "given"), digests=digests)
        return {row.triplet: row for row in found}

    def insert(self, batch: Sequence[Row], counts: Counts) -> None:
        """Store new triplets, and add new sources to known ones. The caller holds the write lock."""
        new: dict[Triplet, Row] = {}
        for row in batch:
            new[row.triplet] = _merged(new[row.triplet], row) if row.triplet in new else row
        for triplet, known in self.stored(new.values()).items():
            merged = _merged(known, new.pop(triplet))
            if _labels(merged) != _labels(known):
                self.set_labels(merged)
        self._copy("triplets", WRITTEN, Columns(self.namespace)(map(as_tuple, new.values())))
        self._count(TRIPLETS, rows=len(new), unembedded=len(new))
        counts.added += len(new)
        counts.duplicate += len(batch) - len(new)

    def set_labels(self, row: Row) -> None:
        self._run(
            """UPDATE forgetdb.triplets SET sources = :sources, erased_labels = :erased_labels, owners = :owners,
               terms = :terms WHERE namespace = :namespace AND id = :id""",
            id=row.id,
            terms=Columns(self.namespace).terms(row),
            **_labels(row),
        )

    def delete(self, ids: Iterable[int]) -> list[UUID]:
        """Returns the ids of the wordings that the rows used."""
        among = "namespace = :namespace AND id = ANY(CAST(:ids AS bigint[]))"
        ids = list(ids)
        vectors = self._run(f"DELETE FROM forgetdb.key_vectors WHERE {among}", ids=ids).rowcount
        wordings = (
            self._run(f"DELETE FROM forgetdb.triplets WHERE {among} RETURNING relation_id", ids=ids).scalars().all()
        )
        self._count(TRIPLETS, rows=-len(wordings), unembedded=vectors - len(wordings))
        return list(set(wordings))
