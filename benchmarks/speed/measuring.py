"""Clocks and gauges."""

import compileall
import subprocess
import sys
import threading
import time
from collections.abc import Callable, Iterable
from pathlib import Path
from statistics import median
from typing import Any, NamedTuple

import forgetdb
from forgetdb import ForgetDB

# The kernel's own figure for a child would count the memory of this process, from which it was forked.
_REPORTING = """import atexit, sys
atexit.register(lambda: print(open("/proc/self/status").read().split("VmHWM:")[1].split()[0], "torch" in sys.modules))
from forgetdb.cli import main
main()"""


# As an installed package would be.
compileall.compile_dir(Path(forgetdb.__file__).parent, quiet=1)


class Process(NamedTuple):
    seconds: float
    megabytes: float
    imported_torch: bool
    output: str


def command(store: Path, *arguments: object) -> Process:
    began = time.perf_counter()
    output = subprocess.check_output([sys.executable, "-c", _REPORTING, "--db", store, *map(str, arguments)], text=True)
    peak, torch = output.split()[-2:]
    return Process(time.perf_counter() - began, int(peak) / 1024, torch == "True", output)


def seconds(work: Callable[[], object]) -> float:
    began = time.perf_counter()
    work()
    return time.perf_counter() - began


def median_ms(work: Callable[[Any], object], inputs: Iterable[Any]) -> float:
    return 1000 * median(seconds(lambda given=given: work(given)) for given in inputs)


def longest_wait(db: ForgetDB, query: tuple[str, str], work: Callable[[], object]) -> tuple[float, float]:
    """How long `work` took, and the slowest lookup meanwhile."""
    done, waits = threading.Event(), []

    def read() -> None:
        while not done.wait(0.05):
            waits.append(seconds(lambda: db.lookup(*query)))

    reader = threading.Thread(target=read)
    reader.start()
    try:
        return seconds(work), max(waits)
    finally:
        done.set()
        reader.join()
