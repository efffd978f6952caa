"""A store at a glance, and its feed of erasures."""

import json
from collections import Counter
from dataclasses import dataclass, field
from datetime import datetime
from itertools import islice

from forgetdb.collections.passages import passage_of
from forgetdb.data.status import Status
from forgetdb.ledger.chain import Body
from forgetdb.ledger.doubts import in_review
from forgetdb.operations.erasure.holds import keeping
from forgetdb.operations.erasure.steps import holding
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
    entities: int = 0
    passages: int = 0
    unembedded_passages: int = 0
    attached_tables: int = 0
    holds: int = 0
    held: int = 0


def status(session: Session) -> StoreStatus:
    postgres, pgvector = session.database.versions()
    with session.snapshot() as contents:
        transaction = contents.transaction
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
            open_reviews=len(in_review(contents.collections, session.hasher, history.in_force())),
            unfinished_audits=sum(not erasure.audited for erasure in history.in_force()),
            head=str(history.head),
            embedder=session.embedder.name,
            schema=session.database.schema_version,
            postgres=postgres,
            pgvector=pgvector,
            entities=transaction.entities.count(),
            passages=transaction.passages.count(),
            unembedded_passages=transaction.passages.vectors.count_missing(),
            attached_tables=len(contents.tables.attached.labels),
            holds=len(holding(contents, history).holds),
            held=len(transaction.held.all()),
        )


@dataclass(frozen=True, slots=True)
class Backlog:
    """What has been forgotten in a namespace, and what is left to do. It is read from the ledger, and so is quick."""

    forgets: dict[Status, int]
    """By their status when they were audited."""
    open_reviews: int
    oldest_review: datetime | None
    """When the forget that has waited longest for a decision was made."""
    unscrubbed: int
    unfinished_audits: int
    held: int
    overdue: int
    """Held records whose hold has ended."""


def backlog(session: Session) -> Backlog:
    with session.consult() as (contents, history):
        asked = in_review(contents.collections, session.hasher, history.in_force())
        waiting = (history.receipts[id_].time for doubt in asked.values() for id_ in doubt.receipts)
        held = keeping(holding(contents, history), history, contents.transaction.held.all() if history.holds else ())
        forgets = (erasure.receipt for erasure in history.erasures.values() if not erasure.follows_up)
        return Backlog(
            forgets=dict(Counter(receipt.status or Status.INCONCLUSIVE for receipt in forgets)),
            open_reviews=len(asked),
            oldest_review=min(waiting, default=None),
            unscrubbed=sum(receipt.scrubbed is False for receipt in history.receipts.values()),
            unfinished_audits=sum(not erasure.audited for erasure in history.in_force()),
            held=len(held),
            overdue=sum(not holds for holds in held.values()),
        )


@dataclass(frozen=True, slots=True)
class Erased:
    """One entry of the feed of erasures. Poll on from its `position`."""

    position: int
    receipt: str
    time: datetime
    triplet_ids: list[int]
    """The triplets that were deleted, or that lost a label: a cached copy of either holds erased text."""
    unlabelled_ids: list[int] = field(default_factory=list)
    """Those of `triplet_ids` that are still stored."""
    excerpt_ids: list[str] = field(default_factory=list)
    passage_ids: list[int] = field(default_factory=list)
    """The passages that were deleted, replaced or cut."""

    @classmethod
    def of(cls, position: int, body: Body) -> "Erased":
        unlabelled = body.get("unlabelled", [])
        refs = [*body["deleted"], *unlabelled]
        triplets = [ref for ref in refs if isinstance(ref, int)]
        excerpts = [ref for ref in refs if isinstance(ref, str)]
        time = datetime.fromisoformat(body["time"])
        staying, passages = [ref for ref in unlabelled if isinstance(ref, int)], set(map(passage_of, excerpts))
        return cls(position, body["id"], time, triplets, staying, excerpts, sorted(filter(None, passages)))


def erasures(session: Session, after: int, limit: int) -> list[Erased]:
    with session.read() as contents:
        bodies = ((entry.position, json.loads(entry.body)) for entry in contents.transaction.entries.after(after))
        found = (Erased.of(position, body) for position, body in bodies if "deleted" in body)
        return list(islice(found, limit))
