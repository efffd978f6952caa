"""Passages as a collection. Its records are sentences, so that a forget can cut one and leave the next."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from datetime import datetime
from itertools import accumulate, pairwise

import numpy as np

from forgetdb.collections.actions import Action, Delete, Redact, Unlabel, left_of
from forgetdb.collections.labels import relabelled
from forgetdb.collections.protocol import Collection
from forgetdb.collections.retriever import Embeddings
from forgetdb.documents import Passage
from forgetdb.frozen.format1 import Digest
from forgetdb.postgres.passage_rows import PassageRows
from forgetdb.postgres.transaction import PASSAGE_TABLES
from forgetdb.records import Record, Ref, TextRecord, Vectors
from forgetdb.text.splitting import after_cuts, split
from forgetdb.thresholds import SAME_VECTOR

NAME = "passages"
_RETRIEVED = 5


def passage_of(ref: Ref) -> int | None:
    name, _, key = str(ref).partition(":")
    number = key.partition(".")[0]
    return int(number) if name == NAME and number.isdecimal() else None


def _pieces(passage: Passage) -> dict[int, str]:
    """Its sentences by their numbers. Text that was changed by SQL is split anew."""
    if passage.ends[-1:] != (len(passage.text),) or len(passage.ends) != len(passage.numbers):
        return dict(enumerate(split(passage.text), 1))
    spans = pairwise((0, *passage.ends))
    return {number: passage.text[start:end] for number, (start, end) in zip(passage.numbers, spans, strict=True)}


def with_pieces(passage: Passage, pieces: dict[int, str]) -> Passage:
    ends = tuple(accumulate(map(len, pieces.values())))
    return replace(passage, text="".join(pieces.values()), ends=ends, numbers=tuple(pieces))


def as_record(passage: Passage, key: str, piece: str, *, is_details: bool = False) -> TextRecord:
    return TextRecord(
        f"{NAME}:{key}",
        piece.strip(),
        passage.sources,
        owners=passage.owners,
        erased_labels=passage.erased_labels,
        document=passage.key,
        after=piece[len(piece.rstrip()) :],
        is_details=is_details,
    )


def records_of(passages: Iterable[Passage]) -> Iterator[TextRecord]:
    """Number 0 is the caller's id and metadata, which may name someone as well as the text may."""
    for passage in passages:
        for number, piece in ({0: passage.details} | _pieces(passage)).items():
            if piece.strip():
                yield as_record(passage, f"{passage.id}.{number}", piece, is_details=not number)


