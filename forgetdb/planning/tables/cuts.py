"""What a cut means for the rest of a row in an application's table. Plans and the ledger both ask here."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence

from forgetdb.collections.protocol import Collections, WholeRow
from forgetdb.data.reasons import Reason
from forgetdb.data.records import Record, TextRecord
from forgetdb.frozen.format2 import owner_term, run_words
from forgetdb.planning.entity_rule import strictest
from forgetdb.planning.rulings import Ruling, Rulings
from forgetdb.text.sentences import is_label
from forgetdb.text.wordings import name_part

THEIRS_BUT_STUCK = (Reason.WHOLE_ROW, Reason.CASCADE)
"""The record is surely the target's, and is asked about only for what would go with it."""
ROW_AT_STAKE = (*THEIRS_BUT_STUCK, Reason.WHOLE_ROW_IN_DOUBT, Reason.UNREADABLE)
_BY_NAME = (Reason.MENTIONS, Reason.RESPELLED, Reason.IDENTIFIER)
_BY_CONTEXT = (Reason.PRONOUN, Reason.SAID, Reason.OWN_BLOCK)
_SHORTEST_COPY = 3


def _role(record: TextRecord) -> str:
    return record.part.role if record.part else ""


def _is_open(ruling: Ruling | None) -> bool:
    """Whether the record itself goes, or may."""
    return ruling is not None and ruling.decision != "keep" and not ruling.labels


def in_rows(rulings: Mapping[Record, Ruling]) -> list[TextRecord]:
    return [r for r, ruling in rulings.items() if isinstance(r, TextRecord) and r.part and _is_open(ruling)]


def across_overlaps(sentences: Sequence[TextRecord], rulings: Mapping[Record, Ruling]) -> Rulings:
    """The pieces of one sentence in overlapping chunks share its fate."""
    places: dict[int, list[TextRecord]] = defaultdict(list)
    for sentence in sentences:
        if sentence.part:
            places[sentence.part.place].append(sentence)
    found: Rulings = {}
    for pieces in (pieces for pieces in places.values() if len(pieces) > 1):
        ruled = {piece: rulings[piece] for piece in pieces if _is_open(rulings.get(piece))}
        if not (best := strictest(*ruled.values())):
            continue
        text = next(piece.text for piece in ruled if ruled[piece] is best)
        for piece in (piece for piece in pieces if piece not in ruled or (best.removes and not ruled[piece].removes)):
            if piece.text == text:
                found[piece] = best
            else:
                found[piece] = Ruling("review" if best.cuts else best.decision, Reason.OVERLAP)
    return found


def within_rows(rows: Iterable[Sequence[TextRecord]], rulings: Mapping[Record, Ruling], *, of_entity: bool) -> Rulings:
    """Copies of what goes, such as a preview; and the rest of a row that only a field ties to the entity."""
    naming = {r for r in in_rows(rulings) if of_entity and rulings[r].removes and rulings[r].reason in _BY_NAME}
    # A document whose text names the entity has been read for them, whatever its metadata adds.
    read = {record.document for record in naming if _role(record) == "text"}
    found: Rulings = {}
    for records in rows:
        named = [record for record in records if record in naming and _role(record) != "key"]
        is_headed = any(_is_heading(record) or record.document not in read for record in named)
        for record in _in_the_same_object(records, named, is_headed=is_headed):
            if not _is_open(rulings.get(record)):
                found[record] = Ruling("review", Reason.SAME_ROW)
        found |= _within_row(records, rulings, is_headed=is_headed)
    return found


def _in_the_same_object(
    records: Sequence[TextRecord], named: Sequence[TextRecord], *, is_headed: bool
) -> list[TextRecord]:
    """A JSON object with the name as one of its values may be all about that person. Its neighbours are not."""
    objects = {
        path[:-1]
        for record in named
        if record.part and record.part.is_whole_value and is_label(record.text)
        for path in record.part.paths
        if len(path) > 1 and not path[-1].isdecimal() and (is_headed or _role(record) == "text" or len(path) > 2)
    }
    return [
        record
        for record in (records if objects else ())
        if record.part and _role(record) not in ("key", "fixed")
        if all(any(path[:end] in objects for end in range(1, len(path))) for path in record.part.paths)
    ]


def _within_row(records: Sequence[TextRecord], rulings: Mapping[Record, Ruling], *, is_headed: bool) -> Rulings:
    ruled = {record: rulings[record] for record in records if _is_open(rulings.get(record))}
    found: Rulings = {
        record: ruling._replace(decision="review")
        for record, ruling in ruled.items()
        # The same words twice in a row are one record, and may be about two people.
        if record.part and record.part.is_repeated and ruling.reason in _BY_CONTEXT
    }
    going = {r: ruling for r, ruling in ruled.items() if ruling.removes and r not in found and _role(r) != "key"}
    rest = [record for record in records if record not in going and _role(record) != "key"]
    cut = [run_words(record.text) for record, ruling in going.items() if _role(record) == "text" and not ruling.cuts]
    for record in (record for record in rest if cut and _role(record) in ("prose", "field")):
        if any(_repeats(record.text, words) for words in cut):
            found[record] = Ruling("delete", Reason.COPY)
    if is_headed:
        offered = [record for record in rest if record not in ruled and record not in found]
        in_profile = any(record.part and record.part.in_profile for record in records)
        found |= {
            r: Ruling("review", Reason.SAME_ROW)
            for r in offered
            if in_profile or _role(r) in ("text", "prose") or _is_column(r)
        }
    return found


