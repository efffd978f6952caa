"""Whether a record restates a forgotten fact. Plans, suppression, `verify` and `ledger apply` all ask here."""

from collections.abc import Sequence
from typing import NamedTuple

from forgetdb.data.reasons import Reason
from forgetdb.data.records import Record, Row, TextRecord, field_of
from forgetdb.frozen.format1 import (
    Digest,
    answer_mark,
    answer_words,
    is_trivial,
    name_mark,
    quantities_in,
    side_marks,
    sides,
    tokenise,
    value_keys,
    value_marks,
    wording_mark,
)
from forgetdb.frozen.format2 import value_stem, word_marks
from forgetdb.planning.marks import Marks
from forgetdb.planning.rulings import Ruling
from forgetdb.support.thresholds import FAINT_RELATION, NEAR_RELATION, RELATED, SYNONYMOUS
from forgetdb.text import lexicon
from forgetdb.text.mentions import Matcher, Mention, strongest
from forgetdb.text.persons import names_in, nouns_in
from forgetdb.text.readings import Certainty
from forgetdb.text.values import is_date
from forgetdb.text.wordings import is_qualified, is_symmetric

_WORDS_OF_A_RELATION = 12
_THE_FACT = Ruling("delete", Reason.THE_FACT)
_UNRELATED = Ruling("keep", Reason.UNRELATED)
_MAY_RESTATE = Ruling("review", Reason.MAY_RESTATE)


class Closeness(NamedTuple):
    """How a row's relation stands to the forgotten one. A plan measures it, and the ledger can only bound it."""

    cosine: float = -1.0
    contrasts: bool = False
    in_radius: bool = False
    apart: bool = False
    """Other entities have both relations, with different values."""

    @property
    def near(self) -> float:
        return -1.0 if self.contrasts else self.cosine


