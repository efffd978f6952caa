"""Queries on alias declarations, and on the pointers that follow from them."""

from collections.abc import Iterable, Mapping
from datetime import datetime

from forgetdb.data.records import Alias, Kind, Referent
from forgetdb.frozen.format1 import name_id, spelling_term, word_terms
from forgetdb.postgres.content.queries import WITH_TERMS, Queries


class Names(Queries):
    _in_use: bool | None = None

    @property
    def in_use(self) -> bool:
        """A namespace that declares no name is spared every further query."""
        if self._in_use is None:
            some = (
                f"EXISTS (SELECT FROM forgetdb.{table} WHERE namespace = :namespace)" for table in ("aliases", "names")
            )
            self._in_use = bool(self._run(f"SELECT {' OR '.join(some)}").scalar_one())
        return self._in_use

    def _fetch(self, source: str, **parameters: object) -> list[Alias]:
        if not self.in_use:
            return []
        found = self._run(f"SELECT DISTINCT name, alias, kind, position FROM {source} ORDER BY position", **parameters)
        return [Alias(*row[:3]) for row in found]

    def referents(self, kind: Kind, names: Iterable[str]) -> dict[str, Referent]:
        """Where each name points. A name with no declaration stands for itself."""
        if not (asked := list(names)) or not self.in_use:
            return {name: Referent((name,)) for name in asked}
        ids = {name: name_id(name) for name in asked}
        found = self._run(
            """SELECT given.id, given.claimants, ARRAY(
                   SELECT name FROM forgetdb.names WHERE namespace = :namespace AND kind = :kind
                   AND referent = given.referent ORDER BY id <> referent, name COLLATE "C")
               FROM unnest(CAST(:ids AS uuid[])) asked, LATERAL (
                   SELECT * FROM forgetdb.names WHERE namespace = :namespace AND id = asked AND kind = :kind OFFSET 0
               ) given""",
            kind=kind,
            ids=list(set(ids.values())),
        )
        declared = {id_: Referent(tuple(others), tuple(claimants), declared=True) for id_, claimants, others in found}
        return {name: declared.get(id_) or Referent((name,)) for name, id_ in ids.items()}

    def referent(self, kind: Kind, name: str) -> Referent:
        return self.referents(kind, [name])[name]

    def declarations(self, before: datetime | None = None) -> list[Alias]:
        older = "added_at < coalesce(CAST(:moment AS timestamptz), 'infinity')"
        return self._fetch(f"forgetdb.aliases WHERE namespace = :namespace AND {older}", moment=before)

    def touching(self, kind: Kind, names: Iterable[str]) -> list[Alias]:
        each = "SELECT * FROM forgetdb.aliases WHERE namespace = :namespace AND kind = :kind AND"
        return self._fetch(
            f"unnest(CAST(:ids AS uuid[])) given, LATERAL ({each} name_id = given UNION {each} alias_id = given) found",
            kind=kind,
            ids=list(set(map(name_id, names))),
        )

    def connected(self, kind: Kind, names: Iterable[str]) -> list[Alias]:
        """Every declaration that a chain of declarations links to one of `names`."""
        reached = set(names)
        while True:
            found = self.touching(kind, reached)
            further = {name for declaration in found for name in declaration[:2]}
            if further <= reached:
                return found
            reached |= further

    def with_terms(self, queries: Iterable[Iterable[str]]) -> list[Alias]:
        return self._fetch(
            f"""unnest(CAST(:arrays AS text[])) given,
                LATERAL (SELECT * FROM forgetdb.aliases WHERE {WITH_TERMS} OFFSET 0) found""",
            arrays=self._term_arrays(queries),
        )

    def containing(self, needles: Iterable[str]) -> list[str]:
        """Declared names whose squashed text contains a squashed needle. Trusts no index."""
        query = """SELECT DISTINCT written FROM (
                       SELECT unnest(ARRAY[name, alias]) FROM forgetdb.aliases WHERE namespace = :namespace
                       UNION SELECT unnest(claimants || name) FROM forgetdb.names WHERE namespace = :namespace
                   ) declared (written), unnest(CAST(:needles AS text[])) needle
                   WHERE written = needle
                      OR strpos(forgetdb.squash(written), nullif(forgetdb.squash(needle), '')) > 0"""
        return list(self._run(query, needles=list(needles)).scalars())

    def pointed(self) -> list[str]:
        """Every name that the pointers hold."""
        query = "SELECT DISTINCT unnest(claimants || name) FROM forgetdb.names WHERE namespace = :namespace"
        return list(self._run(query).scalars())

    def declare(self, declaration: Alias) -> bool:
        """Stores a declaration, and returns False if it was there already."""
        (name, alias, kind), self._in_use = declaration, True
        inserted = self._run(
            """INSERT INTO forgetdb.aliases (namespace, kind, name_id, alias_id, name, alias, terms)
               VALUES (:namespace, :kind, :name_id, :alias_id, :name, :alias, :terms) ON CONFLICT DO NOTHING""",
            kind=kind,
            name_id=name_id(name),
            alias_id=name_id(alias),
            name=name,
            alias=alias,
            terms=self._checksums(word_terms(name, alias) | {spelling_term(name), spelling_term(alias)}),
        )
        return inserted.rowcount == 1

    def retract(self, declaration: Alias) -> None:
        self._run(
            """DELETE FROM forgetdb.aliases
               WHERE namespace = :namespace AND name_id = :name AND alias_id = :alias AND kind = :kind""",
            name=name_id(declaration.name),
            alias=name_id(declaration.alias),
            kind=declaration.kind,
        )

    def repoint(self, kind: Kind, stale: Iterable[str], pointers: Mapping[str, Referent]) -> None:
        """Replace the pointers of the `stale` names by `pointers`."""
        self._in_use = True
        self._run(
            """DELETE FROM forgetdb.names
               WHERE namespace = :namespace AND kind = :kind AND id = ANY(CAST(:ids AS uuid[]))""",
            kind=kind,
            ids=list(set(map(name_id, [*stale, *pointers]))),
        )
        self._copy(
            "names",
            {"kind": "text", "id": "uuid", "name": "text", "referent": "uuid", "claimants": "text[]"},
            ((kind, name_id(name), name, name_id(to.names[0]), list(to.claimants)) for name, to in pointers.items()),
        )
