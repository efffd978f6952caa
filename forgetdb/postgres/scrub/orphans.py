"""Files that no relation owns. A crash leaves the half-made copy of a table, and Postgres never removes it."""

import uuid
from collections.abc import Iterator
from contextlib import contextmanager

from sqlalchemy import text

from forgetdb.postgres.database import Database
from forgetdb.postgres.scrub.rewrite import Scrub

_BEGUN = "rewrite begun "
_LISTING = ("pg_ls_dir(text)", "pg_stat_file(text, boolean)")
_MAY_LIST = "SELECT " + " AND ".join(f"has_function_privilege('{name}', 'EXECUTE')" for name in _LISTING)
# The file of a dropped relation stays, empty, until the next checkpoint.
_UNOWNED = r"""
    WITH owned AS MATERIALIZED (SELECT pg_relation_filepath(oid) AS path FROM pg_class WHERE NOT relisshared),
    files AS MATERIALIZED (
        SELECT folder || '/' || name AS path, folder || '/' || substring(name FROM '^\d+') AS relation
        FROM (SELECT DISTINCT substring(path FROM '^(.*)/') AS folder FROM owned WHERE path IS NOT NULL) folders,
        pg_ls_dir(folder) name WHERE name ~ '^\d+(_fsm|_vm|_init)?(\.\d+)?$')
    SELECT path FROM files
    WHERE NOT EXISTS (SELECT FROM owned WHERE owned.path = relation) AND (pg_stat_file(path, true)).size > 0"""
_RUNNING = """
    SELECT virtualxid FROM pg_locks JOIN pg_stat_activity USING (pid)
    WHERE locktype = 'virtualxid' AND granted AND pid <> pg_backend_pid() AND datname = current_database()
      AND backend_type IS DISTINCT FROM 'autovacuum worker'
    UNION ALL SELECT gid FROM pg_prepared_xacts WHERE database = current_database()"""


@contextmanager
def noting_a_rewrite(database: Database) -> Iterator[list[str]]:
    """Yields the notes of other rewrites that have not ended. This one's note stays if the block is cut off."""
    note = _BEGUN + uuid.uuid4().hex
    unfinished = [name for name in database.settle({note: ""}) if name.startswith(_BEGUN) and name != note]
    yield unfinished
    drop_notes(database, [note])


def drop_notes(database: Database, notes: list[str]) -> None:
    with database.connection() as connection:
        connection.execute(text("DELETE FROM forgetdb.settings WHERE name = ANY(:notes)"), {"notes": notes})


def orphaned_files(scrub: Scrub, database: Database, *, was_cut_off: bool) -> list[str]:
    """Says which orphaned files block a scrub. In an embedded store, they are removed."""
    if not scrub.ask(_MAY_LIST)[0]:
        if not was_cut_off:
            return []
        return [
            "an earlier scrub was cut off, and may have left a copy of a table that this role cannot look for: "
            f"GRANT EXECUTE ON FUNCTION {', '.join(_LISTING)}"
        ]
    if not (suspects := set(scrub.ask(_UNOWNED))):
        return []
    # A table that a running transaction is making is not in the catalog yet either.
    running = set(scrub.ask(_RUNNING))
    if scrub.until_clear(lambda: list(running.intersection(scrub.ask(_RUNNING)))):
        return ["some files belong to no table, or to one that a running transaction is making; scrub again"]
    orphans = sorted(suspects.intersection(scrub.ask(_UNOWNED)))
    if orphans and database.server:
        scrub.run("CHECKPOINT")  # so that the server has nothing left to write to them
        database.server.remove_files(orphans)
    elif orphans:
        return [f"a crash left files that no table owns; remove them from the data directory: {', '.join(orphans)}"]
    return []
