"""Appending to the hash chain, and checking it."""

import json
import uuid
from typing import Any

from forgetdb.ledger.keys import Hasher
from forgetdb.records import Head, Sealed
from forgetdb.store import Transaction

Body = dict[str, Any]


def append_text(transaction: Transaction, hasher: Hasher, body: str) -> None:
    """The caller holds the namespace's lock, which is what keeps the chain a line."""
    head = transaction.entries.head()
    position = head.position + 1
    transaction.entries.append(Sealed(position, body, hasher.link(head.hash, position, body)))


def append(transaction: Transaction, hasher: Hasher, kind: str, **fields: object) -> str:
    """Add an entry, and return its id."""
    entry_id = str(uuid.uuid4())
    body = {"kind": kind, "id": entry_id, "time": transaction.entries.now().isoformat(), **fields}
    append_text(transaction, hasher, json.dumps(body, separators=(",", ":")))
    return entry_id


def fault(hasher: Hasher, previous: Head, entry: Sealed) -> str | None:
    """What is wrong with an entry, if anything."""
    if entry.position != previous.position + 1:
        return f"entries are missing before entry {entry.position}"
    if entry.hash != hasher.link(previous.hash, entry.position, entry.body):
        return f"entry {entry.position} does not match its hash"
    return None
