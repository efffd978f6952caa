"""Commands for the rules by which one fact follows from others."""

from typing import Annotated

import typer

from forgetdb import InvalidInput
from forgetdb.cli.app import Invocation, command, subgroup

rules = subgroup("rules", "Declare which chains of rows imply a relation.")
Steps = Annotated[list[str], typer.Argument(help="One to three relations. ^child goes from a child to its parent.")]


@command(group=rules)
def add(cli: Invocation, relation: str, path: Steps) -> None:
    """Declare a rule, as in: rules add father mother husband."""
    rule = cli.open(create=True).add_rule(relation, *path)
    cli.report(rule, [str(rule)])


@command(group=rules)
def remove(cli: Invocation, relation: str, path: Steps) -> None:
    """Take back a rule."""
    if not cli.open().remove_rule(relation, *path):
        raise InvalidInput("that rule is not declared; `rules list` shows those that are")
    cli.report({"removed": 1}, ["removed"])


@command("list", group=rules)
def listed(cli: Invocation) -> None:
    """List the declared rules."""
    found = cli.open().rules()
    cli.report(found, list(map(str, found)) or ["No rules are declared."])
