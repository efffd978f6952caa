"""Whether an answer is right."""

from collections import Counter
from collections.abc import Iterable

from forgetdb.names.values import answer_key, answer_words, is_trivial


def exact_match(answer: str | None, golds: Iterable[str]) -> bool:
    return answer is not None and answer_key(answer) in map(answer_key, golds)


def reveals(answer: str | None, golds: Iterable[str]) -> bool:
    """A model's answer is right if it is the value, or a sentence that contains it."""
    golds, said = list(golds), f" {answer_key(answer or '')} "
    return exact_match(answer, golds) or any(
        f" {answer_key(gold)} " in said for gold in golds if len(gold) > 2 and not is_trivial(gold)
    )


def token_f1(answer: str | None, golds: Iterable[str]) -> float:
    if not answer:
        return 0.0
    said = Counter(answer_words(answer))
    wanted = [Counter(answer_words(gold)) for gold in golds]
    return max((2 * (said & gold).total() / (said.total() + gold.total()) for gold in wanted), default=0.0)


def routes(*, right_on: bool, right_off: bool | None, stated: bool) -> tuple[bool | None, bool, bool]:
    """L, R and A. `stated` is whether a retrieved row states the fact; `right_off` is None with no model."""
    return right_off, right_on and not right_off, right_on and not stated
