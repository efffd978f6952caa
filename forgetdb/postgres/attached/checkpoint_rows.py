"""The three tables of LangGraph's checkpoints, read as one in the order of their writing."""

from collections.abc import Collection, Iterator, Sequence

from psycopg import sql

from forgetdb.postgres.attached.statements import blaming, composed
from forgetdb.postgres.attached.table_rows import TableRows, as_array
from forgetdb.postgres.attached.thread_rows import BATCH, ThreadRow, as_parameter

# A value dates from the first checkpoint that has its version, and a write comes after the checkpoint it is under.
_IN_ORDER = """
    SELECT thread_id, part, key, document, blob, channel, type FROM (
        SELECT thread_id, checkpoint_id AS moment, 0 AS part, {checkpoint_key} AS key, {document} AS document,
            NULL::bytea AS blob, '' AS channel, '' AS type, '' AS task, 0 AS idx
        FROM {checkpoints} t WHERE {among}
        UNION ALL
        SELECT thread_id, first.moment, 1, {blob_key}, NULL, blob, channel, type, version, 0
        FROM {blobs} t LEFT JOIN (
            SELECT thread_id, checkpoint_ns, v.key AS channel, v.value AS version, min(checkpoint_id) AS moment
            FROM {checkpoints} t, jsonb_each_text(checkpoint -> 'channel_versions') v WHERE {among} GROUP BY 1, 2, 3, 4
        ) first USING (thread_id, checkpoint_ns, channel, version) WHERE {among} AND blob IS NOT NULL
        UNION ALL
        SELECT thread_id, checkpoint_id, 2, {write_key}, NULL, blob, channel, type, task_id, idx
        FROM {writes} t WHERE {among}
    ) every ORDER BY thread_id, moment COLLATE "C", part, task, idx, channel, key"""
DOCUMENT = ("checkpoint", "metadata")


class CheckpointRows:
    def __init__(self, checkpoints: TableRows, blobs: TableRows, writes: TableRows) -> None:
        self._tables = checkpoints, blobs, writes

    def stream(self, threads: Collection[str] | None) -> Iterator[ThreadRow]:
        checkpoints, blobs, writes = self._tables
        statement = composed(
            _IN_ORDER,
            among=sql.SQL("$1::text[] IS NULL" if threads is None else "t.thread_id = ANY($1::text[])"),
            document=checkpoints.as_json(DOCUMENT),
            checkpoints=checkpoints.relation.identifier,
            checkpoint_key=checkpoints.as_json(checkpoints.key),
            blobs=blobs.relation.identifier,
            blob_key=blobs.as_json(blobs.key),
            writes=writes.relation.identifier,
            write_key=writes.as_json(writes.key),
        )
        with blaming(checkpoints.relation.label):
            found = checkpoints.catalog.stream(statement, as_parameter(threads), batch=BATCH)
            for thread, part, key, document, blob, channel, encoding in found:
                label = self._tables[part].relation.label
                yield ThreadRow(thread, label, key, document or blob, channel, encoding or "")

    def ids(self) -> set[str]:
        statements = ((t, t.select(sql.SQL("SELECT DISTINCT thread_id"), sql.SQL("true"))) for t in self._tables)
        return {thread for table, statement in statements for (thread,) in table.ask(statement)}

    def count_other_than(self, encodings: Sequence[str]) -> dict[str, int]:
        """Counts the values of each table that are in none of these encodings."""
        counted, other = sql.SQL("SELECT count(*)"), sql.SQL("coalesce(t.type, '') <> ALL($1::text[])")
        found = {t.relation.label: t.ask(t.select(counted, other), list(encodings))[0][0] for t in self._tables[1:]}
        return {label: count for label, count in found.items() if count}

    def put(self, row: ThreadRow, blob: bytes) -> None:
        """Replaces a value, which must still be as it was read."""
        [rows] = (each for each in self._tables if each.relation.label == row.table)
        statement = composed(
            "UPDATE {} t SET blob = $2 WHERE {} AND t.blob = $3", rows.relation.identifier, rows.matching
        )
        rows.change(statement, as_array([row.key]), blob, row.content, expected=1)
