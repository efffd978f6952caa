"""Names that are inflected or loosely spelled: Olgi Wierzbickiej, لأسامة الحربلي. They are never more than doubtful."""

import unicodedata
from collections.abc import Iterator, Sequence
from itertools import pairwise

import regex

from forgetdb.frozen.format1 import Token, caseless, unaccented
from forgetdb.frozen.format2 import loose, stemmed

# Arabic and Hebrew join "to", "with" and "and" to the next word.
_PREFIXES = regex.compile(r"[وف]?[لبك]?ו?ש?[לבמכה]?")
_LONGEST_ENDING = 7


def first_readings(word: str) -> Iterator[str]:
    """The word, loosely spelled, with and without what may be prefixes."""
    prefixes = None if word.isascii() else _PREFIXES.match(word)
    yield from (loose(word[cut:]) for cut in range(len(prefixes[0]) + 1 if prefixes else 1))


def needles_for(name: str) -> list[list[str]]:
    """Pieces that all such forms of the name have in order. Letters are left out where spellings may differ."""
    folds_alike = {letter for letter in caseless(name) if unaccented(letter) == unicodedata.normalize("NFD", letter)[0]}
    varying = {unaccented(letter) for letter in caseless(name)} - set(map(unaccented, folds_alike)) | set("هيكכמנפצ")
    needles = []
    for parts in stemmed(name):
        text = "".join(" " if letter in varying else letter for letter in " ".join(parts))
        # `loose` may have taken out an e, a doubled letter or a Hebrew vowel at any of these places.
        doubled = {letter for letter, again in pairwise(unaccented(caseless(name))) if letter == again}
        umlauts = set("aou") if regex.search(r"[aou]e|[äöü]", caseless(name)) else set()
        needles.append("".join(c + " " * (c in doubled | umlauts or "א" <= c <= "ת") for c in text).split())
    return needles


def stems_in(first: str, others: Sequence[Token], lengths: Sequence[int]) -> list[str] | None:
    """The words cut to these lengths, unless one is too short or too long to be a form of such a stem."""
    words = [first, *(loose(token.folded) for token in others)]
    if any(token.gap.strip(" -_") or not token.is_word for token in others):
        return None
    fitting = all(0 <= len(word) - length <= _LONGEST_ENDING for word, length in zip(words, lengths, strict=True))
    return [word[:length] for word, length in zip(words, lengths, strict=True)] if fitting else None
