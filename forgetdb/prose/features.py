"""Counts what speaks for and against each sentence being about the person. The model weighs the counts."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from itertools import takewhile
from typing import NamedTuple

import regex

from forgetdb.data.reasons import Reason
from forgetdb.frozen.format1 import FUNCTION_WORDS
from forgetdb.prose.cues import Cues
from forgetdb.text import lexicon, persons
from forgetdb.text.given_names import Gender, is_nickname, occupations
from forgetdb.text.mentions import Mention, name_around
from forgetdb.text.name_variants import looks_personal
from forgetdb.text.persons import Person
from forgetdb.text.readings import Certainty
from forgetdb.text.sentences import ends_a_sentence

Features = dict[str, float]
_FAR = 30
"""Stands for "never" among distances, and none is counted further."""
_THEM = ""
"""The key of the person among the people of a text."""
_FADING = 0.7
"""How much of a person's prominence is left after each sentence."""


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


class _Named(NamedTuple):
    """One place where someone is named."""

    start: int
    key: str
    gender: Gender | None


class Story:
    """The sentences of one text or record, with the people in each."""

    def __init__(self, sentences: Sequence[Sentence], names: Sequence[str]) -> None:
        """`names` are the person's, as the document writes them."""
        self.sentences, self.cues = sentences, list(_cues_of(sentences))
        self._given = {words[0] for name in names if len(words := _name_words(name)) > 1}
        self.nicknames = [self._nicknames_in(cues) for cues in self.cues]
        others = [list(self._other_names(place)) for place in range(len(sentences))]
        self.gender, self._gender_lead = self._find_gender(names, others)
        self._genders = {name.key: name.gender for each in others for name in each if name.gender}
        self._keys = {
            word: name.key for place, each in enumerate(others) for name in each for word in self._words_at(place, name)
        }
        self._people = [self._people_in(place, each) for place, each in enumerate(others)]
        self._counts = Counter(name.key for each in self._people for name in each)
        namesakes = [mention for each in sentences for mention in each.mentions if is_anothers_name(mention)]
        self._namesakes, self._shared = len(namesakes), {mention.pattern.folded for mention in namesakes}
        self._beside_the_name = {word for place in range(len(sentences)) for word in self._titles_in(place)}

    def _nicknames_in(self, cues: Cues) -> list[Person]:
        longer = [name for name in cues.names if len(_name_words(cues.text[name.start : name.end])) > 1]
        return [
            Person(*word.span(), None)
            for word in _CAPITALISED.finditer(cues.text)
            if any(is_nickname(word[0].lower(), given) for given in self._given)
            if not any(name.start <= word.start() < name.end for name in longer)
        ]

    def _own(self, place: int) -> list[Mention]:
        return [m for m in self.sentences[place].mentions if m.certainty > Certainty.OTHER and not may_be_anothers(m)]

    def _own_spans(self, place: int) -> list[tuple[int, int]]:
        return [(m.start, m.end) for m in self._own(place)] + [(n.start, n.end) for n in self.nicknames[place]]

    def _other_names(self, place: int) -> Iterator[_Named]:
        cues, own = self.cues[place], self._own_spans(place)
        for name in cues.names:
            words = _name_words(cues.text[name.start : name.end])
            is_theirs = any(name.start < end and start < name.end for start, end in own)
            if words and not is_theirs:
                yield _Named(name.start, words[-1], name.gender)

    def _words_at(self, place: int, name: _Named) -> list[str]:
        cues = self.cues[place]
        return next(_name_words(cues.text[each.start : each.end]) for each in cues.names if each.start == name.start)

    def _people_in(self, place: int, others: list[_Named]) -> list[_Named]:
        """Adds the person, and those who are named by one word of a name that stands in full elsewhere."""
        cues = self.cues[place]
        own = self._own_spans(place)
        taken = [*own, *((name.start, name.end) for name in cues.names)]
        bare = (
            w for w in _CAPITALISED.finditer(cues.text) if not any(start <= w.start() < end for start, end in taken)
        )
        unclear = (m for m in self.sentences[place].mentions if m.certainty > Certainty.OTHER and may_be_anothers(m))
        others = [*others, *(_Named(mention.start, mention.written, None) for mention in unclear)]
        found = [name._replace(key=self._keys.get(name.key, name.key)) for name in others]
        found += [
            _Named(word.start(), self._keys[key], None) for word in bare if (key := word[0].lower()) in self._keys
        ]
        found = [name._replace(gender=name.gender or self._genders.get(name.key)) for name in found]
        return sorted([*found, *(_Named(start, _THEM, self.gender) for start, _ in own)], key=lambda name: name.start)

    def _find_gender(self, names: Sequence[str], others: Sequence[list[_Named]]) -> tuple[Gender | None, float]:
        """Goes by the name and by the pronouns right after it, and says how clearly the one leads."""
        votes: Counter[Gender | None] = Counter({persons.gender_of_name(name): 2 for name in names})
        for place, cues in enumerate(self.cues):
            own = self._own(place)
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
        for mention in self._own(place):
            before = [*text[: mention.start].lower().split()[-2:], *mention.written.lower().split()]
            yield from (word for word in before if persons.is_a_noun_for_people(word))
            if called := _CALLED.match(text, mention.end):
                yield from takewhile(lambda word: word not in FUNCTION_WORDS, called[1].lower().split())

    def _fits(self, gender: Gender | None) -> bool:
        return None in (gender, self.gender) or gender == self.gender

    def fitting_pronouns(self, place: int) -> list[Person]:
        return [pronoun for pronoun in self.cues[place].pronouns if self._fits(pronoun.gender)]

    def descriptions(self, place: int) -> list[tuple[str, int]]:
        """The phrases such as "the patient" and "the 42-year-old", and a noun such as "Customer" that opens a note."""
        cues = self.cues[place]
        opening = {word: 0 for word in cues.words[:1] if not cues.names or cues.names[0].start}
        return [
            (word, start)
            for word, start in (cues.described | opening).items()
            if persons.is_a_noun_for_people(word) or word in self._beside_the_name or word.endswith("-year-old")
        ]

    def shares_the_name(self, place: int) -> bool:
        """Whether each of the short names in the sentence is someone else's too."""
        short = {mention.pattern.folded for mention in self._own(place) if not mention.is_whole_name}
        return bool(short) and short <= self._shared

    def is_described_as_before(self, place: int) -> bool:
        return any(word in self._beside_the_name for word, _ in self.descriptions(place))

    def features(self) -> list[Features]:
        whole = self._of_the_text()
        speech = self._of_speech()
        return [
            {**whole, **self._of_names(place), **self._of_pronouns(place), **before, **speech[place]}
            for place, before in enumerate(self._of_what_came_before())
        ]

    def _of_the_text(self) -> Features:
        own = self._counts[_THEM]
        others = {key: count for key, count in self._counts.items() if key != _THEM}
        rivals = [count for key, count in others.items() if self._fits(self._genders.get(key))]
        in_full = sum(bool(sentence.in_full) for sentence in self.sentences)
        pronouns = [pronoun for cues in self.cues for pronoun in cues.pronouns]
        named = [place for place, people in enumerate(self._people) if any(name.key == _THEM for name in people)]
        return {
            "sentences": min(len(self.sentences), 2 * _FAR),
            "times_named": min(own, _FAR),
            "share_of_names": own / max(self._counts.total(), 1),
            "lead_over_others": own / (own + max(others.values(), default=0) + 1),
            "lead_over_rivals": own / (own + max(rivals, default=0) + 1),
            "first_named": min([*named, _FAR]),
            "gender_lead": self._gender_lead,
            "share_of_pronouns": sum(self._fits(pronoun.gender) for pronoun in pronouns) / (len(pronouns) + 1),
            "namesakes_in_all": min(self._namesakes, _FAR),
            "lead_over_namesakes": in_full / (in_full + self._namesakes + 0.1),
            "has_turns": any(sentence.is_their_turn for sentence in self.sentences),
        }

    def _of_names(self, place: int) -> Features:
        sentence, cues, people = self.sentences[place], self.cues[place], self._people[place]
        short = [mention for mention in self._own(place) if not mention.is_whole_name]
        titles = {persons.gender_of_name(name_around(m)) for m in short if name_around(m) != m.written} - {None}
        described = self.descriptions(place)
        return {
            "words": min(len(cues.words), 2 * _FAR),
            "is_a_sentence": ends_a_sentence(sentence.text),
            "opens_paragraph": sentence.opens_paragraph,
            "unclear_full_name": len(sentence.in_full),
            "short_names": len(short),
            "given_name": any(mention.written.lower() in self._given for mention in short),
            "short_name_is_shared": self.shares_the_name(place),
            "short_name_after_the": any(sentence.text[: m.start].lower().endswith("the ") for m in short),
            "first_short_name": min([_FAR, *(cues.words_before(mention.start) for mention in short)]),
            "title_fits": sum(1 if self._fits(gender) else -1 for gender in titles),
            "nicknames": len(self.nicknames[place]),
            "namesakes": sum(mention.certainty == Certainty.OTHER for mention in sentence.mentions),
            "other_names": sum(name.key != _THEM for name in people),
            "first_other_name": min([_FAR, *(cues.words_before(name.start) for name in people if name.key != _THEM)]),
            "nouns": len(cues.nouns),
            "first_description": min([_FAR, *(cues.words_before(start) for _, start in described)]),
            "described_as_before": self.is_described_as_before(place),
            "description_is_a_role": any(word in lexicon.ROLES for word, _ in described),
            "description_is_a_job": any(word in occupations() for word, _ in described),
            "opens_with_they": cues.words[:1] in (["they"], ["their"]),
            "opens_with_a_small_word": bool(cues.words) and cues.words[0] in _SMALL_WORDS,
            "opens_with_a_verb": bool(_OPENING_VERB.match(cues.text)),
            "we": sum(word in ("we", "our", "us") for word in cues.words),
            "they": sum(word in ("they", "their", "them") for word in cues.words),
        }

    def _of_pronouns(self, place: int) -> Features:
        cues, fitting = self.cues[place], self.fitting_pronouns(place)
        start = fitting[0].start if fitting else len(cues.text)
        written = cues.text[start : fitting[0].end].lower() if fitting else ""
        before = (name for name in self._people[place] if name.start < start and name.key != _THEM)
        return {
            "fitting_pronouns": len(fitting),
            "other_pronouns": len(cues.pronouns) - len(fitting),
            "first_pronoun": min(cues.words_before(start), _FAR) if fitting else _FAR,
            "pronoun_is_subject": written in ("he", "she"),
            "pronoun_is_quoted": bool(fitting) and cues.is_quoted(start),
            "rivals_before_pronoun": sum(self._fits(name.gender) for name in before),
            "nouns_before_pronoun": sum(noun.start < start and self._fits(noun.gender) for noun in cues.nouns),
        }

    def _of_what_came_before(self) -> Iterator[Features]:
        """Reads through the text, and keeps count of what has come since the person was last named."""
        since: dict[str, float] = dict.fromkeys(("named", "leading", "rival_named", "rival_leading"), _FAR)
        between = dict.fromkeys(("rivals", "others", "nouns", "pronouns", "paragraphs", "speakers"), 0)
        prominence: dict[str, float] = defaultdict(float)
        last_bearer_is_them, speaker, last_position = False, None, _FAR
        for place, sentence in enumerate(self.sentences):
            between["paragraphs"] += sentence.opens_paragraph
            between["speakers"] += sentence.speaker != speaker
            rival = max((weight for key, weight in prominence.items() if key != _THEM), default=0)
            yield {
                **{f"since_{name}": min(count, _FAR) for name, count in since.items()},
                **{f"{name}_between": min(count, _FAR) for name, count in between.items()},
                "prominence": prominence[_THEM],
                "prominence_lead": prominence[_THEM] / (prominence[_THEM] + rival + 0.01),
                "last_named_at_word": last_position,
                "last_bearer_is_them": last_bearer_is_them,
                "rivals_just_before": self.rivals_in(place - 1),
            }
            cues, people, speaker = self.cues[place], self._people[place], sentence.speaker
            since = {name: count + 1 for name, count in since.items()}
            prominence = defaultdict(float, {key: w * _FADING for key, w in prominence.items() if w > 0.01})
            own = [name for name in people if name.key == _THEM]
            if own:
                between, last_position = dict.fromkeys(between, 0), min(cues.words_before(own[0].start), _FAR)
            for name in (name for name in people if self._fits(name.gender)):
                who = "" if name.key == _THEM else "rival_"
                is_leading = name is people[0] and not any(p.start < name.start for p in cues.pronouns)
                since |= {f"{who}named": 0} | ({f"{who}leading": 0} if is_leading else {})
                prominence[name.key] += 1 if is_leading else 0.5
            between["rivals"] += sum(name.key != _THEM and self._fits(name.gender) for name in people)
            between["others"] += len(people) - len(own)
            between["nouns"] += sum(self._fits(noun.gender) for noun in cues.nouns)
            between["pronouns"] += bool(self.fitting_pronouns(place)) and not own
            last_bearer_is_them = bool(sentence.in_full) or (
                last_bearer_is_them and not any(map(is_anothers_name, sentence.mentions))
            )

    def rivals_in(self, place: int) -> int:
        """Counts the others, by name or by noun, whom the person's pronoun would fit."""
        if place < 0:
            return 0
        named = sum(name.key != _THEM and self._fits(name.gender) for name in self._people[place])
        return named + sum(self._fits(noun.gender) for noun in self.cues[place].nouns)

    def _attributions(self, places: Iterable[int]) -> tuple[int, int, int]:
        """Counts the person's names, others' names and the fitting pronouns outside quotation marks."""
        own = others = pronouns = 0
        for place in places:
            cues = self.cues[place]
            keys = [name.key for name in self._people[place] if not cues.is_quoted(name.start)]
            own, others = own + keys.count(_THEM), others + len(keys) - keys.count(_THEM)
            pronouns += sum(not cues.is_quoted(pronoun.start) for pronoun in self.fitting_pronouns(place))
        return own, others, pronouns

    def _of_speech(self) -> list[Features]:
        """Counts who is speaking, and to whom: in quotations, and in the turns of a conversation."""
        quotations = _runs(not cues.is_quoted(0) for cues in self.cues)
        attributed = [self._attributions(run) for run in quotations]
        turns = _runs(not n or s.speaker != self.sentences[n - 1].speaker for n, s in enumerate(self.sentences))
        theirs = [False, *(self.sentences[turn[0]].is_their_turn for turn in turns), False]
        around = {place: (theirs[n], theirs[n + 2]) for n, turn in enumerate(turns) for place in turn}
        found = []
        for number, run in enumerate(quotations):
            near = {"here": number, "before": number - 1, "two_before": number - 2, "after": number + 1}
            shared = {
                f"{what}_{where}": count
                for where, n in near.items()
                for what, count in zip(
                    ("named", "others_named", "pronouns"),
                    attributed[n] if 0 <= n < len(attributed) else (0, 0, 0),
                    strict=True,
                )
            }
            for place in run:
                cues = self.cues[place]
                quoted_self, quoted_you = (
                    sum(map(cues.is_quoted, each)) for each in (cues.first_person, cues.second_person)
                )
                found.append(
                    {
                        **shared,
                        "quoted_share": cues.quoted_share,
                        "reports_speech": cues.reports_speech,
                        "quoted_self": quoted_self,
                        "unquoted_self": len(cues.first_person) - quoted_self,
                        "quoted_you": quoted_you,
                        "unquoted_you": len(cues.second_person) - quoted_you,
                        "in_a_turn": self.sentences[place].speaker is not None,
                        "after_their_turn": around[place][0],
                        "before_their_turn": around[place][1],
                    }
                )
        return found


