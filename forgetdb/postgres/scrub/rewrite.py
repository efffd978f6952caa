"""Rewrites the tables and retires the WAL, and checks that each step really removed the old bytes.

A rewrite keeps any row that an older transaction could still see, and reports success all the same.
"""

import time
from collections.abc import Callable, Sequence
from typing import Any

from sqlalchemy import text

from forgetdb.postgres.attached.rewriting import Rewriting
from forgetdb.postgres.database import Database
from forgetdb.postgres.storage import citus
from forgetdb.postgres.storage.indexes import LOCK_TIMEOUT
from forgetdb.support.errors import StoreError

_PAUSE = 0.1
_LOCK_FAILURES = ("55P03", "40P01")

_MARK = "SELECT pg_current_xact_id()::xid::text"
_KEY = """SELECT conname FROM pg_constraint JOIN pg_class c ON c.oid = conrelid
          WHERE relnamespace = 'forgetdb'::regnamespace AND relname = ANY(:tables) AND contype = 'p'"""
# age() compares transaction ids safely across wraparound.
_OLDER = """
    SELECT format('session %s holds a transaction or snapshot older than the scrub', pid) FROM pg_stat_activity
    WHERE pid <> pg_backend_pid() AND backend_type IS DISTINCT FROM 'autovacuum worker'
      AND (age(backend_xid) > age(:mark ::xid)
           OR (age(backend_xmin) > age(:mark ::xid) AND (datname = current_database() OR datname IS NULL)))
    UNION ALL SELECT format('the prepared transaction %L is older than the scrub', gid) FROM pg_prepared_xacts
    WHERE age(transaction) > age(:mark ::xid)
    UNION ALL SELECT format('the replication slot %I holds a snapshot older than the scrub', slot_name)
    FROM pg_replication_slots WHERE age(xmin) > age(:mark ::xid)
"""
_UNOWNED = """
    SELECT format('the role does not own forgetdb.%s, and so cannot rewrite it', relname) FROM pg_class
    WHERE relnamespace = 'forgetdb'::regnamespace AND relname = ANY(:tables) AND NOT pg_has_role(relowner, 'USAGE')
"""
_UNGRANTED = """
    SELECT format('the role lacks a privilege: GRANT EXECUTE ON FUNCTION %s TO %I', name, current_user)
    FROM unnest(ARRAY['pg_switch_wal()', 'pg_ls_waldir()']) name WHERE NOT has_function_privilege(name, 'EXECUTE')
    UNION ALL SELECT format('the role lacks a privilege: GRANT pg_checkpoint TO %I', current_user)
    WHERE NOT EXISTS (SELECT FROM pg_roles WHERE (rolname = current_user AND rolsuper)
                      OR (rolname = 'pg_checkpoint' AND pg_has_role(oid, 'USAGE')))
"""
_NOT_REWRITTEN = """
    SELECT format('an older transaction kept erased rows in forgetdb.%s', relname) FROM pg_class
    WHERE relnamespace = 'forgetdb'::regnamespace AND relname = ANY(:tables) AND age(relfrozenxid) > age(:mark ::xid)
"""
# A base backup's history file is named after a segment, and holds no rows.
_OLD_WAL = r"""
    SELECT count(*) FROM pg_ls_waldir()
    WHERE name ~ '^[0-9A-F]{24}(\.partial)?$' AND substr(name, 9, 16) COLLATE "C" <= substr(:last, 9)
"""
_WAL_KEEPERS = """
    SELECT format('the replication slot %I', slot_name) FROM pg_replication_slots
    WHERE substr(pg_walfile_name(restart_lsn + 1), 9) COLLATE "C" <= substr(:last, 9)
    UNION ALL SELECT 'wal_keep_size' WHERE current_setting('wal_keep_size') <> '0'
    UNION ALL SELECT 'an archiver that is behind or failing' WHERE current_setting('archive_mode') <> 'off'
"""
_RECYCLING = """
    SELECT 'wal_recycle is on, so old WAL files are renamed with their bytes still in them; set it off'
    WHERE current_setting('wal_recycle') = 'on'
"""
_NEWEST_WAL = """SELECT max(name COLLATE "C") FROM pg_ls_waldir() WHERE name ~ '^[0-9A-F]{24}$'"""
# Taking a transaction id and committing it writes a record, without which a switch does nothing.
_WRITE_RECORD = "SELECT pg_current_xact_id()"
_SWITCH = "SELECT pg_walfile_name(pg_switch_wal() - 1)"
_BEYOND_REACH = """
    SELECT 'WAL archives keep erased bytes until they expire' WHERE current_setting('archive_mode') <> 'off'
    UNION ALL SELECT 'each replica keeps erased bytes in its own WAL' WHERE EXISTS (SELECT FROM pg_stat_replication)
    UNION ALL SELECT 'the server''s log may hold values from logged or failed statements'
    WHERE current_setting('log_min_messages') NOT IN ('fatal', 'panic')
"""


