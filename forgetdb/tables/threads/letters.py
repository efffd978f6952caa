"""A search by letters alone, for texts that SQL cannot read. It rests on nothing that the planner's search uses."""

import re
import unicodedata
from collections.abc import Sequence

_NO_LETTER = re.compile(r"[\W_]+")


def letters_of(text: str) -> str:
    return _NO_LETTER.sub("", unicodedata.normalize("NFKD", text).casefold().replace("ı", "i"))


def has_pieces(letters: str, needles: Sequence[Sequence[str]]) -> bool:
    """Whether the letters have all the pieces of some needle. Their order is left to the reader of the text."""
    return any(all(letters_of(piece) in letters for piece in needle) for needle in needles)
