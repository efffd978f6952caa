"""What one sentence shows of the people in it, whoever is being forgotten."""

from bisect import bisect_left
from itertools import pairwise

import regex

from forgetdb.text import persons
from forgetdb.text.persons import Person

QUOTE = regex.compile('["“”„«»「」]')
_WORD = regex.compile(r"\p{L}+")
_PRONOUN = regex.compile(r"(?i)\b(?:(?P<male>he|him|his|himself)|she|her|hers|herself)\b")
_SELF = regex.compile(r"\b(?:I|[Mm]y|me|myself)\b")
_ADDRESSED = regex.compile(r"(?i)\byour?\b")
_SAYING = regex.compile(r"\b(?:sa(?:id|ys)|t(?:old|ells)|asked|added|wrote|replied|cried|answered|according)\b")
_PHRASE = regex.compile(r"(?i)\b(?:the|this|our) (?=((?:[\w-]+ ?){1,3}))")


class Cues:
    """Positions are those of characters in the sentence."""

    def __init__(self, text: str, *, opens_quoted: bool) -> None:
        self.text, self._opens_quoted = text, opens_quoted
        self._quotes = [found.start() for found in QUOTE.finditer(text)]
        self.words = [word.lower() for word in _WORD.findall(text)]
        self.names, self.nouns = list(persons.names_in(text)), list(persons.nouns_in(text))
        self.pronouns = [
            Person(*found.span(), "male" if found["male"] else "female") for found in _PRONOUN.finditer(text)
        ]
        self.first_person = [found.start() for found in _SELF.finditer(text)]
        self.second_person = [found.start() for found in _ADDRESSED.finditer(text)]
        self.reports_speech = bool(_SAYING.search(text))
        self.described = {word: found.start() for found in _PHRASE.finditer(text) for word in found[1].lower().split()}
        """The words that follow "the", each with where its phrase begins."""

    def is_quoted(self, position: int) -> bool:
        return (self._opens_quoted + bisect_left(self._quotes, position)) % 2 == 1

    @property
    def quoted_share(self) -> float:
        spans = list(pairwise([0, *self._quotes, len(self.text)]))
        return sum(end - start for start, end in spans[not self._opens_quoted :: 2]) / max(len(self.text), 1)

    def words_before(self, position: int) -> int:
        return self.text.count(" ", 0, position)


def has_a_pronoun(text: str) -> bool:
    """Whether it has one that English never uses for a thing."""
    return bool(_PRONOUN.search(text))
