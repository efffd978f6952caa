"""Speed and scale, as ratios to upstream LMLM's method in the same run."""

import argparse
import json
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import Any

from benchmarks.common import table
from benchmarks.speed.scale import Scale

Figures = dict[str, Any]

_RATIOS = {
    "lookup, times the baseline's speed": ("baseline lookup, ms", "lookup, ms"),
    "reworded lookup, times the baseline's speed": ("baseline lookup, ms", "reworded lookup, ms"),
    "flat lookup, times the baseline's speed": ("baseline lookup, ms", "flat lookup, ms"),
    "search, times the baseline's speed": ("baseline lookup, ms", "search, ms"),
    "forget, in baseline lookups": ("forget, ms", "baseline lookup, ms"),
    "first lookup, times sooner than the baseline": ("baseline build, s", "load without vectors and first lookup, s"),
    "verify, as a share of that load": ("verify, s", "load without vectors and first lookup, s"),
    "lookup command, as a share of the baseline's start-up": ("lookup command, s", "baseline start-up, s"),
}


def _shown(figure: object) -> object:
    if isinstance(figure, float):
        return f"{figure:,.0f}" if figure >= 100 else f"{figure:.3g}"
    return figure


def _compare(columns: dict[str, Figures]) -> None:
    names = dict.fromkeys(name for figures in columns.values() for name in figures)
    table(["", *columns], [[name, *(_shown(figures.get(name)) for figures in columns.values())] for name in names])
    print(flush=True)


def _at_size(triplets: int, *, real_vectors: bool) -> Figures:
    with tempfile.TemporaryDirectory() as folder:
        scale = Scale(triplets, Path(folder))
        scale.measure(real_vectors=real_vectors)
    found: Figures = scale.figures
    return found | {name: found[over] / found[under] for name, (over, under) in _RATIOS.items() if under in found}


def _peer(python: str, system: str, triplets: int) -> Figures:
    return json.loads(subprocess.check_output([python, "-m", "benchmarks.speed.peers", system, str(triplets)]))


def main() -> None:
    arguments = argparse.ArgumentParser(description=__doc__)
    arguments.add_argument("--small", type=int, default=100_000, help="triplets with real vectors; 10,000 or more")
    arguments.add_argument("--large", type=int, default=1_000_000, help="triplets with synthetic vectors")
    arguments.add_argument("--peers", type=int, default=10_000, help="triplets in the comparison with mem0")
    arguments.add_argument("--mem0-python", help="the Python of an environment with mem0 and forgetdb")
    options = arguments.parse_args()
    small, large = _at_size(options.small, real_vectors=True), _at_size(options.large, real_vectors=False)
    large["forget, times its cost in the smaller store"] = large["forget, ms"] / small["forget, ms"]
    _compare({f"{options.small:,} triplets": small, f"{options.large:,} triplets": large})
    if options.mem0_python:
        pythons = {"forgetdb": sys.executable, "mem0": options.mem0_python}
        _compare({system: _peer(python, system, options.peers) for system, python in pythons.items()})


if __name__ == "__main__":
    main()
