"""Queries on embeddings. Only `likely_nearest` uses an approximate index."""

from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from uuid import UUID

import numpy as np
import numpy.typing as npt
from pgvector import Vector
from sqlalchemy import Connection

from forgetdb.data.records import Row, Vectors
from forgetdb.frozen.format1 import name_id
from forgetdb.postgres.content.queries import AFTER, IN_NAMESPACE, STREAM_BATCH, TRIPLETS, Queries, Tables
from forgetdb.postgres.storage.indexes import NO_FILLER

_NARROW_SEARCH, _WIDE_SEARCH = 40, 400
# The graph holds half-precision vectors, so a few more than asked for are ranked exactly.
_SPARE_CANDIDATES = 9
_ROWS_PER_SUBJECT = 2_000


def _decode(blobs: Sequence[bytes]) -> Vectors:
    """Decodes pgvector's binary form, which is a four-byte header and then big-endian floats."""
    return np.frombuffer(b"".join(blobs), ">f4").reshape(len(blobs), -1)[:, 1:].astype(np.float32)


def _as_text(vector: Vectors) -> str:
    """Nine digits give any float32 back exactly, and are written several times sooner than pgvector's own form."""
    return "[" + ",".join(["%.9g"] * len(vector)) % tuple(vector.tolist()) + "]"


