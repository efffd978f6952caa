"""A large load of triplets. It gathers in a table with no index, and then goes to its segments in one step.

Finding the duplicates by one sort, and indexing afterwards, costs a fraction of doing either row by row.
"""

from collections.abc import Sequence
from functools import partial
from itertools import chain

from sqlalchemy import Connection

from forgetdb.data.records import Counts, Row, RowTuple, as_tuple
from forgetdb.postgres.content.queries import STREAM_BATCH, TRIPLETS, Queries
from forgetdb.postgres.content.triplet_columns import WRITTEN, Columns
from forgetdb.postgres.content.triplets import COLUMNS, Rows, as_row
from forgetdb.postgres.storage import segments
from forgetdb.postgres.storage.indexes import Indexes
from forgetdb.support.workers import Workers

# Temporary, so that they write no WAL, get no statistics, and leave no file after a crash.
_STAGED, _REPEATS = "pg_temp.forgetdb_staged", "pg_temp.forgetdb_repeats"
_CREATE = f"""
    CREATE TEMP TABLE {_STAGED} (LIKE forgetdb.triplets INCLUDING DEFAULTS) ON COMMIT DROP;
    ALTER TABLE {_STAGED} ALTER id SET DEFAULT nextval({{}})"""
_LABELS = "sources, erased_labels, owners"
_FIND_REPEATS = f"""
    CREATE TEMP TABLE {_REPEATS} ON COMMIT DROP AS SELECT id, adds_labels FROM (
        SELECT id, row_number() OVER same AS place,
               ({_LABELS}) <> first_value(({_LABELS})) OVER same AS adds_labels
        FROM (SELECT digest, id, {_LABELS}, false AS is_new FROM forgetdb.triplets WHERE namespace = {{}}
              UNION ALL SELECT digest, id, {_LABELS}, true FROM {_STAGED}) rows
        WINDOW same AS (PARTITION BY digest ORDER BY is_new, id)
    ) numbered WHERE place > 1"""


class Staging(Queries):
    """Takes the place of `Rows.insert`, within one transaction. No query sees the rows before `finish`."""

    def __init__(self, connection: Connection, rows: Rows, large: Indexes) -> None:
        super().__init__(connection, large.namespace)
        self._rows, self._large, self._segments = rows, large, segments.Segments(connection, large)
        self._workers = Workers[list[RowTuple], list[tuple[object, ...]]](partial(Columns, self.namespace))
        self._staged = 0

    def begin(self, rows: int) -> bool:
        """Prepares for at least so many rows. False if this role or server cannot stage, or it would not pay."""
        if self._large.read_size().rows >= segments.SPLIT:  # its segments are there for good, with their indexes
            return False
        if not self._run("SELECT has_database_privilege(current_database(), 'TEMP')").scalar_one():
            return False
        if not self._segments.grow("registrations", rows):  # those of a table of people are written at once
            return False
        self._ddl(_CREATE, self._run("SELECT pg_get_serial_sequence('forgetdb.triplets', 'id')").scalar_one())
        return True

    def insert(self, batch: Sequence[Row], counts: Counts) -> None:
        self._copy_to(_STAGED, WRITTEN, chain(*self._workers.give(list(map(as_tuple, batch)))))
        self._staged += len(batch)

    def finish(self, counts: Counts) -> None:
        self._copy_to(_STAGED, WRITTEN, chain(*self._workers.rest()))
        self._workers.close()
        self._ddl("SET LOCAL statement_timeout = 0; SET LOCAL work_mem = '128MB'; SET LOCAL enable_nestloop = off")
        self._ddl(_FIND_REPEATS, self.namespace)
        repeats, relabelling = self._run(f"SELECT count(*), count(*) FILTER (WHERE adds_labels) FROM {_REPEATS}").one()
        new = self._staged - repeats
        self._count(TRIPLETS, rows=new, unembedded=new)
        is_first = f"NOT EXISTS (SELECT FROM {_REPEATS} r WHERE r.id = source.id)" if repeats else "true"
        self._segments.take_in(_STAGED, is_first, new)
        self._ddl("SET LOCAL enable_nestloop TO DEFAULT; SET LOCAL work_mem TO DEFAULT")
        counts.added += new
        counts.duplicate += repeats - relabelling
        if relabelling:
            self._add_labels(counts)

    def _add_labels(self, counts: Counts) -> None:
        """Stores the repeats that may bring a new source or owner, as a small write would."""
        query = f"SELECT {COLUMNS} FROM {_STAGED} t JOIN {_REPEATS} USING (id) WHERE adds_labels ORDER BY id"
        with self._connection.exec_driver_sql(query, execution_options={"yield_per": STREAM_BATCH}) as found:
            for batch in found.partitions():
                self._rows.insert(list(map(as_row, batch)), counts)
