"""Appending to the hash chain, and checking it."""

import json
import uuid
from collections.abc import Iterator
from datetime import datetime
from typing import Any, Protocol

from forgetdb.data.records import Head, Sealed
from forgetdb.frozen.format1 import Hasher
from forgetdb.frozen.format3 import VERSION

Body = dict[str, Any]


class Chain(Protocol):
    """One namespace's entries, within a transaction."""

    def head(self) -> Head: ...
    def after(self, position: int) -> Iterator[Sealed]: ...
    def append(self, entry: Sealed) -> None: ...
    def now(self) -> datetime: ...


def append_text(entries: Chain, hasher: Hasher, body: str) -> None:
    """Adds an entry as it is written. The caller holds the namespace's lock, which keeps the chain a line."""
    head = entries.head()
    position = head.position + 1
    entries.append(Sealed(position, body, hasher.link(head.hash, position, body)))


def append(entries: Chain, hasher: Hasher, kind: str, **fields: object) -> str:
    """Add an entry, and return its id."""
    entry_id = str(uuid.uuid4())
    body = {"kind": kind, "version": VERSION, "id": entry_id, "time": entries.now().isoformat(), **fields}
    append_text(entries, hasher, json.dumps(body, separators=(",", ":")))
    return entry_id


def version_of(body: Body) -> int:
    """Gives an entry's format. Format 1 wrote none."""
    return int(body.get("version", 1))


def fault(hasher: Hasher, previous: Head, entry: Sealed) -> str | None:
    """What is wrong with an entry, if anything."""
    if entry.position != previous.position + 1:
        return f"entries are missing before entry {entry.position}"
    if entry.hash != hasher.link(previous.hash, entry.position, entry.body):
        return f"entry {entry.position} does not match its hash"
    return None


def counts(body: Body, fault: str | None) -> bool:
    """Whether an entry takes effect. A forged one may add to what is suppressed, and never take from it."""
    return not fault or body["kind"] in ("entity", "fact", "source")
