"""Commands that write and read triplets."""

import json
from typing import Annotated

import typer

from forgetdb.cli import terminal
from forgetdb.cli.app import Encoding, FileFormat, Header, Invocation, command, progress_bar
from forgetdb.cli.output import harmless, note
from forgetdb.support.english import plural

Source = Annotated[str | None, typer.Option(help="Where the triplets came from.")]
Owner = Annotated[str | None, typer.Option(help="The id of the entity that they belong to, and go with.")]


@command()
def load(
    cli: Invocation,
    file: str,
    format: FileFormat = None,
    encoding: Encoding = "utf-8",
    header: Header = True,
    source: Source = None,
    owner: Owner = None,
    key: Annotated[str | None, typer.Option(help="For a table with one entity a row: its column of ids.")] = None,
    names: Annotated[
        list[str] | None,
        typer.Option("--names", "--name", help="A column of names; first+last joins two. May be repeated."),
    ] = None,
    identifiers: Annotated[
        list[str] | None,
        typer.Option("--identifiers", "--identifier", help="A column of identifiers. May be repeated."),
    ] = None,
    text: Annotated[str | None, typer.Option(help="A column of text, to store as passages.")] = None,
    skip_bad: Annotated[bool, typer.Option("--skip-bad", help="Pass over bad rows instead of stopping.")] = False,
    embed: Annotated[bool, typer.Option(help="Compute vectors now, or leave them to `embed`.")] = True,
) -> None:
    """Store a file's triplets or texts, a folder of documents, or with --key, a table of entities."""
    db = cli.open(create=True)
    with progress_bar() as bar:
        done = db.load(
            file,
            format=format,
            encoding=encoding,
            header=header,
            source=source,
            owner=owner,
            key=key,
            names=names,
            identifiers=identifiers,
            text=text,
            skip_bad=skip_bad,
            embed=embed,
            progress=bar,
        )
    note(*(f"skipped {problem}" for problem in done.skipped))
    cli.report(done, terminal.counts(done, "triplet"))


@command()
def add(cli: Invocation, subject: str, relation: str, object: str, source: Source = None, owner: Owner = None) -> None:
    """Store one triplet."""
    done = cli.open(create=True).add(subject, relation, object, source=source, owner=owner)
    cli.report(done, terminal.counts(done, "triplet"))


@command()
def replace(
    cli: Invocation, subject: str, relation: str, object: str, source: Source = None, owner: Owner = None
) -> None:
    """Correct a fact. The old value goes, and nothing is suppressed."""
    done = cli.open().replace(subject, relation, object, source=source, owner=owner)
    cli.report(done, terminal.counts(done, "triplet"))


@command()
def embed(cli: Invocation) -> None:
    """Compute the vectors that `load --no-embed` left, and build any missing index. It can be stopped and run again."""
    db = cli.open()
    with progress_bar() as bar:
        done = db.embed(progress=bar)
    cli.report(
        {"embedded": done},
        [f"{plural(done, 'triplet')} embedded" if not db.passages(limit=1) else f"{done:,} embedded"],
    )


@command()
def lookup(
    cli: Invocation,
    subject: str,
    relation: str,
    typos: Annotated[bool, typer.Option("--typos", help="Tolerate a slip in the subject.")] = False,
    threshold: Annotated[float | None, typer.Option(help="The least cosine that answers.")] = None,
) -> None:
    """Print the value of one fact."""
    match = cli.open().lookup(subject, relation, typos=typos, threshold=threshold)
    if not match and not cli.json:
        note("unknown")
    cli.report(match, [match.object] if match else [])


@command()
def search(
    cli: Invocation,
    text: str,
    k: Annotated[int, typer.Option("--k", "-k", help="How many.")] = 5,
    exact: Annotated[bool, typer.Option("--exact", help="Scan every key, even of a large namespace.")] = False,
) -> None:
    """List the triplets nearest to a free-text question."""
    matches = cli.open().search(text, k, exact=exact)
    cli.report(matches, [f"{match.score:.2f}  {' / '.join(match.triplet)}" for match in matches])


@command()
def triplets(cli: Invocation) -> None:
    """Print every triplet, with tabs between its fields."""
    stored = cli.open().triplets()
    if not cli.json:
        for row in stored:
            print(*map(harmless, row), sep="\t")
        return
    print("[", end="")
    for number, row in enumerate(stored):
        print("," if number else "", "\n  ", json.dumps(row), sep="", end="")
    print("\n]")


@command()
def export(
    cli: Invocation,
    file: str,
    format: FileFormat = None,
    entity: Annotated[str | None, typer.Option(help="Only what is stored about this entity.")] = None,
    held: Annotated[bool, typer.Option("--held", help="Only what holds have kept from forgets.")] = False,
) -> None:
    """Write the triplets to a file that `load` reads. The file - is standard output."""
    done = cli.open().export(file, format=format, entity=entity, held=held)
    if done.held_left_out:
        note(f"{plural(done.held_left_out, 'held record')} left out; --held exports them")
    doubtful = f"; {plural(done.doubtful, 'doubtful row')} left out, which `plan` lists" if done.doubtful else ""
    passages = f" and {plural(done.passages, 'passage')}" * bool(done.passages)
    if done.passages_left_out:
        note(f"{plural(done.passages_left_out, 'passage')} left out; only a .jsonl file has a place for them")
    cli.report(done, [f"{plural(done.triplets, 'triplet')}{passages} written{doubtful}"], wrote=file)
