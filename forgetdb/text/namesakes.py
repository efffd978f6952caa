"""Whether a part of the person's name stands in someone else's."""

import regex

from forgetdb.data.reasons import Reason
from forgetdb.frozen.format1 import Form
from forgetdb.text import persons
from forgetdb.text.given_names import is_given_name
from forgetdb.text.lexicon import HONORIFICS, NEUTRAL_WORDS, SENTENCE_OPENERS
from forgetdb.text.mentions import Mention, name_around
from forgetdb.text.name_variants import looks_personal
from forgetdb.text.readings import Certainty

_ORDINARY = SENTENCE_OPENERS | NEUTRAL_WORDS
_WORD_BEFORE = regex.compile(r"(?<=\b(\p{Lu}\p{Ll}+) )")


def given_name_before(mention: Mention) -> str:
    """Gives the word before a short name, in lower case, if that may be a given name; and otherwise "".

    At the start of a sentence the capital says nothing: "Per" is also a name, and no list has every name.
    """
    word = found[1].lower() if (found := _WORD_BEFORE.match(mention.text, mention.start)) else ""
    is_ordinary = word in _ORDINARY or word.endswith("ly") or persons.is_a_noun_for_people(word)
    may_be_one = is_given_name(word) or (mention.pattern.form != Form.GIVEN and not is_ordinary)
    return word if may_be_one and word not in HONORIFICS else ""


def is_anothers_name(mention: Mention) -> bool:
    """Whether it is a part of another person's name, and not of a place's or a firm's."""
    if mention.certainty != Certainty.OTHER or not looks_personal(name_around(mention)):
        return False
    overlapping = (p for p in persons.names_in(mention.text) if p.start < mention.end and mention.start < p.end)
    is_unspaced = not mention.written.isascii() and mention.written.lower() == mention.written.upper()
    return is_unspaced or any(overlapping) or is_given_name(given_name_before(mention))


def may_be_anothers(mention: Mention) -> bool:
    return is_anothers_name(mention) or (mention.reason is Reason.AMBIGUOUS_NAME and not mention.is_whole_name)
