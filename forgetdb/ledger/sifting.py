"""Sets aside the triplets that nothing in the ledger bears on, which in a large store is nearly all of them.

It rules on nothing, and needs no database, so workers can run it. Each kind of evidence that `Suppression` or
`LaterChains` reads from a triplet has its test here.
"""

from collections.abc import Iterable, Iterator, Sequence
from functools import lru_cache, partial
from itertools import compress
from typing import NamedTuple

from forgetdb.collections.labels import labels_by_mark
from forgetdb.data.records import Labels, Record, Row, RowTuple, as_tuple, only_texts, only_triplets
from forgetdb.frozen.format1 import Digest, Pattern, name_key, name_mark, source_mark
from forgetdb.frozen.format2 import erased_mark_of_keys, id_mark, owner_mark, record_mark
from forgetdb.ledger.history import History
from forgetdb.support.workers import Workers
from forgetdb.text.mentions import Matcher

_REMEMBERED = 2**15


class _Ledger(NamedTuple):
    digest: Digest
    patterns: list[Pattern]
    marks: set[str]
    aliases: set[str]
    has_chains: bool


class _Field(NamedTuple):
    key: str
    matters: bool
    may_name: bool


class _Sifter:
    def __init__(self, ledger: _Ledger) -> None:
        self._ledger, self._digest = ledger, ledger.digest
        self._matcher = Matcher(ledger.patterns, self._digest).remembering()
        self._subject = lru_cache(_REMEMBERED)(self._read_subject)
        self._field = lru_cache(_REMEMBERED)(self._read_field)
        self._labels_matter = lru_cache(_REMEMBERED)(self._read_labels)

    def _read_field(self, text: str) -> _Field:
        ledger, key = self._ledger, name_key(text)
        begins_a_chain = ledger.has_chains and not ledger.marks.isdisjoint(
            (name_mark(self._digest, text), id_mark(self._digest, text))
        )
        return _Field(key, key in ledger.aliases or begins_a_chain, not self._matcher.surely_lacks(text))

    def _read_subject(self, text: str) -> _Field:
        field = self._read_field(text)
        return field._replace(matters=True) if record_mark(self._digest, text) in self._ledger.marks else field

    def _read_labels(self, sources: Labels, erased: Labels, owners: Labels) -> bool:
        marks = {*labels_by_mark(Row(0, "", "", "", sources, erased_labels=erased), self._digest)}
        marks |= {*map(partial(source_mark, self._digest), sources), *map(partial(owner_mark, self._digest), owners)}
        return bool(marks & self._ledger.marks) or any(self._matcher.in_text(label, "source") for label in sources)

    def _matters(self, row: RowTuple) -> bool:
        subject, relation, value = self._subject(row[0]), self._field(row[1]), self._field(row[2])
        if subject.matters or relation.matters or value.matters or self._labels_matter(*row[3:]):
            return True
        if erased_mark_of_keys(self._digest, (subject.key, relation.key, value.key)) in self._ledger.marks:
            return True
        may_name = subject.may_name or relation.may_name or value.may_name
        return may_name and bool(self._matcher.in_record(Row(0, *row[:3])))

    def __call__(self, rows: Sequence[RowTuple]) -> list[bool]:
        return list(map(self._matters, rows))


def sifted(batches: Iterable[Sequence[Record]], history: History, aliases: Iterable[str]) -> Iterator[list[Record]]:
    """Yields each batch without the triplets that cannot matter. Those with one of `aliases` are always kept."""
    ledger = _Ledger(
        history.hasher,
        list(history.by_pattern),
        {*history.by_mark, *history.by_home, *history.by_record},
        set(map(name_key, aliases)),
        any(erasure.marks.chains for erasure in history.erasures.values()),
    )
    workers = Workers[list[RowTuple], list[bool]](partial(_Sifter, ledger))
    waiting: list[list[Row]] = []

    def kept(results: Iterable[list[bool]]) -> Iterator[list[Record]]:
        return (list(compress(waiting.pop(0), matters)) for matters in results)

    for batch in batches:
        if rows := only_triplets(batch):
            waiting.append(rows)
            yield from kept(workers.give(list(map(as_tuple, rows))))
        if texts := only_texts(batch):
            yield from kept(workers.rest())
            yield list(texts)
    yield from kept(workers.rest())
    workers.close()
