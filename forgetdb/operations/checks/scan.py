"""Reads everything stored against the hashes of past erasures. `verify` reports what `ledger apply` acts on."""

from collections import defaultdict
from dataclasses import dataclass, field
from itertools import islice

from forgetdb.data.reasons import Reason
from forgetdb.data.records import Alias, Progress, Record, Registration, Row, TextRecord
from forgetdb.frozen.format1 import Digest, exact_mark
from forgetdb.frozen.format2 import alias_mark, group_id, table_of
from forgetdb.ledger.history import Erasure, History
from forgetdb.ledger.later_chains import LaterChains
from forgetdb.ledger.returned_rows import ReturnedRows
from forgetdb.ledger.screen import Screen
from forgetdb.ledger.suppression import Objections, Suppression
from forgetdb.operations.erasure.steps import holding
from forgetdb.operations.session import Contents
from forgetdb.planning.rulings import Ruling, Rulings
from forgetdb.planning.tables.cuts import is_anothers_own_name, is_idle_key
from forgetdb.planning.tables.ownership import by_whole_rows
from forgetdb.planning.tracing import ANOTHERS_LINK
from forgetdb.text.mentions import Matcher
from forgetdb.text.sentences import is_label

_BATCH = 2_000


@dataclass(slots=True)
class Scan:
    returned: dict[Record, Objections] = field(default_factory=dict)
    """Records, or their labels, that should be gone."""
    doubtful: dict[Record, Objections] = field(default_factory=dict)
    """Records that should be in review, and are not."""
    held: dict[Record, Objections] = field(default_factory=dict)
    """Records of attached tables that would be `returned`, but for a hold."""
    names: dict[str, list[Erasure]] = field(default_factory=dict)
    declarations: list[Alias] = field(default_factory=list)
    registrations: dict[Registration, list[Erasure]] = field(default_factory=dict)
    triplets: int = 0
    sentences: int = 0


def scan(contents: Contents, history: History, progress: Progress, *, lifted: bool = False) -> Scan:
    """Goes by the text alone, since a row put back by hand may have any ids and index terms."""
    found, suppression = Scan(), Suppression(history, contents.graph, lifted=lifted)
    records, total = contents.collections.scan(), contents.transaction.rows.count()
    suspects: dict[str, TextRecord] = {}
    chains = LaterChains(history, contents.graph)
    # A name in two cells shows only in its row.
    halves = Matcher(
        (name for e in history.erasures.values() for name in e.marks.short_names), history.hasher
    ).remembering()
    while batch := list(islice(records, _BATCH)):
        objected = suppression.objections(batch)
        for record in batch:
            objections = objected.get(record, {}) if objected else {}
            _file(found, record, objections, suppression, history.hasher)
            if isinstance(record, TextRecord) and (objections or _may_matter(record, halves, history)):
                suspects[record.part.row if record.part else record.document] = record
        chains.notice(batch)
        found.triplets += sum(isinstance(record, Row) for record in batch)
        found.sentences += sum(not isinstance(record, Row) for record in batch)
        progress("Reading", found.triplets, total)
    _read_in_context(contents, history, list(suspects.values()), found)
    if contents.mapped.layout and history.erasures:
        _read_by_the_map(contents, history, suppression, found)
    _drop_what_format_1_kept(contents, found)
    _doubt_numbers_of_other_tables(history, found)
    for row, erasure in chains.newest_links():
        if row not in found.returned:
            found.doubtful.setdefault(row, {})[erasure] = ANOTHERS_LINK._replace(reason=Reason.COMPLETES_CHAIN)
    _leave_what_is_held(contents, history, found)
    found.names, found.declarations = returned_names(contents, suppression, history.hasher)
    for entity in contents.transaction.entities.stream() if history.erasures else ():
        allowed = suppression.allowed_of(entity)
        against = [erasure for r in entity.registrations for erasure in suppression.naming(r.text)]
        found.registrations |= {r: against for r in entity.registrations if r not in allowed}
    return found


def _may_matter(record: TextRecord, halves: Matcher, history: History) -> bool:
    return bool(is_label(record.text) and halves.in_record(record)) or any(history.copies.among([record.text]))


def _read_in_context(contents: Contents, history: History, suspects: list[TextRecord], found: Scan) -> None:
    """Screens whole documents. An application writes to its tables unscreened, and a restore screens nothing."""
    screen, documents = Screen(history, contents.graph), contents.collections.texts(suspects)
    details: dict[str, list[TextRecord]] = defaultdict(list)
    for row in contents.collections.whole_rows([*suspects, *(s for each in documents.values() for s in each)]):
        details[row.records[0].document] += [record for record in row.records if record.is_details]
    for key in documents | details:
        # Its document may show whose a part of a name is.
        for sentence in documents.get(key, ()):
            if all(ruling.reason is Reason.PARTIAL_NAME for ruling in found.doubtful.get(sentence, {}).values()):
                found.doubtful.pop(sentence, None)
        for record, objections in screen.objections([*documents.get(key, ()), *details[key]]).items():
            if any(ruling.removes for ruling in objections.values()):
                found.doubtful.pop(record, None)
            _file(found, record, objections, screen.suppression, history.hasher)
    for objected in (found.returned, found.doubtful):
        for record in [r for r, against in objected.items() if all(is_idle_key(r, v) for v in against.values())]:
            del objected[record]


