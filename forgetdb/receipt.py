"""What a forget returns."""

from dataclasses import dataclass, field

from forgetdb.audit import Audit
from forgetdb.closure import Item
from forgetdb.records import ScrubReport, Triplet
from forgetdb.status import Status


@dataclass(slots=True)
class Receipt:
    """Holds the erased text, for the caller alone. The receipt in the store has hashes and counts only."""

    id: str
    status: Status
    deleted: list[Triplet] = field(repr=False)
    review: list[Item] = field(repr=False)
    audit: Audit = field(repr=False)
    suggestions: list[str] = field(default_factory=list, repr=False)
    """Close stored names, if nothing was found."""
    scrub: ScrubReport | None = None
