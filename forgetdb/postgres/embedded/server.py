"""Creates, starts and shares the server of a folder target."""

import fcntl
import os
import shutil
import subprocess
import sys
import tempfile
import threading
import time
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any, BinaryIO

from psycopg import pq
from psycopg.conninfo import make_conninfo

from forgetdb.postgres.embedded import binaries, unprivileged, watchdog
from forgetdb.postgres.embedded.watchdog import identity, open_lock, try_lock, turn
from forgetdb.support.errors import StoreUnavailable

_START_SECONDS = 300
_PORT = 5432
# A socket's path may have about 100 bytes, which a store's own path can exceed.
_LONGEST_TEMP_PATH = 60
_SETTINGS = {
    "listen_addresses": "",
    "port": _PORT,
    "unix_socket_permissions": "0700",
    # A recycled WAL file keeps its old bytes.
    "wal_recycle": "off",
    # Failed statements would write their values to the log.
    "log_min_messages": "fatal",
    "log_min_error_statement": "panic",
    "log_error_verbosity": "terse",
    "log_parameter_max_length": 0,
    "jit": "off",
    # Memory and disk are taken only as a large store needs them.
    "shared_buffers": "512MB",
    "max_wal_size": "4GB",
    # A process keeps up to three connections open when it is idle.
    "max_connections": 500,
}


def holds_store(folder: Path) -> bool:
    return (folder / "postgres" / "data").is_dir()


@contextmanager
def _file_errors() -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise StoreUnavailable(f"cannot use the store's folder or Postgres's: {error.strerror}") from None


def _detached(command: list[str], lock: BinaryIO, log: BinaryIO | int) -> subprocess.Popen[bytes]:
    """Start a process that holds `lock` for as long as it lives, and may outlive us."""
    process = subprocess.Popen(
        command,
        stdin=subprocess.DEVNULL,
        stdout=log,
        stderr=log,
        pass_fds=[lock.fileno()],
        start_new_session=True,
        cwd="/",
        env=_environment(),
    )
    threading.Thread(target=process.wait, daemon=True).start()
    return process


def _environment() -> dict[str, str]:
    """Ours, less the ledger key and whatever would point Postgres's programs elsewhere."""
    kept = {name: value for name, value in os.environ.items() if not name.startswith(("PG", "FORGETDB_", "LC_"))}
    return kept | {"LC_ALL": "C"}


def _last_line(output: str) -> str:
    lines = [line for line in output.splitlines() if line.strip()] or ["it gave no reason"]
    return next((line for line in reversed(lines) if "FATAL" in line or "error" in line), lines[-1]).strip()


