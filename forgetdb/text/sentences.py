"""Sentences, and the part of a text that is about someone."""

from collections.abc import Sequence
from itertools import pairwise

import regex

from forgetdb.frozen.format1 import PARTICLES, tokenise
from forgetdb.text import lexicon
from forgetdb.text.given_names import is_given_name
from forgetdb.thresholds import NAME_LIKE_WORDS

Span = tuple[int, int]

_WORD = r"\p{Lu}[\p{L}\p{M}'’-]*(?:\.(?= \p{Lu}))?"
_NAME = rf"{_WORD}(?: (?:{_WORD}|(?:{'|'.join(sorted(PARTICLES))})(?= )))*"
_PERSON = (
    rf"(?:{_NAME}(?: ?<[^<>\s]+>)?|[^\s,;<>]+@[^\s,;<>]+(?<!\.)|[\p{{Han}}\p{{Katakana}}\p{{Hangul}}ー・]{{2,12}})"
)
_BETWEEN = r"(?:,? (?:and|&|und|et|y|e|en|og|och|i|a|ja|и) |[,;] ?|[、，]| / )"
_LIST = regex.compile(
    rf"\s*(?:[-*•] )?(?:[^:：\n]{{1,40}}[:：]\s*)?(?P<person>{_PERSON})(?:{_BETWEEN}(?P<person>{_PERSON}))+[.。]?\s*"
)
# The library runs on through a quotation, and past a word that may be an abbreviation, such as "May".
_SURE_END = regex.compile(
    r"(?:\b(?:\p{Ll}{4,}|me|us|it|up|him|her|you|May|June|July|March|April|\d{4})\.|\p{L}[?!])[\"”’]? +(?=[\"“]?\p{Lu})"
    r"|[\p{Ll}\d][.?!—–] +(?=\p{Lu}\p{Ll}+(?: \p{Lu}\p{L}*){0,3}: )(?<!\b\p{Lu}\p{Ll}{1,3}\. +)"
)
_AFTER_AN_INITIAL = regex.compile(r"(?<=(?:^|[ (])\p{Lu}\. +)(?!(?:The|He|She|It|They|We|In|This|His|Her)\b)")
_AFTER_A_NUMERAL = regex.compile(r"(?<=^[\s>]*\d+\. +)")
_LONGEST_LIST = 5_000


def sentence_spans(text: str) -> list[Span]:
    """They cover the text. Each takes the blanks after it."""
    import sentencex  # no lookup needs it

    starts = [found["start_index"] for found in sentencex.get_sentence_boundaries("en", text) if found["text"].strip()]
    starts = [
        start
        for start in starts[1:]
        if not (_AFTER_AN_INITIAL.match(text, start) or _AFTER_A_NUMERAL.match(text, start))
    ]
    return list(pairwise(sorted({0, *starts, *(end.end() for end in _SURE_END.finditer(text)), len(text)})))


def listed_people(sentence: str) -> list[Span]:
    """Where each one stands, if the sentence is nothing but a list of people, with or without a heading."""
    found = _LIST.fullmatch(sentence) if len(sentence) <= _LONGEST_LIST else None
    if not found:
        return []
    # "Ann Lee, Chief Executive" has the same shape.
    people = sum(map(_is_surely_a_person, found.captures("person")))
    return found.spans("person") if people > 1 and 2 * people > len(found.spans("person")) else []


def _is_surely_a_person(name: str) -> bool:
    first = tokenise(name)[0]
    return "@" in name or first.unspaced or first.folded in lexicon.HONORIFICS or is_given_name(first.folded)


def without_people(sentence: str, leaving: Sequence[Span]) -> str:
    """A list of people, less some of them. Its last separator, such as "and", stays last."""
    people = listed_people(sentence)
    staying = [sentence[start:end] for start, end in people if (start, end) not in leaving]
    if not staying:
        return ""
    gaps = [sentence[one[1] : other[0]] for one, other in pairwise(people)][len(people) - len(staying) :]
    names = "".join(gap + name for gap, name in zip(["", *gaps], staying, strict=True))
    return sentence[: people[0][0]] + names + sentence[people[-1][1] :]


def ends_a_sentence(text: str) -> bool:
    return text.rstrip().rstrip("\"'”’»」)]*_").endswith((".", "!", "?", "…", "。", "！", "？", "؟", "।"))


def is_label(text: str) -> bool:
    """Little more than a name."""
    return len(text.split()) < NAME_LIKE_WORDS and not ends_a_sentence(text)


def parts_about(text: str, mentions: Sequence[Span]) -> str:
    """The sentences that have a mention; of a list of people, only the mention."""
    parts: list[str] = []
    for start, end in sentence_spans(text):
        if inside := [(first, last) for first, last in mentions if start <= first < end]:
            is_list = bool(listed_people(text[start:end]))
            parts += dict.fromkeys(text[first:last] for first, last in inside) if is_list else [text[start:end].strip()]
    return " ".join(parts)


def is_prose(text: str) -> bool:
    """Sentences, and not a name or a title."""
    words = tokenise(text[:_LONGEST_LIST])
    small = [word for word in words if word.text.islower() and len(word.text) > 1 and word.folded not in PARTICLES]
    is_punctuated = text.rstrip().endswith((".", "!", "?", "。", ":", ","))
    uncased = len(words) > 8 and not any(word.capitalised for word in words)
    return len(small) > 1 or is_punctuated or uncased
