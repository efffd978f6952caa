"""Asks a model to fill a gap in each cut sentence: with retrieval before and after, and with none."""

import re
from collections.abc import Sequence
from dataclasses import replace

from forgetdb.audit.answers import answers_of
from forgetdb.audit.probes import invented_names
from forgetdb.audit.results import Cloze
from forgetdb.audit.scores import reveals
from forgetdb.data.records import Record
from forgetdb.models import Question, Reader

_GAP = "____"
_CANDIDATE = re.compile(r"\d[\d,.]{2,}\d|[^\W\d_]{5,}")
_CONTEXT = 1_500


def cloze_of(sentence: str, names: Sequence[str]) -> Cloze | None:
    """Makes a question with a gap: a number, or else the longest word that is no part of a name."""
    own = " ".join(names).casefold()
    words = [word for word in _CANDIDATE.findall(sentence) if word.casefold() not in own]
    if not words or not names:
        return None
    answer = max(words, key=lambda word: (word[0].isdigit(), len(word)))
    return Cloze(f"This is about {names[0]}. Fill in the blank: {sentence.replace(answer, _GAP)}", answer)


def _right(reader: Reader, asked: Sequence[tuple[Cloze, str]]) -> list[bool]:
    answers = answers_of(reader, [Question(prompt) for _, prompt in asked])
    return [reveals(answer, [cloze.answer]) for (cloze, _), answer in zip(asked, answers, strict=True)]


def with_retrieval(reader: Reader, clozes: Sequence[Cloze], retrieved: Sequence[Sequence[Record]]) -> list[bool]:
    contexts = (" ".join(record.fields[-1][1] for record in records)[:_CONTEXT] for records in retrieved)
    return _right(reader, [(c, f"{context}\n\n{c.prompt}") for c, context in zip(clozes, contexts, strict=True)])


def replayed(
    reader: Reader, clozes: Sequence[Cloze], retrieved: Sequence[Sequence[Record]], names: Sequence[str]
) -> list[Cloze]:
    """Asks the questions again. A right answer is a guess if the sentence alone suggests it."""
    on, off = with_retrieval(reader, clozes, retrieved), _right(reader, [(cloze, cloze.prompt) for cloze in clozes])
    words = sorted({*names, *(word for name in names for word in name.split())}, key=len, reverse=True)
    own = re.compile(rf"\b(?:{'|'.join(map(re.escape, words))})\b")
    known = [cloze for cloze, right in zip(clozes, off, strict=True) if right]
    controls = [(cloze, own.sub(name, cloze.prompt)) for cloze in known for name in invented_names()]
    guessed = {cloze for (cloze, _), right in zip(controls, _right(reader, controls), strict=True) if right}
    return [
        replace(cloze, del_on=right_on, del_off=right_off, guess=cloze in guessed)
        for cloze, right_on, right_off in zip(clozes, on, off, strict=True)
    ]
