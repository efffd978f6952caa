"""Spreads a long run of pure work over the machine's cores.

The workers are new processes that speak through pipes. `multiprocessing` would fork a client that has threads and
connections, or else run the application's main module again.
"""

import gc
import os
import pickle
import subprocess
import sys
import time
import weakref
from collections import deque
from collections.abc import Callable, Iterator
from contextlib import suppress
from typing import IO, Generic, TypeVar, cast

Given = TypeVar("Given")
Made = TypeVar("Made")

SECONDS_ALONE = 1.0
"""A worker takes a second to start, so a short job gets none."""
_MOST_WORKERS = 3
_SERVE = "import sys; sys.path[:] = sys.argv[1:]; from forgetdb.support.workers import serve; serve()"


def serve() -> None:
    """The life of a worker, which ends when its pipe is closed."""
    gc.set_threshold(100_000)  # its caches are large, and hold no cycles
    work = pickle.load(sys.stdin.buffer)()
    while True:
        pickle.dump(work(pickle.load(sys.stdin.buffer)), sys.stdout.buffer)
        sys.stdout.buffer.flush()


class _Worker:
    def __init__(self) -> None:
        # What it might print of a failure could hold stored text.
        pipe, nowhere = subprocess.PIPE, subprocess.DEVNULL
        process = subprocess.Popen(
            [sys.executable, "-I", "-c", _SERVE, *sys.path], stdin=pipe, stdout=pipe, stderr=nowhere
        )
        self._to, self._from = cast(IO[bytes], process.stdin), cast(IO[bytes], process.stdout)
        weakref.finalize(self, _end, process)

    def send(self, message: object) -> None:
        with suppress(BrokenPipeError):  # `receive` will notice
            pickle.dump(message, self._to)
            self._to.flush()

    def receive(self) -> object:
        return pickle.load(self._from)


def _end(process: subprocess.Popen[bytes]) -> None:
    with suppress(BrokenPipeError), process:
        process.kill()


class Workers(Generic[Given, Made]):
    """Gives back what a function makes of each batch, in the order of the batches.

    `make` returns that function, once in each process. It, the batches and the results must be fit to pickle.
    """

    def __init__(self, make: Callable[[], Callable[[Given], Made]]) -> None:
        self._make, self._work = make, make()
        self._seconds_alone, self._has_started = 0.0, False
        self._idle: list[_Worker] = []
        self._busy: deque[tuple[_Worker, Given]] = deque()

    def _start(self) -> None:
        self._has_started, cores = True, os.cpu_count() or 1
        with suppress(OSError):
            self._idle = [_Worker() for _ in range(min(cores, _MOST_WORKERS) if cores > 1 else 0)]
        for worker in self._idle:
            worker.send(self._make)

    def give(self, batch: Given) -> list[Made]:
        """Returns the results that are due, which may be those of earlier batches."""
        if not self._has_started and self._seconds_alone >= SECONDS_ALONE:
            self._start()
        due = []
        while self._busy and not self._idle:
            due.append(self._oldest())
        if not self._idle:
            began = time.monotonic()
            due.append(self._work(batch))
            self._seconds_alone += time.monotonic() - began
            return due
        self._busy.append((worker := self._idle.pop(), batch))
        worker.send(batch)
        return due

    def _oldest(self) -> Made:
        worker, batch = self._busy.popleft()
        try:
            made = cast(Made, worker.receive())
        except (EOFError, pickle.UnpicklingError):  # it died, and if the batch was the cause, that shows here
            return self._work(batch)
        self._idle.append(worker)
        return made

    def rest(self) -> Iterator[Made]:
        """Yields the results that are still due."""
        while self._busy:
            yield self._oldest()

    def close(self) -> None:
        """Ends the workers now, and not when this is collected."""
        self._idle.clear()
        self._busy.clear()
