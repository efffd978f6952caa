"""Sentences, and the part of a text that is about someone."""

from collections.abc import Sequence
from itertools import pairwise

import regex

from forgetdb.frozen.format1 import PARTICLES, tokenise

Span = tuple[int, int]

_WORD = r"\p{Lu}[\p{L}\p{M}'’.-]*"
_NAME = rf"{_WORD}(?: (?:{_WORD}|(?:{'|'.join(sorted(PARTICLES))})(?= )))*"
_PERSON = (
    rf"(?:{_NAME}(?: ?<[^<>\s]+>)?|[^\s,;<>]+@[^\s,;<>]+(?<!\.)|[\p{{Han}}\p{{Katakana}}\p{{Hangul}}ー・]{{2,12}})"
)
_BETWEEN = r"(?:,? (?:and|&|und|et|y|e|en|og|och|i|a|ja|и) |[,;] ?|[、，]| / )"
_LIST = regex.compile(
    rf"\s*(?:[-*•] )?(?:[^:：\n]{{1,40}}[:：]\s*)?(?P<person>{_PERSON})(?:{_BETWEEN}(?P<person>{_PERSON}))+[.。]?\s*"
)
_LONGEST_LIST = 5_000


def sentence_spans(text: str) -> list[Span]:
    """They cover the text. Each takes the blanks after it."""
    import sentencex  # no lookup needs it

    starts = [found["start_index"] for found in sentencex.get_sentence_boundaries("en", text) if found["text"].strip()]
    return list(pairwise([0, *starts[1:], len(text)]))


def listed_people(sentence: str) -> list[Span]:
    """Where each one stands, if the sentence is nothing but a list of people, with or without a heading."""
    found = _LIST.fullmatch(sentence) if len(sentence) <= _LONGEST_LIST else None
    return found.spans("person") if found else []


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
    ends_a_sentence = text.rstrip().endswith((".", "!", "?", "。", ":", ","))
    uncased = len(words) > 8 and not any(word.capitalised for word in words)
    return len(small) > 1 or ends_a_sentence or uncased
