"""Queries on registered entities."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from datetime import datetime
from uuid import UUID

from sqlalchemy import Connection

from forgetdb.data.records import Entity, Record, Registration, field_of
from forgetdb.frozen.format1 import name_id, name_key, row_digest, word_terms
from forgetdb.frozen.format2 import identifier_key
from forgetdb.postgres.content.full_checks import written_since
from forgetdb.postgres.content.queries import STREAM_BATCH, WITH_TERMS, Queries, by_index

_OWN = "forgetdb.registrations WHERE namespace = :namespace"


def _digest(registration: Registration) -> UUID:
    return row_digest([registration.text if registration.kind == "id" else name_key(registration.text)])


def _key(registration: Registration) -> UUID:
    text = registration.text
    return name_id(identifier_key(text) if registration.kind == "identifier" else text)


class Registry(Queries):
    has_people = False

    def __init__(self, connection: Connection, namespace: str) -> None:
        super().__init__(connection, namespace)
        self._in_use: bool | None = None

    @property
    def in_use(self) -> bool:
        """Most namespaces register nobody, and are spared every further query."""
        if self._in_use is None:
            self._in_use = bool(self._run(f"SELECT 1 FROM {_OWN} AND kind = 'id' LIMIT 1").first())
        return self._in_use

    def _entities(self, chosen: str, **parameters: object) -> list[Entity]:
        """Reads the entities. `chosen` is SQL for the digests of their ids."""
        each = f"SELECT entity, kind, text, position FROM {_OWN} AND {by_index('entity', 'given.entity')} OFFSET 0"
        found = self._run(
            f"SELECT r.* FROM (SELECT DISTINCT entity FROM ({chosen}) c) given, LATERAL ({each}) r", **parameters
        )
        texts: dict[UUID, dict[str, list[str]]] = defaultdict(lambda: defaultdict(list))
        positions: dict[UUID, int] = {}
        for entity, kind, text, position in sorted(found, key=lambda row: row[3]):
            texts[entity][kind].append(text)
            positions.setdefault(entity, position)
        return [
            Entity(own["id"][0], tuple(own["name"]), tuple(own["identifier"]), positions[entity])
            for entity, own in texts.items()
        ]

    def by_ids(self, ids: Iterable[str]) -> dict[str, Entity]:
        digests = [row_digest([id_]) for id_ in set(ids)]
        if not digests or not self.in_use:
            return {}
        with self._in_bulk(digests):
            return {e.id: e for e in self._entities("SELECT unnest(CAST(:ids AS uuid[])) AS entity", ids=digests)}

    def like(self, texts: Iterable[str]) -> list[Entity]:
        """Finds the entities with an id, a name or an identifier that may be one of these texts."""
        keys = list({name_id(key) for text in texts for key in (text, identifier_key(text))})
        if not keys or not self.in_use:
            return []
        chosen = f"""SELECT f.* FROM unnest(CAST(:keys AS uuid[])) given_key,
                     LATERAL (SELECT entity FROM {_OWN} AND {by_index("key", "given_key")} OFFSET 0) f"""
        with self._in_bulk(keys):
            return self._entities(chosen, keys=keys)

    def with_terms(self, queries: Iterable[Iterable[str]], most: int | None = None) -> list[Entity]:
        if not self.in_use:
            return []
        chosen = f"""SELECT entity FROM unnest(CAST(:arrays AS text[])) given, LATERAL (
                         SELECT * FROM (SELECT * FROM forgetdb.registrations WHERE {WITH_TERMS} OFFSET 0) found
                         LIMIT :most) f"""
        return self._entities(chosen, arrays=self._term_arrays(queries), most=most)

    def holding(self, record: Record) -> list[Entity]:
        """Finds the entities whose own record it is."""
        return list(self.by_ids(filter(None, (field_of(record, "subject"), *record.owners))).values())

    def is_common(self, word: str) -> bool:
        return False

    def after(self, position: int, most: int) -> list[Entity]:
        chosen = f"SELECT entity FROM {_OWN} AND kind = 'id' AND position > :position ORDER BY position LIMIT :most"
        return self._entities(chosen, position=position, most=most)

    def stream(self) -> Iterator[Entity]:
        position = 0
        while page := self.after(position, STREAM_BATCH):
            yield from page
            position = page[-1].position

    def written_since(self, mark: int) -> list[Entity]:
        return self._entities(f"SELECT entity FROM {_OWN} AND {written_since(mark, 'registrations')}")

    def count(self) -> int:
        return int(self._run(f"SELECT count(*) FROM {_OWN} AND kind = 'id'").scalar_one())

    def added_before(self, moment: datetime) -> list[Registration]:
        query = f"""SELECT (SELECT text FROM {_OWN} AND entity = r.entity AND kind = 'id'), kind, text
                    FROM forgetdb.registrations r WHERE namespace = :namespace AND added_at < :moment"""
        return [Registration(*row) for row in self._run(query, moment=moment)]

    def add(self, registrations: Sequence[Registration]) -> None:
        """Stores registrations. An entity's id comes before its names, and the caller holds the write lock."""
        known = [found for e in self.by_ids(r.entity for r in registrations).values() for found in e.registrations]
        seen = {(r.entity, r.kind, _digest(r)) for r in known}
        rows = []
        for r in registrations:
            if (identity := (r.entity, r.kind, _digest(r))) not in seen:
                seen.add(identity)
                terms = self._checksums(word_terms(r.text))
                rows.append((row_digest([r.entity]), r.kind, identity[2], _key(r), r.text, terms))
        columns = {"entity": "uuid", "kind": "text", "digest": "uuid", "key": "uuid", "text": "text", "terms": "int4[]"}
        self._copy("registrations", columns, rows)
        self._in_use = None

    def remove(self, registrations: Iterable[Registration]) -> None:
        """Deletes registrations. With its id goes all of an entity."""
        for r in registrations:
            self._run(
                f"DELETE FROM {_OWN} AND entity = :entity AND (:kind = 'id' OR (kind = :kind AND digest = :digest))",
                entity=row_digest([r.entity]),
                kind=r.kind,
                digest=_digest(r),
            )
        self._in_use = None
