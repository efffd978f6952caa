"""How a database's schema has moved on since a map was made."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from typing import Literal

from forgetdb.datamap.tables import DataMap

Columns = Mapping[str, str]
"""Names and types."""


@dataclass(frozen=True, slots=True)
class Drift:
    kind: Literal["new", "dropped", "renamed", "retyped", "broken"]
    table: str
    column: str | None = None
    now: str | None = None
    """The new name or type; or, of a broken entry, what is wrong with it."""

    def __str__(self) -> str:
        return self.description

    @property
    def description(self) -> str:
        what = f"the column {self.table}.{self.column}" if self.column else f"the table {self.table}"
        return {
            "new": f"{what} is new",
            "dropped": f"{what} is gone",
            "renamed": f"{what} seems to be renamed to {self.now}",
            "retyped": f"{what} is now of the type {self.now}",
            "broken": str(self.now),
        }[self.kind]


@dataclass(frozen=True, slots=True)
class Outlined:
    """A table with personal data, and the tables that its links lead to. A bare link is given by its field."""

    table: str
    erase: str
    is_person: bool
    owners: tuple[str, ...]
    points_to: tuple[str, ...]


@dataclass(frozen=True, slots=True)
class MapCheck:
    drift: tuple[Drift, ...] = ()
    tables: tuple[Outlined, ...] = field(default=(), compare=False, repr=False)
    """Who owns what."""

    @property
    def ok(self) -> bool:
        return not self.drift

    @property
    def problems(self) -> list[str]:
        return list(map(str, self.drift))


def drift_of(mapping: DataMap, schema: Mapping[str, Columns]) -> list[Drift]:
    then = {name: table.columns for name, table in mapping.tables.items()}
    found = list(_appeared_or_vanished(then, schema))
    for table in then.keys() & schema.keys():
        before, now = then[table] or schema[table], schema[table]
        found += _appeared_or_vanished(before, now, table)
        found += [
            Drift("retyped", table, name, now[name]) for name in before if now.get(name, before[name]) != before[name]
        ]
    return sorted(found, key=lambda drift: (drift.table, drift.column or ""))


def _appeared_or_vanished(before: Mapping[str, object], now: Mapping[str, object], table: str = "") -> Iterator[Drift]:
    """Reports changed tables or columns. One gone and one new are a rename if only they have that shape."""
    gone, new = [name for name in before if name not in now], [name for name in now if name not in before]

    def place(name: str) -> tuple[str, str | None]:
        return (table, name) if table else (name, None)

    for name in gone:
        alike = [other for other in new if now[other] == before[name]]
        if len(alike) == 1 and sum(before[other] == before[name] for other in gone) == 1:
            new.remove(alike[0])
            yield Drift("renamed", *place(name), alike[0])
        else:
            yield Drift("dropped", *place(name))
    yield from (Drift("new", *place(name)) for name in new)
