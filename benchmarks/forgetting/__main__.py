"""Compares the closures and a keyword filter over five topologies. Exits 1 if the default closure regresses."""

import argparse
import multiprocessing
import os
import sys
import tempfile
import time
from collections import defaultdict
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from pathlib import Path

from benchmarks.common import table
from benchmarks.forgetting import generating, paper, running
from benchmarks.forgetting.reporting import Results
from benchmarks.forgetting.trials import Scores
from benchmarks.inference import scoring, worlds
from forgetdb.reports.pages import Table, save


def main() -> None:
    arguments = argparse.ArgumentParser(description=__doc__)
    arguments.add_argument("--data", type=Path, help="run the paper's databases in this folder, not generated ones")
    arguments.add_argument("--entities", type=int, default=16, help="in each generated database; 4 or more")
    arguments.add_argument("--seed", type=int, default=generating.REPORTING_SEED, help="below 100 is for tuning")
    arguments.add_argument("--every", type=int, default=1, help="take every n-th deletion only")
    arguments.add_argument("--model", help="a Hugging Face reader, for L, R, A and the free-text questions")
    arguments.add_argument("--jobs", type=int, default=2)
    arguments.add_argument("--html", type=Path, help="also write the report as one page")
    arguments.add_argument("--chart", type=Path, help="also write the chart as SVG")
    options, began = arguments.parse_args(), time.monotonic()
    if options.entities < 4 or min(options.every, options.jobs) < 1:
        arguments.error("--entities must be 4 or more, and --every and --jobs 1 or more")
    suites = paper.read_all(options.data) if options.data else generating.generate_all(options.entities, options.seed)

    # Each job has a core at most, and threads that wait for work would spin on the others'.
    os.environ.update(OPENBLAS_NUM_THREADS="1", OMP_NUM_THREADS="1")
    with ProcessPoolExecutor(options.jobs, multiprocessing.get_context("spawn")) as pool:
        outcomes = list(pool.map(partial(running.in_own_store, every=options.every, model=options.model), suites))
    by_topology: dict[str, Scores] = defaultdict(Scores)
    for suite, (scores, _) in zip(suites, outcomes, strict=True):
        by_topology[suite.topology].update(scores)

    family = options.data and options.data / "people" / "family.json"
    world = worlds.family(family) if family and family.is_file() else worlds.firms(options.entities, options.seed)
    with tempfile.TemporaryDirectory() as store:
        inference = list(scoring.targets(world.name, scoring.run(Path(store), world, options.every)))
    results = Results(by_topology, inference)
    tuning = " (a tuning seed)" * (options.seed in generating.TUNING_SEEDS)
    source = "of Raeesi and Roed" if options.data else f"of {options.entities} entities, seed {options.seed}{tuning}"
    peak = max(megabytes for _, megabytes in outcomes)
    cost = f"{time.monotonic() - began:.0f} s in {options.jobs} processes of at most {peak:.0f} MB"
    page = results.page(f"{len(suites)} databases {source}; model: {options.model or 'none'}; {cost}.")
    print(page.verdict, *page.remarks, sep="\n")
    for section in page.sections[:-1]:
        if isinstance(section, Table):
            print(f"\n## {section.title}\n")
            table(section.header, section.rows)
    for content, path in ((page, options.html), (results.chart(), options.chart)):
        if path:
            save(content, path)
    sys.exit(any(target.gating and not target.met for target in results.targets()))


if __name__ == "__main__":
    main()
