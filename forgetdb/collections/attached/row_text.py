"""One row of an attached table as records: each sentence of its text, and each other string in it."""

import hashlib
import json
import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from functools import cached_property

from forgetdb.collections.attached.cells import Cell, cells_of, lies_in
from forgetdb.collections.attached.fields import Fields
from forgetdb.frozen.format1 import Digest, label_terms, source_mark, value_terms
from forgetdb.frozen.format2 import (
    NUMBER_DIGITS,
    ROWS,
    document_key,
    owner_term,
    row_handle,
    sentence_handle,
    table_handle,
)
from forgetdb.postgres.attached.table_rows import StoredRow
from forgetdb.records import ERASED_LABEL, NO_SOURCE, PartRole, RowPart, TextRecord
from forgetdb.text.sentences import is_label
from forgetdb.text.splitting import split

_ROLES: tuple[PartRole, ...] = ("fixed", "text", "prose", "field", "key")
"""The same words in several places of a row are one record, with the first of these roles that they have."""
_PLAIN_KEY = re.compile(r"[a-z]+")
_HIDDEN_SOURCE = re.compile(rf"(?:{re.escape(ERASED_LABEL)} |~)([0-9a-f]{{24}})")
_PLACEHOLDER = re.compile(r"\(erased [0-9a-f-]+\)")
_NO_SOURCE = ("", "None")
"""LlamaIndex writes the second for a node with no document."""


def hidden_source(mark: str, fields: Fields) -> str:
    """Stands in a row for a source that named someone forgotten. Its rows still belong together."""
    label, width = f"{ERASED_LABEL} {mark}", fields.source and fields.relation.columns[fields.source[0]].width
    return f"~{mark}" if width and width < len(label) else label


def placeholder(unique: str) -> str:
    """Stands where something must, and must differ from its like."""
    return f"(erased {unique})"


def row_of(ref: object) -> str:
    return str(ref).partition(".")[0]


def row_ref(digest: Digest, table: str, key: str) -> str:
    """A key may itself name someone, so an id holds only its keyed hash."""
    return f"{ROWS}:{table_handle(digest, table)}-{row_handle(digest, key)}"


