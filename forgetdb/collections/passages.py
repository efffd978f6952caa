"""Passages as a collection. Its records are sentences, so that a forget can cut one and leave the next."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from datetime import datetime
from itertools import accumulate, groupby, islice, pairwise

import numpy as np

from forgetdb.collections.actions import Action, Delete, Redact, Unlabel, cuts_of
from forgetdb.collections.labels import relabelled
from forgetdb.collections.protocol import Collection
from forgetdb.collections.retriever import Embeddings
from forgetdb.data.documents import Passage
from forgetdb.data.records import Record, Ref, TextRecord, Vectors
from forgetdb.frozen.format1 import Digest
from forgetdb.postgres.content.passages import PassageRows
from forgetdb.postgres.transaction import PASSAGE_TABLES
from forgetdb.structure.pieces import is_syntax, split, worded
from forgetdb.structure.remainder import remainder
from forgetdb.support.thresholds import SAME_VECTOR
from forgetdb.text.splitting import PASSAGE_COST, cost

NAME = "passages"
_RETRIEVED = 5


def passage_of(ref: Ref) -> int | None:
    name, _, key = str(ref).partition(":")
    number = key.partition(".")[0]
    return int(number) if name == NAME and number.isdecimal() else None


def _pieces(passage: Passage) -> dict[int, str]:
    """Gives a passage's sentences by their numbers. Text that was changed by SQL is split anew."""
    if passage.ends[-1:] != (len(passage.text),) or len(passage.ends) != len(passage.numbers):
        return {number: piece.text for number, piece in enumerate(split(passage.text), 1)}
    spans = pairwise((0, *passage.ends))
    return {number: passage.text[start:end] for number, (start, end) in zip(passage.numbers, spans, strict=True)}


def with_pieces(passage: Passage, pieces: dict[int, str]) -> Passage:
    ends = tuple(accumulate(map(len, pieces.values())))
    return replace(passage, text="".join(pieces.values()), ends=ends, numbers=tuple(pieces))


def as_record(passage: Passage, key: str, text: str, *, is_details: bool = False) -> TextRecord:
    return TextRecord(
        f"{NAME}:{key}",
        text.strip(),
        passage.sources,
        owners=passage.owners,
        erased_labels=passage.erased_labels,
        document=passage.key,
        format=passage.format,
        is_details=is_details,
    )


def sentences_of(passage: Passage, key: str, pieces: Mapping[int, str]) -> dict[int, TextRecord]:
    """Makes a record of each piece that has words, under the piece's number."""
    numbers, texts = list(pieces), list(pieces.values())
    return {
        numbers[n]: replace(as_record(passage, f"{key}.{numbers[n]}", texts[n]), before=before, after=after)
        for n, before, after in worded(texts)
    }


def records_of(passages: Iterable[Passage]) -> Iterator[TextRecord]:
    """Turns passages into records. Number 0 is the caller's id and metadata, which may name someone too."""
    for passage in passages:
        if passage.details.strip():
            yield as_record(passage, f"{passage.id}.0", passage.details, is_details=True)
        yield from sentences_of(passage, str(passage.id), _pieces(passage)).values()


def _by_document(passages: Iterable[Passage]) -> Iterator[list[Passage]]:
    in_order = sorted(passages, key=lambda passage: (passage.key, passage.id))
    return (list(own) for _, own in groupby(in_order, key=lambda passage: passage.key or passage.id))


def _joint(passage: Passage) -> str:
    """Gives what is read after a passage. Text that was appended begins a line, even without a break."""
    # Earlier releases did not record this, and broke a line only where a passage was full.
    goes_on = passage.runs_on or passage.text[-1:].isspace() or cost(passage.text) >= PASSAGE_COST
    return "" if goes_on else "\n"


def _with_syntax_passed_on(passages: Sequence[Passage]) -> list[Passage]:
    """Moves the comma or bracket that is all that is left of a passage to the one before, or else the one after."""
    result, holder, waiting = list(passages), None, ""
    for place, passage in enumerate(passages):
        if all(map(is_syntax, (pieces := _pieces(passage)).values())):
            result[place], waiting = with_pieces(passage, {}), waiting + passage.text
        elif waiting:
            holder, result[place], waiting = place, with_pieces(passage, {max(pieces) + 1: waiting} | pieces), ""
        else:
            holder = place
        if waiting and holder is not None:
            own = _pieces(result[holder])
            result[holder], waiting = with_pieces(result[holder], own | {max(own) + 1: waiting}), ""
    return result


