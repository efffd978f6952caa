"""Speed and scale, as ratios to upstream LMLM's method, to mem0 and to a release, each within one run."""

import argparse
import json
import os
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext
from pathlib import Path
from typing import Any

from benchmarks.common import table
from benchmarks.speed.scale import Scale

Figures = dict[str, Any]

_AT_SIZE = """import json, sys
from benchmarks.speed.__main__ import _at_size
print(json.dumps(_at_size(int(sys.argv[1]), real_vectors=sys.argv[2] == "1")))"""
# Each version's own `Scale`, since its past erasures are written with that version's internals.
_LOAD_AND_VERIFY = """import json, pathlib, sys, tempfile
from benchmarks.speed.scale import ForgetDB, Scale, scratch
with tempfile.TemporaryDirectory() as folder, scratch() as store, ForgetDB(store) as db:
    scale = Scale(int(sys.argv[1]), pathlib.Path(folder))
    scale._load_text(store)
    scale._verify(db, store)
print(json.dumps(scale.figures))"""
_RATIOS = {
    "lookup, times the baseline's speed": ("baseline lookup, ms", "lookup, ms"),
    "reworded lookup, times the baseline's speed": ("baseline lookup, ms", "reworded lookup, ms"),
    "the same, asked before": ("baseline lookup, ms", "reworded lookup, asked before, ms"),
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


def _script(python: str, code: Path, *arguments: object) -> Figures:
    """Run with the forgetdb that is in `code`. Its last line is JSON."""
    environment = os.environ | {"PYTHONPATH": str(code)}
    output = subprocess.check_output([python, *map(str, arguments)], cwd=code, env=environment, text=True)
    return json.loads(output.splitlines()[-1])


@contextmanager
def _checkout(commit: str) -> Iterator[Path]:
    """A release's code and its own benchmarks, with the scripts of ours that run on any version."""
    with tempfile.TemporaryDirectory() as folder:
        subprocess.run(["tar", "-xC", folder], input=subprocess.check_output(["git", "archive", commit]), check=True)
        for script in ("entities.py", "texts.py"):
            shutil.copy(Path(__file__).with_name(script), Path(folder, "benchmarks", "speed"))
        yield Path(folder)


def _jobs(versions: dict[str, Path], options: argparse.Namespace) -> None:
    """Runs each job on one version straight after the other."""
    for job in (
        ("-c", _LOAD_AND_VERIFY, options.large),
        ("-m", "benchmarks.speed.texts"),
        ("-m", "benchmarks.speed.entities", 20_000),
    ):
        _compare({name: _script(sys.executable, code, *job) for name, code in versions.items()})
    peers = {name: (sys.executable, code, "forgetdb") for name, code in versions.items()}
    peers |= {"mem0": (options.mem0_python, Path.cwd(), "mem0")} if options.mem0_python else {}
    _compare(
        {n: _script(*peer[:2], "-m", "benchmarks.speed.peers", peer[2], options.peers) for n, peer in peers.items()}
    )


def _sizes(options: argparse.Namespace) -> None:
    sizes = ((options.small, 1), (options.large, 0))
    small, large = (_script(sys.executable, Path.cwd(), "-c", _AT_SIZE, *size) for size in sizes)
    large["forget, times its cost in the smaller store"] = large["forget, ms"] / small["forget, ms"]
    _compare({f"{options.small:,} triplets": small, f"{options.large:,} triplets": large})


def main() -> None:
    arguments = argparse.ArgumentParser(description=__doc__)
    arguments.add_argument("--small", type=int, default=100_000, help="triplets with real vectors; 10,000 or more")
    arguments.add_argument("--large", type=int, default=1_000_000, help="triplets with synthetic vectors")
    arguments.add_argument("--peers", type=int, default=10_000, help="triplets in the comparison with mem0")
    arguments.add_argument("--mem0-python", help="the Python of an environment with mem0 and forgetdb")
    arguments.add_argument("--release", help="a commit to run the jobs on too")
    arguments.add_argument("--only", choices=("jobs", "sizes"), help="one half of the benchmark")
    options = arguments.parse_args()
    if options.only != "sizes":
        with _checkout(options.release) if options.release else nullcontext() as release:
            _jobs({"now": Path.cwd(), **({options.release: release} if release else {})}, options)
    if options.only != "jobs":
        _sizes(options)


if __name__ == "__main__":
    main()