def _read_by_the_map(contents: Contents, history: History, suppression: Suppression, found: Scan) -> None:
    """Adds whole rows, and judges the text in mapped tables by whose rows it stands in, as a plan does."""
    rows, by_erasure = ReturnedRows(contents.mapped, history, suppression), defaultdict[Erasure, Rulings](dict)
    for objected in (found.doubtful, found.returned):
        for record in [record for record in objected if contents.mapped.table_of(record)]:
            for erasure, ruling in objected.pop(record).items():
                by_erasure[erasure][record] = ruling
    for record, against in rows.objections().items():
        for erasure, ruling in against.items():
            by_erasure[erasure][record] = ruling
    for erasure, rulings in by_erasure.items():
        for record, ruling in by_whole_rows(contents.mapped, rulings, history.hasher).items():
            if ruling.decision != "keep" and not rows.is_decided_elsewhere(record, erasure):
                objected = found.returned if ruling.decision == "delete" else found.doubtful
                objected.setdefault(record, {})[erasure] = ruling


def _doubt_numbers_of_other_tables(history: History, found: Scan) -> None:
    """Customer 7 was forgotten. An employee 7 who has come since is someone else, and so are the rows that she owns."""
    strange = {
        record: against
        for record, against in found.returned.items()
        if isinstance(record, TextRecord) and record.part and (record.owner or "").isdecimal()
        if all(ruling.reason is Reason.OWNED for ruling in against.values())
        if all(table_of(record.id) not in history.book.tables.get(e.receipt.id, ()) for e in against)
    }
    people = {record.owner for record in strange if record.part and record.part.in_profile}
    for record in (record for record in strange if record.owner in people):
        mark = exact_mark(history.hasher, record.content)
        doubt = Ruling("review", Reason.AMBIGUOUS_NAME, group=group_id(history.hasher, "record", str(record.owner)))
        if unasked := [erasure for erasure in found.returned.pop(record) if not erasure.awaits(record.id, mark)]:
            found.doubtful[record] = dict.fromkeys(unasked, doubt)


def _leave_what_is_held(contents: Contents, history: History, found: Scan) -> None:
    holds = holding(contents, history)
    waiting = {held.record.id for held in contents.transaction.held.all() if held.is_in_place} if holds.holds else ()
    for objected in (found.returned, found.doubtful) if holds.holds else ():
        for record, against in list(objected.items()):
            is_certain = objected is found.returned or record.id in waiting
            if (
                is_certain
                and getattr(record, "part", None)
                and holds.on(record, history.target_marks(e.receipt.id for e in against))
            ):
                found.held[record] = objected.pop(record)


def _file(found: Scan, record: Record, objections: Objections, suppression: Suppression, digest: Digest) -> None:
    if not objections:
        if against := suppression.label_objections(record):
            found.returned[record] = against
        return
    mark = exact_mark(digest, record.content)
    unasked = {erasure: ruling for erasure, ruling in objections.items() if not erasure.awaits(record.id, mark)}
    doubt = Ruling("review", Reason.AMBIGUOUS_NAME)
    unasked = {e: doubt if is_anothers_own_name(record, ruling) else ruling for e, ruling in unasked.items()}
    removing = {erasure: ruling for erasure, ruling in unasked.items() if ruling.removes}
    if certain := removing or suppression.label_objections(record):
        found.returned[record] = certain
    if unasked and not removing:
        found.doubtful[record] = unasked


def _drop_what_format_1_kept(contents: Contents, found: Scan) -> None:
    """Format 1 did not list all that its plans kept. But a plan had judged whatever was stored before it."""
    by_erasure: dict[Erasure, list[Record]] = defaultdict(list)
    for record, objections in found.doubtful.items():
        for erasure in objections:
            if erasure.version == 1:
                by_erasure[erasure].append(record)
    for erasure, records in by_erasure.items():
        judged = contents.collections.stored_before(erasure.receipt.time, (record.id for record in records))
        for record in (record for record in records if record.id in judged):
            del found.doubtful[record][erasure]
    found.doubtful = {record: objections for record, objections in found.doubtful.items() if objections}


def returned_names(
    contents: Contents, suppression: Suppression, digest: Digest
) -> tuple[dict[str, list[Erasure]], list[Alias]]:
    """The erased names that are declared as aliases, and those declarations."""
    pointers = contents.transaction.names
    declarations = pointers.declarations()
    undeclared = set(pointers.pointed()).difference(*(declaration[:2] for declaration in declarations))
    names = {name: erasures for name in undeclared if (erasures := suppression.naming(name))}
    returned = []
    for declaration in declarations:
        mark = alias_mark(digest, declaration.name, declaration.alias)
        for name in declaration[:2]:
            if erasures := [erasure for erasure in suppression.naming(name) if mark not in erasure.kept]:
                names[name] = erasures
                returned.append(declaration)
    return names, list(dict.fromkeys(returned))
