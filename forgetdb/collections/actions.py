"""What an erasure does to a record."""

from dataclasses import dataclass

from forgetdb.records import Record
from forgetdb.text.sentences import without_people


@dataclass(frozen=True, slots=True)
class Delete:
    record: Record
    whole_row: bool = False
    """The row of an attached table that it stands in goes too."""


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


def left_of(piece: str, action: Action | None) -> str:
    """What stays of a record's text, with the blanks around it."""
    if isinstance(action, Redact):
        text = action.record.fields[-1][1]
        return piece.replace(text, without_people(text, action.cuts), 1)
    return "" if isinstance(action, Delete) else piece
