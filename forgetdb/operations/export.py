"""Exporting a namespace, or all that it holds about one entity."""

from dataclasses import dataclass
from pathlib import Path

from forgetdb.formats.row_reader import Format
from forgetdb.formats.row_writer import write_rows
from forgetdb.identity.requests import Request
from forgetdb.operations import forget
from forgetdb.operations.session import Session
from forgetdb.records import Row

ALIAS_RELATION = "declared alias"


@dataclass(frozen=True, slots=True)
class ExportReport:
    triplets: int
    doubtful: int = 0
    """Rows left out because they may be someone else's. `plan` lists them."""


def export(session: Session, path: Path, file_format: Format) -> ExportReport:
    with session.snapshot() as contents:
        write_rows(path, file_format, contents.transaction.rows.stream(), contents.transaction.rows.distinct)
        return ExportReport(contents.transaction.rows.count())


def export_entity(session: Session, path: Path, file_format: Format, entity: str) -> ExportReport:
    """What a forget would certainly erase is what the store holds about the entity."""
    plan = forget.plan(session, Request(entity))
    rows: list[Row] = [
        *plan.delete,
        *(Row(0, name, ALIAS_RELATION, alias) for name, alias, _ in plan.aliases),
    ]
    write_rows(path, file_format, rows, lambda field: sorted({getattr(row, field) for row in rows}))
    return ExportReport(len(rows), len(plan.review))
