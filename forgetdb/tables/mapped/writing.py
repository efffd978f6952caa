"""Carries out the fates of rows, in an order that their foreign keys allow."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence

from forgetdb.datamap.rows import MappedRow, Place, by_table
from forgetdb.postgres.attached.row_writes import NewValues, Write, carry_out
from forgetdb.postgres.attached.tally import Writes, writes_so_far
from forgetdb.postgres.locks import BRIEF_WAITS
from forgetdb.support.errors import StalePlan, TableError
from forgetdb.tables.mapped.fates import Fate
from forgetdb.tables.mapped.layout import Layout


def locked(layout: Layout, places: Iterable[Place]) -> dict[Place, MappedRow]:
    """Locks and reads those of the rows that are still there. No row can come to refer to a locked one."""
    keys: dict[str, set[str]] = defaultdict(set)
    for table, key in places:
        keys[table].add(key)
    layout.catalog.ask(BRIEF_WAITS)
    return {
        row.place: row for table in sorted(keys) for row in layout.tables[table].rows.by_keys(keys[table], lock=True)
    }


def write(layout: Layout, fates: Sequence[Fate]) -> tuple[dict[Place, MappedRow], Writes]:
    """Returns what each row that stays has become, and what the database wrote besides."""
    others = [fate.row for fate in fates if fate.action == "unlink"]
    now = locked(layout, (row.place for row in others))
    if changed := next((row for row in others if now.get(row.place) != row), None):
        raise StalePlan(f"rows of {changed.table} changed while the plan was made; try again")
    before, done, written = writes_so_far(layout.catalog), Writes.none(), dict[Place, MappedRow]()
    for statement in (*_updates(layout, [fate for fate in fates if fate.values]), *_deletes(layout, fates)):
        for table, old_key, row in carry_out(layout.catalog, statement):
            (done.updated if row else done.deleted)[table] += 1
            written |= {(table, old_key): row} if row else {}
    for fate in fates[-1:]:
        layout.tables[fate.row.table].rows.rows.check_constraints()
    beyond = writes_so_far(layout.catalog).less(before).less(done)
    _refuse_losses(layout, beyond.deleted)
    return written, beyond


def _refuse_losses(layout: Layout, deleted: Counter[str]) -> None:
    for label, count in deleted.items():
        if (table := layout.tables.get(label)) and (table.is_person or table.of_kind("owner", "maybe_owner")):
            raise TableError(f"a trigger would delete {count:,} more rows of {label}; nothing was changed")


def _writes(layout: Layout, fates: Iterable[Fate]) -> list[Write]:
    alike: dict[tuple[str, ...], dict[str, NewValues]] = defaultdict(dict)
    for fate in fates:
        alike[fate.row.table, *sorted(fate.values)][fate.row.key] = dict(sorted(fate.values.items()))
    return [Write(layout.tables[table].rows, rows) for (table, *_), rows in alike.items()]


def _updates(layout: Layout, fates: Sequence[Fate]) -> Iterator[list[Write]]:
    """Groups the updates. A key that changes, and what refers to it, must change in one statement."""
    rekeyed = {
        table
        for fate in fates
        for link in layout.tables[fate.row.table].incoming
        if link.is_declared and not fate.values.keys().isdisjoint(link.target_columns)
        for table in (link.table, link.target)
    }
    yield from ([each] for each in _writes(layout, (fate for fate in fates if fate.row.table not in rekeyed)))
    if rekeyed:
        yield _writes(layout, (fate for fate in fates if fate.row.table in rekeyed))


def _deletes(layout: Layout, fates: Sequence[Fate]) -> Iterator[list[Write]]:
    """Each row after those that refer to it. Rows that refer to one another go in one statement."""
    waiting = {fate.row.place: fate for fate in fates if fate.action == "delete"}
    while waiting:
        present = {row.table for row in (fate.row for fate in waiting.values())}
        blocked = {
            fate.row.table
            for fate in waiting.values()
            if any(place in waiting and place[0] != fate.row.table for place in fate.after)
        }
        ready = [
            waiting.pop(row.place)
            for table, rows in by_table([f.row for f in waiting.values()]).items()
            if table not in blocked or blocked == present
            for row in rows
        ]
        writes = _writes(layout, ready)
        yield from [writes] if blocked == present else ([each] for each in writes)
