"""Declaring, retracting and suggesting aliases."""

from collections.abc import Iterable, Sequence

from forgetdb.data.reasons import Reason
from forgetdb.data.records import Alias, Counts, Kind, Progress
from forgetdb.frozen.format1 import name_key, name_mark, value_keys, value_marks
from forgetdb.identity.alias_graph import pointers
from forgetdb.identity.twins import Twin, find_twins
from forgetdb.ledger.history import History
from forgetdb.ledger.recorder import record_doubts
from forgetdb.ledger.suppression import Suppression
from forgetdb.operations.session import Contents, Session
from forgetdb.planning.rulings import Ruling
from forgetdb.postgres import Transaction
from forgetdb.support.errors import AmbiguousName

AliasGroup = tuple[Kind, str, Sequence[str]]


def _repoint(transaction: Transaction, kind: Kind, names: Sequence[str]) -> None:
    transaction.names.repoint(kind, names, pointers(transaction.names.connected(kind, names)))


def declare(session: Session, groups: Iterable[AliasGroup]) -> Counts:
    with session.write() as (contents, history):
        return declare_in(contents, history, groups)


def declare_in(contents: Contents, history: History, groups: Iterable[AliasGroup]) -> Counts:
    counts, names, suppression = Counts(), contents.transaction.names, Suppression(history, contents.graph)
    # Prompt files repeat an entity's aliases beside each of its facts.
    distinct = dict.fromkeys((kind, name, tuple(others)) for kind, name, others in groups)
    suppressed, place = [], 0
    for kind, name, others in distinct:
        referent = names.referent(kind, name)
        if referent.claimants:
            raise AmbiguousName(referent.claimants)
        known, added = set(map(name_key, referent.names)), counts.added
        for other in others:
            place += 1
            # Filed under the own name, so that `name` can still become ambiguous without taking others with it.
            declaration = Alias(referent.names[0], other, kind)
            if suppression.naming(name) or suppression.naming(other):
                suppressed.append(place)
            elif name_key(other) in known or not names.declare(declaration):
                counts.duplicate += 1
            elif history.fact_marks and _restores_a_fact(contents, history, suppression, declaration, counts):
                retract(contents.transaction, [declaration])
                suppressed.append(place)
            else:
                counts.added += 1
        if counts.added > added:
            _repoint(contents.transaction, kind, referent.names[:1])
    counts.suppressed, counts.suppressed_rows = len(suppressed), tuple(suppressed)
    return counts


def _restores_a_fact(
    contents: Contents, history: History, suppression: Suppression, declaration: Alias, counts: Counts
) -> bool:
    """Whether stored rows would state a forgotten fact under this alias. Those that would or may go to review.

    They are not deleted, since the alias may be the mistake.
    """
    transaction, hasher, kind = contents.transaction, history.hasher, declaration.kind
    joined = {name for found in transaction.names.connected(kind, declaration[:2]) for name in found[:2]}
    marks = {mark for name in joined for mark in (name_mark(hasher, name), *value_marks(hasher, value_keys(name)))}
    if marks.isdisjoint(history.fact_marks):
        return False
    stored = transaction.rows
    rows = (
        stored.with_relations(joined)
        if kind == "relation"
        else stored.with_subjects(joined) + stored.with_objects(joined)
    )
    before = suppression.objections(rows, afresh=True)
    _repoint(transaction, kind, declaration[:1])
    new = {
        row: {
            erasure: Ruling("review", Reason.ALIAS_RESTORES) if ruling.removes else ruling
            for erasure, ruling in objections.items()
            if before.get(row, {}).get(erasure, ruling._replace(decision="keep")).decision != ruling.decision
        }
        for row, objections in suppression.objections(rows, afresh=True).items()
    }
    counts.review += record_doubts(contents.entries, hasher, new)
    return any(ruling.reason is Reason.ALIAS_RESTORES for objections in new.values() for ruling in objections.values())


def retract(transaction: Transaction, declarations: Sequence[Alias]) -> None:
    for declaration in declarations:
        transaction.names.retract(declaration)
    for kind in {declaration.kind for declaration in declarations}:
        _repoint(transaction, kind, [name for found in declarations if found.kind == kind for name in found[:2]])


def remove(session: Session, kind: Kind, name: str, others: Sequence[str]) -> int:
    """Part each of `others` from the referent of `name`. Rows keep their spelling, so this undoes a merge."""
    with session.write() as (contents, _):
        own = set(map(name_key, contents.transaction.names.referent(kind, name).names))
        parting = set(map(name_key, others)) - {name_key(name)}
        touching = contents.transaction.names.touching(
            kind, [*others, *contents.transaction.names.referent(kind, name).names]
        )
        heads = {name_key(found.name) for found in touching} | {name_key(name)}
        declarations = [
            found
            for found in touching
            if (name_key(found.alias) in parting and name_key(found.name) in own)
            or (name_key(found.name) in parting and name_key(found.alias) in (own & heads) - parting)
        ]
        retract(contents.transaction, declarations)
    return len(declarations)


def suggest(session: Session, entity: str | None, progress: Progress) -> list[Twin]:
    with session.snapshot() as contents:
        subjects = [entity] if entity else contents.transaction.rows.subjects()
        twins: dict[frozenset[str], Twin] = {}
        for done, (subject, referent) in enumerate(contents.transaction.names.referents("entity", subjects).items(), 1):
            names = referent.names if referent.declared else (subject,)
            for twin in find_twins(contents.graph, names, contents.transaction.rows.with_subjects(names)):
                twins.setdefault(frozenset(map(name_key, (twin.name, twin.twin))), twin)
            progress("Comparing", done, len(subjects))
    return sorted(twins.values(), key=lambda twin: (not twin.certain, not twin.stated, -twin.rare, twin.name))
