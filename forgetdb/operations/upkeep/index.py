"""When a namespace's segments and large indexes are built and dropped. Each step is a transaction of its own."""

from contextlib import suppress

from forgetdb.data.records import Progress, no_progress
from forgetdb.postgres import Database, Transaction
from forgetdb.postgres.content.queries import PASSAGES, TRIPLETS, Tables
from forgetdb.postgres.storage import indexes
from forgetdb.postgres.storage.indexes import Size
from forgetdb.postgres.storage.segments import SEGMENTED
from forgetdb.support.errors import StoreError

# Building the graph anew costs about this much less, per row, than adding to it.
_BUILD_ADVANTAGE = 7


def build_missing(database: Database, namespace: str, progress: Progress) -> None:
    """Builds the missing indexes. Rows are found without them, so a failure is left for `status` to show."""
    for tables in (TRIPLETS, PASSAGES):
        with suppress(StoreError):
            with database.read(namespace) as transaction:
                size = transaction.indexes_of(tables).size
            if size.rows >= indexes.LARGE:
                _arrange(database, namespace, tables)
            wanted = {
                tables.text: not size.has_trigrams,
                tables.vectors: not size.has_graph and size.unembedded * _BUILD_ADVANTAGE < size.rows,
            }
            for table in (table for table, missing in wanted.items() if missing and size.rows >= indexes.LARGE):
                progress("Indexing", 0, None)
                try:
                    _build(database, namespace, tables, table, parallel=True)
                except StoreError:
                    # Parallel workers need shared memory, of which containers often have little.
                    _build(database, namespace, tables, table, parallel=False)


def _arrange(database: Database, namespace: str, tables: Tables) -> None:
    """Moves rows into segments a table at a time, so that an interrupted run goes on where it was."""
    for table in SEGMENTED[tables]:
        with database.read(namespace) as transaction:
            if transaction.segments(tables).is_arranged(table):
                continue
        with database.write(namespace) as transaction:
            if not transaction.segments(tables).arrange(table):
                return


def make_room(transaction: Transaction, tables: Tables, rows: int) -> None:
    """Makes segments early, so that the rest of a large load goes straight into them."""
    segments = transaction.segments(tables)
    for table in segments.tables:
        if not segments.grow(table, rows):
            return


def _build(database: Database, namespace: str, tables: Tables, table: str, *, parallel: bool) -> None:
    with database.read(namespace) as transaction:
        transaction.indexes_of(tables).build(table, parallel=parallel)


def make_way(database: Database, namespace: str, size: Size, vectors: int, tables: Tables = TRIPLETS) -> None:
    """Drop the graph before so many `vectors` that building it afterwards is quicker."""
    if size.has_graph and vectors >= indexes.LARGE and vectors * _BUILD_ADVANTAGE > size.rows:
        drop(database, namespace, tables.vectors)


def drop(database: Database, namespace: str, table: str) -> None:
    with suppress(StoreError), database.read(namespace) as transaction:
        transaction.indexes.drop(table)


def distribute(database: Database) -> list[str]:
    workers = database.distribute()
    for namespace in database.namespaces():
        build_missing(database, namespace, no_progress)
    return workers
