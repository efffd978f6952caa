"""Registering entities, and taking their registration away."""

from collections.abc import Sequence

from forgetdb.data.records import Counts, Entity
from forgetdb.frozen.format1 import name_key
from forgetdb.ledger import chain
from forgetdb.ledger.recorder import changes
from forgetdb.ledger.suppression import Suppression
from forgetdb.operations.session import Session
from forgetdb.support.errors import InvalidInput
from forgetdb.text.identifiers import bears


def register(session: Session, entity: Entity) -> Counts:
    with session.write() as (contents, history):
        allowed = Suppression(history, contents.graph).allowed_of(entity)
        known = contents.transaction.entities.by_ids([entity.id]).get(entity.id)
        contents.transaction.entities.add(allowed)
        now = contents.transaction.entities.by_ids([entity.id]).get(entity.id)
    added = len(now.registrations if now else ()) - len(known.registrations if known else ())
    places = tuple(place for place, given in enumerate(entity.registrations, 1) if given not in allowed)
    return Counts(added, len(allowed) - added, len(places), suppressed_rows=places)


def unregister(session: Session, id_: str, texts: Sequence[str]) -> int:
    with session.write() as (contents, _):
        registry = contents.transaction.entities
        if not (entity := registry.by_ids([id_]).get(id_)):
            raise InvalidInput("no entity is registered under that id")
        keys = set(map(name_key, texts))
        going = [r for r in entity.registrations if not texts or (r.kind != "id" and name_key(r.text) in keys)]
        registry.remove(going)
        if going:
            # So that `status` shows the bytes that await a scrub.
            chain.append(contents.entries, session.hasher, "unregister", **changes([]))
    return len(going)


def listed(session: Session, name: str | None, after: int, limit: int) -> list[Entity]:
    with session.read() as contents:
        registry = contents.transaction.entities
        if name is None:
            return registry.after(after, limit)
        return [entity for entity in registry.like([name]) if entity.id == name or bears(entity, name)]
