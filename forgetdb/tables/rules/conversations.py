"""What goes with a thread. One that is the person's goes whole, and in any other only their sentences do."""

import re
from collections.abc import Iterator, Sequence
from itertools import groupby

from forgetdb.data.reasons import Reason
from forgetdb.data.records import Record, TextRecord, only_texts
from forgetdb.frozen.format1 import Digest, value_terms
from forgetdb.frozen.format2 import group_id
from forgetdb.identity.sources import Found
from forgetdb.identity.targets import Target
from forgetdb.planning.rulings import Ruling, Rulings
from forgetdb.support.errors import InvalidInput
from forgetdb.tables.attached.row_text import IN_THREAD, row_of
from forgetdb.tables.mapped.mapped_rows import MappedRows
from forgetdb.tables.mapped.walk import Reached, rows_of_threads
from forgetdb.tables.rules.whole_rows import is_theirs, of_whole_rows, row_ruling
from forgetdb.tables.threads.thread import EMPTIED, Thread
from forgetdb.tables.threads.threads import Threads
from forgetdb.text.readings import Certainty

_INTRODUCTION = re.compile(
    r"(?i)(?:^|\b(?:i am|i['’]?m|this is|it['’]?s|me (?:at|on)|my(?: \S+){0,2} (?:name|e-?mail|address|number|account)"
    r"(?: is|['’]s)?|my (?:name|e-?mail|address|number|account)(?: is|['’]s)?|regards|thanks|sincerely))\W*$"
)
"""What stands before a name that a user gives as their own."""
_SHOWN, _WIDEST, _TELLING_WORDS = 3, 200, 4


def _is_whole_thread(record: Record) -> bool:
    return str(record.id).endswith(IN_THREAD)


