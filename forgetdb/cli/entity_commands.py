"""Commands on registered entities."""

from typing import Annotated

import typer

from forgetdb.cli import terminal
from forgetdb.cli.app import Invocation, command, subgroup
from forgetdb.support.english import plural

entities = subgroup("entities", "List registered entities, and take registrations away.")


@command()
def register(
    cli: Invocation,
    id: str,
    name: Annotated[list[str] | None, typer.Option(help="One of its names. May be repeated.")] = None,
    identifier: Annotated[
        list[str] | None, typer.Option(help="An e-mail address, a telephone number or the like. May be repeated.")
    ] = None,
) -> None:
    """Say which names and identifiers an id stands for."""
    done = cli.open(create=True).register(id, names=name or (), identifiers=identifier or ())
    cli.report(done, terminal.counts(done, "registration"))


@command("list", entities)
def list_entities(cli: Invocation, name: Annotated[str | None, typer.Argument()] = None) -> None:
    """Print the registered entities: all, or those with one id, name or identifier."""
    db = cli.open()
    found = page = db.entities(name)
    while name is None and page:
        found = [*found, *(page := db.entities(after=page[-1].position))]
    lines = [f"{entity.id}  {'; '.join((*entity.names, *entity.identifiers))}".rstrip() for entity in found]
    cli.report(found, lines or ["No such entity is registered."])


@command("remove", entities)
def remove_entity(cli: Invocation, id: str, texts: Annotated[list[str] | None, typer.Argument()] = None) -> None:
    """Take names or identifiers away from an id, or with none given, its whole registration. Its rows stay."""
    removed = cli.open().unregister(id, *texts or ())
    cli.report({"removed": removed}, [f"{plural(removed, 'registration')} removed"])