class VectorQueries(Queries):
    def __init__(self, connection: Connection, namespace: str, vector_schema: str, tables: Tables = TRIPLETS) -> None:
        super().__init__(connection, namespace)
        self._schema, self._tables, self._table = vector_schema, tables, f"forgetdb.{tables.vectors}"

    def put_keys(self, ids: Sequence[int], vectors: Vectors) -> None:
        # Binary COPY does not check types, so the encoded vector can travel as bytes.
        rows = ((id_, Vector(vector).to_binary()) for id_, vector in zip(ids, vectors, strict=True))
        self._copy(self._tables.vectors, {"id": "int8", "embedding": "bytea"}, rows)
        self._count(self._tables, unembedded=-len(ids))

    def put_wordings(self, vectors: Mapping[str, Vectors]) -> None:
        by_id = {name_id(wording): Vector(vector).to_binary() for wording, vector in vectors.items()}
        self._copy("wording_vectors", {"id": "uuid", "embedding": "bytea"}, by_id.items())

    def of_wordings(self, wordings: Iterable[str]) -> dict[str, Vectors]:
        """The stored vectors among these wordings'."""
        ids = {wording: name_id(wording) for wording in wordings}
        query = f"""SELECT id, {self._schema}.vector_send(embedding) FROM unnest(CAST(:ids AS uuid[])) given, LATERAL (
                        SELECT * FROM forgetdb.wording_vectors WHERE namespace = :namespace AND id = given OFFSET 0
                    ) found"""
        found = dict(self._binary(query, ids=list(set(ids.values()))))
        return {wording: _decode([found[id_]])[0] for wording, id_ in ids.items() if id_ in found}

    def drop_unused_wordings(self, ids: Iterable[UUID]) -> None:
        self._run(
            """DELETE FROM forgetdb.wording_vectors w WHERE namespace = :namespace AND id = ANY(CAST(:ids AS uuid[]))
               AND NOT EXISTS (SELECT FROM forgetdb.triplets
                               WHERE namespace = :namespace AND relation_id = w.id AND relation <> '' OFFSET 0)""",
            ids=list(ids),
        )

    def missing(self, after_id: int, most: int) -> list[Row]:
        """The next rows that have no vector."""
        query = f"""SELECT id, subject, relation, object FROM forgetdb.triplets t WHERE NOT EXISTS (
                        SELECT FROM forgetdb.key_vectors WHERE namespace = :namespace AND id = t.id OFFSET 0
                    ) AND {AFTER}"""
        with self._without("sort"):
            return [Row(*row) for row in self._run(query, after=after_id, most=most)]

    def count_missing(self) -> int:
        query = f"""SELECT (SELECT count(*) FROM forgetdb.{self._tables.text} WHERE namespace = :namespace)
                        - (SELECT count(*) FROM {self._table} WHERE namespace = :namespace)"""
        return int(self._run(query).scalar_one())

    def nearest(
        self, queries: Vectors, k: int, without: Collection[int] = (), among: Sequence[int] | None = None
    ) -> list[list[tuple[int, float]]]:
        """For each query, the ids and cosines of its `k` nearest keys. The older row wins a tie."""
        if len(queries) == 1 and not without and among is None:
            found = self._run(
                f"""SELECT id, embedding OPERATOR({self._schema}.<#>)
                        (SELECT CAST(:query AS {self._schema}.vector)) AS distance
                    FROM {self._table} WHERE namespace = :namespace ORDER BY distance, id LIMIT :k""",
                query=_as_text(queries[0]),
                k=k,
            )
            return [[(id_, -distance) for id_, distance in found]]
        best_ids = np.empty((len(queries), 0), np.int64)
        best = np.empty((len(queries), 0), np.float32)
        excluded = np.fromiter(without, np.int64)
        for all_ids, keys in (self._scan() if among is None else self.keys(among)) if len(queries) else ():
            if not (staying := ~np.isin(all_ids, excluded)).any():
                continue
            ids, scores = all_ids[staying], np.hstack([best, (queries @ keys.T)[:, staying]])
            candidates = np.hstack([best_ids, np.broadcast_to(ids, (len(queries), len(ids)))])
            order = _top(scores, k)
            best, best_ids = np.take_along_axis(scores, order, 1), np.take_along_axis(candidates, order, 1)
        return [list(zip(ids.tolist(), row.tolist(), strict=True)) for ids, row in zip(best_ids, best, strict=True)]

    def likely_nearest(
        self, queries: Vectors, k: int, subjects: Sequence[Iterable[str]], *, thorough: bool
    ) -> list[list[tuple[int, float]]]:
        """Searches as `nearest` does, among what the graph proposes and the rows of each query's `subjects`.

        If `thorough`, a query that names no stored subject is searched more widely.
        """
        schema = self._schema
        half = f"{schema}.halfvec({queries.shape[1]})"
        distance = f"embedding OPERATOR({schema}.<#>) query.exact"
        # An iterative scan goes on past deleted rows, where a plain one can come back empty.
        query = f"""SELECT number, best.* FROM unnest(CAST(:queries AS text[]), CAST(:subjects AS text[]))
                    WITH ORDINALITY asked (written, subjects, number),
                LATERAL (SELECT ARRAY(
                    SELECT id FROM unnest(CAST(subjects AS uuid[])) given, LATERAL (
                        SELECT id FROM forgetdb.triplets WHERE namespace = :namespace AND subject_id = given LIMIT :most
                    ) t) AS ids OFFSET 0) named,
                LATERAL (SELECT CAST(written AS {schema}.vector) AS exact,
                    set_config('hnsw.ef_search', CASE WHEN ids = '{{}}' THEN :wide ELSE :narrow END, true),
                    set_config('hnsw.iterative_scan', 'relaxed_order', true) OFFSET 0) query,
                LATERAL (
                    (SELECT id, {distance} FROM {self._table} WHERE {IN_NAMESPACE} AND {NO_FILLER}
                     ORDER BY embedding::{half} OPERATOR({schema}.<#>) query.exact::{half} LIMIT :proposed)
                    UNION SELECT own.* FROM unnest(ids) given, LATERAL (
                        SELECT id, {distance} FROM {self._table}
                        WHERE namespace = :namespace AND id = given OFFSET 0) own
                    ORDER BY 2, 1 LIMIT :k
                ) best ORDER BY 1, 3, 2"""
        # Or the planner may read a whole segment through its graph, and sort that with the shared table's rows.
        with self._without("sort"):
            found = self._run(
                query,
                queries=list(map(_as_text, queries)),
                subjects=["{" + ",".join(name_id(name).hex for name in names) + "}" for names in subjects],
                narrow=str(max(_NARROW_SEARCH, k)),
                wide=str(max(_WIDE_SEARCH if thorough else _NARROW_SEARCH, k)),
                proposed=k + _SPARE_CANDIDATES,
                most=_ROWS_PER_SUBJECT,
                k=k,
            )
        nearest: list[list[tuple[int, float]]] = [[] for _ in queries]
        for number, id_, negated in found:
            nearest[number - 1].append((id_, -negated))
        return nearest

    def within(self, centres: Vectors, radius: float, among: Sequence[int] | None = None) -> dict[int, float]:
        """Every key whose cosine to some centre is at least `radius`, with that cosine."""
        found: dict[int, float] = {}
        for ids, keys in (self._scan() if among is None else self.keys(among)) if len(centres) else ():
            scores = (keys @ centres.T).max(axis=1)
            inside = scores >= radius
            found.update(zip(ids[inside].tolist(), scores[inside].tolist(), strict=True))
        return found

    def keys(self, ids: Sequence[int]) -> Iterator[tuple[npt.NDArray[np.int64], Vectors]]:
        query = f"""SELECT id, {self._schema}.vector_send(embedding)
                    FROM unnest(CAST(:ids AS bigint[])) given, LATERAL (
                        SELECT * FROM {self._table} WHERE namespace = :namespace AND id = given OFFSET 0
                    ) found"""
        for start in range(0, len(ids), STREAM_BATCH):
            if found := self._binary(query, ids=list(ids[start : start + STREAM_BATCH])):
                yield np.array([id_ for id_, _ in found], np.int64), _decode([blob for _, blob in found])

    def _scan(self) -> Iterator[tuple[npt.NDArray[np.int64], Vectors]]:
        """All keys in batches: one pass serves any number of queries, where SQL would take a pass for each."""
        query = f"SELECT id, {self._schema}.vector_send(embedding) FROM {self._table} WHERE {AFTER}"
        last = -1
        with self._without("sort"):
            while batch := self._binary(query, after=last, most=STREAM_BATCH):
                ids, blobs = zip(*batch, strict=True)
                yield np.array(ids, np.int64), _decode(blobs)
                last = ids[-1]


def _top(scores: Vectors, k: int) -> npt.NDArray[np.intp]:
    """The columns of each row's `k` highest scores, the earlier first among equals."""
    remaining, columns = scores.copy(), []
    for _ in range(min(k, scores.shape[1])):
        columns.append(remaining.argmax(axis=1))
        remaining[np.arange(len(scores)), columns[-1]] = -np.inf
    return np.stack(columns, axis=1)
