"""Cuts a document into the pieces that are stored and judged: sentences, values, and the frames around them."""

from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import NamedTuple

import regex

from forgetdb.structure.markup import HTML_BLOCKS
from forgetdb.structure.reading import Structure, read
from forgetdb.text.splitting import PASSAGE_COST, cost, fitting, sentences_in

_BARE_TAG = rf"</?(?:{'|'.join(sorted(HTML_BLOCKS))}|br|v) ?/?>|\[/?quote\]"
_SYNTAX = regex.compile(rf"""(?i)(?:{_BARE_TAG}|[\s,;:|│"'{{}}\[\]>*•+=-]|\\[nrt])*+""")


class Piece(NamedTuple):
    text: str
    """With the blanks after it. The pieces of a text add up to the text."""
    is_frame: bool
    """It is a key, a label or a tag, which goes when the text that it frames has gone."""

    @property
    def is_syntax(self) -> bool:
        return is_syntax(self.text)


def is_syntax(text: str) -> bool:
    """Whether a piece has no words, so that it is no record and no ruling is about it."""
    return bool(_SYNTAX.fullmatch(text))


def worded(pieces: Sequence[str]) -> list[tuple[int, str, str]]:
    """The place of each piece that is a record, with the syntax before it and the blanks after it.

    The last takes the syntax after it too, so that the records give the whole text back.
    """
    places = [place for place, piece in enumerate(pieces) if not is_syntax(piece)]
    # Something must stand for a text of signs alone when its source or its owner is forgotten.
    places = places or [place for place, piece in enumerate(pieces) if piece.strip()]
    found = []
    for previous, place in pairwise([-1, *places]):
        piece, rest = pieces[place], pieces[place + 1 :] if place == places[-1] else ()
        before = "".join(pieces[previous + 1 : place]) + piece[: len(piece) - len(piece.lstrip())]
        found.append((place, before, piece[len(piece.rstrip()) :] + "".join(rest)))
    return found


def split(text: str, text_format: str = "") -> list[Piece]:
    pieces: list[Piece] = []
    for (start, is_frame), (end, _) in pairwise([*_starts(read(text, text_format)), (len(text), True)]):
        piece = text[start:end]
        if pieces and piece[0].isspace():
            blanks = piece[: len(piece) - len(piece.lstrip())]
            pieces[-1], piece = pieces[-1]._replace(text=pieces[-1].text + blanks), piece.lstrip()
        if pieces and (not pieces[-1].text.strip() or (is_syntax(piece) and pieces[-1].is_syntax and len(piece) < 9)):
            piece = pieces.pop().text + piece
        pieces += (Piece(part, is_frame) for part in fitting(piece) if part)
    return pieces


def _starts(structure: Structure) -> list[tuple[int, bool]]:
    """Where each piece starts, and whether it is a frame."""
    view = structure.view
    starts = {edge: True for block in structure.root.walk() for edge in (block.start, block.end)}
    for leaf in structure.root.leaves():
        at, text = leaf.start, view[leaf.start : leaf.end]
        for sentence in sentences_in(text) if leaf.kind == "prose" else [text]:
            starts[at + len(sentence.rstrip())] = starts.get(at + len(sentence.rstrip()), True)
            starts[at], at = False, at + len(sentence)
    return sorted(pair for pair in starts.items() if pair[0] < len(view))


def packed(pieces: Sequence[str]) -> Iterator[range]:
    """The places of each passage's pieces. One that is full ends with a line, and one half full with a paragraph."""
    start = filled = line = in_line = 0
    for place, piece in enumerate(pieces):
        size, blanks = cost(piece), pieces[place - 1][len(pieces[place - 1].rstrip()) :] if place else ""
        line, in_line = (place, 0) if "\n" in blanks else (line, in_line)
        if is_syntax(piece) and (place + 1 == len(pieces) or "\n" not in blanks) and filled <= PASSAGE_COST:
            pass  # a closing bracket is no passage
        elif blanks.count("\n") > 1 and 2 * filled > PASSAGE_COST:
            yield range(start, place)
            start, filled = place, 0
        elif filled and filled + size > PASSAGE_COST:
            keeps_the_line = line > start and 2 * (in_line + size) <= PASSAGE_COST
            yield range(start, start := line if keeps_the_line else place)
            filled = in_line * keeps_the_line
        filled, in_line = filled + size, in_line + size
    if pieces:
        yield range(start, len(pieces))
