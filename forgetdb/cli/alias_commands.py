"""Commands on aliases."""

from typing import Annotated

import typer

from forgetdb.cli import terminal
from forgetdb.cli.app import Encoding, FileFormat, Header, Invocation, command, progress_bar, subgroup
from forgetdb.support.english import plural

aliases = subgroup("aliases", "List, import, remove and suggest aliases.")
OptionalName = Annotated[str | None, typer.Argument()]


@command()
def alias(cli: Invocation, name: str, others: list[str]) -> None:
    """Declare other names for an entity."""
    done = cli.open(create=True).alias(name, *others)
    cli.report(done, terminal.counts(done, "alias"))


@command("alias-relation")
def alias_relation(cli: Invocation, name: str, others: list[str]) -> None:
    """Declare other wordings for a relation."""
    done = cli.open(create=True).alias_relation(name, *others)
    cli.report(done, terminal.counts(done, "alias"))


@command("list", aliases)
def list_aliases(cli: Invocation, name: OptionalName = None) -> None:
    """Print the declared aliases: all, or those of one name."""
    found = cli.open().aliases(name)
    cli.report([one._asdict() for one in found], [f"{one.kind:<8}  {one.name} = {one.alias}" for one in found])


@command("import", aliases)
def import_aliases(
    cli: Invocation, file: str, format: FileFormat = None, encoding: Encoding = "utf-8", header: Header = True
) -> None:
    """Declare the aliases in a file with the columns name, alias and, optionally, kind."""
    done = cli.open(create=True).load_aliases(file, format=format, encoding=encoding, header=header)
    cli.report(done, terminal.counts(done, "alias"))


@command(group=aliases)
def remove(
    cli: Invocation,
    name: str,
    others: list[str],
    relation: Annotated[bool, typer.Option("--relation", help="The names are a relation's.")] = False,
) -> None:
    """Take aliases away from a name. This undoes a wrong merge, and deletes no triplet."""
    removed = cli.open().unalias(name, *others, kind="relation" if relation else "entity")
    cli.report({"removed": removed}, [f"{plural(removed, 'alias')} removed"])


@command(group=aliases)
def suggest(cli: Invocation, entity: OptionalName = None) -> None:
    """List names that are likely one entity's, with the evidence."""
    db = cli.open()
    with progress_bar() as bar:
        twins = db.suggest_aliases(entity, progress=bar)
    lines = [line for twin in twins for line in (f"{twin.name} = {twin.twin}", f"    {twin.evidence}")]
    cli.report(twins, lines or ["No likely aliases."])
