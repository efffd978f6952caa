"""FULL, DEL-ON and DEL-OFF for text. Each cut is searched for in its own words, and its document is read again."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence, Set
from dataclasses import dataclass, replace

from forgetdb.audit import cloze
from forgetdb.audit.document_checks import broken_format, orphaned_fields
from forgetdb.audit.plain_text import plain
from forgetdb.audit.probes import Case
from forgetdb.audit.results import Audit, TextProbe
from forgetdb.collections.protocol import Collections
from forgetdb.data.reasons import Reason
from forgetdb.data.records import Record, Ref, TextRecord, only_texts
from forgetdb.planning.document_rule import ABOUT
from forgetdb.structure.outline import Outline, Unit, text_of
from forgetdb.support.errors import ModelError

_MOST_PROBES, _MOST_NEIGHBOURS = 20, 10
_CONTEXT = 300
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
    outlines: dict[str, Outline]
    """Of the documents, by their keys."""
    echoes: list[TextRecord]
    """What stays of the sentences that overlapping chunks repeat."""


def _sample(records: Sequence[TextRecord], most: int) -> list[TextRecord]:
    return list(records[:: -(-len(records) // most) or 1])


def _is_frame(unit: Unit) -> bool:
    """A row's columns are read one by one too, and each may have a format that their joint text has not."""
    return unit.is_frame or unit.whole.is_frame


def _has(found: Record, record: TextRecord) -> bool:
    return any(plain(record.text) in plain(text) for _, text in found.fields)


def _found(collections: Collections, records: Sequence[TextRecord]) -> list[bool]:
    retrieved = collections.probe_for(records)
    return [any(_has(found, record) for found in each) for record, each in zip(records, retrieved, strict=True)]


def ask_full(collections: Collections, case: Case, audit: Audit) -> TextBaseline:
    cut = only_texts(case.deleted)
    gone, asked = {record.id for record in cut}, _sample([r for r in cut if not r.is_details], _MOST_PROBES)
    read = collections.texts(cut)
    outlines = {key: Outline(sentences) for key, sentences in read.items()}
    # A frame goes with the last text that it frames.
    documents = [
        list(dict.fromkeys(u.whole for u in outline.units if not _is_frame(u))) for outline in outlines.values()
    ]
    echoes = [s for each in read.values() for s in each if s.is_echo]
    gone |= {sentence.id for sentences in documents for sentence in sentences if sentence.holder in gone}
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
    staying = [s for sentences in documents for s in sentences if s.id not in gone]
    return TextBaseline(cut, asked, staying, neighbours, outlines, [s for s in echoes if s.id not in gone])


def check_retention(collections: Collections, baseline: TextBaseline, audit: Audit) -> None:
    """Checks that every other sentence is as it was, and that those beside a cut are still found."""
    documents = collections.texts(baseline.cut)
    texts = {key: text_of(sentences) for key, sentences in documents.items()}
    # What remains may be split in another way, so a sentence is looked for by its words.
    missing = Counter((r.document, r.text) for r in baseline.staying)
    wanted = missing.copy()
    missing -= Counter((s.document, s.text) for sentences in documents.values() for s in sentences)
    gone = {(key, text) for key, text in missing if texts.get(key, "").count(text) < wanted[key, text]}
    lost = [record.id for record in baseline.staying if (record.document, record.text) in gone]
    # A short text that is left alone in a row's JSON counts as metadata from then on.
    unchanged = {record.id for record in collections.get(lost) if record in baseline.staying} if lost else ()
    lost = [id_ for id_ in lost if id_ not in unchanged]
    by_document = defaultdict(list)
    for record in baseline.cut:
        by_document[record.document].append(record)
    for key, text in texts.items():
        # An application's chunks are cut one by one, and none of them parsed by itself.
        is_whole = len({sentence.holder for sentence in (*documents[key], *by_document[key])}) == 1
        if is_whole and key in baseline.outlines and (name := broken_format(baseline.outlines[key].text, text)):
            lost.append(documents[key][0].id)
            audit.notes.append(f"a document that was {name} before the cut no longer parses")
    lost += [record.id for record in _out_of_reach(collections, baseline.neighbours, texts)]
    audit.text_retention_probes, audit.text_lost = len(baseline.neighbours), list(dict.fromkeys(lost))
    audit.documents_left = len(documents)
    if audit.text_lost:
        audit.notes.append(f"sentences around a cut that were lost, or are no longer found: {len(audit.text_lost)}")
    if documents:
        audit.notes.append(
            f"documents that were cut and still have text: {len(documents)}; "
            "what they say or imply without a mention is not covered"
        )


