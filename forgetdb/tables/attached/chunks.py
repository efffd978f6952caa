"""Reads the rows of one source as one document. A splitter leaves no order but the overlap of its chunks."""

import json
import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

from forgetdb.data.records import InChunk, TextRecord
from forgetdb.structure.pieces import is_syntax
from forgetdb.support.thresholds import OVERLAPPING_SHARE, SHORTEST_OVERLAP
from forgetdb.tables.attached.row_text import RowText

_LONGEST_OVERLAP = 4_000
_SMALLEST_CHUNK = 100
_KEY = re.compile(r"\S[^:\n]{0,40}:(?=\s|$)|- ")
_BLANKS = re.compile(r"\s*")


class _Piece(NamedTuple):
    start: int
    end: int
    record: TextRecord
    stretch: int
    run: int


def _rank(row: RowText) -> tuple[object, ...]:
    order = row.order or ""
    numbers = [value for value in json.loads(row.stored.key).values() if isinstance(value, int)]
    return float(order) if order.replace(".", "", 1).isdecimal() else 0.0, order, numbers, row.stored.position


def _overlaps(texts: Sequence[str]) -> Iterator[tuple[int, int, int]]:
    """The length of each overlap, the text that ends with it, and the one that begins with it."""
    beginning: dict[str, list[int]] = defaultdict(list)
    for number, text in enumerate(texts):
        beginning[text[:SHORTEST_OVERLAP]].append(number)
    for number, text in enumerate(texts):
        for start in range(max(len(text) - _LONGEST_OVERLAP, 1), len(text) - SHORTEST_OVERLAP + 1):
            for other in beginning.get(text[start : start + SHORTEST_OVERLAP], ()):
                if other != number and texts[other].startswith(text[start:]):
                    yield len(text) - start, number, other


def _chained(texts: Sequence[str], *, in_order: bool) -> list[tuple[int, int]]:
    """Each text's number, in reading order, with the length of its overlap with the one before."""
    following: dict[int, int] = {}
    overlap: dict[int, int] = {}
    for length, one, other in sorted(_overlaps(texts), reverse=True):
        if one not in following and other not in overlap and (other == one + 1 or not in_order):
            last = other
            while last in following:
                last = following[last]
            if last != one:
                following[one], overlap[other] = other, length
    chains = [[first] for first in range(len(texts)) if first not in overlap]
    for chain in chains:
        while chain[-1] in following:
            chain.append(following[chain[-1]])
    return [(number, overlap.get(number, 0)) for chain in sorted(chains, key=min) for number in chain]


def sentences_of(rows: Sequence[RowText], *, together: bool) -> list[TextRecord]:
    """The rows' text in order, and then the prose in their metadata. Unless `together`, each row stands alone."""
    rows = sorted(rows, key=_rank)
    texts = [row.text for row in rows]
    in_order = together and len({row.order for row in rows} - {None}) == len(rows)
    chain = _chained(texts, in_order=in_order) if together else [(number, 0) for number in range(len(rows))]
    is_one_text = in_order or sum(bool(overlap) for _, overlap in chain) >= OVERLAPPING_SHARE * (len(rows) - 1)
    pieces: list[_Piece] = []
    whole = _Whole(texts, in_order=in_order)
    stretch = run = 0
    for number, overlap in chain:
        run += not (overlap or in_order)
        stretch += not (overlap or (is_one_text and together))
        pieces += _placed(rows[number], "text", whole.add(texts[number], overlap), stretch, run)
    for number, row in enumerate(rows, 1):
        prose = "\n\n".join(cell.value for cell, role, _ in row.by_cell if role == "prose")
        pieces += _placed(row, "prose", whole.add("\n\n" * bool(prose) + prose, 0) + 2, stretch + number, run + number)
    return _with_places(pieces, "".join(whole.parts))


def _have_one_size(texts: Sequence[str]) -> bool:
    """Whether a splitter has counted characters, so that its edges fall in mid-word."""
    size = len(texts[0])
    return (
        size >= _SMALLEST_CHUNK and all(len(text) == size for text in texts[:-1]) and (len(texts) > 2 or not size % 50)
    )


class _Whole:
    """The text that the chunks were cut from, as far as they show it."""

    def __init__(self, texts: Sequence[str], *, in_order: bool) -> None:
        self._is_cut_by_size, self._margins = in_order and _have_one_size(texts), _margins(texts)
        self._end, self._last = 0, ""
        self.parts: list[str] = []

    def add(self, text: str, overlap: int) -> int:
        """Returns where it starts."""
        is_glued = overlap or self._is_cut_by_size or not text or not self._last or self._last[-1] == "\n"
        margin = self._margins.get(key[0], "") if (key := _KEY.match(text)) else ""
        joint = "" if is_glued or text[0] == "\n" else "\n" + margin
        self.parts += joint, text[overlap:]
        start = self._end + len(joint) - overlap
        self._end, self._last = start + len(text), text or self._last
        return start


def _margins(texts: Sequence[str]) -> dict[str, str]:
    """Finds each key's margin, which a splitter strips from a chunk's first line, from the other lines."""
    found: dict[str, set[str]] = defaultdict(set)
    for line in (line for text in texts for line in text.split("\n")[1:]):
        if key := _KEY.match(stripped := line.lstrip(" ")):
            found[key[0]].add(line[: len(line) - len(stripped)])
    return {key: min(margins) for key, margins in found.items() if len(margins) == 1}


def _placed(row: RowText, wanted: str, start: int, stretch: int, run: int) -> Iterator[_Piece]:
    for cell, role, records in row.by_cell:
        if role == wanted:
            for place, (piece, _) in enumerate(row.pieces[cell.value]):
                first = start + len(piece) - len(piece.lstrip())
                if (record := records.get(place)) and not record.is_details:
                    yield _Piece(first, first + len(record.text), record, stretch, run)
                start += len(piece)
            start += 2


def _with_places(pieces: Sequence[_Piece], whole: str) -> list[TextRecord]:
    """Notes where each sentence stands. Those that are no echoes give the whole text back."""
    sentences = []
    place = reach = -1
    read = 0
    in_order = sorted(pieces, key=lambda piece: (piece.start, -piece.end))
    for piece in in_order:
        place += piece.start >= reach
        chunk = InChunk(place, piece.end <= reach, max(read - piece.start, 0), piece.stretch, piece.run)
        before = after = ""
        if piece.end > reach:
            between, end = whole[read : piece.start], _BLANKS.match(whole, piece.end).end()  # type: ignore[union-attr]
            before, after, read = _only_syntax(between), whole[piece.end : end], end
        sentences.append(replace(piece.record, chunk=chunk, before=before, after=after))
        reach = max(reach, piece.end)
    if last := [n for n, sentence in enumerate(sentences) if not sentence.is_echo][-1:]:
        sentences[last[0]] = replace(sentences[last[0]], after=sentences[last[0]].after + _only_syntax(whole[read:]))
    return sentences


def _only_syntax(between: str) -> str:
    """Keeps only the syntax between two sentences. A short value in JSON, such as a role, is left out."""
    return between if is_syntax(between) else "\n\n"
