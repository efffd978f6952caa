"""What a library's layout can say about its table."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from forgetdb.data.attachments import Attachment
from forgetdb.datamap.rows import FieldPath
from forgetdb.postgres.attached.catalog import Relation

Values = dict[str, Any]
"""A row's columns."""


class Change(NamedTuple):
    """What became of a row of text."""

    new_id: str | None
    """None if it was deleted."""
    text: str = ""


@dataclass(slots=True)
class Erased:
    """What a forget did to one library's rows, for its other tables to follow."""

    rows: dict[str, Change] = field(default_factory=dict)
    """By the library's own ids."""
    sources: set[str] = field(default_factory=set)
    """The ids of the documents that those rows are from."""


@dataclass(frozen=True, slots=True)
class Library:
    columns: dict[str, str]
    """The names and kinds by which its table is known."""
    mapping: Attachment
    fits: Callable[[Relation], bool] = lambda _: True
    """What else tells it from a table with the same columns."""
    labels: str = ""
    """The JSON field in which applications put a row's owner and source."""
    derived: tuple[FieldPath, ...] = ()
    """Other forms of the text, which are made again from what remains."""
    opaque: tuple[str, ...] = ()
    """Columns that the text may be a reading of, and that cannot be cut."""
    beside: tuple[str, str, str] | None = None
    """The table that holds its vectors, their column, and the column that tells one row's apart."""
    recipes: dict[str, Callable[[Values, str], str | None]] = field(default_factory=dict)
    with_labels: Callable[[Sequence[str], Values, str], str] | None = None
    """A recipe that takes some keys of `labels` too. Calibration finds which."""
    slot_group: Callable[[str], str] = lambda slot: slot
    """The same for vectors that are told apart only by an order that the table does not keep."""
    is_link: Callable[[FieldPath], bool] = lambda _: False
    """Whether a cell is the hash of another chunk's text, or of the whole document's."""
    is_keyed_by_hash: Callable[[Values], bool] = lambda _: False
    rekeyed_with: str | None = ""
    """The layout that lists such keys, and must be covered for them to be made anew. With None, they never are."""
    has_hashed_sources: bool = False
    id_column: str = ""
    follows: tuple[str, ...] = ()
    """The layouts whose rows it refers to by their `id_column`."""
    follow: Callable[[Values, Erased], Values | None] = lambda values, _: values
    """What one of its rows becomes when those have changed. None deletes it."""
    is_cache: bool = False
    """Its rows can be made again, and would be wrong if they were cut."""
    table: str = ""
    parts: tuple[str, ...] = ()
    """Further tables, in which the threads of the one with this name go on."""
