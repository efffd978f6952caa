"""What a row becomes when some of its records are cut: every copy of them goes, and every hash of the old text."""

import hashlib
import json
import re
from base64 import b64encode, urlsafe_b64encode
from collections.abc import Mapping, Sequence
from itertools import count
from uuid import UUID

from forgetdb.collections.actions import Action, Unlabel, cuts_of
from forgetdb.data.records import Ref
from forgetdb.frozen.format1 import Digest
from forgetdb.frozen.format2 import renewed_key, row_handle
from forgetdb.structure.remainder import remainder
from forgetdb.tables.attached.cells import Cell, lies_in, rewritten
from forgetdb.tables.attached.row_text import RowText, hidden_source, placeholder

_ALGORITHMS = ("md5", "sha1", "sha256", "sha512")
_HASH = re.compile(r"((?:md5|sha-?\d+)[:=-]|\\x|)([\w+/-]{22,128})(={0,2})", re.IGNORECASE)
_JOINTS = ("", " ", "\n", "\n\n", "|")


def hashes_of(text: str) -> list[str]:
    """Hashes a text, in each way that a hash is written down."""
    digests = [hashlib.new(name, text.encode(), usedforsecurity=False).digest() for name in _ALGORITHMS]
    encoded = [encode(digest).decode() for digest in digests for encode in (urlsafe_b64encode, b64encode)]
    in_hex = [*(digest.hex() for digest in digests), str(UUID(bytes=digests[0]))]
    return [*in_hex, *map(str.upper, in_hex), *(each.rstrip("=") for each in encoded)]


def _rehashed(value: str, renamed: Mapping[str, str]) -> str:
    found = _HASH.fullmatch(value)
    if not found or (new := renamed.get(found[2])) is None:
        return value
    return new and found[1] + new + found[3]


def new_values(row: RowText, actions: Sequence[Action]) -> dict[Cell, str | None]:
    """The cells that the actions change."""
    by_id: dict[Ref, Action] = {action.record.id: action for action in actions if not isinstance(action, Unlabel)}
    changed: dict[Cell, str | None] = {}
    numbers = count(1)
    for cell, role, records in row.by_cell:
        on = {place: by_id[record.id] for place, record in records.items() if record.id in by_id}
        if role != "fixed" and on:
            pieces = [piece.text for piece in row.pieces[cell.value]]
            left = "".join(remainder(pieces, cuts_of(map(on.get, range(len(pieces)))))).rstrip()
            left = left and left + cell.value[len(cell.value.rstrip()) :]
            # Keys must stay apart, or one value would take another's place.
            as_key = placeholder(f"{row.ref[-4:]}-{next(numbers)}")
            changed[cell] = as_key if role == "key" else _or_null(row, cell, left)
    for action in {(a.withdrawn, a.hidden): a for a in actions if isinstance(a, Unlabel)}.values():
        changed |= _relabelled(row, action)
    return changed


def _or_null(row: RowText, cell: Cell, text: str) -> str | None:
    """Picks what an emptied cell holds. An empty string would soon break a unique column, a check or a hash."""
    columns = row.fields.relation.columns
    if text or cell.kind == "number" or len(cell.path) > 1:
        return None if cell.kind == "number" else text
    column, hashes = columns[cell.path[0]], set(hashes_of(cell.value))
    if column.is_constrained and column.is_nullable:
        return None
    is_hashed = any(columns[c.path[0]].is_constrained and c.value in hashes for c in row.cells)
    return placeholder(row.ref[-8:]) if column.is_constrained or is_hashed else ""


def _relabelled(row: RowText, action: Unlabel) -> dict[Cell, str | None]:
    fields, changed = row.fields, dict[Cell, str | None]()
    for cell in (cell for cell in row.cells if cell.kind != "key" and cell.path[0] not in fields.key):
        if cell.path == fields.source and {row.source, row.source_mark}.intersection(action.hidden):
            changed[cell] = hidden_source(row.source_mark, fields)
        elif lies_in(cell.path, fields.owner) and cell.value in action.withdrawn:
            changed[cell] = _or_null(row, cell, "")
    return changed


def new_hashes(row: RowText, changed: Mapping[Cell, str | None], digest: Digest) -> dict[str, str]:
    """What takes the place of each hash of the old text, in this row and in those beside it."""
    texts = [(cell.value, value or "") for cell, value in changed.items()]
    parts = [(cell.value, changed.get(cell, cell.value) or "") for cell, role, _ in row.by_cell if role == "text"]
    if changed and len(parts) > 1:
        texts += [(joint.join(old for old, _ in parts), joint.join(new for _, new in parts)) for joint in _JOINTS]
    renamed = {old: new for pair in texts for old, new in zip(*map(hashes_of, pair), strict=True)}
    values = json.loads(row.stored.document)
    if changed and row.fields.may_rekey and row.fields.library.is_keyed_by_hash(values):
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
        elif cell.kind == "string" and cell not in changed:
            new = _rehashed(cell.value, renamed)
        if new != cell.value and not row.fields.relation.columns[cell.path[0]].is_generated:
            columns[cell.path[0]] = None
        return new

    return rewritten(row.stored.document, change, texts=row.fields.documents), list(columns)
