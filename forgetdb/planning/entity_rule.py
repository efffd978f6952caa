"""What a record's mentions, owners and sources each say of it. `judge.py` weighs them together."""

from collections.abc import Container, Mapping, Sequence

from forgetdb.collections.labels import labels_by_mark
from forgetdb.data.reasons import Reason
from forgetdb.data.records import Record, field_of
from forgetdb.frozen.format1 import Digest, Form, Pattern, name_key
from forgetdb.frozen.format2 import group_id, owner_mark
from forgetdb.identity.sources import sources_of
from forgetdb.planning.rulings import Ruling
from forgetdb.support.thresholds import MANY_OTHERS
from forgetdb.text.mentions import Mention, name_around, strongest
from forgetdb.text.readings import Certainty
from forgetdb.text.sentences import Span, ends_a_sentence, listed_people, people_in


def judge_mentions(record: Record, mentions: Sequence[Mention], digest: Digest) -> Ruling | None:
    if not (best := strongest(mentions)):
        return None
    if best.certainty == Certainty.CERTAIN:
        cuts = _places_in_a_list(record, mentions)
        if not cuts and _names_many_others(record, mentions):
            return Ruling("review", Reason.NAMES_OTHERS)
        return Ruling("delete", best.reason, cuts=cuts)
    if best.certainty == Certainty.OTHER:
        return Ruling("keep", Reason.OTHER_NAME)
    # A part of a name may mean someone else in each source. A whole one means the same wherever it stands.
    if not best.is_whole_name and (sources := sources_of(record)):
        return Ruling("review", best.reason, group=group_id(digest, "source", sources[0]))
    spelling = name_around(best) if best.reason is Reason.LONGER_NAME else best.written
    return Ruling("review", best.reason, group=group_id(digest, "spelling", name_key(spelling)))


def _places_in_a_list(record: Record, mentions: Sequence[Mention]) -> tuple[Span, ...]:
    """Where the target stands in a list of people, if that is all it says of the target."""
    if not record.document or not (people := listed_people(field_of(record, "text"))):
        return ()
    certain = [mention for mention in mentions if mention.certainty == Certainty.CERTAIN]
    members = {next((span for span in people if span[0] <= m.start < span[1]), None) for m in certain}
    return () if None in members or len(members) == len(people) else tuple(sorted(filter(None, members)))


def _names_many_others(record: Record, mentions: Sequence[Mention]) -> bool:
    """Whether it is a run of names with no sentence around it, as a table or a log that no reader knew is."""
    if not record.document or record.is_details or ends_a_sentence(text := field_of(record, "text")):
        return False
    others = (span for span in people_in(text) if not any(span[0] <= m.start < span[1] for m in mentions))
    return len({text[start:end] for start, end in others}) >= MANY_OTHERS


def as_mentions_in_context(record: Record, ruling: Ruling, mentions: Sequence[Mention]) -> list[Mention]:
    """Adds a mention to a sentence that its document shows to be about the target, if it has no sure one."""
    if ruling.decision == "keep" or any(mention.certainty == Certainty.CERTAIN for mention in mentions):
        return list(mentions)
    certainty = Certainty.CERTAIN if ruling.removes else Certainty.DOUBTFUL
    return [*mentions, as_mention_of_owner(record)._replace(certainty=certainty, reason=ruling.reason)]


def with_labels(ruling: Ruling | None, labels: Mapping[str, Sequence[Mention]], digest: Digest) -> Ruling | None:
    """Adds the rulings on labels. "Interview with Ann Lee" holds her name, though the fact is someone else's."""
    best = {label: mention for label, mentions in labels.items() if (mention := strongest(mentions))}
    certain = tuple(label for label in best if best[label].certainty == Certainty.CERTAIN)
    doubtful = tuple(label for label in best if best[label].certainty == Certainty.DOUBTFUL)
    if ruling and ruling.decision != "keep":
        return ruling._replace(naming_labels=certain)
    if own := [label for label in certain if best[label].whole]:
        return Ruling("review", Reason.OWN_SOURCE, group=group_id(digest, "source", own[0]), naming_labels=certain)
    if doubtful:
        group = group_id(digest, "source", doubtful[0])
        return Ruling("review", Reason.SOURCE_MAY_NAME, doubtful, group=group, naming_labels=certain)
    return Ruling("delete", Reason.SOURCE_NAMES, certain) if certain else ruling


def judge_owners(record: Record, forgotten: Container[str], digest: Digest) -> Ruling | None:
    """Deletes a record with its last owner. `forgotten` holds the owners' keyed hashes."""
    going = tuple(owner for owner in record.owners if owner_mark(digest, owner) in forgotten)
    if not going:
        return None
    if len(going) == len(record.owners):
        return Ruling("delete", Reason.OWNED)
    return Ruling("delete", Reason.OTHER_OWNERS, going, withdraws=True)


def strictest(*rulings: Ruling | None) -> Ruling | None:
    """Picks the strictest: to delete, then to ask, then to drop labels. None of the labels is lost."""
    found = [ruling for ruling in rulings if ruling]
    order = {"review": 1, "delete": 2, "keep": 3}
    best = min(
        found, key=lambda ruling: (0 if ruling.removes else order[ruling.decision], bool(ruling.cuts)), default=None
    )
    withdrawn = tuple(label for ruling in found if ruling.withdraws for label in ruling.labels)
    if not best or best.removes or not withdrawn:
        return best
    return best._replace(labels=withdrawn) if best.withdraws else best._replace(withdrawn_labels=withdrawn)


def as_mention_of_owner(record: Record) -> Mention:
    """Makes a mention for a record that someone owns, which speaks of them without naming them."""
    pattern = Pattern("", 0, "", "", "", Form.NAME, 0)
    return Mention(Certainty.CERTAIN, Reason.OWNED, record.fields[-1][0], "", 0, 0, False, pattern)


def judge_sources(record: Record, forgotten: Container[str], digest: Digest) -> Ruling | None:
    """Deletes a record with the last source that vouches for it. `forgotten` holds the sources' keyed hashes."""
    labels = labels_by_mark(record, digest)
    withdrawn = tuple(label for mark, label in labels.items() if mark in forgotten)
    if not withdrawn:
        return None
    if len(withdrawn) == len(labels):
        return Ruling("delete", Reason.FROM_SOURCE)
    return Ruling("delete", Reason.OTHER_SOURCES, withdrawn, withdraws=True)
