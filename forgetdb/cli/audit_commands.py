"""Commands that show and check the record."""

from dataclasses import asdict
from typing import Annotated

import typer

from forgetdb import as_text, save_results
from forgetdb.cli.app import Changed, Closure, Encoding, Html, Invocation, Radius, check_writable, command, progress_bar


@command()
def verify(
    cli: Invocation,
    entity: Annotated[str | None, typer.Argument()] = None,
    relation: Annotated[list[str] | None, typer.Option(help="An erased relation to replay. May be repeated.")] = None,
    head: Annotated[str | None, typer.Option(help="An earlier chain head, or an exported ledger.")] = None,
    finish: Annotated[bool, typer.Option("--finish", help="Complete audits that were interrupted.")] = False,
    changed: Changed = False,
    sweep: Annotated[bool, typer.Option("--sweep", help="Also read every table of the database.")] = False,
    accept: Annotated[list[str] | None, typer.Option(help="A sweep's finding that is someone else's.")] = None,
    html: Html = None,
) -> None:
    """Check that everything erased is still gone, and that the receipts are whole."""
    check_writable(html)
    db = cli.open()
    with progress_bar() as bar:
        report = db.verify(
            entity,
            relations=relation or (),
            head=head,
            finish=finish,
            changed=changed,
            sweep=sweep,
            accept=accept or (),
            progress=bar,
        )
    cli.report(report, as_text(report), ok=report.ok, html=html)


@command()
def audit(
    cli: Invocation,
    prompts: Annotated[list[str], typer.Argument(help="Prompt files of the LMLM audit, or folders of them.")],
    closure: Closure = "radius",
    radius: Radius = 0.6,
    top1_anyway: Annotated[
        bool, typer.Option("--top1-anyway", help="Answer with the nearest row, however far.")
    ] = False,
    out: Annotated[str, typer.Option(help="Where each prompt's result and traces go.")] = "audit-results.jsonl",
    html: Html = None,
    encoding: Encoding = "utf-8",
) -> None:
    """Ask prompts under FULL, DEL-ON and DEL-OFF, each fact deleted in turn. The store is left unchanged."""
    check_writable(out, html)
    db = cli.open()
    with progress_bar() as bar:
        report = db.audit(
            *prompts, closure=closure, radius=radius, top1_anyway=top1_anyway, encoding=encoding, progress=bar
        )
    save_results(report, out)
    cli.report(report, [*as_text(report), f"Traces are in {out}"], ok=report.ok, html=html, wrote=out)


@command()
def status(cli: Invocation) -> None:
    """Show the store at a glance."""
    state = cli.open().status()
    cli.report(state, [f"{name.replace('_', ' '):<19} {value}" for name, value in asdict(state).items()])


@command()
def namespaces(cli: Invocation) -> None:
    """List the store's namespaces."""
    names = cli.open().namespaces()
    cli.report(names, names)
