"""Text as it was meant, before a mail program, an editor or a wrong encoding broke the words in it."""

import quopri
from email.errors import HeaderParseError
from email.header import decode_header, make_header
from typing import NamedTuple

import regex

_INLINE_TAG = r"(?i:</?(?:a|b|i|u|em|font|mark|small|span|strong|wbr)(?:\s[^<>]*+)?/?>|\[/?[biu]\])"
_AFTER_A_LEAD_BYTE = r"[\x80-\xbfŒœŠšŸŽžƒˆ˜–—‘-„†-•…‰‹›€™]"
_DAMAGE = regex.compile(
    rf"(?P<joint>=\r?\n|(?<=\p{{L}})[-\xad]\r?\n[ >]*(?=\p{{Ll}}))"
    rf"|(?P<mark>{_INLINE_TAG}|\*\*|(?<=\p{{L}})\*|\*(?=\p{{L}})|(?<=\p{{L}}-)\r?\n[ >]*|(?<=\n)(?:> ?)+)"
    rf"|(?P<printable>(?:=[0-9A-F]{{2}}(?:=\r?\n)?)+)"
    rf"|(?P<header>=\?[\w-]+\?[BQbq]\?[^\s?]*\?=(?:\s+=\?[\w-]+\?[BQbq]\?[^\s?]*\?=)*)"
    rf"|(?P<misread>(?:[Â-ô]{_AFTER_A_LEAD_BYTE}+)+)"
)


class Repaired(NamedTuple):
    text: str
    starts: list[int]
    """Where each of its characters starts in the text as stored."""
    ends: list[int]
    joints: set[int]
    """The stored offsets at which a word seems to begin or end, and does not."""

    def stored(self, start: int, end: int) -> tuple[int, int]:
        return self.starts[start], self.ends[end - 1]


def repaired(text: str) -> Repaired | None:
    """Mends a text that was decoded wrongly, or gives None if nothing in it looks damaged."""
    if not _DAMAGE.search(text):
        return None
    parts, found, at = list[str](), Repaired("", [], [], set()), 0
    for damage in (*_DAMAGE.finditer(text), None):
        start, end = damage.span() if damage else (len(text), len(text))
        meant = _as_meant(damage) if damage else ""
        parts += text[at:start], meant
        found.starts.extend((*range(at, start), *[start] * len(meant)))
        found.ends.extend((*range(at + 1, start + 1), *[end] * len(meant)))
        found.joints.update((start, end) if damage and damage["joint"] else ())
        at = end
    return found._replace(text="".join(parts))


def _as_meant(damage: regex.Match[str]) -> str:
    if damage["misread"]:
        import ftfy  # slow to import, and seldom needed

        # The library weighs whether a repair reads better, and needs a letter before the signs to tell.
        return ftfy.fix_encoding("a" + damage[0])[1:]
    try:
        if damage["header"]:
            return str(make_header(decode_header(damage[0])))
        meant = quopri.decodestring(damage[0].encode()) if damage["printable"] else b""
    except (LookupError, ValueError, HeaderParseError):
        return damage[0]
    try:
        return meant.decode()
    except UnicodeDecodeError:
        return meant.decode("latin-1")


def damaged_spellings(name: str) -> list[str]:
    """How a name that is not ASCII is stored after such damage. No index term leads to these."""
    if name.isascii():
        return []
    encodings = [name.encode(), *([name.encode("latin-1")] if max(name) <= "\xff" else [])]
    misread = [name.encode().decode(encoding, "ignore") for encoding in ("latin-1", "cp1252")]
    return [*misread, *(quopri.encodestring(each).decode().replace("=\n", "") for each in encodings)]
