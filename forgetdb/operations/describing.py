"""A store at a glance, and its feed of erasures."""

import json
from dataclasses import dataclass
from datetime import datetime
from itertools import islice

from forgetdb.ledger.reviews import questioned
from forgetdb.operations.session import Session


@dataclass(frozen=True, slots=True)
class StoreStatus:
    namespace: str
    triplets: int
    unembedded: int
    indexed: bool
    """Whether the namespace has both indexes of a large one."""
    aliases: int
    erasures: int
    unscrubbed: int
    open_reviews: int
    unfinished_audits: int
    head: str
    embedder: str
    schema: int
    postgres: str
    pgvector: str


def status(session: Session) -> StoreStatus:
    postgres, pgvector = session.database.versions()
    with session.snapshot() as retriever:
        transaction = retriever.transaction
        history = session.history(transaction)
        erasing = [receipt for receipt in history.receipts.values() if receipt.scrubbed is not None]
        return StoreStatus(
            namespace=session.namespace,
            triplets=transaction.rows.count(),
            unembedded=transaction.vectors.count_missing(),
            indexed=transaction.indexes.size.has_graph and transaction.indexes.size.has_trigrams,
            aliases=len(transaction.names.declarations()),
            erasures=len(erasing),
            unscrubbed=sum(not receipt.scrubbed for receipt in erasing),
            open_reviews=len(questioned(transaction, session.hasher, history.in_force())),
            unfinished_audits=sum(not erasure.audited for erasure in history.in_force()),
            head=str(history.head),
            embedder=session.embedder.name,
            schema=session.database.schema_version,
            postgres=postgres,
            pgvector=pgvector,
        )


@dataclass(frozen=True, slots=True)
class Erased:
    """One entry of the feed of erasures. Poll on from its `position`."""

    position: int
    receipt: str
    time: datetime
    triplet_ids: list[int]


def erasures(session: Session, after: int, limit: int) -> list[Erased]:
    with session.read() as retriever:
        bodies = ((entry.position, json.loads(entry.body)) for entry in retriever.transaction.entries.after(after))
        found = (
            Erased(position, body["id"], datetime.fromisoformat(body["time"]), body["deleted"])
            for position, body in bodies
            if "deleted" in body
        )
        return list(islice(found, limit))
