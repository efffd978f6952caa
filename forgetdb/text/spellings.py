"""Comparing spellings."""

import re
from collections.abc import Sequence

from rapidfuzz import fuzz

from forgetdb.frozen import format2
from forgetdb.frozen.format1 import Token, caseless, exact, folded, is_identifier, loose_key, plain_order
from forgetdb.support.thresholds import SAME_NAME_MISTYPED


def respells(one: str, other: str) -> bool:
    """Whether two names could be one. Dropped accents fit; different accents (Hùng, Hưng) do not."""
    ours, theirs = plain_order(one), plain_order(other)
    if folded(ours) != folded(theirs):
        return False
    if is_identifier(one) or is_identifier(other) or any(token.text[0].isdigit() for token in ours[1:]):
        # Here punctuation is meaning: 1.5 is not 1/5, and ann.lee@ is not ann-lee@.
        return [token.gap for token in ours] == [token.gap for token in theirs]
    return folded(ours) in (exact(ours), exact(theirs)) or not exact_spellings(ours).isdisjoint(exact_spellings(theirs))


def word_runs(words: Sequence[str], longest: int) -> set[str]:
    """Every run of up to `longest` consecutive words."""
    return {" ".join(words[start : start + n]) for start in range(len(words)) for n in range(1, longest + 1)}


def joined(tokens: Sequence[Token]) -> str:
    """The words as they were written, with what stands between them."""
    return tokens[0].text + "".join(token.gap + token.text for token in tokens[1:])


def may_be_a_slip_for(typed: str, stored: str) -> bool:
    """Whether one name may be a slip for the other. Two ids or numbered names that differ in a digit are two."""
    ours, theirs = loose_key(typed), loose_key(stored)
    same_digits = [sign for sign in ours if sign.isdigit()] == [sign for sign in theirs if sign.isdigit()]
    return same_digits and fuzz.ratio(ours, theirs) >= SAME_NAME_MISTYPED


def exact_spellings(words: Sequence[Token]) -> set[str]:
    """The words without case. In Turkish, I is the capital of ı, which format 1 keeps apart from i."""
    dotless = [caseless(word.text.replace("I", "ı")) for word in words]
    dotless_inside = [word.exact[0] + turkish[1:] for word, turkish in zip(words, dotless, strict=True)]
    return {exact(words), exact(words).replace("ı", "i"), " ".join(dotless), " ".join(dotless_inside)}


_PLAIN = re.compile(r"[A-Za-z0-9]+(?:[ -][A-Za-z0-9]+)*")


def plain_words(text: str) -> list[str] | None:
    """The folded words that `tokenise` would give, several times sooner. None for a text that needs it."""
    return text.lower().replace("-", " ").split() if _PLAIN.fullmatch(text) else None


_NEEDS_THE_TOKENISER = re.compile(r"[^ -~\t\n\r]|[\\&%]")
ASCII_WORD = re.compile(r"(?:(?<![^\s(])\.)?[a-z0-9]+(?:\+\+|[+#%](?![a-z0-9]))?|[&@]")
"""A token of a text in small ASCII letters, as `tokenise` has it."""


_SIMPLE = re.compile(r"""[A-Za-z0-9 ,.;:!?'"()-]+""")


def simple_words(text: str) -> list[str]:
    """The folded words of a text in ASCII letters and everyday punctuation. Any other text gives none."""
    return ASCII_WORD.findall(text.lower()) if _SIMPLE.fullmatch(text) else []


def run_words(text: str) -> list[str]:
    """Format 2's `run_words`, several times sooner for plain English."""
    if _NEEDS_THE_TOKENISER.search(text):
        return format2.run_words(text)
    return [word for word in ASCII_WORD.findall(text.lower()) if word[0].isalnum()]
