"""Which of a document's sentences are a person's. Plans and later writes both ask here."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from itertools import groupby, takewhile
from typing import NamedTuple

from forgetdb.frozen.format1 import Digest
from forgetdb.frozen.format2 import Run, group_id, runs_of
from forgetdb.identity import following
from forgetdb.identity.turns import said_by
from forgetdb.planning.entity_rule import judge_mentions
from forgetdb.planning.rulings import Ruling
from forgetdb.reasons import Reason
from forgetdb.records import Record, TextRecord
from forgetdb.text import persons
from forgetdb.text.copies import Copy
from forgetdb.text.mentions import Matcher, Mention
from forgetdb.text.readings import Certainty
from forgetdb.text.sentences import ends_a_sentence
from forgetdb.thresholds import MAINLY_ABOUT_SENTENCES, MAINLY_ABOUT_SHARE, PRONOUN_REACH

SentenceRulings = dict[TextRecord, Ruling]

ABOUT = (
    *(Reason.MENTIONS, Reason.RESPELLED, Reason.IDENTIFIER, Reason.SHORT_NAME),
    *(Reason.PRONOUN, Reason.THE_FACT, Reason.COPY),
)
"""For these, a copy of the sentence is about the person wherever it stands. What they said, others may say too."""
_BY_NAME_ALONE = (Reason.PARTIAL_NAME, Reason.OTHER_NAME)


class Subject(NamedTuple):
    """What following the target through a text needs to know of it."""

    short_names: Matcher
    is_person: bool
    may_be_person: bool


class Followed(NamedTuple):
    rulings: SentenceRulings
    mentions: dict[TextRecord, list[Mention]]
    """The parts of the name, as this document shows them."""


def document_group(digest: Digest, sentence: TextRecord) -> str:
    return group_id(digest, "document", sentence.document)


def follow(
    sentences: Sequence[TextRecord], found: Mapping[Record, Sequence[Mention]], subject: Subject, digest: Digest
) -> Followed:
    """`found` are the mentions that each sentence has by itself. Across a doubtful joint of rows, nothing is sure."""
    read = [sentence for sentence in sentences if not (sentence.part and sentence.part.is_echo)]
    whole = _follow_text(read, found, subject, digest)
    stretches = [list(each) for _, each in groupby(read, key=lambda sentence: sentence.part and sentence.part.stretch)]
    if len(stretches) > 1:
        naming = [_follow_text(each, found, subject, digest) for each in stretches if any(map(found.get, each))]
        local = Followed(
            {r: v for f in naming for r, v in f.rulings.items()}, {r: v for f in naming for r, v in f.mentions.items()}
        )
        afar = {
            record: ruling._replace(decision="review")
            for record, ruling in whole.rulings.items()
            if ruling.decision != "keep"
        }
        whole = Followed(afar | local.rulings, local.mentions)
    for _, run in groupby(read, key=lambda sentence: sentence.part and sentence.part.run):
        for sentence in takewhile(lambda s: s.part and not _names_surely(whole.mentions.get(s, ())), run):
            if (ruling := whole.rulings.get(sentence)) and ruling.reason is Reason.PRONOUN:
                whole.rulings[sentence] = ruling._replace(decision="review")
    return whole


def _names_surely(mentions: Iterable[Mention]) -> bool:
    return any(mention.certainty == Certainty.CERTAIN for mention in mentions)


def _follow_text(
    sentences: Sequence[TextRecord], found: Mapping[Record, Sequence[Mention]], subject: Subject, digest: Digest
) -> Followed:
    own = {place: list(found[sentence]) for place, sentence in enumerate(sentences) if found.get(sentence)}
    in_full = _having(own, Certainty.CERTAIN)
    doubts = _having(own, Certainty.DOUBTFUL)
    # As in "the student Ann Lee Jr": the document may be about the person, though no sentence surely is.
    nearly = {place: whole for place, each in doubts.items() if (whole := [m for m in each if m.is_whole_name])}
    is_person = subject.is_person or (subject.may_be_person and _has_a_pronoun(sentences, in_full or nearly))
    short = {}
    if subject.may_be_person:
        anchors = in_full or nearly
        short = following.with_short_names(sentences, anchors, subject.short_names, is_sure=is_person and bool(in_full))
    mentions = dict(own)
    for place, parts in short.items():
        if in_full or nearly or place in own:
            mentions[place] = [*(m for m in own.get(place, ()) if not _is_reread(m, parts)), *parts]
    rulings = {
        place: ruling for place, each in mentions.items() if (ruling := judge_mentions(sentences[place], each, digest))
    }
    named = _having(mentions, Certainty.CERTAIN)
    for spoken, can_be_sure in ((_having(mentions, Certainty.DOUBTFUL), False), (named, True)):
        references = (
            following.references(sentences, spoken) if spoken and subject.may_be_person and (named or nearly) else {}
        )
        for place, (is_sure, reason) in references.items():
            _raise(rulings, place, is_sure and can_be_sure and is_person, reason)
        for place, is_sure in said_by(sentences, spoken).items() if subject.may_be_person else ():
            _raise(rulings, place, is_sure and can_be_sure, Reason.SAID)
    _join_broken_sentences(sentences, rulings)
    return Followed(
        {sentences[place]: rulings[place] for place in sorted(rulings)},
        {sentences[place]: each for place, each in mentions.items()},
    )


def _having(mentions: following.Named, certainty: Certainty) -> following.Named:
    such = {place: [m for m in each if m.certainty == certainty] for place, each in mentions.items()}
    return {place: each for place, each in such.items() if each}


def _is_reread(mention: Mention, parts: Iterable[Mention]) -> bool:
    return mention.reason in _BY_NAME_ALONE and any((p.start, p.end) == (mention.start, mention.end) for p in parts)


def _has_a_pronoun(sentences: Sequence[TextRecord], named: Iterable[int]) -> bool:
    return any(
        persons.pronouns_in(sentence.text) for place in named for sentence in sentences[place : place + PRONOUN_REACH]
    )


def _raise(rulings: dict[int, Ruling], place: int, is_sure: bool, reason: Reason) -> None:
    now = rulings.get(place, Ruling("keep", reason))
    if now.decision == "keep" or (is_sure and (not now.removes or now.cuts)):
        rulings[place] = Ruling("delete" if is_sure else "review", reason)


def _join_broken_sentences(sentences: Sequence[TextRecord], rulings: dict[int, Ruling]) -> None:
    """A sentence too long for one passage is stored in pieces, and so is one that the library split wrongly."""
    joints = [
        place
        for place, sentence in enumerate(sentences[:-1])
        if "\n" not in sentence.after and not ends_a_sentence(sentence.text)
    ]
    for one, other in (*((place, place + 1) for place in joints), *((place + 1, place) for place in reversed(joints))):
        if one in rulings and rulings[one].decision != "keep":
            _raise(rulings, other, False, Reason.DESCRIPTION)


def offered_whole(
    sentences: Sequence[TextRecord], rulings: Mapping[TextRecord, Ruling], *, titled: bool
) -> SentenceRulings:
    """The rest of a document that is mainly about the person, or whose label or metadata names them."""
    places = {s: s.part.place if s.part else number for number, s in enumerate(sentences)}
    theirs = {
        places[s] for s, ruling in rulings.items() if ruling.removes and ruling.reason in ABOUT and not ruling.cuts
    }
    mainly = len(theirs) >= max(MAINLY_ABOUT_SENTENCES, MAINLY_ABOUT_SHARE * len(set(places.values())))
    rest = (s for s in sentences if s not in rulings or rulings[s].decision == "keep")
    return dict.fromkeys(rest if mainly or titled else (), Ruling("review", Reason.WHOLE_DOCUMENT))


def runs_in(digest: Digest, rulings: Mapping[Record, Ruling]) -> set[Run]:
    """What the cut sentences are recognised by."""
    return {
        run
        for record, ruling in rulings.items()
        if isinstance(record, TextRecord) and record.document and not record.is_details
        if ruling.removes
        and not ruling.cuts
        and ruling.reason not in (Reason.FROM_SOURCE, Reason.OVERLAP, Reason.TAKEN_ALONG)
        for run in runs_of(digest, record.text, is_about=ruling.reason in ABOUT)
    }


def judge_copies(
    sentences: Sequence[TextRecord], copies: Sequence[Copy], *, is_same: bool, names_them: bool
) -> SentenceRulings:
    """`is_same` is for the very document that they were cut from. Elsewhere "she" may be someone else."""
    rulings: dict[int, Ruling] = {}
    repeated = Counter({p: len(sentences[p].text) for copy in copies if copy.is_distinct for p in copy.places})
    is_reprint = len(repeated) > 1 and 2 * repeated.total() > sum(len(sentence.text) for sentence in sentences)
    named = (place for place, sentence in enumerate(sentences) if any(persons.names_in(sentence.text)))
    first_name = next(named, len(sentences)) if copies else 0
    for run, places, is_whole, is_distinct, is_at_an_edge in copies:
        first = sentences[places[0]]
        has_no_other_subject = places[0] <= first_name and not first.owners
        if run.kind in ("head", "tail") and not (is_at_an_edge and _is_fragment(sentences, places, run.kind)):
            continue
        if is_same and (is_whole or is_distinct):
            is_sure = True
        elif run.kind == "said":
            if not (is_distinct and first.text.startswith(">")) and not (is_reprint and is_whole and not first.owners):
                continue
            is_sure = names_them or not first.owners
        elif is_distinct or (is_whole and has_no_other_subject and run.length > 2):
            is_sure = is_distinct and (names_them or has_no_other_subject)
        else:
            continue
        for place in places:
            _raise(rulings, place, is_sure, Reason.SAID if run.kind == "said" else Reason.COPY)
    return {sentences[place]: ruling for place, ruling in rulings.items()}


def _is_fragment(sentences: Sequence[TextRecord], places: range, kind: str) -> bool:
    """A chunk of fixed size may end or begin in mid-sentence."""
    if kind == "head":
        return places[-1] == len(sentences) - 1 and not ends_a_sentence(sentences[-1].text)
    return places[0] == 0 and not sentences[0].text[0].isupper()
