"""One text, with the people in each of its sentences."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from itertools import takewhile
from typing import NamedTuple

import regex

from forgetdb.frozen.format1 import FUNCTION_WORDS
from forgetdb.prose.cues import Cues
from forgetdb.text import lexicon, persons
from forgetdb.text.given_names import Gender, is_nickname
from forgetdb.text.mentions import Mention, name_around
from forgetdb.text.namesakes import is_anothers_name, may_be_anothers
from forgetdb.text.persons import Person
from forgetdb.text.readings import Certainty

THEM = ""
"""The key of the person among the people of a text."""
_CALLED = regex.compile(r"(?:,| is| was| works as| \() ?(?:an?|the|our) ((?:[\p{L}-]+ ?){1,4})")
_CAPITALISED = regex.compile(r"\b\p{Lu}\p{Ll}+")


class Sentence(NamedTuple):
    text: str
    mentions: Sequence[Mention]
    """Of the person's name and its parts, also where those belong to someone else's name."""
    opens_paragraph: bool = False
    speaker: object = None
    """Whose turn or message it stands in, if anybody's."""
    is_their_turn: bool = False

    @property
    def in_full(self) -> list[Mention]:
        return [m for m in self.mentions if m.is_whole_name and m.certainty > Certainty.OTHER]


class Named(NamedTuple):
    """One place where someone is named."""

    start: int
    key: str
    gender: Gender | None


