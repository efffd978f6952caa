"""One thread as a document: its distinct messages in order, each with the places where it is stored."""

import re
from bisect import bisect_right
from collections import Counter, defaultdict
from collections.abc import Hashable, Iterator, Mapping, Set
from dataclasses import dataclass, field
from functools import cached_property
from typing import NamedTuple

from forgetdb.collections.actions import Action, cuts_of
from forgetdb.data.records import PartRole, Ref, RowPart, TextRecord
from forgetdb.datamap.rows import shown_key
from forgetdb.frozen.format1 import Digest
from forgetdb.frozen.format2 import ROWS, document_key, sentence_handle, table_handle
from forgetdb.frozen.format3 import message_handle, placed_sentence, repeated_sentence, thread_handle
from forgetdb.postgres.attached.thread_rows import ThreadRow
from forgetdb.structure import turns
from forgetdb.structure.pieces import Piece, split, worded
from forgetdb.structure.remainder import remainder
from forgetdb.tables.attached.cells import Cell, is_json
from forgetdb.tables.attached.row_text import IN_THREAD, ONE_WORD, placeholder, row_ref
from forgetdb.tables.threads.messages import Entry, Value

EMPTIED = "erased"
"""Models refuse a message with no text, and a tool's call needs its result."""
_DATE = re.compile(r"\d{4}-\d\d-\d\d(?:$|([T ]\d\d:[\d:.+Z-]+$))")

Edits = dict[Hashable, dict[Cell, str | None]]
"""The new values of cells, by the row or the packed message that they stand in."""


class Stored(NamedTuple):
    """An entry where a store has found it."""

    entry: Entry
    row: ThreadRow
    place: Hashable
    scope: str
    """Equal entries are one only within the same scope."""
    may_be_a_copy: bool = False
    """It is an input or a write, which the thread's state has as a rule taken over."""


@dataclass(eq=False)
class Text:
    value: Value
    places: list[tuple[Hashable, Cell]] = field(default_factory=list)

    @cached_property
    def pieces(self) -> list[Piece]:
        text = turns.without_marks(self.value.cell.value)
        return [Piece(text, False)] if ONE_WORD.fullmatch(text) else split(text)


@dataclass(eq=False)
class Message:
    name: str
    """Its id, or else where it is first stored."""
    role: str
    table: str
    key: str
    """Of the first row that has it."""
    is_the_row: bool
    may_be_a_copy: bool
    texts: list[Text]


def thread_ref(digest: Digest, table: str, thread: str) -> str:
    return f"{ROWS}:{table_handle(digest, table)}-{thread_handle(digest, thread)}"


