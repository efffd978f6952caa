"""LangGraph's checkpoints. Each holds the whole state again, and so each message many times."""

from collections.abc import Collection, Iterable, Iterator, Sequence
from functools import cache, cached_property
from typing import NamedTuple

from forgetdb.datamap.rows import FieldPath
from forgetdb.frozen.format1 import Digest, value_terms
from forgetdb.postgres.attached.checkpoint_rows import CheckpointRows
from forgetdb.postgres.attached.tally import Writes
from forgetdb.postgres.attached.thread_rows import ThreadRow
from forgetdb.tables.attached.cells import Cell, cells_of, rewritten
from forgetdb.tables.mapped.layout import Layout, Table
from forgetdb.tables.threads.histories import History
from forgetdb.tables.threads.letters import has_pieces, letters_of
from forgetdb.tables.threads.messages import TEXTS, Entry, entries_of
from forgetdb.tables.threads.packed import FAULTS, Change, Packed, Rewriting
from forgetdb.tables.threads.thread import Edits, Stored, Thread

_READABLE = ("msgpack", "json", "bytes", "bytearray", "null", "empty")
_STATE = ("checkpoint", "channel_values")
_INPUTS = ("__start__", "__pregel_tasks")
"""The channels of a run's input, and of what is sent to a node."""


class _Summary(NamedTuple):
    terms: set[str]
    letters: str
    unreadable: int


class Checkpoints(History):
    def __init__(self, layout: Layout, table: Table, digest: Digest) -> None:
        super().__init__(layout, table, digest)
        blobs, writes = sorted(table.parts, key=lambda part: part.relation.name)
        self._writes, self._all_rows = writes.label, CheckpointRows(self.rows, blobs.rows.rows, writes.rows.rows)

    def _stream(self, threads: Collection[str] | None) -> Iterator[ThreadRow]:
        return self._all_rows.stream(threads)

    @cached_property
    def _summaries(self) -> dict[str, _Summary]:
        """SQL cannot search packed values, so each thread is read once, and its words are kept."""
        found = {}
        for thread in self.read(None):
            texts = {thread.id, *(text.value.cell.value for _, text in thread.texts())}
            terms = set[str]().union(*map(value_terms, texts))
            found[thread.id] = _Summary(terms, " ".join(map(letters_of, texts)), thread.unreadable)
        return found

    def ids(self) -> set[str]:
        return self._all_rows.ids()

    def with_terms(self, queries: Sequence[set[str]]) -> set[str]:
        return {id_ for id_, each in self._summaries.items() if any(query <= each.terms for query in queries)}

    def containing(self, needles: Sequence[Sequence[str]]) -> set[str]:
        return {id_ for id_, each in self._summaries.items() if has_pieces(each.letters, needles)}

    def unreadable(self) -> list[str]:
        counts = self._all_rows.count_other_than(_READABLE)
        found = [f"{label} has pickled or encrypted values, which are not read: {n:,}" for label, n in counts.items()]
        damaged = sum(each.unreadable for each in self._summaries.values())
        return found + [f"{self.label} has values that cannot be decoded: {damaged:,}"] * bool(damaged)

    def _fill(self, thread: Thread, rows: Iterable[ThreadRow]) -> None:
        seen: set[Packed] = set()
        for row in rows:
            try:
                found = list(self._in_document(row) if isinstance(row.content, str) else self._in_blob(row, seen))
            except FAULTS:
                thread.unreadable += 1
                continue
            for stored in found:
                thread.add(stored)

    def _in_document(self, row: ThreadRow) -> Iterator[Stored]:
        """Plain strings and numbers of the state stand in the checkpoint itself."""
        cells = [cell for cell in cells_of(str(row.content), TEXTS) if cell.path not in self._unread]
        state = [cell for cell in cells if cell.path[:2] == _STATE and cell.path[2:]]
        for entry in entries_of(state, lambda _: _STATE):
            yield Stored(entry, row, row.key, scope="")
        for entry in entries_of([cell for cell in cells if cell.path[0] == "metadata"], lambda _: ()):
            yield Stored(entry if entry.role else _as_labels(entry), row, row.key, scope="", may_be_a_copy=True)

    def _in_blob(self, row: ThreadRow, seen: set[Packed]) -> Iterator[Stored]:
        cells: list[Cell] = []
        new: dict[Packed, None] = {}

        def noted(cell: Cell) -> str:
            cells.append(cell)
            return cell.value

        def noted_message(message: Packed) -> Packed:
            if message not in seen:
                new[message] = None
            return message

        _rewritten(row, Rewriting(noted, noted_message), noted)
        is_copy = row.table == self._writes or row.channel in _INPUTS
        for entry in entries_of(cells, _item_of):
            yield Stored(entry, row, (row.table, row.key), scope="", may_be_a_copy=is_copy)
        for message in new:
            cells.clear()
            Rewriting(noted).of_message(message)
            for entry in entries_of(cells, lambda path: path[:1]):
                yield Stored(entry, row, message, scope="", may_be_a_copy=is_copy and not entry.id)
        seen.update(new)

    def write(self, thread: Thread, edits: Edits, done: Writes) -> None:
        def changing(place: object) -> Change:
            changed = edits.get(place, {})
            return lambda cell: changed.get(cell, cell.value)

        @cache
        def edited(message: Packed) -> Packed:
            return Rewriting(changing(message)).of_message(message) if message in edits else message

        super().write(thread, edits, done)
        for row in (row for row in self._stream([thread.id]) if isinstance(row.content, bytes)):
            change = changing((row.table, row.key))
            try:
                new = _rewritten(row, Rewriting(change, edited), change)
            except FAULTS:
                continue  # `unreadable` reports it
            if new != row.content:
                self._all_rows.put(row, new)
                done.updated[row.table] += 1


def _rewritten(row: ThreadRow, rewriting: Rewriting, change: Change) -> bytes:
    assert isinstance(row.content, bytes)
    at = ("state", row.channel)
    if row.encoding == "msgpack":
        return rewriting.of_blob(row.content, at)
    if row.encoding == "json":
        return rewritten(row.content.decode(), change, at, TEXTS).encode()
    return rewriting.of_bytes(row.content, at) if row.encoding in _READABLE else row.content


def _item_of(path: FieldPath) -> FieldPath:
    """Each item of a list is an entry of its own, since the next checkpoint has the same and one more."""
    return path[:3] if path[3:] and path[2].isdecimal() else path[:1]


def _as_labels(entry: Entry) -> Entry:
    """Metadata describes a run, and is no part of what was said, unless it holds sentences."""
    return entry._replace(values=tuple(v._replace(is_said=v.is_said and ". " in v.cell.value) for v in entry.values))
