"""Storing documents as passages, less whatever would restore something forgotten."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import groupby
from typing import NamedTuple

from forgetdb.collections.actions import Unlabel, left_of
from forgetdb.collections.labels import relabelled
from forgetdb.collections.passages import NAME, as_record, with_pieces
from forgetdb.documents import Document, Part, Passage
from forgetdb.frozen.format1 import Digest, Hasher, source_mark, source_term
from forgetdb.frozen.format2 import document_key
from forgetdb.ledger import chain
from forgetdb.ledger.history import History
from forgetdb.ledger.recorder import record_doubts
from forgetdb.ledger.screen import Screen
from forgetdb.ledger.suppression import Objections
from forgetdb.models import unit_vectors
from forgetdb.operations import index
from forgetdb.operations.session import Contents, Session
from forgetdb.planning.rulings import actions_of, removal
from forgetdb.postgres import Transaction
from forgetdb.postgres.queries import PASSAGES
from forgetdb.reasons import Reason
from forgetdb.records import Counts, Progress, Record, TextRecord, no_progress
from forgetdb.text.splitting import after_cuts, packed, split

_EMBED_BATCH = 128


class _Sentence(NamedTuple):
    text: str
    record: TextRecord
    doubts: Objections


def _key_of(document: Document, digest: Digest) -> str:
    if document.id or (document.source and document.is_whole_source):
        return document_key(digest, document.id or document.source)
    parts = (text for part in document.parts for text in (*part.owners, part.text))
    return document_key(digest, "\0".join((document.source, *parts)))


def _screened(screen: Screen, blank: Passage, parts: Sequence[Part], *, strict: bool = False) -> list[_Sentence]:
    """The details, and then each sentence, with as much of its text as may stay. `strict` drops the doubtful too."""
    pieces = [(piece, part.owners) for part in parts for piece in split(part.text)]
    records = [as_record(replace(blank, owners=owners), f"new.{n}", piece) for n, (piece, owners) in enumerate(pieces)]
    records.insert(0, as_record(replace(blank, owners=parts[0].owners), "new", blank.details, is_details=True))
    objected = screen.objections([record for record in records if record.text])
    texts, left = [blank.details, *(piece for piece, _ in pieces)], []
    for record, text in zip(records, texts, strict=True):
        rulings = objected.get(record, {}).values()
        removing = removal(ruling._replace(decision="delete") if strict else ruling for ruling in rulings)
        left.append(left_of(text, next(actions_of({record: removing})) if removing else None))
    left[1:] = after_cuts(texts[1:], left[1:])
    return [
        _Sentence(text, record, {e: ruling for e, ruling in objected.get(record, {}).items() if not ruling.removes})
        for text, record in zip(left, records, strict=True)
    ]


def screen_text(session: Session, text: str, *, doubtful: bool) -> str:
    with session.consult() as (contents, history):
        blank = Passage(0, "", key=_key_of(Document(parts := (Part(text),)), session.hasher))
        sentences = _screened(Screen(history, contents.graph), blank, parts, strict=doubtful)[1:]
    # Nothing is lost here, so a sentence that may be a copy of an erased one goes too.
    left = ["" if any(r.reason is Reason.COPY for r in s.doubts.values()) else s.text for s in sentences]
    return "".join(after_cuts([sentence.text for sentence in sentences], left)) if sentences else text


class TextWriter:
    """Within one transaction. A document takes the place of what was stored under its id, or else its source."""

    def __init__(self, contents: Contents, history: History, counts: Counts, *, append: bool = False) -> None:
        self._contents, self._hasher, self._counts = contents, history.hasher, counts
        self._screen, self._append = Screen(history, contents.graph), append
        self._replaced: set[tuple[str, str]] = set()
        self.added: list[int] = []

    def admit(self, documents: Sequence[Document]) -> None:
        groups: dict[tuple[str, str], list[tuple[Passage, dict[int, Objections]]]] = defaultdict(list)
        for document in documents:
            key = _key_of(document, self._hasher)
            name = ("source", document.source) if document.source and not document.id else ("key", key)
            if name[0] == "key":
                groups[name].clear()  # of two documents with one id, the later stands
            groups[name] += self._passages(document, key)
        old = self._stored(
            [name for name in groups if name[0] == "key" or not (self._append or name in self._replaced)]
        )
        self._replaced.update(groups)
        same = {
            name
            for name, new in groups.items()
            if [(replace(p, id=0), len(p.ends)) for p in old[name]] == [(p, len(p.ends)) for p, _ in new]
        }
        self._counts.duplicate += sum(len(old[name]) for name in same)
        self._counts.replaced += remove(
            self._contents, self._hasher, [p for n in groups if n not in same for p in old[n]]
        )
        new = [pair for name in groups if name not in same for pair in groups[name]]
        stored = self._contents.transaction.passages.insert([passage for passage, _ in new])
        self.added += (passage.id for passage in stored)
        self._counts.passages += len(stored)
        unchanged = [(kept, doubts) for name in same for kept, (_, doubts) in zip(old[name], groups[name], strict=True)]
        self._doubt([*unchanged, *zip(stored, (doubts for _, doubts in new), strict=True)])

    def _passages(self, document: Document, key: str) -> Iterator[tuple[Passage, dict[int, Objections]]]:
        """Each with the doubts on its sentences, by their places from 1. Those on its details are at 0."""
        blank = Passage(0, "", (document.source,), key=key, details=document.details)
        details, *sentences = _screened(self._screen, blank, document.parts)
        self._counts.suppressed += sum(s.text.strip() != s.record.text for s in (details, *sentences))
        if self._screen.suppression.hiding(document.source):
            hidden = relabelled(details.record, Unlabel(details.record, hidden=blank.sources), self._hasher)
            blank = replace(blank, sources=hidden.sources, erased_labels=hidden.erased_labels)
        blank = replace(blank, details=blank.details if details.text == blank.details else "")
        for owners, group in groupby((s for s in sentences if s.text), lambda sentence: sentence.record.owners):
            theirs = list(group)
            for places in packed([sentence.text for sentence in theirs]):
                own = dict(enumerate((theirs[place] for place in places), 1))
                passage = with_pieces(replace(blank, owners=owners), {n: s.text for n, s in own.items()})
                yield passage, {number: s.doubts for number, s in ({0: details} | own).items() if s.doubts}

    def _stored(self, names: Sequence[tuple[str, str]]) -> dict[tuple[str, str], list[Passage]]:
        rows, found = self._contents.transaction.passages, defaultdict(list)
        for passage in rows.of_documents(key for kind, key in names if kind == "key"):
            found["key", passage.key].append(passage)
        sources = {label: source for kind, source in names if kind == "source" for label in self._labels(source)}
        for passage in rows.by_ids(rows.ids_with_terms([source_term(label)] for label in sources)):
            for label in sources.keys() & {*passage.sources, *passage.erased_labels}:
                found["source", sources[label]].append(passage)
        return found

    def _labels(self, source: str) -> tuple[str, str]:
        return source, source_mark(self._hasher, source)

    def _doubt(self, passages: Iterable[tuple[Passage, dict[int, Objections]]]) -> None:
        by_id = {
            f"{NAME}:{passage.id}.{(0, *passage.numbers)[n]}": each
            for passage, doubts in passages
            for n, each in doubts.items()
        }
        records = self._contents.collections.get(by_id)
        doubtful: dict[Record, Objections] = {record: by_id[str(record.id)] for record in records}
        self._counts.review += record_doubts(self._contents.entries, self._hasher, doubtful)


def remove(contents: Contents, hasher: Hasher, passages: Sequence[Passage]) -> int:
    """No erasure: the text may be written again. The receipt is for the feed, and for scrub."""
    if ids := sorted({passage.id for passage in passages}):
        contents.transaction.passages.delete(ids)
        chain.append(contents.entries, hasher, "replace", deleted=[f"{NAME}:{id_}" for id_ in ids])
    return len(ids)


def embed_passages(session: Session, transaction: Transaction, ids: Sequence[int], progress: Progress) -> None:
    rows = transaction.passages
    for start in range(0, len(ids), _EMBED_BATCH):
        if passages := rows.by_ids(ids[start : start + _EMBED_BATCH]):
            vectors = unit_vectors(session.embedder, [passage.text for passage in passages])
            rows.vectors.put_keys([passage.id for passage in passages], vectors)
        progress("Embedding", min(start + _EMBED_BATCH, len(ids)), len(ids))


def embed_missing_passages(session: Session, progress: Progress) -> int:
    with session.read() as contents:
        rows = contents.transaction.passages
        total, size = rows.vectors.count_missing(), rows.indexes.size
    index.make_way(session.database, session.namespace, size, total, PASSAGES)
    last_id = done = 0
    while total:
        with session.write() as (contents, _):
            ids = [p.id for p in contents.transaction.passages.after(last_id, _EMBED_BATCH, unembedded=True)]
            if not ids:
                break
            embed_passages(session, contents.transaction, ids, no_progress)
        last_id, done = ids[-1], done + len(ids)
        progress("Embedding", done, total)
    return done
