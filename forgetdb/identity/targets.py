"""From the words of a request to the entity, the names and the rows that they stand for."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import combinations, islice

from forgetdb.collections.graph import Graph
from forgetdb.data.records import Entity, Kind, Referent, Row
from forgetdb.frozen.format1 import (
    Digest,
    key_text,
    name_key,
    plain_order,
    source_term,
    tokenise,
    value_keys,
    word_terms,
)
from forgetdb.frozen.format2 import is_number, owner_term
from forgetdb.identity.registered import is_spelling_of, registered_as, spelled_like
from forgetdb.identity.requests import Request
from forgetdb.identity.twins import conflicts
from forgetdb.support.errors import AmbiguousName
from forgetdb.support.thresholds import MOST_RECORD_ROWS, SHORTEST_NAMING_ID
from forgetdb.text.identifiers import bears, is_case_sensitive, is_record
from forgetdb.text.wordings import names_its_subject


@dataclass(frozen=True)
class Target:
    request: Request
    digest: Digest
    """The namespace's keyed hash."""
    rows: tuple[Row, ...]
    """The alias closure: what is stored under the declared names."""
    names: tuple[str, ...] = ()
    shared: tuple[str, ...] = ()
    """Names and identifiers that the entity has a claim to, and others too."""
    facts: tuple[Row, ...] = ()
    """All that has the entity as its subject."""
    wordings: tuple[str, ...] = ()
    values: tuple[str, ...] = ()
    """The forgotten fact's values, under all their names."""
    forgotten: bool = False
    """The entity was erased before, so what is left under a similar spelling was spared then, as someone else's.

    Of a source: its label named an entity that was erased under format 1.
    """
    ids: tuple[str, ...] = ()
    identifiers: tuple[str, ...] = ()
    entity: Entity | None = None
    """Its registration."""
    namesakes: bool = False
    """Several unregistered records bear the name, and their facts show them to be different people."""
    owner_keys: tuple[str, ...] = ()
    """As an owner, such a key or number means the entity. In a text, it does not."""
    shared_keys: tuple[str, ...] = ()
    """The keys that someone else has too, as customer 7 and employee 7 do."""

    @cached_property
    def stating(self) -> tuple[Row, ...]:
        """The entity's own facts that are to be forgotten."""
        facts = set(self.facts)
        return tuple(row for row in self.rows if row in facts)

    @property
    def subjects(self) -> tuple[str, ...]:
        return (*self.names, *self.ids)

    @cached_property
    def keys(self) -> list[str]:
        """The centres of the radius."""
        if self.request.scope == "fact":
            return [key_text(name, wording) for name in self.subjects for wording in self.wordings]
        return list(dict.fromkeys(key_text(row.subject, row.relation) for row in self.facts))


def resolve(graph: Graph, request: Request, digest: Digest, *, forgotten: bool = False) -> Target:
    target = Target(request, digest, (), forgotten=forgotten)
    if request.entity is None:
        return target
    declared = _declared_names(graph, request.entity, respelled=not forgotten)
    if entity := registered_as(graph.entities, declared, request.entity, respelled=not forgotten):
        target = _registered(graph, target, entity, declared)
    elif request.entity.isdecimal() and not is_number(request.entity) and graph.entities.has_people:
        target = replace(target, owner_keys=(request.entity,))
    else:
        target = _unregistered(graph, target, request.entity, declared)
    claimed = graph.names.referents(
        "entity", (alias.alias for alias in graph.names.touching("entity", target.subjects))
    )
    target = replace(target, shared=(*target.shared, *(name for name, to in claimed.items() if to.claimants)))
    return target if request.relation is None else _of_relation(graph, target, request.relation)


def _unambiguous(graph: Graph, kind: Kind, name: str) -> Referent:
    referent = graph.names.referent(kind, name)
    if referent.claimants:
        raise AmbiguousName(referent.claimants)
    return referent


def _declared_names(graph: Graph, name: str, *, respelled: bool) -> tuple[str, ...]:
    referent = _unambiguous(graph, "entity", name)
    # One word is too little to go on: the matcher puts its other spellings to review.
    if not respelled or referent.declared or graph.rows.with_subjects([name], 1) or len(plain_order(name)) < 2:
        return referent.names
    others = graph.respellings(name)
    return (*_unambiguous(graph, "entity", others[0]).names, name) if len(others) == 1 else referent.names


