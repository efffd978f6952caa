"""How surely the words that match a pattern mean its name."""

from collections.abc import Sequence
from enum import IntEnum
from itertools import pairwise

from forgetdb.data.reasons import Reason
from forgetdb.frozen.format1 import (
    STOCK_ANSWERS,
    Digest,
    Form,
    Pattern,
    Token,
    Trait,
    bare_key,
    exact,
    folded,
)
from forgetdb.frozen.format2 import EXACT_ID, SHORT_NAME, id_mark
from forgetdb.support.thresholds import DIGITS_THAT_IDENTIFY, DISTINCT_WORD, SHORTEST_NAMING_ID
from forgetdb.text import lexicon, surroundings
from forgetdb.text.identifiers import is_case_sensitive
from forgetdb.text.spellings import exact_spellings, joined
from forgetdb.text.surroundings import Beside, Text


class Certainty(IntEnum):
    OTHER = 0  # the words are there, and mean something else
    DOUBTFUL = 1
    RESPELLED = 2  # the entity, unless the facts under this spelling disagree with its own
    CERTAIN = 3


Reading = tuple[Certainty, Reason]
"""How surely some words mean the name, and why."""
_CERTAIN = (Certainty.CERTAIN, Reason.MENTIONS)
_RESPELLED = (Certainty.RESPELLED, Reason.RESPELLED)
_SIMILAR = (Certainty.DOUBTFUL, Reason.SIMILAR_SPELLING)
_UNCLEAR = (Certainty.DOUBTFUL, Reason.UNCLEAR_NAME)
_LONGER = (Certainty.DOUBTFUL, Reason.LONGER_NAME)
_PARTIAL = (Certainty.DOUBTFUL, Reason.PARTIAL_NAME)
_OTHER = (Certainty.OTHER, Reason.OTHER_NAME)


def read_name(digest: Digest, pattern: Pattern, written: str, text: Text, start: int, end: int) -> Reading | None:
    words = text.tokens[start:end]
    whole = len(words) == len(text.tokens)
    if pattern.traits & EXACT_ID:
        return _read_id(digest, pattern, written, text, start, end)
    if pattern.traits & SHORT_NAME:
        return _read_short_name(pattern, text, start, end)
    if _is_capitalised_handle(pattern, text, words, whole):
        return _UNCLEAR
    if whole and digest(bare_key(written)) == pattern.key:
        return _UNCLEAR if _could_be_plain_value(pattern, text) else _CERTAIN
    if not _holds_together(pattern, words):
        return _PARTIAL if whole and pattern.form != Form.NAME else None
    if pattern.form >= Form.SHORTENED:
        return (_read_short_name if words[0].unspaced and pattern.form >= Form.SURNAME else _judge_part)(
            pattern, text, start, end
        )
    if pattern.traits & Trait.IDENTIFIER and not _same_signs(digest, pattern, words):
        return _OTHER if any(word.text == "@" for word in words[1:]) else _SIMILAR
    retitled = (
        pattern.form != Form.NAME and pattern.traits & Trait.TITLED and surroundings.past_titles(text, start) < start
    )
    spelling = _SIMILAR if retitled else _judge_spelling(digest, pattern, words, whole)
    return spelling if whole else min(spelling, _judge_place(pattern, text, start, end), key=_doubt)


def _read_id(digest: Digest, pattern: Pattern, written: str, text: Text, start: int, end: int) -> Reading | None:
    words = text.tokens[start:end]
    whole = len(words) == len(text.tokens)
    spellings = (
        [written.strip()] if whole else [words[0].gap[cut:] + joined(words) for cut in range(len(words[0].gap) + 1)]
    )
    if not any(id_mark(digest, spelling) == pattern.key for spelling in spellings):
        return (Certainty.OTHER if is_case_sensitive(joined(words)) else Certainty.DOUBTFUL), Reason.OTHER_ID
    if whole:
        return _UNCLEAR if _could_be_plain_value(pattern, text) else _CERTAIN
    if len(joined(words)) < SHORTEST_NAMING_ID:
        return None
    if surroundings.in_longer_identifier(text, start, end):
        return _LONGER
    is_a_word = len(words) == 1 and words[0].text.isalpha() and len(words[0].text) < DISTINCT_WORD
    return _UNCLEAR if is_a_word or _is_short_number(words) else _CERTAIN


def _is_capitalised_handle(pattern: Pattern, text: Text, words: Sequence[Token], whole: bool) -> bool:
    """Whether a user name has gained a capital. The user alice is not every Alice."""
    is_handle = (
        len(words) == 1 and not pattern.traits & (Trait.CAPITALISED | Trait.IDENTIFIER) and pattern.form == Form.NAME
    )
    return is_handle and words[0].capitalised and not (whole and text.field == "subject")


