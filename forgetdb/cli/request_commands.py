"""Commands that follow a request from its holds to its certificate."""

from typing import Annotated

import typer

import forgetdb
from forgetdb import InvalidInput, Status, as_text
from forgetdb.cli import terminal
from forgetdb.cli.app import (
    STANDARD_STREAM,
    Invocation,
    Yes,
    at_terminal,
    check_writable,
    command,
    confirm,
    need_consent,
)
from forgetdb.cli.output import note

_NO_MATCH = "No request fits. A name is found only when it is given whole, since the ledger has just its hash."
Optional = Annotated[str | None, typer.Argument()]
Reference = Annotated[str, typer.Argument(help="A request's reference, or the id of one of its receipts.")]


@command()
def receipts(
    cli: Invocation,
    receipt_id: Optional = None,
    reference: Annotated[str | None, typer.Option(help="Only those of this request.")] = None,
    entity: Annotated[str | None, typer.Option(help="Only those of the requests for this name or id.")] = None,
    limit: Annotated[int | None, typer.Option(help="Only the newest so many.")] = None,
    before: Annotated[int | None, typer.Option(help="Only those before this entry.")] = None,
) -> None:
    """List the stored receipts, or show one by the start of its id."""
    stored = cli.open().receipts(reference=reference, entity=entity, before=before, limit=limit)
    found = [kept for kept in stored if kept.id.startswith(receipt_id or "")]
    if receipt_id and not found:
        raise InvalidInput("no receipt has that id")
    lines = []
    for kept in found:
        lines.append(terminal.stored(kept))
        if receipt_id:
            details = {"closure": kept.closure or "none", **(kept.audit or {})}
            details |= {"entry": kept.position, "hash": kept.hash}
            lines += [f"  {name}: {'not measured' if value is None else value}" for name, value in details.items()]
    cli.report(found, lines or ["No receipts."])


@command()
def requests(
    cli: Invocation,
    search: Annotated[str | None, typer.Argument(help="Part of a reference, or a whole name or id.")] = None,
    limit: Annotated[int, typer.Option(help="How many of the newest.")] = 100,
    status: Annotated[Status | None, typer.Option(help="Only those with this status.")] = None,
) -> None:
    """List the newest requests, each with its current status."""
    found = cli.open().requests(search, limit=limit, status=status)
    cli.report(
        found,
        [line for request in found for line in terminal.request(request)] or [_NO_MATCH if search else "No requests."],
    )


@command()
def hold(
    cli: Invocation,
    reason: Annotated[str, typer.Option(help="Why the records must be kept. The ledger keeps it as written.")],
    entity: Optional = None,
    relation: Optional = None,
    any_relation: Annotated[
        str | None, typer.Option("--relation", help="A relation or an attached table, whoever it is about.")
    ] = None,
    source: Annotated[str | None, typer.Option(help="Only what came from this source.")] = None,
    until: Annotated[str | None, typer.Option(help="The last day, as 2033-01-01. Default: until released.")] = None,
) -> None:
    """Keep records from being erased. A forget then moves them out of retrieval."""
    if relation is not None and any_relation is not None:
        raise InvalidInput("give the relation once")
    placed = cli.open().hold(entity, relation or any_relation, source=source, reason=reason, until=until)
    if not placed.records:
        note("warning: the hold fits no stored record; check its spelling")
    cli.report(placed, [terminal.hold(placed)])


@command()
def holds(cli: Invocation, entity: Optional = None) -> None:
    """List the holds, or those on one entity."""
    found = cli.open().holds(entity)
    cli.report(found, list(map(terminal.hold, found)) or ["No holds."])


@command()
def release(
    cli: Invocation,
    hold_id: Annotated[str | None, typer.Argument(help="Without one, only holds that have ended count.")] = None,
    yes: Yes = False,
) -> None:
    """Release a hold, and erase all that no hold keeps from a forget any more."""
    db = cli.open()
    if not yes and at_terminal():
        named = [each for each in db.holds() if each.due or (hold_id and each.id.startswith(hold_id))]
        note(*map(terminal.hold, named))
        confirm("Erase what is no longer held? This cannot be undone.")
    done = db.release(hold_id)
    lines = ["released"] * bool(hold_id) + (as_text(done) if done else ["no held record was due to be erased"])
    cli.report(done, lines, ok=not done or done.status.passed)


@command()
def withdraw(
    cli: Invocation,
    reference: Reference,
    entity: Annotated[str | None, typer.Option(help="Only this person's part of a request for several.")] = None,
    yes: Yes = False,
) -> None:
    """Mark an erasure as a mistake, so that `ledger apply` does not make it again after a restore."""
    ask, db = need_consent(yes), cli.open()
    if ask:
        note(*terminal.request(db.request(reference)))
        confirm("Stop enforcing this erasure?")
    done = db.withdraw(reference, entity=entity)
    advice = "what was erased comes back only with a backup; export the ledger again before you restore one"
    cli.report(done, [f"withdrawn; receipt {done.id}; held records that are served again: {done.restored:,}", advice])


@command("public-key")
def public_key(cli: Invocation) -> None:
    """Print the key that checks this store's certificates. It is no secret."""
    key = cli.open().public_key()
    cli.unused_namespace = False
    cli.report({"public_key": key}, [key])


@command()
def certificate(
    cli: Invocation,
    reference: Reference,
    out: Annotated[str, typer.Option(help="A .html file for a page, and any other for JSON.")] = STANDARD_STREAM,
    entity: Annotated[str | None, typer.Option(help="Name this person in it, if the request was for them.")] = None,
    all_namespaces: Annotated[bool, typer.Option("--all-namespaces", help="Cover each that has the request.")] = False,
) -> None:
    """Write a signed statement of where a request stands."""
    check_writable(out)
    made = cli.open().certificate(reference, entity=entity, all_namespaces=all_namespaces)
    cli.unused_namespace = False
    made.save(out)
    if not (cli.json and out == STANDARD_STREAM):
        said = f"certificate written; the request is {made.status}: {made.status.meaning}"
        cli.report(made, [said], wrote=out)


@command("check-certificate")
def check_certificate(
    cli: Invocation,
    file: str,
    public_key: Annotated[str, typer.Option(help="As `forgetdb public-key` printed it.")],
) -> None:
    """Check that a certificate is as it was signed. It needs no store."""
    genuine = forgetdb.check_certificate(file, public_key)
    said = (
        "genuine: it is as the holder of that key signed it"
        if genuine
        else "NOT GENUINE: it was altered, or signed with another key"
    )
    cli.report({"genuine": genuine}, [said], ok=genuine)
