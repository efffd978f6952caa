"""The people that a sentence speaks of: by name or by a noun."""

from collections.abc import Iterator
from typing import NamedTuple

import regex

from forgetdb.frozen.format1 import PARTICLES, caseless, unaccented
from forgetdb.text import lexicon
from forgetdb.text.given_names import Gender, gender_of, is_given_name, occupations

_WORD = r"\p{Lu}[\p{L}\p{M}-]*(?:['’]\p{Lu}\p{L}+)?(?:(?<=\b\p{L}{1,3})\.(?= \p{Lu}))?"
_CAPITALS = regex.compile(rf"\b{_WORD}(?:\s+(?:(?:{'|'.join(sorted(PARTICLES))}) )*{_WORD})*")
_BEFORE_A_THING = regex.compile(r"(?<=\b(?:[Tt]he|[Ii]n|[Aa]t|[Aa]n?|near|into) )")
_SMALL_WORD = regex.compile(r"\b\p{Ll}+\b")
_PRONOUN = regex.compile(r"he|him|his|himself|she|her|hers|herself")
_PREDICATE = regex.compile(r"(?<=\b(?:is|was|as|became|been) (?:\p{Ll}+ly |also )?(?:an?|the) (?:[\p{L}-]+,? ){0,8})")
_NAME_NEXT = regex.compile(r",? \p{Lu}")
_BY_GENDER: dict[Gender, str] = {
    "female": "mrs ms miss frau mme madame dame lady senora signora mother mum mom sister daughter wife aunt niece "
    "grandmother girlfriend queen woman girl actress widow",
    "male": "mr herr sir lord monsieur senor signor father dad brother son husband uncle nephew grandfather "
    "boyfriend king man boy",
}
_GENDERS = {word: gender for gender, words in _BY_GENDER.items() for word in words.split()}
_NO_NAMES = lexicon.SENTENCE_OPENERS | lexicon.FOREIGN
_NOUNS = (lexicon.RELATIVES | lexicon.HONORIFICS | lexicon.ROLES | _GENDERS.keys()) - {"children", "parents", "major"}


class Person(NamedTuple):
    start: int
    end: int
    gender: Gender | None


def _folded(word: str) -> str:
    return unaccented(caseless(word)).rstrip(".")


def gender_of_name(name: str) -> Gender | None:
    """Gives a name's gender by its title, or else by its given name."""
    words = [_folded(word) for word in name.split()]
    given = next((word for word in words if word not in lexicon.HONORIFICS), "")
    return next((_GENDERS[word] for word in words[:-1] if word in _GENDERS), gender_of(given))


def names_in(sentence: str) -> Iterator[Person]:
    """Runs of capitalised words that may be someone's name. It errs towards seeing one."""
    for found in _CAPITALS.finditer(sentence):
        words = [word for word in map(_folded, found[0].split()) if word not in _NO_NAMES]
        if not words or _BEFORE_A_THING.match(sentence, found.start()) or _folded(found[0].split()[0]) == "the":
            continue
        is_given = is_given_name(words[0]) and words[0] not in lexicon.COMMON_WORDS
        if (is_given or len(words) > 1) and not _PRONOUN.fullmatch(words[0]):
            yield Person(*found.span(), gender_of_name(" ".join(words)))


def is_a_noun_for_people(word: str) -> bool:
    return word in _NOUNS or word in occupations()


def nouns_in(sentence: str) -> Iterator[Person]:
    """Finds the nouns for people. In "she is a nurse" and "the singer Ann Lee", the noun is nobody further."""
    for word in _SMALL_WORD.finditer(sentence):
        if (
            is_a_noun_for_people(word[0])
            and not _PREDICATE.match(sentence, word.start())
            and not _NAME_NEXT.match(sentence, word.end())
        ):
            yield Person(*word.span(), _GENDERS.get(word[0]))
