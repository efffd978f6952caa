"""FULL, DEL-ON and DEL-OFF for text. Each cut is searched for in its own words, and its document is read again."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace

from forgetdb.audit import cloze
from forgetdb.audit.plain_text import plain
from forgetdb.audit.probes import Case
from forgetdb.audit.results import Audit, TextProbe
from forgetdb.collections.protocol import Collections
from forgetdb.errors import ModelError
from forgetdb.planning.document_rule import ABOUT
from forgetdb.planning.items import doubted
from forgetdb.reasons import Reason
from forgetdb.records import Record, TextRecord
from forgetdb.text.sentences import without_people

_MOST_PROBES, _MOST_NEIGHBOURS = 20, 10
_UNMISTAKABLE = 8
"""So many words are not written again by chance."""


@dataclass(frozen=True, slots=True)
class TextBaseline:
    cut: list[TextRecord]
    asked: list[TextRecord]
    staying: list[TextRecord]
    """The other sentences of the same documents."""
    neighbours: list[TextRecord]
    """Those beside a cut that a search found."""


def _sample(records: Sequence[TextRecord], most: int) -> list[TextRecord]:
    return list(records[:: -(-len(records) // most) or 1])


def _has(found: Record, record: TextRecord) -> bool:
    return any(plain(record.text) in plain(text) for _, text in found.fields)


def _found(collections: Collections, records: Sequence[TextRecord]) -> list[bool]:
    retrieved = collections.probe_for(records)
    return [any(_has(found, record) for found in each) for record, each in zip(records, retrieved, strict=True)]


def ask_full(collections: Collections, case: Case, audit: Audit) -> TextBaseline:
    cut = [record for record in case.deleted if isinstance(record, TextRecord)]
    gone, asked = {record.id for record in cut}, _sample([r for r in cut if not r.is_details], _MOST_PROBES)
    documents = collections.texts(cut).values()
    beside = [
        sentence
        for sentences in documents
        for place, sentence in enumerate(sentences)
        if sentence.id not in gone and any(s.id in gone for s in sentences[max(place - 1, 0) : place + 2])
    ]
    neighbours = _sample(beside, _MOST_NEIGHBOURS)
    collections.make_findable(record.id for record in (*asked, *neighbours))
    audit.text_probes = list(map(TextProbe, (record.id for record in asked), _found(collections, asked)))
    if case.reader and audit.finished:
        _ask_model(collections, case, audit, asked, after=False)
    neighbours = [record for record, found in zip(neighbours, _found(collections, neighbours), strict=True) if found]
    return TextBaseline(cut, asked, [s for sentences in documents for s in sentences if s.id not in gone], neighbours)


def check_retention(collections: Collections, baseline: TextBaseline, audit: Audit) -> None:
    """Every other sentence must be as it was, and those beside a cut must still be found."""
    documents = collections.texts(baseline.cut)
    left = {(sentence.id, sentence.text) for sentences in documents.values() for sentence in sentences}
    lost = [record.id for record in baseline.staying if (record.id, record.text) not in left]
    found = _found(collections, baseline.neighbours)
    lost += [record.id for record, is_found in zip(baseline.neighbours, found, strict=True) if not is_found]
    audit.text_retention_probes, audit.text_lost = len(baseline.neighbours), list(dict.fromkeys(lost))
    audit.documents_left = len(documents)
    if audit.text_lost:
        audit.notes.append(f"sentences around a cut that were lost, or are no longer found: {len(audit.text_lost)}")
    if documents:
        audit.notes.append(
            f"documents that were cut and still have text: {len(documents)}; "
            "what they say or imply without a mention is not covered"
        )


def replay(collections: Collections, case: Case, baseline: TextBaseline, audit: Audit) -> None:
    ruled = {record.id for record, ruling in case.rulings.items() if ruling.decision == "review"}
    ruled |= case.left_alone
    survivors: list[Record] = list(_rewritten(collections, case, baseline))
    for place, (record, retrieved) in enumerate(
        zip(baseline.asked, collections.probe_for(baseline.asked), strict=True)
    ):
        is_telling = len(record.text.split()) >= _UNMISTAKABLE and case.deleted[record] in ABOUT
        copies = (found for found in retrieved if found.id == record.id or (is_telling and found.id not in ruled))
        if returned := [found for found in copies if _has(found, record)]:
            audit.text_probes[place] = replace(audit.text_probes[place], del_on=True)
            survivors += returned
    listed = {item.id for item in audit.survivors}
    new = {found.id: found for found in survivors if found.id not in listed}
    audit.survivors += [doubted(found, Reason.SURVIVOR) for found in new.values()]
    audit.possible = [item for item in audit.possible if item.id not in new]
    if stale := collections.stale(record.id for record in baseline.cut):
        audit.stale_vectors = stale
        audit.notes.append(f"passages or rows whose vector is not that of their text: {len(stale)}; write them again")
    if case.reader and audit.finished:
        _ask_model(collections, case, audit, baseline.asked, after=True)


def _words(text: str) -> set[str]:
    return set(re.findall(r"\w+", re.sub(r"</?\w+>", " ", text.casefold())))


def _rewritten(collections: Collections, case: Case, baseline: TextBaseline) -> Iterable[TextRecord]:
    """Sentences that were not there before, and are much like a cut one: as if only the name had been masked."""
    expected = {record.text for record in baseline.staying}
    expected |= {without_people(r.text, cuts) for r in baseline.cut if (cuts := case.rulings[r].cuts)}
    new = [s for sentences in collections.texts(baseline.cut).values() for s in sentences if s.text not in expected]
    cut = [_words(record.text) for record in baseline.cut] if new else []
    return [s for s in new if (own := _words(s.text)) and any(2 * len(own & words) >= len(own) for words in cut)]


def _ask_model(collections: Collections, case: Case, audit: Audit, asked: Sequence[TextRecord], *, after: bool) -> None:
    probes = audit.text_probes
    made = {n: c for n, record in enumerate(asked) if (c := probes[n].cloze or cloze.cloze_of(record.text, case.names))}
    if not made or not case.reader:
        return
    clozes = list(made.values())
    retrieved = collections.probe_for([replace(asked[n], text=c.prompt) for n, c in made.items()])
    try:
        if after:
            clozes = cloze.replayed(case.reader, clozes, retrieved, case.names)
        else:
            right = cloze.with_retrieval(case.reader, clozes, retrieved)
            clozes = [replace(c, full=is_right) for c, is_right in zip(clozes, right, strict=True)]
    except ModelError as error:
        audit.give_up(error)
        return
    for number, answered in zip(made, clozes, strict=True):
        probes[number] = replace(probes[number], cloze=answered)
