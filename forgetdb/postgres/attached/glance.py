"""A regular expression that spares most rows of a table with no index a close reading."""

import unicodedata
from collections.abc import Iterable
from string import ascii_lowercase

_MOST_WORDS = 60


def _accented_forms(letter: str) -> str:
    """The Latin letters that squash to it. Ø, ß and their like have no such form, and are read closely."""
    latin = ((sign, unicodedata.normalize("NFD", sign)) for sign in map(chr, range(0xC0, 0x250)))
    return "".join(sign for sign, parts in latin if parts[0].lower() == letter and parts[0].isascii())


_FORMS = {letter: _accented_forms(letter) for letter in ascii_lowercase}
_NOT_PLAIN = rf"[\\&%]|[^\u0001-\u007f\u00a0-\u00a7\u00ab\u00bb\u2010-\u2027\u20ac{''.join(_FORMS.values())}]"
"""An escape, or a sign other than ASCII, those forms and common punctuation, which may stand for any letter."""


def glance_for(words: Iterable[str]) -> str:
    """Matches each text that has the letters of one of these squashed words in a run, or is not plain."""
    plain = sorted({word for word in words if word.isascii()})
    plain = [word for word in plain if not any(other in word and other != word for other in plain[:_MOST_WORDS])]
    runs = ("[^a-z0-9]*".join(f"[{c}{_FORMS.get(c, '')}]" for c in word if c.isalnum()) for word in plain)
    return "|".join((_NOT_PLAIN, *runs)) if len(plain) <= _MOST_WORDS else ""
