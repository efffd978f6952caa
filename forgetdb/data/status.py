"""The outcomes of a forget."""

from collections.abc import Iterable
from enum import StrEnum
from typing import Any


class Status(StrEnum):
    VERIFIED = "verified"
    NOT_FOUND = "not_found"
    NEEDS_REVIEW = "needs_review"
    RESIDUAL = "residual"
    MODEL_LEAK = "model_leak"
    INCONCLUSIVE = "inconclusive"
    HELD = "held"
    WITHDRAWN = "withdrawn"
    # A request can have these, and a receipt cannot.
    FAILED = "failed"
    DUE = "due"

    def __repr__(self) -> str:
        return repr(self.value)

    @property
    def passed(self) -> bool:
        return self in (Status.VERIFIED, Status.NOT_FOUND, Status.HELD)

    @property
    def meaning(self) -> str:
        return _MEANINGS[self]


_MEANINGS = {
    Status.VERIFIED: "the residual is zero and nothing awaits review",
    Status.NOT_FOUND: "nobody was found under this name, so check it; later writes of it are suppressed",
    Status.NEEDS_REVIEW: "the certain rows are gone; doubtful ones await a decision",
    Status.RESIDUAL: "the store still gives the answer",
    Status.MODEL_LEAK: "the store is clean, but the model's weights know the answer",
    Status.INCONCLUSIVE: "the delete is committed, but the audit could not vouch for it",
    Status.HELD: "all is erased but what a hold keeps",
    Status.WITHDRAWN: "the erasure was a mistake, and is no longer enforced",
    Status.FAILED: "the forget failed and erased nothing; make it again",
    Status.DUE: "a hold has ended, and what it kept is still to be erased",
}


def standing_verdict(summaries: Iterable[dict[str, Any] | None]) -> Status | None:
    """The worst that a model showed in some stored audits."""
    found = {summary.get("model_verdict") for summary in summaries if summary}
    return next((status for status in (Status.MODEL_LEAK, Status.INCONCLUSIVE) if status in found), None)
