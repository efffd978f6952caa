"""Commands for the tables that an application already has."""

import sys
import time
from dataclasses import replace
from datetime import UTC, datetime
from itertools import count
from typing import Annotated

import typer

from forgetdb import ForgetDBError, InvalidInput
from forgetdb.cli import terminal
from forgetdb.cli.app import AUDIT_FAILED, Changed, Invocation, command
from forgetdb.cli.output import note

_WORTH_AN_INDEX = 10_000


def _fields(purpose: str) -> typer.models.OptionInfo:
    option: typer.models.OptionInfo = typer.Option(help=f"{purpose} May be repeated.")
    return option


@command()
def discover(cli: Invocation) -> None:
    """List the database's tables that hold text or vectors, each with the mapping that `attach` would use."""
    found = cli.open().discover()
    cli.unused_namespace = False
    lines = [line for each in found for line in terminal.discovered(each)] or ["No table holds text or vectors."]
    advice = "Attach one with: forgetdb attach TABLE, and --embedder MODEL if it has vectors"
    cli.report(found, lines + [advice] * any(not each.attached for each in found))


@command()
def attach(
    cli: Invocation,
    table: str,
    key: Annotated[list[str] | None, _fields("A column of the key.")] = None,
    text: Annotated[list[str] | None, _fields("A column of text, or a path such as payload.data.")] = None,
    metadata: Annotated[list[str] | None, _fields("Another column to read. Default: all.")] = None,
    owner: Annotated[str | None, typer.Option(help="The field that says whose a row is.")] = None,
    source: Annotated[str | None, typer.Option(help="The field that says which document a row is from.")] = None,
    thread: Annotated[str | None, typer.Option(help="The column that says which conversation a row is of.")] = None,
    order: Annotated[str | None, typer.Option(help="The field that gives its place there.")] = None,
    vector: Annotated[str | None, typer.Option(help="The column of vectors.")] = None,
    where: Annotated[list[str] | None, _fields("FIELD=VALUE, to cover one tenant's rows.")] = None,
    index: Annotated[bool, typer.Option("--index", help="Give the table an index that speeds up forgets.")] = False,
    dimensions: Annotated[int | None, typer.Option(help="The size of vector to ask --endpoint for.")] = None,
) -> None:
    """Have forgets cover a table. Here --embedder is the application's model, and --endpoint a URL that serves it."""
    if not all("=" in condition for condition in where or ()):
        raise InvalidInput("--where takes FIELD=VALUE")
    db = replace(cli, embedder=None, endpoint=None).open()
    done = db.attach(
        table,
        key=key,
        text=text,
        metadata=metadata,
        owner=owner,
        source=source,
        thread=thread,
        order=order,
        vector=vector,
        embedder=cli.embedder,
        endpoint=cli.endpoint,
        where=dict(condition.split("=", 1) for condition in where) if where else None,
        index=index,
        dimensions=dimensions,
    )
    found = next(each for each in db.discover() if each.table == done.table)
    has_vectors = done.vector or done.layout == "langgraph"
    advice = {
        "The embedder reproduces the stored vectors.": done.recipe,
        "No vector is stored yet, so the embedder is checked at the first cut.": done.embedder and not done.recipe,
        "With no --embedder, a row that also holds other people's text will go to review.": has_vectors
        and not done.embedder,
        "A forget reads the whole table. --index adds an index that avoids that.": not found.indexed
        and (found.rows is None or found.rows >= _WORTH_AN_INDEX),
    }
    cli.report(done, [*terminal.discovered(found), *(line for line, applies in advice.items() if applies)])


@command()
def detach(cli: Invocation, table: str) -> None:
    """Stop covering a table. Its rows stay as they are."""
    done = cli.open().detach(table)
    cli.report(done, [f"{done.table} is detached; forgets and verify no longer read it"])


@command()
def watch(
    cli: Invocation,
    interval: Annotated[float, typer.Option(min=0, max=10**7, help="Seconds between rounds.")] = 300,
    rounds: Annotated[int | None, typer.Option(min=1, help="Stop after so many. Default: never.")] = None,
    changed: Changed = False,
) -> None:
    """At an interval, erase again whatever has been written about someone forgotten. Prints counts, and no text."""
    db, failed = cli.open(), False
    for number in count(1):
        now = f"{datetime.now(UTC):%Y-%m-%d %H:%M:%S}Z"
        try:
            done, failed = db.apply_ledger(changed=changed), False
            since = f" in what was written since {done.changed_since:%Y-%m-%d %H:%M}Z" if done.changed_since else ""
            found = terminal.applied(done) if done.receipt or done.review else [f"nothing has come back{since}"]
            cli.report(done, [f"{now}  {line.rpartition('taken in; ')[2]}" for line in found])
            cli.unused_namespace = False
        except ForgetDBError as error:
            failed = True
            note(f"{now}  error: {error}")
        sys.stdout.flush()
        if number == rounds:
            raise typer.Exit(AUDIT_FAILED * failed)
        time.sleep(interval)
