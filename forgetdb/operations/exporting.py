"""Exporting a namespace, or all that it holds about one entity."""

from dataclasses import dataclass
from pathlib import Path

from forgetdb.closure import Request
from forgetdb.formats.export import write_rows
from forgetdb.formats.reading import Format
from forgetdb.operations import forgetting
from forgetdb.operations.session import Session
from forgetdb.records import Row

ALIAS_RELATION = "declared alias"


@dataclass(frozen=True, slots=True)
class ExportReport:
    triplets: int
    doubtful: int = 0
    """Rows left out because they may be someone else's. `plan` lists them."""


def export(session: Session, path: Path, file_format: Format) -> ExportReport:
    with session.snapshot() as retriever:
        write_rows(path, file_format, retriever.rows.stream(), retriever.rows.distinct)
        return ExportReport(retriever.rows.count())


def export_entity(session: Session, path: Path, file_format: Format, entity: str) -> ExportReport:
    """What a forget would certainly erase is what the store holds about the entity."""
    plan = forgetting.plan(session, Request(entity))
    rows: list[Row] = [
        *plan.delete,
        *(Row(0, name, ALIAS_RELATION, alias) for name, alias, _ in plan.aliases),
    ]
    write_rows(path, file_format, rows, lambda field: sorted({getattr(row, field) for row in rows}))
    return ExportReport(len(rows), len(plan.review))
