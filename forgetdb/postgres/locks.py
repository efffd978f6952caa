"""Waiting for an application's locks, without making the application wait for ours."""

from collections.abc import Callable
from time import monotonic, sleep
from typing import TypeVar

from forgetdb.support.errors import TableBusy

Result = TypeVar("Result")

PATIENCE = 30.0
"""For how many seconds an operation is tried again."""
_FIRST_PAUSE, _LONGEST_PAUSE = 0.05, 2.0

# Well below deadlock_timeout, so that in a deadlock we give way before the server picks a victim.
BRIEF_WAITS = """SELECT set_config('lock_timeout', least(100, greatest(1, setting::int / 4))::text, true)
                 FROM pg_settings WHERE name = 'deadlock_timeout'"""


def until_unlocked(attempt: Callable[[], Result]) -> Result:
    """Repeats `attempt` while the application has a lock that it needs. A failed attempt must hold no lock."""
    deadline, pause = monotonic() + PATIENCE, _FIRST_PAUSE
    while True:
        try:
            return attempt()
        except TableBusy:
            if monotonic() + pause > deadline:
                raise
        sleep(pause)
        pause = min(2 * pause, _LONGEST_PAUSE)
