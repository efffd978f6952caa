"""Which of a document's sentences are a person's. Plans and later writes both ask here."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from itertools import groupby, takewhile

from forgetdb.data.reasons import Reason
from forgetdb.data.records import Record, TextRecord
from forgetdb.frozen.format1 import Digest
from forgetdb.frozen.format2 import Run, group_id, run_words, runs_of
from forgetdb.planning.rulings import Ruling
from forgetdb.planning.text_rule import Followed, Subject, follow_text, raise_ruling
from forgetdb.structure.outline import Outline
from forgetdb.support.thresholds import MAINLY_ABOUT_SENTENCES, MAINLY_ABOUT_SHARE
from forgetdb.text import persons
from forgetdb.text.copies import Copy, is_distinct
from forgetdb.text.mentions import Mention
from forgetdb.text.readings import Certainty
from forgetdb.text.sentences import ends_a_sentence

SentenceRulings = dict[TextRecord, Ruling]

ABOUT = (
    *(Reason.MENTIONS, Reason.RESPELLED, Reason.IDENTIFIER, Reason.SHORT_NAME),
    *(Reason.PRONOUN, Reason.THE_FACT, Reason.COPY),
)
"""For these, a copy of the sentence is about the person wherever it stands. What they said, others may say too."""
BY_MENTION = (
    *(Reason.MENTIONS, Reason.RESPELLED, Reason.IDENTIFIER, Reason.NAMES_OTHERS),
    *(Reason.PARTIAL_NAME, Reason.OTHER_NAME),
)
"""A record's ruling for one of these gives way to its ruling within its document."""


def document_group(digest: Digest, sentence: TextRecord) -> str:
    return group_id(digest, "document", sentence.document)


def follow(
    sentences: Sequence[TextRecord], found: Mapping[Record, Sequence[Mention]], subject: Subject, digest: Digest
) -> Followed:
    """`found` are the mentions that each sentence has by itself. Across a doubtful joint of rows, nothing is sure."""
    read = [sentence for sentence in sentences if not (sentence.part and sentence.part.is_echo)]
    whole = follow_text(read, found, subject, digest)
    stretches = [list(each) for _, each in groupby(read, key=lambda sentence: sentence.part and sentence.part.stretch)]
    if len(stretches) > 1:
        naming = [follow_text(each, found, subject, digest) for each in stretches if any(map(found.get, each))]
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


def offered_whole(
    sentences: Sequence[TextRecord], rulings: Mapping[TextRecord, Ruling], *, titled: bool
) -> SentenceRulings:
    """The rest of a document that is mainly about the person, or whose label or metadata names them."""
    places = {s: s.part.place if s.part else number for number, s in enumerate(sentences)}
    theirs = {
        places[s] for s, ruling in rulings.items() if ruling.removes and ruling.reason in ABOUT and not ruling.cuts
    }
    mainly = len(theirs) >= max(MAINLY_ABOUT_SENTENCES, MAINLY_ABOUT_SHARE * len(set(places.values())))
    if not mainly and not titled:
        return {}
    frames = Outline(sentences).frames()
    rest = (s for s in sentences if s not in frames and (s not in rulings or rulings[s].decision == "keep"))
    return dict.fromkeys(rest, Ruling("review", Reason.WHOLE_DOCUMENT))


def is_commonplace(record: Record, ruling: Ruling) -> bool:
    """Whether only its block made it the person's. Someone else's "yes" or date of birth must not be taken for it."""
    if not isinstance(record, TextRecord) or not record.document or record.is_details:
        return False
    words = run_words(record.text)
    is_a_value = ruling.reason is Reason.REVIEWER_DELETED and (len(words) < 3 or not ends_a_sentence(record.text))
    return (is_a_value or ruling.reason in (Reason.SAID, Reason.OWN_BLOCK)) and not is_distinct(words)


def runs_in(digest: Digest, rulings: Mapping[Record, Ruling]) -> set[Run]:
    """What the cut sentences are recognised by."""
    return {
        run
        for record, ruling in rulings.items()
        if isinstance(record, TextRecord) and record.document and not record.is_details
        if ruling.removes
        and not ruling.cuts
        and not is_commonplace(record, ruling)
        and (ruling.reason is not Reason.OWNED or is_distinct(run_words(record.text)))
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
    is_reprint &= not names_them  # there, the blocks show who said what
    named = (place for place, sentence in enumerate(sentences) if any(persons.names_in(sentence.text)))
    first_name = next(named, len(sentences)) if copies else 0
    for run, places, is_whole, is_telling, is_at_an_edge in copies:
        first = sentences[places[0]]
        has_no_other_subject = places[0] <= first_name and not first.owners
        if run.kind in ("head", "tail") and not (is_at_an_edge and _is_fragment(sentences, places, run.kind)):
            continue
        if is_same and (is_whole or is_telling):
            is_sure = True
        elif run.kind == "said":
            if not (is_telling and _is_quoted(sentences, places[0])) and not (
                is_reprint and is_whole and not first.owners
            ):
                continue
            is_sure = names_them or not first.owners
        elif is_telling or (is_whole and has_no_other_subject and run.length > 2):
            is_sure = is_telling and (names_them or has_no_other_subject)
        else:
            continue
        for place in places:
            raise_ruling(rulings, place, is_sure, Reason.SAID if run.kind == "said" else Reason.COPY)
    return {sentences[place]: ruling for place, ruling in rulings.items()}


def _is_quoted(sentences: Sequence[TextRecord], place: int) -> bool:
    while place and "\n" not in sentences[place - 1].after and not sentences[place].before:
        place -= 1
    return (sentences[place].before.rpartition("\n")[2] + sentences[place].text).lstrip().startswith(">")


def _is_fragment(sentences: Sequence[TextRecord], places: range, kind: str) -> bool:
    """A chunk of fixed size may end or begin in mid-sentence."""
    if kind == "head":
        return places[-1] == len(sentences) - 1 and not ends_a_sentence(sentences[-1].text)
    return places[0] == 0 and not sentences[0].text[0].isupper()