class Scrub:
    def __init__(self, database: Database, tables: Sequence[str], wait: float) -> None:
        self._tables = list(tables)
        self._database = database
        self._wait = wait
        self.mark = ""
        """A transaction id that is newer than every erasure to be covered."""

    def ask(self, statement: str, **parameters: object) -> list[Any]:
        with self._database.connection() as connection:
            citus.show_shards(connection)
            return list(connection.scalars(text(statement), {"tables": self._tables, **parameters}))

    def until_clear(self, obstacles: Callable[[], list[str]]) -> list[str]:
        deadline = time.monotonic() + self._wait
        while (found := obstacles()) and time.monotonic() < deadline:
            time.sleep(_PAUSE)
        return found

    def rewrite_tables(self) -> list[str]:
        if unowned := self.ask(_UNOWNED):
            return unowned
        self.mark = mark = self.ask(_MARK)[0]
        if older := self.until_clear(lambda: self.ask(_OLDER, mark=mark)):
            return older
        for table in self._tables:
            if locked := self.until_clear(lambda table=table: self._rewrite(table)):  # type: ignore[misc]
                return locked
        return self.keeping_rows(mark, self._tables)

    def keeping_rows(self, mark: str, tables: Sequence[str]) -> list[str]:
        """Lists the tables that may still have a row which was deleted before the mark."""
        return self.ask(_NOT_REWRITTEN, mark=mark, tables=list(tables))

    def rewrite_attached(self, oids: Sequence[int]) -> tuple[list[str], list[str]]:
        """Rewrites attached tables, and says what blocked that or lies beyond it. Old statistics must be dead first."""
        with self._database.outside_a_transaction("") as transaction:
            rewriting = Rewriting(transaction.catalog, oids)
            blockers = [*rewriting.out_of_reach(), *rewriting.renew_statistics(self.ask(_MARK)[0])]
            mark = self.ask(_MARK)[0]
            older = self.until_clear(lambda: self.ask(_OLDER, mark=mark))
            return blockers + (older or self.until_clear(lambda: rewriting.rewrite(mark))), rewriting.published()

    def run(self, *statements: str) -> None:
        with self._database.connection() as connection:
            citus.show_shards(connection)
            for statement in ("SET LOCAL statement_timeout = 0", *statements):
                connection.execute(text(statement))

    def _rewrite(self, table: str) -> list[str]:
        """Rewrites a table by CLUSTER, which unlike VACUUM FULL runs in a transaction, with a local lock timeout."""
        settings = f"SET LOCAL lock_timeout = '{LOCK_TIMEOUT}'", "SET LOCAL maintenance_work_mem = '256MB'"
        try:
            self.run(*settings, f"CLUSTER forgetdb.{table} USING {self.ask(_KEY, tables=[table])[0]}")
        except StoreError as error:
            if error.sqlstate not in _LOCK_FAILURES:
                raise
            return [f"another session holds a lock on forgetdb.{table}"]
        return []

    def finish(self, blockers: list[str]) -> tuple[list[str], list[str]]:
        return list(dict.fromkeys(blockers + self.ask(_UNGRANTED))) or self.retire_wal(), self.ask(_BEYOND_REACH)

    def retire_wal(self) -> list[str]:
        if recycling := self.ask(_RECYCLING):
            return recycling
        # Files ahead of the current one may have been recycled once, so every one that exists is used up.
        newest, last = self.ask(_NEWEST_WAL)[0], ""
        while last[8:] < newest[8:]:
            self.ask(_WRITE_RECORD)
            last = self.ask(_SWITCH)[0]
        return self.until_clear(lambda: self._checkpoint(last))

    def _checkpoint(self, last: str) -> list[str]:
        self.run("CHECKPOINT")
        if not (old := self.ask(_OLD_WAL, last=last)[0]):
            return []
        keepers = " or ".join(self.ask(_WAL_KEEPERS, last=last)) or "the server"
        return [f"{old} WAL files from before the scrub are kept by {keepers}"]