def read_loose_name(text: Text, start: int, end: int) -> Reading:
    """Reads an inflected name. A subject is not inflected, so Mario Lopez is no form of Maria Lopez."""
    last = text.tokens[end - 1]
    if text.field == "subject" and last.text.lower() != last.text.upper():
        return _OTHER if end - start < len(text.tokens) or not _has_umlaut(text.tokens) else _SIMILAR
    return _OTHER if text.cased and last.text.islower() else _SIMILAR


def _has_umlaut(words: Sequence[Token]) -> bool:
    return any(umlaut in word.exact for word in words for umlaut in ("ä", "ö", "ü", "ae", "oe", "ue"))


def _read_short_name(pattern: Pattern, text: Text, start: int, end: int) -> Reading | None:
    """Reads a part of a name. Alone it means the person, and beside another name it is that one's."""
    tokens, words = text.tokens, text.tokens[start:end]
    if not _holds_together(pattern, words):
        return None
    titled = surroundings.past_titles(text, start) < start or surroundings.has_unspaced_title(text, end)
    if surroundings.past_titles(text, start) == 0 and end == len(tokens):
        return _PARTIAL if titled or len(folded(words)) > 1 or pattern.traits & SHORT_NAME else None
    if words[0].unspaced:
        if len(words) == 1 and not titled:
            return None
        beside = (surroundings.before(text, start, end), surroundings.after(text, start, end))
        return _OTHER if Beside.NAME in beside else _PARTIAL
    if text.cased and words[-1].text.islower():
        return None
    opens_sentence = start == 0 or any(sign in words[0].gap for sign in '.!?:"\n')
    if len(words) == 1 and words[0].folded in lexicon.COMMON_WORDS and not titled:
        is_word = words[0].folded in lexicon.CALENDAR or not text.cased
        if is_word or (opens_sentence and words[0].folded in lexicon.SENTENCE_OPENERS):
            return None
    beside = (surroundings.before(text, start, end), surroundings.after(text, start, end))
    return _OTHER if Beside.NAME in beside else _PARTIAL


def _same_signs(digest: Digest, pattern: Pattern, words: Sequence[Token]) -> bool:
    """Whether the punctuation is the same. In an identifier, other signs make another identifier."""
    written = joined(words)
    return any(digest(bare_key(sign + written)) == pattern.key for sign in ("", words[0].gap[-1:]))


def _judge_spelling(digest: Digest, pattern: Pattern, words: Sequence[Token], whole: bool) -> Reading:
    one_short_word = len(words) == 1 and len(words[0].text) < DISTINCT_WORD
    if pattern.exact not in map(digest, exact_spellings(words)):
        both_accented = pattern.traits & Trait.ACCENTED and exact(words) != folded(words)
        return _SIMILAR if both_accented or one_short_word else _RESPELLED
    if pattern.form == Form.INVERTED:
        # Without its comma, or inside a list, it may be a different name or two of them.
        commas = sum("," in word.gap for word in words[1:])
        return _RESPELLED if whole and commas == 1 else _SIMILAR
    if pattern.form == Form.RESPELLED or whole:
        return _SIMILAR if one_short_word or _is_short_number(words) else _RESPELLED
    return _CERTAIN


def _doubt(reading: Reading) -> tuple[Certainty, bool]:
    return reading[0], reading is _SIMILAR


def _is_short_number(words: Sequence[Token]) -> bool:
    digits = "".join(word.text for word in words)
    return digits.isdigit() and len(digits) < DIGITS_THAT_IDENTIFY


def _could_be_plain_value(pattern: Pattern, text: Text) -> bool:
    """Whether it may be a plain value, such as "May", "no" or "turkey", and not the entity of that name."""
    if len(text.tokens) != 1 or text.field == "subject":
        return False
    word = text.tokens[0]
    lowered = text.cased and word.text.islower() and bool(pattern.traits & Trait.CAPITALISED)
    numeric = _is_short_number(text.tokens)
    return lowered or numeric or text.field == "relation" or word.folded in lexicon.CALENDAR | STOCK_ANSWERS


def _holds_together(pattern: Pattern, words: Sequence[Token]) -> bool:
    """Whether the words are one name, and no list or sentence breaks between them, as in "met Ann. Lee left"."""
    if pattern.traits & Trait.PUNCTUATED or pattern.form == Form.INVERTED:
        return True
    for previous, word in pairwise(words):
        signs = word.gap.strip()
        after_initial = signs == "." and (len(previous.text) == 1 or word.gap == ".")
        initial_last = signs == "," and len(word.text) == 1 and pattern.form == Form.SHORTENED
        if signs not in ("", "_", "-", "'", "''", "+", "・", "·") and not after_initial and not initial_last:
            return False
    return True


