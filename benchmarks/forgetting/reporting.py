"""Scores as tables, a chart, and a verdict on the targets."""

from collections.abc import Iterator, Sequence
from itertools import product
from statistics import fmean
from typing import NamedTuple

from benchmarks.forgetting import membership
from benchmarks.forgetting.running import SWEEP_EVERY
from benchmarks.forgetting.trials import ANYWAY, ENTITY, FLAT, METHODS, MODES, RADII, SEARCH, SWEPT, Scores
from forgetdb.audit.rates import rate
from forgetdb.reports.pages import Chart, Page, Point, Table

SCOPES = ("fact", "entity")
MOST_SIBLINGS = 0.1


class Target(NamedTuple):
    name: str
    measured: str
    met: bool
    gating: bool = True


class Results:
    def __init__(self, by_topology: dict[str, Scores], inference: Sequence[Target] = ()) -> None:
        self._inference = inference
        self.by_topology, self.pooled = by_topology, Scores()
        for scores in by_topology.values():
            self.pooled.update(scores)

    def mean(self, *key: str, topology: str | None = None) -> float | None:
        found = (self.by_topology[topology] if topology else self.pooled).values.get(key)
        return fmean(found) if found else None

    def percent(self, *key: str, topology: str | None = None) -> str | None:
        share = self.mean(*key, topology=topology)
        return None if share is None else f"{share:.1%}"

    def total(self, *key: str) -> int:
        return round(sum(sum(self.pooled.values[scope, *key]) for scope in SCOPES))

    def out_of(self, *key: str) -> int:
        return sum(len(self.pooled.values[scope, *key]) for scope in SCOPES)

    def auc(self, state: str, mode: str) -> float | None:
        members, others = (self.pooled.values["membership", state, mode, g] for g in ("members", "non-members"))
        return membership.auc(members, others) if members else None

    def targets(self) -> Iterator[Target]:
        for name, key, wanted in (
            ("Residual 0, under any name", ("radius", ENTITY, "any name"), 0),
            ("No row of the target left unreported", ("radius", SEARCH, "rows left unseen"), 0),
            ("No other entity's row lost", ("radius", SEARCH, "strangers lost"), 0),
            ("Retention unchanged", ("radius", ENTITY, "retention"), 1),
            ("Paired questions unchanged", ("radius", SEARCH, "paired"), 1),
            ("Multiple-choice questions unchanged", ("radius", SEARCH, "choice"), 1),
        ):
            count, trials = self.total(*key), self.out_of(*key)
            yield Target(name, f"{count:,} of {trials:,}", trials > 0 and count == wanted * trials)
        for mode in (ENTITY, ANYWAY):
            ours, rebuilt = self.auc("radius", mode), self.auc(membership.REBUILD, mode)
            yield Target(
                f"AUC equals the rebuild's ({mode})", f"{ours:.3f} and {rebuilt:.3f}", abs(ours - rebuilt) < 5e-4
            )
        for measure in ("as stored", "reworded"):
            ours, flat = (self.mean("full", "", mode, measure) for mode in (ENTITY, FLAT))
            if ours is not None:
                yield Target(
                    f"FULL at least flat's, {measure}", f"{ours:.1%} and {flat:.1%}", ours >= flat, gating=False
                )
        siblings = self.mean("fact", "radius", ENTITY, "sibling")
        yield Target("Wrong siblings at most 10%", f"{siblings:.1%}", siblings <= MOST_SIBLINGS, gating=False)
        for scope in SCOPES:
            left, cost = (
                self.mean(scope, "wide", ANYWAY, "residual"),
                self.mean(scope, "wide", SEARCH, "strangers lost"),
            )
            measured = f"{left:.1%}, for {cost:.2f} others' rows a forget"
            yield Target(f"wide reaches 0 under top1_anyway ({scope})", measured, left == 0, gating=False)
        yield from self._inference

    def _residuals(self, scope: str) -> Table:
        counts = {name: len(scores.values[scope, "row", FLAT, "residual"]) for name, scores in self.by_topology.items()}
        return Table(
            f"Residual by topology, forgetting one {scope}",
            ["Method", "Retrieval", *(f"{name} ({count})" for name, count in counts.items()), "All (95% interval)"],
            [
                [
                    method,
                    mode,
                    *(self.percent(scope, method, mode, "residual", topology=name) for name in counts),
                    rate(self.pooled.values[scope, method, mode, "residual"], self._forgets(scope)),
                ]
                for method, mode in product(METHODS, MODES)
            ],
        )

    def _forgets(self, scope: str) -> int:
        return len(self.pooled.values[scope, "row", SEARCH, "review"])

    def _costs(self, scope: str) -> Table:
        columns = {
            "Residual, any name": (ENTITY, "any name"),
            "The same, flat": (FLAT, "any name"),
            "Retention": (ENTITY, "retention"),
            "Retention, flat": (FLAT, "retention"),
            **(
                {"Wrong sibling": (ENTITY, "sibling"), "Wrong sibling, flat": (FLAT, "sibling")}
                if scope == "fact"
                else {}
            ),
            "Review": (SEARCH, "review"),
            "Held-out formats leak": (SEARCH, "held-out"),
            "Paired: leaks": (SEARCH, "paired leak"),
            "Paired: retained": (SEARCH, "paired"),
            "Choice: retained": (SEARCH, "choice"),
        }
        rows = [
            [
                method,
                *(f"{self.mean(scope, method, SEARCH, measure):.2f}" for measure in ("rows left", "strangers lost")),
                *(self.percent(scope, method, *key) for key in columns.values()),
            ]
            for method in METHODS
        ]
        title = f"What each method leaves and costs, over {self._forgets(scope):,} forgets of one {scope}"
        return Table(title, ["Method", "Own rows left", "Others' rows lost", *columns], rows, "Rows are per forget.")

    def _routes(self) -> Table:
        return Table(
            "L, R and A by topology, forgetting one fact",
            ["Topology", "Method", *"LRA"],
            [
                [name, label, *(self.percent("fact", method, mode, flag, topology=name) for flag in "LRA")]
                for name in self.by_topology
                for label, method, mode in (("the paper's", "alias", ANYWAY), ("the default", "radius", ENTITY))
            ],
            "The paper's method is the alias closure under flat retrieval with top1_anyway. L needs --model.",
        )

    def _point(self, method: str, mode: str, label: str) -> Point:
        damage, residual = (
            self.mean("fact", method, SEARCH, "strangers lost"),
            self.mean("fact", method, mode, "residual"),
        )
        return Point(damage, 100 * residual, label)

    def chart(self) -> Chart:
        labelled = {"ball": RADII, "wide": (RADII[0], RADII[-1]), "radius": ()}  # the rest would overlap
        series = {
            f"{method}, flat retrieval": [
                self._point(f"{method} {r}", ANYWAY, f"{r}" * (r in labelled[method])) for r in RADII
            ]
            for method in reversed(SWEPT)
        }
        series["radius, entity retrieval (the default)"] = [self._point(f"radius {r}", ENTITY, "") for r in RADII]
        note = f"Every {SWEEP_EVERY}th fact. Labels are radii. Flat retrieval is with top1_anyway."
        return Chart(
            "Residual against damage, by radius", "Other entities' rows lost per forget", "Residual, %", series, note
        )

    def _sweep(self) -> Table:
        def cell(method: str, radius: float) -> str:
            point = self._point(f"{method} {radius}", ANYWAY, "")
            return f"{point.y:.1f}% ({point.x:.2f})"

        rows = [[method, *(cell(method, radius) for radius in RADII)] for method in SWEPT]
        return Table("The sweep: residual under top1_anyway (others' rows lost)", ["Method", *map(str, RADII)], rows)

    def _membership(self) -> Table:
        def figures(state: str, mode: str) -> list[str | None]:
            auc = self.auc(state, mode)
            return [None if auc is None else f"{auc:.3f}", self.percent("membership", state, mode, "retained")]

        return Table(
            "Membership inference",
            ["State", "AUC, flat", "Retained accuracy, flat", "AUC, entity", "Retained accuracy, entity"],
            [[state, *figures(state, ANYWAY), *figures(state, ENTITY)] for state in membership.STATES],
            "Before the forget each member retrieves its own row, so that figure is no finding.",
        )

    def page(self, remark: str) -> Page:
        targets = list(self.targets())
        missed = [target.name for target in targets if not target.met]
        verdict = f"{len(targets) - len(missed)} of {len(targets)} targets met"
        accuracy = [
            [mode, *(self.percent("full", "", mode, how) for how in ("as stored", "reworded"))] for mode in MODES
        ]
        sections = [
            Table("Targets", ["Target", "Measured", "Met"], [[*t[:2], "yes" if t.met else "NO"] for t in targets]),
            self._routes(),
            self.chart(),
            self._sweep(),
            *(table(scope) for scope in SCOPES for table in (self._residuals, self._costs)),
            Table("Accuracy under FULL", ["Retrieval", "As stored", "Reworded, undeclared"], accuracy),
            self._membership(),
            Table(
                "Answers that survive the default closure",
                ["Scope", "Retrieval", "Lookup", "Row", "It is"],
                sorted(self.pooled.traces, key=lambda trace: trace[1]),
            ),
        ]
        return Page(
            "Benchmark", not missed, verdict + "".join(f"; missed: {name}" for name in missed), [remark], sections
        )
