"""Commands that plan, erase and decide."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from typing import Annotated, Any, Literal

import typer

from forgetdb import (
    Excerpt,
    ForgetDB,
    ForgetDBError,
    InvalidInput,
    Item,
    Receipt,
    as_text,
    load_plan,
    read_names,
    save_plan,
)
from forgetdb.cli import terminal
from forgetdb.cli.app import (
    BAD_INPUT,
    Closure,
    CutFrom,
    Encoding,
    Html,
    Invocation,
    Radius,
    ReviewerModel,
    ReviewerUrl,
    ReviewFrom,
    Yes,
    at_terminal,
    check_writable,
    command,
    confirm,
    need_consent,
    reviewer_at,
)
from forgetdb.cli.output import note, say
from forgetdb.support.english import plural
from forgetdb.support.thresholds import CUT_FROM, REVIEW_FROM

Part = Annotated[str | None, typer.Argument()]
Source = Annotated[str | None, typer.Option(help="A source, instead of an entity.")]
Threads = Annotated[list[str] | None, typer.Option(help="The id of a conversation that is theirs. May be repeated.")]


@command()
def plan(
    cli: Invocation,
    entity: Part = None,
    relation: Part = None,
    object: Part = None,
    source: Source = None,
    closure: Closure = "radius",
    radius: Radius = 0.6,
    cut_from: CutFrom = CUT_FROM,
    review_from: ReviewFrom = REVIEW_FROM,
    thread: Threads = None,
    out: Annotated[
        str | None, typer.Option(help="Write the plan to a file, to edit and pass to `forget --plan`.")
    ] = None,
    everything: Annotated[bool, typer.Option("--all", help="List every row, however many.")] = False,
) -> None:
    """Show what a forget would delete, put to review and keep, and why."""
    made = cli.open().plan(
        entity,
        relation,
        object,
        source=source,
        closure=closure,
        radius=radius,
        cut_from=cut_from,
        review_from=review_from,
        threads=thread or (),
    )
    if out is not None:
        save_plan(made, out)
    cli.report(made, as_text(made, everything=everything), wrote=out)


@command()
def forget(
    cli: Invocation,
    entity: Part = None,
    relation: Part = None,
    object: Part = None,
    source: Source = None,
    plan_file: Annotated[str | None, typer.Option("--plan", help="Apply a plan that `plan --out` wrote.")] = None,
    names_file: Annotated[str | None, typer.Option("--from-file", help="Forget each entity that a file lists.")] = None,
    encoding: Encoding = "utf-8",
    closure: Closure = "radius",
    radius: Radius = 0.6,
    cut_from: CutFrom = CUT_FROM,
    review_from: ReviewFrom = REVIEW_FROM,
    thread: Threads = None,
    review: Annotated[
        Literal["report", "delete", "keep"], typer.Option(help="What to do with doubtful rows.")
    ] = "report",
    reviewer_url: ReviewerUrl = None,
    reviewer_model: ReviewerModel = None,
    force: Annotated[bool, typer.Option("--force", help="Allow an unusually large erasure.")] = False,
    scrub: Annotated[bool, typer.Option("--scrub", help="Then remove the erased bytes from disk.")] = False,
    confirm_name: Annotated[
        bool, typer.Option("--confirm-name", help="The name is right, though a stored one is much like it.")
    ] = False,
    reference: Annotated[str | None, typer.Option(help="The request's, such as a ticket number.")] = None,
    all_namespaces: Annotated[bool, typer.Option("--all-namespaces", help="Forget in each namespace.")] = False,
    html: Html = None,
    yes: Yes = False,
) -> None:
    """Erase an entity, one of its facts, or a source, and audit the result."""
    if sum(given is not None for given in (entity, source, plan_file, names_file)) != 1:
        raise InvalidInput("give one of: an entity, --source, --plan or --from-file")
    if html is not None and (names_file is not None or all_namespaces):
        raise InvalidInput("--html reports on one forget; after several, use `verify --html`")
    if all_namespaces and (cli.namespace, plan_file, names_file) != (None, None, None):
        raise InvalidInput("--all-namespaces does not go with --namespace, --plan or --from-file")
    if thread and (entity is None or all_namespaces):
        raise InvalidInput("--thread goes with one entity, in one namespace")
    check_writable(html)
    ask = need_consent(yes)
    reach: dict[str, Any] = {"closure": closure, "radius": radius, "cut_from": cut_from, "review_from": review_from}
    reach["threads"] = thread or ()
    options: dict[str, Any] = {"review": review, "force": force, "confirm_name": confirm_name, "reference": reference}
    options["reviewer"] = reviewer_at(reviewer_url, reviewer_model)
    names = None if names_file is None else read_names(names_file, encoding=encoding)
    made = None if plan_file is None else load_plan(plan_file)
    db = cli.open()
    if all_namespaces:
        cli.unused_namespace = False
        _forget_everywhere(cli, db, (entity, relation, object), {"source": source, **reach}, options, ask, scrub)
        return
    if ask and cli.unused_namespace:
        raise InvalidInput("nothing has ever been written to this namespace; check --db and --namespace")
    if names is not None:
        if ask:
            note(*names)
            confirm(f"Forget these {len(names):,}? This cannot be undone.")
        outcomes = db.forget_many(names, **reach, **options)
        _report_each(cli, db, names, outcomes, scrub=scrub)
        return
    options |= {"scrub": scrub, "check": False}
    if ask:
        if made:
            note(*(f"{decision}: {count}" for decision, count in Counter(made.decisions().values()).items()))
        else:
            made, reach = db.plan(entity, relation, object, source=source, **reach), {}
            note(*as_text(made))
        deleted = len(made.delete) + (len(made.review) if review == "delete" else 0)
        going = [e for e in made.excerpts if e.decision == "delete" or (e.decision == "review" and review == "delete")]
        rows = sum(excerpt.is_row for excerpt in going)
        sentences = f", cut {plural(len(going) - rows, 'sentence')}" * (len(going) > rows)
        sentences += f", erase {plural(rows, 'row')}" * bool(rows)
        sentences += ", let the model decide the doubts" * bool(reviewer_url)
        confirm(f"Delete {plural(deleted, 'triplet')}{sentences} and suppress later writes? This cannot be undone.")
    done = (
        db.forget(made, **reach, **options)
        if made
        else db.forget(entity, relation, object, source=source, **reach, **options)
    )
    cli.report(done, as_text(done), ok=done.status.passed and (not done.scrub or done.scrub.ok), html=html)


def _forget_everywhere(
    cli: Invocation,
    db: ForgetDB,
    target: tuple[str | None, ...],
    reach: dict[str, Any],
    options: dict[str, Any],
    ask: bool,
    scrub: bool,
) -> None:
    if not (names := db.namespaces()):
        raise InvalidInput("nothing has ever been written to this store; check --db")
    if ask:
        for name in names:
            try:
                note(f"In {name}:", *as_text(db.in_namespace(name).plan(*target, **reach)))
            except ForgetDBError as error:
                note(f"In {name}: {error}")
        confirm(f"Forget this in {plural(len(names), 'namespace')}? This cannot be undone.")
    outcomes = db.forget_everywhere(*target, **reach, **options)
    _report_each(cli, db, list(outcomes), list(outcomes.values()), scrub=scrub, namespaces=list(outcomes))


def _report_each(
    cli: Invocation,
    db: ForgetDB,
    names: Sequence[str],
    outcomes: Sequence[Receipt | ForgetDBError],
    *,
    scrub: bool,
    **more: object,
) -> None:
    scrubbed = db.scrub() if scrub else None
    summary = Counter(str(done.status) if isinstance(done, Receipt) else "refused" for done in outcomes)
    lines = [
        f"{name}: {terminal.headline(done)}, receipt {done.id}"
        if isinstance(done, Receipt)
        else f"{name}: refused: {done}"
        for name, done in zip(names, outcomes, strict=True)
    ]
    lines.append("Summary: " + ", ".join(f"{count:,} {status}" for status, count in summary.items()))
    passed = all(done.status.passed for done in outcomes if isinstance(done, Receipt)) and (not scrubbed or scrubbed.ok)
    result = {"summary": summary, "receipts": outcomes, "scrub": scrubbed, **more}
    cli.report(result, lines + (as_text(scrubbed) if scrubbed else []), ok=passed or "refused" in summary)
    if "refused" in summary:
        raise typer.Exit(BAD_INPUT)


@command()
def review(
    cli: Invocation,
    delete: Annotated[list[str] | None, typer.Option(help="A row or a group to delete. May be repeated.")] = None,
    keep: Annotated[list[str] | None, typer.Option(help="A row or a group to keep. May be repeated.")] = None,
) -> None:
    """Show the rows that await review, and record decisions on them. At a terminal it asks."""
    db = cli.open()
    chosen: dict[str, list[int | str]] = {
        answer: [int(ref) if ref.isdecimal() else ref for ref in refs or ()]
        for answer, refs in (("d", delete), ("k", keep))
    }
    if not delete and not keep and at_terminal() and not cli.json:
        _ask_about_each(db.reviews(), chosen)
    if chosen["d"] or chosen["k"]:
        done = db.review(delete=chosen["d"], keep=chosen["k"])
        cli.report(done, as_text(done), ok=done.status.passed)
    else:
        waiting = db.reviews()
        cli.report(waiting, as_text(waiting))


def _ask_about_each(waiting: Sequence[Item | Excerpt], chosen: dict[str, list[int | str]]) -> None:
    groups: dict[str, list[Item | Excerpt]] = defaultdict(list)
    for item in waiting:
        groups[item.group].append(item)
    questions = list(groups.values())
    while questions:
        items = questions.pop(0)
        say(*as_text(items)[1:])
        several = len(items) > 1
        choices = "(d)elete all, (k)eep all, decide (e)ach or (s)kip" if several else "(d)elete, (k)eep or (s)kip"
        answer = ""
        while answer not in ("d", "k", "s", *"e" * several):
            answer = typer.prompt(f"  {choices}", default="s").strip().lower()[:1]
        if answer == "e":
            questions[:0] = [[item] for item in items]
        elif answer != "s":
            chosen[answer] += [item.id for item in items]


@command()
def allow(cli: Invocation, name: Part = None, source: Source = None) -> None:
    """Let a forgotten entity or source be written again. Nothing erased comes back."""
    done = cli.open().allow(name, source=source)
    cli.report(done, [f"allowed; receipt {done.id}"])


@command("drop-namespace")
def drop_namespace(cli: Invocation, yes: Yes = False) -> None:
    """Erase every triplet, passage and alias of the namespace that --namespace names."""
    if cli.namespace is None:
        raise InvalidInput("name the namespace to drop with --namespace")
    ask = need_consent(yes)
    db = cli.open()
    if ask:
        stored = db.status()
        passages = f" and {plural(stored.passages, 'passage')}" * bool(stored.passages)
        confirm(f"Delete all {plural(stored.triplets, 'triplet')}{passages} of this namespace? This cannot be undone.")
    deleted = db.drop_namespace()
    cli.report({"deleted": deleted}, [f"{plural(deleted, 'triplet')} deleted"])
