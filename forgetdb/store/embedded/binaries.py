"""Finds or installs the Postgres programs."""

import asyncio
import fcntl
import os
import shutil
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import platformdirs

from forgetdb.errors import StoreUnavailable
from forgetdb.store.embedded.watchdog import open_lock

# A data directory opens only under the major version that made it.
MAJOR = 18


def bin_folder() -> Path:
    if given := os.environ.get("FORGETDB_PG_BIN"):
        folder = Path(given).expanduser().absolute()
        if not all((folder / program).is_file() for program in ("initdb", "postgres")):
            raise StoreUnavailable("FORGETDB_PG_BIN must be a folder that holds initdb and postgres")
        return folder
    prefix = platformdirs.user_cache_path("forgetdb") / f"postgresql-{MAJOR}"
    complete = prefix / "installed"
    if not complete.exists():
        prefix.parent.mkdir(parents=True, exist_ok=True)
        with open_lock(prefix.parent / "install.lock") as lock:
            fcntl.flock(lock, fcntl.LOCK_EX)
            if not complete.exists():
                _install(prefix)
                complete.touch()
    return prefix / "bin"


def _install(prefix: Path) -> None:
    import rattler

    async def solve_and_install() -> None:
        records = await rattler.solve(
            ["conda-forge"],
            [f"postgresql {MAJOR}.*", "pgvector"],
            virtual_packages=rattler.VirtualPackage.detect(),
        )
        await rattler.install(records, prefix, show_progress=False)

    shutil.rmtree(prefix, ignore_errors=True)
    try:
        # On a thread of its own, because the caller may be inside an event loop.
        with ThreadPoolExecutor(1) as thread:
            thread.submit(asyncio.run, solve_and_install()).result()
    except Exception as error:  # rattler's errors share no base class
        raise StoreUnavailable(
            f"cannot install Postgres from conda-forge ({type(error).__name__}); "
            "check the network, or set FORGETDB_PG_BIN to a Postgres that has pgvector"
        ) from None
