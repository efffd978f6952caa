"""The read path. It consults no list of forgotten things: what was erased is simply not there."""

from collections.abc import Iterable, Sequence
from heapq import nlargest

import numpy as np
from rapidfuzz import fuzz
from rapidfuzz.distance import OSA

from forgetdb.models import Embedder, unit_vectors
from forgetdb.names.normalise import key_text, name_key
from forgetdb.names.terms import spelling_term
from forgetdb.names.tokens import loose_key, respells
from forgetdb.names.wordings import contrast
from forgetdb.records import NEAR_RELATION, RADIUS, Match, Retrieval, Row, Vectors
from forgetdb.store import Transaction

Query = tuple[str, str]

_CLOSE_NAME = 75
_CLOSE_NAMES_SHOWN = 5
_LETTERS_PER_TYPO = 6


class Embeddings:
    """Embeds each text once. Lives for one operation, so that no cache outlasts a forget."""

    def __init__(self, embedder: Embedder) -> None:
        self._embedder = embedder
        self._known: dict[str, Vectors] = {}

    def offer(self, text: str, vector: Vectors) -> None:
        self._known.setdefault(text, vector)

    def of(self, texts: Sequence[str]) -> Vectors:
        new = [text for text in dict.fromkeys(texts) if text not in self._known]
        self._known.update(zip(new, unit_vectors(self._embedder, new), strict=True))
        return np.array([self._known[text] for text in texts], np.float32)


class Retriever:
    """Lookups and distances within one transaction."""

    def __init__(self, transaction: Transaction, embeddings: Embeddings) -> None:
        self.transaction = transaction
        self.rows = transaction.rows
        self.names = transaction.names
        self.embeddings = embeddings

    def serve(
        self, retrieval: Retrieval, queries: Sequence[Query], threshold: float | None = None
    ) -> list[list[Match]]:
        """For each query, the rows that would be answered with: every value of the best key, oldest first."""
        if retrieval == "flat":
            return self._serve_flat(queries, RADIUS if threshold is None else threshold)
        entities: dict[str, list[Row]] = {}
        served = []
        for subject, relation in queries:
            if named := self.rows.stating(subject, relation):
                served.append([Match.of(row, 1.0) for row in named])
                continue
            if subject not in entities:
                entities[subject] = self.rows.of_entity(subject) or self._under_other_spelling(subject)
            served.append(
                self._nearest_relation(entities[subject], relation, NEAR_RELATION if threshold is None else threshold)
            )
        return served

    def search(self, texts: Sequence[str], k: int) -> list[list[Match]]:
        """The `k` nearest keys to each text, over the whole namespace."""
        nearest = self.transaction.vectors.nearest(self.embeddings.of(texts), k)
        rows = {row.id: row for row in self.rows.by_ids(id_ for found in nearest for id_, _ in found)}
        return [[Match.of(rows[id_], score) for id_, score in found if id_ in rows] for found in nearest]

    def _serve_flat(self, queries: Sequence[Query], threshold: float) -> list[list[Match]]:
        tops = [
            found[0] if found and found[0].score >= threshold else None
            for found in self.search([key_text(*query) for query in queries], 1)
        ]
        by_key: dict[str, list[Row]] = {}
        for row in self.rows.with_subjects({top.subject for top in tops if top}):
            by_key.setdefault(key_text(row.subject, row.relation), []).append(row)
        return [
            [Match.of(row, top.score) for row in by_key.get(key_text(top.subject, top.relation), ())] if top else []
            for top in tops
        ]

    def _under_other_spelling(self, subject: str) -> list[Row]:
        if self.names.referent("entity", subject).declared:
            return []
        entities = self.respellings(subject)
        return self.rows.of_entity(entities[0]) if len(entities) == 1 else []

    def respellings(self, name: str) -> list[str]:
        """The own name of each stored entity that `name` may be another spelling of."""
        query = [[spelling_term(name)]]
        stored = [row.subject for row in self.rows.with_terms(query)]
        stored += [text for alias in self.names.with_terms(query) if alias.kind == "entity" for text in alias[:2]]
        return self._own_names(text for text in dict.fromkeys(stored) if respells(name, text))

    def _own_names(self, names: Iterable[str]) -> list[str]:
        referents = self.names.referents("entity", names).values()
        return list({name_key(referent.names[0]): referent.names[0] for referent in referents}.values())

    def _nearest_relation(self, rows: Sequence[Row], relation: str, threshold: float) -> list[Match]:
        if not rows:
            return []
        referents = self.names.referents("relation", {relation, *(row.relation for row in rows)})
        asked = referents[relation].names
        own = {wording: name_key(referent.names[0]) for wording, referent in referents.items()}
        if named := [row for row in rows if own[row.relation] == own[relation]]:
            return [Match.of(row, 1.0) for row in named]
        stored = [wording for wording in dict.fromkeys(row.relation for row in rows) if not contrast(relation, wording)]
        nearness = self.relation_cosines(asked, [name for wording in stored for name in referents[wording].names])
        scores = {wording: max(nearness[name] for name in referents[wording].names) for wording in stored}
        best = max(stored, key=scores.__getitem__, default=None)
        if best is None or scores[best] < threshold:
            return []
        return [Match.of(row, scores[best]) for row in rows if own[row.relation] == own[best]]

    def relation_cosines(self, wordings: Sequence[str], others: Sequence[str]) -> dict[str, float]:
        """Each of `others`, with its greatest cosine to any of `wordings`."""
        if not others:
            return {}
        for wording, vector in self.transaction.vectors.of_wordings({*wordings, *others}).items():
            self.embeddings.offer(name_key(wording), vector)
        cosines = self.cosines([name_key(wording) for wording in wordings], [name_key(other) for other in others])
        return dict(zip(others, cosines, strict=True))

    def cosines(self, centres: Sequence[str], texts: Sequence[str]) -> list[float]:
        """Each text's greatest cosine to any centre."""
        if not centres or not texts:
            return [-1.0] * len(texts)
        vectors = self.embeddings.of([*centres, *texts])
        greatest: list[float] = (vectors[len(centres) :] @ vectors[: len(centres)].T).max(axis=1).tolist()
        return greatest

    def within(self, centres: Sequence[str], radius: float) -> dict[int, float]:
        return self.transaction.vectors.within(self.embeddings.of(centres), radius)

    def _known_names(self) -> Iterable[str]:
        yield from self.rows.distinct("subject")
        yield from (name for alias in self.names.declarations() if alias.kind == "entity" for name in alias[:2])

    def close_names(self, name: str) -> list[str]:
        """Stored names that a user who typed `name` may have meant."""
        wanted = loose_key(name)
        scored = ((fuzz.ratio(wanted, name_key(stored)), stored) for stored in self._known_names())
        close = {pair for pair in scored if pair[0] >= _CLOSE_NAME and name_key(pair[1]) != name_key(name)}
        return [stored for _, stored in nlargest(_CLOSE_NAMES_SHOWN, close)]

    def mend_typo(self, name: str) -> str:
        """The one stored name that is a slip of the keys away from an unknown `name`; otherwise `name`."""
        if self.rows.with_subjects([name], 1) or self.names.referent("entity", name).declared:
            return name
        wanted = loose_key(name)
        slips = min(len(wanted) // _LETTERS_PER_TYPO, 2)
        digits = [sign for sign in wanted if sign.isdigit()]
        near = self._own_names(
            stored
            for stored in self.close_names(name)
            if OSA.distance(wanted, loose_key(stored)) <= slips and digits == [s for s in stored if s.isdigit()]
        )
        return near[0] if len(near) == 1 else name
