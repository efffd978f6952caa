"""Names that are inflected or loosely spelled: Olgi Wierzbickiej, لأسامة الحربلي. They are never more than doubtful."""

import unicodedata
from collections.abc import Iterable, Sequence
from itertools import pairwise

import regex

from forgetdb.frozen.format1 import caseless, unaccented
from forgetdb.frozen.format2 import SHORTEST_STEM, loose, stemmed

# Arabic and Hebrew join "to", "with" and "and" to the next word.
_PREFIXES = regex.compile(r"[وف]?[لبك]?ו?ש?[לבמכה]?")
_LONGEST_ENDING = 7


def first_stems(word: str) -> set[str]:
    """The stems that it may be a form of, with and without what may be prefixes."""
    prefixes = None if word.isascii() else _PREFIXES.match(word)
    readings = (loose(word[cut:]) for cut in range(len(prefixes[0]) + 1 if prefixes else 1))
    return {
        bare[:end] for bare in readings for end in range(max(len(bare) - _LONGEST_ENDING, SHORTEST_STEM), len(bare) + 1)
    }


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


def stems_in(words: Iterable[str], lengths: Sequence[int]) -> list[str] | None:
    """Loose words cut to these lengths, unless one is too short or too long to be a form of such a stem."""
    stems = []
    for word, length in zip(words, lengths, strict=True):
        if not 0 <= len(word) - length <= _LONGEST_ENDING:
            return None
        stems.append(word[:length])
    return stems
