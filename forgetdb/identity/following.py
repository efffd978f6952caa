"""Follows a person through a document: from the full name to a part of it, and on to pronouns and descriptions."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

from forgetdb.data.reasons import Reason
from forgetdb.data.records import TextRecord
from forgetdb.frozen.format1 import word_terms
from forgetdb.support.thresholds import DESCRIPTION_REACH, MAINLY_ABOUT_SENTENCES, PRONOUN_REACH, SURE_PRONOUN_REACH
from forgetdb.text import persons
from forgetdb.text.given_names import Gender
from forgetdb.text.lexicon import HONORIFICS
from forgetdb.text.mentions import Matcher, Mention, is_inside, name_around
from forgetdb.text.name_variants import looks_personal, names_fit
from forgetdb.text.persons import Person
from forgetdb.text.readings import Certainty

Named = dict[int, list[Mention]]
"""By the place of the sentence."""


class Reference(NamedTuple):
    is_sure: bool
    reason: Reason


def with_short_names(sentences: Sequence[TextRecord], in_full: Named, short_names: Matcher, *, is_sure: bool) -> Named:
    """The parts of the name. One that someone else in the document bears too goes with whoever was last named."""
    found: Named = {}
    others: Named = {}
    full_names = {mention.written for mentions in in_full.values() for mention in mentions}
    for place, sentence in enumerate(sentences):
        mentions = short_names.in_record(sentence)
        ours = [*in_full.get(place, ()), *(m for m in mentions if m.certainty > Certainty.OTHER)]
        if outermost := [_varied(m, full_names) for m in mentions if not is_inside(m, ours)]:
            found[place] = outermost
            others[place] = [m for m in outermost if m.certainty == Certainty.OTHER and _is_another_person(m)]
    borne = {place: {mention.pattern.folded for mention in each} for place, each in others.items()}
    shared = set().union(*borne.values())
    theirs_for_now: set[str] = set()
    leads = len(in_full) > sum(map(bool, borne.values()))
    # An article that opens with one bearer and keeps to the bare name means that one, until another leads a sentence.
    bare = {place for place, each in found.items() if any(m.certainty > Certainty.OTHER for m in each)}
    opens = bool(in_full) and min(in_full) <= 1 and min(in_full) < min((p for p in borne if borne[p]), default=0)
    is_main = opens and len(bare | in_full.keys()) >= MAINLY_ABOUT_SENTENCES - 1
    for place in sorted({*found, *in_full}):
        takes_over = not is_main or any(sentences[place].text.startswith(name_around(m)) for m in others.get(place, ()))
        theirs_for_now = (set() if place in in_full else theirs_for_now) | (
            borne.get(place, set()) if takes_over else set()
        )
        for number, mention in enumerate(found.get(place, ())):
            word = mention.pattern.folded
            if mention.certainty == Certainty.OTHER or mention.reason is Reason.LONGER_NAME:
                continue
            if not in_full:
                certainty = Certainty.OTHER if word in shared else Certainty.DOUBTFUL
            else:
                is_ours = word not in shared or ((leads or is_main) and word not in theirs_for_now)
                is_ours &= not mention.text.startswith(" family", mention.end)
                certainty = Certainty.CERTAIN if is_sure and is_ours else Certainty.DOUBTFUL
            reason = Reason.SHORT_NAME if certainty == Certainty.CERTAIN else mention.reason
            found[place][number] = mention._replace(certainty=certainty, reason=reason)
    return found


def _varied(mention: Mention, full_names: set[str]) -> Mention:
    """Ann Marie Lee may well be the Ann Lee, or the Dr Lee, of the same document."""
    longer = name_around(mention) if mention.certainty == Certainty.OTHER else ""
    if longer and any(names_fit(name, longer) or len(word_terms(name) - HONORIFICS) == 1 for name in full_names):
        return mention._replace(certainty=Certainty.DOUBTFUL, reason=Reason.LONGER_NAME)
    return mention


def _is_another_person(mention: Mention) -> bool:
    overlapping = (p for p in persons.names_in(mention.text) if p.start < mention.end and mention.start < p.end)
    is_unspaced = not mention.written.isascii() and mention.written.lower() == mention.written.upper()
    return looks_personal(name_around(mention)) and (is_unspaced or any(overlapping))


class _Cast:
    """Who else a document speaks of."""

    def __init__(self, sentences: Sequence[TextRecord], named: Named) -> None:
        self._sentences, self._named = sentences, named
        self._names = [self._others(place, persons.names_in(sentence.text)) for place, sentence in enumerate(sentences)]
        self._surnames = {
            sentence.text[person.start : person.end].split()[-1]: person.gender
            for sentence, names in zip(sentences, self._names, strict=True)
            for person in names
            if person.gender
        }

    def _others(self, place: int, found: Iterator[Person]) -> list[Person]:
        own = self._named.get(place, ())
        return [p for p in found if not any(p.start < mention.end and mention.start < p.end for mention in own)]

    def rivals(self, place: int, gender: Gender | None) -> list[int]:
        """Where the sentence speaks of someone else whom the person's pronoun would fit."""
        text = self._sentences[place].text
        words = (word.strip(",.;:'\"") for word in text.replace("'s", "").replace("’s", "").split())
        by_surname = (
            Person(start := text.find(w), start + len(w), self._surnames[w]) for w in words if w in self._surnames
        )
        found = (*self._names[place], *self._others(place, by_surname), *persons.nouns_in(text))
        return [person.start for person in found if None in (gender, person.gender) or gender == person.gender]


