"""What a certificate states about a request."""

from collections.abc import Sequence
from dataclasses import asdict
from datetime import datetime
from typing import Any

from forgetdb.data.status import Status
from forgetdb.ledger.history import History
from forgetdb.ledger.later_checks import LastSweep
from forgetdb.ledger.receipt_book import StoredReceipt, requests_of
from forgetdb.ledger.request_status import ErasureRequest, worst
from forgetdb.operations.requests.finding import called, summaries
from forgetdb.operations.session import Session
from forgetdb.support.english import plural
from forgetdb.support.errors import BrokenLedger, InvalidInput

Statement = dict[str, Any]

_FIGURES = (
    "facts",
    "probes",
    "text_probes",
    "failed_full",
    "residual",
    "L",
    "R",
    "A",
    "retention_probes",
    "retention_lost",
    "derivations",
    "cascaded",
)
_KINDS = {"entity": "everything about one person or entity", "fact": "one fact", "source": "one source"}
_NEVER_COVERED = (
    "Backups, logs, caches, exports and source documents outside this database.",
    "Text that describes the person without a name or an identifier; and inference beyond short chains of facts.",
    "Anything written to the application's own tables after the last audit.",
)


def _moment(time: datetime | None) -> str | None:
    return time.isoformat(timespec="seconds") if time else None


def _step(receipt: StoredReceipt) -> Statement:
    audit = receipt.audit
    return {
        "receipt": receipt.id,
        "kind": receipt.kind,
        "time": _moment(receipt.time),
        "by": receipt.by,
        "status": receipt.status,
        "prose_model": receipt.prose_model,
        "reviewed": receipt.reviewed and asdict(receipt.reviewed),
        "audit": audit and {name: audit.get(name) for name in _FIGURES},
    }


def _sweep(sweep: LastSweep) -> Statement:
    found = [
        {"table": each.table, "column": each.column, "rows": each.rows, "explanation": each.explanation}
        for each in sweep.counts
    ]
    return {
        "time": _moment(sweep.time),
        "tables": sweep.tables,
        "rows": sweep.rows,
        "found": found,
        "unread": sweep.unread,
    }


def _coverage(request: ErasureRequest, history: History) -> tuple[list[str], list[str]]:
    forgets = [
        r for r in request.receipts if r.kind in _KINDS and (not r.withdrawn or request.status is Status.WITHDRAWN)
    ]
    scopes = [scope for receipt in forgets if (scope := (receipt.audit or {}).get("scope"))]
    # With several targets, a table counts only if it was read for each.
    last = {history.erasures[r.id].request + "".join(history.erasures[r.id].marks.asked): r for r in forgets}.values()
    read = [set(((receipt.audit or {}).get("scope") or {}).get("tables", ())) for receipt in last]
    tables = set.intersection(*read) if read else set()
    unattached = {name for scope in scopes for name in (*scope["unattached"], *scope["tables"])} - tables
    audits = [receipt.audit or {} for receipt in request.receipts]
    asked_a_model = any(audit.get("L") is not None for audit in audits)
    reviewed = sum(len(history.erasures[r.id].kept) for r in forgets)
    covered = ["The facts and documents that forgetdb stores."] * bool(forgets)
    covered += [f"The table {name}." for name in sorted(tables)]
    covered += [
        f"Whole rows of those tables, by the data map {id_}."
        for id_ in dict.fromkeys(s.get("map") for s in scopes)
        if id_
    ]
    gaps = [gap for receipt in last for gap in history.erasures[receipt.id].gaps]
    covered += ["A language model's answers to the audit's questions."] * asked_a_model
    # A deep forget's chains go with its review, and are counted in its status.
    facts = {
        r.id: frozenset(history.erasures[r.id].marks.asked | history.erasures[r.id].marks.as_worded) for r in forgets
    }
    broken = {facts[r.id]: r.position for r in forgets if r.closure == "deep"}
    traced = [r for r in forgets if r.position > broken.get(facts[r.id], 0)]
    chains = sum((receipt.audit or {}).get("derivations", 0) for receipt in traced)
    beyond = {
        f"Tables that were not attached: {', '.join(sorted(unattached))}.": unattached,
        f"Parts of those tables that were not read: {', '.join(scopes[-1]['unread']) if scopes else ''}.": scopes
        and scopes[-1]["unread"],
        "What a language model has learnt: no model was asked.": not asked_a_model and not request.model_error,
        f"What a language model has learnt: one was asked, and failed ({request.model_error}).": request.model_error,
        f"Anything at all: the forget failed ({request.failure}).": request.failure,
        "Other spellings and mentions: a baseline closure was used.": any(
            r.closure in ("row", "alias", "ball") for r in last
        ),
        f"Records that a reviewer chose to keep: {reviewed}.": reviewed,
        f"An erased fact can still be inferred, from {plural(chains, 'chain')} of remaining records.": chains,
        "Erased bytes in the database's files, until they are scrubbed.": not request.scrubbed,
        "Later writes: they are no longer suppressed.": not request.suppressing,
    }
    latest = {name: scopes[-1].get(name, ()) if scopes else () for name in ("ownerless", "hashes")}
    beyond |= {
        f"Conversations with no owner, but for their mentions, in: {', '.join(latest['ownerless'])}.": latest[
            "ownerless"
        ],
        f"Hashes of text as it was before the cut: {', '.join(latest['hashes'])}.": latest["hashes"],
    }
    effects = (f"Not audited: {effect}." for audit in audits for effect in audit.get("effects", ()))
    beyond |= {
        f"Doubts that a model ({by.name}) decided, and no person: {by.deleted} deleted, {by.kept} kept.": True
        for receipt in forgets
        if (by := receipt.reviewed) and (by.deleted or by.kept)
    }
    beyond |= {f"Beyond the data map: {gap}.": True for gap in gaps}
    return covered, [*(text for text, applies in beyond.items() if applies), *dict.fromkeys(effects)]


