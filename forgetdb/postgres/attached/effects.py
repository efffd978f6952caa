"""What foreign keys, triggers and rules will do when an attached table's rows go or change."""

from collections.abc import Iterator, Sequence
from typing import Any

from psycopg import sql

from forgetdb.attachments import Effect
from forgetdb.postgres.attached.catalog import LABEL, Catalog
from forgetdb.postgres.attached.statements import composed, listed
from forgetdb.postgres.attached.table_rows import TableRows, as_array

_COLUMNS = """ARRAY(SELECT attname::text FROM unnest({0}) WITH ORDINALITY k (number, place)
                    JOIN pg_attribute ON attrelid = {1} AND attnum = number ORDER BY place)"""
_REFERRING = f"""
    SELECT c.oid, n.nspname, c.relname, {LABEL}, confdeltype,
        {_COLUMNS.format("conkey", "conrelid")}, {_COLUMNS.format("confkey", "confrelid")},
        has_schema_privilege(n.oid, 'USAGE') AND has_table_privilege(c.oid, 'SELECT') AND NOT row_security_active(c.oid)
    FROM pg_constraint JOIN pg_class c ON c.oid = conrelid JOIN pg_namespace n ON n.oid = c.relnamespace
    WHERE contype = 'f' AND confrelid = $1 AND conparentid = 0 ORDER BY 4, conname"""
# pg_trigger.h: 8 is a trigger on DELETE, and 16 one on UPDATE. In pg_rewrite, those events are 4 and 2.
_WATCHING = """
    SELECT DISTINCT 'trigger', quote_ident(tgname) FROM pg_trigger
    WHERE (tgrelid = $1 OR tgrelid IN (SELECT relid FROM pg_partition_tree($1::oid::regclass)))
      AND NOT tgisinternal AND tgenabled <> 'D' AND (($2 AND tgtype & 8 > 0) OR ($3 AND tgtype & 16 > 0))
    UNION SELECT 'rule', quote_ident(rulename) FROM pg_rewrite
    WHERE ev_class = $1 AND ev_enabled <> 'D' AND (($2 AND ev_type = '4') OR ($3 AND ev_type = '2')) ORDER BY 2"""
_KINDS: dict[str, Any] = {"c": "cascade", "n": "set null", "d": "set null", "a": "restrict", "r": "restrict"}
_DEEPEST = 6


def effects_of(rows: TableRows, deleted: Sequence[str], *, updated: bool) -> list[Effect]:
    relation = rows.relation
    found = list(_watchers(rows.catalog, relation.oid, relation.label, deleting=bool(deleted), updating=updated))
    if deleted:
        going = composed("{} t WHERE {}", relation.identifier, rows.matching)
        found += _following(rows, [relation.oid], relation.label, going, as_array(deleted))
    return list(dict.fromkeys(found))


def _watchers(catalog: Catalog, oid: int, label: str, *, deleting: bool, updating: bool) -> Iterator[Effect]:
    return (Effect(label, kind, name) for kind, name in catalog.ask(_WATCHING, oid, deleting, updating))


def _following(rows: TableRows, path: list[int], label: str, going: sql.Composed | None, keys: str) -> Iterator[Effect]:
    """`going` is a FROM clause for the rows that go of the last table in `path`, or None if we cannot read them."""
    for oid, schema, name, child, action, own, theirs, is_readable in rows.ask(_REFERRING, path[-1]):
        referring, count = None, None
        if going and is_readable:
            own, theirs = (listed(sql.Identifier("t", column) for column in columns) for columns in (own, theirs))
            referring = composed(
                "{} t WHERE ({}) IN (SELECT {} FROM {})", sql.Identifier(schema, name), own, theirs, going
            )
            if not (count := rows.ask(sql.SQL("SELECT count(*) FROM ") + referring, keys)[0][0]):
                continue
        yield Effect(label, kind := _KINDS[action], child, count)
        yield from _watchers(rows.catalog, oid, child, deleting=kind == "cascade", updating=kind == "set null")
        if kind == "cascade" and len(path) < _DEEPEST and (count or oid not in path):
            yield from _following(rows, [*path, oid], child, referring, keys)


def dependants(catalog: Catalog, oid: int, *, cascading: bool = False) -> dict[int, str]:
    """The tables that refer to this one, directly or through others."""
    found: dict[int, str] = {}
    unread = [oid]
    while unread:
        for child, _, _, label, action, *_ in catalog.ask(_REFERRING, unread.pop()):
            if child not in found and child != oid and (action == "c" or not cascading):
                found[child] = label
                unread.append(child)
    return found
