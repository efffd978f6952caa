"""The threads of all tables as one collection. It cuts their text; the map's walk deletes their rows."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cache, cached_property

from forgetdb.collections.actions import Action
from forgetdb.collections.protocol import Collection
from forgetdb.data.attachments import Coverage
from forgetdb.data.records import Record, Ref, TextRecord
from forgetdb.datamap.rows import MappedRow, by_table
from forgetdb.frozen.format1 import Digest, value_terms
from forgetdb.frozen.format2 import ROWS, table_handle, table_of
from forgetdb.postgres.attached.tally import Writes, writes_so_far
from forgetdb.support.errors import TableError
from forgetdb.tables.attached.attached_tables import AttachedTables
from forgetdb.tables.attached.row_text import IN_THREAD, row_of
from forgetdb.tables.threads.checkpoints import Checkpoints
from forgetdb.tables.threads.histories import History
from forgetdb.tables.threads.letters import has_pieces, letters_of
from forgetdb.tables.threads.thread import Thread, thread_ref

_LABELS = ("owner:", "source:", "spelling:")
"""How the terms of a record's labels begin. A thread's records have none."""


@dataclass(slots=True)
class ThreadMemory:
    """What one operation carries from its delete to its audit."""

    ids: dict[str, str] = field(default_factory=dict)
    """Of the threads that have been seen, by what their records' ids begin with."""
    apart: set[str] = field(default_factory=set)
    """The messages of the threads that were cut. A cut may make two of them equal."""


