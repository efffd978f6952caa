"""Checks what an erasure promised, by reading the tables again after the commit."""

from collections.abc import Sequence

from forgetdb.audit.auditor import Baseline
from forgetdb.audit.plain_text import PlainText, Sighting
from forgetdb.audit.results import Audit
from forgetdb.data.reasons import Reason
from forgetdb.data.records import TextRecord
from forgetdb.datamap.rows import MappedRow, by_table
from forgetdb.support.english import first_few
from forgetdb.tables.attached.attached_tables import AttachedTables
from forgetdb.tables.mapped.layout import Layout
from forgetdb.tables.mapped.mapped_rows import MappedRows


def copied_along(attached: AttachedTables, baseline: Baseline) -> list[TextRecord]:
    """What a trigger wrote in the erasure's own transaction, and has an erased text or an erased owner."""
    case, before = baseline.case, baseline.texts
    texts = {record.text for record in before.cut if not record.is_details}
    owners = {record.owners for record in before.cut if case.deleted[record] is Reason.OWNED} - {()}
    staying = case.staying | {record.id for record in (*before.staying, *before.echoes)}
    written = (record for record in attached.written_along() if record.id not in staying)
    return [record for record in written if record.text in texts or record.owners in owners]


def check_the_map(mapped: MappedRows, names: Sequence[str], audit: Audit) -> None:
    if not (layout := mapped.layout):
        return
    memory = mapped.memory
    audit.add_survivors(map(mapped.record_of, (*_unchanged(mapped, layout, PlainText(names)), *mapped.left_behind())))
    audit.notes += [
        f"rows of {table} that appeared meanwhile, and were erased too: {n}" for table, n in memory.copies.items()
    ]
    audit.notes += [f"rows of {table} that triggers changed: {n}" for table, n in memory.updated_along.items()]
    audit.gaps += [f"the materialised view {view} could not be refreshed; refresh it" for view in memory.stale_views]
    _read_impersonal_tables(layout, names, audit)


def _unchanged(mapped: MappedRows, layout: Layout, reading: PlainText) -> list[MappedRow]:
    """The rows that should be gone, that have an old value still, or whose keys or links spell a name."""
    memory, found = mapped.memory, []
    now = {place: memory.written.get(place, fate.row) for place, fate in memory.fates.items()}
    tables = by_table(now.values()).items()
    stored = {r.place: r for t, rows in tables for r in layout.tables[t].rows.by_keys([row.key for row in rows])}
    for place, fate in memory.fates.items():
        if row := stored.get(now[place].place):
            table = layout.tables[row.table]
            structure = {*table.relation.key, *(name for link in table.links for name in link.columns)}
            texts = [row.values[c.name,] or "" for c in table.columns if c.name in structure and c.kind == "text"]
            is_named = fate.action == "anonymise" and any(_names(reading, text) for text in texts)
            has_old_value = any(row.values[name,] == fate.row.values[name,] for name in fate.values)
            found += [row] * (fate.action == "delete" or has_old_value or is_named)
    return found


def _names(reading: PlainText, text: str) -> bool:
    """Whether a key spells a name or a mailbox. An opaque id stays in an anonymised row, and says nothing."""
    return bool(PlainText(name for name in reading.names if " " in name or "@" in name).sign(text))


def _read_impersonal_tables(layout: Layout, names: Sequence[str], audit: Audit) -> None:
    """Searches the tables that the map calls impersonal. A composer may share her name, but not her mailbox."""
    mailboxes = PlainText(name for name in names if "@" in name)
    full_names = PlainText(name for name in names if " " in name and "@" not in name)
    needles, named = [*mailboxes.needles(), *full_names.needles()], []
    for table in layout.impersonal if needles else ():
        keys = [row.key for row in table.searching(table.text_columns).containing(needles)]
        texts = [value for row in table.rows.by_keys(keys) for value in row.values.values() if value]
        if any(map(mailboxes.sign, texts)):
            audit.gaps.append(f"{table.label} holds the person's e-mail address, but the map says personal = false")
        elif any(full_names.sign(text) >= Sighting.CLEAR for text in texts):
            named.append(table.label)
    if named:
        audit.notes.append(f"the name or a number also stands in tables with personal = false: {first_few(named)}")
