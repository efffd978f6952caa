"""Which of a document's sentences are a person's: by what stands around them, or as copies."""

from collections import Counter
from collections.abc import Mapping, Sequence
from itertools import groupby, takewhile

from forgetdb.data.reasons import SWEPT_ALONG, Reason
from forgetdb.data.records import Record, TextRecord, field_of, only_texts
from forgetdb.frozen.format1 import Digest
from forgetdb.frozen.format2 import Run, group_id, runs_of
from forgetdb.planning.rulings import Ruling
from forgetdb.planning.text_rule import Followed, Subject, follow_text, raise_ruling
from forgetdb.text import persons
from forgetdb.text.copies import Copy, is_distinct
from forgetdb.text.mentions import Mention, names_surely
from forgetdb.text.sentences import ends_a_sentence
from forgetdb.text.spellings import run_words

SentenceRulings = dict[TextRecord, Ruling]

ABOUT = (
    *(Reason.MENTIONS, Reason.RESPELLED, Reason.IDENTIFIER, Reason.SHORT_NAME),
    *(Reason.PRONOUN, Reason.THE_FACT, Reason.COPY),
)
"""For these, a copy of the sentence is about the person wherever it stands. What they said, others may say too."""


def document_group(digest: Digest, sentence: Record) -> str:
    return group_id(digest, "document", sentence.document)


def follow(
    sentences: Sequence[TextRecord], found: Mapping[Record, Sequence[Mention]], subject: Subject, digest: Digest
) -> Followed:
    """Follows the target through a document, given the mentions that are `found` in each sentence by itself.

    Nothing is sure across a joint of two chunks that may not belong together.
    """
    read = [sentence for sentence in sentences if not sentence.is_echo]
    whole = follow_text(read, found, subject, digest)
    rulings, mentions = dict(whole.rulings), dict(whole.mentions)
    stretches = [
        list(each) for _, each in groupby(read, key=lambda sentence: sentence.chunk and sentence.chunk.stretch)
    ]
    if len(stretches) > 1:
        rulings = {s: ruling._replace(decision="review") for s, ruling in rulings.items() if ruling.decision != "keep"}
        mentions = {}
        for near in (follow_text(each, found, subject, digest) for each in stretches if any(map(found.get, each))):
            rulings.update(near.rulings)
            mentions.update(near.mentions)
    for _, run in groupby(read, key=lambda sentence: sentence.chunk and sentence.chunk.run):
        for sentence in takewhile(lambda s: s.chunk and not names_surely(mentions.get(s, ())), run):
            if (
                (ruling := rulings.get(sentence))
                and ruling.removes
                and ruling.probability
                and ruling.reason is not Reason.SHORT_NAME
            ):
                rulings[sentence] = ruling._replace(decision="review")
    return Followed(sentences, rulings, mentions, whole.frames)


def offered_whole(document: Followed) -> SentenceRulings:
    """Offers all of a document whose label or metadata names the person."""
    sentences = (sentence for sentence in document.sentences if sentence not in document.frames)
    return dict.fromkeys(sentences, Ruling("review", Reason.WHOLE_DOCUMENT))


def is_commonplace(record: Record, ruling: Ruling) -> bool:
    """Whether only its block made it the person's. Someone else's "yes" or date of birth must not be taken for it."""
    if not record.document or record.is_details:
        return False
    words = run_words(text := field_of(record, "text"))
    is_a_value = ruling.reason is Reason.REVIEWER_DELETED and (len(words) < 3 or not ends_a_sentence(text))
    return (is_a_value or ruling.reason in (Reason.SAID, Reason.OWN_BLOCK)) and not is_distinct(words)


def runs_in(digest: Digest, rulings: Mapping[Record, Ruling]) -> set[Run]:
    """The marks by which the cut sentences are recognised."""
    return {
        run
        for record in only_texts(rulings)
        if record.document and not record.is_details and (ruling := rulings[record]).removes
        if not ruling.cuts
        and not is_commonplace(record, ruling)
        and (ruling.reason is not Reason.OWNED or is_distinct(run_words(record.text)))
        and ruling.reason not in (Reason.FROM_SOURCE, Reason.OVERLAP, *SWEPT_ALONG)
        for run in runs_of(digest, record.text, is_about=ruling.reason in ABOUT)
    }


def judge_copies(
    sentences: Sequence[TextRecord], copies: Sequence[Copy], *, is_same: bool, names_them: bool
) -> SentenceRulings:
    """Rules on copies of cut sentences. `is_same` is for their own document; elsewhere "she" may be another."""
    rulings: dict[int, Ruling] = {}
    repeated = Counter({p: len(sentences[p].text) for copy in copies if copy.is_distinct for p in copy.places})
    is_reprint = len(repeated) > 1 and 2 * repeated.total() > sum(len(sentence.text) for sentence in sentences)
    is_reprint &= not names_them  # there, the blocks show who said what
    named = (place for place, sentence in enumerate(sentences) if any(persons.names_in(sentence.text)))
    first_name = next(named, len(sentences)) if copies else 0
    for run, places, is_whole, is_unmistakable, is_at_an_edge in copies:
        first = sentences[places[0]]
        has_no_other_subject = places[0] <= first_name and not first.owners
        if run.kind in ("head", "tail") and not (is_at_an_edge and _is_fragment(sentences, places, run.kind)):
            continue
        if is_same and (is_whole or is_unmistakable):
            is_sure = True
        elif run.kind == "said":
            if not (is_unmistakable and _is_quoted(sentences, places[0])) and not (
                is_reprint and is_whole and not first.owners
            ):
                continue
            is_sure = names_them or not first.owners
        elif is_unmistakable or (is_whole and has_no_other_subject and run.length > 2):
            is_sure = is_unmistakable and (names_them or has_no_other_subject)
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
    """Whether the sentences are where a chunk of fixed size ends or begins in mid-sentence."""
    if kind == "head":
        return places[-1] == len(sentences) - 1 and not ends_a_sentence(sentences[-1].text)
    return places[0] == 0 and not sentences[0].text[0].isupper()
