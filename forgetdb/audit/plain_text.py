"""The audit's own reading of stored text.

It shares nothing with the matcher in `text`, and is cruder on purpose: it exists to catch the matcher's misses.
"""

import re
import unicodedata
from collections.abc import Iterable
from enum import IntEnum
from itertools import accumulate

_WORD = re.compile(r"[^\W_]+")
_BESIDE = 60
_SHORT = 4
_LONG = 10
_INFLECTION = 2


class Sighting(IntEnum):
    NONE = 0
    POSSIBLE = 1
    CLEAR = 2
    WHOLE = 3


def plain(text: str) -> str:
    return " ".join(
        unicodedata.normalize("NFKC", text).casefold().replace("_", " ").replace("\\", "").replace("’", "'").split()
    )


def _words(text: str) -> list[str]:
    """Postgres's `forgetdb.squash` is these words run together."""
    letters = (c for c in unicodedata.normalize("NFKD", text) if unicodedata.category(c) not in ("Mn", "Cf"))
    return _WORD.findall("".join(letters).casefold().replace("ı", "i"))


class PlainText:
    """How plainly a text shows one of some names."""

    def __init__(self, names: Iterable[str]) -> None:
        self.names = list(names)
        self._whole = set(map(plain, self.names))

    def needles(self) -> list[list[str]]:
        """Gives the pieces that any sighting has in order, once case, accents and signs are dropped."""
        return [re.split(r"[\s_'’.-]+", name) if _inflects(_words(name)) else [name] for name in self.names]

    def sign(self, text: str) -> Sighting:
        if plain(text) in self._whole:
            return Sighting.WHOLE
        if any(_stands_clear(name, text) for name in self.names):
            return Sighting.CLEAR
        words = _words(text)
        return Sighting.POSSIBLE if any(_spelled_in(name, words) for name in self.names) else Sighting.NONE


def _stands_clear(name: str, text: str) -> bool:
    """Whether the name stands as written, between spaces or punctuation, with no capitalised word beside it."""
    for found in re.finditer(rf"(?<![\w.@-]){re.escape(name)}(?![\w+#@-]|\.\w)", text):
        before, after = (
            text[max(found.start() - _BESIDE, 0) : found.start()].split()[-1:],
            text[found.end() : found.end() + _BESIDE].split()[:1],
        )
        if not any(word[0].isupper() for word in (*before, *after)):
            return True
    return False


def _spelled_in(name: str, words: list[str]) -> bool:
    """The name's letters in a row, whatever stands between them."""
    parts = _words(name)
    needle, letters = "".join(parts), "".join(words)
    if needle and unicodedata.east_asian_width(needle[0]) == "W":
        return len(needle) > 1 and needle in letters
    if len(needle) < _SHORT:
        return False
    edges = [0, *accumulate(map(len, words))]
    inflects = _inflects(parts)
    if inflects and len(parts) > 1 and (any(needle in word for word in words) or _all_inflected(parts, words)):
        return True
    ends = set(edges)
    return any(
        letters.startswith(needle, start)
        and any(start + len(needle) + extra in ends for extra in range(_INFLECTION + 1 if inflects else 1))
        for start in edges
    )


def _inflects(parts: list[str]) -> bool:
    """Whether a name is long enough to be known with an ending on it."""
    return sum(map(len, parts)) >= _LONG and parts[-1][-1].isalpha()


def _all_inflected(parts: list[str], words: list[str]) -> bool:
    """Whether each word of the name has an ending, as in Ивана Петрова for Иван Петров."""
    return any(
        all(
            word.startswith(part) and 0 < len(word) - len(part) <= _INFLECTION
            for part, word in zip(parts, words[start : start + len(parts)], strict=True)
        )
        for start in range(len(words) - len(parts) + 1)
    )
