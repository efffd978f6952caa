"""A record's source labels. One that named a forgotten entity is kept as a keyed hash, and can still be forgotten."""

from dataclasses import replace
from typing import TypeVar

from forgetdb.collections.actions import Unlabel
from forgetdb.data.records import ERASED_LABEL, NO_SOURCE, Row, TextRecord, hidden_sources
from forgetdb.frozen.format1 import Digest, source_mark

Labelled = TypeVar("Labelled", Row, TextRecord)


def labels_by_mark(record: Row | TextRecord, digest: Digest) -> dict[str, str]:
    """Each source's keyed hash with its label, or with the hash again where the label is erased."""
    written = {source and source_mark(digest, source): source for source in record.sources if source != ERASED_LABEL}
    return written | {mark: mark for mark in hidden_sources(record)}


def relabelled(record: Labelled, action: Unlabel, digest: Digest) -> Labelled:
    def marks(labels: tuple[str, ...]) -> set[str]:
        return {*labels, *(source_mark(digest, label) for label in labels)}

    withdrawn, hidden = marks(action.withdrawn), marks(action.hidden)
    left = {mark: label for mark, label in labels_by_mark(record, digest).items() if mark not in withdrawn}
    erased = [mark for mark, label in left.items() if mark != NO_SOURCE and (mark == label or mark in hidden)]
    sources = tuple(dict.fromkeys(ERASED_LABEL if mark in erased else label for mark, label in left.items()))
    owners = tuple(owner for owner in record.owners if owner not in action.withdrawn)
    return replace(record, sources=sources or (NO_SOURCE,), erased_labels=tuple(erased), owners=owners)
