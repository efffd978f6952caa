"""What follows from the decisions on a map's rows: what they own goes too, and each is deleted or anonymised."""

from collections.abc import Iterable

from forgetdb.data.reasons import Reason
from forgetdb.data.records import Record, only_texts
from forgetdb.datamap.rows import MappedRow
from forgetdb.datamap.tables import RowAction, RowChange
from forgetdb.frozen.format1 import Digest
from forgetdb.frozen.format2 import group_id
from forgetdb.planning.rulings import Ruling, Rulings
from forgetdb.tables.mapped.mapped_rows import MappedRows
from forgetdb.tables.mapped.walk import Reached

_SHOWN, _WIDEST = 8, 60


def row_ruling(mapped: MappedRows, reached: Reached, digest: Digest) -> tuple[Record, Ruling]:
    doubt = Ruling("review", Reason.MAY_OWN, group=group_id(digest, "table", reached.row.table))
    return mapped.record_of(reached.row), Ruling("delete", Reason.OWNED) if reached.is_certain else doubt


def of_whole_rows(rulings: Rulings) -> Rulings:
    return {record: rulings[record] for record in only_texts(rulings) if record.is_row}


def is_theirs(ruling: Ruling) -> bool:
    return ruling.removes or ruling.reason in (Reason.NOTHING_TO_ERASE, Reason.HELD)


def with_owned_rows(mapped: MappedRows, rulings: Rulings, digest: Digest) -> Rulings:
    """Adds all that is owned by the rows that a reviewer has called the person's."""
    if not mapped.layout or not (whole := of_whole_rows(rulings)):
        return rulings
    spared = {row.place for row in mapped.rows_of(record for record in whole if not is_theirs(whole[record]))}
    theirs = mapped.rows_of(record for record in whole if is_theirs(whole[record]))
    reached = mapped.walk(
        (Reached(row, mapped.memory.paths.get(mapped.ref_of(row), row.table)) for row in theirs), spared
    )
    decided = {record: ruling for record, ruling in rulings.items() if ruling.reason is not Reason.NOTHING_TO_ERASE}
    return dict(row_ruling(mapped, each, digest) for each in reached) | decided


def with_fates(mapped: MappedRows, rulings: Rulings) -> Rulings:
    """Says of each row whether it is deleted, stays with placeholders, or has nothing to lose."""
    if not mapped.layout:
        return rulings
    rulings = _waiting_together(mapped, rulings)
    whole = of_whole_rows(rulings)
    mapped.memory.left_alone = {row.place for row in mapped.rows_of(r for r in whole if not whole[r].removes)}
    going = [record for record in whole if whole[record].removes]
    fates = {mapped.ref_of(fate.row): fate for fate in mapped.fates.of(mapped.rows_of(going))}
    settled = {
        record: whole[record]._replace(takes_holder=fates[record.id].action == "delete")
        if record.id in fates
        else Ruling("keep", Reason.NOTHING_TO_ERASE)
        for record in going
    }
    return with_values_shown(mapped, rulings | settled)


def _waiting_together(mapped: MappedRows, rulings: Rulings) -> Rulings:
    """Holds back the cuts in a keyless row that has doubts. It is known by its contents, which a cut changes."""
    keyless = {r: r.holder for r in rulings if (table := mapped.table_of(r)) and not table.relation.has_key}
    waiting = {keyless[record]: rulings[record].group for record in keyless if rulings[record].decision == "review"}
    early = (
        record for record, row in keyless.items() if row in waiting and row != record.id and rulings[record].removes
    )
    return rulings | {r: rulings[r]._replace(decision="review", group=waiting[keyless[r]]) for r in early}


def with_values_shown(mapped: MappedRows, rulings: Rulings) -> Rulings:
    """Shows a reviewer what each doubtful row holds."""
    doubtful = {record.id: record for record, ruling in of_whole_rows(rulings).items() if ruling.decision == "review"}
    shown: Rulings = {}
    for row in mapped.rows_of(doubtful.values()):
        record, values = doubtful[mapped.ref_of(row)], list(_values(mapped, row).items())[:_SHOWN]
        shown[record] = rulings[record]._replace(context=(", ".join(f"{n}: {v[:_WIDEST]}" for n, v in values),))
    return rulings | shown


def _values(mapped: MappedRows, row: MappedRow) -> dict[str, str]:
    columns = mapped.layout.tables[row.table].columns if mapped.layout else []
    return {
        column.name: f"({column.type})" if column.kind in ("binary", "vector", "floats") else value
        for column in columns
        if (value := row.values[column.name,])
    }


def changes(mapped: MappedRows, rulings: Rulings) -> list[RowChange]:
    """Each of the person's rows, and each of the others' that loses a link."""
    if not (whole := of_whole_rows(rulings)):
        return []
    rows = {mapped.ref_of(row): row for row in mapped.rows_of(whole)}
    fates = mapped.fates.of(mapped.rows_of(record for record in whole if whole[record].removes))

    def change(row: MappedRow, action: RowAction, columns: Iterable[str] = ()) -> RowChange:
        ref = mapped.ref_of(row)
        if action == "unlink":
            return RowChange(row.table, row.shown_key, action, tuple(columns), id=ref)
        path = mapped.memory.paths.get(ref, "")
        return RowChange(row.table, row.shown_key, action, tuple(columns), path, ref, _values(mapped, row))

    found = [change(fate.row, fate.action, fate.values) for fate in fates]
    for record, ruling in whole.items():
        if record.id in rows and not ruling.removes and ruling.reason is not Reason.REVIEWER_KEPT:
            action: RowAction = "hold" if ruling.holds else "review" if ruling.decision == "review" else "keep"
            found.append(change(rows[str(record.id)], action))
    return sorted(
        found, key=lambda each: (each.action == "unlink", len(each.path), each.table, len(each.key), each.key)
    )
