"""Dismisses, at a small part of the matcher's cost, a text that has no whole name or identifier in it."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from functools import lru_cache
from typing import NamedTuple

from forgetdb.frozen.format1 import Digest, Pattern, Token, lead_of, tidy, tokenise
from forgetdb.frozen.format2 import EMAIL, EMAIL_ADDRESS, NUMBER, NUMBER_DIGITS, email_mark, number_mark, without_tag
from forgetdb.text.damage import repaired
from forgetdb.text.identifiers import number_runs, readings_of_number
from forgetdb.text.spellings import ASCII_WORD, joined

_ESCAPED_BREAK = re.compile(r"\\[nrt]")
_MAY_BE_ESCAPED = re.compile(r"[^\0-\x7f]|[\\&%`]")
_UUID = re.compile(r"\b[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}\b")
_MAY_BE_DAMAGED = re.compile(r"[^ -~\x1f]|[<=*]")
_ENOUGH_DIGITS = re.compile(rf"\d(?:[^\d\x1f:,@]{{0,10}}\d){{{NUMBER_DIGITS - 1}}}")
BETWEEN_CELLS = "\x1f"
_PIECES = re.compile(r'[\x1f"{}(),:;=&<>|\t\n]|\\[nt]')
_LONGEST_PIECE, _REACH, _REMEMBERED = 40, 12, 2**18


class Halves(NamedTuple):
    given: str
    surname: str
    are_in_a_row: bool
    """If not, each may be the half of someone else's name."""


def _tidy(text: str) -> str:
    """Most texts have nothing to undo."""
    return tidy(text) if _MAY_BE_ESCAPED.search(text) else text


def _words(text: str) -> list[str]:
    plain = _tidy(text)
    return ASCII_WORD.findall(plain.lower()) if plain.isascii() else [token.folded for token in tokenise(text)]


class Sieve:
    """Its memory is bounded. It reads a whole row at once, with `BETWEEN_CELLS` between its cells."""

    def __init__(self, patterns: Iterable[Pattern], digest: Digest) -> None:
        self._digest, self._traits = digest, 0
        self._lengths: dict[str, set[int]] = defaultdict(set)
        self._marks: set[str] = set()
        for pattern in patterns:
            self._traits |= pattern.traits
            self._marks.add(pattern.folded)
            self._lengths[pattern.lead].add(pattern.length)
        self._seen: set[str] = set()
        self._opening: dict[str, set[int]] = {}
        self._piece_words = lru_cache(_REMEMBERED // 8)(_words)
        self._is_known = lru_cache(_REMEMBERED // 8)(lambda words: digest(words) in self._marks)

    def _learn(self, words: Sequence[str]) -> None:
        if len(self._seen) > _REMEMBERED:
            self._seen.clear()
        for word in set(words).difference(self._seen):
            if lengths := self._lengths.get(lead_of(Token(word, word, word, ""), self._digest)):
                self._opening[word] = lengths
            self._seen.add(word)

    def read(self, row: str) -> tuple[bool, list[Halves]]:
        """Says whether the row may have a pattern, and gives the pairs of short values that spell one between them."""
        forms = [row, _ESCAPED_BREAK.sub(" ", row)] if "\\" in row else [row]
        if _MAY_BE_DAMAGED.search(row) and (view := repaired(row)):
            forms.append(view.text)
        is_found = is_opened = False
        for form in forms:
            self._learn(words := _words(form))
            if not self._opening.keys().isdisjoint(words):
                is_opened, is_found = True, is_found or self._spells(words)
            is_found = is_found or self._has_address(form) or self._has_number(form)
        return is_found, list(self._halves(row)) if is_opened else []

    def _spells(self, words: Sequence[str]) -> bool:
        starts = ((start, self._opening.get(word, ())) for start, word in enumerate(words))
        return any(self._is_known(" ".join(words[start : start + n])) for start, lengths in starts for n in lengths)

    def _has_address(self, text: str) -> bool:
        found = EMAIL_ADDRESS.findall(plain) if self._traits & EMAIL and "@" in (plain := _tidy(text)) else ()
        spellings = (spelling for address in found for spelling in {address, without_tag(address)})
        return any(email_mark(self._digest, spelling) in self._marks for spelling in spellings)

    def _has_number(self, text: str) -> bool:
        if not self._traits & NUMBER or not _ENOUGH_DIGITS.search(text):
            return False
        cells = filter(_ENOUGH_DIGITS.search, text.split(BETWEEN_CELLS))
        forms = (form for cell in cells for number in _numbers_in(cell) for form, _ in readings_of_number(number))
        return any(number_mark(self._digest, form) in self._marks for form in forms)

    def _halves(self, row: str) -> Iterator[Halves]:
        """Finds a given name and a surname in two cells, or in two values of JSON, that are near each other."""
        pieces = [piece for piece in map(str.strip, _PIECES.split(row)) if 1 < len(piece) <= _LONGEST_PIECE]
        words = list(map(self._piece_words, pieces))
        for place, first in enumerate(words):
            lengths = self._opening.get(first[0], ()) if first and first[0].isalpha() else ()
            for other in range(max(place - _REACH, 0), min(place + _REACH, len(words))) if lengths else ():
                whole = first + words[other]
                if other != place and len(whole) in lengths and self._is_known(" ".join(whole)):
                    is_interrupted = any(piece[0].isupper() for piece in pieces[place + 1 : other])
                    yield Halves(pieces[place], pieces[other], other > place and not is_interrupted)


def _numbers_in(cell: str) -> Iterator[str]:
    if cell.isdecimal():
        yield cell
        return
    # The parts of a UUID are no numbers of their own.
    yield from _UUID.findall(cell)
    tokens = tokenise(rest) if _ENOUGH_DIGITS.search(rest := _UUID.sub("|", cell)) else []
    for start, end, _ in number_runs(tokens):
        yield "+" * tokens[start].gap.rstrip("( ").endswith("+") + joined(tokens[start:end])
