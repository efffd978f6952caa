"""Commands on documents and their passages."""

from typing import Annotated

import typer

from forgetdb import Passage
from forgetdb.cli import terminal
from forgetdb.cli.app import Invocation, command
from forgetdb.support.english import plural

Source = Annotated[str | None, typer.Option(help="Where the text came from.")]
Owner = Annotated[str | None, typer.Option(help="The id of the entity that it belongs to, and goes with.")]
Format = Annotated[str | None, typer.Option("--format", help="csv, tsv or text, where the text does not show it.")]
Text = Annotated[str, typer.Argument(help="The text, or - for standard input.")]


def _given(text: str) -> str:
    return typer.get_text_stream("stdin", errors="surrogateescape").read() if text == "-" else text


def _line(passage: Passage) -> str:
    score = "" if passage.score is None else f"{passage.score:.2f}  "
    source = f"({passage.source}) " if passage.source else ""
    return f"{score}[{passage.id}] {source}{' '.join(passage.text.split())}"


@command("add-text")
def add_text(
    cli: Invocation,
    text: Text,
    source: Source = None,
    owner: Owner = None,
    append: Annotated[bool, typer.Option("--append", help="Add to the source's text, and replace nothing.")] = False,
    text_format: Format = None,
) -> None:
    """Store a text as passages. It takes the place of those of the same source."""
    done = cli.open(create=True).add_text(_given(text), source=source, owner=owner, append=append, format=text_format)
    cli.report(done, terminal.counts(done, "passage"))


@command("remove-text")
def remove_text(cli: Invocation, documents: list[str]) -> None:
    """Delete documents by source or id. This is no forget: they may be stored again."""
    removed = cli.open().remove_text(*documents)
    cli.report({"removed": removed}, [f"{plural(removed, 'passage')} removed"])


@command("search-text")
def search_text(
    cli: Invocation,
    text: str,
    k: Annotated[int, typer.Option("--k", "-k", help="How many.")] = 5,
    source: Source = None,
    owner: Owner = None,
    exact: Annotated[bool, typer.Option("--exact", help="Scan every passage, even of a large namespace.")] = False,
) -> None:
    """List the passages nearest to a question."""
    found = cli.open().search_text(text, k, owner=owner, source=source, exact=exact)
    cli.report(found, list(map(_line, found)))


@command()
def passages(cli: Invocation, source: Source = None, owner: Owner = None) -> None:
    """Print the passages in order."""
    found = cli.open().passages(source=source, owner=owner)
    cli.report(found, list(map(_line, found)))


@command()
def screen(
    cli: Invocation,
    text: Text,
    doubtful: Annotated[bool, typer.Option("--doubtful", help="Also drop what would be put to review.")] = False,
    text_format: Format = None,
) -> None:
    """Print a text, less the sentences that would restore something forgotten. Stores nothing."""
    left = cli.open().screen(_given(text), doubtful=doubtful, format=text_format)
    cli.report({"text": left}, left.splitlines())