def _part(session: Session, given: str, entity: str | None) -> tuple[Statement, bool] | None:
    """One namespace's part, and whether the request there was for `entity`. The chain is read afresh."""
    with session.snapshot() as contents:
        history = session.history(contents.transaction)
        if not (id_ := called(history, given)):
            return None
        if history.faults:
            raise BrokenLedger(f"the ledger is not whole, so nothing is certified: {history.faults[0]}")
        is_named = id_ in requests_of(e.receipt for e in history.of_names([entity] if entity else [], lifted=True))
        [request] = summaries(contents, history, [id_], entity=entity if is_named else None)
    covered, not_covered = _coverage(request, history)
    part = {
        "namespace": session.namespace,
        "reference": request.reference,
        "status": request.status,
        "found": any(receipt.found_anything for receipt in request.receipts),
        "asked": list(dict.fromkeys(_KINDS[r.kind] for r in request.receipts if r.kind in _KINDS)),
        "opened": _moment(request.opened),
        "updated": _moment(request.updated),
        "counts": {
            "triplets": request.triplets,
            "excerpts": request.excerpts,
            "held": request.held,
            "still_served": request.still_served,
            "awaiting_review": len(request.open_reviews),
            "found_again": len(request.found_again),
            "due": request.due,
        },
        "holds": [
            {"id": h.id, "reason": h.reason, "until": _moment(h.until), "records": h.records, "due": h.due}
            for h in request.holds
        ],
        "sweep": request.sweep and _sweep(request.sweep),
        "scrubbed": request.scrubbed,
        "steps": list(map(_step, request.receipts)),
        "covered": covered,
        "not_covered": not_covered,
        "head": str(history.head),
    }
    return part, is_named


def statement(session: Session, given: str, entity: str | None, *, everywhere: bool) -> Statement:
    namespaces = session.database.namespaces()
    sessions: Sequence[Session] = list(map(session.sibling, namespaces)) if everywhere else [session]
    found = [part for each in sessions if (part := _part(each, given, entity))]
    if not found:
        raise InvalidInput("no request has that reference or receipt; `requests` lists them")
    if entity is not None and not any(is_named for _, is_named in found):
        raise InvalidInput("that name is not the one that the request was for")
    parts = [part for part, _ in found]
    missed = sorted(set(namespaces) - {part["namespace"] for part in parts})
    status = worst([*(part["status"] for part in parts), *[Status.INCONCLUSIVE] * bool(everywhere and missed)])
    with session.read() as contents:
        issued = contents.entries.now()
    # Other namespaces may be other customers', so they are named only if they were asked about.
    others = (
        f"Namespaces where the request was refused, or not made: {', '.join(missed)}."
        if everywhere
        else f"Other namespaces of this store: {len(missed)}."
    )
    return {
        "reference": parts[0]["reference"],
        **({} if entity is None else {"entity": entity}),
        "status": status,
        "meaning": status.meaning,
        "complete": status is Status.VERIFIED,
        "opened": min(part["opened"] for part in parts),
        "updated": max(part["updated"] for part in parts),
        "issued": _moment(issued),
        "scrubbed": all(part["scrubbed"] for part in parts),
        "counts": {name: sum(part["counts"][name] for part in parts) for name in parts[0]["counts"]},
        "namespaces": parts,
        "not_covered": [*[others] * bool(missed), *_NEVER_COVERED],
    }
