"""Lookups, searches and distances."""

from collections.abc import Collection, Iterable, Iterator, Sequence
from heapq import nlargest
from itertools import chain

import numpy as np
from rapidfuzz import fuzz
from rapidfuzz.distance import OSA

from forgetdb.collections.graph import EntityView, Query
from forgetdb.collections.relations import kept_apart, nearest_relation
from forgetdb.data.inference import Rule
from forgetdb.data.records import Entity, Match, Retrieval, Row, Vectors
from forgetdb.frozen.format1 import key_text, loose_key, name_key, spelling_term, word_terms
from forgetdb.models import Embedder, unit_vectors
from forgetdb.postgres import Transaction
from forgetdb.postgres.storage import indexes
from forgetdb.support.thresholds import CLOSE_NAME, LETTERS_PER_TYPO, RADIUS
from forgetdb.text.identifiers import are_different_ids, bears, is_id, is_record
from forgetdb.text.inputs import MAX_NAME
from forgetdb.text.spellings import respells, word_runs

_CLOSE_NAMES_SHOWN = 5
_ROWS_PER_WORD = 2_000
_SAMPLE = 20
_TIES_READ, _TIE = 8, 1e-6
_WORDS_READ = 40
_WORDS_IN_NAME = 5


class Embeddings:
    """Embeds each text once. Lives for one operation, so that no cache outlasts a forget."""

    def __init__(self, embedder: Embedder) -> None:
        self._embedder = embedder
        self._known: dict[str, Vectors] = {}

    def __contains__(self, text: str) -> bool:
        return text in self._known

    def offer(self, text: str, vector: Vectors) -> None:
        self._known.setdefault(text, vector)

    def of(self, texts: Sequence[str]) -> Vectors:
        new = [text for text in dict.fromkeys(texts) if text not in self._known]
        self._known.update(zip(new, unit_vectors(self._embedder, new), strict=True))
        return np.array([self._known[text] for text in texts], np.float32)


