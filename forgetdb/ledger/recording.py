"""Writes erasures and their audits into the chain."""

from collections.abc import Iterable, Iterator, Sequence
from typing import Any

from forgetdb.closure import Item, Plan, Target
from forgetdb.ledger import chain
from forgetdb.ledger.keys import Hasher
from forgetdb.ledger.marks import (
    Marks,
    Question,
    erased_mark,
    exact_mark,
    marks_of,
    name_mark,
    request_mark,
    source_mark,
)
from forgetdb.names.mentions import Grade, Matcher
from forgetdb.reasons import Reason
from forgetdb.status import Status
from forgetdb.store import Transaction

_JUDGED_OTHERS = (Reason.OTHER_NAME, Reason.UNRELATED)


def _namesakes(hasher: Hasher, matcher: Matcher, kept: Iterable[Item]) -> Iterator[str]:
    """Subjects that look like the target's name, and are not: their later rows must not be suppressed."""
    for item in kept:
        if any(mention.grade >= Grade.RESPELLED for mention in matcher.in_text(item.subject, "subject")):
            yield name_mark(hasher, item.subject)


def _append(
    transaction: Transaction,
    hasher: Hasher,
    kind: str,
    marks: Marks,
    *,
    deleted: Sequence[Item],
    kept: Sequence[Item],
    namesakes: Iterable[str],
    review: Sequence[Item] = (),
    spared: Sequence[Item] = (),
    parents: Iterable[str] = (),
    closure: str | None = None,
    request: str = "",
) -> str:
    return chain.append(
        transaction,
        hasher,
        kind,
        closure=closure,
        request=request,
        parents=sorted(parents),
        deleted=[item.id for item in deleted],
        marks=marks.to_json(),
        review=[Question.about(hasher, item) for item in (*review, *kept)],
        spared=sorted(exact_mark(hasher, item.triplet) for item in spared),
        kept=sorted(exact_mark(hasher, item.triplet) for item in kept),
        namesakes=sorted(set(namesakes)),
    )


def record_erasure(
    transaction: Transaction,
    hasher: Hasher,
    target: Target,
    plan: Plan,
    kept: Sequence[Item],
    parents: Sequence[str],
) -> str:
    """`kept` are the rows that a reviewer ruled not to be the target's, which holds for its `parents` too."""
    swept = [item.id for item in plan.delete if item.reason in (Reason.WIDE, Reason.BALL)]
    others = [item for item in plan.kept if item.reason is Reason.OTHER_NAME]
    spared = [item for item in plan.kept if item.reason in _JUDGED_OTHERS]
    marks = marks_of(hasher, target, plan, swept)
    if parents and not target.values:
        # A retry knows no value, and must not widen the first forget into a ban on the whole relation.
        marks.wordings = set()
    return _append(
        transaction,
        hasher,
        plan.request.scope,
        marks,
        deleted=plan.delete,
        kept=kept,
        namesakes=_namesakes(hasher, Matcher.of(plan.names), [*kept, *others]),
        review=plan.review,
        spared=spared,
        parents=parents,
        closure=plan.request.closure,
        request=request_mark(hasher, plan.request),
    )


def record_review(
    transaction: Transaction,
    hasher: Hasher,
    matcher: Matcher,
    delete: Sequence[Item],
    keep: Sequence[Item],
    parents: Iterable[str],
) -> str:
    rows = [item for item in delete if not item.labels]
    marks = Marks(rows={erased_mark(hasher, item.triplet) for item in rows})
    marks.labels = {source_mark(hasher, label) for item in delete for label in item.labels}
    namesakes = _namesakes(hasher, matcher, keep)
    return _append(transaction, hasher, "review", marks, deleted=rows, kept=keep, namesakes=namesakes, parents=parents)


def record_audit(
    transaction: Transaction,
    hasher: Hasher,
    erasure_id: str,
    status: Status,
    summary: dict[str, Any],
    review: Sequence[Item] = (),
    *,
    finished: bool = True,
) -> None:
    questions = [Question.about(hasher, item) for item in review]
    chain.append(
        transaction,
        hasher,
        "audit",
        of=erasure_id,
        status=status,
        summary=summary,
        review=questions,
        finished=finished,
    )
