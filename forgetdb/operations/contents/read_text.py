"""Listing and searching passages."""

import warnings
from collections.abc import Iterable

from forgetdb.data.documents import Passage
from forgetdb.frozen.format1 import Digest, source_mark, source_term
from forgetdb.frozen.format2 import document_key, owner_term
from forgetdb.operations.session import Contents, Session
from forgetdb.support.errors import PartlyEmbedded


def of_documents(contents: Contents, digest: Digest, ids: Iterable[str]) -> list[Passage]:
    """Reads documents. Each id is one that the caller gave, a source, or a passage's `document`."""
    return contents.transaction.passages.of_documents(key for id_ in ids for key in (id_, document_key(digest, id_)))


def _filtered(contents: Contents, digest: Digest, owner: str | None, source: str | None) -> list[Passage]:
    owned = [owner_term(owner)] if owner is not None else []
    labels = {source, source_mark(digest, source)} if source is not None else set()
    rows = contents.transaction.passages
    found = rows.by_ids(rows.ids_with_terms([[*owned, source_term(label)] for label in labels] or [owned]))
    # Terms are checksums, and a collision must not show one tenant's text to another.
    return [
        passage
        for passage in found
        if set(owned) <= set(map(owner_term, passage.owners))
        and (not labels or labels.intersection((*passage.sources, *passage.erased_labels)))
    ]


def page(
    session: Session, after: int, limit: int | None, owner: str | None, source: str | None, document: str | None
) -> list[Passage]:
    with session.snapshot() as contents:
        rows = contents.transaction.passages
        if (owner, source, document) == (None, None, None):
            return [p for p in rows.stream() if p.id > after] if limit is None else rows.after(after, limit)
        found = None if (owner, source) == (None, None) else _filtered(contents, session.hasher, owner, source)
        if document is not None:
            found = [p for p in of_documents(contents, session.hasher, [document]) if found is None or p in found]
        return [passage for passage in found or () if passage.id > after][:limit]


def search(
    session: Session, question: str, k: int, owner: str | None, source: str | None, *, exact: bool
) -> list[Passage]:
    with session.read() as contents:
        if missing := contents.transaction.passages.indexes.size.unembedded:
            message = f"{missing:,} passages have no vector yet and were not searched; run `forgetdb embed`"
            warnings.warn(message, PartlyEmbedded, stacklevel=3)
        if owner is None and source is None:
            return contents.passages.search([question], k, exact=exact)[0]
        ids = [passage.id for passage in _filtered(contents, session.hasher, owner, source)]
        return contents.passages.search_among(ids, [question], k)[0]
