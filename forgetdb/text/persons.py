"""The people that a sentence speaks of: by name, by a noun or by a pronoun."""

from collections.abc import Iterator
from typing import NamedTuple

import regex

from forgetdb.frozen.format1 import FUNCTION_WORDS, PARTICLES, caseless, unaccented
from forgetdb.text import lexicon
from forgetdb.text.given_names import Gender, gender_of, is_given_name

_WORD = r"\p{Lu}[\p{L}\p{M}-]*(?:['’]\p{Lu}\p{L}+)?(?:(?<=\b\p{L}{1,3})\.(?= \p{Lu}))?"
_CAPITALS = regex.compile(rf"\b{_WORD}(?:\s+(?:(?:{'|'.join(sorted(PARTICLES))}) )*{_WORD})*")
_BEFORE_A_THING = regex.compile(r"(?<=\b(?:[Tt]he|[Ii]n|[Aa]t|[Aa]n?|near|into) )")
_SMALL_WORD = regex.compile(r"\b\p{Ll}+\b")
_PRONOUN = regex.compile(r"(?i)\b(?:(he|him|his|himself)|she|her|hers|herself)\b")
_PREDICATE = regex.compile(r"(?<=\b(?:is|was|as|became|been) (?:\p{Ll}+ly |also )?(?:an?|the) (?:[\p{L}-]+,? ){0,8})")
_NAME_NEXT = regex.compile(r",? \p{Lu}")
QUOTE = regex.compile('["“”„«»「」]')
_FIRST_PERSON = regex.compile(r"\b(?:I|[Mm]y|me)\b")
_ADDRESSED = regex.compile(r"(?i)\byour?\b")
_DESCRIPTION = regex.compile(r"(?i)\b(?:the|this|our) (?:\S+ ){0,2}?(\d+-year-old|\p{L}+)\b")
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


def nouns_in(sentence: str) -> Iterator[Person]:
    """Finds the nouns for people. In "she is a nurse" and "the singer Ann Lee", the noun is nobody further."""
    for word in _SMALL_WORD.finditer(sentence):
        if (
            word[0] in _NOUNS
            and not _PREDICATE.match(sentence, word.start())
            and not _NAME_NEXT.match(sentence, word.end())
        ):
            yield Person(*word.span(), _GENDERS.get(word[0]))


def pronouns_in(sentence: str) -> list[Person]:
    """Finds the English pronouns that are never said of a thing."""
    return [Person(*found.span(), "male" if found[1] else "female") for found in _PRONOUN.finditer(sentence)]


def describes_someone(sentence: str) -> bool:
    """Whether a sentence describes someone, as "the patient", "the 42-year-old" and a leading "they" may."""
    phrases = (found[0].lower().split()[1:] for found in _DESCRIPTION.finditer(sentence))
    described = any(word in _NOUNS or word.endswith("-year-old") for words in phrases for word in words)
    return described or sentence.startswith(("They ", "Their ", "User ", "Patient ", "Customer "))


def is_quoted(sentence: str, position: int) -> bool:
    return len(QUOTE.findall(sentence, 0, position)) % 2 == 1


def speaks_of_self(sentence: str) -> bool:
    return bool(_FIRST_PERSON.search(sentence))


def addresses_someone(sentence: str) -> bool:
    return bool(_ADDRESSED.search(sentence))


def may_be_english(text: str) -> bool:
    """Whether a text may be English. Elsewhere a pronoun may be left out, or be said of a thing."""
    words = _SMALL_WORD.findall(text.lower())
    english = sum(word in FUNCTION_WORDS | lexicon.ENGLISH and len(word) > 2 for word in words)
    foreign = sum(word in lexicon.FOREIGN or not word.isascii() for word in words)
    return bool(words) and english >= foreign and not regex.search(r"\p{Lo}{12}", text)
