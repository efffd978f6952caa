"""When a namespace's large indexes are built and dropped. Each step is a transaction of its own."""

from contextlib import suppress

from forgetdb.errors import StoreError
from forgetdb.postgres import Database, indexes
from forgetdb.postgres.indexes import Size, Table
from forgetdb.records import Progress

# Building the graph anew costs about this much less, per row, than adding to it.
_BUILD_ADVANTAGE = 7


def _size(database: Database, namespace: str) -> Size:
    with database.read(namespace) as transaction:
        return transaction.indexes.size


def build_missing(database: Database, namespace: str, progress: Progress) -> None:
    """The rows are committed and are found without these, so a failure is left for `status` to show."""
    with suppress(StoreError):
        size = _size(database, namespace)
        wanted: dict[Table, bool] = {
            "triplets": not size.has_trigrams,
            "key_vectors": not size.has_graph and size.unembedded * _BUILD_ADVANTAGE < size.triplets,
        }
        for table in (table for table, missing in wanted.items() if missing and size.triplets >= indexes.LARGE):
            progress("Indexing", 0, None)
            try:
                _build(database, namespace, table, parallel=True)
            except StoreError:
                # Parallel workers need shared memory, of which containers often have little.
                _build(database, namespace, table, parallel=False)


def _build(database: Database, namespace: str, table: Table, *, parallel: bool) -> None:
    with database.read(namespace) as transaction:
        transaction.indexes.build(table, parallel=parallel)


def make_way(database: Database, namespace: str, size: Size, vectors: int) -> None:
    """Drop the graph before so many `vectors` that building it afterwards is quicker."""
    if size.has_graph and vectors >= indexes.LARGE and vectors * _BUILD_ADVANTAGE > size.triplets:
        drop(database, namespace, "key_vectors")


def drop(database: Database, namespace: str, table: Table) -> None:
    with suppress(StoreError), database.read(namespace) as transaction:
        transaction.indexes.drop(table)
