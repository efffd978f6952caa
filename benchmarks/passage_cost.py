"""What passages cost: by the length of one document, and by the size of the store. Ratios are from one run.

Stored vectors are synthetic, so that filling the store takes seconds. Questions and cut passages use them too.
"""

import argparse
import random
import resource
import time
import zlib
from collections.abc import Callable, Sequence
from statistics import median
from tempfile import TemporaryDirectory

import numpy as np

from benchmarks.common import table
from forgetdb import ForgetDB

_SYLLABLES = [consonant + vowel for consonant in "bdfgklmnprstvz" for vowel in "aeiou"]
_DOCUMENTS_PER_PERSON = 20
_PEOPLE = ("Maria Keller", "Tomas Reinholt", "Ingrid Halvorsen", "Omar Teshome", "Lucia Paredes", "Peter Okonjo")


class HashedWords:
    """The sum of a fixed random vector for each word."""

    name = "hashed words"

    def __init__(self) -> None:
        self._vectors = np.random.default_rng(0).standard_normal((2**14, 96), np.float32)

    def embed(self, texts: Sequence[str]) -> np.ndarray:
        rows = ([zlib.crc32(word.encode()) % 2**14 for word in text.split()] for text in texts)
        return np.array([self._vectors[own].sum(axis=0) for own in rows])


def filler(chance: random.Random) -> str:
    words = ["".join(chance.choices(_SYLLABLES, k=2)) for _ in range(6)]
    return f"The {' '.join(words[:3])} was near the {' '.join(words[3:])}. "


def about(chance: random.Random, name: str) -> str:
    pronoun = "She" if _PEOPLE.index(name) % 2 == 0 else "He"
    return f"{filler(chance)}{name} saw that {filler(chance).lower()}{pronoun} knew that {filler(chance).lower()}"


def timed(work: Callable[[], object]) -> float:
    start = time.perf_counter()
    work()
    return time.perf_counter() - start


def by_length(db: ForgetDB, size: int) -> list[float]:
    chance, parts = random.Random(size), list[str]()
    while len(parts) * 250 < size:
        parts.append(about(chance, _PEOPLE[0]) + filler(chance) + filler(chance) + "\n\n")
    text = "".join(parts)
    steps = (
        lambda: db.add_text(text, source="long"),
        lambda: db.forget(_PEOPLE[0], review="keep"),
        lambda: db.add_text(text, source="long"),
    )
    return [*map(timed, steps), resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024]


def by_size(db: ForgetDB, passages: int) -> float:
    chance = random.Random(passages)
    theirs = [about(chance, name) + filler(chance) for name in _PEOPLE for _ in range(_DOCUMENTS_PER_PERSON)]
    texts = theirs + [filler(chance) + filler(chance) for _ in range(passages - len(theirs))]
    chance.shuffle(texts)
    db.add_texts({"text": text, "source": f"doc-{number}"} for number, text in enumerate(texts))
    return median([timed(lambda name=name: db.forget(name, check=False)) for name in _PEOPLE][1:])


def main() -> None:
    arguments = argparse.ArgumentParser(description=__doc__)
    arguments.add_argument("--characters", type=int, nargs="*", default=[100_000, 1_000_000])
    arguments.add_argument("--passages", type=int, nargs="*", default=[10_000, 100_000])
    options = arguments.parse_args()
    with TemporaryDirectory() as store, ForgetDB(store, embedder=HashedWords()) as db:
        by_length(db.in_namespace("warm-up"), 1_000)
        lengths = [
            [f"{n:,}", *(f"{x:.1f}" for x in by_length(db.in_namespace(f"{n} long"), n))] for n in options.characters
        ]
        table(["Characters", "Add, s", "Forget, s", "Add again, s", "Peak MB"], lengths)
        times = [by_size(db.in_namespace(f"{n} passages"), n) for n in options.passages]
        rows = [[f"{n:,}", f"{t:.3f}", f"{t / times[0]:.2f}"] for n, t in zip(options.passages, times, strict=True)]
        table(["Passages", "Audited forget, s", "Ratio"], rows)


if __name__ == "__main__":
    main()
