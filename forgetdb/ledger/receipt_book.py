"""Receipts as the store keeps them. Each is one entry of the chain, in the light of later ones."""

import json
from collections.abc import Iterable, Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from datetime import datetime
from typing import Any

from forgetdb.data.records import Head, Ref, Sealed
from forgetdb.data.reviewing import Reviewed
from forgetdb.data.status import Status
from forgetdb.frozen.format1 import Hasher
from forgetdb.frozen.format2 import table_of
from forgetdb.ledger import chain
from forgetdb.ledger.chain import Body

UNREFERENCED = "receipt:"
"""A request with no reference is known by this, and the id of its first receipt."""
NO_RECEIPTS = ("audit", "doubt", "check", "failed")
"""The kinds of entries that only add to others, or changed nothing."""
_ERASING = ("entity", "fact", "source", "review", "purge", "drop", "reapply", "replace", "unregister")


@dataclass(slots=True)
class StoredReceipt:
    """A receipt as the store keeps it."""

    id: str
    kind: str
    """One that erases, such as entity, fact, source or review; or allow, scrub, sweep, hold, release or withdraw."""
    time: datetime
    position: int
    hash: str
    closure: str | None = None
    deleted_ids: list[int] = field(default_factory=list)
    status: Status | None = None
    """As audited at the time. None where there was no audit, or none yet."""
    audit: dict[str, Any] | None = None
    scrubbed: bool | None = None
    """None for a receipt that erased nothing."""
    lifted: datetime | None = None
    """When `allow` ended its suppression."""
    deleted_excerpts: list[str] = field(default_factory=list)
    reference: str | None = None
    by: str | None = None
    requests: list[str] = field(default_factory=list)
    """The ids of the requests that it belongs to. A review or a scrub may serve several."""
    held: int = 0
    """Records that a hold kept from it."""
    withdrawn: datetime | None = None
    """When it was marked as a mistake."""
    prose_model: str | None = None
    """The version of the model that weighed the sentences of a forget."""
    reviewed: Reviewed | None = None
    """What a reviewer that is a program decided."""
    restored: int = 0
    """Of a withdrawal: how many held records are served again."""

    @property
    def found_anything(self) -> bool:
        return bool(self.deleted_ids or self.deleted_excerpts or self.held or self.status is Status.VERIFIED)


class ReceiptBook:
    def __init__(self) -> None:
        self.receipts: dict[str, StoredReceipt] = {}
        self.tables: dict[str, set[str]] = {}
        """The receipts that changed an application's tables, with the handles of those."""
        self.shares: dict[str, dict[str, list[Ref]]] = {}
        """The receipts that serve several requests, with the records of each."""
        self.held: dict[str, set[Ref]] = {}
        """The records that holds kept from each receipt."""

    @classmethod
    def of(cls, entries: Iterable[tuple[Head, Sealed]], hasher: Hasher) -> "ReceiptBook":
        """Reads a part of the chain, each entry with the one before it. `verify` reports what cannot be read."""
        book = cls()
        for previous, entry in sorted(set(entries)):
            with suppress(ValueError, KeyError, TypeError, AttributeError):
                if chain.counts(body := json.loads(entry.body), chain.fault(hasher, previous, entry)):
                    book.fold(entry, body)
        return book

    def fold(self, entry: Sealed, body: Body) -> StoredReceipt | None:
        kind, time = body["kind"], datetime.fromisoformat(body["time"])
        if kind == "audit" and (audited := self.receipts.get(body["of"])):
            audited.status, audited.audit = Status(body["status"]), body["summary"]
        if kind in NO_RECEIPTS:
            return None
        for lifted in filter(None, map(self.receipts.get, body.get("lifts", ()))):
            lifted.lifted, lifted.withdrawn = lifted.lifted or time, time if kind == "withdraw" else lifted.withdrawn
        for earlier in self.receipts.values() if kind == "scrub" else ():
            is_reached = self.tables.get(earlier.id, set()) <= set(body.get("tables", ()))
            if earlier.scrubbed is False and earlier.position <= body["through"] and is_reached:
                earlier.scrubbed = True
        held = set(body.get("held", ()))
        deleted = [ref for ref in (*body.get("deleted", ()), *body.get("purged", ())) if ref not in held]
        requests = self._requests(body)
        receipt = self.receipts[body["id"]] = StoredReceipt(
            *(body["id"], kind, time, entry.position, entry.hash, body.get("closure")),
            deleted_ids=[ref for ref in deleted if isinstance(ref, int)],
            deleted_excerpts=[ref for ref in deleted if isinstance(ref, str)],
            scrubbed=False if kind in _ERASING else None,
            reference=next((request for request in requests if not request.startswith(UNREFERENCED)), None),
            by=body.get("by"),
            requests=requests,
            held=len(held),
            prose_model=body.get("prose_model"),
            reviewed=Reviewed(**body["reviewed"]) if body.get("reviewed") else None,
            restored=body.get("restored", 0),
        )
        if "shares" in body and len(requests) > 1:
            self.shares[receipt.id] = body["shares"]
        if held:
            self.held[receipt.id] = held
        if tables := {table_of(ref) for ref in (*deleted, *body.get("unlabelled", ()))} - {""}:
            self.tables[receipt.id] = tables
        return receipt

    def _requests(self, body: Body) -> list[str]:
        if body.get("requests") or "marks" not in body:
            return list(body.get("requests", ()))
        parents = filter(None, map(self.receipts.get, body["parents"]))
        return requests_of(parents) or [UNREFERENCED + body["id"]]


def requests_of(receipts: Iterable[StoredReceipt]) -> list[str]:
    return list(dict.fromkeys(request for receipt in receipts for request in receipt.requests))


def shares_of(receipts: Mapping[str, StoredReceipt], waiting_for: Mapping[Ref, Iterable[str]]) -> dict[str, list[Ref]]:
    """Each request's records, given the receipts that each record is erased for."""
    shares: dict[str, list[Ref]] = {}
    for ref, ids in waiting_for.items():
        for request in requests_of(receipts[id_] for id_ in ids):
            shares.setdefault(request, []).append(ref)
    return shares
