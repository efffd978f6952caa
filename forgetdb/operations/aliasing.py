"""Declaring, retracting and suggesting aliases."""

from collections.abc import Iterable, Sequence

from forgetdb.closure.graph import pointers
from forgetdb.closure.twins import Twin, find_twins
from forgetdb.errors import AmbiguousName
from forgetdb.ledger.suppression import Suppression
from forgetdb.names.normalise import name_key
from forgetdb.operations.session import Session
from forgetdb.records import Alias, Counts, Kind, Progress
from forgetdb.store import Transaction

AliasGroup = tuple[Kind, str, Sequence[str]]


def _repoint(transaction: Transaction, kind: Kind, names: Sequence[str]) -> None:
    transaction.names.repoint(kind, names, pointers(transaction.names.connected(kind, names)))


def declare(session: Session, groups: Iterable[AliasGroup]) -> Counts:
    with session.write() as (retriever, history):
        return declare_in(retriever.transaction, Suppression(history), groups)


def declare_in(transaction: Transaction, suppression: Suppression, groups: Iterable[AliasGroup]) -> Counts:
    counts, names = Counts(), transaction.names
    # Prompt files repeat an entity's aliases beside each of its facts.
    for kind, name, others in dict.fromkeys((kind, name, tuple(others)) for kind, name, others in groups):
        allowed = [] if suppression.naming(name) else [other for other in others if not suppression.naming(other)]
        counts.suppressed += len(others) - len(allowed)
        referent = names.referent(kind, name)
        if referent.claimants:
            raise AmbiguousName(referent.claimants)
        # Filed under the own name, so that `name` can still become ambiguous without taking others with it.
        known, added = set(map(name_key, referent.names)), 0
        for other in allowed:
            added += name_key(other) not in known and names.declare(Alias(referent.names[0], other, kind))
        counts.added += added
        counts.duplicate += len(allowed) - added
        if added:
            _repoint(transaction, kind, referent.names[:1])
    return counts


def retract(transaction: Transaction, declarations: Sequence[Alias]) -> None:
    for declaration in declarations:
        transaction.names.retract(declaration)
    for kind in {declaration.kind for declaration in declarations}:
        _repoint(transaction, kind, [name for found in declarations if found.kind == kind for name in found[:2]])


def remove(session: Session, kind: Kind, name: str, others: Sequence[str]) -> int:
    """Part each of `others` from the referent of `name`. Rows keep their spelling, so this undoes a merge."""
    with session.write() as (retriever, _):
        own = set(map(name_key, retriever.names.referent(kind, name).names))
        parting = set(map(name_key, others)) - {name_key(name)}
        touching = retriever.names.touching(kind, [*others, *retriever.names.referent(kind, name).names])
        heads = {name_key(found.name) for found in touching} | {name_key(name)}
        declarations = [
            found
            for found in touching
            if (name_key(found.alias) in parting and name_key(found.name) in own)
            or (name_key(found.name) in parting and name_key(found.alias) in (own & heads) - parting)
        ]
        retract(retriever.transaction, declarations)
    return len(declarations)


def suggest(session: Session, entity: str | None, progress: Progress) -> list[Twin]:
    with session.snapshot() as retriever:
        subjects = [entity] if entity else retriever.rows.subjects()
        twins: dict[frozenset[str], Twin] = {}
        for done, (subject, referent) in enumerate(retriever.names.referents("entity", subjects).items(), 1):
            names = referent.names if referent.declared else (subject,)
            for twin in find_twins(retriever, names, retriever.rows.with_subjects(names)):
                twins.setdefault(frozenset(map(name_key, (twin.name, twin.twin))), twin)
            progress("Comparing", done, len(subjects))
    return sorted(twins.values(), key=lambda twin: (not twin.certain, not twin.stated, -twin.rare, twin.name))
