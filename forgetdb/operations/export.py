"""Exporting a namespace, or all that it holds about one entity."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from forgetdb.formats.row_reader import Format
from forgetdb.formats.row_writer import write_rows
from forgetdb.frozen.format1 import name_key
from forgetdb.identity.requests import Request
from forgetdb.operations import forget
from forgetdb.operations.session import Session
from forgetdb.planning.items import Excerpt, Item
from forgetdb.reasons import Reason
from forgetdb.records import Row
from forgetdb.text.mentions import Mention
from forgetdb.text.readings import Certainty
from forgetdb.text.sentences import parts_about

ALIAS_RELATION = "declared alias"


@dataclass(frozen=True, slots=True)
class ExportReport:
    triplets: int
    doubtful: int = 0
    """Rows left out because they may be someone else's. `plan` lists them."""
    passages: int = 0
    passages_left_out: int = 0
    """Only JSON Lines has a place for them."""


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
        return ExportReport(contents.transaction.rows.count(), 0, written, passages - written)


def export_entity(session: Session, path: Path, file_format: Format, entity: str) -> ExportReport:
    """What a forget would certainly erase is what the store holds about the entity."""
    plan = forget.plan(session, Request(entity))
    mentions = {record.id: found for record, found in plan.considered.items()}
    own_names = set(map(name_key, plan.names))
    rows = [
        *(_own_part(item, mentions.get(item.id, [])) for item in plan.delete),
        *(_own_text(e) for e in plan.excerpts if e.decision == "delete" and not e.labels),
        *(
            Row(0, a.name, ALIAS_RELATION, a.alias)
            for a in plan.aliases
            if not own_names.isdisjoint(map(name_key, a[:2]))
        ),
        *(
            Row(0, r.entity, f"registered {r.kind}", r.text)
            for r in plan.registrations
            if r.kind != "id" and r.entity in plan.names
        ),
    ]
    write_rows(path, file_format, rows, lambda field: sorted({getattr(row, field) for row in rows}))
    return ExportReport(len(rows), len(plan.review) + sum(excerpt.decision == "review" for excerpt in plan.excerpts))


def _own_text(excerpt: Excerpt) -> Row:
    cuts = excerpt.ruling.cuts if excerpt.ruling else ()
    text = ", ".join(excerpt.text[start:end] for start, end in cuts) or excerpt.text
    return Row(0, excerpt.source or "document", "text", text, excerpt.sources)


def _own_part(item: Item, mentions: Sequence[Mention]) -> Row:
    """Of someone else's row, only what it says of the entity. Who else owns a row is not the entity's to know."""
    row = Row(item.id, *item.triplet, item.sources)
    certain = [mention for mention in mentions if mention.certainty == Certainty.CERTAIN]
    if item.reason in (Reason.OWN_FACT, Reason.OWNED, Reason.FROM_SOURCE) or any(m.field != "object" for m in certain):
        return row
    return replace(row, object=parts_about(row.object, [(m.start, m.end) for m in certain]) or row.object)
