"""Commands for the data map."""

from typing import Annotated

import typer

from forgetdb import save_map
from forgetdb.cli.app import STANDARD_STREAM, Invocation, command, subgroup
from forgetdb.support.english import first_few, plural

maps = subgroup("map", "Say whose the rows of an application's database are, so that a person can be erased from it.")


@command(group=maps)
def propose(
    cli: Invocation,
    update: Annotated[str | None, typer.Option(help="Bring this file up to date, and keep its edits.")] = None,
) -> None:
    """Print a map of the database, made from its catalog and a sample of values. No table is changed."""
    proposed = cli.open().propose_map(update)
    cli.unused_namespace = False
    if update is not None:
        save_map(proposed, update)
        cli.report(proposed, [f"{update} is up to date; read it, and apply it again"], wrote=update)
    elif cli.json:
        cli.report(proposed, [])
    else:
        save_map(proposed, STANDARD_STREAM)


@command(group=maps)
def apply(
    cli: Invocation,
    file: str,
    index: Annotated[bool, typer.Option("--index", help="Give the tables the indexes that speed up forgets.")] = False,
) -> None:
    """Have forgets follow a map, in the place of any earlier one."""
    db = cli.open()
    done = db.apply_map(file, index=index)
    cli.unused_namespace = False
    lines = [f"map {done.id} is applied: {plural(done.tables, 'table')}"]
    lines += [f"made an index for {purpose}" for purpose in done.indexes]
    lines += [f"a forget reads whole tables; --index adds indexes for {first_few(done.advice)}"] * bool(done.advice)
    lines += [f"not covered, so a forget will be inconclusive: {what}" for what in done.uncovered]
    is_due = any(hold.released and hold.on == ["table"] for hold in db.holds())
    cli.report(done, lines + ["If rows are no longer kept, erase them with: forgetdb release"] * is_due)


@command(group=maps)
def check(
    cli: Invocation, file: Annotated[str | None, typer.Argument(help="Default: the applied map.")] = None
) -> None:
    """Compare the schema with a map. Exits with 1 if it has moved on."""
    found = cli.open().check_map(file)
    cli.unused_namespace = False
    advice = "Bring the file up to date with: forgetdb map propose --update FILE"
    cli.report(found, ["ok: the map covers the schema"] if found.ok else [*found.problems, advice], ok=found.ok)
