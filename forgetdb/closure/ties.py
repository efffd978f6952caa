"""Which rows name the target, and how surely."""

import re
from collections import defaultdict
from collections.abc import Iterable
from typing import NamedTuple

from forgetdb.closure.identity import Identity
from forgetdb.closure.targets import Target
from forgetdb.closure.twins import are_distinct
from forgetdb.closure.view import View
from forgetdb.inputs import MAX_NAME
from forgetdb.names import lexicon
from forgetdb.names.context import Field
from forgetdb.names.kinship import varies_personal_name
from forgetdb.names.mentions import FIELDS, Grade, Matcher, Mention, strongest
from forgetdb.names.normalise import name_key
from forgetdb.names.patterns import Form, Pattern
from forgetdb.names.terms import mention_queries, word_terms
from forgetdb.names.tokens import tokenise
from forgetdb.names.values import answer_words
from forgetdb.names.wordings import described_kind, states_a_person, states_a_place
from forgetdb.reasons import Reason
from forgetdb.records import Row

_LOWER_CASE_WORD = re.compile(r"(?<!\S)[a-z]+(?![^\s,;])")


class Tie(NamedTuple):
    """One row's mentions of the target. Each is certain, doubtful or someone else's: none is merely respelled."""

    row: Row
    mentions: list[Mention]


class Ties:
    """Every row that uses one of the target's names, read in the light of what else is stored."""

    def __init__(self, view: View, target: Target, identity: Identity) -> None:
        self._view = view
        self.identity = identity
        self._kind = described_kind(row.relation for row in target.facts)
        self._ordinary_words = {
            word for row in identity.named if not row.object.islower() for word in _LOWER_CASE_WORD.findall(row.object)
        }
        self._longer_names = {
            row.subject
            for row, found in identity.named.items()
            if any(m.field == "subject" and m.reason is Reason.LONGER_NAME for m in found)
            and tokenise(row.subject)[0].unspaced
        }
        self._namesakes = _namesakes(view, target, identity)
        self._doubts = {reason: Matcher.of(names, partial=False) for reason, names in identity.doubtful.items()}
        doubtful = [name for names in identity.doubtful.values() for name in names]
        shared = word_terms(*identity.shared_words)
        queries = mention_queries(identity.names[len(target.names) :], shared=shared) | mention_queries(
            doubtful, partial=False
        )
        further = view.rows.with_terms(queries) + view.rows.with_objects(identity.names)
        self._rows = sorted({*target.facts, *target.rows, *identity.named, *further}, key=lambda row: row.id)

    def found(self) -> list[Tie]:
        ties = [Tie(row, self._mentions(row)) for row in self._rows]
        texts = {getattr(row, m.field) for row, mentions in ties for m in mentions if m.field != "relation"}
        others = self.names_of_others(text for text in texts if len(text) <= MAX_NAME)
        return [
            Tie(row, [_in_others_name(m) if getattr(row, m.field) in others else m for m in mentions])
            for row, mentions in ties
        ]

    def names_of_others(self, texts: Iterable[str]) -> set[str]:
        """The texts that are declared names of an entity which also has a name of its own, unlike the target's."""
        own = set(map(name_key, self.identity.names))
        return {
            text
            for text, referent in self._view.names.referents("entity", texts).items()
            if referent.declared
            and not referent.claimants
            and name_key(text) not in own
            and not all(self.identity.surely_in(name) for name in referent.names)
        }

    def _mentions(self, row: Row) -> list[Mention]:
        found = [
            self._settled(mention)
            for mention in self.identity.matcher.in_row(row.triplet)
            if self._telling(mention) and not self._elsewhere(mention, row)
        ]
        if twin := strongest(
            m for m in self.identity.twins.in_text(row.subject, "subject") if m.whole and m.grade == Grade.CERTAIN
        ):
            return [twin._replace(reason=Reason.TWIN), *found]
        for reason, matcher in self._doubts.items():
            found += [
                mention._replace(grade=Grade.DOUBTFUL, reason=reason)
                for mention in matcher.in_row(row.triplet)
                if _worth_a_look(mention, row)
            ]
        # A doubtful name that spans a whole field outweighs the target's name within it: "Dr Okonjo".
        shared = {m.field for m in found if m.whole and m.reason is Reason.AMBIGUOUS_NAME}
        found = [m for m in found if m.field not in shared or m.reason is Reason.AMBIGUOUS_NAME]
        others = {m.pattern for m in found if m.field == "subject" and m.grade == Grade.OTHER}
        for field, text in zip(FIELDS, row.triplet, strict=True):
            found = self._reconsidered(found, field, text, others)
        return found

    def _reconsidered(self, found: list[Mention], field: Field, text: str, others: set[Pattern]) -> list[Mention]:
        """Two second thoughts on one field's mentions.

        "Clinton" in Hillary Clinton's own row, or 田中一 in a sentence about a stored 田中一郎, is in doubt. So is a
        surname after another given name, if that given name only varies the target's.
        """
        grades = {mention.grade for mention in found if mention.field == field}
        in_longer = Grade.CERTAIN in grades and any(name in text for name in self._longer_names)
        varied = Grade.OTHER in grades and any(varies_personal_name(name, text) for name in self.identity.names)

        def again(mention: Mention) -> Mention:
            if mention.grade == Grade.CERTAIN and not mention.whole and (in_longer or mention.pattern in others):
                return mention._replace(grade=Grade.DOUBTFUL, reason=Reason.UNCLEAR_NAME)
            if mention.grade == Grade.OTHER and varied:
                return mention._replace(grade=Grade.DOUBTFUL, reason=Reason.PARTIAL_NAME)
            return mention

        return [again(mention) if mention.field == field else mention for mention in found]

    def in_label(self, source: str) -> Grade:
        """How surely a source label names the target."""
        grades = [self._settled(m).grade for m in self.identity.matcher.in_text(source, "source") if self._telling(m)]
        doubts = [m for matcher in self._doubts.values() for m in matcher.in_text(source, "source")]
        return max([Grade.OTHER, *grades, *(Grade.DOUBTFUL for m in doubts if m.grade >= Grade.RESPELLED)])

    def _telling(self, mention: Mention) -> bool:
        """One word of a name points to it only if the name is a person's, and the word is not an ordinary one."""
        pattern = mention.pattern
        if pattern.form < Form.SURNAME:
            return True
        as_subject = mention.whole and mention.field == "subject"
        if pattern.form == Form.GIVEN:
            fits = self._kind == "person" or (self._kind == "firm" and mention.whole)
        else:
            fits = self._kind == "person" or (self._kind == "unknown" and mention.field != "relation")
        return fits and (as_subject or pattern.folded not in self._ordinary_words)

    def _elsewhere(self, mention: Mention, row: Row) -> bool:
        """Whether a part of the name is, here, a place, a word of a title, or the name of another stored entity."""
        if mention.pattern.form < Form.SHORTENED:
            return False
        text = getattr(row, mention.field)
        if len(text) <= MAX_NAME and name_key(text) in self._namesakes:
            return True
        if mention.grade == Grade.OTHER or mention.end - mention.start > 1:
            return False
        if mention.field == "relation":
            return self._kind != "person" or mention.end < len(tokenise(text))
        if mention.field == "object" and states_a_place(row.relation):
            return True
        if mention.field == "object" and mention.whole and mention.pattern.form == Form.GIVEN:
            return not states_a_person(row.relation)
        # Not knowing that the target is a person, a word of a title is too little; one in a sentence is enough.
        return self._kind != "person" and not mention.whole and _is_heading(text)

    def _settled(self, mention: Mention) -> Mention:
        if mention.grade != Grade.RESPELLED:
            return mention
        if self.identity.spellings_contested:
            return mention._replace(grade=Grade.DOUBTFUL, reason=Reason.SIMILAR_SPELLING)
        return mention._replace(grade=Grade.CERTAIN)


