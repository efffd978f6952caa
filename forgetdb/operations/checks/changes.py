"""Whether a check may read only what was written since the last full one."""

from contextlib import suppress
from datetime import UTC, datetime
from typing import NamedTuple

from forgetdb.data.status import Status
from forgetdb.ledger.history import History
from forgetdb.operations.session import Contents, Session
from forgetdb.support.errors import StoreError


class FullCheck(NamedTuple):
    """A reading of the whole namespace that found nothing."""

    mark: int
    """It saw all that older transactions wrote."""
    position: int
    """The ledger's head then."""
    time: datetime

    @classmethod
    def beginning(cls, contents: Contents, history: History) -> "FullCheck":
        return cls(contents.transaction.full_checks.mark(), history.head.position, datetime.now(UTC))

    def _seal(self, history: History) -> str:
        return history.hasher(f"full check\0{self.mark}\0{self.position}\0{self.time.isoformat()}")


def note_full_check(session: Session, history: History, check: FullCheck) -> None:
    # A role that may not write it only gets full checks.
    with suppress(StoreError), session.database.read(session.namespace) as transaction:
        transaction.full_checks.note([check.mark, check.position, check.time.isoformat(), check._seal(history)])


def last_full_check(contents: Contents, history: History) -> FullCheck | str:
    """Gives the check that a reading of the changes can build on, or else why there is none."""
    stored = contents.transaction.full_checks
    noted = stored.last()
    check = noted and FullCheck(noted[0], noted[1], datetime.fromisoformat(noted[2]))
    if not noted or not check or noted[3] != check._seal(history) or check.position > history.head.position:
        return "no full check that found nothing is on record"
    if not stored.is_comparable(check.mark):
        return "this server cannot tell which rows are newer than the last full check"
    erasures = history.in_force()
    later = (erasure for erasure in erasures if erasure.receipt.position > check.position)
    if any(not erasure.audited or erasure.receipt.status is Status.RESIDUAL for erasure in later):
        return "a forget since the last full check has not passed its audit"
    if any(erasure.found_again or erasure.names_found_again for erasure in erasures):
        return "the last check found something"
    if any(erasure.marks.chains for erasure in erasures):
        return "a new row can complete a chain of old ones, which a deep forget has broken"
    if stored.has_written("attachments", check.mark) or stored.has_written("maps", check.mark):
        return "a table was attached or mapped since the last full check"
    if history.fact_marks and stored.has_written("names", check.mark):
        return "a new alias can make an old row state a forgotten fact"
    return check
