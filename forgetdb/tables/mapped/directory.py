"""Everyone who is known by an id: the registered entities, and the people in a map's tables."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace

from forgetdb.data.records import Entity, Record
from forgetdb.postgres.content.registry import Registry
from forgetdb.tables.mapped.mapped_rows import MappedRows
from forgetdb.tables.mapped.people import People, Person


class Directory:
    """The map is read only once somebody is asked for."""

    def __init__(self, registry: Registry, mapped: MappedRows) -> None:
        self._registry, self._mapped = registry, mapped

    @property
    def _people(self) -> People | None:
        return self._mapped.people if self._mapped.layout and self._mapped.layout.people else None

    @property
    def has_people(self) -> bool:
        return bool(self._people)

    @property
    def in_use(self) -> bool:
        return self._registry.in_use or self.has_people

    def by_ids(self, ids: Iterable[str]) -> dict[str, Entity]:
        asked = list(ids)
        found = self._with_people(
            list(self._registry.by_ids(asked).values()),
            lambda people: people.of_rows([row for id_ in asked if ":" in id_ for row in people.rows_called(id_)]),
        )
        return {id_: entity for entity in found for id_ in asked if entity.has_id(id_)}

    def like(self, texts: Iterable[str]) -> list[Entity]:
        asked = list(texts)
        return self._with_people(self._registry.like(asked), lambda people: people.like(asked))

    def with_terms(self, queries: Iterable[Iterable[str]]) -> list[Entity]:
        asked = list(queries)
        return self._with_people(self._registry.with_terms(asked), lambda people: people.with_terms(asked))

    def holding(self, record: Record) -> list[Entity]:
        """Finds the entities whose own record it is."""

        def owning(people: People) -> list[Person]:
            rows = [row for owner in record.owners for row in people.rows_called(owner)]
            if row := self._mapped.row_around(record):
                rows += people.holding(row)
            return people.of_rows(rows)

        return self._with_people(self._registry.holding(record), owning)

    def is_common(self, word: str) -> bool:
        return bool(self._people and self._people.is_common(word))

    def _with_people(self, entities: Sequence[Entity], search: Callable[[People], list[Person]]) -> list[Entity]:
        """Adds the people. Someone who is in the registry too, under their key or their mailbox, is listed once."""
        if not (people := self._people):
            return list(entities)
        also = [p for e in entities for p in people.like([e.id, *e.identifiers]) if _is_registered_as(p, e)]
        persons = [self._with_registration(person) for person in dict.fromkeys((*search(people), *also))]
        return [*persons, *(entity for entity in entities if all(person.entity != entity for person in persons))]

    def _with_registration(self, person: Person) -> Person:
        alike = self._registry.like([*person.ids, *person.keys, *person.identifiers])
        if not (entity := next((each for each in alike if _is_registered_as(person, each)), None)):
            return person
        names, identifiers = (*person.names, *entity.names), (*person.identifiers, *entity.identifiers)
        return replace(
            person, names=tuple(dict.fromkeys(names)), identifiers=tuple(dict.fromkeys(identifiers)), entity=entity
        )


def _is_registered_as(person: Person, entity: Entity) -> bool:
    """Whether both are one person. An equal number is not enough: every table counts from 1."""
    ours, theirs = ({text.casefold() for text in (*each.names, *each.identifiers)} for each in (person, entity))
    in_common = ours & theirs
    is_same_key = entity.id in person.keys and bool(in_common or not theirs)
    is_same_mailbox = any("@" in text for text in in_common) and (len(in_common) > 1 or not entity.names)
    return entity.id in person.ids or is_same_key or is_same_mailbox
