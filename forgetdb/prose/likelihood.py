"""From the model's probabilities to what may be done with each sentence. What must be certain is not left to it."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import regex

from forgetdb.data.reasons import Reason
from forgetdb.frozen.format1 import FUNCTION_WORDS
from forgetdb.prose import model as trained
from forgetdb.prose.story import Sentence, Story
from forgetdb.text import lexicon
from forgetdb.text.given_names import is_given_name
from forgetdb.text.mentions import names_surely
from forgetdb.text.namesakes import may_be_anothers
from forgetdb.text.readings import Certainty

_SMALL_WORD = regex.compile(r"(?<![\w@.])(?:\p{Ll}{3,}|\p{Lo})(?![\p{Lu}\p{Ll}@\d])")
_FIRST_WORD = regex.compile(r"\p{Lu}\p{Ll}{2,}(?= \p{Ll})")
_ENGLISH = frozenset(word for word in FUNCTION_WORDS if len(word) > 2) | {
    "she",
    "her",
    "his",
    "him",
    "has",
    "was",
    "it",
}
"""Words that show a sentence to be English, however rare its others are. Most short ones are in many languages."""


class Likelihood(NamedTuple):
    probability: float | None
    """None where the model cannot read the sentence."""
    reason: Reason
    may_be_cut: bool = False
    must_be_asked: bool = False
    has_a_rival: bool = False
    """Someone else fits the cue as well, so that a wrong cut would take that one's fact."""


def likelihoods(stories: Sequence[Story]) -> Iterator[list[Likelihood | None]]:
    """Weighs each sentence of each story. None is for one that the model cannot read, and that follows no mention."""
    model = trained.shipped()
    for story, probabilities in zip(stories, model.probabilities(stories), strict=True):
        counts = [model.count_known(_words_of(sentence)) for sentence in story.sentences]
        is_english = sum(known - unknown for known, unknown in counts) >= 0
        found: list[Likelihood | None] = []
        for place, follows in enumerate(_following_a_mention(story)):
            known, unknown = counts[place]
            shows_it = not _ENGLISH.isdisjoint(story.cues[place].words) and (is_english or known >= unknown)
            if shows_it or (is_english and (known > unknown or known + unknown < 2)):
                # The model is never certain, so a threshold of 1 stops all its cuts.
                probability = min(max(round(float(probabilities[place]), 2), 0.01), 0.99)
                found.append(_of_sentence(story, place, probability))
            else:
                found.append(Likelihood(None, Reason.FOREIGN, must_be_asked=True) if follows else None)
        yield found


def _words_of(sentence: Sentence) -> list[str]:
    """The words that are no names. The first has a capital either way, and counts if it is not the person's name."""
    words, first = _SMALL_WORD.findall(sentence.text), _FIRST_WORD.match(sentence.text)
    if not first or is_given_name(first[0].lower()) or any(mention.start == 0 for mention in sentence.mentions):
        return words
    return [first[0].lower(), *words]


def _following_a_mention(story: Story) -> Iterator[bool]:
    """Says of each sentence whether it stands after a mention, in its paragraph and before the next person's name."""
    follows = False
    for sentence, cues in zip(story.sentences, story.cues, strict=True):
        names_another = any(name.start == 0 and " " in cues.text[: name.end] for name in cues.names)
        follows = follows and not sentence.opens_paragraph and not names_another
        yield follows
        follows = follows or any(mention.certainty > Certainty.OTHER for mention in sentence.mentions)


def _of_sentence(story: Story, place: int, probability: float) -> Likelihood:
    """Gives the probability with the plainest cue that the sentence has. One with no cue is never cut unasked."""
    sentence, cues = story.sentences[place], story.cues[place]
    may_be_cut = names_surely(sentence.mentions) or not any(map(may_be_anothers, sentence.mentions))
    if any(mention.certainty > Certainty.OTHER for mention in sentence.mentions):
        may_be_cut = may_be_cut and story.titles_fit(place) >= 0 and not story.follows_a_namesake(place)
        return Likelihood(probability, Reason.SHORT_NAME, may_be_cut, True, story.shares_the_name(place))
    if story.nicknames[place]:
        return Likelihood(probability, Reason.NICKNAME, must_be_asked=True)
    is_as_before = story.is_described_as_before(place)
    if story.fitting_pronouns(place):
        may_be_cut = may_be_cut and not story.has_another_subject(place)
        return Likelihood(probability, Reason.PRONOUN, may_be_cut, is_as_before, story.rivals_in(place - 1) > 0)
    if cues.first_person or cues.second_person or cues.quoted_share:
        # In someone else's turn, only a question to the person surely holds no fact of the speaker's.
        only_asks = cues.text.endswith("?") and bool(cues.second_person) and not cues.first_person
        return Likelihood(
            probability, Reason.SAID, may_be_cut and (sentence.speaker is None or only_asks), is_as_before
        )
    is_described = is_as_before or any(word in lexicon.ROLES for word, _ in story.descriptions(place))
    return Likelihood(probability, Reason.DESCRIPTION, may_be_cut and is_described, is_as_before, len(story.counts) > 1)
