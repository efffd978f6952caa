"""Adding triplets and documents, and their vectors."""

import math
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import chain, islice

from forgetdb.collections.actions import Unlabel
from forgetdb.collections.labels import relabelled
from forgetdb.data.documents import Document
from forgetdb.data.records import Counts, Progress, Record, Registration, Row, Triplet
from forgetdb.formats.wide import WideRow
from forgetdb.frozen.format1 import key_text, name_key
from forgetdb.frozen.format2 import record_mark
from forgetdb.identity.linked_records import rest_of_records
from forgetdb.ledger.history import Erasure, History
from forgetdb.ledger.recorder import record_doubts
from forgetdb.ledger.suppression import Objections, Suppression
from forgetdb.models import unit_vectors
from forgetdb.operations.contents.add_text import TextWriter, embed_missing_passages, embed_passages
from forgetdb.operations.session import Contents, Session
from forgetdb.operations.upkeep import index
from forgetdb.postgres import Transaction
from forgetdb.postgres.content.queries import PASSAGES, TRIPLETS
from forgetdb.postgres.storage import indexes
from forgetdb.text.identifiers import is_record
from forgetdb.text.wordings import states_someone_else

_INSERT_BATCH = 2_000
_EMBED_BATCH = 1_024
_BATCH_CHARACTERS = 2_000_000
_LARGE_LOAD = 1_000


class Writer:
    """Stores the rows that restore nothing, and puts the doubtful ones to review, within one transaction."""

    def __init__(self, session: Session, contents: Contents, history: History, expected: int = 0) -> None:
        """At least `expected` triplets will be given."""
        self._contents, self._hasher = contents, session.hasher
        self._staging = contents.transaction.staging(expected) if expected >= indexes.LARGE else None
        self._suppression = Suppression(history, contents.graph)
        self.counts, self._suppressed = Counts(), list[int]()
        self._links: dict[Row, list[Erasure]] = {}
        self._objected: dict[Triplet, Objections] = defaultdict(dict)
        self.given = 0

    def admit(self, batch: Sequence[Row | WideRow]) -> None:
        """Stores a batch. A wide row has one place, however many cells it has."""
        placed: list[tuple[int, Row]] = []
        registrations: list[Registration] = []
        for place, given in enumerate(batch, self.given + 1):
            if isinstance(given, Row):
                placed.append((place, given))
            elif allowed := self._suppression.allowed_of(given.entity):
                registrations += allowed
                placed += ((place, cell) for cell in given.cells)
                self.counts.registered += 1
            else:
                self._suppressed += [place] * max(len(given.cells), 1)
        self.given += len(batch)
        if registrations:
            self._contents.transaction.entities.add(registrations)
        refused = self._store([row for _, row in placed]) if placed else set()
        self._suppressed += (place for place, row in placed if refused and row in refused)

    def _store(self, batch: list[Row]) -> set[Row]:
        rows, suppression = self._staging or self._contents.transaction.rows, self._suppression
        objected = suppression.objections(batch)
        refused = {row for row in batch if objected and any(r.removes for r in objected.get(row, {}).values())}
        self._links |= {
            row: erasures for row in refused if is_record(row.subject) and (erasures := suppression.linking(row))
        }
        allowed = [row for row in batch if row not in refused] if refused else batch
        naming = {label for label in {row.sources[0] for row in allowed} if suppression.hiding(label)}
        rows.insert([self._unnamed(row) if row.sources[0] in naming else row for row in allowed], self.counts)
        for row in allowed if objected else ():
            if row in objected:
                self._objected[row.triplet] |= objected[row]
        return refused

    def _unnamed(self, row: Row) -> Row:
        return relabelled(row, Unlabel(row, hidden=row.sources), self._hasher)

    def _doubt(self, doubtful: Mapping[Record, Objections], linked: Iterable[tuple[str, Erasure]] = ()) -> None:
        self.counts.review += record_doubts(self._contents.entries, self._hasher, doubtful, linked)

    def finish(self) -> Counts:
        """Puts the doubtful rows to review, now that they have ids, and counts up."""
        if self._staging:
            self._staging.finish(self.counts)
        objected = iter(self._objected.items())
        while batch := dict(islice(objected, _INSERT_BATCH)):
            stored = self._contents.transaction.rows.stored(Row(0, *triplet) for triplet in batch)
            self._doubt({stored[triplet]: objections for triplet, objections in batch.items()})
        self._doubt_linked_records()
        self.counts.suppressed += len(self._suppressed)
        self.counts.suppressed_rows = tuple(sorted(set(self._suppressed)))
        return self.counts

    def _doubt_linked_records(self) -> None:
        """Asks about the rest of each record that only a refused row tied to an erased entity."""
        graph = self._contents.graph
        registered = graph.entities.by_ids(link.subject for link in self._links)
        links = [link for link in self._links if link.subject not in registered]
        records = rest_of_records(graph, links) if links else {}
        doubtful: dict[Record, Objections] = defaultdict(dict)
        linked = []
        for link, erasures in self._links.items():
            mark = record_mark(self._hasher, link.subject)
            for erasure in (e for e in erasures if link.subject in records and mark not in e.namesakes):
                linked += [(link.subject, erasure)] * (not states_someone_else(link.relation))
                for row in records[link.subject]:
                    doubtful[row][erasure] = self._suppression.linked(link.subject)
        self._doubt(doubtful, linked)


