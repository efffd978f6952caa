"""The chain's entries, folded into what they mean now."""

import json
from collections import defaultdict
from collections.abc import Container, Iterable, Sequence
from dataclasses import dataclass, field
from datetime import datetime
from typing import Any, NamedTuple

from forgetdb.data.reasons import Reason
from forgetdb.data.records import Head, Ref, Sealed
from forgetdb.frozen.format1 import Digest, Hasher, Pattern, name_mark, request_mark, source_mark
from forgetdb.frozen.format2 import DOUBTFUL, Run, id_mark
from forgetdb.frozen.format3 import VERSION
from forgetdb.ledger import chain
from forgetdb.ledger.chain import Body, Chain
from forgetdb.ledger.holds import Hold
from forgetdb.ledger.later_checks import Failure, LastSweep
from forgetdb.ledger.receipt_book import ReceiptBook, StoredReceipt
from forgetdb.planning.marks import Marks
from forgetdb.planning.rulings import Ruling
from forgetdb.support.thresholds import CUT_FROM, REVIEW_FROM
from forgetdb.text.copies import Copies
from forgetdb.text.mentions import Matcher


class Doubt(NamedTuple):
    """A record that was put to review. Ids are reused after a restore, so `mark` must match too."""

    ref: Ref
    mark: str
    reason: str
    labels: list[str]
    group: str = ""
    withdraws: bool = False
    beside: Sequence[str] = ()
    """The nearest other records of its row, by which a changed text is told from what stood there already."""
    probability: float | None = None


@dataclass(slots=True, eq=False)
class Erasure:
    receipt: StoredReceipt
    version: int
    request: str
    marks: Marks
    parents: list[str]
    """The earlier erasures whose doubts this one settled."""
    doubts: dict[Ref, Doubt]
    spared: set[str]
    """Records that the plan judged, and kept."""
    kept: set[str]
    """Rows that a reviewer kept."""
    namesakes: set[str]
    audited: bool = False
    closed: set[Ref] = field(default_factory=set)
    """The doubts whose records were erased, or whose changed text has been asked about."""
    cut_from: float = CUT_FROM
    review_from: float = REVIEW_FROM
    basis: str = ""
    """The keyed hash of the plan that it carried out."""
    near: Sequence[str] = ()
    """The keyed hashes of the stored names that its own may have been a slip for."""
    found_again: dict[Ref, Doubt] = field(default_factory=dict)
    """The records that went against it when `verify` last looked."""
    names_found_again: bool = False
    sweep: LastSweep | None = None

    @property
    def follows_up(self) -> bool:
        """It finishes other erasures, and has no target of its own."""
        return self.receipt.kind in ("review", "purge")

    @property
    def is_of_entity(self) -> bool:
        return self.receipt.kind == "entity"

    @property
    def is_unconfirmed(self) -> bool:
        return bool(self.receipt.audit and self.receipt.audit.get("unconfirmed"))

    @property
    def gaps(self) -> list[str]:
        """Where its audit said that the data map does not reach."""
        return list((self.receipt.audit or {}).get("gaps", ()))

    @property
    def model_error(self) -> str | None:
        return (self.receipt.audit or {}).get("model_error")

    def asks_about(self, ref: Ref, mark: str) -> bool:
        return ref in self.doubts and self.doubts[ref].mark == mark

    def awaits(self, ref: Ref, mark: str) -> bool:
        """Whether a record is left to a reviewer. One that an audit found to give the answer is not in doubt."""
        return self.asks_about(ref, mark) and self.doubts[ref].reason != Reason.SURVIVOR.name

    def overrules(self, mark: str, ruling: Ruling) -> bool:
        """Whether a reviewer kept the record; or the plan did, and nothing in its own words speaks against it now."""
        return mark in self.kept or (mark in self.spared and ruling.reason in (Reason.COPY, Reason.WHOLE_DOCUMENT))

    def covers_any_value_of(self, relation: str | None, digest: Digest) -> bool:
        """Whether a forget of format 1 was of any value. It has no flag for that, and a retry kept no wordings."""
        if self.version > 1 or not self.marks.wordings:
            return False
        return not self.marks.values or self.request == request_mark(digest, relation, None)


