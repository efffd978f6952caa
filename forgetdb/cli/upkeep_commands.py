"""Commands for disks and backups."""

from typing import Annotated

import typer

import forgetdb
from forgetdb import as_text
from forgetdb.cli import terminal
from forgetdb.cli.app import Invocation, command, progress_bar, subgroup

ledger = subgroup("ledger", "Carry erasures over a restore.")


@command()
def scrub(
    cli: Invocation,
    wait: Annotated[float, typer.Option(help="Seconds to wait for each obstacle.")] = 5.0,
    attached: Annotated[bool, typer.Option("--attached", help="Rewrite the attached tables too.")] = False,
) -> None:
    """Remove erased bytes from the database's files."""
    report = cli.open().scrub(wait=wait, attached=attached)
    cli.report(report, as_text(report), ok=report.ok)


@command()
def distribute(cli: Invocation) -> None:
    """Spread the whole store over a Citus cluster, by namespace. Every client waits while the rows are copied."""
    workers = cli.open().distribute()
    cli.unused_namespace = False
    cli.report({"workers": workers}, [f"distributed over {', '.join(workers)}"])


@command()
def backup(cli: Invocation, file: str) -> None:
    """Write a folder store, with all its namespaces, to one file."""
    cli.open().backup(file)
    cli.report({"backup": file}, ["backed up; the key is not in the file, so keep a copy of it too"], wrote=file)


@command()
def restore(
    cli: Invocation,
    file: str,
    key_file: Annotated[str | None, typer.Option(help="The store's forgetdb.key, unless FORGETDB_KEY is set.")] = None,
) -> None:
    """Make a new folder store from a backup."""
    forgetdb.restore(file, cli.db, key_file=key_file)
    cli.report(
        {"restored": file}, ["restored; what was forgotten since the backup is back until `ledger apply` is run"]
    )


@command(group=ledger)
def export(cli: Invocation, file: str) -> None:
    """Write the namespace's receipts, which hold no text, to a file."""
    head = cli.open().export_ledger(file)
    cli.report({"head": head}, [f"exported; chain head {head}"], wrote=file)


@command(group=ledger)
def apply(cli: Invocation, file: Annotated[str | None, typer.Argument()] = None) -> None:
    """Take in an exported ledger, if given, and erase again whatever matches a past erasure."""
    db = cli.open()
    with progress_bar() as bar:
        done = db.apply_ledger(file, progress=bar)
    cli.report(done, terminal.applied(done))