_CALLED = regex.compile(r"(?:,| is| was| works as| \() ?(?:an?|the|our) ((?:[\p{L}-]+ ?){1,4})")
_OPENING_VERB = regex.compile(r"(?!(?:As|His|Its|This|Thus|Yes) )\p{Lu}\p{Ll}*(?:ed|s|ad) [^?]*$")
_CAPITALISED = regex.compile(r"\b\p{Lu}\p{Ll}+")
_SMALL_WORDS = FUNCTION_WORDS | {"this", "it", "we", "there", "these", "they", "he", "she", "his", "her", "our", "i"}


def is_anothers_name(mention: Mention) -> bool:
    """Whether a part of the name stands in another person's, and not in that of a place or a firm."""
    overlapping = (p for p in persons.names_in(mention.text) if p.start < mention.end and mention.start < p.end)
    is_unspaced = not mention.written.isascii() and mention.written.lower() == mention.written.upper()
    return (
        mention.certainty == Certainty.OTHER
        and looks_personal(name_around(mention))
        and (is_unspaced or any(overlapping))
    )


def may_be_anothers(mention: Mention) -> bool:
    return is_anothers_name(mention) or (mention.reason is Reason.AMBIGUOUS_NAME and not mention.is_whole_name)


def _name_words(name: str) -> list[str]:
    return [word for word in name.lower().replace(".", " ").split() if word not in lexicon.HONORIFICS]


def _cues_of(sentences: Iterable[Sentence]) -> Iterator[Cues]:
    """Reads each sentence. A quotation runs on into the next, but not into a new paragraph."""
    is_open = False
    for sentence in sentences:
        yield (cues := Cues(sentence.text, opens_quoted=is_open and not sentence.opens_paragraph))
        is_open = cues.is_quoted(len(sentence.text))


def _runs(opens: Iterable[bool]) -> list[list[int]]:
    """Groups places into runs, given whether each opens a new one."""
    runs: list[list[int]] = []
    for place, is_new in enumerate(opens):
        if is_new or not runs:
            runs.append([])
        runs[-1].append(place)
    return runs
