"""Adding triplets and their vectors."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from itertools import islice

from forgetdb.collections.actions import Unlabel
from forgetdb.collections.labels import relabelled
from forgetdb.formats.wide import WideRow
from forgetdb.frozen.format1 import key_text, name_key
from forgetdb.frozen.format2 import record_mark
from forgetdb.identity.linked_records import rest_of_records
from forgetdb.ledger.history import Erasure, History
from forgetdb.ledger.recorder import record_doubts
from forgetdb.ledger.suppression import Objections, Suppression
from forgetdb.models import unit_vectors
from forgetdb.operations import index
from forgetdb.operations.session import Contents, Session
from forgetdb.postgres import Transaction, indexes
from forgetdb.records import Counts, Progress, Record, Registration, Row
from forgetdb.text.identifiers import is_record
from forgetdb.text.wordings import states_someone_else

_INSERT_BATCH = 2_000
_EMBED_BATCH = 1_024
_LARGE_LOAD = 1_000


class Writer:
    """Stores the rows that restore nothing, and puts the doubtful ones to review, within one transaction."""

    def __init__(self, session: Session, contents: Contents, history: History) -> None:
        self._contents, self._hasher = contents, session.hasher
        self._suppression = Suppression(history, contents.graph)
        self._counts, self._suppressed = Counts(), list[int]()
        self._links: dict[Row, list[Erasure]] = {}
        self.given = 0

    def admit(self, batch: Sequence[Row | WideRow]) -> None:
        """A wide row has one place, however many cells it has."""
        placed: list[tuple[int, Row]] = []
        registrations: list[Registration] = []
        for place, given in enumerate(batch, self.given + 1):
            if isinstance(given, Row):
                placed.append((place, given))
            elif allowed := self._suppression.allowed_of(given.entity):
                registrations += allowed
                placed += ((place, cell) for cell in given.cells)
                self._counts.registered += 1
            else:
                self._suppressed += [place] * max(len(given.cells), 1)
        self.given += len(batch)
        if registrations:
            self._contents.transaction.entities.add(registrations)
        refused = self._store([row for _, row in placed])
        self._suppressed += (place for place, row in placed if refused and row in refused)

    def _store(self, batch: list[Row]) -> set[Row]:
        rows, suppression = self._contents.transaction.rows, self._suppression
        objected = suppression.objections(batch)
        refused = {row for row in batch if objected and any(r.removes for r in objected.get(row, {}).values())}
        self._links |= {
            row: erasures for row in refused if is_record(row.subject) and (erasures := suppression.linking(row))
        }
        allowed = [row for row in batch if row not in refused] if refused else batch
        naming = {label for label in {row.sources[0] for row in allowed} if suppression.hiding(label)}
        rows.insert([self._unnamed(row) if row.sources[0] in naming else row for row in allowed], self._counts)
        if doubtful := [row for row in allowed if objected and row in objected]:
            stored = rows.stored(doubtful)
            self._doubt({stored[row.triplet]: objected[row] for row in doubtful})
        return refused

    def _unnamed(self, row: Row) -> Row:
        return relabelled(row, Unlabel(row, hidden=row.sources), self._hasher)

    def _doubt(self, doubtful: Mapping[Record, Objections], linked: Iterable[tuple[str, Erasure]] = ()) -> None:
        self._counts.review += record_doubts(self._contents.entries, self._hasher, doubtful, linked)

    def finish(self) -> Counts:
        """A refused row may have been all that tied a record to an erased entity, so the rest is asked about."""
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
        self._counts.suppressed, self._counts.suppressed_rows = (
            len(self._suppressed),
            tuple(sorted(set(self._suppressed))),
        )
        return self._counts


def add(session: Session, incoming: Iterable[Row | WideRow], *, embed: bool, progress: Progress) -> Counts:
    """All or nothing. The text goes in first, so a bad row is found before time is spent on vectors."""
    remaining = iter(incoming)
    with session.write() as (contents, history):
        transaction, writer = contents.transaction, Writer(session, contents, history)
        last_id = transaction.rows.last_id()
        while batch := list(islice(remaining, _INSERT_BATCH)):
            writer.admit(batch)
            progress("Reading", writer.given, None)
        counts = writer.finish()
        size, done = transaction.indexes.size, 0
        if embed:
            index.make_way(session.database, session.namespace, size, counts.added)
        while embed and done < counts.added and (rows := transaction.rows.after(last_id, _EMBED_BATCH)):
            embed_rows(session, transaction, rows)
            last_id, done = rows[-1].id, done + len(rows)
            progress("Embedding", done, counts.added)
        if counts.added >= _LARGE_LOAD:
            transaction.settle_index()
    # A small write does not take on a long build: that is left to `embed`.
    if size.triplets >= indexes.LARGE and (counts.added >= _LARGE_LOAD or size.triplets < 2 * indexes.LARGE):
        index.build_missing(session.database, session.namespace, progress)
    return counts


def embed_missing(session: Session, progress: Progress) -> int:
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
