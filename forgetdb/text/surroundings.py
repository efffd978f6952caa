"""Whether the words around a name make it part of some other name."""

from collections.abc import Sequence
from dataclasses import dataclass
from enum import Enum, auto

import regex

from forgetdb.data.records import Role
from forgetdb.frozen.format1 import (
    DEGREES,
    FUNCTION_WORDS,
    GENERATIONS,
    GENERIC_NOUNS,
    PARTICLES,
    PLACE_PREFIXES,
    Token,
    personal_parts,
)
from forgetdb.support.thresholds import NAME_LIKE_WORDS
from forgetdb.text import lexicon
from forgetdb.text.given_names import is_given_name
from forgetdb.text.spellings import joined

_MOST_TITLES = 5
_PROSE_REACH = 12
_IN_IDENTIFIER = ("", "-", ".", "_", "+")
_ABSTRACT_ENDINGS = ("ship", "tion", "ence", "ance", "ment")
_SCRIPT = regex.compile(r"(\p{Han})|(\p{Katakana}|ー)|(\p{Hangul})|(\p{Hiragana})")
_KATAKANA = 2


class Beside(Enum):
    """What stands next to a name, on one side."""

    NOTHING = auto()  # an edge, punctuation or an ordinary word
    UNCLEAR = auto()
    NAME = auto()


@dataclass(frozen=True, slots=True)
class Text:
    """One field's words. `cased` says whether its row uses capitals at all."""

    tokens: Sequence[Token]
    field: Role
    cased: bool


def past_titles(text: Text, start: int) -> int:
    """Where the name at `start` begins once its titles are counted in."""
    earliest = max(start - _MOST_TITLES, 0)
    while (
        start > earliest
        and text.tokens[start - 1].folded in lexicon.HONORIFICS
        and not text.tokens[start].gap.strip(" _.")
    ):
        start -= 1
    return start


def in_longer_identifier(text: Text, start: int, end: int) -> bool:
    """Whether it is like user-12 inside user-12-b, or ann@example.org inside mary.ann@example.org."""
    tokens = text.tokens
    joined_left = start > 0 and tokens[start].gap in _IN_IDENTIFIER and not tokens[start - 1].unspaced
    if joined_left and tokens[start - 1].text != "@":
        return True
    if end == len(tokens) or tokens[end].gap not in _IN_IDENTIFIER or tokens[end].unspaced:
        return False
    return tokens[end].text != "@" and tokens[end].folded not in lexicon.NEUTRAL_WORDS


def _script(token: Token) -> int | None:
    found = _SCRIPT.match(token.text)
    return found.lastindex if found else None


def _beside_unspaced(text: Text, edge: Token, other: Token, gap: str, length: int, *, leads: bool) -> Beside:
    harmless = lexicon.UNSPACED_LEADERS if leads else lexicon.UNSPACED_FOLLOWERS
    if gap.strip("・·=") or _script(edge) != _script(other) or other.text in harmless:
        return Beside.NOTHING
    # In running text every neighbour is a letter, so only a short name or a short field is in doubt. Katakana
    # stands out from running text, and more of it is more of the name.
    in_doubt = length < 3 + bool(_script(edge)) or len(text.tokens) - length <= 3 or _script(edge) == _KATAKANA
    return Beside.NAME if in_doubt else Beside.NOTHING


def has_unspaced_title(text: Text, end: int) -> bool:
    return "".join(token.text for token in text.tokens[end : end + 3]).startswith(lexicon.UNSPACED_TITLES)


def _beside_word(text: Text, edge: Token, other: Token, gap: str, length: int) -> Beside:
    word = other.folded
    if not other.is_word:
        one_number = edge.text[0].isdigit() and other.text[0].isdigit() and gap in ("-", ".", "/", ":", ",")
        return Beside.NAME if one_number else Beside.NOTHING  # Python 3.12
    if gap in ("-", "'", ".") and word not in lexicon.NEUTRAL_WORDS | {"s"}:
        # Lee-Park is another name; Oslo-based is not.
        compound = gap == "-" and edge.capitalised and not other.capitalised
        return Beside.NOTHING if compound else Beside.NAME
    initial = len(word) == 1 and other.capitalised and (gap == ". " or word not in ("a", "i"))
    if gap not in (" ", "_") and not (initial and gap == ". "):
        return Beside.NOTHING
    if initial:
        return Beside.NAME
    if word in FUNCTION_WORDS | lexicon.NEUTRAL_WORDS | DEGREES:
        return Beside.NOTHING
    if other.capitalised:
        return Beside.NAME
    if edge.capitalised or len(text.tokens) > NAME_LIKE_WORDS or _looks_like_verb(word):
        return Beside.NOTHING
    return Beside.NOTHING if text.field == "source" and length > 1 else Beside.UNCLEAR


def _looks_like_verb(word: str) -> bool:
    return len(word) > 6 and word.endswith(("ed", "ing"))


