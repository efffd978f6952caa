"""What a data map says of each table, and what a forget does to a mapped row."""

import hashlib
import json
from collections.abc import Mapping
from dataclasses import asdict, dataclass, field
from typing import Any, Literal

from forgetdb.data.records import INTERNAL

Erase = Literal["delete", "anonymise", "keep", "refresh"]
RowAction = Literal["delete", "anonymise", "unlink", "hold", "review", "keep"]
ARROW = " -> "


@dataclass(frozen=True, slots=True)
class TableMap:
    """One table. A link is a field, perhaps with what it refers to: "customer_id", "data.user -> users.id"."""

    name: tuple[str, ...] = ()
    """The fields that, joined, are the name of the person whom a row is."""
    other_names: tuple[str, ...] = ()
    identifiers: tuple[str, ...] = ()
    is_person: bool = False
    owner: tuple[str, ...] = ()
    """Links to whose the row is. The first that has a value counts."""
    maybe_owner: tuple[str, ...] = ()
    """The same, where it is uncertain. Such a row goes to review."""
    points_to: tuple[str, ...] = ()
    """Links to someone who does not own the row."""
    owns: tuple[str, ...] = ()
    """Links to rows that go with this one, unless something else refers to them too."""
    erase: Erase = "delete"
    keep: tuple[str, ...] = ()
    reason: str | None = None
    personal: bool = True

    # How its text is read. These are `attach`'s options.
    text: tuple[str, ...] = ()
    layout: str = "table"
    source: str | None = None
    thread: str | None = None
    order: str | None = None
    vector: str | None = None
    embedder: str | None = None
    endpoint: str | None = None
    dimensions: int | None = None
    recipe: str | None = None

    columns: dict[str, str] = field(default_factory=dict)
    """Its columns and their types when the map was made."""

    @property
    def identity(self) -> tuple[str, ...]:
        return (*self.name, *self.other_names, *self.identifiers)


@dataclass(frozen=True, slots=True)
class DataMap:
    """`text` is the TOML file, with its comments."""

    tables: dict[str, TableMap]
    text: str = field(default="", repr=False, compare=False)

    def __str__(self) -> str:
        return self.text

    @property
    def id(self) -> str:
        """The same for two maps that differ only in their comments and their order."""
        return hashlib.sha256(json.dumps(self.to_json(), sort_keys=True).encode()).hexdigest()[:12]

    def to_json(self) -> dict[str, Any]:
        """Writes only what differs from the defaults, so that a later release can add to them."""
        default = asdict(TableMap())
        return {
            name: {key: value for key, value in asdict(table).items() if value != default[key]}
            for name, table in self.tables.items()
        }

    @classmethod
    def from_json(cls, stored: Mapping[str, Any], text: str = "") -> "DataMap":
        def revived(fields: Mapping[str, Any]) -> Any:
            return {key: tuple(value) if isinstance(value, list) else value for key, value in fields.items()}

        return cls({name: TableMap(**revived(fields)) for name, fields in stored.items()}, text)


@dataclass(frozen=True, slots=True)
class AppliedMap:
    id: str
    receipt: str
    tables: int
    indexes: tuple[str, ...] = ()
    """The indexes that it made."""
    advice: tuple[str, ...] = ()
    """The indexes that are still missing. Without one, each forget reads a whole table."""
    uncovered: tuple[str, ...] = ()
    """How the schema differs from the map. Until that is mended, a forget is `inconclusive`."""


@dataclass(frozen=True, slots=True)
class RowChange:
    """What a forget does to one row of a mapped table."""

    table: str
    key: str
    action: RowAction
    columns: tuple[str, ...] = ()
    """Those that lose their values, where the row stays."""
    path: str = ""
    """The links that make the row the person's."""
    id: str = ""
    values: dict[str, str] = field(default_factory=dict, compare=False, repr=False, metadata=INTERNAL)
