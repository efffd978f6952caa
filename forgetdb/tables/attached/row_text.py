"""One row of an attached table as records: each sentence of its text, and each other string in it."""

import hashlib
import re
from collections import Counter, defaultdict
from collections.abc import Container, Iterator
from functools import cached_property
from typing import NamedTuple

from forgetdb.data.records import ERASED_LABEL, NO_SOURCE, PartRole, RowPart, TextRecord
from forgetdb.datamap.rows import shown_key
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
from forgetdb.frozen.format3 import ERASED_TEXT, repeated_sentence
from forgetdb.postgres.attached.table_rows import StoredRow
from forgetdb.structure.pieces import Piece, split, worded
from forgetdb.tables.attached.cells import Cell, cells_of, lies_in
from forgetdb.tables.attached.fields import Fields
from forgetdb.text.sentences import is_label

IN_THREAD = ".~"
"""Stands in the id of a thread's record, where that of a row's has a dot alone."""
_ROLES: tuple[PartRole, ...] = ("fixed", "text", "prose", "field", "key")
"""The same words in several places of a row are one record, with the first of these roles that they have."""
ONE_WORD = re.compile(r"[\w.:/@+=%?&#-]*", re.ASCII)
_PLAIN_KEY = re.compile(r"[a-z]+")
_HIDDEN_SOURCE = re.compile(rf"(?:{re.escape(ERASED_LABEL)} |~)([0-9a-f]{{24}})")
PLACEHOLDER = re.compile(rf"\(erased [0-9a-f-]+\)|{ERASED_TEXT.pattern}")
_NO_SOURCE = ("", "None")
"""LlamaIndex writes the second for a node with no document."""


class _Sentence(NamedTuple):
    handle: str
    place: int
    text: str
    before: str
    after: str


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
    """Makes a row's id. A key may itself name someone, so the id holds only its keyed hash."""
    return f"{ROWS}:{table_handle(digest, table)}-{row_handle(digest, key)}"


