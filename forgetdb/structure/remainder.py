"""What is left of a document after cuts. It is as it was written, and it still parses."""

import re
from collections.abc import Iterator, Mapping, Sequence
from itertools import accumulate, pairwise

from forgetdb.structure.blocks import Block
from forgetdb.structure.pieces import is_syntax
from forgetdb.structure.reading import read
from forgetdb.text.sentences import Span, listed_people, without_people

Cuts = Mapping[int, Sequence[Span]]
"""By the place of the piece. The spans are in its text without the blanks around it; with none, all of it goes."""

_TAG = re.compile(r"<(/?)([a-zA-Z][\w:.-]*+)(?:\s[^<>]*+)?>|\[(/?)((?i:quote))\b[^\]]*\]")
_CUT = re.compile(b"\1+")
_GOES, _STAYS = b"\1", b"\0"


def remainder(pieces: Sequence[str], cuts: Cuts, text_format: str = "") -> list[str]:
    """What stays of each piece."""
    if not cuts:
        return list(pieces)
    if all(is_syntax(piece) or (place in cuts and not cuts[place]) for place, piece in enumerate(pieces)):
        return [""] * len(pieces)
    edges, cutting, lists = [0, *accumulate(map(len, pieces))], _Cutting("".join(pieces), text_format), {}
    for place, spans in cuts.items():
        text = pieces[place].strip()
        if spans and set(spans) <= set(listed_people(text)):
            lists[place] = pieces[place].replace(text, without_people(text, spans), 1)
            continue
        first = edges[place] + pieces[place].index(text)
        for start, end in spans or [(0, len(text))]:
            cutting.cut(first + start, first + end)
    cutting.finish()
    left = [cutting.left(*span) for span in pairwise(edges)]
    return [
        text.replace(pieces[place].strip(), lists[place].strip(), 1) if place in lists else text
        for place, text in enumerate(left)
    ]


class _Cutting:
    def __init__(self, text: str, text_format: str) -> None:
        self._text, (self._root, self._view) = text, read(text, text_format)
        self._going = bytearray(len(text))

    def cut(self, start: int, end: int, mark: bytes = _GOES) -> None:
        self._going[start:end] = mark * (end - start)

    def left(self, start: int, end: int) -> str:
        if not any(self._going[start:end]):
            return self._text[start:end]
        return "".join(
            sign for sign, goes in zip(self._text[start:end], self._going[start:end], strict=True) if not goes
        )

    def finish(self) -> None:
        emptied: set[Block] = set()
        if self._is_emptied(self._root, emptied):
            self.cut(0, len(self._text))
            return
        self._closed = {found[2] or found[4] for found in _TAG.finditer(self._text) if found[1] or found[3]}
        self._settle(self._root, emptied)
        for start, end in list(self._runs()):
            self._join(start, end)

    def _has_text(self, block: Block) -> bool:
        seen = zip(self._view[block.start : block.end], self._going[block.start : block.end], strict=True)
        return any(not goes and not sign.isspace() for sign, goes in seen)

    def _is_emptied(self, block: Block, emptied: set[Block]) -> bool | None:
        """True if a cut has left no text in it, and None if it never had any."""
        if block.is_leaf:
            found: bool | None = not self._has_text(block)
        else:
            inner = [self._is_emptied(child, emptied) for child in block.children]
            is_cut = True in inner or self._going.find(_GOES, block.start, block.end) >= 0
            found = False if False in inner else is_cut or None
        emptied.update([block] if found else ())
        is_a_shell = block is self._root and any(child.outlasts_its_text for child in block.children)
        return found and not is_a_shell

    def _settle(self, block: Block, emptied: set[Block]) -> None:
        """Drops an emptied block with its frame and its comma. What is cut from one that stays leaves its syntax."""
        if self._going.find(_GOES, block.start, block.end) < 0:
            return
        going = [child in emptied and not child.outlasts_its_text for child in block.children]
        edges = [block.start, *(edge for child in block.children for edge in (child.start, child.end)), block.end]
        gaps = list(pairwise(edges))[::2]
        for gap in gaps:
            self._keep_syntax(*gap, is_frame=not block.is_leaf)
        last = max((place for place, goes in enumerate(going) if not goes), default=-1)
        for place, child in enumerate(block.children):
            if not going[place]:
                self._settle(child, emptied)
                continue
            self.cut(child.start, child.end)
            start, end = gaps[place + (place < last)]
            is_between = place < last or place > 0
            joint = re.fullmatch(r"\s*([,;|/·])\s*", self._view[start:end]) if is_between else None
            if joint and (block.kind == "members" or not child.outlasts_its_text):
                self.cut(start + joint.start(1), start + joint.end(1))

    def _keep_syntax(self, start: int, end: int, *, is_frame: bool) -> None:
        for run in list(_CUT.finditer(self._going, start, end)):
            unpaired: list[re.Match[str]] = []
            for tag in _TAG.finditer(self._text, *run.span()):
                name = tag[2] or tag[4]
                if (tag[1] or tag[3]) and unpaired and unpaired[-1][0][1:].startswith(name):
                    unpaired.pop()
                elif name in self._closed:
                    unpaired.append(tag)
            for tag in unpaired:
                self.cut(tag.start(), tag.end(2 if tag[2] else 4), _STAYS)
                self.cut(tag.end() - 1, tag.end(), _STAYS)
            if is_frame and self._text[run.start()] in "\"'":
                for signs in re.finditer(r"""^["']|["']\s*:.*""", self._text[slice(*run.span())], re.DOTALL):
                    self.cut(run.start() + signs.start(), run.start() + signs.end(), _STAYS)

    def _runs(self) -> Iterator[Span]:
        """Cuts with only blanks between them are one."""
        start = end = -1
        for run in _CUT.finditer(self._going):
            if end < 0 or self._view[end : run.start()].strip():
                yield from [(start, end)] * (end >= 0)
                start = run.start()
            end = run.end()
        yield from [(start, end)] * (end >= 0)

    def _join(self, start: int, end: int) -> None:
        """Closes a cut. Of the blanks on both sides, the wider break stays, and the next line keeps its own margin."""
        view, before, after = self._view, start, end
        while before and view[before - 1].isspace():
            before -= 1
        while after < len(view) and view[after].isspace():
            after += 1
        breaks_before, breaks_after = view.count("\n", before, start), view.count("\n", end, after)
        margin = view.rfind("\n", end, after) + 1
        if before == start > 0 and view[start - 1] in "\"'" and self._text.startswith("\\", end):
            self.cut(start, after)
        elif breaks_after > breaks_before and before:
            self.cut(before, end)
        elif breaks_after:
            self.cut(view.rfind("\n", before, start) + 1, margin)
        elif after == end and view.startswith(('"', "'", "</", "]", "}"), end):
            self.cut(before, end)
        else:
            self.cut(start, after if before < start or not before or is_syntax(view[before - 1]) else end)
