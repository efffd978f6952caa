"""Splitting text into the words that names are made of."""

from collections.abc import Sequence
from typing import NamedTuple

import regex

from forgetdb.names.lexicon import ARTICLES
from forgetdb.names.normalise import caseless, tidy, unaccented

_UNSPACED = r"\p{Han}\p{Hiragana}\p{Katakana}\p{Hangul}\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}ー"
_TOKEN = regex.compile(
    rf"""(?P<unspaced>[{_UNSPACED}]\p{{M}}*)
       | (?:(?<![^\s(])\.)?                          # .NET, .ca
         [[\p{{L}}\p{{N}}\p{{M}}]--[{_UNSPACED}]]+
         (?:\+\+|[+\#%](?![\p{{L}}\p{{N}}]))?        # C++, C#, 100%
       | [&@\p{{So}}]""",
    regex.VERBOSE | regex.V1,
)


class Token(NamedTuple):
    """A word, or one character of a script without spaces. `gap` is the text before it."""

    text: str
    exact: str
    folded: str
    gap: str
    unspaced: bool = False

    @property
    def capitalised(self) -> bool:
        return self.text[0].isupper()

    @property
    def is_word(self) -> bool:
        return self.text[0].isalpha()


def tokenise(text: str) -> list[Token]:
    text = tidy(text)
    tokens = []
    end = 0
    for found in _TOKEN.finditer(text):
        exact = caseless(found[0])
        tokens.append(Token(found[0], exact, unaccented(exact), text[end : found.start()], bool(found.lastgroup)))
        end = found.end()
    if not tokens and (signs := text.strip()):
        return [Token(signs, signs, signs, "")]
    return tokens


def folded(tokens: Sequence[Token]) -> str:
    return " ".join(token.folded for token in tokens)


def exact(tokens: Sequence[Token]) -> str:
    return " ".join(token.exact for token in tokens)


def uninverted(tokens: Sequence[Token]) -> list[Token]:
    """Turn "Surname, Given" round. Anything else is returned as it is."""
    commas = [index for index, token in enumerate(tokens) if index and "," in token.gap]
    if len(commas) != 1 or not all(token.is_word for token in tokens):
        return list(tokens)
    given, surname = tokens[commas[0] :], tokens[: commas[0]]
    return [given[0]._replace(gap=""), *given[1:], surname[0]._replace(gap=" "), *surname[1:]]


def plain_order(text: str) -> list[Token]:
    """A name's words in speaking order, without a leading article."""
    tokens = uninverted(tokenise(text))
    has_article = len(tokens) > 1 and tokens[0].exact in ARTICLES and tokens[1].gap.strip("_ ") == ""
    return tokens[1:] if has_article else tokens


def loose_key(text: str) -> str:
    """Equal for spellings that differ in accents, punctuation, a leading article or inversion."""
    return folded(plain_order(text))


def is_identifier(name: str) -> bool:
    """An e-mail address, a handle or an id."""
    coded = " " not in name.strip() and any(sign.isdigit() or sign == "@" for sign in name)
    return coded and not any(token.unspaced for token in tokenise(name))


def respells(one: str, other: str) -> bool:
    """Whether two names could be one. Dropped accents fit; different accents (Hùng, Hưng) do not."""
    ours, theirs = plain_order(one), plain_order(other)
    if folded(ours) != folded(theirs):
        return False
    if is_identifier(one) or is_identifier(other) or any(token.text[0].isdigit() for token in ours[1:]):
        # Here punctuation is meaning: 1.5 is not 1/5, and ann.lee@ is not ann-lee@.
        return [token.gap for token in ours] == [token.gap for token in theirs]
    return folded(ours) in (exact(ours), exact(theirs)) or exact(ours) == exact(theirs)
