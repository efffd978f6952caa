"""Whether a check may read only what was written since the last full one."""

import json
from contextlib import suppress
from datetime import UTC, datetime
from typing import NamedTuple

from forgetdb.data.status import Status
from forgetdb.ledger.history import History
from forgetdb.operations.erasure.steps import holding
from forgetdb.operations.session import Contents, Session
from forgetdb.support.errors import StoreError


class FullCheck(NamedTuple):
    """A reading of the whole namespace that found nothing."""

    mark: int
    """It saw all that older transactions wrote."""
    position: int
    """The ledger's head then."""
    time: datetime
    holds: list[str]
    """The ids of those in force. What they kept was no finding then."""

    @classmethod
    def beginning(cls, contents: Contents, history: History) -> "FullCheck":
        mark = contents.transaction.full_checks.mark()
        return cls(mark, history.head.position, datetime.now(UTC), _holds_in_force(contents, history))

    @property
    def written(self) -> str:
        return json.dumps([self.mark, self.position, self.time.isoformat(), self.holds])


def _holds_in_force(contents: Contents, history: History) -> list[str]:
    return [hold.id for hold in holding(contents, history).holds]


def _sealed(history: History, written: str) -> str:
    return history.hasher(f"full check\0{written}") + written


def _noted(contents: Contents, history: History) -> FullCheck | None:
    note = contents.transaction.full_checks.last() or ""
    if note != _sealed(history, written := "[" + note.partition("[")[2]):
        return None
    mark, position, time, holds = json.loads(written)
    return FullCheck(mark, position, datetime.fromisoformat(time), holds)


def note_full_check(session: Session, history: History, check: FullCheck) -> None:
    # A role that may not write it only gets full checks.
    with suppress(StoreError), session.database.read(session.namespace) as transaction:
        transaction.full_checks.note(_sealed(history, check.written))


def last_full_check(contents: Contents, history: History) -> FullCheck | str:
    """Gives the check that a reading of the changes can build on, or else why there is none."""
    stored, check = contents.transaction.full_checks, _noted(contents, history)
    if not check or check.position > history.head.position:
        return "no full check that found nothing is on record"
    if not stored.is_comparable(check.mark):
        return "this server cannot tell which rows are newer than the last full check"
    erasures = history.in_force()
    later = (erasure for erasure in erasures if erasure.receipt.position > check.position)
    if any(not erasure.audited or erasure.receipt.status is Status.RESIDUAL for erasure in later):
        return "a forget since the last full check has not passed its audit"
    if any(erasure.found_again or erasure.names_found_again for erasure in erasures):
        return "the last check found something"
    if not set(check.holds) <= set(_holds_in_force(contents, history)):
        return "a hold has ended since the last full check"
    if any(erasure.marks.chains for erasure in erasures):
        return "a new row can complete a chain of old ones, which a deep forget has broken"
    if stored.has_written("attachments", check.mark) or stored.has_written("maps", check.mark):
        return "a table was attached or mapped since the last full check"
    if history.fact_marks and stored.has_written("names", check.mark):
        return "a new alias can make an old row state a forgotten fact"
    return check
