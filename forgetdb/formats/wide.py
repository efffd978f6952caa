"""Wide tables: one entity a row, and one triplet a cell."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import product
from typing import NamedTuple

from forgetdb.data.records import Entity, Row
from forgetdb.formats.columns import plain_heading
from forgetdb.formats.json_rows import as_json_text
from forgetdb.identity.own_values import stated_names
from forgetdb.support.errors import BadFile, InvalidInput
from forgetdb.text.identifiers import kind_by_shape
from forgetdb.text.inputs import checked_entity, checked_text, checked_triplet
from forgetdb.text.wordings import states_own_identifier


class WideRow(NamedTuple):
    entity: Entity
    cells: list[Row]


@dataclass(frozen=True, slots=True)
class WideColumns:
    """Without `names` or `identifiers`, those columns are known by their titles. "first+last" joins two."""

    key: str
    names: Sequence[str] | None = None
    identifiers: Sequence[str] | None = None

    @property
    def expected(self) -> str:
        return f"{self.key} and others"

    def locate(self, headings: Iterable[str]) -> dict[str, int] | None:
        """Takes each column under its own title."""
        titles = [heading.strip() for heading in headings]
        plain = [plain_heading(title) for title in titles]
        if plain_heading(self.key) not in plain or sum(map(bool, titles)) < 2:
            return None
        if twice := [title for title, name in zip(titles, plain, strict=True) if name and plain.count(name) > 1]:
            raise BadFile(f"two columns are called {twice[0]}")
        self.check(titles)
        return {title or f"column {place + 1}": place for place, title in enumerate(titles)}

    def check(self, titles: Iterable[str]) -> None:
        present = set(map(plain_heading, titles))
        for column in (*(self.names or ()), *(self.identifiers or ())):
            if missing := [part for part in self._parts(column, present) if plain_heading(part) not in present]:
                raise BadFile(f"no column is called {missing[0]}")

    @staticmethod
    def _parts(column: str, present: Iterable[str]) -> list[str]:
        return [column] if plain_heading(column) in present else column.split("+")

    def row_of(self, fields: dict[str, object], source: str | None, owner: str | None) -> WideRow:
        cells = list(flattened(fields))
        keys = [value for title, value in cells if plain_heading(title) == plain_heading(self.key)]
        if len(keys) != 1:
            raise InvalidInput(f"the {self.key} is missing" if not keys else f"it has several values of {self.key}")
        id_ = checked_text(keys[0], "id")
        rows = [
            checked_triplet(id_, title, value, source, owner)
            for title, value in cells
            if plain_heading(title) != plain_heading(self.key)
        ]
        names = stated_names(rows) if self.names is None else self._values(self.names, rows)
        if self.identifiers is None:
            identifiers = [
                row.object for row in rows if states_own_identifier(row.relation) and kind_by_shape(row.object)
            ]
        else:
            identifiers = self._values(self.identifiers, rows)
        return WideRow(checked_entity(id_, names, identifiers), rows)

    def _values(self, columns: Sequence[str], rows: Sequence[Row]) -> list[str]:
        by_title: dict[str, list[str]] = defaultdict(list)
        for row in rows:
            by_title[plain_heading(row.relation)].append(row.object)
        values = []
        for column in columns:
            parts = [by_title[plain_heading(part)] for part in self._parts(column, by_title)]
            values += [" ".join(words) for words in product(*parts)]
        return values


def flattened(value: object, title: str = "") -> Iterator[tuple[str, object]]:
    """Each value with its title. An inner object's titles are joined by dots, and a list gives several values."""
    if isinstance(value, dict):
        for key, inner in value.items():
            yield from flattened(inner, f"{title}.{key}" if title else key)
    elif isinstance(value, list):
        for inner in value:
            yield from flattened(inner, title)
    elif value is not None and (text := as_json_text(value)) != "" and str(text).strip():
        yield title, text
