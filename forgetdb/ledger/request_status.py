"""A request: a forget with its repeats, reviews and scrub, and the one status that they come to."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from datetime import datetime
from typing import Literal, NamedTuple

from forgetdb.data.reasons import SURELY_THEIRS
from forgetdb.data.records import HeldRecord, Ref
from forgetdb.data.status import Status, standing_verdict
from forgetdb.ledger.history import Erasure, History
from forgetdb.ledger.holds import Hold
from forgetdb.ledger.later_checks import LastSweep
from forgetdb.ledger.receipt_book import UNREFERENCED, StoredReceipt
from forgetdb.planning.items import Shown

WORST_FIRST = (
    *(Status.FAILED, Status.RESIDUAL, Status.NEEDS_REVIEW, Status.MODEL_LEAK, Status.INCONCLUSIVE, Status.DUE),
    *(Status.HELD, Status.VERIFIED, Status.NOT_FOUND, Status.WITHDRAWN),
)
_MODEL_VERDICTS = (Status.MODEL_LEAK, Status.INCONCLUSIVE)
Need = Literal["failure", "returned", "review", "due", "scrub"]
"""What someone has yet to do about a request."""
_JOINT = ("facts", "probes", "text_probes", "failed_full", "residual", "L", "R", "A", "retention_probes", "cascaded")
"""Figures of an audit that cannot be divided among several requests."""


@dataclass(slots=True)
class ErasureRequest:
    id: str
    """Its reference, or else "receipt:" and the id of its first receipt."""
    reference: str | None
    status: Status
    opened: datetime
    updated: datetime
    by: str | None
    triplets: int
    excerpts: int
    held: int
    still_served: int
    """Those of `held` that stand in attached tables."""
    scrubbed: bool
    unfinished: bool
    """An audit was interrupted. `verify(finish=True)` completes it."""
    suppressing: bool
    holds: list[Hold] = field(default_factory=list)
    receipts: list[StoredReceipt] = field(default_factory=list, repr=False)
    open_reviews: list[Shown] = field(default_factory=list, repr=False)
    kept: list[Shown] = field(default_factory=list, repr=False)
    """What a reviewer kept. `review(delete=)` changes that."""
    found_again: list[Shown] = field(default_factory=list, repr=False)
    """What `verify` has found since, and is still stored. `review` and `ledger apply` take it."""
    names_found_again: bool = False
    due: int = 0
    """Those of `held` whose hold has ended."""
    failure: str | None = None
    """Why its last forget failed, until that is made again."""
    model_error: str | None = None
    """Why a model could not be asked, until it has been asked again."""
    sweep: LastSweep | None = field(default=None, repr=False)
    """None unless a sweep has looked for each of its people."""

    @property
    def needs(self) -> list[Need]:
        is_back = bool(self.found_again or self.names_found_again or (self.sweep and self.sweep.unexplained))
        has_failed = self.status in (Status.FAILED, Status.MODEL_LEAK, Status.INCONCLUSIVE, Status.RESIDUAL)
        needs: dict[Need, object] = {
            "failure": self.failure or (has_failed and not is_back),
            "returned": is_back,
            "review": self.open_reviews,
            "due": self.due,
            "scrub": not self.scrubbed and (self.triplets or self.excerpts),
        }
        return [need for need, applies in needs.items() if applies]


class Outstanding(NamedTuple):
    """What is stored now, of one request's records."""

    open_reviews: Sequence[Shown]
    found_again: Sequence[Shown]
    held: Mapping[HeldRecord, Sequence[str]]
    """With the holds that keep each. One with none is due."""


def worst(statuses: Iterable[Status]) -> Status:
    return min(statuses, key=WORST_FIRST.index)


def by_request(history: History) -> dict[str, list[StoredReceipt]]:
    """Sorts the receipts by request, oldest first. Only requests with a forget are listed."""
    found: dict[str, list[StoredReceipt]] = defaultdict(list)
    steps = (*history.receipts.values(), *(failure.step for failure in history.failures.values()))
    for step in sorted(steps, key=lambda step: step.position):
        for request in step.requests:
            found[request].append(step)
    return {id_: own for id_, own in found.items() if own[0].id in history.erasures or own[0].id in history.failures}


def lineages(erasures: Sequence[Erasure]) -> list[list[Erasure]]:
    """The forgets of each target, with what followed them up. One reference may cover several targets."""
    found: list[list[Erasure]] = []
    for erasure in erasures:
        earlier = [each for each in found if any(e.receipt.id in erasure.parents for e in each)]
        for lineage in earlier:
            lineage.append(erasure)
        if not earlier:
            found.append([erasure])
    return found


def _status(lineage: Sequence[Erasure], outstanding: Outstanding) -> Status:
    standing = [erasure for erasure in lineage if not erasure.receipt.withdrawn]
    if all(erasure.follows_up for erasure in standing):
        return Status.WITHDRAWN
    ids, audits = {erasure.receipt.id for erasure in standing}, [erasure.receipt.audit or {} for erasure in standing]
    items = (*outstanding.open_reviews, *outstanding.found_again)
    doubts = [item for item in items if not ids.isdisjoint(getattr(item, "receipts", ()))]
    last = standing[-1]
    found = [last.receipt.status or Status.INCONCLUSIVE]
    if found[0] in (Status.HELD, Status.NEEDS_REVIEW):
        found = [Status.VERIFIED]  # what is held or open now is counted below
    found += [Status.INCONCLUSIVE] * (last.is_unconfirmed or bool(last.gaps))
    # A repeat cannot ask the first audit's questions again, and so cannot make good what those showed.
    found += filter(None, [standing_verdict(audits)])
    found += [Status.RESIDUAL for audit in audits if audit.get("stale_vectors")]
    found += [Status.INCONCLUSIVE for audit in audits if audit.get("retention_lost") or audit.get("text_lost")]
    found += [Status.INCONCLUSIVE for erasure in standing if not erasure.audited]
    found += [Status.RESIDUAL if item.reason in SURELY_THEIRS else Status.NEEDS_REVIEW for item in doubts]
    held = (holds for record, holds in outstanding.held.items() if not ids.isdisjoint(record.receipts))
    found += [Status.HELD if holds else Status.DUE for holds in held]
    found += [Status.VERIFIED for erasure in standing if erasure.receipt.found_anything]
    return worst(found)


