"""Comparing spellings."""

from collections.abc import Sequence

from forgetdb.frozen.format1 import exact, folded, is_identifier, plain_order


def respells(one: str, other: str) -> bool:
    """Whether two names could be one. Dropped accents fit; different accents (Hùng, Hưng) do not."""
    ours, theirs = plain_order(one), plain_order(other)
    if folded(ours) != folded(theirs):
        return False
    if is_identifier(one) or is_identifier(other) or any(token.text[0].isdigit() for token in ours[1:]):
        # Here punctuation is meaning: 1.5 is not 1/5, and ann.lee@ is not ann-lee@.
        return [token.gap for token in ours] == [token.gap for token in theirs]
    return folded(ours) in (exact(ours), exact(theirs)) or exact(ours) == exact(theirs)


def word_runs(words: Sequence[str], longest: int) -> set[str]:
    """Every run of up to `longest` consecutive words."""
    return {" ".join(words[start : start + n]) for start in range(len(words)) for n in range(1, longest + 1)}