class RowText:
    def __init__(self, fields: Fields, stored: StoredRow, digest: Digest) -> None:
        self.fields, self.stored, self._digest = fields, stored, digest
        self.ref = row_ref(digest, fields.label, stored.key)
        self.version = hashlib.sha256(stored.document.encode()).hexdigest()[:24]
        self.cells = cells_of(stored.document)
        self.owners = tuple(dict.fromkeys(self._owners()))
        values = {cell.path: cell.value for cell in self.cells if cell.kind != "key"}
        written = values.get(fields.source or (), NO_SOURCE)
        self.source = NO_SOURCE if written in _NO_SOURCE else written
        hidden = _HIDDEN_SOURCE.fullmatch(self.source)
        self.source_mark = hidden[1] if hidden else source_mark(digest, self.source)
        self._labels = ((ERASED_LABEL,), (self.source_mark,)) if hidden else ((self.source,), ())
        whole = "\0".join((fields.label, self.source_mark, *self.owners)) if self.source else self.ref
        self.document = document_key(digest, whole)
        self.order = values.get(fields.order or ())

    def _owners(self) -> Iterator[str]:
        owner = self.fields.owner
        for cell in self.cells if owner else ():
            if cell.kind != "key" and lies_in(cell.path, owner) and cell.value.strip():
                yield cell.value.strip()
            elif owner and cell.path == owner[:-1] and owner[-1].isdecimal():
                yield from cell.value.split(".")[int(owner[-1]) :][:1]

    def role_of(self, cell: Cell) -> PartRole | None:
        """None for what is no text of anyone's."""
        fields, path = self.fields, cell.path
        if not cell.value.strip() or path[0] not in fields.searched or _PLACEHOLDER.fullmatch(cell.value):
            return None
        if cell.kind == "key":
            return None if _PLAIN_KEY.fullmatch(cell.value) else "key"
        if path[0] in fields.key or path == fields.owner or fields.relation.columns[path[0]].is_generated:
            return "fixed"
        if path in fields.library.derived or (path == fields.source and self.source):
            return None
        if cell.kind == "number":
            return "field" if len(cell.value) >= NUMBER_DIGITS and cell.value.isdecimal() else None
        if any(lies_in(path, field) for field in fields.text):
            return "text"
        return "prose" if len(self.pieces[cell.value]) > 1 else "field"

    @cached_property
    def pieces(self) -> dict[str, list[str]]:
        values = {cell.value for cell in self.cells}
        return {
            value: split(value) if " " in value or "<" in value or not value.isascii() else [value] for value in values
        }

    @cached_property
    def by_cell(self) -> list[tuple[Cell, PartRole, list[TextRecord]]]:
        """A record for each piece of each cell. Text comes first, in the order of the mapping's fields."""
        place = {field: number for number, field in enumerate(self.fields.text)}
        cells = sorted(
            self.cells, key=lambda cell: next((n for f, n in place.items() if lies_in(cell.path, f)), len(place))
        )
        read = [(cell, role) for cell in cells if (role := self.role_of(cell))]
        if not read and self.source:  # or nothing would stand for the row when its source is forgotten
            read = [(cell, "fixed") for cell in cells if cell.path == self.fields.source]
        in_text = Counter(piece.strip() for cell, role in read if role == "text" for piece in self.pieces[cell.value])
        paths: dict[str, list[tuple[str, ...]]] = defaultdict(list)
        for cell, _ in read:
            for piece in self.pieces[cell.value]:
                paths[piece.strip()].append(cell.path)
        records: dict[str, TextRecord] = {}
        numbered = sorted(enumerate(read), key=lambda each: _ROLES.index(each[1][1]))
        for number, (cell, role) in numbered:
            for count, piece in enumerate(pieces := self.pieces[cell.value]):
                if (text := piece.strip()) not in records:
                    part = self._part._replace(
                        role=role,
                        number=(number, count),
                        paths=tuple(paths[text]),
                        is_whole_value=len(pieces) == 1,
                        is_repeated=in_text[text] > 1,
                    )
                    records[text] = self._record(piece, part)
        return [(cell, role, [records[piece.strip()] for piece in self.pieces[cell.value]]) for cell, role in read]

    @cached_property
    def _part(self) -> RowPart:
        shown = ", ".join(map(str, json.loads(self.stored.key, parse_float=str).values()))
        return RowPart(self.fields.label, shown, self.ref, self.stored.key, self.version, self.fields.is_profile)

    def _is_a_label(self, piece: str, part: RowPart) -> bool:
        """A short value inside JSON, such as a name or a role, is no sentence that the next one follows."""
        is_inside = all(len(path) > 1 and path not in self.fields.text for path in part.paths)
        return is_inside and part.is_whole_value and is_label(piece.strip())

    def _record(self, piece: str, part: RowPart) -> TextRecord:
        return TextRecord(
            f"{self.ref}.{sentence_handle(self._digest, piece.strip())}",
            piece.strip(),
            self._labels[0],
            owners=self.owners,
            erased_labels=self._labels[1],
            document=self.document,
            after=piece[len(piece.rstrip()) :] or "\n",
            is_details=part.role not in ("text", "prose") or self._is_a_label(piece, part),
            part=part,
        )

    @cached_property
    def records(self) -> list[TextRecord]:
        return list(dict.fromkeys(record for _, _, records in self.by_cell for record in records))

    @property
    def text(self) -> str:
        return "\n\n".join(cell.value for cell, role, _ in self.by_cell if role == "text")

    def terms(self) -> set[str]:
        """As a passage's index terms."""
        labels = map(label_terms, (self.source, self.source_mark, *self._labels[0]))
        words = (value_terms(cell.value) for cell in self.cells if self._may_be_read(cell))
        return set(map(owner_term, self.owners)).union(*labels, *words)

    def _may_be_read(self, cell: Cell) -> bool:
        return cell.path[0] in self.fields.searched and not (cell.kind == "key" and _PLAIN_KEY.fullmatch(cell.value))
