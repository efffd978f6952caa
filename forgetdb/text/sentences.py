"""Sentences, and the part of a text that is about someone."""

from collections.abc import Sequence
from itertools import pairwise

import regex

from forgetdb.frozen.format1 import PARTICLES, tokenise
from forgetdb.support.thresholds import MANY_OTHERS, NAME_LIKE_WORDS
from forgetdb.text import lexicon
from forgetdb.text.given_names import is_given_name

Span = tuple[int, int]

_WORD = r"\p{Lu}[\p{L}\p{M}'’-]*(?:\.(?= \p{Lu}))?"
_NAME = rf"{_WORD}(?: (?:{_WORD}|(?:{'|'.join(sorted(PARTICLES))})(?= )))*"
_PERSON = (
    rf"(?:{_NAME}(?: ?<[^<>\s]+>| \([^()\n]{{1,40}}\))?|[^\s,;<>]+@[^\s,;<>]+(?<!\.)"
    rf"|\"[^\"\n]{{1,60}}\" ?<[^<>\s]+>|\[{_NAME}\]\([^()\s]*\)"
    rf"|[\p{{Han}}\p{{Katakana}}\p{{Hangul}}ー・]{{2,12}})"
)
_BETWEEN = r"(?:,?\s(?:and|&|und|et|y|e|en|og|och|i|a|ja|и)\s|[,;]\s*|[、，]| [/|·] )"
_SURNAME_FIRST = rf"{_NAME}, {_NAME}(?: ?<[^<>\s]+>)?"
_RUNS = [
    regex.compile(rf"(?<![^\s:：(\[、，,;])(?P<person>{person})(?:{between}(?P<person>{person}))+")
    for person, between in ((_SURNAME_FIRST, r";\s*"), (_PERSON, _BETWEEN))
]
_ONE_PERSON = regex.compile(rf"(?<![\w.]){_WORD} {_NAME}|(?<![\w.+-])[\w.+-]+@[\w.-]+")
_AROUND_A_LIST = regex.compile(r"\s*(?:[-*•] )?(?:[^:：\n]{1,40}[:：]\s*|and |& )?\0[.。,;]?\s*")
# The library runs on through a quotation, and past a word that may be an abbreviation, such as "May".
_SURE_END = regex.compile(
    r"(?:\b(?:\p{Ll}{4,}|me|us|it|up|him|her|you|May|June|July|March|April|\d{4})\.|\p{L}[?!])[\"”’]? +(?=[\"“]?\p{Lu})"
    r"|(?<=(?:^|\s)\p{L}{3,})[.?!](?=\p{Lu}\p{Ll}*(?:,? |$))"
    r"|[\p{Ll}\d][.?!—–] +(?=\p{Lu}\p{Ll}+(?: \p{Lu}\p{L}*){0,3}: )(?<!\b\p{Lu}\p{Ll}{1,3}\. +)"
)
# After an initial, a list's numeral, or an abbreviation that leads on to something.
_NO_END = regex.compile(
    r"(?<=(?:^|[ (])(?:\p{Lu}|(?i:approx|attn|esp|excl|incl))\. +)(?!(?:The|He|She|It|They|We|In|This|His|Her)\b)"
    r"|(?<=^[\s>]*\d+\. +)"
)
_LONGEST_LIST = 5_000


def sentence_spans(text: str) -> list[Span]:
    """Finds the sentences. Their spans cover the text, and each takes the blanks after it."""
    import sentencex  # no lookup needs it

    starts = [found["start_index"] for found in sentencex.get_sentence_boundaries("en", text) if found["text"].strip()]
    starts = [*starts[1:], *(end.end() for end in _SURE_END.finditer(text))]
    return list(pairwise(sorted({0, *(start for start in starts if not _NO_END.match(text, start)), len(text)})))


def listed_people(sentence: str) -> list[Span]:
    """Where each one stands in its longest list of people. Two or three are one only if the sentence has no more."""
    text = sentence.replace("\n", " ") if len(sentence) <= _LONGEST_LIST else ""
    for runs in _RUNS:
        if found := max(runs.finditer(text), key=lambda run: len(run.captures("person")), default=None):
            spans = found.spans("person")
            # "Ann Lee, Chief Executive" has the same shape.
            people = sum(map(_is_surely_a_person, found.captures("person")))
            is_bare = _AROUND_A_LIST.fullmatch(f"{text[: found.start()]}\0{text[found.end() :]}")
            is_long = len(spans) > MANY_OTHERS and (2 * people > len(spans) or people > MANY_OTHERS)
            if is_long or (is_bare and people > 1 and 2 * people > len(spans)):
                return spans
    return []


def people_in(text: str) -> list[Span]:
    return [found.span() for found in _ONE_PERSON.finditer(text[:_LONGEST_LIST]) if _is_surely_a_person(found[0])]


def _is_surely_a_person(name: str) -> bool:
    first = tokenise(name.partition("<")[0].partition("(")[0].rpartition(", ")[2] or name)[0]
    return "@" in name or first.unspaced or first.folded in lexicon.HONORIFICS or is_given_name(first.folded)


def without_people(sentence: str, leaving: Sequence[Span]) -> str:
    """Takes some people out of a list. Its last separator, such as "and", stays last."""
    people = listed_people(sentence)
    staying = [sentence[start:end] for start, end in people if (start, end) not in leaving]
    if not staying:
        return ""
    gaps = [sentence[one[1] : other[0]] for one, other in pairwise(people)][len(people) - len(staying) :]
    names = "".join(gap + name for gap, name in zip(["", *gaps], staying, strict=True))
    return sentence[: people[0][0]] + names + sentence[people[-1][1] :]


def ends_a_sentence(text: str) -> bool:
    return text.rstrip().rstrip("\"'”’»」)]*_").endswith((".", "!", "?", "…", "。", "！", "？", "؟", "।"))


def has_several_sentences(text: str) -> bool:
    return bool(regex.search(r"\b\p{Ll}{2,}[.!?] \p{Lu}|\p{L}{4}[.!?] \p{Lu}|。.", text))


def is_label(text: str) -> bool:
    """Whether a text is little more than a name."""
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
