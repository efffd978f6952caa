"""Forgetting one fact: the rows that restate it go, and the entity's other facts stay."""

from collections.abc import Iterator, Sequence

from forgetdb.closure.plans import Decision, Item
from forgetdb.closure.targets import Target
from forgetdb.closure.ties import Ties
from forgetdb.closure.view import View
from forgetdb.names import lexicon, wordings
from forgetdb.names.mentions import Grade, Matcher, Mention, strongest
from forgetdb.names.normalise import key_text, name_key
from forgetdb.names.values import answer_key, answer_words, is_trivial, quantities_in, value_keys
from forgetdb.reasons import Reason
from forgetdb.records import FAINT_RELATION, NEAR_RELATION, Row

# Cosines between relations. Below the first, an equal value is more likely chance than restatement.
# Above the second, even a value like 41 or "yes" is taken for the same fact.
_RELATED = 0.25
_SYNONYMOUS = 0.75
_BRIEF_VALUE = 3

Judgement = tuple[Decision, Reason]
_THE_FACT: Judgement = ("delete", Reason.THE_FACT)
_UNRELATED: Judgement = ("keep", Reason.UNRELATED)
_MAY_RESTATE: Judgement = ("review", Reason.MAY_RESTATE)


class FactJudge:
    def __init__(self, view: View, target: Target, ties: Ties, *, erased_before: bool) -> None:
        self._target = target
        self._ties = ties.found()
        self._values = frozenset[str]().union(*map(value_keys, target.values))
        self._answers = set(map(answer_key, target.values))
        self._trivial = all(map(is_trivial, target.values))
        self._brief = any(len(value) <= _BRIEF_VALUE for value in target.values)
        self._of_person = wordings.described_kind(row.relation for row in target.facts) == "person"
        self._value_matcher = Matcher.of(target.values, partial=False)
        self._wordings = set(map(name_key, target.wordings))
        self._content = set(map(wordings.content_words, target.wordings))
        # With nothing stored under this wording, the user may mean what a lookup of it answers with.
        self._wording_unknown = not (target.values or erased_before)
        self._nearness = view.relation_cosines(target.wordings, list({row.relation for row, _ in self._ties}))
        same = [row for row, _ in self._ties if self._is_value(row.object)]
        self._stating = {row.id for row in target.rows}
        others = {row.relation for row in set(same).intersection(target.facts) if row.id not in self._stating}
        self._apart = view.kept_apart(target.wordings, sorted(others))
        cosines = view.cosines(target.keys, [key_text(row.subject, row.relation) for row in same])
        self._in_radius = {row.id for row, cosine in zip(same, cosines, strict=True) if cosine >= target.request.radius}

    def judge(self) -> Iterator[tuple[Decision, Item]]:
        for row, mentions in self._ties:
            if judgement := _THE_FACT if row.id in self._stating else self._judge(row, mentions):
                yield judgement[0], Item.of(row, judgement[1])

    def _is_value(self, text: str) -> bool:
        return bool(value_keys(text) & self._values)

    def _near(self, row: Row) -> float:
        return -1.0 if self._contrasts(row) else self._nearness[row.relation]

    def _contrasts(self, row: Row) -> bool:
        return any(wordings.contrast(wording, row.relation) for wording in self._target.wordings)

    def _judge(self, row: Row, mentions: Sequence[Mention]) -> Judgement | None:
        subject = strongest(mention for mention in mentions if mention.field == "subject")
        if subject and subject.grade == Grade.CERTAIN and subject.whole:
            return self._own(row)
        if subject and self._is_value(row.object):
            return self._decoy(row, subject)
        pointer = strongest(mention for mention in mentions if mention.field == "object")
        if pointer and pointer.grade > Grade.OTHER and self._is_value(row.subject):
            return self._inverse(row, pointer)
        return self._both_ends(row, mentions)

    def _own(self, row: Row) -> Judgement | None:
        near = self._near(row)
        if self._is_value(row.object):
            if self._contrasts(row) or (self._trivial and near < FAINT_RELATION):
                return _UNRELATED
            restates = (
                near >= _SYNONYMOUS
                if self._trivial
                else near >= NEAR_RELATION or (near >= _RELATED and row.id in self._in_radius)
            )
            # A capital that is also the largest city is two facts, if elsewhere the two differ.
            return ("delete", Reason.SAME_VALUE) if restates and row.relation not in self._apart else _MAY_RESTATE
        if self._target.request.object is None and name_key(row.relation) in self._wordings:
            return _THE_FACT
        if self._holds_value(row):
            return _MAY_RESTATE
        reworded = (
            self._target.request.object is None
            and wordings.content_words(row.relation) in self._content
            and not self._contrasts(row)
        )
        served = near >= FAINT_RELATION and (self._wording_unknown or answer_key(row.object) in self._answers)
        synonym = self._target.request.object is None and near >= _SYNONYMOUS
        return ("review", Reason.NEAR_RELATION) if reworded or served or synonym or self._is_part(row) else None

    def _is_part(self, row: Row) -> bool:
        """Whether a lookup would answer with a shorter form of the value: Acme, for Acme Corp."""
        if self._near(row) < FAINT_RELATION or is_trivial(row.object):
            return False
        return any(set(answer_words(row.object)) < set(answer_words(value)) for value in self._target.values)

    def _holds_value(self, row: Row) -> bool:
        """Whether one of the entity's other facts has the value inside a longer text."""
        if self._contrasts(row) or (
            self._trivial and self._near(row) < NEAR_RELATION and not self._words_relation(row)
        ):
            return False
        # Inside a longer name, as Russia is in United Russia, the value needs a near relation to mean itself.
        in_names = self._near(row) >= NEAR_RELATION
        return bool(quantities_in(row.object) & self._values) or any(
            in_names or self._means_value(mention)
            for mention in self._value_matcher.in_row(row.triplet)
            if mention.field != "subject" and mention.grade > Grade.OTHER
        )

    def _means_value(self, mention: Mention) -> bool:
        return mention.grade >= Grade.RESPELLED or (mention.reason is Reason.UNCLEAR_NAME and not self._brief)

    def _words_relation(self, row: Row) -> bool:
        """Whether the row's text uses a word of the forgotten relation, or takes its side: "born" for "birth"."""
        text = f"{row.relation} {row.object}"
        own_sides = set().union(*map(wordings.sides, self._target.wordings))
        return bool(own_sides & wordings.sides(text)) or any(
            words <= set(answer_words(text)) for words in self._content
        )

    def _decoy(self, row: Row, subject: Mention) -> Judgement:
        """Government of Norway / Seat / Oslo, for Norway / Capital / Oslo."""
        if subject.grade == Grade.OTHER:
            return "keep", Reason.OTHER_NAME
        telling = self._near(row) >= NEAR_RELATION or (row.id in self._in_radius and not self._trivial)
        if self._contrasts(row) or not (telling or (subject.grade == Grade.CERTAIN and not self._trivial)):
            return _UNRELATED
        if subject.grade == Grade.DOUBTFUL:
            return "review", subject.reason
        # Ann's mother may well have been born where Ann was.
        relative = set(answer_words(row.subject)) & lexicon.RELATIVES or (
            self._of_person and name_key(row.relation) in self._wordings
        )
        return _MAY_RESTATE if relative or self._trivial else ("delete", Reason.DECOY)

    def _inverse(self, row: Row, pointer: Mention) -> Judgement:
        """Oslo / Capital Of / Norway."""
        if self._near(row) < NEAR_RELATION:
            qualified = any(map(wordings.is_qualified, (row.relation, self._target.request.relation or "")))
            return _UNRELATED if qualified or self._contrasts(row) else _MAY_RESTATE
        # "Ann follows Bo" and "Bo follows Ann" are two facts; "Ann is married to Bo" and its reverse are one.
        mirrored = name_key(row.relation) in self._wordings and not wordings.is_symmetric(row.relation)
        if mirrored and pointer.grade < Grade.CERTAIN:
            return _UNRELATED
        certain = pointer.grade == Grade.CERTAIN and pointer.whole and not mirrored
        return ("delete", Reason.INVERSE) if certain else _MAY_RESTATE

    def _both_ends(self, row: Row, mentions: Sequence[Mention]) -> Judgement | None:
        """Another entity's row that names the subject and the value somewhere, such as a news item."""
        named = [mention for mention in mentions if mention.grade > Grade.OTHER]
        valued = list(filter(self._means_value, self._value_matcher.in_row(row.triplet)))
        pairs = [(name, value.field) for name in _few(named) for value in _few(valued) if not name.overlaps(value)]
        if quantities_in(row.object) & self._values:
            pairs += [(name, "object") for name in named]
        if self._contrasts(row):
            return None
        worded = self._near(row) >= NEAR_RELATION or self._words_relation(row)
        for name, field in pairs:
            sure = name.grade == Grade.CERTAIN
            if (sure and worded) or (not self._trivial and (name.field == field or (sure and field == "object"))):
                return _MAY_RESTATE
        return None


def _few(mentions: Sequence[Mention]) -> set[Mention]:
    """The first and last of each grade in each field, which is all that pairing needs of a long text."""
    ends = ({(m.field, m.grade): m for m in order}.values() for order in (mentions, reversed(mentions)))
    return {mention for end in ends for mention in end}