def _judge_place(pattern: Pattern, text: Text, start: int, end: int) -> Reading:
    """Judges a full name inside a longer text."""
    words = text.tokens[start:end]
    if pattern.traits & Trait.IDENTIFIER:
        if surroundings.in_longer_identifier(text, start, end):
            return _OTHER if any(word.text == "@" for word in words) else _LONGER
        return _UNCLEAR if _is_short_number(words) else _CERTAIN
    if text.field == "subject" and any(token.text == "@" for token in text.tokens[end : end + 3]):
        return _UNCLEAR  # an address with facts of its own may be anybody's
    left, right = surroundings.before(text, start, end), surroundings.after(text, start, end)
    if len(words) == 1 and not words[0].unspaced and (reading := _judge_word(pattern, text, start)):
        return reading
    if left is Beside.NAME and pattern.traits & Trait.FAMILY_NAME and _after_given_name(text, start):
        return _OTHER
    if Beside.NAME in (left, right):
        return _LONGER
    lowered = text.cased and pattern.traits & Trait.CAPITALISED and all(word.text.islower() for word in words)
    ordinary = any(word.folded in lexicon.COMMON_WORDS for word in words)
    return _UNCLEAR if Beside.UNCLEAR in (left, right) or (lowered and ordinary) else _CERTAIN


def _judge_word(pattern: Pattern, text: Text, index: int) -> Reading | None:
    """What speaks against a one-word name in running text, if anything does."""
    word = text.tokens[index]
    common = word.folded in lexicon.COMMON_WORDS
    brief = len(word.text) <= 2 and word.text.isalnum()
    lowered = word.text.islower() and bool(pattern.traits & Trait.CAPITALISED)
    if pattern.traits & Trait.UPPER and (common or brief) and not word.text.isupper():
        return _OTHER
    if lowered and (common or brief):
        return _OTHER
    neighbours = text.tokens[max(index - 1, 0) : index + 2]
    if word.folded in lexicon.CALENDAR and any(token.text[0].isdigit() for token in neighbours):
        return _OTHER
    titled = surroundings.past_titles(text, index) < index
    mid_sentence = word.folded in lexicon.HOMONYMS and index > 0 and word.gap == " " and text.field != "relation"
    may_be_the_word = common and not titled and not mid_sentence
    lost_its_capital = lowered and text.cased and len(word.text) < DISTINCT_WORD
    return _UNCLEAR if may_be_the_word or brief or lost_its_capital else None


def _after_given_name(text: Text, start: int) -> bool:
    previous = text.tokens[start - 1]
    return len(previous.text) > 1 and previous.folded not in lexicon.HONORIFICS


def _judge_part(pattern: Pattern, text: Text, start: int, end: int) -> Reading | None:
    """Initials, a lone surname and the like are never more than doubtful."""
    tokens, words = text.tokens, text.tokens[start:end]
    stands_alone = surroundings.past_titles(text, start) == 0 and end == len(tokens)
    one_word = pattern.form >= Form.SURNAME or len(words) == 1
    if one_word and words[-1].folded in lexicon.COMMON_WORDS:
        titled = surroundings.past_titles(text, start) < start
        return _PARTIAL if titled or (stands_alone and text.field == "subject") else None
    if stands_alone:
        return _PARTIAL
    if pattern.form == Form.GIVEN:
        ends_the_name = surroundings.after(text, start, end) is not Beside.NAME
        titled = surroundings.past_titles(text, start) < start and ends_the_name
        alone = surroundings.before(text, start, end) is Beside.NOTHING
        return _PARTIAL if alone and (titled or _possessive(tokens, end)) else None
    if text.cased and not words[-1].capitalised and not any(token.text == "@" for token in tokens[end : end + 1]):
        return None
    left, right = surroundings.before(text, start, end), surroundings.after(text, start, end)
    if pattern.form == Form.SURNAME:
        inverted = end < len(tokens) and start == 0 and "," in tokens[end].gap
        # Emperor Gaozong of Tang; Malone's Dinghies; William "Bill" Smith; the Darwin family.
        epithet = (
            start > 2 and tokens[start - 1].folded == "of" and all(t.capitalised for t in tokens[start - 3 : start - 1])
        )
        named_after = (
            end < len(tokens) and tokens[end].gap == "'" and not _possessive(tokens, end) and end + 1 < len(tokens)
        )
        nicknamed = start > 1 and tokens[start].gap in ('" ', ") ") and tokens[start - 2].capitalised
        family = any(token.folded in ("family", "dynasty") for token in tokens[end : end + 1])
        others = inverted or epithet or named_after or nicknamed or family
        return _OTHER if Beside.NAME in (left, right) or others else _PARTIAL
    return _OTHER if Beside.NAME in (left, right) and not pattern.traits & Trait.IDENTIFIER else _PARTIAL


def _possessive(tokens: Sequence[Token], end: int) -> bool:
    """Whether it is as in "Ann's car", and not "Ann's Corner", which is a name of its own."""
    following = tokens[end : end + 2]
    return len(following) == 2 and (following[0].gap, following[0].text) == ("'", "s") and not following[1].capitalised
