"""Intents: what must become true of a record. Its collection decides how."""

from collections.abc import Iterable
from dataclasses import dataclass

from forgetdb.data.records import Record
from forgetdb.structure.remainder import Cuts


@dataclass(frozen=True, slots=True)
class Delete:
    record: Record
    with_holder: bool = False
    """All that it is stored in goes too."""


@dataclass(frozen=True, slots=True)
class Redact:
    """Only some spans of its text go, as when people leave a list of people. What is left is a new record."""

    record: Record
    cuts: tuple[tuple[int, int], ...]


@dataclass(frozen=True, slots=True)
class Unlabel:
    """The record stays. A label is given as it is written, or by its keyed hash."""

    record: Record
    withdrawn: tuple[str, ...] = ()
    """Sources that no longer vouch for the record, and owners that no longer have it."""
    hidden: tuple[str, ...] = ()
    """Sources that still do, but whose labels name someone who is forgotten."""


Action = Delete | Redact | Unlabel


def cuts_of(actions: Iterable[Action | None]) -> Cuts:
    """Says what to cut from a text, given the action on each of its pieces."""
    return {
        place: action.cuts if isinstance(action, Redact) else ()
        for place, action in enumerate(actions)
        if isinstance(action, Delete | Redact)
    }
