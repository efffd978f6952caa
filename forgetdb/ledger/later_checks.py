"""What the ledger says of a forget beside its own audit: that it failed, or what a later sweep found."""

from dataclasses import dataclass, replace
from datetime import datetime

from forgetdb.data.records import Sealed
from forgetdb.data.status import Status
from forgetdb.data.sweeps import SweepCount, out_of_sight
from forgetdb.ledger.chain import Body
from forgetdb.ledger.receipt_book import UNREFERENCED, StoredReceipt


@dataclass(slots=True, eq=False)
class Failure:
    """A forget that erased nothing, because of a key, a lock or a model. It suppresses nothing either."""

    step: StoredReceipt
    target: str
    """The keyed hash of the name or the source that it was asked for."""
    request: str
    cause: str
    is_over: bool = False
    """It has been made again with success, or withdrawn."""

    @classmethod
    def of(cls, entry: Sealed, body: Body) -> "Failure":
        requests = body["requests"] or [UNREFERENCED + body["id"]]
        step = StoredReceipt(
            *(body["id"], "failed", datetime.fromisoformat(body["time"]), entry.position, entry.hash),
            status=Status.FAILED,
            reference=next((each for each in requests if not each.startswith(UNREFERENCED)), None),
            by=body["by"],
            requests=requests,
        )
        return cls(step, body["target"], body["request"], body["cause"])


@dataclass(frozen=True, slots=True)
class LastSweep:
    """What the latest sweep found of a request's people."""

    time: datetime
    tables: int
    rows: int
    unread: tuple[str, ...]
    counts: tuple[SweepCount, ...]

    @classmethod
    def of(cls, time: datetime, body: Body) -> "LastSweep":
        counts = tuple(SweepCount(*count) for count in body["counts"])
        tables, rows = body["read"]
        return cls(time, tables, rows, tuple(body["unread"]), counts)

    def after(self, earlier: "LastSweep | None", receipt: str) -> "LastSweep":
        """One forget's part of it. What was found earlier in a table that it could not read is not made good."""
        counts = [count for count in self.counts if count.receipt == receipt]
        return replace(self, counts=(*counts, *out_of_sight(earlier.counts if earlier else (), counts, self.unread)))

    @property
    def unexplained(self) -> list[SweepCount]:
        return [count for count in self.counts if not count.explanation]
