"""Adding triplets and their vectors."""

from collections.abc import Iterable, Sequence
from itertools import islice

from forgetdb.collections.actions import Unlabel
from forgetdb.collections.labels import relabelled
from forgetdb.frozen.format1 import Hasher, key_text, name_key
from forgetdb.ledger.recorder import record_doubts
from forgetdb.ledger.suppression import Suppression
from forgetdb.models import unit_vectors
from forgetdb.operations import index
from forgetdb.operations.session import Contents, Session
from forgetdb.postgres import Transaction, indexes
from forgetdb.records import Counts, Progress, Row

_INSERT_BATCH = 2_000
_EMBED_BATCH = 1_024
_LARGE_LOAD = 1_000


def add(session: Session, incoming: Iterable[Row], *, embed: bool, progress: Progress) -> Counts:
    """All or nothing. The text goes in first, so a bad row is found before time is spent on vectors."""
    counts, suppressed, read = Counts(), [], 0
    remaining = iter(incoming)
    with session.write() as (contents, history):
        transaction, suppression = contents.transaction, Suppression(history, contents.graph)
        last_id = transaction.rows.last_id()
        while batch := list(islice(remaining, _INSERT_BATCH)):
            suppressed += [read + place for place in _admit(contents, suppression, session.hasher, batch, counts)]
            read += len(batch)
            progress("Reading", read, None)
        counts.suppressed, counts.suppressed_rows = len(suppressed), tuple(suppressed)
        size, done = transaction.indexes.size, 0
        if embed:
            index.make_way(session.database, session.namespace, size, counts.added)
        while embed and done < counts.added and (rows := transaction.rows.after(last_id, _EMBED_BATCH)):
            _embed_rows(session, transaction, rows)
            last_id, done = rows[-1].id, done + len(rows)
            progress("Embedding", done, counts.added)
        if counts.added >= _LARGE_LOAD:
            transaction.settle_index()
    # A small write does not take on a long build: that is left to `embed`.
    if size.triplets >= indexes.LARGE and (counts.added >= _LARGE_LOAD or size.triplets < 2 * indexes.LARGE):
        index.build_missing(session.database, session.namespace, progress)
    return counts


def _admit(contents: Contents, suppression: Suppression, hasher: Hasher, batch: list[Row], counts: Counts) -> list[int]:
    """Store the rows that restore nothing, and put the doubtful ones to review. Returns the places of the rest."""
    rows, objected = contents.transaction.rows, suppression.objections(batch)
    refused = {row for row, objections in objected.items() if any(ruling.removes for ruling in objections.values())}
    allowed = [row for row in batch if row not in refused] if refused else batch
    naming = {label for label in {row.sources[0] for row in allowed} if suppression.hiding(label)}
    rows.insert(
        [
            relabelled(row, Unlabel(row, (), row.sources), hasher) if row.sources[0] in naming else row
            for row in allowed
        ],
        counts,
    )
    if doubtful := [row for row in allowed if objected and row in objected]:
        stored = rows.stored(doubtful)
        counts.review += record_doubts(contents.entries, hasher, {stored[r.triplet]: objected[r] for r in doubtful})
    return [place for place, row in enumerate(batch, 1) if refused and row in refused]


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
            _embed_rows(session, contents.transaction, rows)
        last_id, done = rows[-1].id, done + len(rows)
        progress("Embedding", done, total)
    index.build_missing(session.database, session.namespace, progress)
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
