"""Finds or installs the Postgres programs."""

import asyncio
import os
import shutil
import time
from collections.abc import Coroutine
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from pathlib import Path
from typing import Any, TypeVar

import platformdirs

from forgetdb.postgres import versions
from forgetdb.postgres.embedded.watchdog import turn
from forgetdb.support.errors import StoreUnavailable

# A data directory opens only under the major version that made it.
MAJOR = 18
_SECONDS_BETWEEN_CHECKS = 30 * 86_400
_CHECK_SECONDS = 10
Result = TypeVar("Result")


def bin_folder() -> Path:
    if given := os.environ.get("FORGETDB_PG_BIN"):
        folder = Path(given).expanduser().absolute()
        if not all((folder / program).is_file() for program in ("initdb", "postgres")):
            raise StoreUnavailable("FORGETDB_PG_BIN must be a folder that holds initdb and postgres")
        return folder
    cache = platformdirs.user_cache_path("forgetdb")
    if not _newest(cache):
        cache.mkdir(parents=True, exist_ok=True)
    # A cache that cannot be written to, as in an image, keeps the install that it has.
    with suppress(*([OSError] if _newest(cache) else [])):
        if _is_due(cache):
            with turn(cache / "install.lock"):
                if _is_due(cache):
                    _refresh(cache)
    return (_newest(cache) or cache) / "bin"


def _pgvector_in(prefix: Path) -> versions.Version:
    records = prefix.glob("conda-meta/pgvector-*.json")
    return max((versions.parsed(record.name.split("-")[1]) for record in records), default=())


def _newest(cache: Path) -> Path | None:
    return max((mark.parent for mark in cache.glob(f"postgresql-{MAJOR}*/installed")), key=_pgvector_in, default=None)


def _is_due(cache: Path) -> bool:
    """Whether conda-forge should be asked: there is no install, or its pgvector has known faults."""
    installed, checked = _newest(cache), cache / "checked"
    if not installed:
        return True
    recently = checked.exists() and time.time() - checked.stat().st_mtime < _SECONDS_BETWEEN_CHECKS
    return _pgvector_in(installed) < versions.SOUND_GRAPH_VACUUM and not recently


def _refresh(cache: Path) -> None:
    """Installs a newer Postgres beside the old, from which servers may be running."""
    installed = _newest(cache)
    (cache / "checked").touch()
    try:
        offered, records = _wait_for(_solve(), _CHECK_SECONDS if installed else None)
        if not installed or versions.parsed(offered) > _pgvector_in(installed):
            prefix = cache / f"postgresql-{MAJOR}-pgvector-{offered}"
            shutil.rmtree(prefix, ignore_errors=True)
            _wait_for(_install(records, prefix), None)
            (prefix / "installed").touch()
    except Exception as error:  # rattler's errors share no base class
        if not installed:
            raise StoreUnavailable(
                f"cannot install Postgres from conda-forge ({type(error).__name__}); "
                "check the network, or set FORGETDB_PG_BIN to a Postgres that has pgvector"
            ) from None


async def _solve() -> tuple[str, Any]:
    """The version of pgvector on offer, and the packages to install for it."""
    import rattler

    wanted = [f"postgresql {MAJOR}.*", "pgvector"]
    records = await rattler.solve(["conda-forge"], wanted, virtual_packages=rattler.VirtualPackage.detect())
    return next(str(record.version) for record in records if record.name.normalized == "pgvector"), records


async def _install(records: Any, prefix: Path) -> None:
    import rattler

    await rattler.install(records, prefix, show_progress=False)


def _wait_for(work: Coroutine[Any, Any, Result], seconds: float | None) -> Result:
    """Runs a coroutine on a thread of its own, because the caller may be inside an event loop."""
    with ThreadPoolExecutor(1) as thread:
        return thread.submit(asyncio.run, asyncio.wait_for(work, seconds)).result()