class Story:
    """The sentences of one text or record, with the people in each."""

    def __init__(self, sentences: Sequence[Sentence], names: Sequence[str]) -> None:
        """`names` are the person's, as the document writes them."""
        self.sentences, self.cues = sentences, list(_cues_of(sentences))
        self.given = {words[0] for name in names if len(words := _name_words(name)) > 1}
        self.nicknames = [self._nicknames_in(cues) for cues in self.cues]
        others = [list(self._other_names(place)) for place in range(len(sentences))]
        self.gender, self.gender_lead = self._find_gender(names, others)
        self.genders = {name.key: name.gender for each in others for name in each if name.gender}
        self._keys = {
            word: name.key for place, each in enumerate(others) for name in each for word in self._words_at(place, name)
        }
        self.people = [self._people_in(place, each) for place, each in enumerate(others)]
        self.counts = Counter(name.key for each in self.people for name in each)
        namesakes = [mention for each in sentences for mention in each.mentions if is_anothers_name(mention)]
        self.namesakes, self._shared = len(namesakes), {mention.pattern.folded for mention in namesakes}
        self._beside_the_name = {word for place in range(len(sentences)) for word in self._titles_in(place)}

    def _nicknames_in(self, cues: Cues) -> list[Person]:
        longer = [name for name in cues.names if len(_name_words(cues.text[name.start : name.end])) > 1]
        return [
            Person(*word.span(), None)
            for word in _CAPITALISED.finditer(cues.text)
            if any(is_nickname(word[0].lower(), given) for given in self.given)
            if not any(name.start <= word.start() < name.end for name in longer)
        ]

    def own(self, place: int) -> list[Mention]:
        return [m for m in self.sentences[place].mentions if m.certainty > Certainty.OTHER and not may_be_anothers(m)]

    def _own_spans(self, place: int) -> list[tuple[int, int]]:
        return [(m.start, m.end) for m in self.own(place)] + [(n.start, n.end) for n in self.nicknames[place]]

    def _other_names(self, place: int) -> Iterator[Named]:
        cues, own = self.cues[place], self._own_spans(place)
        for name in cues.names:
            words = _name_words(cues.text[name.start : name.end])
            is_theirs = any(name.start < end and start < name.end for start, end in own)
            if words and not is_theirs:
                yield Named(name.start, words[-1], name.gender)

    def _words_at(self, place: int, name: Named) -> list[str]:
        cues = self.cues[place]
        return next(_name_words(cues.text[each.start : each.end]) for each in cues.names if each.start == name.start)

    def _people_in(self, place: int, others: list[Named]) -> list[Named]:
        """Adds the person, and those who are named by one word of a name that stands in full elsewhere."""
        cues = self.cues[place]
        own = self._own_spans(place)
        taken = [*own, *((name.start, name.end) for name in cues.names)]
        bare = (
            w for w in _CAPITALISED.finditer(cues.text) if not any(start <= w.start() < end for start, end in taken)
        )
        unclear = (m for m in self.sentences[place].mentions if m.certainty > Certainty.OTHER and may_be_anothers(m))
        others = [*others, *(Named(mention.start, mention.written, None) for mention in unclear)]
        found = [name._replace(key=self._keys.get(name.key, name.key)) for name in others]
        found += [Named(word.start(), self._keys[key], None) for word in bare if (key := word[0].lower()) in self._keys]
        found = [name._replace(gender=name.gender or self.genders.get(name.key)) for name in found]
        return sorted([*found, *(Named(start, THEM, self.gender) for start, _ in own)], key=lambda name: name.start)

    def _find_gender(self, names: Sequence[str], others: Sequence[list[Named]]) -> tuple[Gender | None, float]:
        """Goes by the name and by the pronouns right after it, and says how clearly the one leads."""
        votes: Counter[Gender | None] = Counter({persons.gender_of_name(name): 2 for name in names})
        for place, cues in enumerate(self.cues):
            own = self.own(place)
            votes.update({persons.gender_of_name(name_around(m)): 1 for m in own if not m.is_whole_name})
            if own and not others[place]:
                after = [pronoun for pronoun in cues.pronouns if pronoun.start > own[0].start]
                after += self.cues[place + 1].pronouns if place + 1 < len(others) and not others[place + 1] else []
                votes.update(pronoun.gender for pronoun in after[:1])
        female, male = votes["female"], votes["male"]
        gender: Gender | None = "female" if female > male else "male" if male > female else None
        return gender, abs(female - male) / (female + male + 1)

    def _titles_in(self, place: int) -> Iterator[str]:
        """What the person is called beside the name: "the singer Ann Lee", "Ann Lee, a nurse", "Ann Lee is a vet"."""
        text = self.sentences[place].text
        for mention in self.own(place):
            before = [*text[: mention.start].lower().split()[-2:], *mention.written.lower().split()]
            yield from (word for word in before if persons.is_a_noun_for_people(word))
            if called := _CALLED.match(text, mention.end):
                yield from takewhile(lambda word: word not in FUNCTION_WORDS, called[1].lower().split())

    def fits(self, gender: Gender | None) -> bool:
        return None in (gender, self.gender) or gender == self.gender

    def fitting_pronouns(self, place: int) -> list[Person]:
        return [pronoun for pronoun in self.cues[place].pronouns if self.fits(pronoun.gender)]

    def descriptions(self, place: int) -> list[tuple[str, int]]:
        """The phrases such as "the patient" and "the 42-year-old", and a noun such as "Customer" that opens a note."""
        cues = self.cues[place]
        opening = {word: 0 for word in cues.words[:1] if not cues.names or cues.names[0].start}
        return [
            (word, start)
            for word, start in (cues.described | opening).items()
            if persons.is_a_noun_for_people(word) or word in self._beside_the_name or word.endswith("-year-old")
        ]

    def rivals_in(self, place: int) -> int:
        """Counts the others, by name or by noun, whom the person's pronoun would fit."""
        if place < 0:
            return 0
        named = sum(name.key != THEM and self.fits(name.gender) for name in self.people[place])
        return named + sum(self.fits(noun.gender) for noun in self.cues[place].nouns)

    def has_another_subject(self, place: int) -> bool:
        """Whether "he" or "she" follows someone else in the sentence, as in "The seller says that she is ill"."""
        cues = self.cues[place]
        if not (
            subjects := [p.start for p in self.fitting_pronouns(place) if cues.text[p.start : p.end] in ("he", "she")]
        ):
            return False
        before = [name for name in self.people[place] if name.start < subjects[0]]
        is_named = any(name.key != THEM and self.fits(name.gender) for name in before[:1])
        is_first = self.fitting_pronouns(place)[0].start == subjects[0]
        return is_first and (is_named or cues.words[0] == "the")

    def titles_fit(self, place: int) -> int:
        """Counts the titles before the short names that fit the person, less those that do not."""
        longer = (name_around(m) for m in self.own(place) if not m.is_whole_name and name_around(m) != m.written)
        return sum(1 if self.fits(gender) else -1 for gender in set(map(persons.gender_of_name, longer)) - {None})

    def shares_the_name(self, place: int) -> bool:
        """Whether each of the short names in the sentence is someone else's too."""
        return self._has_only_short_names_of(place, self._shared)

    def follows_a_namesake(self, place: int) -> bool:
        """Whether the sentence before names someone else who bears the short names in this one."""
        before = self.sentences[place - 1].mentions if place else ()
        return self._has_only_short_names_of(place, {m.pattern.folded for m in before if is_anothers_name(m)})

    def _has_only_short_names_of(self, place: int, words: set[str]) -> bool:
        short = {mention.pattern.folded for mention in self.own(place) if not mention.is_whole_name}
        return bool(short) and short <= words

    def is_described_as_before(self, place: int) -> bool:
        return any(word in self._beside_the_name for word, _ in self.descriptions(place))


def _name_words(name: str) -> list[str]:
    return [word for word in name.lower().replace(".", " ").split() if word not in lexicon.HONORIFICS]


def _cues_of(sentences: Iterable[Sentence]) -> Iterator[Cues]:
    """Reads each sentence. A quotation runs on into the next, but not into a new paragraph."""
    is_open = False
    for sentence in sentences:
        yield (cues := Cues(sentence.text, opens_quoted=is_open and not sentence.opens_paragraph))
        is_open = cues.is_quoted(len(sentence.text))
