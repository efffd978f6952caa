"""Shows that the checks can still fail, by half-deleting a planted entity. Nothing of it is committed."""

import uuid

from forgetdb import audit
from forgetdb.data.records import Alias, Counts, Row, Triplet, no_progress
from forgetdb.identity.alias_graph import pointers
from forgetdb.identity.requests import Request
from forgetdb.identity.targets import resolve
from forgetdb.ledger import recorder
from forgetdb.ledger.history import History
from forgetdb.operations.checks.scan import scan
from forgetdb.operations.erasure.steps import erase, holding
from forgetdb.operations.session import Session
from forgetdb.planning import closures

_NAMES = Alias("Canary Vellacourt", "The Yellow Sentinel")
_ERASED = Triplet(_NAMES.name, "Watchword", "marigold")
_LEFT = Triplet(_NAMES.alias, "Watchword", "marigold")


def is_caught(session: Session) -> bool:
    # A namespace of its own, so that no writer waits for it and no stored row is involved.
    with session.database.write(f"canary {uuid.uuid4()}", keep=False) as transaction:
        contents = session.contents(transaction, triplets_only=True)
        graph, collections = contents.graph, contents.collections
        transaction.rows.insert([Row(0, *_ERASED), Row(0, *_LEFT)], Counts())
        transaction.names.declare(_NAMES)
        transaction.names.repoint("entity", [], pointers([_NAMES]))
        target = resolve(graph, Request(_NAMES.name, closure="row"), session.hasher)
        plan = closures.plan(graph, collections, contents.own_rules, target)
        case = audit.Case("entity", plan.rulings(), "entity", target=target, names=plan.names)
        baseline = audit.ask_full(graph, collections, case)
        recorder.record_erasure(contents.entries, session.hasher, graph, target, plan, {}, [])
        history = History.read(contents.entries, session.hasher)
        erase(contents, case.rulings, holding(contents, history), None)

        findings = audit.replay(graph, collections, baseline)
        routes = {hit.route for fact in findings.facts for hit in fact.hits if hit.counts}
        by_hashes = scan(contents, history, no_progress).returned
        return routes >= {"entity", "text"} and [record.content for record in by_hashes] == [_LEFT]