def _with_rows(graph: Graph, target: Target, names: Sequence[str], ids: Sequence[str]) -> Target:
    """The target under these names and ids, with its facts and the rows that point to it."""
    keys = set(map(name_key, names))

    def is_ours(text: str) -> bool:
        return text in ids or (name_key(text) in keys and not graph.entities.by_ids([text]))

    facts = tuple(row for row in graph.rows.with_subjects([*names, *ids]) if is_ours(row.subject))
    pointing = [row for row in graph.rows.with_objects([*names, *ids]) if is_ours(row.object)]
    # Stored spellings come first: their capitals tell a name from a word, where the request's may not.
    spellings = [*(row.subject for row in facts), *names]
    asked = target.request.entity or ""
    if (
        not facts
        and asked.islower()
        and all(row.object != asked for row in pointing)
        and not _labels_rows(graph, asked)
    ):
        spellings = [row.object for row in pointing if not row.object.islower()] + spellings
    stored = {name_key(name): name for name in reversed(spellings) if name not in ids}
    closure = tuple(dict.fromkeys((*facts, *pointing)))
    return replace(target, rows=closure, names=tuple(stored.values())[::-1], facts=facts, ids=tuple(ids))


def _labels_rows(graph: Graph, text: str) -> bool:
    return bool(graph.rows.with_terms([[owner_term(text)], [source_term(text)]], 1))


def _registered(graph: Graph, target: Target, entity: Entity, declared: Sequence[str]) -> Target:
    alike = graph.entities.like([*entity.names, *entity.identifiers]) + spelled_like(graph.entities, entity.names)
    others = [other for other in alike if other.id != entity.id]
    shared = [name for name in entity.names if any(is_spelling_of(name, each) for o in others for each in o.names)]
    shared += [t for t in (*entity.names, *entity.identifiers) if t not in shared and any(bears(o, t) for o in others)]
    own_names = [name for name in entity.names if name not in shared]
    referents = graph.names.referents("entity", [entity.id, *own_names]).values()
    aliases = [name for to in referents if to.declared and not to.claimants for name in to.names]
    aliases += [name for name in declared if not entity.has_id(name) and not bears(entity, name)]
    aliases = [alias for alias in aliases if not any(is_spelling_of(alias, name) for name in shared)]
    names = [*own_names, *(alias for alias in aliases if alias != entity.id and not bears(entity, alias))]
    identifiers = tuple(identifier for identifier in entity.identifiers if identifier not in shared)
    found = _with_rows(graph, target, names, entity.ids)
    found = replace(found, shared=tuple(shared), identifiers=identifiers, entity=entity)
    return _with_keys(graph, found, entity) if entity.is_person else found


def _with_keys(graph: Graph, target: Target, person: Entity) -> Target:
    keys = [key for key in (*person.keys, *person.handles) if key not in target.ids]
    others = [other for other in graph.entities.like(keys) if other.id != person.id]
    shared = tuple(key for key in keys if any(other.has_id(key) for other in others))
    in_no_name = (handle for handle in person.handles if not word_terms(handle) <= word_terms(*person.names))
    return replace(
        target,
        owner_keys=tuple(key for key in keys if key not in shared),
        shared_keys=shared,
        shared=(*target.shared, *(handle for handle in in_no_name if not handle.isdecimal())),
    )


def _unregistered(graph: Graph, target: Target, asked: str, declared: Sequence[str]) -> Target:
    # The aliases of an id go by its letters alone, so the id that was asked for is the only one known exactly.
    ids = [asked] * is_case_sensitive(asked)
    names = [name for name in declared if not (ids and name_key(name) == name_key(asked))]
    found = _with_rows(graph, target, names, ids)
    if not target.request.weighs_evidence:
        return found
    named = {
        row.subject: graph.rows.with_subjects([row.subject], MOST_RECORD_ROWS)
        for row in found.rows[len(found.facts) :]
        if names_its_subject(row.relation) and is_record(row.subject) and len(tokenise(row.object)) > 1
    }
    profiles = [[row for row in rows if row.subject == subject] for subject, rows in named.items()]
    if any(conflicts(graph, *pair) for pair in islice(combinations([found.facts, *profiles], 2), MOST_RECORD_ROWS)):
        return replace(found, namesakes=True)
    if len(named) != 1 or graph.entities.by_ids(named):
        return found
    (subject,) = named
    if is_case_sensitive(subject) or len(subject) < SHORTEST_NAMING_ID:
        return _with_rows(graph, target, names, [*ids, subject])
    return _with_rows(graph, target, [*names, subject], ids)


def _of_relation(graph: Graph, target: Target, relation: str) -> Target:
    wordings = _unambiguous(graph, "relation", relation).names
    asked, value = set(map(name_key, wordings)), target.request.object
    rows = [row for row in target.facts if name_key(row.relation) in asked]
    given = () if value is None else graph.names.referent("entity", value).names
    if given:
        wanted = frozenset().union(*map(value_keys, given))
        rows = [row for row in rows if value_keys(row.object) & wanted]
    referents = graph.names.referents("entity", (row.object for row in rows)).values()
    values = dict.fromkeys([*(row.object for row in rows), *given, *(name for to in referents for name in to.names)])
    return replace(target, rows=tuple(rows), wordings=wordings, values=tuple(values))