def _last_sweep(erasures: Sequence[Erasure]) -> LastSweep | None:
    """The sweep that has looked for all of these people. Its findings stand until the next one."""
    people = [e for e in erasures if e.is_of_entity and not e.receipt.lifted]
    firsts = [lineage[0] for lineage in lineages(people)]
    swept = [erasure.sweep for erasure in people if erasure.sweep]
    counts = tuple(count for sweep in swept for count in sweep.counts)
    if not swept or not (counts or all(erasure.sweep for erasure in firsts)):
        return None
    return replace(min(swept, key=lambda sweep: sweep.time), counts=counts)


def _own_part(receipt: StoredReceipt, request: str, others: Sequence[StoredReceipt], history: History) -> StoredReceipt:
    """Narrows a follow-up, such as a review or a release, to one of the requests that it serves."""
    if receipt.kind not in ("review", "purge", "reapply"):
        return receipt
    summary, share = receipt.audit, None
    if len(receipt.requests) > 1:
        share = _share(receipt, request, others, history)
        receipt = replace(
            receipt,
            deleted_ids=[ref for ref in receipt.deleted_ids if ref in share],
            deleted_excerpts=[ref for ref in receipt.deleted_excerpts if ref in share],
            held=len(history.book.held.get(receipt.id, set()) & share),
        )
    if not summary:
        return receipt
    # A follow-up inherits its forgets' verdicts, which may be strangers'. The request's own are counted anyway.
    if "leaks" in summary:
        has_leak, is_unproven = any(share is None or ref in share for ref in summary["leaks"]), summary["unproven"]
    else:  # format 2 did not say which
        is_own = share is None or bool(summary.get("probes") or summary.get("text_probes"))
        has_leak, is_unproven = (is_own and summary.get("model_verdict") == verdict for verdict in _MODEL_VERDICTS)
    own = Status.MODEL_LEAK if has_leak else Status.INCONCLUSIVE if is_unproven else None
    status = (own or Status.VERIFIED) if receipt.status == summary.get("model_verdict") else receipt.status
    figures = summary if share is None else {name: value for name, value in summary.items() if name not in _JOINT}
    return replace(receipt, status=status, audit=figures | {"model_verdict": own})


def _share(receipt: StoredReceipt, request: str, others: Sequence[StoredReceipt], history: History) -> set[Ref]:
    if receipt.id in history.book.shares:
        return set(history.book.shares[receipt.id].get(request, ()))
    # Format 2 did not say. The request's records are those that its own forgets erased, held or asked about.
    forgets = [history.erasures[r.id] for r in others if r.id in history.erasures and len(r.requests) == 1]
    share: set[Ref] = set()
    for forget in forgets:
        receipt = forget.receipt
        share.update(
            receipt.deleted_ids, receipt.deleted_excerpts, forget.doubts, history.book.held.get(receipt.id, ())
        )
    return share


def summed_up(
    id_: str, receipts: Sequence[StoredReceipt], history: History, outstanding: Outstanding
) -> ErasureRequest:
    """Sums up a request from its receipts."""
    receipts, held = [_own_part(receipt, id_, receipts, history) for receipt in receipts], outstanding.held
    erasures = [replace(history.erasures[r.id], receipt=r) for r in receipts if r.id in history.erasures]
    failures = [failure for r in receipts if (failure := history.failures.get(r.id)) and not failure.is_over]
    sweep, in_force = _last_sweep(erasures), [erasure for erasure in erasures if not erasure.receipt.lifted]
    has_names = any(erasure.names_found_again for erasure in in_force)
    statuses = [_status(lineage, outstanding) for lineage in lineages(erasures)] or [Status.WITHDRAWN]
    statuses += [Status.FAILED] * bool(failures) + [Status.RESIDUAL] * has_names
    statuses += [
        Status.RESIDUAL if each.certain else Status.INCONCLUSIVE for each in (sweep.unexplained if sweep else ())
    ]
    return ErasureRequest(
        id=id_,
        reference=None if id_.startswith(UNREFERENCED) else id_,
        status=worst(statuses),
        opened=receipts[0].time,
        updated=receipts[-1].time,
        by=receipts[0].by,
        triplets=sum(len(receipt.deleted_ids) for receipt in receipts),
        excerpts=sum(len(receipt.deleted_excerpts) for receipt in receipts),
        held=len(held),
        still_served=sum(record.is_in_place for record in held),
        scrubbed=bool(erasures)
        and all(
            receipt.scrubbed
            for receipt in receipts
            if receipt.scrubbed is not None and (receipt.found_anything or receipt is erasures[0].receipt)
        ),
        unfinished=any(not erasure.audited for erasure in erasures),
        suppressing=any(not erasure.receipt.lifted for erasure in erasures),
        receipts=list(receipts),
        open_reviews=list(outstanding.open_reviews),
        found_again=list(outstanding.found_again),
        names_found_again=has_names,
        due=sum(not holds for holds in held.values()),
        failure=failures[-1].cause if failures else None,
        model_error=next(filter(None, (erasure.model_error for erasure in erasures)), None),
        sweep=sweep,
    )