class ThreadRule:
    def __init__(self, threads: Threads, mapped: MappedRows, digest: Digest) -> None:
        self._threads, self._mapped, self._digest = threads, mapped, digest

    def _doubt(self, record: Record) -> Ruling:
        return Ruling("review", Reason.WHOLE_THREAD, group=group_id(self._digest, "thread", str(record.id)))

    def of_whole_threads(self, target: Target, rulings: Rulings, found: Found) -> Rulings:
        """Rules on the threads that the request names, that the person shares, or in which they say who they are."""
        threads, shared = self._threads, self._mapped.memory.shared_threads
        doubtful = [thread for label, id_ in sorted(shared) for thread in threads.named(threads.stores[label], [id_])]
        doubtful += [*self._introduced(found), *self._copied(rulings)]
        rulings = rulings | dict(self._answers(rulings))
        return rulings | {t.key_record: self._doubt(t.key_record) for t in doubtful} | dict(self._named(target))

    def _answers(self, rulings: Rulings) -> Iterator[tuple[Record, Ruling]]:
        """Doubts the rest of an answer about the person. It need not name them: "14 Heron Wharf, Bristol"."""
        for thread in self._threads.around(r.id for r, ruling in rulings.items() if ruling.may_remove).values():
            is_about, group = False, group_id(self._digest, "answers", thread.ref)
            for role, said in groupby(thread.sentences, key=thread.role_of):
                sentences = list(said)
                theirs = [each for each in sentences if each in rulings and rulings[each].may_remove]
                if role == "user":
                    is_about = any(each.text.rstrip("\"')").endswith(("?", "？")) for each in theirs)
                elif role in ("call", "tool"):
                    is_about = is_about or bool(theirs)
                elif role == "assistant" and is_about:
                    doubt = Ruling("review", Reason.ANSWERS, group=group)
                    yield from ((each, doubt) for each in sentences if each not in theirs and each.text != EMPTIED)

    def _copied(self, rulings: Rulings) -> list[Thread]:
        """Finds the threads of no owner that mostly repeat the person's own, as a shared or a forked chat does."""
        threads = self._threads
        stores = [store for store in threads.stores.values() if store.ownerless(most=1)]
        own = [record for record, ruling in of_whole_rows(rulings).items() if is_theirs(ruling)] if stores else []
        said = {r.text for r in threads.said_in(self._mapped.rows_of(own)) if len(r.text.split()) >= _TELLING_WORDS}
        found = []
        for store in stores if said else ():
            for thread in threads.named(store, store.ownerless(store.with_terms(list(map(value_terms, said))))):
                asked = [each.text for each in thread.sentences if thread.role_of(each) == "user"]
                telling = [text in said for text in asked if len(text.split()) >= _TELLING_WORDS]
                found += [thread] * (2 * sum(telling) > len(telling))
        return found

    def _introduced(self, found: Found) -> list[Thread]:
        """Finds the threads of no owner whose user gives the person's name, or their address, as their own."""
        threads, introducing = self._threads.around(record.id for record in found if found[record]), {}
        for record in (record for record in only_texts(found) if row_of(record.id) in threads):
            for mention in (mention for mention in found[record] if mention.certainty >= Certainty.RESPELLED):
                before, after = record.text[: mention.start], record.text[mention.end :]
                is_own = _INTRODUCTION.search(before[-60:]) and (before.strip() or after.strip(" .,!") in ("", "here"))
                if is_own and (thread := threads[row_of(record.id)]).role_of(record) == "user":
                    introducing[thread.ref] = thread
        return [t for t in introducing.values() if t.id and self._threads.stores[t.table].ownerless([t.id])]

    def _named(self, target: Target) -> Iterator[tuple[Record, Ruling]]:
        wanted = set(target.request.threads)
        missing = wanted.copy()
        for store in self._threads.stores.values() if wanted else ():
            missing -= (own := wanted & store.ids())
            ownerless = store.ownerless(own)
            for thread in self._threads.named(store, own):
                # A slip in an id must not take someone else's thread.
                record = thread.key_record
                yield record, Ruling("delete", Reason.NAMED_THREAD) if thread.id in ownerless else self._doubt(record)
        if missing and not target.forgotten:
            raise InvalidInput(f"no attached or mapped table has the thread {min(missing)!r}; nothing was changed")

    def with_their_rows(self, rulings: Rulings) -> Rulings:
        """Adds the rows of each thread that a request or a reviewer has called the person's."""
        agreed = (Reason.NAMED_THREAD, Reason.REVIEWER_DELETED)
        going = [
            r.id for r, ruling in rulings.items() if _is_whole_thread(r) and ruling.removes and ruling.reason in agreed
        ]
        found: Rulings = {}
        for thread in self._threads.around(going).values():
            layout, table = self._mapped.layout, self._threads.stores[thread.table].table
            assert layout
            rows = rows_of_threads(layout, table, [thread.id], with_heads=True)
            found |= dict(row_ruling(self._mapped, Reached(row, thread.table), self._digest) for row in rows)
            found |= dict.fromkeys(thread.records.values(), Ruling("delete", Reason.TAKEN_ALONG))
        decided = {r: ruling for r, ruling in rulings.items() if r not in found or _is_whole_thread(r)}
        return found | decided

    def settled(self, rulings: Rulings) -> Rulings:
        """Drops the rulings on text whose rows all go. A mention in a thread's id, which cannot be cut, is a doubt."""
        threads = self._threads.around(record.id for record in rulings)
        if not threads:
            return rulings
        theirs = {record.id for record, ruling in of_whole_rows(rulings).items() if is_theirs(ruling)}
        asked_for = {
            ref
            for ref, thread in threads.items()
            if (ruling := rulings.get(thread.key_record))
            and ruling.reason in (Reason.NAMED_THREAD, Reason.REVIEWER_DELETED)
        }
        gone = {ref for ref in threads.keys() - asked_for if theirs and self._rows_of(threads[ref]) <= theirs}
        found = {record: ruling for record, ruling in rulings.items() if not self._is_in(record, gone)}
        doubtful = (r for r in found if _is_whole_thread(r) and found[r].may_remove and not self._is_in(r, asked_for))
        return self.with_context(found | {record: self._doubt(record) for record in doubtful})

    def _is_in(self, record: Record, threads: set[str]) -> bool:
        return self._threads.recognises(record.id) and row_of(record.id) in threads

    def _rows_of(self, thread: Thread) -> set[str]:
        layout, table = self._mapped.layout, self._threads.stores[thread.table].table
        assert layout
        rows = rows_of_threads(layout, table, [thread.id], with_parts=False)
        # What an anonymised row keeps is still cut.
        return (
            {self._mapped.ref_of(row) for row in rows}
            if rows and not set(table.kept) & set(table.text_columns)
            else {""}
        )

    def with_context(self, rulings: Rulings) -> Rulings:
        """Shows a reviewer how each doubtful thread begins."""
        doubts = {
            row_of(r.id): r for r, ruling in rulings.items() if _is_whole_thread(r) and ruling.decision == "review"
        }
        return rulings | {
            doubts[ref]: rulings[doubts[ref]]._replace(context=_opening(thread.sentences))
            for ref, thread in self._threads.around(record.id for record in doubts.values()).items()
        }


def _opening(sentences: Sequence[TextRecord]) -> tuple[str, ...]:
    return (" ".join(sentence.text[:_WIDEST] for sentence in sentences[:_SHOWN]),)
