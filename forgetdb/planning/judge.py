"""The one judge: pure functions from evidence to rulings, for a record by itself and for a whole document.

A plan gathers the evidence from the target's names. A write, `screen`, `verify` and `ledger apply` gather it from the
ledger's hashes. All of them then ask here, so they agree, except for what `later` says.
"""

from collections import defaultdict
from collections.abc import Container, Mapping, Sequence
from typing import NamedTuple

from forgetdb.data.reasons import Reason
from forgetdb.data.records import Record, TextRecord
from forgetdb.frozen.format1 import Digest
from forgetdb.planning.document_rule import ABOUT, judge_copies, offered_whole
from forgetdb.planning.entity_rule import judge_mentions, judge_owners, judge_sources, strictest, with_labels
from forgetdb.planning.rulings import Ruling, Rulings
from forgetdb.planning.text_rule import Followed
from forgetdb.text.copies import Copy
from forgetdb.text.mentions import Mention, opens_a_review

_BY_MENTION = (
    *(Reason.MENTIONS, Reason.RESPELLED, Reason.IDENTIFIER, Reason.NAMES_OTHERS),
    *(Reason.PARTIAL_NAME, Reason.OTHER_NAME),
)
"""A record's ruling for one of these gives way to its ruling within its document."""


class Evidence(NamedTuple):
    """What ties one record to the target."""

    mentions: Sequence[Mention]
    in_labels: Mapping[str, Sequence[Mention]]
    """The mentions in each of its source labels."""
    owners: Container[str]
    sources: Container[str]
    """The keyed hashes of the owners, and of the sources, that are the target."""
    is_own_fact: bool = False


def judge_record(record: Record, evidence: Evidence, digest: Digest, *, later: bool = False) -> Ruling | None:
    """Rules on a record by itself. None is for one that has nothing to do with the target.

    `later` is for a record that the forget did not see. There, one doubtful word, such as a bare surname, counts only
    in a source or a document that names the target in full. A plan asks about such words once, but the ledger would
    reopen the request for every namesake who is ever written about.
    """
    mentions = list(filter(opens_a_review, evidence.mentions)) if later else evidence.mentions
    ruling = strictest(
        Ruling("delete", Reason.OWN_FACT) if evidence.is_own_fact else judge_mentions(record, mentions, digest),
        judge_owners(record, evidence.owners, digest),
        judge_sources(record, evidence.sources, digest),
    )
    return with_labels(ruling, evidence.in_labels, digest)


def judge_document(
    document: Followed, alone: Rulings, copies: Sequence[Copy] = (), *, of_entity: bool, was_cut: bool = False
) -> Rulings:
    """Rules on a document's records, given how each was ruled `alone`.

    `copies` are where it repeats sentences that are cut. `was_cut` says that those came from this very document.
    """
    rulings, sentences = dict(alone), document.sentences
    if of_entity:
        for sentence, in_context in document.rulings.items():
            now = rulings.get(sentence)
            gives_way = now and not now.labels and now.reason in _BY_MENTION
            rulings[sentence] = in_place_of(now, in_context if gives_way else strictest(now, in_context) or in_context)
        if any(names_its_document(record, ruling) for record, ruling in alone.items()):
            _adopt(rulings, offered_whole(document))
    names_them = document.names_them or any(ruling.removes and ruling.reason in ABOUT for ruling in rulings.values())
    # Where the document names them, its own context has settled the short sentences.
    telling = [copy for copy in copies if copy.is_distinct or was_cut or not names_them]
    _adopt(rulings, judge_copies(sentences, telling, is_same=was_cut, names_them=names_them))
    _adopt(rulings, _across_overlaps(sentences, rulings))
    return rulings


def names_its_document(record: Record, ruling: Ruling) -> bool:
    """Whether the target stands in the source label or the metadata of the record's whole document."""
    in_label = ruling.naming_labels or ruling.reason is Reason.SOURCE_NAMES
    return bool(record.document and (in_label or (record.is_details and ruling.removes and not record.holder)))


def in_place_of(now: Ruling | None, ruling: Ruling) -> Ruling:
    """Puts `ruling` in the place of `now`, whose labels still go."""
    if not now or ruling is now:
        return ruling
    hidden = now.labels if now.reason is Reason.SOURCE_NAMES else now.naming_labels
    return now if now.labels and ruling.decision == "keep" else ruling._replace(naming_labels=hidden)


def _adopt(rulings: Rulings, more: Mapping[TextRecord, Ruling]) -> None:
    """Takes over each ruling that is stricter than the present one."""
    for record, ruling in more.items():
        now = rulings.get(record)
        rulings[record] = in_place_of(now, strictest(now, ruling) or ruling)


def _across_overlaps(sentences: Sequence[TextRecord], rulings: Rulings) -> dict[TextRecord, Ruling]:
    """The pieces of one sentence in overlapping chunks share its fate."""
    places: dict[int, list[TextRecord]] = defaultdict(list)
    for sentence in sentences:
        if sentence.chunk:
            places[sentence.chunk.place].append(sentence)
    found: dict[TextRecord, Ruling] = {}
    for pieces in (pieces for pieces in places.values() if len(pieces) > 1):
        ruled = {piece: rulings[piece] for piece in pieces if piece in rulings and rulings[piece].may_remove}
        if best := strictest(*ruled.values()):
            text = next(piece.text for piece in ruled if ruled[piece] is best)
            of_a_piece = Ruling("review" if best.cuts else best.decision, Reason.OVERLAP)
            found |= {piece: best if piece.text == text else of_a_piece for piece in pieces}
    return found