def _gender(sentences: Sequence[TextRecord], named: Named, cast: _Cast) -> Gender | None:
    """By the name, unless the pronouns right after it say otherwise."""
    votes: Counter[Gender] = Counter()
    for place in (place for place in named if not cast.rivals(place, None)):
        following = (p for sentence in sentences[place : place + 2] for p in persons.pronouns_in(sentence.text))
        votes.update(pronoun.gender for pronoun in list(following)[:1] if pronoun.gender)
    names = {name_around(mention) for mentions in named.values() for mention in mentions}
    by_name = {gender for name in names if len(word_terms(name)) > 1 and (gender := persons.gender_of_name(name))}
    votes.update(dict.fromkeys(by_name, 2))
    ranked = votes.most_common()
    return ranked[0][0] if len(ranked) == 1 or (ranked and ranked[0][1] > ranked[1][1]) else None


def references(sentences: Sequence[TextRecord], named: Named) -> dict[int, Reference]:
    """The sentences that speak of the person without a name. `named` holds the certain mentions."""
    if not persons.may_be_english(" ".join(sentence.text for sentence in sentences)):
        return _what_follows(sentences, named)
    cast = _Cast(sentences, named)
    gender, found = _gender(sentences, named, cast), dict[int, Reference]()
    since_sure = since_any = len(sentences) + PRONOUN_REACH
    contested = anyone_else = False
    # In a text about one person, others come and go, and the pronoun stays with that one.
    is_main = min(named) < MAINLY_ABOUT_SENTENCES <= len(named)
    for place, sentence in enumerate(sentences):
        since_sure, since_any = since_sure + 1, since_any + 1
        rivals, pronouns = cast.rivals(place, gender), persons.pronouns_in(sentence.text)
        fitting = [pronoun.start for pronoun in pronouns if gender in (None, pronoun.gender)]
        first = min(
            (mention.start for mention in named.get(place, ())), default=min(fitting, default=len(sentence.text))
        )
        if place in named:
            since_sure, since_any, contested, anyone_else = 0, 0, False, False
        elif fitting and (since_any <= PRONOUN_REACH or is_main):
            is_sure = bool(gender) and since_sure <= SURE_PRONOUN_REACH * (1 + is_main) and not contested
            # Nobody says "she" of herself, so in a quotation it may as well be the speaker's word for another.
            is_sure &= all(rival > first for rival in rivals) and not persons.is_quoted(sentence.text, first)
            found[place] = Reference(is_sure, Reason.PRONOUN)
            since_sure, since_any = 0 if is_sure else since_sure, 0
        elif pronouns and since_sure == 1 and not anyone_else and not cast.rivals(place, None):
            found[place] = Reference(False, Reason.PRONOUN)  # a name is weak evidence of its bearer's pronoun
        elif since_any <= DESCRIPTION_REACH and persons.describes_someone(sentence.text):
            found[place], since_any = Reference(False, Reason.DESCRIPTION), 0
        contested |= any(rival < first or not is_main for rival in rivals)
        contested |= persons.is_quoted(sentence.text, len(sentence.text))
        anyone_else |= bool(cast.rivals(place, None))
    return found


def _what_follows(sentences: Sequence[TextRecord], named: Mapping[int, object]) -> dict[int, Reference]:
    """The rest of the paragraph, up to the next person's name."""
    found, follows = dict[int, Reference](), False
    for place, sentence in enumerate(sentences):
        if place not in named and follows:
            follows = not any(person.start == 0 and person.gender for person in persons.names_in(sentence.text))
            found |= {place: Reference(False, Reason.DESCRIPTION)} if follows else {}
        follows = (follows or place in named) and sentence.after.count("\n") < 2
    return found


def quotations(sentences: Sequence[TextRecord], named: Named) -> Iterator[tuple[int, bool]]:
    """Speech in or beside a sentence with the name. Its "I" is surely theirs if that sentence introduces it."""
    start, depth = 0, 0
    for place, sentence in enumerate(sentences):
        text = sentence.text
        depth = (depth + len(persons.QUOTE.findall(text))) % 2
        if depth and "\n" not in sentence.after and place + 1 < len(sentences):
            continue
        span, start, depth = range(start, place + 1), place + 1, 0
        opening, closing = sentences[span[0]].text, text
        introduces = any(not persons.QUOTE.search(opening, 0, m.start) for m in named.get(span[0], ()))
        closes = any(not persons.QUOTE.search(closing, m.end) for m in named.get(span[-1], ()))
        if len(span) > 1 and any(each in named for each in span):
            yield from (
                (each, (introduces or closes) and persons.speaks_of_self(sentences[each].text)) for each in span
            )
        elif persons.QUOTE.match(opening) and any(each in named for each in range(span[0] - 2, span[0])):
            yield from ((each, False) for each in span)
