"""Whether two names could be one person's or one body's. Alone this is no evidence that they are."""

from collections.abc import Sequence
from itertools import combinations

from forgetdb.frozen.format1 import (
    FUNCTION_WORDS,
    GENERATIONS,
    PLACE_PREFIXES,
    Token,
    core_words,
    folded,
    personal_parts,
    tokenise,
)
from forgetdb.frozen.format2 import unspaced_parts
from forgetdb.text import lexicon
from forgetdb.text.given_names import is_given_name, is_nickname

_LONGEST_NAME = 100
_MINOR_WORDS = FUNCTION_WORDS | {"s"}
_DISTINGUISHING = GENERATIONS | PLACE_PREFIXES | lexicon.RELATIVES


def _abbreviates(short: str, long: str) -> bool:
    return short == long or (len(short) == 1 and long.startswith(short))


def _is_acronym(short: Sequence[Token], long: Sequence[Token]) -> bool:
    letters = "".join(token.folded for token in short)
    initials = "".join(token.folded[0] for token in long if token.folded not in _MINOR_WORDS)
    return len(letters) > 1 and all(token.text.isupper() for token in short) and letters == initials


def _within(short: Sequence[Token], long: Sequence[Token]) -> bool:
    """Each word of `short` occurs in `long` in order, in full or as an initial, and one in full."""
    remaining = iter(long)
    in_order = all(
        any(_abbreviates(word.folded, other.folded) or _abbreviates(other.folded, word.folded) for other in remaining)
        for word in short
    )
    return in_order and any(len(word.text) > 1 and word.folded in {t.folded for t in long} for word in short)


def names_fit(one: str, other: str) -> bool:
    """Whether one name is the other with words left out, cut to initials, or made an acronym."""
    short, long = sorted((core_words(one), core_words(other)), key=len)
    differing = {token.folded for token in short} ^ {token.folded for token in long}
    numbered = any(not token.is_word for token in long)  # Patient 101 B is not short for Patient 101
    if differing & (_DISTINGUISHING | lexicon.PATRONYMICS) or (numbered and differing):
        return False
    qualifiers = {name.partition("(")[2].casefold() for name in (one, other)} - {""}
    return len(qualifiers) < 2 and (_is_acronym(short, long) or _within(short, long))


def varies_personal_name(name: str, text: str) -> bool:
    """Whether `text` holds the surname after the given name and middle names, or after a short form of it.

    "Tomas A. Reinholt" and "Tom Reinholt" vary "Tomas Reinholt"; "Ben Reinholt" does not.
    """
    parts = personal_parts(name)
    ours, theirs = ({token.folded for token in tokenise(side.partition("(")[2])} for side in (name, text))
    if not parts or (ours and theirs and not ours & theirs):
        return False
    given, surname, tokens = parts[0][0].folded, parts[-1], tokenise(text)
    middles = {part[0].folded[0] for part in parts[1:-1]}
    for end in range(1, len(tokens)):
        if tokens[end].folded != surname[0].folded or folded(tokens[end : end + len(surname)]) != folded(surname):
            continue
        for start in range(end - 1, max(end - 4, -1), -1):
            first, between = tokens[start], tokens[start + 1 : end]
            if tokens[start + 1].gap.strip(" _.\"'()-") or any(
                len(token.text) > 1 and token.folded in FUNCTION_WORDS for token in between
            ):
                break
            short, long = sorted((first.folded, given), key=len)
            spelled_middle = any(len(token.text) > 1 and token.folded[0] not in middles for token in between)
            same_given = long.startswith(short) and (len(short) > 2 or (first.capitalised and not spelled_middle))
            same_given = same_given or is_nickname(first.folded, given)
            other_middle = middles and between and not middles & {token.folded[0] for token in between}
            if same_given and not other_middle and (len(given) > 1 or len(first.text) == 1 or between):
                return True
    return False


def looks_personal(text: str) -> bool:
    """Whether a text is shaped like a person's name, in any script."""
    if len(text) > _LONGEST_NAME:
        return False
    return bool(unspaced_parts(text)) or (bool(personal_parts(text)) and not text.islower())


def splits_in_two(name: str) -> list[tuple[str, str]]:
    """The ways in which two columns of a table could hold the name."""
    if parts := personal_parts(name):
        words = ["".join(token.gap + token.text for token in part).strip(", ") for part in parts]
        return [(" ".join(words[:cut]), " ".join(words[cut:])) for cut in range(1, len(words))]
    pieces = unspaced_parts(name)
    return [
        (one, other)
        for one, other in combinations(pieces, 2)
        if folded(tokenise(one + other)) == folded(tokenise(name))
    ]


def is_a_persons_name(name: str) -> bool:
    """Whether a name is shaped like a person's, and has a known given name at either end."""
    parts = personal_parts(name)
    return bool(parts) and (
        is_given_name(parts[0][0].folded) or (len(parts) == 2 and is_given_name(parts[1][0].folded))
    )
