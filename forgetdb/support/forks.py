"""What a forked child must not share with its parent: connections, locks, threads and model sessions."""

import ctypes
import os
from typing import Protocol
from weakref import WeakSet


class Renewable(Protocol):
    def _renew(self) -> None:
        """Renews the registered objects in a forked child, before any other code runs there."""


_renewables: WeakSet[Renewable] = WeakSet()


def renew_after_fork(renewable: Renewable) -> None:
    _renewables.add(renewable)


def abandon(inherited: object) -> None:
    """Keeps an object from ever being freed. Its destructor would wait for threads that only the parent has."""
    ctypes.pythonapi.Py_IncRef(ctypes.py_object(inherited))


def _renew_all() -> None:
    for renewable in list(_renewables):
        renewable._renew()


os.register_at_fork(after_in_child=_renew_all)
