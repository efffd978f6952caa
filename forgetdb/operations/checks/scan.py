"""Reads everything stored against the hashes of past erasures. `verify` reports what `ledger apply` acts on."""

from collections import defaultdict
from collections.abc import Iterator
from itertools import islice

from forgetdb.data.reasons import Reason
from forgetdb.data.records import Alias, Progress, Record, Registration, TextRecord, only_texts
from forgetdb.frozen.format1 import Digest
from forgetdb.frozen.format2 import alias_mark
from forgetdb.ledger.history import Erasure, History
from forgetdb.ledger.later_chains import LaterChains
from forgetdb.ledger.returns import Returns
from forgetdb.ledger.screen import Screen
from forgetdb.ledger.sifting import sifted
from forgetdb.ledger.suppression import Objections, Suppression
from forgetdb.operations.erasure.steps import holding
from forgetdb.operations.session import Contents
from forgetdb.planning.tracing import ANOTHERS_LINK
from forgetdb.text.mentions import Matcher
from forgetdb.text.sentences import is_label

_BATCH = 2_000


class Scan(Returns):
    """All that is stored and goes against past erasures."""

    def __init__(self, history: History, suppression: Suppression, since: int | None) -> None:
        super().__init__(history, suppression, since)
        self.held: dict[Record, Objections] = {}
        """Records that would be `returned`, but that a hold keeps in their place."""
        self.names: dict[str, list[Erasure]] = {}
        self.declarations: list[Alias] = []
        self.registrations: dict[Registration, list[Erasure]] = {}
        self.triplets = self.sentences = 0

    @property
    def is_clean(self) -> bool:
        return not (self.returned or self.doubtful or self.names or self.registrations)


def scan(
    contents: Contents, history: History, progress: Progress, *, lifted: bool = False, since: int | None = None
) -> Scan:
    """Judges every record. It goes by the text alone, since one put back by hand may have any ids and index terms."""
    found = Scan(history, suppression := Suppression(history, contents.graph, lifted=lifted), since)
    suspects: dict[object, TextRecord] = {}
    chains = LaterChains(history, contents.graph)
    # A name in two cells shows only in its row.
    halves = Matcher(
        (name for e in history.erasures.values() for name in e.marks.short_names), history.hasher
    ).remembering()
    aliases = contents.transaction.names.pointed() if history.fact_marks else ()
    for batch in sifted(_batches(contents, found, progress), history, aliases):
        objected = suppression.objections(batch)
        for record in batch:
            found.add(record, objected.get(record, {}) if objected else {})
        for text in only_texts(batch):
            if text in objected or _may_matter(text, halves, history):
                suspects[text if text.is_details and text in objected else text.holder or text.document] = text
        chains.notice(batch)
    _read_in_context(contents, history, list(suspects.values()), found)
    contents.own_rules.rejudge(found)
    _drop_what_format_1_kept(contents, found)
    for row, erasure in chains.newest_links():
        if row not in found.returned:
            found.doubtful.setdefault(row, {})[erasure] = ANOTHERS_LINK._replace(reason=Reason.COMPLETES_CHAIN)
    _leave_what_is_held(contents, history, found)
    found.names, found.declarations = returned_names(contents, suppression, history.hasher)
    registry = contents.transaction.entities
    for entity in (registry.stream() if since is None else registry.written_since(since)) if history.erasures else ():
        allowed = suppression.allowed_of(entity)
        against = [erasure for r in entity.registrations for erasure in suppression.naming(r.text)]
        found.registrations |= {r: against for r in entity.registrations if r not in allowed}
    return found


def _batches(contents: Contents, found: Scan, progress: Progress) -> Iterator[list[Record]]:
    """Reads the records, and counts them."""
    records = contents.collections.scan(found.since)
    total = contents.transaction.indexes.size.rows if found.since is None else None
    while batch := list(islice(records, _BATCH)):
        yield batch
        texts = len(only_texts(batch))
        found.triplets, found.sentences = found.triplets + len(batch) - texts, found.sentences + texts
        progress("Reading", found.triplets, total)


def _may_matter(record: TextRecord, halves: Matcher, history: History) -> bool:
    return bool(is_label(record.text) and halves.in_record(record)) or any(history.copies.among([record.text]))


def _read_in_context(contents: Contents, history: History, suspects: list[TextRecord], found: Scan) -> None:
    """Screens whole documents. An application writes to its tables unscreened, and a restore screens nothing."""
    screen, documents = Screen(history, contents.graph), contents.collections.texts(suspects)
    for details in (record for record in suspects if record.is_details and record.document in documents):
        documents[details.document].append(details)
    for records in documents.values():
        objected = screen.objections(records)
        for record in records:
            # Its document may show that a part of a name is someone else's.
            if all(ruling.reason is Reason.PARTIAL_NAME for ruling in found.doubtful.get(record, {}).values()):
                found.doubtful.pop(record, None)
            found.add(record, objected.get(record, {}))


def _leave_what_is_held(contents: Contents, history: History, found: Scan) -> None:
    holds = holding(contents, history)
    waiting = {held.record.id for held in contents.transaction.held.all() if held.is_in_place} if holds.holds else ()
    for objected in (found.returned, found.doubtful) if holds.holds else ():
        for record, against in list(objected.items()):
            is_certain = objected is found.returned or record.id in waiting
            if (
                is_certain
                and record.is_in_place
                and holds.on(record, history.target_marks(e.receipt.id for e in against))
            ):
                found.held[record] = objected.pop(record)


def _drop_what_format_1_kept(contents: Contents, found: Scan) -> None:
    """Drops the doubts on records that a plan of format 1 had seen. It did not list all that it kept."""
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
