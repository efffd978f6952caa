"""What foreign keys, triggers and rules will do when an attached table's rows go or change."""

from collections.abc import Iterator, Sequence
from typing import Any, Literal, NamedTuple

from psycopg import sql

from forgetdb.data.attachments import Effect
from forgetdb.datamap.rows import FieldPath
from forgetdb.postgres.attached.catalog import LABEL, Catalog, Relation, column_names
from forgetdb.postgres.attached.statements import composed, listed
from forgetdb.postgres.attached.table_rows import TableRows, as_array, field_text

_REFERRING = f"""
    SELECT c.oid, n.nspname, c.relname, {LABEL}, confdeltype,
        {column_names("conkey", "conrelid")}, {column_names("confkey", "confrelid")},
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
_DEEPEST = 12


class Referring(NamedTuple):
    """The rows of `table` that refer, by one foreign key, to rows of `parent` which are to be deleted."""

    parent: str
    table: str
    oid: int
    kind: Literal["cascade", "set null", "restrict"]
    columns: Sequence[str]
    rows: int | None
    """None if the role cannot read them, or if they lie too deep to be counted."""
    clause: sql.Composed | None
    """A FROM clause that gives them, with `keys` as $1."""
    keys: str


def referring_to(rows: TableRows, deleted: Sequence[str]) -> Iterator[Referring]:
    """Finds what refers to the rows with these keys, through every cascade that deleting them sets off."""
    relation = rows.relation
    going = composed("{} t WHERE {}", relation.identifier, rows.matching)
    return _following(rows, [relation.oid], relation.label, going, as_array(deleted))


def _following(
    rows: TableRows, path: list[int], label: str, going: sql.Composed | None, keys: str
) -> Iterator[Referring]:
    """Follows the keys on from `path`. `going` is a FROM clause for its last table's rows that go, if readable."""
    for oid, schema, name, child, action, own, theirs, is_readable in rows.ask(_REFERRING, path[-1]):
        clause, count = None, None
        if going and is_readable and len(path) < _DEEPEST:
            near, far = (listed(sql.Identifier("t", column) for column in columns) for columns in (own, theirs))
            clause = composed("{} t WHERE ({}) IN (SELECT {} FROM {})", sql.Identifier(schema, name), near, far, going)
            if not (count := rows.ask(sql.SQL("SELECT count(*) FROM ") + clause, keys)[0][0]):
                continue
        yield Referring(label, child, oid, _KINDS[action], own, count, clause, keys)
        if action == "c" and (count or oid not in path):
            yield from _following(rows, [*path, oid], child, clause, keys)


def count_unowned(
    rows: TableRows, referring: Referring, relation: Relation, owner: FieldPath, owners: Sequence[str]
) -> int:
    """How many of the referring rows, which are `relation`'s, have none of these owners."""
    assert referring.clause
    statement = composed(
        "SELECT count(*) FROM {} AND ({} = ANY($2::text[])) IS NOT TRUE", referring.clause, field_text(relation, owner)
    )
    return int(rows.ask(statement, referring.keys, list(owners))[0][0])


def effects_of(rows: TableRows, deleted: Sequence[str], *, updated: bool) -> list[Effect]:
    catalog, relation = rows.catalog, rows.relation
    found = watchers(catalog, relation.oid, relation.label, deleting=bool(deleted), updating=updated)
    for each in referring_to(rows, deleted) if deleted else ():
        found.append(Effect(each.parent, each.kind, each.table, each.rows))
        found += watchers(
            catalog, each.oid, each.table, deleting=each.kind == "cascade", updating=each.kind == "set null"
        )
    return list(dict.fromkeys(found))


def watchers(catalog: Catalog, oid: int, label: str, *, deleting: bool, updating: bool) -> list[Effect]:
    """The triggers and rules that such a change to a table sets off."""
    return [Effect(label, kind, name) for kind, name in catalog.ask(_WATCHING, oid, deleting, updating)]


def cascades_from(catalog: Catalog, oid: int) -> bool:
    return any(action == "c" for _, _, _, _, action, *_ in catalog.ask(_REFERRING, oid))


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
