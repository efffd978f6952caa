"""The options that every command takes, before or after its name, and the exit codes."""

import gc
import inspect
import io
import json
import os
import signal
import sys
import warnings
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, redirect_stdout
from dataclasses import dataclass, field, replace
from importlib.metadata import version
from pathlib import Path
from typing import Annotated, Any, Literal

import typer

from forgetdb import (
    LMLM,
    AmbiguousName,
    ChatReader,
    ChatReviewer,
    ForgetDB,
    ForgetDBError,
    InvalidInput,
    Progress,
    as_json,
    save_html,
)
from forgetdb.cli.output import note, say, showing_notices

AUDIT_FAILED = 1
BAD_INPUT = 2
STANDARD_STREAM = "-"

app = typer.Typer(
    help="Audited forgetting for language models that keep their facts in a database.",
    no_args_is_help=True,
    add_completion=False,
    rich_markup_mode=None,
    # A pretty traceback would print local variables, and with them stored text.
    pretty_exceptions_enable=False,
)

Yes = Annotated[bool, typer.Option("--yes", "-y", help="Do not ask. Required when not at a terminal.")]
Encoding = Annotated[str, typer.Option(help="The file's text encoding.")]
Header = Annotated[bool, typer.Option(help="Whether a CSV or TSV file has a header.")]
FileFormat = Annotated[
    Literal["json", "jsonl", "csv", "tsv", "annotated", "xlsx", "parquet", "ntriples", "turtle"] | None,
    typer.Option("--format", help="By default, told from the file's name."),
]

Closure = Annotated[Literal["row", "alias", "radius", "wide", "ball", "deep"], typer.Option(help="How far to reach.")]
Radius = Annotated[float, typer.Option(help="The least cosine between keys that counts as near.")]
CutFrom = Annotated[float, typer.Option(help="Cut a sentence that is this likely to be about the person.")]
ReviewFrom = Annotated[float, typer.Option(help="Put a sentence to review that is this likely.")]
ReviewerUrl = Annotated[
    str | None,
    typer.Option("--reviewer", help="An OpenAI-compatible URL, to decide doubts. It is sent the name and their text."),
]
ReviewerModel = Annotated[str | None, typer.Option(help="The model that --reviewer serves.")]
Changed = Annotated[bool, typer.Option("--changed", help="Read only what was written since the last full check.")]
Html = Annotated[str | None, typer.Option(help="Also write the report to this file, as one page.")]

_SHARED: dict[str, Any] = {
    "db": Annotated[str | None, typer.Option(help="A folder or a postgresql:// URL. Default: FORGETDB_URL.")],
    "namespace": Annotated[str | None, typer.Option(help="Default: default.")],
    "retrieval": Annotated[Literal["entity", "flat"] | None, typer.Option(help="Default: entity.")],
    "model": Annotated[str | None, typer.Option(help="A Hugging Face name or folder, to answer audit probes.")],
    "endpoint": Annotated[
        str | None, typer.Option(help="An OpenAI-compatible URL that serves --model. Probes send names to it.")
    ],
    "lmlm_off": Annotated[
        Literal["unknown", "forbid"] | None, typer.Option(help="How DEL-OFF stops an LMLM's lookups. Default: unknown.")
    ],
    "embedder": Annotated[str | None, typer.Option(help="A sentence-transformers model, for a new store or `attach`.")],
    "json": Annotated[bool, typer.Option("--json", help="Print JSON.")],
}


@dataclass
class Invocation:
    db: str | None = None
    namespace: str | None = None
    retrieval: Literal["entity", "flat"] | None = None
    model: str | None = None
    endpoint: str | None = None
    lmlm_off: Literal["unknown", "forbid"] | None = None
    embedder: str | None = None
    json: bool = False
    unused_namespace: bool = False
    resources: ExitStack = field(default_factory=ExitStack)

    def client_options(self) -> dict[str, Any]:
        model: object = self.model
        if self.endpoint is not None or self.lmlm_off:
            if self.model is None:
                raise InvalidInput("--endpoint and --lmlm-off need --model")
            model = (
                ChatReader(self.endpoint, self.model, api_key=os.environ.get("FORGETDB_ENDPOINT_KEY"))
                if self.endpoint is not None
                else LMLM(self.model, off=self.lmlm_off or "unknown")
            )
        return {
            "namespace": "default" if self.namespace is None else self.namespace,
            "retrieval": self.retrieval or "entity",
            "model": model,
            "embedder": self.embedder,
        }

    def open(self, *, create: bool = False) -> ForgetDB:
        """Only commands that add something pass `create`, so that a mistyped folder cannot pass as empty or clean."""
        db = self.resources.enter_context(ForgetDB(self.db, create=create, **self.client_options()))
        self.unused_namespace = not create and db.namespace not in db.namespaces()
        return db

    def report(
        self, result: Any, lines: list[str], *, ok: bool = True, html: str | None = None, wrote: str | None = None
    ) -> None:
        """`wrote` is the file that the command wrote. If a file takes standard output, the report stays out of it."""
        if self.unused_namespace:
            note("warning: nothing had ever been written to this namespace; check --db and --namespace")
        with redirect_stdout(sys.stderr if STANDARD_STREAM in (html, wrote) else sys.stdout):
            if self.json:
                print(json.dumps(as_json(result), indent=2))
            else:
                say(*lines)
        if html is not None:
            save_html(result, html)
        if not ok:
            raise typer.Exit(AUDIT_FAILED)


