"""What a row becomes when some of its records are cut: every copy of them goes, and every hash of the old text."""

import hashlib
import json
from collections.abc import Mapping, Sequence
from itertools import count

from forgetdb.collections.actions import Action, Unlabel, left_of
from forgetdb.collections.attached.cells import Cell, lies_in, rewritten
from forgetdb.collections.attached.row_text import RowText, hidden_source
from forgetdb.frozen.format1 import Digest
from forgetdb.frozen.format2 import renewed_key, row_handle
from forgetdb.records import Ref
from forgetdb.text.splitting import after_cuts, split

_ALGORITHMS = ("md5", "sha1", "sha256", "sha512")


def hashes_of(text: str) -> list[str]:
    return [hashlib.new(name, text.encode(), usedforsecurity=False).hexdigest() for name in _ALGORITHMS]


def _remainder(pieces: Sequence[str], left: Sequence[str]) -> str:
    """What remains must split into the same sentences, by which open reviews know them. A blank line ensures it."""
    kept = after_cuts(pieces, left)
    before_cuts = [
        text and text.rstrip() + "\n\n" if not following else text
        for text, following in zip(kept, [*kept[1:], " "], strict=True)
    ]
    for attempt in (kept, before_cuts, [text and text.rstrip() + "\n\n" for text in kept]):
        text = "".join(attempt).rstrip()
        if [piece.strip() for piece in split(text)] == [piece.strip() for piece in kept if piece]:
            break
    return text and text + pieces[-1][len(pieces[-1].rstrip()) :]


def new_values(row: RowText, actions: Sequence[Action]) -> dict[Cell, str | None]:
    """The cells that the actions change."""
    by_id: dict[Ref, Action] = {action.record.id: action for action in actions if not isinstance(action, Unlabel)}
    changed: dict[Cell, str | None] = {}
    numbers = count(1)
    for cell, role, records in row.by_cell:
        if role != "fixed" and any(record.id in by_id for record in records):
            pieces = row.pieces[cell.value]
            left = [left_of(piece, by_id.get(record.id)) for piece, record in zip(pieces, records, strict=True)]
            # Keys must stay apart, or one value would take another's place.
            as_key = f"(erased {row.version[:4]}-{next(numbers)})"
            changed[cell] = as_key if role == "key" else _or_null(row, cell, _remainder(pieces, left))
    for action in {(a.withdrawn, a.hidden): a for a in actions if isinstance(a, Unlabel)}.values():
        changed |= _relabelled(row, action)
    return changed


def _or_null(row: RowText, cell: Cell, text: str) -> str | None:
    """An empty string would soon break a unique column, or a foreign key."""
    column = row.fields.relation.columns[cell.path[0]]
    is_constrained = len(cell.path) == 1 and column.is_constrained and column.is_nullable
    return None if cell.kind == "number" or (not text and is_constrained) else text


def _relabelled(row: RowText, action: Unlabel) -> dict[Cell, str | None]:
    fields, changed = row.fields, dict[Cell, str | None]()
    for cell in (cell for cell in row.cells if cell.kind != "key" and cell.path[0] not in fields.key):
        if cell.path == fields.source and {row.source, row.source_mark}.intersection(action.hidden):
            changed[cell] = hidden_source(row.source_mark)
        elif lies_in(cell.path, fields.owner) and cell.value in action.withdrawn:
            changed[cell] = _or_null(row, cell, "")
    return changed


def new_hashes(row: RowText, changed: Mapping[Cell, str | None], digest: Digest) -> dict[str, str]:
    """What takes the place of each hash of the old text, in this row and in those beside it."""
    renamed = {
        old: new
        for cell, value in changed.items()
        for old, new in zip(hashes_of(cell.value), hashes_of(value or ""), strict=True)
    }
    values = json.loads(row.stored.document)
    if changed and row.fields.library.is_keyed_by_hash(values):
        renamed[values[row.fields.key[0]]] = renewed_key(digest, row_handle(digest, row.stored.key))
    return renamed


def edited(row: RowText, changed: Mapping[Cell, str | None], renamed: Mapping[str, str]) -> tuple[str, list[str]]:
    """The row's new JSON, and the columns that differ."""
    library, columns = row.fields.library, dict[str, None]()
    texts = [(cell.value, changed.get(cell, cell.value) or "") for cell, role, _ in row.by_cell if role == "text"]
    is_reworded = any(old != new for old, new in texts)

    def change(cell: Cell) -> str | None:
        new = changed.get(cell, cell.value)
        if cell.path in library.derived and is_reworded and cell.kind == "string":
            new = " ".join(text for _, text in texts)
        elif library.is_link(cell.path) and cell.kind == "string":
            new = None
        elif cell.kind == "string" and cell.value.lower() in renamed:
            new = renamed[cell.value.lower()]
        if new != cell.value and not row.fields.relation.columns[cell.path[0]].is_generated:
            columns[cell.path[0]] = None
        return new

    return rewritten(row.stored.document, change), list(columns)
