"""Postgres refuses to run as root. This finds a way to run it as someone else, with no new user."""

import os
import subprocess
from functools import cache
from pathlib import Path
from typing import NamedTuple

from forgetdb.support.errors import StoreUnavailable

# initdb needs a user that has a name, and this is the one that every system has.
_NOBODY = 65534


class Runner(NamedTuple):
    """The words to put before a command, and the user who must own the data directory."""

    prefix: tuple[str, ...]
    owner: int


ROOT_RUNNERS = (
    # A user namespace, in which root's files appear to be an ordinary user's.
    Runner(("unshare", "--user", f"--map-user={_NOBODY}"), 0),
    # Containers often forbid those. `nobody` then keeps the one capability that opens root's private folders.
    Runner(
        (
            "setpriv",
            f"--reuid={_NOBODY}",
            f"--regid={_NOBODY}",
            "--clear-groups",
            "--inh-caps=+dac_override",
            "--ambient-caps=+dac_override",
            "--securebits=+no_setuid_fixup",
        ),
        _NOBODY,
    ),
)


@cache
def _works(candidate: Runner) -> bool:
    try:
        return subprocess.run([*candidate.prefix, "true"], capture_output=True).returncode == 0
    except OSError:
        return False


def runner(home: Path) -> Runner:
    """The way to run Postgres on the data under `home`."""
    if os.geteuid() != 0:
        return Runner((), os.geteuid())
    if home.stat().st_uid != 0:
        raise StoreUnavailable("the store belongs to another user; run forgetdb as that user")
    for candidate in ROOT_RUNNERS:
        if _works(candidate):
            return candidate
    raise StoreUnavailable(
        "Postgres will not run as root, and neither unshare nor setpriv works here; run as an ordinary user"
    )


def hand_over(folder: Path, owner: int) -> None:
    """Give a folder that forgetdb made to the user who runs the server."""
    if folder.stat().st_uid != owner:
        for path in [*folder.rglob("*"), folder]:
            os.lchown(path, owner, owner)