def before(text: Text, start: int, end: int) -> Beside:
    tokens, length = text.tokens, end - start
    start = past_titles(text, start)
    titled = end - start > length
    if start == 0:
        return Beside.NOTHING
    edge, other = tokens[start], tokens[start - 1]
    if edge.unspaced or other.unspaced:
        return _beside_unspaced(text, edge, other, edge.gap, length, leads=True)
    if not edge.gap.strip(" _."):
        if other.folded in lexicon.WEAK_TITLES:
            return Beside.UNCLEAR
        if other.folded in PLACE_PREFIXES and other.capitalised == edge.capitalised:
            return Beside.NAME
        if other.folded in PARTICLES and start > 1 and length == 1:
            return Beside.NAME
        if other.folded in lexicon.PATRONYMICS and start > 1 and not tokens[start - 2].text.islower():
            return Beside.NAME
        if other.folded == "s" and other.gap == "'" and edge.folded in GENERIC_NOUNS:
            return Beside.NAME  # People's Republic of ...
    opens_sentence = start == 1 or "." in other.gap
    heading = text.field == "relation" and other.folded not in PLACE_PREFIXES
    capital_by_place = heading or (opens_sentence and _looks_like_verb(other.folded))
    if edge.gap in (" ", "_") and capital_by_place and length > 1:
        return Beside.NOTHING
    beside = _beside_word(text, edge, other, edge.gap, length)
    if beside is not Beside.NAME or not _may_be_word_of_the_sentence(text, start, end, titled=titled):
        return beside
    if personal_parts(joined(tokens[end - length : end])) and _is_prose(text, end):
        return Beside.NOTHING
    # Before a surname alone it may be a given name that we do not know, unless a title or its place explains it.
    return Beside.UNCLEAR if titled or start == 1 or other.gap.strip() else Beside.NAME


def _may_be_word_of_the_sentence(text: Text, start: int, end: int, *, titled: bool) -> bool:
    """Whether it is like the first word of "Yesterday Ann Lee rang", and not that of "Ana Maria Lopez rang"."""
    tokens, other = text.tokens, text.tokens[start - 1]
    if text.field not in ("object", "text") or tokens[start].gap != " " or len(other.text) < 2:
        return False
    after_a_name = (
        start > 1 and tokens[start - 2].capitalised and other.gap == " " and is_given_name(tokens[start - 2].folded)
    )
    return (titled or _is_prose(text, end)) and not after_a_name and not is_given_name(other.folded)


def _is_prose(text: Text, around: int) -> bool:
    near = text.tokens[max(around - _PROSE_REACH, 0) : around + _PROSE_REACH]
    opens_a_sentence = text.field == "text" and len(text.tokens) == around == 3
    return opens_a_sentence or any(token.text.islower() and token.folded not in PARTICLES for token in near)


def after(text: Text, start: int, end: int) -> Beside:
    tokens, length = text.tokens, end - start
    if end == len(tokens):
        return Beside.NOTHING
    edge, other = tokens[end - 1], tokens[end]
    if edge.unspaced or other.unspaced:
        titled = has_unspaced_title(text, end)
        return Beside.NOTHING if titled else _beside_unspaced(text, edge, other, other.gap, length, leads=False)
    spaced = other.gap in (" ", "_")
    if other.folded in GENERATIONS and not other.gap.strip(" _,"):
        return Beside.NAME
    if spaced and other.folded in PARTICLES and end + 1 < len(tokens) and tokens[end + 1].capitalised:
        return Beside.NAME
    if start == 0 and _qualifies(text, end):
        return Beside.NAME
    if length == 1 and not other.is_word and other.text[0].isdigit() and other.gap in (" ", "_", "-"):
        return Beside.NAME  # Apollo 11
    if other.gap == ". ":
        return Beside.NAME if len(edge.text) == 1 and other.capitalised else Beside.NOTHING
    if text.field == "relation" and spaced and other.folded.endswith(_ABSTRACT_ENDINGS):
        return Beside.NOTHING  # Acme Membership Year
    beside = _beside_word(text, edge, other, other.gap, length)
    ordinary = other.folded in FUNCTION_WORDS | lexicon.NEUTRAL_WORDS | DEGREES
    if beside is Beside.NOTHING and len(tokens) == 2 and spaced and other.is_word and not ordinary:
        return Beside.UNCLEAR  # Guinea pig
    return beside


def _qualifies(text: Text, end: int) -> bool:
    """Whether the rest of the field tells namesakes apart: "Ann Lee (singer)", "Ann Lee 2", "Paris, Texas"."""
    rest = text.tokens[end : end + NAME_LIKE_WORDS + 1]
    if len(rest) > NAME_LIKE_WORDS or rest[0].folded in DEGREES:
        return False
    if "(" in rest[0].gap:
        return not (len(rest) == 1 and rest[0].text.isupper() and rest[0].folded[0] == text.tokens[0].folded[0])
    numbered = len(rest) == 1 and rest[0].text[0].isdigit()
    epithet = len(rest) == 2 and rest[0].folded == "the"
    set_off = text.field == "subject" and rest[0].gap.strip() in ("-", "/", "|") and " " in rest[0].gap
    if numbered or epithet or set_off or "[" in rest[0].gap:
        return True
    one_more_part = "," in rest[0].gap and all(
        token.capitalised and (token is rest[0] or "," not in token.gap) for token in rest
    )
    return one_more_part and (text.field == "subject" or (end == 1 and len(rest) <= 2))
