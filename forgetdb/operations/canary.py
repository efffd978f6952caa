"""Shows that the checks can still fail, by half-deleting a planted entity. Nothing of it is committed."""

import uuid

from forgetdb import audit, closure
from forgetdb.closure.graph import pointers
from forgetdb.ledger import recording
from forgetdb.ledger.history import History
from forgetdb.ledger.suppression import Suppression
from forgetdb.operations.session import Session
from forgetdb.records import Alias, Counts, Incoming, Triplet

_NAMES = Alias("Canary Vellacourt", "The Yellow Sentinel")
_ERASED = Triplet(_NAMES.name, "Watchword", "marigold")
_LEFT = Triplet(_NAMES.alias, "Watchword", "marigold")


def is_caught(session: Session) -> bool:
    # A namespace of its own, so that no writer waits for it and no stored row is involved.
    with session.database.write(f"canary {uuid.uuid4()}", keep=False) as transaction:
        retriever = session.retriever(transaction)
        transaction.rows.insert([Incoming(_ERASED), Incoming(_LEFT)], Counts())
        transaction.names.declare(_NAMES)
        transaction.names.repoint("entity", [], pointers([_NAMES]))
        target = closure.resolve(retriever, closure.Request(_NAMES.name, closure="row"))
        plan = closure.plan(retriever, target)
        baseline = audit.ask_full(retriever, audit.Case("entity", target, plan, "entity"))
        transaction.erase(item.id for item in plan.delete)
        recording.record_erasure(transaction, session.hasher, target, plan, [], [])

        findings = audit.replay(retriever, baseline)
        routes = {hit.route for fact in findings.facts for hit in fact.hits if hit.counts}
        suppression = Suppression(History.read(transaction, session.hasher))
        by_hashes = [row.triplet for row in transaction.rows.stream() if suppression.restored_by(row.triplet)]
        return routes >= {"entity", "text"} and by_hashes == [_LEFT]
