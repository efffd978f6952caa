"""Queries on the rules that users have declared."""

from uuid import UUID

from forgetdb.data.inference import Rule
from forgetdb.frozen.format1 import name_key, row_digest
from forgetdb.postgres.content.queries import Queries


def _digest(rule: Rule) -> UUID:
    return row_digest([name_key(text) for text in (rule.relation, *rule.path)])


class DeclaredRules(Queries):
    def all(self) -> list[Rule]:
        found = self._run("SELECT relation, path FROM forgetdb.rules WHERE namespace = :namespace")
        return [Rule(relation, tuple(path)) for relation, path in sorted(map(tuple, found))]

    def add(self, rule: Rule) -> None:
        query = "INSERT INTO forgetdb.rules VALUES (:namespace, :digest, :relation, :path) ON CONFLICT DO NOTHING"
        self._run(query, digest=_digest(rule), relation=rule.relation, path=list(rule.path))

    def remove(self, rule: Rule) -> bool:
        query = "DELETE FROM forgetdb.rules WHERE namespace = :namespace AND digest = :digest"
        return bool(self._run(query, digest=_digest(rule)).rowcount)
