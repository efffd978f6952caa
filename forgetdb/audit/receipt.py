"""What a forget returns, or raises."""

from dataclasses import dataclass, field
from datetime import datetime

from forgetdb.audit.results import Audit
from forgetdb.data.attachments import Coverage
from forgetdb.data.records import ScrubReport, Triplet, only_triplets
from forgetdb.data.reviewing import Reviewed
from forgetdb.data.status import Status
from forgetdb.datamap.tables import RowChange
from forgetdb.planning.items import Excerpt, Item, most_likely_first, shown
from forgetdb.planning.rulings import Rulings, removed
from forgetdb.support.errors import ForgetDBError


@dataclass(frozen=True, slots=True)
class FirstAttempt:
    id: str
    time: datetime
    status: Status | None
    """None if its audit never finished."""
    records: int


@dataclass(slots=True)
class Receipt:
    """Holds the erased text, for the caller alone. The receipt in the store has hashes and counts only."""

    id: str
    status: Status
    deleted: list[Triplet] = field(repr=False)
    review: list[Item] = field(repr=False)
    audit: Audit = field(repr=False)
    suggestions: list[str] = field(default_factory=list, repr=False)
    """Close stored names, if the target had no fact of its own."""
    scrub: ScrubReport | None = None
    excerpts: list[Excerpt] = field(default_factory=list, repr=False)
    """What the other collections held, each with its decision."""
    held: list[Triplet] = field(default_factory=list, repr=False)
    """What left all retrieval, and a hold keeps."""
    reference: str | None = None
    requests: list[str] = field(default_factory=list)
    """The ids of the requests that it belongs to."""
    rows: list[RowChange] = field(default_factory=list, repr=False)
    """What became of each row in a data map's tables."""
    prose_model: str | None = field(default=None, repr=False)
    """The version of the model that weighed the sentences of a forget."""
    reviewed: Reviewed | None = field(default=None, repr=False)
    """What a reviewer that is a program decided."""
    earlier: FirstAttempt | None = field(default=None, repr=False)
    """The first forget of the same target that found something, if this is a repeat."""

    @property
    def scope(self) -> Coverage:
        """Which of the application's tables the status covers, and which it does not."""
        return self.audit.scope

    @classmethod
    def of(cls, id: str, status: Status, rulings: Rulings, audit: Audit) -> "Receipt":
        """The receipt of an erasure that followed these rulings."""
        gone = only_triplets(removed(rulings))
        deleted = [row.triplet for row in gone if not rulings[row].holds]
        held = [row.triplet for row in gone if rulings[row].holds]
        listed = [shown(record, ruling, cosine=getattr(record, "cosine", None)) for record, ruling in rulings.items()]
        doubtful = [item for item, ruling in zip(listed, rulings.values(), strict=True) if ruling.decision == "review"]
        review = [item for item in (*doubtful, *audit.possible) if isinstance(item, Item)]
        excerpts = {item.id: item for item in (*listed, *audit.possible) if isinstance(item, Excerpt)}
        return cls(id, status, deleted, review, audit, excerpts=most_likely_first(excerpts.values()), held=held)


class ForgetIncomplete(ForgetDBError):
    """The delete is committed, but its audit did not pass or its scrub was blocked. `receipt` says why."""

    def __init__(self, receipt: Receipt) -> None:
        self.receipt = receipt
        blocked = receipt.status.passed and receipt.scrub and receipt.scrub.blockers
        cause = f"but the scrub was blocked: {blocked[0]}" if blocked else f"which means that {receipt.status.meaning}"
        super().__init__(f"receipt {receipt.id} is {receipt.status}, {cause}")

    def __reduce__(self) -> tuple[type["ForgetIncomplete"], tuple[Receipt]]:
        return type(self), (self.receipt,)