class Passages(Collection):
    name = NAME
    tables = PASSAGE_TABLES

    def __init__(self, rows: PassageRows, embeddings: Embeddings, digest: Digest) -> None:
        self._rows, self._embeddings, self._digest = rows, embeddings, digest
        self._exist = False

    def _any(self) -> bool:
        """Whether there are any passages, so that a namespace of triplets pays for no search here."""
        self._exist = self._exist or self._rows.exist()
        return self._exist

    def _holding(self, refs: Iterable[Ref]) -> list[Passage]:
        return self._rows.by_ids(id_ for ref in refs if (id_ := passage_of(ref)) is not None)

    def scan(self) -> Iterator[TextRecord]:
        return records_of(self._rows.stream())

    def written_since(self, mark: int) -> Iterator[TextRecord]:
        return records_of(self._rows.written_since(mark))

    def get(self, refs: Iterable[Ref]) -> list[TextRecord]:
        wanted = set(refs)
        return [record for record in records_of(self._holding(wanted)) if record.id in wanted]

    def candidates(self, queries: Iterable[Iterable[str]]) -> list[TextRecord]:
        return list(records_of(self._rows.by_ids(self._rows.ids_with_terms(queries)))) if self._any() else []

    def containing(self, needles: Sequence[Sequence[str]]) -> list[TextRecord]:
        return list(records_of(self._rows.containing(needles))) if self._any() else []

    def texts(self, records: Sequence[TextRecord]) -> Iterator[TextRecord]:
        for passage in self._rows.of_documents(record.document for record in records):
            *sentences, last = sentences_of(passage, str(passage.id), _pieces(passage)).values()
            yield from (*sentences, replace(last, after=last.after + _joint(passage)))

    def stored_before(self, moment: datetime, refs: Iterable[Ref]) -> set[Ref]:
        asked = list(refs)
        older = set(self._rows.added_before(moment, filter(None, map(passage_of, asked))))
        return {ref for ref in asked if passage_of(ref) in older}

    def apply(self, actions: Sequence[Action]) -> None:
        by_id: dict[Ref, Action] = {action.record.id: action for action in actions}
        touched = self._holding(by_id)
        whole = {passage.id: passage for passage in (*touched, *self._rows.of_documents(p.key for p in touched))}
        changed = [
            (old, new)
            for passages in _by_document(whole.values())
            for old, new in zip(passages, self._changed(passages, by_id), strict=True)
            if new is not old
        ]
        self._rows.delete([passage.id for _, passage in changed if not passage.text.strip()])
        staying = [(old, new) for old, new in changed if new.text.strip()]
        for _, passage in staying:
            self._rows.update(passage)
        had_vectors = set(self._rows.drop_vectors(new.id for old, new in staying if new.text != old.text))
        self.embed([passage for _, passage in staying if passage.id in had_vectors])

    def _changed(self, passages: Sequence[Passage], actions: Mapping[Ref, Action]) -> list[Passage]:
        """Cuts a document as a whole, since a record's brackets and commas may stand in other passages."""
        texts, on = list[str](), list[Action | None]()
        for passage in passages:
            texts += (*(pieces := _pieces(passage)).values(), _joint(passage) * (passage is not passages[-1]))
            on += (*(actions.get(f"{NAME}:{passage.id}.{number}") for number in pieces), None)
        left, changed = iter(zip(remainder(texts, cuts_of(on), passages[0].format), on, strict=True)), []
        for passage in passages:
            pieces = _pieces(passage)
            *own, _ = islice(left, len(pieces) + 1)
            # What is left of a sentence that was cut is a new record, so that the old one's id is gone.
            kept = {
                number + max(pieces) * isinstance(action, Delete | Redact): text
                for number, (text, action) in zip(pieces, own, strict=True)
                if text
            }
            new = passage if kept == pieces else with_pieces(passage, kept)
            changed.append(self._relabelled(new, [actions.get(f"{NAME}:{passage.id}.0"), *(a for _, a in own)]))
        is_cut = any(new.text != old.text for old, new in zip(passages, changed, strict=True))
        return _with_syntax_passed_on(changed) if is_cut else changed

    def _relabelled(self, passage: Passage, actions: Sequence[Action | None]) -> Passage:
        """Applies the actions to a passage's labels and details. The first action is that on the details."""
        if not any(actions):
            return passage
        labels = as_record(passage, "", "")
        for action in actions:
            labels = relabelled(labels, action, self._digest) if isinstance(action, Unlabel) else labels
        details = "" if isinstance(actions[0], Delete | Redact) else passage.details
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
        """Searches the whole namespace, and then the records' documents, as a search with a filter would."""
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