class Retriever:
    """Lookups and distances within one transaction. It consults no list of forgotten things."""

    def __init__(self, transaction: Transaction, embeddings: Embeddings, entities: EntityView | None = None) -> None:
        self.transaction = transaction
        self.rows = transaction.rows
        self.names = transaction.names
        self.entities: EntityView = entities or transaction.entities
        self.embeddings = embeddings

    def serve(
        self, retrieval: Retrieval, queries: Sequence[Query], threshold: float | None = None, *, exact: bool = False
    ) -> list[list[Match]]:
        """For each query, the rows that would be answered with: every value of the best key, oldest first."""
        if retrieval == "flat":
            return self._serve_flat(queries, RADIUS if threshold is None else threshold, exact=exact)
        named = self.rows.stating(queries)
        reworded = self._serve_reworded(
            [query for query, rows in zip(queries, named, strict=True) if not rows],
            threshold,
        )
        return [[Match.of(row, 1.0) for row in rows] or next(reworded) for rows in named]

    def _serve_reworded(self, queries: Sequence[Query], threshold: float | None) -> Iterator[list[Match]]:
        subjects = list({subject for subject, _ in queries})
        own = zip(subjects, self.rows.of_entities(subjects), self._under_registered_names(subjects), strict=True)
        facts = {
            subject: sorted({*rows, *more}, key=lambda row: row.id) or self._under_other_spelling(subject)
            for subject, rows, more in own
        }
        wordings = {relation for subject, relation in queries if facts[subject]}
        wordings |= {row.relation for rows in facts.values() for row in rows}
        referents = self.names.referents("relation", wordings) if wordings else {}
        # All at once, so that a batch takes one query and one call of the embedder.
        self.relation_vectors(list({name for referent in referents.values() for name in referent.names}))
        for subject, relation in queries:
            yield nearest_relation(self, facts[subject], relation, referents, threshold)

    def search(self, texts: Sequence[str], k: int, *, exact: bool = False, thorough: bool = True) -> list[list[Match]]:
        """The `k` nearest keys to each text, over the whole namespace. A large one is `exact` only on request."""
        vectors, queries = self.transaction.vectors, self.embeddings.of(texts)
        nearest = []
        if texts and not exact and self.is_approximate:
            nearest = vectors.likely_nearest(queries, k, [_possible_names(text) for text in texts], thorough=thorough)
        if not nearest or any(len(found) < k for found in nearest):
            nearest = vectors.nearest(queries, k)
        rows = {row.id: row for row in self.rows.by_ids(id_ for found in nearest for id_, _ in found)}
        return [[Match.of(rows[id_], score) for id_, score in found if id_ in rows] for found in nearest]

    @property
    def is_approximate(self) -> bool:
        return self.transaction.indexes.size.has_graph

    @property
    def unembedded(self) -> int:
        return self.transaction.indexes.size.unembedded

    def _serve_flat(self, queries: Sequence[Query], threshold: float, *, exact: bool) -> list[list[Match]]:
        tops = [
            found[0] if found and found[0].score >= threshold else None
            for found in self.search([key_text(*query) for query in queries], 1, exact=exact)
        ]
        keys = list({(top.subject, top.relation) for top in tops if top})
        values = {
            key: [row for row in rows if key_text(row.subject, row.relation) == key_text(*key)]
            for key, rows in zip(keys, self.rows.stating(keys), strict=True)
        }
        return [
            [Match.of(row, top.score) for row in values[top.subject, top.relation]] or [top] if top else []
            for top in tops
        ]

    def _under_registered_names(self, subjects: Sequence[str]) -> list[list[Row]]:
        """For each subject that stands for one registered entity, its rows under its id and its unshared names."""
        known = self.transaction.entities.like(subjects)
        known += self.transaction.entities.like(
            text for entity in known for text in (*entity.names, *entity.identifiers)
        )

        def standing_for(text: str) -> set[Entity]:
            return {e for e in known if e.id == text} or {e for e in known if bears(e, text)}

        def rows_of(entity: Entity) -> list[Row]:
            own = [r.text for r in entity.registrations if standing_for(r.text) == {entity}]
            return [row for rows in self.rows.of_entities(own) for row in rows]

        return [rows_of(*found) if len(found := standing_for(subject)) == 1 else [] for subject in subjects]

    def _under_other_spelling(self, subject: str) -> list[Row]:
        if self.names.referent("entity", subject).declared or self.transaction.entities.like([subject]):
            return []
        entities = self.respellings(subject)
        return self.rows.of_entities(entities)[0] if len(entities) == 1 else []

    def respellings(self, name: str) -> list[str]:
        """The own name of each stored entity that `name` may be another spelling of."""
        query = [[spelling_term(name)]]
        stored = [row.subject for row in self.rows.with_terms(query)]
        stored += [text for alias in self.names.with_terms(query) if alias.kind == "entity" for text in alias[:2]]
        return self._own_names(
            text for text in dict.fromkeys(stored) if respells(name, text) and not are_different_ids(name, text)
        )

    def _own_names(self, names: Iterable[str]) -> list[str]:
        referents = self.names.referents("entity", names).values()
        return list({name_key(referent.names[0]): referent.names[0] for referent in referents}.values())

    def rules(self) -> list[Rule]:
        return self.transaction.rules.all()

    def kept_apart(self, asked: Sequence[str], wordings: Sequence[str]) -> set[str]:
        return kept_apart(self, asked, wordings) if wordings else set()

    def nearest_keys(self, texts: Sequence[str], without: Collection[int]) -> list[list[Row]]:
        """For each text, by exact distances, the rows of the nearest key that would be left `without` some rows."""
        nearest = self.transaction.vectors.nearest(self.embeddings.of(texts), _TIES_READ, without)
        tied = [[id_ for id_, score in found if score >= found[0][1] - _TIE] for found in nearest]
        rows = {row.id: row for row in self.rows.by_ids(id_ for ids in tied for id_ in ids)}
        return [[rows[id_] for id_ in ids] for ids in tied]

    def recall_keys(self, rows: Sequence[Row]) -> None:
        keys = {row.id: key_text(row.subject, row.relation) for row in rows}
        distinct = {key: id_ for id_, key in keys.items() if key not in self.embeddings}
        for ids, vectors in self.transaction.vectors.keys(list(distinct.values())):
            for id_, vector in zip(ids.tolist(), vectors, strict=True):
                self.embeddings.offer(keys[id_], vector)

    def relation_vectors(self, wordings: Sequence[str]) -> Vectors:
        keys = list(map(name_key, wordings))
        if new := {key for key in keys if key not in self.embeddings}:
            asked = [wording for wording, key in zip(wordings, keys, strict=True) if key in new]
            for wording, vector in self.transaction.vectors.of_wordings(asked).items():
                self.embeddings.offer(name_key(wording), vector)
        return self.embeddings.of(keys)

    def relation_cosines(self, wordings: Sequence[str], others: Sequence[str]) -> dict[str, float]:
        """Each of `others`, with its greatest cosine to any of `wordings`."""
        if not others:
            return {}
        return dict(zip(others, _greatest(self.relation_vectors([*wordings, *others]), len(wordings)), strict=True))

    def cosines(self, centres: Sequence[str], texts: Sequence[str]) -> list[float]:
        """Each text's greatest cosine to any centre."""
        if not centres or not texts:
            return [-1.0] * len(texts)
        return _greatest(self.embeddings.of([*centres, *texts]), len(centres))

    def within(self, centres: Sequence[str], radius: float) -> dict[int, float]:
        """Every row in the radius, with its cosine."""
        return self.transaction.vectors.within(self.embeddings.of(centres), radius)

    def some_within(self, centres: Sequence[str], radius: float) -> dict[int, float]:
        """Finds rows as `within` does, but of a large namespace only a sample, and so never a ground for erasing."""
        size = self.transaction.indexes.size
        if not centres or (size.rows - size.unembedded < indexes.LARGE and not size.has_graph):
            return self.within(centres, radius)
        if not size.has_graph:
            return {}
        vectors = self.embeddings.of(centres)
        middle = vectors.mean(axis=0, keepdims=True)
        found = self.transaction.vectors.likely_nearest(
            middle, _SAMPLE + min(len(centres), _SAMPLE), [()], thorough=False
        )[0]
        return self.transaction.vectors.within(vectors, radius, among=[id_ for id_, _ in found])

    def _known_names(self) -> Iterable[str]:
        yield from self.rows.distinct("subject")
        yield from (name for alias in self.names.declarations() if alias.kind == "entity" for name in alias[:2])

    def suggestions(self, name: str, more: Iterable[str] = ()) -> list[str]:
        """Stored names that a user who typed `name` may have meant, also among `more`.

        In a large namespace, and among the values of records, they must share a word or half of a long one.
        """
        words = [[word] for word in word_terms(name)]
        longest = max(word_terms(name), key=len)
        halves = [[longest[: len(longest) // 2 + 1]], [longest[len(longest) // 2 - 1 :]]] * (len(longest) > 5)
        rows = self.rows.with_terms(words, _ROWS_PER_WORD) + self.rows.containing(halves, _ROWS_PER_WORD)
        stored = {row.subject for row in rows} | {row.object for row in rows if is_record(row.subject)}
        stored |= {owner for row in rows for owner in row.owners}
        registered = self.transaction.entities.with_terms(words, _ROWS_PER_WORD)
        stored |= {registration.text for entity in registered for registration in entity.registrations}
        small = self.transaction.indexes.size.rows < indexes.LARGE
        return _closest(name, chain(stored, more, self._known_names() if small else ()))

    def mend_typo(self, name: str) -> str:
        """The one stored name that is a slip of the keys away from an unknown `name`; otherwise `name`."""
        if self.rows.with_subjects([name], 1) or self.names.referent("entity", name).declared:
            return name
        wanted = loose_key(name)
        slips = min(len(wanted) // LETTERS_PER_TYPO, 2)
        digits = [sign for sign in wanted if sign.isdigit()]
        near = self._own_names(
            stored
            for stored in _closest(name, self._known_names())
            if OSA.distance(wanted, loose_key(stored)) <= slips and digits == [s for s in stored if s.isdigit()]
        )
        return near[0] if len(near) == 1 else name


def _closest(name: str, stored: Iterable[str]) -> list[str]:
    wanted = loose_key(name)
    scored = ((fuzz.ratio(wanted, name_key(other)), other) for other in stored if len(other) <= MAX_NAME)
    close = {
        pair
        for pair in scored
        if pair[0] >= CLOSE_NAME and (name_key(pair[1]) != name_key(name) or (is_id(name) and pair[1] != name))
    }
    return [other for _, other in nlargest(_CLOSE_NAMES_SHOWN, close)]


def _greatest(vectors: Vectors, centres: int) -> list[float]:
    """For each vector after the first `centres`, its greatest cosine to one of those."""
    greatest: list[float] = (vectors[centres:] @ vectors[:centres].T).max(axis=1).tolist()
    return greatest


def _possible_names(text: str) -> set[str]:
    """The runs of words that may be a subject. Its rows are the likeliest answers, and the graph can miss them."""
    runs = word_runs(text.split()[:_WORDS_READ], _WORDS_IN_NAME)
    return {run.rstrip("?.,:;!").removesuffix("'s") for run in runs}
