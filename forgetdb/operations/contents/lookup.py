"""Lookups and searches."""

import warnings
from collections.abc import Sequence

from forgetdb.collections.graph import Query
from forgetdb.collections.retriever import Retriever
from forgetdb.data.records import Match
from forgetdb.operations.session import Session
from forgetdb.support.errors import PartlyEmbedded

_BATCH = 512


def look_up(session: Session, queries: Sequence[Query], threshold: float | None, *, typos: bool) -> list[Match | None]:
    batches = (queries[start : start + _BATCH] for start in range(0, len(queries), _BATCH))
    return [next(iter(served), None) for batch in batches for served in _serve(session, batch, threshold, typos=typos)]


def _serve(session: Session, queries: Sequence[Query], threshold: float | None, *, typos: bool) -> list[list[Match]]:
    if session.retrieval == "entity" and not typos:
        return session.database.quickly(
            session.namespace, lambda transaction: session.retriever(transaction).serve("entity", queries, threshold)
        )
    with session.read() as contents:
        retriever = contents.graph
        if session.retrieval == "flat":
            _warn_if_partly_embedded(retriever)
        mended = [(retriever.mend_typo(subject) if typos else subject, relation) for subject, relation in queries]
        return retriever.serve(session.retrieval, mended, threshold)


def search(session: Session, text: str, k: int, *, exact: bool) -> list[Match]:
    with session.read() as contents:
        retriever = contents.graph
        _warn_if_partly_embedded(retriever)
        return retriever.search([text], k, exact=exact)[0]


def _warn_if_partly_embedded(retriever: Retriever) -> None:
    if missing := retriever.unembedded:
        message = f"{missing:,} triplets have no vector yet and were not searched; run `forgetdb embed`"
        warnings.warn(message, PartlyEmbedded, stacklevel=4)
