"""What an erasure does to a record."""

from dataclasses import dataclass

from forgetdb.records import Record


@dataclass(frozen=True, slots=True)
class Delete:
    record: Record


@dataclass(frozen=True, slots=True)
class Redact:
    """Some people leave a list of people. What is left is a new record."""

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
