"""Rewrites attached tables, and the statistics that hold samples of their values."""

from collections.abc import Iterable, Iterator, Sequence

from psycopg import sql

from forgetdb.postgres.attached.catalog import LABEL, Catalog
from forgetdb.postgres.attached.effects import dependants
from forgetdb.postgres.attached.statements import composed

_CLASSES = "pg_class c JOIN pg_namespace n ON n.oid = c.relnamespace"
_DESCRIPTION = f"""c.oid, n.nspname, c.relname, {LABEL}, c.relkind,
    pg_has_role(relowner, 'USAGE') OR pg_has_role('pg_database_owner', 'USAGE') FROM {_CLASSES}"""
_WITH_CHILDREN = f"""
    WITH RECURSIVE family (oid) AS (
        SELECT unnest($1::oid[]) UNION SELECT inhrelid FROM pg_inherits JOIN family ON inhparent = oid)
    SELECT {_DESCRIPTION} WHERE c.oid IN (SELECT oid FROM family) ORDER BY 4"""
_PARENTS = f"""
    WITH RECURSIVE above (oid) AS (
        SELECT inhparent FROM pg_inherits WHERE inhrelid = ANY($1::oid[])
        UNION SELECT inhparent FROM pg_inherits JOIN above ON inhrelid = oid)
    SELECT {_DESCRIPTION} WHERE c.oid IN (SELECT oid FROM above) AND c.oid <> ALL($1::oid[]) ORDER BY 4"""
_STATISTICS = "SELECT unnest(ARRAY['pg_statistic', 'pg_statistic_ext_data']::regclass[])::oid"
_WITH_INDEXES = "(SELECT $1::oid UNION SELECT indexrelid FROM pg_index WHERE indrelid = $1)"
_BEFORE = "age(xmin) > age($2::text::xid)"
_DROP_OLD = (
    f"DELETE FROM pg_statistic WHERE starelid IN {_WITH_INDEXES} AND {_BEFORE}",
    f"""DELETE FROM pg_statistic_ext_data
        WHERE stxoid IN (SELECT oid FROM pg_statistic_ext WHERE stxrelid = $1) AND {_BEFORE}""",
)
# ANALYZE leaves the old figures of a table or a partial index that has no rows, and of a column that it passes over.
_LEFT_BY_ANALYZE = f"""
    SELECT FROM {_CLASSES} JOIN pg_attribute a ON a.attrelid = c.oid
    JOIN pg_stats s ON (s.schemaname, s.tablename, s.attname) = (n.nspname, c.relname, a.attname)
    WHERE c.oid IN {_WITH_INDEXES} AND (a.attstattarget = 0 OR (c.reltuples <= 0 AND NOT (inherited AND EXISTS (
        SELECT FROM pg_inherits JOIN pg_class child ON child.oid = inhrelid
        WHERE inhparent = c.oid AND reltuples > 0))))"""
# VACUUM FREEZE moves relfrozenxid too, and leaves the bytes. Only a new file shows a rewrite.
_FILES = """SELECT oid, pg_relation_filenode(oid), age(relfrozenxid) > age($2::text::xid)
    FROM pg_class WHERE oid = ANY($1::oid[])"""
_PUBLISHED = """SELECT DISTINCT format('subscribers to the publication %I keep their own copies', pubname)
    FROM pg_publication_tables WHERE format('%I.%I', schemaname, tablename)::regclass::oid = ANY($1::oid[])"""


class Rewriting:
    """Needs a connection that commits each statement."""

    def __init__(self, catalog: Catalog, oids: Iterable[int]) -> None:
        self._catalog = catalog
        reached = {each for oid in oids for each in (oid, *dependants(catalog, oid, cascading=True))}
        self._tables = catalog.ask(_WITH_CHILDREN, list(reached))
        self._parents = catalog.ask(_PARENTS, [table[0] for table in self._tables])
        """Their statistics sample their children's rows."""
        self._files_before: dict[int, int] = {}
        self._statistics = catalog.ask(_WITH_CHILDREN, [oid for (oid,) in catalog.ask(_STATISTICS)])

    def out_of_reach(self) -> Iterator[str]:
        for _, _, _, label, kind, is_ours in (*self._tables, *self._parents):
            if kind == "f" or not is_ours:
                yield f"the role does not own {label}, or it lies in another database, and so cannot rewrite it"
        if not all(is_ours for *_, is_ours in self._statistics):
            yield "the role does not own the database, and so cannot rewrite pg_statistic, which keeps sampled values"

    def published(self) -> list[str]:
        return [text for (text,) in self._catalog.ask(_PUBLISHED, [table[0] for table in self._tables])]

    def renew_statistics(self, mark: str) -> Iterator[str]:
        """Renews the statistics. A superuser deletes those that ANALYZE leaves as they were at the `mark`."""
        ask = self._catalog.ask
        may_delete = ask("SELECT has_table_privilege('pg_statistic', 'DELETE')")[0][0]
        for oid, schema, name, label, _, is_ours in (*self._tables, *self._parents):
            if not is_ours:
                continue
            ask(composed("ANALYZE {}", sql.Identifier(schema, name)))
            for statement in _DROP_OLD if may_delete else ():
                ask(statement, oid, mark)
            if not may_delete and ask(_LEFT_BY_ANALYZE, oid):
                yield f"ANALYZE left old statistics of {label}, as it does where no row is left; scrub as a superuser"

    def rewrite(self, mark: str) -> list[str]:
        """Returns what is still as it was at the transaction `mark`. A table that is in use is passed over."""
        for _, schema, name, *_ in self._older_than(mark):
            self._catalog.ask(composed("VACUUM (FULL, SKIP_LOCKED) {}", sql.Identifier(schema, name)))
        return [
            f"{table[3]} was not rewritten: another session holds a lock or an older snapshot"
            for table in self._older_than(mark)
        ]

    def _older_than(self, mark: str) -> Sequence[tuple[int, str, str, str, str, bool]]:
        ours = [table for table in (*self._tables, *self._statistics) if table[4] == "r" and table[5]]
        files = self._catalog.ask(_FILES, [table[0] for table in ours], mark)
        older = {oid for oid, file, is_old in files if self._files_before.setdefault(oid, file) == file or is_old}
        return [table for table in ours if table[0] in older]
