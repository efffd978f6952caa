"""Stops a server once no client is left, however they ended.

File locks are the only state, since the kernel frees them when a process dies. Clients share `clients.lock`.
Every process of the server inherits `server.lock`, which also records its pid and socket folder.

This file runs as a script, and so uses the standard library alone.
"""

import contextlib
import fcntl
import json
import os
import shutil
import signal
import sys
import time
from collections.abc import Iterator
from pathlib import Path
from typing import Any, BinaryIO

_STOP_SECONDS = 120


def open_lock(path: Path) -> BinaryIO:
    return os.fdopen(os.open(path, os.O_RDWR | os.O_CREAT, 0o600), "r+b", buffering=0)


@contextlib.contextmanager
def turn(path: Path) -> Iterator[None]:
    """Holds a file lock. It unlocks by name, since closing would leave the lock with any forked child."""
    with open_lock(path) as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        try:
            yield
        finally:
            fcntl.flock(lock, fcntl.LOCK_UN)


def identity(status: os.stat_result) -> list[int]:
    """What tells a file from a copy of it, or from another that took its name."""
    return [status.st_dev, status.st_ino]


def try_lock(lock: BinaryIO) -> bool:
    try:
        fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
    except BlockingIOError:
        return False
    return True


def recorded(server_lock: BinaryIO) -> dict[str, Any]:
    server_lock.seek(0)
    return dict(json.loads(server_lock.read() or "{}"))


def record(server_lock: BinaryIO, **facts: object) -> None:
    facts["lock"] = identity(os.fstat(server_lock.fileno()))
    # One write of fixed length, so that no crash leaves half a record.
    os.pwrite(server_lock.fileno(), json.dumps(facts).encode().ljust(1024), 0)


def clear_up(server_lock: BinaryIO) -> None:
    """Remove what a server that has ended left behind. In a copied store, the record is of the original's server."""
    facts = recorded(server_lock)
    if facts.get("lock") == identity(os.fstat(server_lock.fileno())):
        folder = Path(facts["socket"])
        if folder.name.startswith("forgetdb-") and folder.exists() and folder.stat().st_uid == os.geteuid():
            shutil.rmtree(folder, ignore_errors=True)
    server_lock.truncate(0)


def stop(server_lock: BinaryIO, data: Path) -> None:
    """Stops the server. The caller holds `clients.lock` alone, or is about to start it again."""
    signalled = False
    deadline = time.monotonic() + _STOP_SECONDS
    while not try_lock(server_lock):
        if not signalled:
            # The pid file serves if the client that started the server died before recording it.
            with contextlib.suppress(OSError, ValueError, IndexError):
                pid = recorded(server_lock).get("pid") or int((data / "postmaster.pid").read_text().split()[0])
                os.kill(pid, signal.SIGINT)
                signalled = True
        if time.monotonic() > deadline:
            return
        time.sleep(0.01)
    clear_up(server_lock)
    fcntl.flock(server_lock, fcntl.LOCK_UN)


def main(home: Path, own_lock: int) -> None:
    with open_lock(home / "clients.lock") as clients, open_lock(home / "server.lock") as server:
        fcntl.flock(clients, fcntl.LOCK_EX)
        stop(server, home / "data")
        # Freed first, so that the next client sees that it must start a new watchdog.
        os.close(own_lock)


if __name__ == "__main__":
    main(Path(sys.argv[1]), int(sys.argv[2]))
