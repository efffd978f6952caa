"""Whether a record is a forgotten entity's or source's. Plans and the ledger both ask here."""

from collections.abc import Container, Mapping, Sequence

from forgetdb.collections.labels import labels_by_mark
from forgetdb.frozen.format1 import Digest
from forgetdb.planning.rulings import Ruling
from forgetdb.reasons import Reason
from forgetdb.records import Record
from forgetdb.text.mentions import Certainty, Mention, strongest


def judge_mentions(mentions: Sequence[Mention]) -> Ruling | None:
    if not (best := strongest(mentions)):
        return None
    if best.certainty == Certainty.CERTAIN:
        return Ruling("delete", best.reason)
    return Ruling("review", best.reason) if best.certainty == Certainty.DOUBTFUL else Ruling("keep", Reason.OTHER_NAME)


def with_labels(ruling: Ruling | None, certainties: Mapping[str, Certainty]) -> Ruling | None:
    """A source such as "interview with Ann Lee" holds her name, though the fact is someone else's."""
    certain = tuple(label for label, certainty in certainties.items() if certainty >= Certainty.RESPELLED)
    doubtful = tuple(label for label, certainty in certainties.items() if certainty == Certainty.DOUBTFUL)
    if ruling and ruling.decision != "keep":
        return ruling._replace(naming_labels=certain)
    if doubtful:
        return Ruling("review", Reason.SOURCE_MAY_NAME, doubtful, naming_labels=certain)
    return Ruling("delete", Reason.SOURCE_NAMES, certain) if certain else ruling


def judge_sources(record: Record, forgotten: Container[str], digest: Digest) -> Ruling | None:
    """A record goes with the last source that vouches for it. `forgotten` holds the sources' keyed hashes."""
    labels = labels_by_mark(record, digest)
    withdrawn = tuple(label for mark, label in labels.items() if mark in forgotten)
    if not withdrawn:
        return None
    if len(withdrawn) == len(labels):
        return Ruling("delete", Reason.FROM_SOURCE)
    return Ruling("delete", Reason.OTHER_SOURCES, withdrawn, withdraws=True)
