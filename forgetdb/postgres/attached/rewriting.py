"""Rewrites attached tables, and the statistics that hold samples of their values."""

from collections.abc import Iterable, Iterator, Sequence

from psycopg import sql

from forgetdb.postgres.attached.catalog import LABEL, Catalog
from forgetdb.postgres.attached.effects import dependants
from forgetdb.postgres.attached.statements import composed

_CLASSES = "pg_class c JOIN pg_namespace n ON n.oid = c.relnamespace"
_WITH_CHILDREN = f"""
    WITH RECURSIVE family (oid) AS (
        SELECT unnest($1::oid[]) UNION SELECT inhrelid FROM pg_inherits JOIN family ON inhparent = oid)
    SELECT c.oid, n.nspname, c.relname, {LABEL}, c.relkind,
        pg_has_role(relowner, 'USAGE') OR pg_has_role('pg_database_owner', 'USAGE')
    FROM {_CLASSES} WHERE c.oid IN (SELECT oid FROM family) ORDER BY 4"""
_STATISTICS = "SELECT unnest(ARRAY['pg_statistic', 'pg_statistic_ext_data']::regclass[])::oid"
# ANALYZE leaves the old figures of a table that has no rows, and of a column that it is told to pass over.
_LEFT_BY_ANALYZE = """
    SELECT c.oid, a.attnum FROM pg_class c JOIN pg_namespace n ON n.oid = c.relnamespace
    JOIN pg_attribute a ON a.attrelid = c.oid
    JOIN pg_stats s ON (s.schemaname, s.tablename, s.attname) = (n.nspname, c.relname, a.attname)
    WHERE (c.oid = $1 OR c.oid IN (SELECT indexrelid FROM pg_index WHERE indrelid = $1))
      AND (a.attstattarget = 0 OR (SELECT reltuples FROM pg_class WHERE oid = $1) = 0)"""
_EXTENDED = "FROM pg_statistic_ext WHERE stxrelid = $1 AND (SELECT reltuples FROM pg_class WHERE oid = $1) = 0"
_PUBLISHED = """SELECT DISTINCT format('subscribers to the publication %I keep their own copies', pubname)
    FROM pg_publication_tables WHERE format('%I.%I', schemaname, tablename)::regclass::oid = ANY($1::oid[])"""


class Rewriting:
    """Needs a connection that commits each statement."""

    def __init__(self, catalog: Catalog, oids: Iterable[int]) -> None:
        self._catalog = catalog
        reached = {each for oid in oids for each in (oid, *dependants(catalog, oid, cascading=True))}
        self._tables = catalog.ask(_WITH_CHILDREN, list(reached))
        self._statistics = catalog.ask(_WITH_CHILDREN, [oid for (oid,) in catalog.ask(_STATISTICS)])

    def out_of_reach(self) -> Iterator[str]:
        for _, _, _, label, kind, is_ours in self._tables:
            if kind == "f" or not is_ours:
                yield f"the role does not own {label}, or it lies in another database, and so cannot rewrite it"
        if not all(is_ours for *_, is_ours in self._statistics):
            yield "the role does not own the database, and so cannot rewrite pg_statistic, which keeps sampled values"

    def published(self) -> list[str]:
        return [text for (text,) in self._catalog.ask(_PUBLISHED, [table[0] for table in self._tables])]

    def renew_statistics(self) -> Iterator[str]:
        ask = self._catalog.ask
        may_delete = ask("SELECT has_table_privilege('pg_statistic', 'DELETE')")[0][0]
        for oid, schema, name, label, _, is_ours in self._tables:
            if not is_ours:
                continue
            ask(composed("ANALYZE {}", sql.Identifier(schema, name)))
            if may_delete:
                ask(f"DELETE FROM pg_statistic WHERE (starelid, staattnum) IN ({_LEFT_BY_ANALYZE})", oid)
                ask(f"DELETE FROM pg_statistic_ext_data WHERE stxoid IN (SELECT oid {_EXTENDED})", oid)
            elif ask(_LEFT_BY_ANALYZE, oid):
                yield f"ANALYZE left old statistics of {label}, as it does of an empty table; scrub as a superuser"

    def rewrite(self, mark: str) -> list[str]:
        """Returns what is still as it was at the transaction `mark`. A table that is in use is passed over."""
        for _, schema, name, *_ in self._older_than(mark):
            self._catalog.ask(composed("VACUUM (FULL, SKIP_LOCKED) {}", sql.Identifier(schema, name)))
        return [
            f"{table[3]} was not rewritten: another session holds a lock or an older snapshot"
            for table in self._older_than(mark)
        ]

    def _older_than(self, mark: str) -> Sequence[tuple[int, str, str, str, str, bool]]:
        query = "SELECT oid FROM pg_class WHERE oid = ANY($1::oid[]) AND age(relfrozenxid) > age($2::text::xid)"
        ours = [table for table in (*self._tables, *self._statistics) if table[4] == "r" and table[5]]
        older = {oid for (oid,) in self._catalog.ask(query, [table[0] for table in ours], mark)}
        return [table for table in ours if table[0] in older]
