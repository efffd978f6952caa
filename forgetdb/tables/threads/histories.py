"""Threads in one table: a row for each message, or a whole chat in one column."""

from collections.abc import Collection, Iterable, Iterator, Sequence, Set
from itertools import chain, groupby

from forgetdb.frozen.format1 import Digest
from forgetdb.postgres.attached.table_rows import Rewording
from forgetdb.postgres.attached.tally import Writes
from forgetdb.postgres.attached.thread_rows import Owning, ThreadRow, ThreadRows
from forgetdb.tables.attached.cells import Cell, cells_of, rewritten
from forgetdb.tables.attached.fields import path_of
from forgetdb.tables.attached.row_edits import hashes_of
from forgetdb.tables.mapped.layout import Layout, Table
from forgetdb.tables.threads.messages import TEXTS, entries_of
from forgetdb.tables.threads.thread import Edits, Stored, Thread


class History:
    def __init__(self, layout: Layout, table: Table, digest: Digest) -> None:
        assert table.thread
        assert table.entry
        self.table, self.label, self._layout, self._digest = table, table.label, layout, digest
        owners = (link.fields[0] for link in table.of_kind("owner", "maybe_owner"))
        relation, self._unread = table.relation, {*table.structure, *owners, (table.thread,)}
        self._enums = relation.of_kind("label")
        self.rows = table.messages
        order = [path_of(relation, table.entry.order)] if table.entry.order else []
        order += [(name,) for name in relation.key if relation.columns[name].kind == "integer"]
        self._thread_rows = ThreadRows(self.rows, table.message_columns, table.thread, order)

    def ids(self) -> set[str]:
        return self._thread_rows.ids()

    def with_terms(self, queries: Sequence[set[str]]) -> set[str]:
        """The threads that may have every term of some query."""
        return self._thread_rows.with_words([" ".join(query) for query in queries])

    def containing(self, needles: Sequence[Sequence[str]]) -> set[str]:
        return self._thread_rows.containing(needles)

    def ownerless(self, threads: Collection[str] | None = None, most: int | None = None) -> list[str]:
        layout, columns = self._layout, self.table.relation.columns
        links = [link for link in self.table.of_kind("owner", "maybe_owner") if layout.leads_to_someone(link)]
        if any(link.is_declared and not any(columns[n].is_nullable for n in link.columns) for link in links):
            return []
        owning = [
            Owning(link.fields[0], layout.tables[link.target].relation, link.target_columns[0])
            if link.target and not link.is_declared
            else Owning(link.fields[0])
            for link in links
        ]
        return self._thread_rows.ownerless(owning, threads, most)

    def unreadable(self) -> list[str]:
        """Says what is stored in a form that cannot be read."""
        return []

    def read(self, threads: Collection[str] | None, apart: Set[str] = frozenset()) -> Iterator[Thread]:
        for _, rows in groupby(self._stream(threads), key=lambda row: row.thread):
            thread = Thread(self.label, first := next(rows), self._digest, apart)
            self._fill(thread, chain([first], rows))  # noqa: B031
            yield thread

    def _stream(self, threads: Collection[str] | None) -> Iterator[ThreadRow]:
        return self._thread_rows.stream(threads)

    def _fill(self, thread: Thread, rows: Iterable[ThreadRow]) -> None:
        for row in rows:
            cells = [cell for cell in cells_of(str(row.content), TEXTS) if cell.path not in self._unread]
            for entry in entries_of(cells, lambda _: ()):
                values = tuple(value for value in entry.values if value.cell.path[0] not in self._enums)
                thread.add(Stored(entry._replace(values=values), row, row.key, scope=row.key))

    def write(self, thread: Thread, edits: Edits, done: Writes) -> None:
        """Changes the cells in the rows as they are now, so a message that was added meanwhile stays."""
        keys = [place for place in edits if isinstance(place, str)]
        for key, old in dict(row[:2] for row in self.rows.by_keys(keys, lock=True)).items():
            new, columns = _edited(old, edits[key])
            if columns:
                before, after = (" ".join(_prose(document)) for document in (old, new))
                done.updated[self.label] += len(self.rows.update(key, new, columns, Rewording(before, after, after)))


def _prose(document: str) -> Iterator[str]:
    return (cell.value for cell in cells_of(document) if cell.kind == "string" and " " in cell.value)


def _edited(document: str, changed: dict[Cell, str | None]) -> tuple[str, list[str]]:
    """The row's new JSON, and the columns that differ. A hash of an old text becomes that of the new one."""
    pairs = ((hashes_of(cell.value), hashes_of(new or "")) for cell, new in changed.items())
    hashes, columns = {old: new for pair in pairs for old, new in zip(*pair, strict=True)}, dict[str, None]()

    def change(cell: Cell) -> str | None:
        if (new := changed.get(cell, hashes.get(cell.value, cell.value))) != cell.value:
            columns[cell.path[0]] = None
        return new

    return rewritten(document, change, texts=TEXTS), list(columns)
