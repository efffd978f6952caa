"""A scrub of the whole store: its shared tables, its segments and, on Citus, each worker."""

import json
import re
from collections.abc import Sequence
from typing import Any

from psycopg import sql

from forgetdb.postgres.database import Database
from forgetdb.postgres.scrub.orphans import drop_notes, noting_a_rewrite, orphaned_files
from forgetdb.postgres.scrub.rewrite import Scrub
from forgetdb.postgres.scrub.segments import scrub_segments
from forgetdb.postgres.storage import citus
from forgetdb.support.errors import StoreError


class _WorkerScrub(Scrub):
    """The same steps and checks, on the shards and the WAL of one worker."""

    def __init__(self, database: Database, worker: citus.Worker, shards: Sequence[str], wait: float) -> None:
        super().__init__(database, shards, wait)
        self._worker = worker

    def _send(self, command: str) -> str:
        with self._database.connection() as connection:
            return citus.run_on(connection, self._worker, command)

    def ask(self, statement: str, **parameters: object) -> list[Any]:
        values = {"tables": self._tables, **parameters}
        filled = re.sub(r":(tables|mark|last)\b", lambda name: sql.Literal(values[name[1]]).as_string(), statement)
        return list(json.loads(self._send(f"SELECT coalesce(json_agg(found), '[]') FROM ({filled}) asked (found)")))

    def run(self, *statements: str) -> None:
        # One text is one transaction, and only the first statement's outcome is reported. A block has one outcome.
        self._send(statements[0] if len(statements) == 1 else f"DO $$ BEGIN {'; '.join(statements)}; END $$")

    def scrubbed(self, *, was_cut_off: bool) -> tuple[list[str], list[str]]:
        try:
            orphans = orphaned_files(self, self._database, was_cut_off=was_cut_off)
            blockers, beyond = self.finish(self.rewrite_tables() + orphans)
        except StoreError as error:
            blockers, beyond = [str(error)], []
        return [f"worker {self._worker}: {blocker}" for blocker in blockers], beyond


def scrub_files(
    database: Database, tables: Sequence[str], wait: float, namespaces: Sequence[str], attached: Sequence[int] = ()
) -> tuple[list[str], list[str]]:
    """Scrubs, and says what blocked that or lies beyond it. Each obstacle gets `wait` seconds to clear."""
    if database.is_read_only():
        return ["the database is read-only; scrub the primary"], []
    with database.connection() as connection:
        is_distributed = citus.is_distributed(connection)
        workers = citus.workers(connection) if is_distributed else []
        shards = citus.shards(connection, tables, namespaces) if is_distributed else []
        unreached = citus.beyond_reach(connection, attached)
    scrub = Scrub(database, [name for at, name in shards if at not in workers] if is_distributed else tables, wait)
    on_workers = [_WorkerScrub(database, w, [name for at, name in shards if at == w], wait) for w in workers]
    with noting_a_rewrite(database) as cut_off:
        blockers, beyond = scrub.rewrite_attached(attached) if attached else ([], [])
        in_segments = (blocker for namespace in namespaces for blocker in scrub_segments(database, scrub, namespace))
        blockers += scrub.rewrite_tables() or list(in_segments)
        blockers += orphaned_files(scrub, database, was_cut_off=bool(cut_off))
        outcomes = [(unreached, beyond), scrub.finish(blockers)]
        outcomes += [worker.scrubbed(was_cut_off=bool(cut_off)) for worker in on_workers]
    blockers = [each for found, _ in outcomes for each in found]
    if not blockers:
        drop_notes(database, cut_off)
    return blockers, list(dict.fromkeys(each for _, found in outcomes for each in found))
