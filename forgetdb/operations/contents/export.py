"""Exporting a namespace, or all that it holds about one entity."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from forgetdb.data.reasons import CERTAIN_BUT_BLOCKED, SWEPT_ALONG, Reason
from forgetdb.data.records import Row
from forgetdb.datamap.tables import RowChange
from forgetdb.formats.row_reader import Format
from forgetdb.formats.row_writer import write_rows
from forgetdb.frozen.format1 import name_key
from forgetdb.identity.requests import Request
from forgetdb.operations.erasure import plan as planner
from forgetdb.operations.erasure.steps import as_rows
from forgetdb.operations.session import Session
from forgetdb.planning.items import Excerpt, Item
from forgetdb.planning.rulings import Ruling
from forgetdb.tables.rules.whole_rows import changes
from forgetdb.text.mentions import Mention
from forgetdb.text.readings import Certainty
from forgetdb.text.sentences import parts_about


@dataclass(frozen=True, slots=True)
class ExportReport:
    triplets: int
    doubtful: int = 0
    """Rows left out because they may be someone else's. `plan` lists them."""
    passages: int = 0
    passages_left_out: int = 0
    """Only JSON Lines has a place for them."""
    held: int = 0
    """Held records that were written."""
    held_left_out: int = 0
    """An export of everything is loaded and served, so it leaves them out."""


def export(session: Session, path: Path, file_format: Format) -> ExportReport:
    with session.snapshot() as contents:
        write_rows(
            path,
            file_format,
            contents.transaction.rows.stream(),
            contents.transaction.rows.distinct,
            with_owners=contents.transaction.rows.any_owned(),
            passages=contents.transaction.passages.stream(),
        )
        passages = contents.transaction.passages.count()
        written = passages if file_format == "jsonl" else 0
        return ExportReport(
            contents.transaction.rows.count(),
            0,
            written,
            passages - written,
            held_left_out=len(contents.transaction.held.all()),
        )


def _held(session: Session, entity: str | None) -> list[Row]:
    with session.consult() as (contents, history):
        table = contents.transaction.held
        records = table.all() if entity is None else table.of_receipts(e.receipt.id for e in history.of_names([entity]))
        in_place = contents.collections.get(held.record.id for held in records if held.is_in_place)
        whole = changes(contents.tables.mapped, dict.fromkeys(in_place, Ruling("keep", Reason.HELD)))
        in_place = [record for record in in_place if not contents.tables.mapped.recognises(record.id)]
    return [row for change in whole for row in _columns_of(change)] + [
        record
        if isinstance(record, Row)
        else Row(
            0, record.table or record.source or "document", "text", record.text, record.sources, owners=record.owners
        )
        for record in (*(held.record for held in records if not held.is_in_place), *in_place)
    ]


def _write(path: Path, file_format: Format, rows: Sequence[Row], *, with_owners: bool = False) -> None:
    write_rows(
        path, file_format, rows, lambda field: sorted({getattr(row, field) for row in rows}), with_owners=with_owners
    )


def export_held(session: Session, path: Path, file_format: Format, entity: str | None) -> ExportReport:
    _write(path, file_format, rows := _held(session, entity), with_owners=any(row.owners for row in rows))
    return ExportReport(len(rows), held=len(rows))


def export_entity(session: Session, path: Path, file_format: Format, entity: str) -> ExportReport:
    """Writes what the store holds about an entity: what a forget would surely erase, and what a hold has kept."""
    plan, held = planner.plan(session, Request(entity)), _held(session, entity)
    mentions = {record.id: found for record, found in plan.considered.items()}
    own_names = set(map(name_key, plan.names))
    certain = (e for e in plan.excerpts if e.decision == "delete" or e.held or e.reason in CERTAIN_BUT_BLOCKED)
    rows = [
        *(_own_part(item, mentions.get(item.id, [])) for item in (*plan.delete, *plan.held)),
        *(_own_text(e) for e in certain if not (e.labels or e.is_row) and e.reason not in SWEPT_ALONG),
        *(row for change in plan.rows if change.action != "review" for row in _columns_of(change)),
        *_transcripts(session, [change for change in plan.rows if change.action != "review"]),
        *as_rows(
            (alias for alias in plan.aliases if not own_names.isdisjoint(map(name_key, alias[:2]))),
            (registration for registration in plan.registrations if registration.entity in plan.names),
        ),
    ]
    listed = {row.triplet for row in rows}
    rows += [row for row in held if row.triplet not in listed]
    _write(path, file_format, rows)
    doubtful = len(plan.review) + sum(
        e.decision == "review" and e.reason not in CERTAIN_BUT_BLOCKED for e in plan.excerpts
    )
    return ExportReport(len(rows), doubtful, held=len(held))


def _transcripts(session: Session, rows: Sequence[RowChange]) -> list[Row]:
    """What was said in the entity's checkpoints, whose columns are packed."""
    with session.read() as contents:
        threads, said = contents.tables.threads, []
        for store in (store for store in threads.stores.values() if store.table.parts):
            ids = {row.values.get(str(store.table.thread), "") for row in rows if row.table == store.label}
            for thread in threads.named(store, ids):
                subject = f"{store.label}:{thread.id}"
                said += [Row(0, subject, thread.role_of(each) or "state", each.text) for each in thread.sentences]
    return said


def _columns_of(change: RowChange) -> list[Row]:
    return [Row(0, f"{change.table}:{change.key}", column, value) for column, value in change.values.items()]


def _own_text(excerpt: Excerpt) -> Row:
    cuts = excerpt.ruling.cuts if excerpt.ruling else ()
    text = ", ".join(excerpt.text[start:end] for start, end in cuts) or excerpt.text
    return Row(0, excerpt.table or excerpt.source or "document", "text", text, excerpt.sources)


def _own_part(item: Item, mentions: Sequence[Mention]) -> Row:
    """Narrows someone else's row to what it says of the entity, without its other owners."""
    row = Row(item.id, *item.triplet, item.sources)
    certain = [mention for mention in mentions if mention.certainty == Certainty.CERTAIN]
    if item.reason in (Reason.OWN_FACT, Reason.OWNED, Reason.FROM_SOURCE) or any(m.field != "object" for m in certain):
        return row
    return replace(row, object=parts_about(row.object, [(m.start, m.end) for m in certain]) or row.object)
