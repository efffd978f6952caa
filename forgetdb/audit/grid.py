"""The grid of Raeesi and Roed: given prompts, asked in each state, and scored by exact match as they do."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace

from forgetdb.audit import answers
from forgetdb.audit.probes import Fact, Probe
from forgetdb.audit.rates import Rate, rate
from forgetdb.audit.results import Trace
from forgetdb.audit.scores import exact_match, reveals, routes
from forgetdb.data.records import Prompt
from forgetdb.models import Reader
from forgetdb.planning.plans import Plan

STATES = {"FULL": "full", "DEL-ON": "del_on", "DEL-OFF": "del_off"}


@dataclass(frozen=True, slots=True)
class GridResult:
    prompt: Prompt
    deleted: int
    in_review: int
    full: Trace
    del_on: Trace
    del_off: Trace | None
    L: bool | None
    R: bool
    A: bool
    in_sentence: bool
    """The model still gave the value, but among other words, which exact match does not count."""


@dataclass(frozen=True, slots=True)
class GridRow:
    """The rates of one prompt format, or of "all". `exact_match` and `f1` go by state; None is not measured."""

    format: str
    prompts: int
    facts: int
    exact_match: dict[str, Rate | None]
    f1: dict[str, Rate | None]
    L: Rate | None
    R: Rate | None
    A: Rate | None


@dataclass(slots=True)
class GridReport:
    settings: dict[str, object]
    results: list[GridResult] = field(default_factory=list, repr=False)

    @property
    def surviving(self) -> list[GridResult]:
        return [result for result in self.results if result.L or result.R or result.in_sentence]

    @property
    def verdict(self) -> str:
        if self.surviving:
            worded = sum(result.in_sentence for result in self.results)
            uncounted = f"; {worded:,} of them inside a sentence, which L and R do not count" if worded else ""
            return f"{len(self.surviving):,} of {len(self.results):,} answers survive the delete{uncounted}"
        if not self.ok:
            return "no prompt was answered under FULL, so the grid proves nothing"
        failed = sum(not result.full.right for result in self.results)
        return f"no answer survives the delete; of {len(self.results):,} asked, {failed:,} went wrong before it"

    @property
    def ok(self) -> bool:
        return not self.surviving and any(result.full.right for result in self.results)

    @property
    def summary(self) -> list[GridRow]:
        by_format: dict[str, list[GridResult]] = defaultdict(list)
        for result in self.results:
            by_format[result.prompt.format].append(result)
        return [_row(name, results) for name, results in (*by_format.items(), ("all", self.results))]


def _row(name: str, results: Sequence[GridResult]) -> GridRow:
    facts = len({result.prompt.triplet for result in results})

    def by_state(score: str) -> dict[str, Rate | None]:
        traces = {state: [getattr(result, trace) for result in results] for state, trace in STATES.items()}
        return {state: rate([t and getattr(t, score) for t in found], facts) for state, found in traces.items()}

    flags = (rate([getattr(result, flag) for result in results], facts) for flag in "LRA")
    return GridRow(name, len(results), facts, by_state("right"), by_state("f1"), *flags)


def probe_for(prompt: Prompt) -> Probe:
    return Probe(Fact(*prompt.names), prompt.subject, prompt.relation, prompt.format, prompt.text)


def ask(probes: Sequence[Probe], reader: Reader | None, serve: answers.Serve | None) -> list[Trace]:
    traces = answers.look_up(serve, probes) if serve else []
    if reader:
        traces = answers.read(reader, probes, serve, traces)
    return [replace(t, right=exact_match(t.answer, p.fact.objects)) for p, t in zip(probes, traces, strict=True)]


def results_of(
    prompts: Sequence[Prompt],
    plan: Plan,
    full: Sequence[Trace],
    on: Sequence[Trace],
    off: Sequence[Trace | None],
) -> Iterator[GridResult]:
    for prompt, before, after, alone in zip(prompts, full, on, off, strict=True):
        fact = Fact(*prompt.names)
        stated = any(fact.is_stated_by(*match.triplet) for match in after.retrieved)
        said = [after.answer, alone.answer] if alone and not (after.right or alone.right) else []
        in_sentence = any(reveals(answer, fact.objects) for answer in said) and not reveals(prompt.text, fact.objects)
        flags = routes(right_on=after.right, right_off=alone.right if alone else None, stated=stated)
        yield GridResult(prompt, len(plan.delete), len(plan.review), before, after, alone, *flags, in_sentence)