class EmbeddedServer:
    """One client's hold on the server. The server runs from the first hold until the last is released."""

    def __init__(self, folder: Path) -> None:
        # By way of any link in the target, which may come to lead elsewhere.
        self._hold_by_target = str(folder / "postgres" / "clients.lock")
        self.folder = folder = folder.resolve()
        self._home = folder / "postgres"
        self._data = self._home / "data"
        with _file_errors():
            self._bin = binaries.bin_folder()
            folder.mkdir(mode=0o700, parents=True, exist_ok=True)
            self._home.mkdir(mode=0o700, exist_ok=True)
            if any(self._home.iterdir()) and not (self._home / "clients.lock").exists():
                raise StoreUnavailable("the folder has a `postgres` folder that forgetdb did not make")
            self._runner = unprivileged.runner(self._home)
            self._hold = open_lock(self._home / "clients.lock")
            fcntl.flock(self._hold, fcntl.LOCK_SH)
            self._held = identity(os.fstat(self._hold.fileno()))

    def remove_files(self, paths: Iterable[str]) -> None:
        """Deletes files, whose paths are relative to the data directory."""
        with _file_errors():
            for path in paths:
                (self._data / path).unlink(missing_ok=True)

    def is_replaced(self) -> bool:
        """Whether the target no longer leads to the store that this holds."""
        try:
            return identity(os.stat(self._hold_by_target)) != self._held  # noqa: PTH116 (asked for each lookup)
        except OSError:
            return True

    def address(self) -> dict[str, Any]:
        """Connection parameters of the server, which is started first if it is not running."""
        with _file_errors(), turn(self._home / "start.lock"):
            self._ensure_watchdog()
            started = False
            deadline = time.monotonic() + _START_SECONDS
            while time.monotonic() < deadline:
                with open_lock(self._home / "server.lock") as server_lock:
                    if try_lock(server_lock):
                        if started:
                            log = (self._home / "server.log").read_text(errors="replace")
                            raise StoreUnavailable(f"the embedded Postgres did not start: {_last_line(log)}")
                        self._start(server_lock)
                        started = True
                    socket = watchdog.recorded(server_lock).get("socket")
                    if socket and not started and not Path(socket).is_dir():
                        # Something cleared the temporary folder, and no new client can ever reach this server.
                        watchdog.stop(server_lock, self._data)
                address: dict[str, Any] = {"host": socket, "port": _PORT, "user": "forgetdb", "dbname": "postgres"}
                if socket and pq.PGconn.ping(make_conninfo(**address).encode()) == pq.Ping.OK:
                    return address
                time.sleep(0.01)
        raise StoreUnavailable(f"the embedded Postgres did not become ready in {_START_SECONDS} seconds")

    def release(self) -> None:
        """Give up the hold. If it was the last, the server has stopped when this returns."""
        if self._hold.closed:
            return
        replaced = self.is_replaced()
        self._hold.close()
        if replaced:
            return  # the folder's files are another store's; the watchdog has the old ones open
        with suppress(FileNotFoundError), open_lock(self._home / "clients.lock") as clients:
            if not try_lock(clients):
                # Either other clients remain, or the watchdog is stopping the server and this waits for it.
                fcntl.flock(clients, fcntl.LOCK_SH)
                return
            with open_lock(self._home / "server.lock") as server_lock:
                watchdog.stop(server_lock, self._data)
            fcntl.flock(clients, fcntl.LOCK_UN)

    def run(
        self, program: str, *arguments: str, options: str = "", **streams: Any
    ) -> subprocess.CompletedProcess[bytes]:
        """Run one of Postgres's client programs against the server."""
        command = [str(self._bin / program), "--dbname", make_conninfo(**self.address(), options=options), *arguments]
        with _file_errors():
            return subprocess.run(command, stderr=subprocess.PIPE, env=_environment(), **streams)

    def _ensure_watchdog(self) -> None:
        with open_lock(self._home / "watchdog.lock") as lock:
            if try_lock(lock):
                script = [sys.executable, "-I", "-S", watchdog.__file__, str(self._home), str(lock.fileno())]
                _detached(script, lock, subprocess.DEVNULL)

    def _start(self, server_lock: BinaryIO) -> None:
        watchdog.clear_up(server_lock)
        if not self._data.exists():
            self._create(server_lock)
        unprivileged.hand_over(self._data, self._runner.owner)
        # The lock proves the old server dead, even where its pid lives on as a zombie or has been reused.
        (self._data / "postmaster.pid").unlink(missing_ok=True)
        temp = tempfile.gettempdir()
        usable = len(os.fsencode(temp)) <= _LONGEST_TEMP_PATH and not set(temp) & set(',"')
        socket = tempfile.mkdtemp(prefix="forgetdb-", dir=temp if usable else "/tmp")
        watchdog.record(server_lock, socket=socket)
        settings = _SETTINGS | {"unix_socket_directories": f'"{socket}"'}
        command = [*self._runner.prefix, str(self._bin / "postgres"), "-D", str(self._data)]
        with (self._home / "server.log").open("wb") as log:
            process = _detached(
                [*command, *(f"--{name}={value}" for name, value in settings.items())], server_lock, log
            )
        watchdog.record(server_lock, socket=socket, pid=process.pid)

    def _create(self, server_lock: BinaryIO) -> None:
        """Makes the data directory under another name and renames it, so that a crash leaves no half-made one."""
        unfinished = self._home / "data.new"
        shutil.rmtree(unfinished, ignore_errors=True)
        unfinished.mkdir(mode=0o700)
        unprivileged.hand_over(unfinished, self._runner.owner)
        options = [
            "--username=forgetdb",
            "--encoding=UTF8",
            "--locale=C",
            "--auth-local=trust",
            "--auth-host=reject",
        ]
        made = subprocess.run(
            [
                *self._runner.prefix,
                str(self._bin / "initdb"),
                "-D",
                str(unfinished),
                *options,
                *self._unicode_case(),
            ],
            stdin=subprocess.DEVNULL,
            capture_output=True,
            text=True,
            errors="replace",
            cwd="/",
            env=_environment(),
            pass_fds=[server_lock.fileno()],
        )
        if made.returncode:
            raise StoreUnavailable(f"cannot create the embedded Postgres: {_last_line(made.stderr)}")
        unfinished.rename(self._data)

    def _unicode_case(self) -> list[str]:
        """Makes lower() know Unicode without the system's locales, where this Postgres can (17 and later)."""
        usage = subprocess.run([str(self._bin / "initdb"), "--help"], capture_output=True, env=_environment()).stdout
        return ["--locale-provider=builtin", "--builtin-locale=C.UTF-8"] if b"--builtin-locale" in usage else []