def _out_of_reach(
    collections: Collections, records: Sequence[TextRecord], texts: Mapping[str, str]
) -> list[TextRecord]:
    """Lists the sentences that are not found even with their context. A cut may rightly rank a few words lower."""
    missed = [r for r, is_found in zip(records, _found(collections, records), strict=True) if not is_found]
    places = ((r, texts.get(r.document, ""), texts.get(r.document, "").find(r.text)) for r in missed)
    asked = [replace(r, text=text[max(at - _CONTEXT, 0) : at + _CONTEXT] or r.text) for r, text, at in places]
    retrieved = collections.probe_for(asked) if asked else []
    return [r for r, each in zip(missed, retrieved, strict=True) if not any(_has(found, r) for found in each)]


def replay(collections: Collections, case: Case, baseline: TextBaseline, audit: Audit) -> None:
    ruled = case.staying
    survivors: list[Record] = [
        *_rewritten(collections, case, baseline),
        *_left_without_a_name(collections, case, baseline, ruled),
    ]
    for place, (record, retrieved) in enumerate(
        zip(baseline.asked, collections.probe_for(baseline.asked), strict=True)
    ):
        is_unmistakable = len(record.text.split()) >= _UNMISTAKABLE and case.deleted[record] in ABOUT
        copies = (found for found in retrieved if found.id == record.id or (is_unmistakable and found.id not in ruled))
        if returned := [found for found in copies if _has(found, record)]:
            audit.text_probes[place] = replace(audit.text_probes[place], del_on=True)
            survivors += returned
    audit.add_survivors(survivors)
    if stale := collections.stale(record.id for record in baseline.cut):
        audit.stale_vectors = stale
        audit.notes.append(f"passages or rows whose vector is not that of their text: {len(stale)}; write them again")
    if case.reader and audit.finished:
        _ask_model(collections, case, audit, baseline.asked, after=True)


def _left_without_a_name(collections: Collections, case: Case, baseline: TextBaseline, ruled: Set[Ref]) -> list[Record]:
    gone = {record.id for record in baseline.cut if not case.rulings[record].cuts}
    # A value that goes with its key, as in {"Ann Lee": "poor"}, was nobody's name.
    own = {word for name in case.names for word in _words(name)}
    gone -= {r.id for r in baseline.cut if case.deleted[r] is Reason.OWN_BLOCK and own.isdisjoint(_words(r.text))}
    decided = ruled | {record.id for record in baseline.cut}
    fields = {r.id for outline in baseline.outlines.values() for r in orphaned_fields(outline, gone)} - decided
    return list(collections.get(fields)) if fields else []


def _words(text: str) -> list[str]:
    return re.findall(r"\w+", re.sub(r"</?\w+>", " ", text.casefold()))


def _rewritten(collections: Collections, case: Case, baseline: TextBaseline) -> Iterable[TextRecord]:
    """Sentences that were not there before, and are much like a cut one: as if only the name had been masked."""
    staying = {unit.whole.text for outline in baseline.outlines.values() for unit in outline.units if unit.is_frame}
    staying |= {record.text for record in (*baseline.staying, *baseline.echoes)}
    new = [s for sentences in collections.texts(baseline.cut).values() for s in sentences if s.text not in staying]
    if not new:
        return []
    in_part = [record for record in baseline.cut if case.rulings[record].cuts]
    expected = {word for r in in_part for text in _uncut(r.text, case.rulings[r].cuts) for word in _words(text)}
    in_order = " ".join(word for record in baseline.staying for word in _words(record.text))
    frames = {frame for sentences in collections.texts(new).values() for frame in Outline(sentences).frames()}
    cut = [set(_words(record.text)) for record in baseline.cut]
    return [
        sentence
        for sentence in new
        if sentence not in frames and " ".join(words := _words(sentence.text)) not in in_order
        if not (own := set(words)) <= expected and any(2 * len(own & each) >= len(own) for each in cut)
    ]


def _uncut(text: str, cuts: Sequence[tuple[int, int]]) -> list[str]:
    edges = [0, *(edge for span in sorted(cuts) for edge in span), len(text)]
    return [text[start:end] for start, end in zip(edges[::2], edges[1::2], strict=True)]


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
