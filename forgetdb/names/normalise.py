"""When two spellings are one name.

Stored ids and ledger hashes are derived from `name_key`, so it is part of the storage format.
"""

import hashlib
import html
import re
import unicodedata
from collections.abc import Sequence
from uuid import UUID

import regex

_ESCAPE = re.compile(r"""(?<!\\)\\++['"]|(?:\\u[0-9a-fA-F]{4})+|&#?\w{1,10};|(?:%[0-9A-Fa-f]{2})+""")
_INVISIBLE = regex.compile(r"\p{Default_Ignorable_Code_Point}")
_PUNCTUATION = str.maketrans(
    dict.fromkeys("‘’‚‛ʼʻ′`", "'") | dict.fromkeys("“”„‟", '"') | dict.fromkeys("‐‑‒–—―−", "-")
)
# Marks on Latin, Greek and Cyrillic letters, and Hebrew and Arabic vowel points. Other scripts' marks spell.
_ACCENTS = re.compile("[\u0300-\u036f\u0591-\u05bd\u05c1\u05c2\u064b-\u0652]")
_PLAIN_LETTERS = str.maketrans(
    {"ø": "o", "ł": "l", "đ": "d", "ð": "d", "ħ": "h", "ı": "i", "æ": "ae", "œ": "oe", "þ": "th"}
)


def _unescape(found: re.Match[str]) -> str:
    escape = found.group()
    try:
        if escape.startswith("&"):
            return html.unescape(escape)
        if escape.startswith("%"):
            return bytes.fromhex(escape.replace("%", "")).decode()
        if escape.startswith("\\u"):
            return bytes.fromhex(escape.replace("\\u", "")).decode("utf-16-be")
    except UnicodeDecodeError:
        return escape
    return escape[-1]


def tidy(text: str) -> str:
    """Undo what encodings and editors do to text. Case, accents and underscores stay."""
    text = _ESCAPE.sub(_unescape, text)
    if text.isascii():
        return text.replace("`", "'")
    return unicodedata.normalize("NFKC", _INVISIBLE.sub("", text.replace("´", "'"))).translate(_PUNCTUATION)


def caseless(text: str) -> str:
    if text.isascii():
        return text.lower()
    # Case folding leaves a Turkish İ with a stray dot, and can undo composition.
    return unicodedata.normalize("NFKC", text.casefold().replace("i\u0307", "i"))


def unaccented(text: str) -> str:
    if text.isascii():
        return text
    bare = _ACCENTS.sub("", unicodedata.normalize("NFD", text))
    return unicodedata.normalize("NFC", bare).translate(_PLAIN_LETTERS)


def name_key(text: str) -> str:
    """The identity of a name: blind to case, Unicode form, escapes, underscores and spacing."""
    return " ".join(caseless(tidy(text)).replace("_", " ").split())


def name_id(text: str) -> UUID:
    return UUID(bytes=hashlib.blake2b(name_key(text).encode(), digest_size=16).digest())


def key_text(*parts: str) -> str:
    """The text that upstream LMLM embeds for a subject and a relation."""
    return " ".join(part.lower().replace("_", " ").strip() for part in parts)


def word_runs(words: Sequence[str], longest: int) -> set[str]:
    """Every run of up to `longest` consecutive words."""
    return {" ".join(words[start : start + n]) for start in range(len(words)) for n in range(1, longest + 1)}