class RowText:
    def __init__(self, fields: Fields, stored: StoredRow, digest: Digest, ref: str | None = None) -> None:
        self.fields, self.stored, self._digest = fields, stored, digest
        self.ref = ref or row_ref(digest, fields.label, stored.key)
        self.version = hashlib.sha256(stored.document.encode()).hexdigest()[:24]
        self.cells = cells_of(stored.document, fields.documents)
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
        """Says what a cell is to its row, or None if it is no text of anyone's."""
        fields, path = self.fields, cell.path
        if not cell.value.strip() or path[0] not in fields.searched or PLACEHOLDER.fullmatch(cell.value):
            return None
        if path in fields.structure:
            return None
        if cell.kind == "key":
            return None if _PLAIN_KEY.fullmatch(cell.value) else "key"
        column = fields.relation.columns[path[0]]
        if path[0] in fields.key or path == fields.owner or column.is_generated or column.kind == "label":
            return "fixed"
        if path in fields.library.derived or (path == fields.source and self.source):
            return None
        if cell.kind == "number":
            return "field" if len(cell.value) >= NUMBER_DIGITS and cell.value.isdecimal() else None
        if any(lies_in(path, field) for field in fields.text):
            return "text"
        return "prose" if len(self.pieces[cell.value]) > 1 else "field"

    @cached_property
    def pieces(self) -> dict[str, list[Piece]]:
        values = {cell.value for cell in self.cells}
        return {value: [Piece(value, False)] if ONE_WORD.fullmatch(value) else split(value) for value in values}

    def _sentences(self, value: str) -> Iterator[_Sentence]:
        """Splits a value. Words that stand twice are two records, since one may be about someone else."""
        pieces = self.pieces[value]
        found = worded([piece.text for piece in pieces])
        total, seen = Counter(pieces[place].text.strip() for place, _, _ in found), Counter[str]()
        for place, before, after in found:
            seen[text := pieces[place].text.strip()] += 1
            name = text if total[text] == 1 else repeated_sentence(text, seen[text], total[text])
            yield _Sentence(sentence_handle(self._digest, name), place, text, before, after)

    @cached_property
    def by_cell(self) -> list[tuple[Cell, PartRole, dict[int, TextRecord]]]:
        """Each cell's records, by the places of their pieces. Text comes first, in the mapping's order."""
        place = {field: number for number, field in enumerate(self.fields.text)}
        cells = sorted(
            self.cells, key=lambda cell: next((n for f, n in place.items() if lies_in(cell.path, f)), len(place))
        )
        read = [(cell, role) for cell in cells if (role := self.role_of(cell))]
        if not read and self.source:  # or nothing would stand for the row when its source is forgotten
            read = [(cell, "fixed") for cell in cells if cell.path == self.fields.source]
        sentences = {cell.value: list(self._sentences(cell.value)) for cell, _ in read}
        in_text = Counter(each.handle for cell, role in read if role == "text" for each in sentences[cell.value])
        paths: dict[str, list[tuple[str, ...]]] = defaultdict(list)
        for cell, _ in read:
            for each in sentences[cell.value]:
                paths[each.handle].append(cell.path)
        siblings, records = tuple(paths), dict[str, TextRecord]()
        for number, (cell, role) in sorted(enumerate(read), key=lambda each: _ROLES.index(each[1][1])):
            pieces = self.pieces[cell.value]
            for each in (each for each in sentences[cell.value] if each.handle not in records):
                part = self._part._replace(
                    role=role,
                    number=(number, each.place),
                    paths=tuple(paths[each.handle]),
                    is_whole_value=len(pieces) == 1,
                    is_repeated=in_text[each.handle] > 1,
                    is_frame=pieces[each.place].is_frame and len(sentences[cell.value]) > 1,
                )
                records[each.handle] = self._record(each, part, siblings)
        return [(cell, role, {s.place: records[s.handle] for s in sentences[cell.value]}) for cell, role in read]

    @cached_property
    def _part(self) -> RowPart:
        shown = shown_key(self.stored.key)
        return RowPart(self.fields.label, shown, self.ref, self.stored.key, self.version, self.fields.is_profile)

    def _is_a_label(self, text: str, part: RowPart) -> bool:
        """Whether it is a short value inside JSON, such as a name or a role, and so no sentence."""
        is_inside = all(len(path) > 1 and path not in self.fields.text for path in part.paths)
        return is_inside and part.is_whole_value and is_label(text)

    def _record(self, sentence: _Sentence, part: RowPart, siblings: tuple[str, ...] = ()) -> TextRecord:
        return TextRecord(
            f"{self.ref}.{sentence.handle}",
            sentence.text,
            self._labels[0],
            owners=self.owners,
            erased_labels=self._labels[1],
            document=self.document,
            before=sentence.before,
            after=sentence.after,
            is_details=part.role not in ("text", "prose") or self._is_a_label(sentence.text, part),
            siblings=siblings,
            part=part,
        )

    @cached_property
    def records(self) -> list[TextRecord]:
        return list(dict.fromkeys(record for _, _, records in self.by_cell for record in records.values()))

    def other_than(self, handles: Container[str]) -> list[TextRecord]:
        """The records that can be cut, but for those with these handles."""
        cuttable = (r for r in self.records if r.part and r.part.role not in ("fixed", "key"))
        return [record for record in cuttable if record.id.partition(".")[2] not in handles]

    @cached_property
    def stand_ins(self) -> dict[str, TextRecord]:
        """A record for each column that is searched and cannot be read, by which a hit in it is put to review."""
        texts, part = {name: f"(the column {name})" for name in self.fields.probed}, self._part._replace(role="fixed")
        return {
            name: self._record(_Sentence(sentence_handle(self._digest, text), 0, text, "", "\n"), part)
            for name, text in texts.items()
        }

    @property
    def text(self) -> str:
        return "\n\n".join(cell.value for cell, role, _ in self.by_cell if role == "text")

    def terms(self) -> set[str]:
        """Gives the index terms that a passage with this text would have."""
        labels = map(label_terms, (self.source, self.source_mark, *self._labels[0]))
        words = (value_terms(cell.value) for cell in self.cells if self._may_be_read(cell))
        return set(map(owner_term, self.owners)).union(*labels, *words)

    def _may_be_read(self, cell: Cell) -> bool:
        return cell.path[0] in self.fields.searched and not (cell.kind == "key" and _PLAIN_KEY.fullmatch(cell.value))