class History:
    def __init__(self, hasher: Hasher) -> None:
        self.hasher = hasher
        self.head = Head(0, "")
        self.faults: list[str] = []
        self.book = ReceiptBook()
        self.receipts = self.book.receipts
        self.erasures: dict[str, Erasure] = {}
        self.holds: dict[str, Hold] = {}
        self.failures: dict[str, Failure] = {}
        self.accepted: set[str] = set()
        """The findings of sweeps that someone has called a stranger's."""
        self.fact_marks: set[str] = set()
        """The names, wordings and values of forgotten facts, which an alias could bring back."""
        self.matcher = Matcher(digest=hasher)
        self.by_pattern: dict[Pattern, list[Erasure]] = defaultdict(list)
        self.by_mark: dict[str, list[Erasure]] = defaultdict(list)
        """By the mark of a row, a source, an owner or a whole name."""
        self.by_home: dict[str, list[Erasure]] = defaultdict(list)
        self.copies = Copies(hasher)
        self.by_run: dict[Run, list[Erasure]] = defaultdict(list)
        self.by_record: dict[str, set[Erasure]] = defaultdict(set)
        self._doubting: dict[Ref, set[Erasure]] = defaultdict(set)

    @classmethod
    def read(cls, entries: Chain, hasher: Hasher) -> "History":
        return cls(hasher).caught_up(entries)

    def caught_up(self, entries: Chain) -> "History":
        """This history with the entries added since; or a fresh one, if the chain is no longer the one we read."""
        head, began = entries.head(), self.head
        if head == began and began.position:
            return self
        faults = len(self.faults)
        for entry in entries.after(self.head.position):
            self.add(entry)
        if self.head != head:
            self.faults.append(
                f"the chain ends at entry {self.head.position}, but its recorded head is entry {head.position}"
            )
        return History.read(entries, self.hasher) if began.position and len(self.faults) > faults else self

    def add(self, entry: Sealed) -> None:
        fault = chain.fault(self.hasher, self.head, entry)
        self.head = Head(entry.position, entry.hash)
        self.faults += [fault] if fault else []
        try:
            body = json.loads(entry.body)
            if chain.version_of(body) > VERSION:
                self.faults.append(f"entry {entry.position} is of a newer format; upgrade forgetdb")
            elif chain.counts(body, fault):
                self._fold(entry, body)
        except (ValueError, KeyError, TypeError, AttributeError):
            self.faults.append(f"entry {entry.position} cannot be read")

    def _fold(self, entry: Sealed, body: Body) -> None:
        kind, receipt = body["kind"], self.book.fold(entry, body)
        for ref in (*body.get("deleted", ()), *body.get("held", ()), *body.get("asked_again", ())):
            for erasure in self._doubting.pop(ref, ()):
                erasure.closed.add(ref)
        for failure in filter(None, map(self.failures.get, (*body.get("retries", ()), *body.get("lifts", ())))):
            failure.is_over = True
        if kind in ("check", "sweep", "reapply"):
            self._fold_check(body)
        elif kind == "failed":
            self.failures[body["id"]] = Failure.of(entry, body)
        elif kind == "audit":
            erasure = self.erasures[body["of"]]
            self._add_doubts(erasure, body["review"])
            erasure.audited = body["finished"]
        elif kind == "doubt":
            for erasure_id, doubts in body["of"].items():
                self._add_doubts(self.erasures[erasure_id], doubts)
            for mark, erasure_id in body["records"]:
                self._link(mark, self.erasures[erasure_id])
        elif receipt and "marks" in body:
            self._fold_erasure(receipt, body)
        elif receipt and kind == "hold":
            self.holds[receipt.id] = Hold.of(receipt, body)
        elif receipt and kind == "release":
            self.holds[body["hold"]].released = receipt.time

    def _fold_check(self, body: Body) -> None:
        for id_, (doubts, has_names) in body["of"].items() if body["kind"] == "check" else ():
            self.erasures[id_].found_again = {doubt.ref: doubt for doubt in (Doubt(*fields) for fields in doubts)}
            self.erasures[id_].names_found_again = has_names
        for erasure in self.erasures.values() if body["kind"] == "reapply" else ():
            erasure.names_found_again = False
        if body["kind"] == "sweep":
            self.accepted.update(body["accepted"])
            sweep = LastSweep.of(datetime.fromisoformat(body["time"]), body)
            earlier = (id_ for id_, erasure in self.erasures.items() if erasure.receipt.position <= body["through"])
            for id_ in earlier if body["only"] is None else body["only"]:
                self.erasures[id_].sweep = sweep.after(self.erasures[id_].sweep, id_)

    def _fold_erasure(self, receipt: StoredReceipt, body: Body) -> None:
        marks = Marks.from_json(body["marks"])
        spared, kept, namesakes = (set(body[name]) for name in ("spared", "kept", "namesakes"))
        version = chain.version_of(body)
        erasure = Erasure(receipt, version, body["request"], marks, body["parents"], {}, spared, kept, namesakes)
        erasure.cut_from, erasure.review_from = body.get("limits", (CUT_FROM, REVIEW_FROM))
        erasure.basis, erasure.near = body.get("basis", ""), body.get("near", ())
        self._add_doubts(erasure, body["review"])
        self.erasures[receipt.id] = erasure
        for hold in body.get("naming_holds", ()):
            self.holds[hold].reason = "(its reason names someone who was erased)"
        if receipt.kind == "fact":
            self.fact_marks |= {*(pattern.key for pattern in marks.names), *marks.as_worded, *marks.values}
        self.matcher.add(marks.names)
        for pattern in marks.names:
            self.by_pattern[pattern].append(erasure)
        keys = (pattern.key for pattern in marks.names if not pattern.traits & DOUBTFUL)
        for mark in {*marks.rows, *marks.owned_rows, *marks.sources, *marks.labels, *marks.owners, *marks.asked, *keys}:
            self.by_mark[mark].append(erasure)
        self.copies.add(marks.runs)
        for run in marks.runs:
            self.by_run[run].append(erasure)
        for home in marks.homes:
            self.by_home[home].append(erasure)
        for parent in erasure.parents:
            self.erasures[parent].kept |= erasure.kept
            self.erasures[parent].kept -= set(body.get("unkept", ()))
            self.erasures[parent].namesakes |= erasure.namesakes
        # A review's records belong to the forgets that it finishes, whose decisions on rows then hold for them.
        for owner in [self.erasures[parent] for parent in erasure.parents] if erasure.follows_up else [erasure]:
            for mark in set(marks.records):
                self._link(mark, owner)

    def _add_doubts(self, erasure: Erasure, stored: Iterable[Any]) -> None:
        for doubt in (Doubt(*fields) for fields in stored):
            erasure.doubts[doubt.ref] = doubt
            erasure.closed.discard(doubt.ref)
            self._doubting[doubt.ref].add(erasure)

    def _link(self, record: str, erasure: Erasure) -> None:
        erasure.marks.records.add(record)
        self.by_record[record].add(erasure)

    def in_force(self) -> list[Erasure]:
        return [erasure for erasure in self.erasures.values() if not erasure.receipt.lifted]

    def _marked(self, marks: Iterable[str], *, lifted: bool = False) -> list[Erasure]:
        found = {e for mark in marks for e in self.by_mark.get(mark, ()) if lifted or not e.receipt.lifted}
        return sorted(found, key=lambda erasure: erasure.receipt.position)

    def of_names(self, names: Iterable[str], *, lifted: bool = False) -> list[Erasure]:
        """The erasures in force of an entity with one of these names, or of its facts."""
        marks = (mark for name in names for mark in (id_mark(self.hasher, name), name_mark(self.hasher, name)))
        return self._marked(marks, lifted=lifted)

    def target_marks(self, receipts: Iterable[str]) -> set[str]:
        """The names, ids and identifiers that these erasures, or those that they finish, were of."""
        erasures = [self.erasures[id_] for id_ in receipts if id_ in self.erasures]
        own = {pattern.key for e in erasures for pattern in e.marks.names if not pattern.traits & DOUBTFUL}
        parents = [parent for erasure in erasures if erasure.follows_up for parent in erasure.parents]
        return own.union(*(erasure.marks.asked for erasure in erasures), self.target_marks(parents) if parents else ())

    def still_failed(self, targets: Container[str], request: str) -> list[Failure]:
        """The failed forgets of the same thing. `targets` are the keyed hashes of all that it goes by."""
        return [f for f in self.failures.values() if not f.is_over and f.target in targets and f.request == request]

    def of_source(self, source: str, *, lifted: bool = False) -> list[Erasure]:
        return self._marked([source_mark(self.hasher, source)], lifted=lifted)
