"""Which rows of a map's tables go against past erasures.

A row with the old key is erased again. One with a new key is a new person, or one who came back.
"""

from collections import defaultdict
from collections.abc import Iterable, Iterator

from forgetdb.data.reasons import Reason
from forgetdb.data.records import Record
from forgetdb.datamap.rows import MappedRow
from forgetdb.frozen.format1 import exact_mark
from forgetdb.frozen.format2 import group_id
from forgetdb.frozen.format3 import person_id
from forgetdb.ledger.history import Erasure, History
from forgetdb.ledger.suppression import Objections, Suppression
from forgetdb.planning.rulings import Ruling
from forgetdb.tables.mapped.layout import Table
from forgetdb.tables.mapped.mapped_rows import MappedRows
from forgetdb.tables.mapped.people import id_of, stated_in
from forgetdb.tables.mapped.walk import Reached, referred_to, referring

_RESTORED = Ruling("delete", Reason.RESTORED)


class ReturnedRows:
    def __init__(self, mapped: MappedRows, history: History, suppression: Suppression) -> None:
        assert mapped.layout
        self._mapped, self._layout, self._history, self._suppression = mapped, mapped.layout, history, suppression
        self._marked: dict[object, list[Erasure]] = defaultdict(list)
        for erasure in history.in_force():
            receipt = erasure.receipt
            for ref in filter(mapped.recognises, (*receipt.deleted_excerpts, *history.book.held.get(receipt.id, ()))):
                self._marked[ref].append(erasure)

    def objections(self, since: int | None) -> dict[Record, Objections]:
        mapped, found = self._mapped, defaultdict[Record, Objections](dict)
        certain: dict[Erasure, list[Reached]] = defaultdict(list)
        for row, erasures, ruling in self._suspects(since):
            for erasure in erasures:
                if ruling.removes:
                    certain[erasure].append(Reached(row, row.table))
                else:
                    found[mapped.record_of(row)][erasure] = ruling
        for erasure, start in certain.items():
            for each in mapped.walk(start):
                if each.is_certain and not mapped.is_erased(each.row):
                    found[mapped.record_of(each.row)][erasure] = _RESTORED
        return found

    def is_decided_elsewhere(self, record: Record, erasure: Erasure) -> bool:
        """Whether a reviewer has kept the row that a record stands in, or has yet to decide on it."""
        if not (row := self._mapped.row_around(record)):
            return False
        whole = self._mapped.record_of(row)
        mark = exact_mark(self._history.hasher, whole.content)
        return mark in erasure.kept or erasure.awaits(whole.id, mark)

    def _suspects(self, since: int | None) -> Iterator[tuple[MappedRow, list[Erasure], Ruling]]:
        for table in self._layout.personal:
            group = group_id(self._history.hasher, "table", table.label)
            for row in table.rows.stream(since):
                marked = self._marked.get(self._mapped.ref_of(row), [])
                judged = self._of_person(table, row, marked) if table.is_person else self._of_other(table, row, marked)
                yield from ((row, erasures, ruling._replace(group=group)) for erasures, ruling in judged if erasures)

    def _naming(self, texts: Iterable[str]) -> list[Erasure]:
        return list(dict.fromkeys(erasure for text in texts for erasure in self._suppression.naming(text)))

    def _of_id(self, id_: str) -> list[Erasure]:
        return [erasure for erasure in self._history.of_names([id_]) if erasure.receipt.kind == "entity"]

    def _of_person(self, table: Table, row: MappedRow, marked: list[Erasure]) -> Iterator[tuple[list[Erasure], Ruling]]:
        """Judges a person's row. After a restore, a sequence may give the old key to somebody else."""
        if old := list(dict.fromkeys((*marked, *self._of_id(id_of(row))))):
            names, identifiers = self._mapped.people.stated(row)
            bearing = self._history.of_names(texts := [*names, *identifiers]) + self._naming(texts)
            yield (old if bearing or not texts or self._is_doubtful_name(texts, old) else []), _RESTORED
        else:
            yield self._naming(stated_in(table, row)[1]), Ruling("review", Reason.CAME_BACK)

    def _is_doubtful_name(self, texts: list[str], erasures: list[Erasure]) -> bool:
        """Whether a row has a name that was marked as doubtful for a namesake. Beside the old key, it is sure."""
        mentions = (mention for text in texts for mention in self._history.matcher.in_text(text, "subject"))
        return any(e in erasures for m in mentions if m.whole for e in self._history.by_pattern[m.pattern])

    def _of_other(self, table: Table, row: MappedRow, marked: list[Erasure]) -> Iterator[tuple[list[Erasure], Ruling]]:
        fields = table.owning_fields(row)
        links = [link for link in table.of_kind("owner", "maybe_owner") if link.fields == fields]
        value = ", ".join(row.of(fields or ()) or ())
        if any(map(self._layout.is_personal, links)) and (naming := self._naming([value])):
            yield (marked, _RESTORED) if marked else (naming, Ruling("review", Reason.CAME_BACK))
            return
        for link in (link for link in links if link.kind == "owner" and link.target and not link.is_declared):
            is_by_key = link.target_columns == self._layout.tables[link.target].relation.key and not link.type_field
            if is_by_key and (old := self._of_id(person_id(link.target, value))):
                yield ([] if referred_to(self._layout, link, [row]) else old), _RESTORED
        if marked and not self._mapped.is_erased(row) and not self._is_somebodys(table, row):
            is_dangling = bool(links) and not any(map(self._layout.is_personal, links))
            yield marked, _RESTORED if is_dangling else Ruling("review", Reason.RESTORED)

    def _is_somebodys(self, table: Table, row: MappedRow) -> bool:
        """Whether it belongs to a living person, who is judged by their own row."""
        users = (
            each.row for link in table.incoming if link.kind == "owns" for each in referring(self._layout, link, [row])
        )
        people = self._mapped.people
        return bool(people.of_rows([holder for each in (row, *users) for holder in people.holding(each)]))