def _namesakes(view: View, target: Target, identity: Identity) -> set[str]:
    """Stored subjects that bear part of the name, and whose own facts show them to be something else."""
    profiles: dict[str, list[Row]] = defaultdict(list)
    for row, mentions in identity.named.items():
        best = strongest(mention for mention in mentions if mention.field == "subject")
        if best and best.whole and best.reason is Reason.PARTIAL_NAME:
            profiles[name_key(row.subject)].append(row)
    # "Annie (film)" is so called to tell it from whatever is stored as "Annie".
    works = {
        name_key(name.partition("(")[0])
        for name in target.names
        if lexicon.WORKS & set(answer_words(name.partition("(")[2]))
    }
    return {name for name, rows in profiles.items() if name in works or are_distinct(view, target.facts, rows)}


def _is_heading(text: str) -> bool:
    words = [
        token for token in tokenise(text[:MAX_NAME]) if token.is_word and token.folded not in lexicon.FUNCTION_WORDS
    ]
    return len(words) > 1 and all(word.capitalised and word.folded not in lexicon.TITLES for word in words)


def _worth_a_look(mention: Mention, row: Row) -> bool:
    if mention.whole:
        return mention.field == "subject" or name_key(getattr(row, mention.field)) not in lexicon.COMMON_WORDS
    return mention.grade >= Grade.RESPELLED


def _in_others_name(mention: Mention) -> Mention:
    if mention.grade == Grade.CERTAIN:
        return mention._replace(grade=Grade.DOUBTFUL, reason=Reason.LONGER_NAME)
    if mention.reason in (Reason.LONGER_NAME, Reason.UNCLEAR_NAME, Reason.PARTIAL_NAME):
        return mention._replace(grade=Grade.OTHER, reason=Reason.OTHER_NAME)
    return mention
