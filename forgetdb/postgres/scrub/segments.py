"""Clears the segments that have held a dead tuple. The namespace's writers wait, and its readers do not."""

from forgetdb.postgres.content.queries import Segment, Tables
from forgetdb.postgres.database import Database
from forgetdb.postgres.scrub.rewrite import Scrub
from forgetdb.postgres.storage.segments import SEGMENTED
from forgetdb.postgres.transaction import Transaction

_ROWS_PER_REPAIR = 400
"""Mending a graph around one deleted vector costs about as much as building it for so many."""


def scrub_segments(database: Database, scrub: Scrub, namespace: str) -> list[str]:
    with database.read(namespace) as transaction:
        found = [
            (tables, table, each)
            for tables in SEGMENTED
            for table in SEGMENTED[tables]
            for each in transaction.segments_of(table)
        ]
    for tables, table, segment in found:
        with database.write(namespace) as transaction:
            if blockers := _cleared(database, scrub, transaction, tables, table, segment):
                transaction.abandon()
                return blockers
    return []


def _cleared(
    database: Database, scrub: Scrub, locking: Transaction, tables: Tables, table: str, old: Segment
) -> list[str]:
    segments = locking.segments(tables)
    # Another scrub may have replaced it meanwhile.
    segment = next((each for each in segments.segments_of(table) if each[1:] == old[1:]), None)
    dead, rows = segments.dead(segment) if segment else (0, 0)
    if not segment or not dead:
        return []
    if table == tables.vectors and dead * _ROWS_PER_REPAIR < rows:
        locking.wait_for_models()  # it idles meanwhile
        # VACUUM zeroes a deleted vector in HNSW. With no insert beside it, that is sound in every pgvector.
        with database.outside_a_transaction("") as transaction, transaction.without_timeout():
            transaction.catalog.ask(f"VACUUM (FREEZE, INDEX_CLEANUP ON, TRUNCATE OFF) forgetdb.{segment.name}")
        if not scrub.keeping_rows(scrub.mark, [segment.name]) and segments.overwrite_holes(segment):
            # A writer that waits behind us may have kept what was deleted since the scrub began.
            is_clean = not scrub.keeping_rows(locking.mark(), [segment.name])
            segments.count_versions(segment, rows if is_clean else rows + dead)
            return []
    copy, locked = segments.copied(table, segment), [f"another session holds a lock on forgetdb.{table}"]
    return scrub.until_clear(lambda: [] if segments.swapped(table, segment, copy) else locked)
