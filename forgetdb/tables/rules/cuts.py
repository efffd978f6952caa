"""What a cut means for the rest of its row."""

from collections.abc import Mapping, Sequence

from forgetdb.data.reasons import CERTAIN_BUT_BLOCKED, Reason
from forgetdb.data.records import Record, TextRecord, only_texts
from forgetdb.frozen.format1 import Digest
from forgetdb.planning.document_rule import document_group
from forgetdb.planning.rulings import Ruling, Rulings
from forgetdb.tables.attached.attached_tables import AttachedTables, WholeRow
from forgetdb.text.sentences import is_label
from forgetdb.text.spellings import run_words

_ROW_AT_STAKE = (*CERTAIN_BUT_BLOCKED, Reason.WHOLE_ROW_IN_DOUBT, Reason.UNREADABLE)
BY_NAME = (Reason.MENTIONS, Reason.RESPELLED, Reason.IDENTIFIER)
_BY_CONTEXT = (Reason.PRONOUN, Reason.SAID, Reason.DESCRIPTION, Reason.OWN_BLOCK)
_SHORTEST_COPY = 3


def _role(record: TextRecord) -> str:
    return record.part.role if record.part else ""


def _is_open(ruling: Ruling | None) -> bool:
    return ruling is not None and ruling.may_remove


def in_rows(rulings: Mapping[Record, Ruling]) -> list[TextRecord]:
    return [record for record in only_texts(rulings) if record.part and rulings[record].may_remove]


def within_rows(attached: AttachedTables, rulings: Mapping[Record, Ruling], *, of_entity: bool) -> Rulings:
    """Copies of what goes, such as a preview; and the rest of a row that only a field ties to the entity."""
    naming = {r for r in in_rows(rulings) if of_entity and rulings[r].removes and rulings[r].reason in BY_NAME}
    # A document whose text names the entity has been read for them, whatever its metadata adds.
    read = {record.document for record in naming if _role(record) == "text"}
    found: Rulings = {}
    for records in attached.rows_around(in_rows(rulings)):
        named = [record for record in records if record in naming and _role(record) != "key"]
        is_headed = any(is_heading(record) or record.document not in read for record in named)
        for record in _in_the_same_object(records, named, is_headed=is_headed):
            if not _is_open(rulings.get(record)):
                found[record] = Ruling("review", Reason.SAME_ROW)
        found |= _within_row(records, rulings, is_headed=is_headed)
    return found


def _in_the_same_object(
    records: Sequence[TextRecord], named: Sequence[TextRecord], *, is_headed: bool
) -> list[TextRecord]:
    """Finds the rest of each JSON object that has the name as a value, and so may be all about that person."""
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
    """Whether a text repeats a cut one. A preview may break off in mid-word."""
    words = run_words(text)
    one, other = " ".join(words), " ".join(cut)
    if len(words) > 1 and text.endswith(("...", "…")) and other.startswith(one):
        return True
    return min(len(words), len(cut)) >= _SHORTEST_COPY and (one in other or other in one)


def _is_column(record: TextRecord) -> bool:
    return bool(record.part and record.part.columns and _role(record) != "fixed")


def is_heading(record: TextRecord) -> bool:
    return _is_column(record) and is_label(record.text)


def settled_rows(attached: AttachedTables, rulings: Rulings, digest: Digest) -> Rulings:
    """Says of each row whether it is cut, deleted or asked about. It is asked again after every decision."""
    found = {
        record: ruling._replace(takes_holder=False)
        for record, ruling in rulings.items()
        if (ruling.reason is not Reason.TAKEN_ALONG or not attached.recognises(record.id))
        and not is_idle_key(record, ruling)
    }
    for row in attached.whole_rows(in_rows(found)):
        found |= _settled(row, found, digest)
    return found


def is_idle_key(record: Record, ruling: Ruling) -> bool:
    """Whether a ruling is on a JSON key, which is part of the application's schema unless it spells the name."""
    is_key = isinstance(record, TextRecord) and _role(record) == "key"
    return is_key and ruling.reason in (Reason.OWNED, Reason.FROM_SOURCE, Reason.PARTIAL_NAME, Reason.LINKED_RECORD)


def _settled(row: WholeRow, rulings: Rulings, digest: Digest) -> Rulings:
    ruled = {record: rulings[record] for record in (*row.records, *row.stand_ins) if record in rulings}
    if row.is_cached:  # nothing is lost with it, and so a doubt is not worth a review
        ruled |= {r: Ruling("delete", Reason.CACHED) for r, ruling in ruled.items() if ruling.decision == "review"}
    going = {record: ruling for record, ruling in ruled.items() if ruling.removes and not ruling.cuts}
    staying = [r for r in row.records if r not in going and _role(r) != "key" and not (r.part and r.part.is_frame)]
    is_emptied = any(_role(r) == "text" for r in going) and all(_role(r) != "text" for r in staying)
    is_theirs = any(_role(r) == "fixed" or ruling.reason is Reason.FROM_SOURCE for r, ruling in going.items())
    has_nothing_else = all(_role(r) == "fixed" or (row.is_disposable and _role(r) != "text") for r in staying)
    consented = any(
        ruling.removes and ruling.asked in _ROW_AT_STAKE and r.id in row.uncuttable for r, ruling in ruled.items()
    )
    is_spared = any(ruling.reason in (Reason.REVIEWER_KEPT, Reason.HELD) for ruling in ruled.values())
    would_go = not is_spared and (
        row.is_cached or consented or (is_theirs and has_nothing_else) or (is_emptied and row.is_disposable)
    )
    is_entangled = would_go and row.takes_strangers()
    if would_go and (
        not is_entangled or any(ruling.removes and ruling.asked is Reason.CASCADE for ruling in ruled.values())
    ):
        along = {r: Ruling("delete", Reason.TAKEN_ALONG) for r in staying if r in ruled or not r.is_details}
        cuts = {r: ruling._replace(cuts=()) for r, ruling in ruled.items() if ruling.removes}
        return {record: ruling._replace(takes_holder=True) for record, ruling in (along | cuts).items()}
    emptied = is_emptied and row.can_be_emptied and not consented
    return {
        record: _asked(ruling, Reason.CASCADE if is_entangled else Reason.WHOLE_ROW, document_group(digest, record))
        for record, ruling in ruled.items()
        if _is_open(ruling) and record.id in row.uncuttable and (_role(record) == "fixed" or not emptied)
    }


def _asked(ruling: Ruling, if_certain: Reason, document: str) -> Ruling:
    """Puts a record to review with a reason that says what is at stake."""
    if ruling.removes:
        group = "" if ruling.reason is Reason.FROM_SOURCE else document
        return ruling._replace(decision="review", reason=if_certain, group=ruling.group if ruling.asked else group)
    return ruling if ruling.reason in _ROW_AT_STAKE else ruling._replace(reason=Reason.WHOLE_ROW_IN_DOUBT)