class FactRule:
    """`later` is for records that the forget did not see. `unmatched` is for a wording that nothing is stored under."""

    def __init__(self, marks: Marks, digest: Digest, *, later: bool = False, unmatched: bool = False) -> None:
        self._marks, self._digest, self._later, self._unmatched = marks, digest, later, unmatched
        self._trivial = not marks.telling_values
        self._any_value = "any value" in marks.flags
        self._answers = {answer for _, answer in marks.answers}
        self._values = Matcher(marks.value_patterns, digest)

    def judge(self, record: Record, mentions: Sequence[Mention], closeness: Closeness) -> Ruling | None:
        """Rules on a record, given its mentions of the subject. None is for one unrelated to the fact."""
        if not isinstance(record, Row):
            return self._in_sentence(record, mentions, closeness)
        subject = strongest(mention for mention in mentions if mention.field == "subject")
        if subject and subject.certainty == Certainty.CERTAIN and subject.whole:
            return self._own(record, closeness)
        if subject and self.is_value(record.object):
            return self._decoy(record, subject, closeness)
        pointer = strongest(mention for mention in mentions if mention.field == "object")
        if pointer and pointer.certainty > Certainty.OTHER and self.is_value(record.subject):
            return self._inverse(record, pointer, closeness)
        return self._both_ends(record, mentions, closeness)

    def is_value(self, text: str) -> bool:
        return bool(value_marks(self._digest, value_keys(text)) & self._marks.values)

    def is_wording(self, relation: str) -> bool:
        return name_mark(self._digest, relation) in self._marks.as_worded

    def _own(self, row: Row, closeness: Closeness) -> Ruling | None:
        if self.is_value(row.object):
            return self._own_with_value(row, closeness)
        if self._any_value and self.is_wording(row.relation):
            is_new = self._later and self._marks.values and not self._surely_holds_value(row.object)
            return Ruling("review", Reason.NEW_VALUE) if is_new else _THE_FACT
        if self._holds_value(row, closeness):
            return _MAY_RESTATE
        answer, faint = answer_mark(self._digest, row.object), closeness.near >= FAINT_RELATION
        same_words = wording_mark(self._digest, row.relation) in self._marks.wordings and not closeness.contrasts
        reworded = self._any_value and (same_words or closeness.near >= SYNONYMOUS)
        served = faint and (self._unmatched or answer in self._answers)
        shortened = faint and answer in self._marks.value_parts and not is_trivial(row.object)
        return Ruling("review", Reason.NEAR_RELATION) if reworded or served or shortened else None

    def _own_with_value(self, row: Row, closeness: Closeness) -> Ruling:
        near = closeness.near
        if closeness.contrasts or (self._trivial and near < FAINT_RELATION):
            return _UNRELATED
        if self._trivial:
            restates = near >= SYNONYMOUS
        else:
            same_day_of_same_event = is_date(row.object) and self._takes_its_side(row.relation)
            restates = near >= NEAR_RELATION or (near >= RELATED and closeness.in_radius) or same_day_of_same_event
        # A capital that is also the largest city is two facts, if elsewhere the two differ.
        return Ruling("delete", Reason.SAME_VALUE) if restates and not closeness.apart else _MAY_RESTATE

    def _surely_holds_value(self, text: str) -> bool:
        """Whether a text has the value, as "Acme (since 2019)" does. Brackets add to a value, and set a name apart."""
        found = self._values.in_text(text.replace("(", ";"), "object")
        return any(mention.certainty >= Certainty.RESPELLED for mention in found)

    def _holds_value(self, row: Row, closeness: Closeness) -> bool:
        """Whether one of the entity's other facts has the value inside a longer text."""
        is_near = closeness.near >= NEAR_RELATION
        by_chance = self._trivial and not is_near and not self._words_relation(row)
        if closeness.contrasts or by_chance:
            return False
        # Inside a longer name, as Russia is in United Russia, the value needs a near relation to mean itself.
        return self._words_value(row.object) or any(
            is_near or self._means_value(mention)
            for mention in self._values.in_record(row)
            if mention.field != "subject" and mention.certainty > Certainty.OTHER
        )

    def _words_value(self, text: str) -> bool:
        """Whether a text has the value as a number or date in any spelling, or as ordinary words with any ending."""
        if value_marks(self._digest, quantities_in(text)) & self._marks.values:
            return True
        words = {token.exact for token in tokenise(text) if token.text.islower()} if self._marks.value_stems else ()
        stems = {value_stem(self._digest, word) for word in words}
        return any(map(stems.issuperset, self._marks.value_stems))

    def _means_value(self, mention: Mention) -> bool:
        unclear_but_long = mention.reason is Reason.UNCLEAR_NAME and "brief value" not in self._marks.flags
        return mention.certainty >= Certainty.RESPELLED or unclear_but_long

    def _takes_its_side(self, text: str) -> bool:
        """Whether a text takes the relation's side, as "born" does for "birth"."""
        return bool(self._marks.sides & side_marks(self._digest, sides(text)))

    def _words_relation(self, record: Record) -> bool:
        """Whether the record's text uses the forgotten relation's words, or takes its side."""
        text = " ".join(text for role, text in record.fields if role != "subject")
        words = set(word_marks(self._digest, set(answer_words(text))))
        if field_of(record, "text"):  # "diagnosed" words "Diagnosis"
            stems = {value_stem(self._digest, word) for word in answer_words(text)}
            if any(map(stems.issuperset, self._marks.wording_stems)):
                return True
        return self._takes_its_side(text) or any(map(words.issuperset, self._marks.wording_words))

    def _decoy(self, row: Row, subject: Mention, closeness: Closeness) -> Ruling:
        """Rules on a row such as Government of Norway / Seat / Oslo, for Norway / Capital / Oslo."""
        if subject.certainty == Certainty.OTHER:
            return Ruling("keep", Reason.OTHER_NAME)
        tied = closeness.in_radius or subject.certainty == Certainty.CERTAIN
        telling = closeness.near >= NEAR_RELATION or (tied and not self._trivial)
        if closeness.contrasts or not telling:
            return _UNRELATED
        if subject.certainty == Certainty.DOUBTFUL:
            return Ruling("review", subject.reason)
        # Ann's mother may well have been born where Ann was.
        named_as_relative = bool(set(answer_words(row.subject)) & lexicon.RELATIVES)
        like_a_person = "person" in self._marks.flags and self.is_wording(row.relation)
        return _MAY_RESTATE if named_as_relative or like_a_person or self._trivial else Ruling("delete", Reason.DECOY)

    def _inverse(self, row: Row, pointer: Mention, closeness: Closeness) -> Ruling:
        """Rules on a row that may state the fact in reverse, such as Oslo / Capital Of / Norway."""
        if closeness.near < NEAR_RELATION:
            qualified = "qualified" in self._marks.flags or is_qualified(row.relation)
            return _UNRELATED if qualified or closeness.contrasts else _MAY_RESTATE
        # "Ann follows Bo" and "Bo follows Ann" are two facts; "Ann is married to Bo" and its reverse are one.
        mirrored = self.is_wording(row.relation) and not is_symmetric(row.relation)
        if mirrored and pointer.certainty < Certainty.CERTAIN:
            return _UNRELATED
        certain = pointer.certainty == Certainty.CERTAIN and pointer.whole and not mirrored
        return Ruling("delete", Reason.INVERSE) if certain else _MAY_RESTATE

    def wording_in(self, record: Record, mentions: Sequence[Mention]) -> str | None:
        """Gives a record's relation. That of a sentence is what is left without the subject and the value."""
        if isinstance(record, Row):
            return record.relation
        values, text = self._values.in_record(record), record.text
        for mention in (*values, *mentions):
            text = text[: mention.start] + " " * (mention.end - mention.start) + text[mention.end :]
        return " ".join(answer_words(text)[:_WORDS_OF_A_RELATION]) or None if values else None

    def _in_sentence(self, record: TextRecord, mentions: Sequence[Mention], closeness: Closeness) -> Ruling | None:
        """Rules on a sentence. She may have visited her birthplace, but hardly has her diagnosis in another sense."""
        about = strongest(mentions)
        if not about or about.certainty == Certainty.OTHER:
            return None
        worded = self._words_relation(record)
        if not self._marks.values:
            return Ruling("review", Reason.NEAR_RELATION) if worded or self._unmatched else None
        if not self._both_ends(record, mentions, closeness._replace(contrasts=False)):
            return Ruling("review", Reason.NEW_VALUE) if worded and self._any_value else None
        values = [m for m in self._values.in_record(record) if m.certainty >= Certainty.RESPELLED]
        is_plain_word = not self._trivial and any(value.written.islower() for value in values)
        opposed = self._marks.opposites & side_marks(self._digest, sides(record.text)) and not worded
        spans = [(mention.start, mention.end) for mention in (*mentions, *values)]
        others = (p for p in (*names_in(record.text), *nouns_in(record.text)) if p.gender)
        has_others = any(all(p.end <= start or end <= p.start for start, end in spans) for p in others)
        states_it = worded or is_plain_word or closeness.cosine >= FAINT_RELATION
        is_sure = about.certainty == Certainty.CERTAIN and states_it and not opposed and (worded or not has_others)
        return _THE_FACT if is_sure and record.document else _MAY_RESTATE

    def _both_ends(self, record: Record, mentions: Sequence[Mention], closeness: Closeness) -> Ruling | None:
        """Rules on another entity's record that names the subject and the value somewhere, such as a news item."""
        if closeness.contrasts:
            return None
        named = _few([mention for mention in mentions if mention.certainty > Certainty.OTHER])
        valued = _few(list(filter(self._means_value, self._values.in_record(record))))
        pairs = [(name, value.field) for name in named for value in valued if not name.overlaps(value)]
        last_role, last_text = record.fields[-1]
        if named and self._words_value(last_text):
            pairs += [(name, last_role) for name in named]
        worded = bool(pairs) and (closeness.near >= NEAR_RELATION or self._words_relation(record))
        for name, value_role in pairs:
            sure = name.certainty == Certainty.CERTAIN
            together = name.field == value_role or (sure and value_role == "object")
            if (sure and worded) or (together and not self._trivial):
                return _MAY_RESTATE
        return None


def _few(mentions: Sequence[Mention]) -> set[Mention]:
    """The first and last of each certainty in each field, which is all that pairing needs of a long text."""
    ends = ({(m.field, m.certainty): m for m in order}.values() for order in (mentions, reversed(mentions)))
    return {mention for end in ends for mention in end}
