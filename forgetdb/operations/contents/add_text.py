"""Storing documents as passages, less whatever would restore something forgotten."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import groupby
from typing import NamedTuple

from forgetdb.collections.actions import Action, Unlabel, cuts_of
from forgetdb.collections.labels import relabelled
from forgetdb.collections.passages import NAME, as_record, records_of, sentences_of, with_pieces
from forgetdb.data.documents import Document, Part, Passage
from forgetdb.data.reasons import Reason
from forgetdb.data.records import Counts, Progress, Record, TextRecord, no_progress
from forgetdb.frozen.format1 import Digest, Hasher, source_mark, source_term
from forgetdb.frozen.format2 import document_key
from forgetdb.ledger import chain
from forgetdb.ledger.history import History
from forgetdb.ledger.recorder import record_doubts
from forgetdb.ledger.screen import Screen
from forgetdb.ledger.suppression import Objections
from forgetdb.models import unit_vectors
from forgetdb.operations.session import Contents, Session
from forgetdb.operations.upkeep import index
from forgetdb.planning.document_rule import document_group
from forgetdb.planning.rulings import Ruling, actions_of, removal
from forgetdb.postgres import Transaction
from forgetdb.postgres.content.queries import PASSAGES
from forgetdb.structure.pieces import is_syntax, packed, split
from forgetdb.structure.remainder import remainder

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


def _screened(
    screen: Screen, blank: Passage, parts: Sequence[Part], goes: Callable[[Ruling], bool] = lambda _: False
) -> list[_Sentence]:
    """Cuts the details and each piece down to what may stay. `goes` picks the doubts that are cut too."""
    details = as_record(replace(blank, owners=parts[0].owners), "new", blank.details, is_details=True)
    texts, records = list[str](), list[TextRecord]()
    for part in parts:
        own = dict(enumerate((piece.text for piece in split(part.text, blank.format)), len(texts)))
        sentences = sentences_of(owned := replace(blank, owners=part.owners), "new", own)
        texts += own.values()
        records += (sentences.get(number) or as_record(owned, "syntax", "") for number in own)
    objected = screen.objections([record for record in (details, *records) if record.text])

    def action_on(record: TextRecord) -> Action | None:
        rulings = objected.get(record, {}).values()
        removing = removal(ruling._replace(decision="delete") if goes(ruling) else ruling for ruling in rulings)
        return next(actions_of({record: removing})) if removing else None

    left = [
        "" if action_on(details) else blank.details,
        *remainder(texts, cuts_of(map(action_on, records)), blank.format),
    ]
    return [
        _Sentence(text, record, {e: ruling for e, ruling in objected.get(record, {}).items() if not ruling.removes})
        for text, record in zip(left, (details, *records), strict=True)
    ]


def screen_text(session: Session, text: str, *, doubtful: bool, text_format: str = "") -> str:
    def goes(ruling: Ruling) -> bool:
        """Whether a doubt is cut. Nothing is lost here, so a possible copy of an erased sentence always is."""
        return doubtful or ruling.reason is Reason.COPY

    with session.consult() as (contents, history):
        blank = Passage(0, "", key=_key_of(Document(parts := (Part(text),)), session.hasher), format=text_format)
        sentences = _screened(Screen(history, contents.graph), blank, parts, goes)[1:]
    return "".join(sentence.text for sentence in sentences) if text.strip() else text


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
        for name in groups.keys() - same:
            self._ask_again(old[name], groups[name])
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

    def _ask_again(self, old: Sequence[Passage], new: Sequence[tuple[Passage, dict[int, Objections]]]) -> None:
        """Puts the new sentences to review, if one that awaited review is not in the new text."""
        before = list(records_of(old))
        awaiting = {record.text: erasures for record in before if (erasures := self._screen.awaiting(record))}
        if not awaiting:
            return
        after = [(record, doubts) for passage, doubts in new for record in records_of([passage])]
        written, known = {record.text for record, _ in after}, {record.text for record in before}
        erasures = [erasure for text in awaiting.keys() - written for erasure in awaiting[text]]
        for record, doubts in after if erasures else ():
            if record.text not in known:
                ruling = Ruling("review", Reason.CHANGED, group=document_group(self._hasher, record))
                place = int(record.id.rpartition(".")[2])
                doubts[place] = dict.fromkeys(erasures, ruling) | doubts.get(place, {})

    def _passages(self, document: Document, key: str) -> Iterator[tuple[Passage, dict[int, Objections]]]:
        """Each with the doubts on its sentences, by their places from 1. Those on its details are at 0."""
        blank = Passage(0, "", (document.source,), key=key, details=document.details, format=document.format)
        details, *sentences = _screened(self._screen, blank, document.parts)
        self._counts.suppressed += sum(s.text.strip() != s.record.text for s in (details, *sentences) if s.record.text)
        if self._screen.suppression.hiding(document.source):
            hidden = relabelled(details.record, Unlabel(details.record, hidden=blank.sources), self._hasher)
            blank = replace(blank, sources=hidden.sources, erased_labels=hidden.erased_labels)
        blank = replace(blank, details=blank.details if details.text == blank.details else "")
        for owners, group in groupby((s for s in sentences if s.text), lambda sentence: sentence.record.owners):
            theirs = list(group)
            if all(is_syntax(s.text) for s in theirs) and not any(s.record.text == s.text.strip() for s in theirs):
                continue
            for places in packed([sentence.text for sentence in theirs]):
                own = dict(enumerate((theirs[place] for place in places), 1))
                passage = with_pieces(
                    replace(blank, owners=owners, runs_on=places.stop < len(theirs)),
                    {n: s.text for n, s in own.items()},
                )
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
    """Deletes passages, which may be written again. The receipt is for the feed, and for scrub."""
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