def _repeats(text: str, cut: Sequence[str]) -> bool:
    """A preview may break off in mid-word."""
    words = run_words(text)
    one, other = " ".join(words), " ".join(cut)
    if len(words) > 1 and text.endswith(("...", "…")) and other.startswith(one):
        return True
    return min(len(words), len(cut)) >= _SHORTEST_COPY and (one in other or other in one)


def _is_column(record: TextRecord) -> bool:
    return bool(record.part and record.part.columns and _role(record) != "fixed")


def _is_heading(record: TextRecord) -> bool:
    return _is_column(record) and is_label(record.text)


def is_half_a_name(record: TextRecord, ruling: Ruling) -> bool:
    """A given name or a surname in a table of people, which says nothing without the other."""
    columns = record.part.columns if record.part and record.part.in_profile else ()
    return ruling.reason is Reason.PARTIAL_NAME and any(map(name_part, columns))


def is_anothers_own_name(record: Record, ruling: Ruling) -> bool:
    """Whether a new row in a table of people only bears a forgotten name, as a namesake's would."""
    is_by_name = ruling.removes and ruling.reason in (Reason.MENTIONS, Reason.RESPELLED)
    return (
        is_by_name
        and isinstance(record, TextRecord)
        and bool(record.part and record.part.in_profile)
        and _is_heading(record)
    )


def owned_through_profiles(collections: Collections, rulings: Mapping[Record, Ruling]) -> Iterator[Record]:
    """What belongs to the id of a row that bears the entity's name. With the name goes the only link to that id."""
    ids = {
        owner
        for record in in_rows(rulings)
        if record.part
        and record.part.in_profile
        and rulings[record].reason in (*_BY_NAME, Reason.RECORD_NAME)
        and _is_heading(record)
        for owner in record.owners
    }
    return (
        record for record in collections.candidates([owner_term(id_)] for id_ in ids) if ids.intersection(record.owners)
    )


def settled_rows(collections: Collections, rulings: Rulings) -> Rulings:
    """Says of each row whether it is cut, deleted or asked about. It is asked again after every decision."""
    found = {
        record: ruling._replace(takes_row=False)
        for record, ruling in rulings.items()
        if ruling.reason is not Reason.TAKEN_ALONG and not is_idle_key(record, ruling)
    }
    for row in collections.whole_rows(in_rows(found)):
        found |= _settled(row, found)
    return found


def is_idle_key(record: Record, ruling: Ruling) -> bool:
    """A key in JSON is part of the application's schema, unless it spells the whole name."""
    is_key = isinstance(record, TextRecord) and _role(record) == "key"
    return is_key and ruling.reason in (Reason.OWNED, Reason.FROM_SOURCE, Reason.PARTIAL_NAME, Reason.LINKED_RECORD)


def _settled(row: WholeRow, rulings: Rulings) -> Rulings:
    ruled = {record: rulings[record] for record in (*row.records, *row.stand_ins) if record in rulings}
    going = {record: ruling for record, ruling in ruled.items() if ruling.removes and not ruling.cuts}
    staying = [r for r in row.records if r not in going and _role(r) != "key" and not (r.part and r.part.is_frame)]
    is_emptied = any(_role(r) == "text" for r in going) and all(_role(r) != "text" for r in staying)
    is_theirs = any(_role(r) == "fixed" or ruling.reason is Reason.FROM_SOURCE for r, ruling in going.items())
    has_nothing_else = all(_role(r) == "fixed" or (row.is_disposable and _role(r) != "text") for r in staying)
    consented = any(ruling.removes and ruling.offers_row and r.id in row.uncuttable for r, ruling in ruled.items())
    is_spared = any(ruling.reason in (Reason.REVIEWER_KEPT, Reason.HELD) for ruling in ruled.values())
    would_go = not is_spared and (consented or (is_theirs and has_nothing_else) or (is_emptied and row.is_disposable))
    is_entangled = would_go and row.takes_strangers()
    if would_go and (not is_entangled or any(ruling.removes and ruling.offers_cascade for ruling in ruled.values())):
        along = {r: Ruling("delete", Reason.TAKEN_ALONG) for r in staying if r in ruled or not r.is_details}
        cuts = {r: ruling._replace(cuts=()) for r, ruling in ruled.items() if ruling.removes}
        return {record: ruling._replace(takes_row=True) for record, ruling in (along | cuts).items()}
    emptied = is_emptied and row.can_be_emptied and not consented
    return {
        record: _asked(ruling, Reason.CASCADE if is_entangled else Reason.WHOLE_ROW)
        for record, ruling in ruled.items()
        if _is_open(ruling) and record.id in row.uncuttable and (_role(record) == "fixed" or not emptied)
    }


def _asked(ruling: Ruling, if_certain: Reason) -> Ruling:
    reason = ruling.reason if ruling.reason in ROW_AT_STAKE else Reason.WHOLE_ROW_IN_DOUBT
    reason = if_certain if ruling.removes else reason
    return ruling._replace(decision="review", reason=reason, offers_row=True, offers_cascade=reason is Reason.CASCADE)