def add(
    session: Session,
    incoming: Iterable[Row | WideRow | Document],
    *,
    embed: bool,
    progress: Progress,
    append: bool = False,
) -> Counts:
    """Stores everything or nothing. The text goes in first, so a bad row is found before any vector is made."""
    with session.write() as (contents, history):
        transaction, batches = contents.transaction, _batches(incoming)
        last_id, given = transaction.rows.last_id(), 0
        first = list(islice(batches, math.ceil(indexes.LARGE / _INSERT_BATCH)))
        writer = Writer(session, contents, history, sum(map(_triplets_in, first)))
        texts = TextWriter(contents, history, writer.counts, append=append)
        for batch in chain(first, batches):
            writer.admit([row for row in batch if not isinstance(row, Document)])
            if documents := [row for row in batch if isinstance(row, Document)]:
                texts.admit(documents)
            for tables, added in ((TRIPLETS, writer.counts.added), (PASSAGES, writer.counts.passages)):
                if added >= indexes.LARGE:
                    index.make_room(transaction, tables, transaction.indexes_of(tables).read_size().rows)
            progress("Reading", given := given + len(batch), None)
        counts = writer.finish()
        grown = [(TRIPLETS, counts.added), *[(PASSAGES, counts.passages)] * bool(counts.passages)]
        sizes = [(transaction.indexes_of(tables).size, added, tables) for tables, added in grown]
        done = 0
        for size, added, tables in sizes if embed else ():
            index.make_way(session.database, session.namespace, size, added, tables)
        while embed and done < counts.added and (rows := transaction.rows.after(last_id, _EMBED_BATCH)):
            embed_rows(session, transaction, rows)
            last_id, done = rows[-1].id, done + len(rows)
            progress("Embedding", done, counts.added)
        embed_passages(session, transaction, texts.added if embed else [], progress)
        counts.added += counts.passages
        if counts.added >= _LARGE_LOAD:
            transaction.settle_index()
    # A small write does not take on a long build: that is left to `embed`.
    if any(_wants_indexes(size, added) for size, added, _ in sizes):
        index.build_missing(session.database, session.namespace, progress)
    return counts


def _triplets_in(batch: Sequence[Row | WideRow | Document]) -> int:
    return sum(len(given.cells) if isinstance(given, WideRow) else isinstance(given, Row) for given in batch)


def _wants_indexes(size: indexes.Size, added: int) -> bool:
    is_newly_large = size.rows < 2 * indexes.LARGE and not (size.has_trigrams and size.has_graph)
    return size.rows >= indexes.LARGE and (added >= _LARGE_LOAD or is_newly_large)


def _batches(incoming: Iterable[Row | WideRow | Document]) -> Iterator[list[Row | WideRow | Document]]:
    batch, size = [], 0
    for given in incoming:
        batch.append(given)
        size += sum(len(part.text) for part in given.parts) if isinstance(given, Document) else 0
        if len(batch) == _INSERT_BATCH or size > _BATCH_CHARACTERS:
            yield batch
            batch, size = [], 0
    yield from [batch] if batch else ()


def embed_missing(session: Session, progress: Progress, *, passages: bool = False) -> int:
    """Commits batch by batch, so it can be stopped and resumed, and forgets get their turn."""
    with session.read() as contents:
        total, size = contents.transaction.vectors.count_missing(), contents.transaction.indexes.size
    index.make_way(session.database, session.namespace, size, total)
    last_id = done = 0
    while total:
        with session.write() as (contents, _):
            rows = contents.transaction.vectors.missing(last_id, _EMBED_BATCH)
            if not rows:
                break
            embed_rows(session, contents.transaction, rows)
        last_id, done = rows[-1].id, done + len(rows)
        progress("Embedding", done, total)
    done += embed_missing_passages(session, progress) if passages else 0
    index.build_missing(session.database, session.namespace, progress)
    return done


def embed_rows(session: Session, transaction: Transaction, rows: Sequence[Row]) -> None:
    if not rows:
        return
    keys = [key_text(row.subject, row.relation) for row in rows]
    places = {key: place for place, key in enumerate(dict.fromkeys(keys))}
    vectors = unit_vectors(session.embedder, list(places))
    transaction.vectors.put_keys([row.id for row in rows], vectors[[places[key] for key in keys]])
    wordings = {name_key(row.relation): row.relation for row in rows}
    known = transaction.vectors.of_wordings(wordings.values())
    new = {key: wording for key, wording in wordings.items() if wording not in known}
    transaction.vectors.put_wordings(dict(zip(new.values(), unit_vectors(session.embedder, list(new)), strict=True)))
