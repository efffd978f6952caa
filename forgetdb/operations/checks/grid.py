"""The audit grid: each fact is deleted from the intact store, asked about, and rolled back."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import partial

from forgetdb.audit import grid
from forgetdb.audit.grid import GridReport, GridResult
from forgetdb.data.records import Kind, Progress, Prompt, Triplet
from forgetdb.identity.requests import Closure, Request
from forgetdb.identity.targets import resolve
from forgetdb.operations.contents import alias
from forgetdb.operations.erasure.plan import needs_every_vector
from forgetdb.operations.session import Session
from forgetdb.planning import closures
from forgetdb.support.errors import InvalidInput

_KINDS: tuple[Kind, ...] = ("entity", "relation", "entity")


def run_grid(
    session: Session, prompts: Sequence[Prompt], reach: Closure, radius: float, progress: Progress, *, top1_anyway: bool
) -> GridReport:
    if needs_every_vector(session, reach):
        with session.read() as contents:
            if contents.transaction.vectors.count_missing():
                raise InvalidInput("this audit needs every triplet's vector; run `forgetdb embed` first")
    by_fact: dict[Triplet, list[Prompt]] = defaultdict(list)
    for prompt in prompts:
        by_fact[prompt.triplet].append(prompt)
    model = getattr(session.reader, "name", type(session.reader).__name__) if session.reader else None
    report = GridReport(
        {"closure": reach, "radius": radius, "retrieval": session.retrieval, "top1_anyway": top1_anyway, "model": model}
    )
    for done, (fact, asked) in enumerate(by_fact.items(), 1):
        request = Request(*fact, closure=reach, radius=radius)
        report.results += _audit_and_roll_back(session, request, asked, -1 if top1_anyway else None)
        progress("Auditing", done, len(by_fact))
    return report


def _audit_and_roll_back(
    session: Session, request: Request, prompts: Sequence[Prompt], threshold: float | None
) -> Iterator[GridResult]:
    probes, reader = list(map(grid.probe_for, prompts)), session.reader
    aliases = [
        (kind, names[0], names[1:])
        for prompt in prompts
        for kind, names in zip(_KINDS, prompt.names, strict=True)
        if names[1:]
    ]
    # One transaction for each fact, so that real writers wait no longer than that.
    with session.write(keep=False) as (contents, history):
        alias.declare_in(contents, history, aliases)
        serve = partial(contents.graph.serve, session.retrieval, threshold=threshold)
        full = grid.ask(probes, reader, serve)
        plan = closures.plan(
            contents.graph, contents.collections, contents.own_rules, resolve(contents.graph, request, session.hasher)
        )
        contents.transaction.erase(item.id for item in plan.delete)
        on = grid.ask(probes, reader, serve)
    off = grid.ask(probes, reader, None) if reader else [None] * len(probes)
    return grid.results_of(prompts, plan, full, on, off)
