"""The calls that declare which chains of rows imply a relation."""

from collections.abc import Sequence

from forgetdb.client.opened import Opened
from forgetdb.data.inference import BACKWARDS, LONGEST_RULE, Rule
from forgetdb.support.errors import InvalidInput
from forgetdb.text.inputs import checked_text


class RuleCalls(Opened):
    def add_rule(self, relation: str, *path: str) -> Rule:
        """Declare that following one to three relations leads to `relation`. "^child" goes from a child to a parent."""
        rule = _checked(relation, path)
        with self._session.write() as (contents, _):
            contents.transaction.rules.add(rule)
        return rule

    def remove_rule(self, relation: str, *path: str) -> bool:
        """False if it was not declared."""
        with self._session.write() as (contents, _):
            return contents.transaction.rules.remove(_checked(relation, path))

    def rules(self) -> list[Rule]:
        """The declared ones. Those that are learnt from the rows are never stored."""
        with self._session.read() as contents:
            return contents.graph.rules()


def _checked(relation: str, path: Sequence[str]) -> Rule:
    if not 1 <= len(path) <= LONGEST_RULE:
        raise InvalidInput(f"a rule has from 1 to {LONGEST_RULE} steps")
    steps = [checked_text(step, "step").strip() for step in path]
    for step in steps:
        checked_text(step.removeprefix(BACKWARDS), "relation")
    return Rule(checked_text(relation, "relation"), tuple(steps))
