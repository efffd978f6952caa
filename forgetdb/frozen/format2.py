"""Format 2: what it stores beyond format 1. Once released, this file never changes."""

import hashlib
from functools import lru_cache
from typing import NamedTuple

import numpy as np
import numpy.typing as npt

from forgetdb.frozen.format1 import FUNCTION_WORDS, Digest, answer_mark, answer_words, content_words, opposites, sides

VERSION = 2

# Relations

PREPOSITIONS = frozenset("after at before by for from in of on to with".split())
_PREPOSITIONS_OF_PLACE = frozenset(("at", "in", "for"))


class Shape(NamedTuple):
    """The parts of a relation's wording by which it may contrast with another: "Position at Acme 2021"."""

    numbers: str
    sides: tuple[str, ...]
    opposites: tuple[str, ...]
    head: str
    link: str
    loose_link: str
    """The same for "at", "in" and "for", which say the same at the end of a wording."""
    tail: tuple[str, ...]


def word_marks(digest: Digest, words: frozenset[str] | set[str]) -> tuple[str, ...]:
    return tuple(sorted(digest("word\0" + word) for word in words))


def shape_of(digest: Digest, wording: str) -> Shape:
    def marked(part: str, text: str) -> str:
        return text and digest(f"{part}\0{text}")

    words = answer_words(wording)
    place = next((place for place, word in enumerate(words) if word in PREPOSITIONS), len(words))
    link = "".join(words[place : place + 1])
    return Shape(
        marked("numbers", " ".join(sorted(word for word in content_words(wording) if word.isdigit()))),
        tuple(sorted(marked("side", f"{contrast}\0{side}") for contrast, side in sides(wording))),
        tuple(sorted(marked("side", f"{contrast}\0{side}") for contrast, side in opposites(wording))),
        marked("head", " ".join(words[:place])),
        marked("link", link),
        marked("link", "at" if link in _PREPOSITIONS_OF_PLACE else link),
        word_marks(digest, set(words[place + 1 :]) - FUNCTION_WORDS),
    )


SKETCH_BITS = 1_024


@lru_cache(maxsize=8)
def _planes(seed: str, dimensions: int) -> npt.NDArray[np.float32]:
    bits = np.unpackbits(
        np.frombuffer(hashlib.shake_256(seed.encode()).digest(SKETCH_BITS * dimensions // 8), np.uint8)
    )
    return (2 * bits.astype(np.float32) - 1).reshape(SKETCH_BITS, dimensions)


def sketch_of(digest: Digest, vector: npt.NDArray[np.float32]) -> str:
    """A keyed hash of a relation that keeps angles: the share of bits in which two differ is their angle over pi."""
    return np.packbits(_planes(digest("sketch"), len(vector)) @ vector > 0).tobytes().hex()


# Values

_LONGEST_SHORTENED = 6


def part_marks(digest: Digest, value: str) -> set[str]:
    """The shorter forms of a value: Acme, for Acme Corp."""
    words = answer_words(value)
    choices = range(1, 2 ** len(words) - 1) if len(words) <= _LONGEST_SHORTENED else ()
    parts = (" ".join(word for place, word in enumerate(words) if choice >> place & 1) for choice in choices)
    return {answer_mark(digest, part) for part in parts}


# Decisions


def alias_mark(digest: Digest, name: str, alias: str) -> str:
    return digest(f"alias\0{name}\0{alias}")


def group_id(digest: Digest, kind: str, key: str) -> str:
    return f"{kind}-" + hashlib.sha256(digest(f"group\0{key}").encode()).hexdigest()[:8]