def _with_shared_options(function: Callable[..., None], own: list[inspect.Parameter]) -> Callable[..., None]:
    keyword = inspect.Parameter.KEYWORD_ONLY
    context = inspect.Parameter("context", inspect.Parameter.POSITIONAL_OR_KEYWORD, annotation=typer.Context)
    shared = [
        inspect.Parameter(name, keyword, default=False if name == "json" else None, annotation=annotation)
        for name, annotation in _SHARED.items()
    ]
    parameters = [context, *own, *shared]
    function.__annotations__ = {parameter.name: parameter.annotation for parameter in parameters}
    function.__dict__["__signature__"] = inspect.Signature(parameters)
    return function


def _given(arguments: dict[str, Any]) -> dict[str, Any]:
    return {name: value for name in _SHARED if (value := arguments.pop(name)) not in (None, False)}


def _start(context: typer.Context, **arguments: Any) -> None:
    context.obj = Invocation(**_given(arguments))


def _show_version(asked: bool) -> None:
    if asked:
        say(version("forgetdb"))
        raise typer.Exit


_VERSION = Annotated[bool, typer.Option("--version", callback=_show_version, is_eager=True, help="Print the version.")]
app.callback()(
    _with_shared_options(
        _start, [inspect.Parameter("show_version", inspect.Parameter.KEYWORD_ONLY, default=False, annotation=_VERSION)]
    )
)


def command(name: str | None = None, group: typer.Typer = app) -> Callable[[Callable[..., None]], None]:
    """Register a function whose first parameter is the `Invocation`."""

    def register(function: Callable[..., None]) -> None:
        def run(context: typer.Context, **arguments: Any) -> None:
            invocation = replace(context.obj, **_given(arguments))
            try:
                with invocation.resources, warnings.catch_warnings(), showing_notices():
                    warnings.showwarning = lambda message, *_, **__: note(f"warning: {message}")
                    try:
                        function(invocation, **arguments)
                    finally:
                        sys.stdout.flush()
            except BrokenPipeError:
                # End as other tools do when `head` stops reading, and not with the exit code of a failed audit.
                signal.signal(signal.SIGPIPE, signal.SIG_DFL)
                signal.raise_signal(signal.SIGPIPE)
            except ForgetDBError as error:
                known_by = error.known_by if isinstance(error, AmbiguousName) else {}
                note(f"error: {error}", *(f"  {id_}: {', '.join(names)}" for id_, names in known_by.items()))
                raise typer.Exit(BAD_INPUT) from None

        own = list(inspect.signature(function).parameters.values())[1:]
        group.command(name or function.__name__, help=function.__doc__)(_with_shared_options(run, own))

    return register


def subgroup(name: str, purpose: str) -> typer.Typer:
    group = typer.Typer(help=purpose, no_args_is_help=True, rich_markup_mode=None)
    app.add_typer(group, name=name)
    return group


def reviewer_at(url: str | None, model: str | None) -> ChatReviewer | None:
    if url is None and model is None:
        return None
    if url is None or model is None:
        raise InvalidInput("--reviewer and --reviewer-model go together")
    return ChatReviewer(url, model, api_key=os.environ.get("FORGETDB_REVIEWER_KEY"))


def check_writable(*paths: str | None) -> None:
    """Before the work whose report goes there, which may be long or beyond undoing."""
    for path in (Path(path).expanduser() for path in paths if path not in (None, STANDARD_STREAM) and path):
        if os.path.isdir(path) or not (os.path.isdir(path.parent) and os.access(path.parent, os.W_OK)):  # noqa: PTH112
            raise InvalidInput(f"cannot write {path}: it is a folder, or its folder is missing or read-only")


def at_terminal() -> bool:
    return sys.stdin is not None and sys.stdin.isatty()


def need_consent(yes: bool) -> bool:
    if not yes and not at_terminal():
        raise InvalidInput("this cannot be undone, and there is no terminal to ask at; pass --yes")
    return not yes


def confirm(question: str) -> None:
    if not typer.confirm(question, err=True):
        note("Nothing was changed.")
        raise typer.Exit(BAD_INPUT)


@contextmanager
def progress_bar() -> Iterator[Progress]:
    # Slow to import, and no lookup needs it.
    import rich.progress
    from rich.console import Console

    console = Console(stderr=True)
    columns = (*rich.progress.Progress.get_default_columns(), rich.progress.MofNCompleteColumn())
    with rich.progress.Progress(*columns, console=console, transient=True, disable=not console.is_terminal) as bar:
        tasks: dict[str, rich.progress.TaskID] = {}

        def advance(stage: str, done: int, total: int | None) -> None:
            if stage not in tasks:
                tasks[stage] = bar.add_task(stage, total=total)
            bar.update(tasks[stage], completed=done)

        yield advance


def main() -> None:
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")
    # What the imports made lives to the end, and walking it is much of a short command's time.
    gc.freeze()
    # Loads and scans make millions of objects with no cycles. By default the whole ledger is walked again and again.
    gc.set_threshold(100_000)
    app(prog_name="forgetdb")
