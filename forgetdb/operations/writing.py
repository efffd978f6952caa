"""Adding triplets and their vectors."""

from collections.abc import Iterable, Sequence
from itertools import islice

from forgetdb.ledger.suppression import Suppression
from forgetdb.models import unit_vectors
from forgetdb.names.normalise import key_text, name_key
from forgetdb.operations import indexing
from forgetdb.operations.session import Session
from forgetdb.records import ERASED_LABEL, Counts, Incoming, Progress, Row
from forgetdb.store import Transaction, indexes

_INSERT_BATCH = 2_000
_EMBED_BATCH = 1_024
_LARGE_LOAD = 1_000


def add(session: Session, incoming: Iterable[Incoming], *, embed: bool, progress: Progress) -> Counts:
    """All or nothing. The text goes in first, so a bad row is found before time is spent on vectors."""
    counts = Counts()
    remaining = iter(incoming)
    with session.write() as (retriever, history):
        transaction, suppression = retriever.transaction, Suppression(history)
        last_id = transaction.rows.last_id()
        while batch := list(islice(remaining, _INSERT_BATCH)):
            suppression.begin_batch(transaction.names, [triplet for triplet, _ in batch])
            allowed = [
                Incoming(triplet, ERASED_LABEL if suppression.erasing_label(source) else source)
                for triplet, source in batch
                if not suppression.restored_by(triplet, [source])
            ]
            counts.suppressed += len(batch) - len(allowed)
            transaction.rows.insert(allowed, counts)
            progress("Reading", counts.added + counts.duplicate + counts.suppressed, None)
        size, done = transaction.indexes.size, 0
        if embed:
            indexing.make_way(session.database, session.namespace, size, counts.added)
        while embed and done < counts.added and (rows := transaction.rows.after(last_id, _EMBED_BATCH)):
            _embed_rows(session, transaction, rows)
            last_id, done = rows[-1].id, done + len(rows)
            progress("Embedding", done, counts.added)
        if counts.added >= _LARGE_LOAD:
            transaction.settle_index()
    # A small write does not take on a long build: that is left to `embed`.
    if size.triplets >= indexes.LARGE and (counts.added >= _LARGE_LOAD or size.triplets < 2 * indexes.LARGE):
        indexing.build_missing(session.database, session.namespace, progress)
    return counts


def embed_missing(session: Session, progress: Progress) -> int:
    """Commits batch by batch, so it can be stopped and resumed, and forgets get their turn."""
    with session.read() as retriever:
        total, size = retriever.transaction.vectors.count_missing(), retriever.transaction.indexes.size
    indexing.make_way(session.database, session.namespace, size, total)
    last_id = done = 0
    while total:
        with session.write() as (retriever, _):
            rows = retriever.transaction.vectors.missing(last_id, _EMBED_BATCH)
            if not rows:
                break
            _embed_rows(session, retriever.transaction, rows)
        last_id, done = rows[-1].id, done + len(rows)
        progress("Embedding", done, total)
    indexing.build_missing(session.database, session.namespace, progress)
    return done


def _embed_rows(session: Session, transaction: Transaction, rows: Sequence[Row]) -> None:
    keys = [key_text(row.subject, row.relation) for row in rows]
    places = {key: place for place, key in enumerate(dict.fromkeys(keys))}
    vectors = unit_vectors(session.embedder, list(places))
    transaction.vectors.put_keys([row.id for row in rows], vectors[[places[key] for key in keys]])
    wordings = {name_key(row.relation): row.relation for row in rows}
    known = transaction.vectors.of_wordings(wordings.values())
    new = {key: wording for key, wording in wordings.items() if wording not in known}
    transaction.vectors.put_wordings(dict(zip(new.values(), unit_vectors(session.embedder, list(new)), strict=True)))
