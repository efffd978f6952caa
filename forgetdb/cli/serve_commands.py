"""Commands that serve the store to other programs."""

import os
import secrets
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Annotated

import typer

from forgetdb import AsyncForgetDB, InvalidInput
from forgetdb.cli.app import Invocation, ReviewerModel, ReviewerUrl, command, reviewer_at
from forgetdb.cli.output import note
from forgetdb.server.tokens import Tokens, issue


@contextmanager
def _extra(name: str) -> Iterator[None]:
    try:
        yield
    except ImportError as error:
        raise InvalidInput(f"this command needs {error.name}: install forgetdb's `{name}` extra") from None


@command()
def serve(
    cli: Invocation,
    port: Annotated[int, typer.Option(min=0, max=65_535, help="0 takes any free port.")] = 8321,
    host: Annotated[str, typer.Option(help="Beyond loopback, put TLS in front.")] = "127.0.0.1",
    tokens: Annotated[Path | None, typer.Option(help="A file of further tokens, made by `forgetdb token`.")] = None,
    access_log: Annotated[bool, typer.Option("--access-log", help="Log each request, with no names.")] = False,
    reviewer_url: ReviewerUrl = None,
    reviewer_model: ReviewerModel = None,
) -> None:
    """Serve the HTTP API and the workbench. The token is FORGETDB_TOKEN, or one that is shown at the start."""
    with _extra("server"):
        from forgetdb.server.listener import listen, run

    given = os.environ.get("FORGETDB_TOKEN", "").strip()
    secret = given or secrets.token_urlsafe(32)
    known, options = Tokens(secret, tokens), cli.client_options()
    reviewer = reviewer_at(reviewer_url, reviewer_model)
    listener = cli.resources.enter_context(listen(host, port))
    address = f"http://{f'[{host}]' if ':' in host else host}:{listener.getsockname()[1]}"
    lines = [f"Serving on {address}", *([] if given else [f"Token: {secret}"])]
    run(
        AsyncForgetDB(cli.db, **options),
        known,
        listener,
        lambda: note(*lines),
        access_log=access_log,
        reviewer=reviewer,
    )


@command()
def token(
    cli: Invocation,
    file: Path,
    allow: Annotated[list[str], typer.Option(help="read, write, forget or metrics. May be repeated.")],
    label: Annotated[str, typer.Option(help="Who holds it. Receipts record this.")] = "",
) -> None:
    """Make a token for `serve --tokens FILE`, limited to --namespace if that is given. It is shown only now."""
    secret = issue(file, allow, cli.namespace, label)
    cli.report({"token": secret}, [secret])


@command()
def mcp(cli: Invocation) -> None:
    """Serve the store to an agent over the Model Context Protocol, on standard input and output."""
    with _extra("mcp"):
        from forgetdb.integrations.mcp import create_server

    create_server(cli.open(create=True)).run("stdio")
