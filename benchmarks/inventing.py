"""Invented words, for data that no model has seen."""

import random

_ONSETS = "b br ch d dr f g gr h j k kr l m n p pr qu r s sh st t th tr v w z".split()
_VOWELS = "a a e e i i o o u ai ea ou".split()
_ENDINGS = "d k l ld m n nd nt r rd rn s sk st th x".split()


class Inventor:
    """Gives each word once."""

    def __init__(self, chance: random.Random) -> None:
        self._chance = chance
        self._used: set[str] = set()

    def word(self, syllables: int = 2) -> str:
        pick = self._chance.choice
        while True:
            word = "".join(pick(_ONSETS) + pick(_VOWELS) for _ in range(syllables)) + pick(_ENDINGS)
            if word not in self._used:
                self._used.add(word)
                return word.title()
