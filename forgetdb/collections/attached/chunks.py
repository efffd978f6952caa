"""Reads the rows of one source as one document. A splitter leaves no order but the overlap of its chunks."""

import json
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

from forgetdb.collections.attached.row_text import RowText
from forgetdb.records import TextRecord
from forgetdb.thresholds import OVERLAPPING_SHARE, SHORTEST_OVERLAP

_LONGEST_OVERLAP = 4_000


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
    end = stretch = run = 0
    for number, overlap in chain:
        run += not (overlap or in_order)
        stretch += not (overlap or (is_one_text and together))
        pieces += _placed(rows[number], "text", end - overlap, stretch, run)
        end += len(texts[number]) - overlap
    for number, row in enumerate(rows, 1):
        pieces += _placed(row, "prose", pieces[-1].end + end if pieces else 0, stretch + number, run + number)
    return _with_places(pieces)


def _placed(row: RowText, wanted: str, start: int, stretch: int, run: int) -> Iterator[_Piece]:
    for cell, role, records in row.by_cell:
        if role == wanted:
            for piece, record in zip(row.pieces[cell.value], records, strict=True):
                first = start + len(piece) - len(piece.lstrip())
                if not record.is_details:
                    yield _Piece(first, first + len(record.text), record, stretch, run)
                start += len(piece)
            start += 2


def _with_places(pieces: Sequence[_Piece]) -> list[TextRecord]:
    sentences = []
    place = reach = -1
    for piece in sorted(pieces, key=lambda piece: (piece.start, -piece.end)):
        place += piece.start >= reach
        if part := piece.record.part:
            part = part._replace(place=place, is_echo=piece.end <= reach, stretch=piece.stretch, run=piece.run)
        sentences.append(replace(piece.record, part=part))
        reach = max(reach, piece.end)
    return sentences