class Threads(Collection):
    name = ROWS

    def __init__(self, attached: AttachedTables, digest: Digest, memory: ThreadMemory) -> None:
        self._attached, self._digest, self.memory = attached, digest, memory
        self._read: dict[tuple[History, str], Thread | None] = {}
        self._terms = cache(value_terms)

    @cached_property
    def stores(self) -> dict[str, History]:
        if not (layout := self._attached.layout):
            return {}
        return {t.label: (Checkpoints if t.parts else History)(layout, t, self._digest) for t in layout.with_threads}

    def recognises(self, ref: Ref) -> bool:
        return super().recognises(ref) and IN_THREAD in str(ref)

    def within(self, scope: Coverage) -> Coverage:
        """Adds what a verdict cannot say of the threads."""
        stores = self.stores.values()
        return replace(
            scope,
            uncovered=(*scope.uncovered, *(what for store in stores for what in store.unreadable())),
            ownerless=tuple(store.label for store in stores if store.ownerless(most=1)),
        )

    def named(self, store: History, ids: Iterable[str]) -> list[Thread]:
        """Reads those of the threads that are there, each once in a transaction."""
        wanted = sorted(set(ids))
        if unread := [id_ for id_ in wanted if (store, id_) not in self._read]:
            self._read |= dict.fromkeys((store, id_) for id_ in unread)
            for thread in store.read(unread, self.memory.apart):
                self._read[store, thread.id], self.memory.ids[thread.ref] = thread, thread.id
        return [found for id_ in wanted if (found := self._read[store, id_])]

    def around(self, refs: Iterable[Ref]) -> dict[str, Thread]:
        """The threads that these records are in, by what the ids of their records begin with."""
        wanted, ids, found = {row_of(ref) for ref in refs if self.recognises(ref)}, self.memory.ids, dict[str, Thread]()
        for store in self.stores.values() if wanted else ():
            handle = table_handle(self._digest, store.label)
            own = {ref for ref in wanted if table_of(ref) == handle}
            if unknown := own - ids.keys():
                hashed = ((thread_ref(self._digest, store.label, id_), id_) for id_ in store.ids())
                ids.update((ref, id_) for ref, id_ in hashed if ref in unknown)
            found |= {thread.ref: thread for thread in self.named(store, (ids[ref] for ref in own if ref in ids))}
        return found

    def said_in(self, rows: Iterable[MappedRow]) -> list[TextRecord]:
        """The sentences of the threads that these rows are of."""
        tables = ((self.stores[label], own) for label, own in by_table(rows).items() if label in self.stores)
        ids = ((store, {row.values[str(store.table.thread),] or "" for row in own}) for store, own in tables)
        return [sentence for store, own in ids for thread in self.named(store, own) for sentence in thread.sentences]

    def scan(self) -> Iterator[TextRecord]:
        threads = (thread for store in self.stores.values() for thread in store.read(None))
        return (record for thread in threads for record in thread.records.values())

    def get(self, refs: Iterable[Ref]) -> list[TextRecord]:
        wanted = set(refs)
        return [r for thread in self.around(wanted).values() for id_, r in thread.records.items() if id_ in wanted]

    def _matching(self, ids_in: Callable[[History], set[str]], matches: Callable[[str], bool]) -> list[TextRecord]:
        found: list[TextRecord] = []
        for thread in (thread for store in self.stores.values() for thread in self.named(store, ids_in(store))):
            found += [thread.key_record] * matches(thread.id)
            for number, text in thread.texts():
                found += thread.records_of(number, text).values() if matches(text.value.cell.value) else ()
        return list(dict.fromkeys(found))

    def candidates(self, queries: Iterable[Iterable[str]]) -> list[TextRecord]:
        asked = [
            terms
            for terms in map(set, queries if self.stores else ())
            if terms and not any(t.startswith(_LABELS) for t in terms)
        ]
        if not asked:
            return []
        return self._matching(
            lambda store: store.with_terms(asked), lambda text: any(query <= self._terms(text) for query in asked)
        )

    def containing(self, needles: Sequence[Sequence[str]]) -> list[TextRecord]:
        return self._matching(lambda store: store.containing(needles), lambda t: has_pieces(letters_of(t), needles))

    def successors(self, vanished: Mapping[Ref, Sequence[str]]) -> dict[Ref, list[TextRecord]]:
        """Finds the same words in a message that has moved, or else the new words of a message that was edited."""
        threads, found = self.around(vanished), {}
        for ref in (ref for ref in vanished if row_of(ref) in threads):
            message, _, sentence = str(ref).rpartition("-")
            sentences = threads[row_of(ref)].sentences
            edited = (r for r in sentences if r.id.startswith(message) and r.id.partition(".")[2] not in vanished[ref])
            found[ref] = [record for record in sentences if record.id.endswith(sentence)] or list(edited)
        return found

    def texts(self, records: Sequence[TextRecord]) -> Iterator[TextRecord]:
        return (sentence for thread in self.around(r.id for r in records).values() for sentence in thread.sentences)

    def probe(self, question: str) -> list[Record]:
        return []

    def probe_for(self, records: Sequence[TextRecord]) -> list[list[Record]]:
        """The application loads the thread, and so gets each record that is still there."""
        stored = {record.id: record for record in self.get(record.id for record in records)}
        threads = self.around(record.id for record in records)
        return [
            [stored[r.id]] if r.id in stored else [*threads[row_of(r.id)].sentences] if row_of(r.id) in threads else []
            for r in records
        ]

    def apply(self, actions: Sequence[Action]) -> None:
        by_thread: dict[str, dict[Ref, Action]] = defaultdict(dict)
        for action in actions:
            by_thread[row_of(action.record.id)][action.record.id] = action
        layout, memory = self._attached.layout, self._attached.memory
        assert layout
        before, done = writes_so_far(layout.catalog), Writes.none()
        for ref, thread in self.around(action.record.id for action in actions).items():
            self.memory.apart.update(message.name for message in thread.messages)
            self.stores[thread.table].write(thread, thread.edits(by_thread[ref]), done)
        beyond = writes_so_far(layout.catalog).less(before).less(done)
        for label, count in beyond.deleted.items():
            raise TableError(f"a trigger would delete {count:,} rows of {label}; nothing was changed")
        memory.changed_tables.update(done.updated)
        memory.grown_tables |= {table for table in beyond.inserted if not beyond.updated[table]}

    def note_writes(self) -> None:
        self._read = {}
        self.__dict__.pop("stores", None)