class Thread:
    def __init__(self, table: str, first: ThreadRow, digest: Digest, apart: Set[str] = frozenset()) -> None:
        """`apart` names messages that were distinct before a cut, and that its audit still looks for."""
        self.table, self.id, self._digest, self._apart = table, first.thread, digest, apart
        self.ref, self._first_key = thread_ref(digest, table, self.id), first.key if first.table == table else ""
        self.unreadable = 0
        """How many of its values could not be decoded."""
        self._found: dict[Hashable, Message] = {}
        self._records: dict[Text, dict[int, TextRecord]] = {}

    def add(self, stored: Stored) -> None:
        entry, row = stored.entry, stored.row
        self._first_key = self._first_key or (row.key if row.table == self.table else "")
        name = "\0".join((stored.scope, entry.id) if entry.id else (row.table, row.key, *entry.at))
        content = tuple((value.steps, value.cell.value) for value in entry.values)
        same = name if name in self._apart else (stored.scope, entry.id or entry.at, stored.may_be_a_copy)
        if not (message := self._found.get((same, content))):
            is_the_row = row.table == self.table and len(entry.at) < 2 and bool(stored.scope)
            is_loose = stored.may_be_a_copy and not entry.id
            message = Message(name, entry.role, row.table, row.key, is_the_row, is_loose, list(map(Text, entry.values)))
            self._found[same, content] = message
        for text, value in zip(message.texts, entry.values, strict=True):
            text.places.append((stored.place, value.cell))

    @cached_property
    def messages(self) -> list[Message]:
        """Less the copies. Each of those shares the fate of the same words where the state next has them."""
        every, originals = list(self._found.values()), defaultdict[str, list[tuple[int, Text]]](list)
        for number, message in enumerate(every):
            for text in () if message.may_be_a_copy else message.texts:
                originals[text.value.cell.value].append((number, text))
        for number, message in enumerate(every):
            said = [text for text in message.texts if text.value.is_said] if message.may_be_a_copy else []
            if said and all(text.value.cell.value in originals for text in said):
                seen = Counter[str]()
                for text in said:
                    same = originals[words := text.value.cell.value]
                    following = bisect_right(same, number, key=lambda each: each[0]) + seen[words]
                    same[min(following, len(same) - 1)][1].places += text.places
                    seen[words] += 1
                message.texts = [text for text in message.texts if not text.value.is_said]
        return every

    @cached_property
    def key_record(self) -> TextRecord:
        """Its id, which is searched and never changed. A ruling on this is one on the whole thread."""
        part = RowPart(self.table, self.id, self.ref, self._first_key, "", False, "fixed")
        return TextRecord(f"{self.ref}{IN_THREAD}", self.id, is_details=True, part=part)

    def texts(self) -> Iterator[tuple[int, Text]]:
        return ((number, text) for number, message in enumerate(self.messages) for text in message.texts)

    def records_of(self, number: int, text: Text) -> dict[int, TextRecord]:
        """The records of one text of a message, by the places of their pieces."""
        if text not in self._records:
            self._records[text] = dict(self._read(number, text))
        return self._records[text]

    def _read(self, number: int, text: Text) -> Iterator[tuple[int, TextRecord]]:
        message, digest, (cell, steps, is_said) = self.messages[number], self._digest, text.value
        start = f"{IN_THREAD}{message_handle(digest, message.name)}"
        holder = row_ref(digest, self.table, message.key) if message.is_the_row else self.ref + start
        key = message.key if message.table == self.table else self._first_key
        shown = shown_key(key) if message.is_the_row else self.id
        role: PartRole = "key" if cell.kind == "key" else "text" if is_said else "field"
        part = RowPart(self.table, shown, holder, key, "", False, role, paths=(cell.path,))
        found = worded([piece.text for piece in text.pieces])
        total, seen = Counter(text.pieces[place].text.strip() for place, _, _ in found), Counter[str]()
        ids = []
        for place, _, _ in found:
            seen[words := text.pieces[place].text.strip()] += 1
            name = words if total[words] == 1 else repeated_sentence(words, seen[words], total[words])
            ids.append(f"{start}-{sentence_handle(digest, placed_sentence(steps, name))}")
        document, siblings = document_key(digest, self.ref), tuple(each[1:] for each in ids)
        for id_, (place, before, after) in zip(ids, found, strict=True):
            yield (
                place,
                TextRecord(
                    self.ref + id_,
                    text.pieces[place].text.strip(),
                    document=document if is_said else "",
                    before=turns.header(number, message.role, steps) * (place == found[0][0]) + before,
                    after=after + "\n\n" * (place == found[-1][0]),
                    format=turns.THREAD,
                    is_details=not is_said,
                    siblings=siblings,
                    part=part._replace(number=(number, place)),
                ),
            )

    @cached_property
    def _in_order(self) -> list[TextRecord]:
        return [record for number, text in self.texts() for record in self.records_of(number, text).values()]

    @property
    def sentences(self) -> list[TextRecord]:
        return [record for record in self._in_order if not record.is_details]

    @cached_property
    def records(self) -> dict[Ref, TextRecord]:
        return {record.id: record for record in (*[self.key_record] * bool(self.id), *self._in_order)}

    def role_of(self, record: TextRecord) -> str:
        return self.messages[record.part.number[0]].role if record.part and record.document else ""

    def edits(self, actions: Mapping[Ref, Action]) -> Edits:
        edits: Edits = defaultdict(dict)
        for number, text in self.texts():
            records = self.records_of(number, text)
            if on := {place: actions[record.id] for place, record in records.items() if record.id in actions}:
                new = _what_remains(text, on)
                for place, cell in text.places:
                    edits[place][cell] = new
        return edits


def _what_remains(text: Text, actions: Mapping[int, Action]) -> str | None:
    """Cuts a text. The shape of the data stays, so that the application's code still finds each field."""
    cell = text.value.cell
    if cell.kind != "string":
        return placeholder(str(min(a.record.id for a in actions.values()))[-8:]) if cell.kind == "key" else None
    cuts = cuts_of(map(actions.get, range(len(text.pieces))))
    if left := "".join(remainder([piece.text for piece in text.pieces], cuts)).rstrip():
        return left + cell.value[len(cell.value.rstrip()) :]
    if date := _DATE.match(cell.value):  # the application may parse it
        return "1970-01-01" + "T00:00:00Z" * bool(date[1])
    return ("{}" if cell.value.lstrip()[0] == "{" else "[]") if is_json(cell.value) else EMPTIED
