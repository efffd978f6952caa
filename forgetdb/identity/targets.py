"""From the words of a request to the names and rows that they stand for."""

from dataclasses import dataclass
from functools import cached_property

from forgetdb.collections.graph import Graph
from forgetdb.errors import AmbiguousName
from forgetdb.frozen.format1 import Digest, key_text, name_key, plain_order, value_keys
from forgetdb.identity.requests import Request
from forgetdb.records import Kind, Referent, Row


@dataclass(frozen=True)
class Target:
    request: Request
    digest: Digest
    """The namespace's keyed hash."""
    rows: tuple[Row, ...]
    """The alias closure: what is stored under the declared names."""
    names: tuple[str, ...] = ()
    shared: tuple[str, ...] = ()
    """Ambiguous names that the entity has a claim to."""
    facts: tuple[Row, ...] = ()
    """All that has the entity as its subject."""
    wordings: tuple[str, ...] = ()
    values: tuple[str, ...] = ()
    """The forgotten fact's values, under all their names."""
    forgotten: bool = False
    """The entity was erased before, so what is left under a similar spelling was spared then, as someone else's.

    Of a source: its label named an entity that was erased under format 1.
    """

    @cached_property
    def stating(self) -> tuple[Row, ...]:
        """The entity's own facts that are to be forgotten."""
        facts = set(self.facts)
        return tuple(row for row in self.rows if row in facts)

    @cached_property
    def keys(self) -> list[str]:
        """The centres of the radius."""
        if self.request.scope == "fact":
            return [key_text(name, wording) for name in self.names for wording in self.wordings]
        return list(dict.fromkeys(key_text(row.subject, row.relation) for row in self.facts))


def _unambiguous(graph: Graph, kind: Kind, name: str) -> Referent:
    referent = graph.names.referent(kind, name)
    if referent.claimants:
        raise AmbiguousName(referent.claimants)
    return referent


def _entity(graph: Graph, name: str) -> Referent:
    referent = _unambiguous(graph, "entity", name)
    # One word is too little to go on: the matcher puts its other spellings to review.
    if referent.declared or graph.rows.with_subjects([name], 1) or len(plain_order(name)) < 2:
        return referent
    others = graph.respellings(name)
    if len(others) != 1:
        return referent
    return Referent((*_unambiguous(graph, "entity", others[0]).names, name))


def resolve(graph: Graph, request: Request, digest: Digest, *, forgotten: bool = False) -> Target:
    if request.entity is None:
        return Target(request, digest, (), forgotten=forgotten)

    declared = (_unambiguous(graph, "entity", request.entity) if forgotten else _entity(graph, request.entity)).names
    facts = tuple(graph.rows.with_subjects(declared))
    # Stored spellings come first: their capitals tell a name from a word, where the request's may not.
    spellings = [*(row.subject for row in facts), *declared]
    pointing = graph.rows.with_objects(declared)
    if not facts and request.entity.islower():
        spellings = [row.object for row in pointing if not row.object.islower()] + spellings
    names = tuple({name_key(name): name for name in reversed(spellings)}.values())[::-1]
    claimed = graph.names.referents("entity", (alias.alias for alias in graph.names.touching("entity", names)))
    shared = tuple(name for name, referent in claimed.items() if referent.claimants)
    if request.relation is None:
        closure = tuple({row.id: row for row in (*facts, *pointing)}.values())
        return Target(request, digest, closure, names, shared, facts, forgotten=forgotten)

    wordings = _unambiguous(graph, "relation", request.relation).names
    asked = set(map(name_key, wordings))
    rows = [row for row in facts if name_key(row.relation) in asked]
    given = () if request.object is None else graph.names.referent("entity", request.object).names
    if given:
        wanted = frozenset().union(*map(value_keys, given))
        rows = [row for row in rows if value_keys(row.object) & wanted]
    referents = graph.names.referents("entity", (row.object for row in rows)).values()
    values = dict.fromkeys([*(row.object for row in rows), *given, *(name for to in referents for name in to.names)])
    return Target(request, digest, tuple(rows), names, shared, facts, wordings, tuple(values), forgotten)