class Passages(Collection):
    name = NAME
    tables = PASSAGE_TABLES

    def __init__(self, rows: PassageRows, embeddings: Embeddings, digest: Digest) -> None:
        self._rows, self._embeddings, self._digest = rows, embeddings, digest
        self._exist = False

    def _any(self) -> bool:
        """Asked first, so that a namespace of triplets pays for no search here."""
        self._exist = self._exist or self._rows.exist()
        return self._exist

    def _holding(self, refs: Iterable[Ref]) -> list[Passage]:
        return self._rows.by_ids(id_ for ref in refs if (id_ := passage_of(ref)) is not None)

    def scan(self) -> Iterator[TextRecord]:
        return records_of(self._rows.stream())

    def get(self, refs: Iterable[Ref]) -> list[TextRecord]:
        wanted = set(refs)
        return [record for record in records_of(self._holding(wanted)) if record.id in wanted]

    def candidates(self, queries: Iterable[Iterable[str]]) -> list[TextRecord]:
        return list(records_of(self._rows.by_ids(self._rows.ids_with_terms(queries)))) if self._any() else []

    def containing(self, needles: Sequence[Sequence[str]]) -> list[TextRecord]:
        return list(records_of(self._rows.containing(needles))) if self._any() else []

    def document(self, source: str) -> list[Record]:
        return []  # `texts` gives these whole, with or without a source

    def texts(self, records: Sequence[TextRecord]) -> Iterator[TextRecord]:
        passages = self._rows.of_documents(record.document for record in records)
        return (record for record in records_of(passages) if not record.is_details)

    def stored_before(self, moment: datetime, refs: Iterable[Ref]) -> set[Ref]:
        asked = list(refs)
        older = set(self._rows.added_before(moment, filter(None, map(passage_of, asked))))
        return {ref for ref in asked if passage_of(ref) in older}

    def apply(self, actions: Sequence[Action]) -> None:
        by_passage: dict[int | None, dict[Ref, Action]] = defaultdict(dict)
        for action in actions:
            by_passage[passage_of(action.record.id)][action.record.id] = action
        before = self._holding(action.record.id for action in actions)
        changed = [(passage, self._changed(passage, by_passage[passage.id])) for passage in before]
        self._rows.delete([passage.id for _, passage in changed if not passage.text.strip()])
        staying = [(old, new) for old, new in changed if new.text.strip()]
        for _, passage in staying:
            self._rows.update(passage)
        had_vectors = set(self._rows.drop_vectors(new.id for old, new in staying if new.text != old.text))
        self.embed([passage for _, passage in staying if passage.id in had_vectors])

    def _changed(self, passage: Passage, actions: dict[Ref, Action]) -> Passage:
        pieces = _pieces(passage)
        on = {number: actions.get(f"{NAME}:{passage.id}.{number}") for number in (0, *pieces)}
        left = after_cuts(list(pieces.values()), [left_of(piece, on[number]) for number, piece in pieces.items()])
        # What is left of a redacted sentence is a new record, so that the old one's id is gone.
        numbers = (number + max(pieces) * isinstance(on[number], Redact) for number in pieces)
        passage = with_pieces(passage, {number: text for number, text in zip(numbers, left, strict=True) if text})
        labels = as_record(passage, "", "")
        for action in actions.values():
            labels = relabelled(labels, action, self._digest) if isinstance(action, Unlabel) else labels
        details = "" if isinstance(on[0], Delete | Redact) else passage.details
        return replace(
            passage, details=details, sources=labels.sources, owners=labels.owners, erased_labels=labels.erased_labels
        )

    def embed(self, passages: Sequence[Passage]) -> None:
        if passages:
            vectors = self._embeddings.of([passage.text for passage in passages])
            self._rows.vectors.put_keys([passage.id for passage in passages], vectors)

    def search(
        self, questions: Sequence[str], k: int, *, exact: bool = False, thorough: bool = True
    ) -> list[list[Passage]]:
        queries, vectors = self._embeddings.of(questions), self._rows.vectors
        if self._rows.indexes.size.has_graph and not exact:
            return self._scored(vectors.likely_nearest(queries, k, [()] * len(queries), thorough=thorough))
        return self._scored(vectors.nearest(queries, k))

    def search_among(self, ids: Sequence[int], questions: Sequence[str], k: int) -> list[list[Passage]]:
        return self._scored(self._rows.vectors.nearest(self._embeddings.of(questions), k, among=ids))

    def _scored(self, nearest: Sequence[Sequence[tuple[int, float]]]) -> list[list[Passage]]:
        stored = {passage.id: passage for passage in self._rows.by_ids(id_ for each in nearest for id_, _ in each)}
        return [
            [replace(stored[id_], score=min(score, 1.0)) for id_, score in each if id_ in stored] for each in nearest
        ]

    def probe(self, question: str) -> list[TextRecord]:
        return list(records_of(self.search([question], _RETRIEVED, thorough=False)[0])) if self._any() else []

    def probe_for(self, records: Sequence[TextRecord]) -> list[list[Record]]:
        """In the whole namespace; and within the records' documents, as a search with a filter would."""
        questions = [record.text for record in records]
        ids = [passage.id for passage in self._rows.of_documents(record.document for record in records)]
        routes = zip(
            self.search(questions, _RETRIEVED, thorough=False),
            self.search_among(ids, questions, _RETRIEVED),
            strict=True,
        )
        return [list(records_of({p.id: p for p in (*filtered, *anywhere)}.values())) for anywhere, filtered in routes]

    def make_findable(self, refs: Iterable[Ref]) -> None:
        passages = self._holding(refs)
        stored = self._vectors(passages)
        self.embed([passage for passage in passages if passage.id not in stored])

    def stale(self, refs: Iterable[Ref]) -> list[str]:
        passages = self._holding(refs)
        stored = self._vectors(passages)
        embedded = [passage for passage in passages if passage.id in stored]
        fresh = self._embeddings.of([passage.text for passage in embedded])
        cosines = (
            (passage, np.dot(stored[passage.id], vector)) for passage, vector in zip(embedded, fresh, strict=True)
        )
        return [f"{NAME}:{passage.id}" for passage, cosine in cosines if cosine < SAME_VECTOR]

    def _vectors(self, passages: Sequence[Passage]) -> dict[int, Vectors]:
        found = self._rows.vectors.keys([passage.id for passage in passages])
        return {int(id_): vector for ids, vectors in found for id_, vector in zip(ids, vectors, strict=True)}
