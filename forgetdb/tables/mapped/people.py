"""The people in a map's tables. Each says who is called what, as a registered entity does."""

from __future__ import annotations

import json
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from itertools import chain, combinations
from typing import TYPE_CHECKING

from forgetdb.data.records import Entity, Registration
from forgetdb.datamap.rows import FieldPath, MappedRow, Place, by_table
from forgetdb.frozen.format1 import name_key, tokenise, word_terms
from forgetdb.frozen.format2 import EMAIL_ADDRESS, identifier_key, is_number
from forgetdb.frozen.format3 import ERASED_TEXT, person_id
from forgetdb.support.thresholds import OTHER_BEARERS, SHORTEST_NAMING_ID
from forgetdb.tables.mapped.walk import fits, owners_of, referring
from forgetdb.text.identifiers import could_identify, is_id, kind_by_shape
from forgetdb.text.inputs import MAX_NAME
from forgetdb.text.name_variants import names_fit

if TYPE_CHECKING:
    from forgetdb.tables.mapped.layout import Layout, Table
    from forgetdb.tables.mapped.placeholders import Placeholders

_SHORTEST_HANDLE, _LONGEST_CHAIN = 5, 20


@dataclass(frozen=True, slots=True)
class Person(Entity):
    """One person's rows, such as an account and its profile. The id is "table:key"."""

    rows: tuple[MappedRow, ...] = field(default=(), compare=False)
    handles: tuple[str, ...] = ()
    entity: Entity | None = None
    """The same person in the registry."""

    @property
    def is_person(self) -> bool:
        return True

    @property
    def keys(self) -> tuple[str, ...]:
        return tuple(dict.fromkeys(row.shown_key for row in self.rows if len(json.loads(row.key)) == 1))

    @property
    def ids(self) -> tuple[str, ...]:
        """A number is no id by itself: "1001 euros" says nothing of customer 1001."""
        opaque = (key for key in self.keys if is_id(key) and not key.isdecimal() and "@" not in key)
        registered = (self.entity.id,) if self.entity and not self.entity.id.isdecimal() else ()
        telling = (key for key in opaque if len(key) >= SHORTEST_NAMING_ID)
        return tuple(dict.fromkeys((*map(id_of, self.rows), *telling, *registered)))

    @property
    def registered(self) -> list[Registration]:
        return self.entity.registrations if self.entity else []

    def has_id(self, text: str) -> bool:
        loosely = (*map(id_of, self.rows), *self.handles)
        return text in (*self.ids, *self.keys) or text.casefold() in map(str.casefold, loosely)


def id_of(row: MappedRow) -> str:
    return person_id(row.table, row.shown_key)


def stated_in(table: Table, row: MappedRow) -> tuple[list[str], list[str]]:
    """A row's names and its identifiers."""

    def values(fields: Sequence[FieldPath]) -> list[str]:
        found = ((row.values[path] or "").strip() for path in fields)
        return [
            value for value in found if name_key(value) and len(value) <= MAX_NAME and not ERASED_TEXT.fullmatch(value)
        ]

    parts = values(table.name)
    if len(parts) == 2 and tokenise(parts[0])[0].unspaced:
        names = [parts[1] + parts[0], parts[0] + parts[1]]
    else:
        # Others often leave a middle name out.
        names = [" ".join(parts), " ".join(parts[:1] + parts[1:][-1:])] if parts else []
    return list(dict.fromkeys(names + values(table.other_names))), values(table.identifiers)


def _can_identify(identifier: str, names: Sequence[str]) -> bool:
    """Whether it means the person wherever it stands, as "alee" may for Ann Lee, and "sunshine" does not."""
    if identifier.isdecimal():
        return is_number(identifier)
    if kind_by_shape(identifier) or could_identify(identifier):
        return True
    words = word_terms(*names)
    is_made_up = is_id(identifier) or any(len(word) > 2 and word in identifier.casefold() for word in words)
    return is_made_up and len(identifier) >= _SHORTEST_HANDLE and identifier.casefold() not in words


class People:
    def __init__(self, layout: Layout, placeholders: Placeholders) -> None:
        self._layout, self._placeholders = layout, placeholders
        self._by_place: dict[Place, Person | None] = {}
        self._searched: dict[str, list[MappedRow]] = {}
        self._holders: dict[Place, list[MappedRow]] = {}

    def stated(self, row: MappedRow) -> tuple[list[str], list[str]]:
        """Less the placeholders that had to look real to pass a check."""
        table = self._layout.tables[row.table]
        columns = [table.relation.columns[name] for name in dict.fromkeys(path[0] for path in table.identity)]
        real = self._placeholders.new_values(row, columns)
        values = {path: value if path[0] in real else None for path, value in row.values.items()}
        return stated_in(table, row._replace(values=values))

    def rows_called(self, text: str, *, even_if_gone: bool = False) -> list[MappedRow]:
        """Finds the rows with this "table:key", or else with this key. Others may still refer to one that is gone."""
        label, _, key = text.partition(":")
        tables = [table for table in self._layout.people if label.casefold() == table.label.casefold()]
        found = []
        for table in (table for table in tables or self._layout.people if table.relation.has_key):
            columns = [table.relation.columns[name] for name in table.relation.key]
            values = (key if tables else text).split(", ", len(columns) - 1)
            if len(values) == len(columns) and all(fits(v, c.base) for v, c in zip(values, columns, strict=True)):
                given = dict(zip(table.relation.key, values, strict=True))
                empty = dict.fromkeys(table.rows.fields) | {(name,): value for name, value in given.items()}
                gone = [MappedRow(table.label, json.dumps(given), empty)] * bool(even_if_gone and tables)
                found += table.rows.by_keys([json.dumps(given)]) or gone
        return found

    def _search(self, texts: Sequence[str]) -> list[MappedRow]:
        """The rows whose names and identifiers have every word of one of the texts."""
        words = [text for text in texts if not is_number(text) and word_terms(text)]
        words += [identifier_key(text) for text in words if "+" in text and "@" in text]
        numbers = [[identifier_key(text)] for text in texts if is_number(text)]
        found = []
        for table in (table for table in self._layout.people if table.identity):
            rows = table.searching([path[0] for path in table.identity])
            hits = chain(rows.with_words(words) if words else (), rows.containing(numbers) if numbers else ())
            found += table.rows.by_keys({row.key for row in hits})
        return found

    def like(self, texts: Iterable[str]) -> list[Person]:
        asked = [text for text in dict.fromkeys(texts) if len(text) <= MAX_NAME]
        for text in (text for text in asked if text not in self._searched):
            self._searched[text] = [*self.rows_called(text), *self._search([text])]
        return self.of_rows([row for text in asked for row in self._searched[text]])

    def with_terms(self, queries: Iterable[Iterable[str]]) -> list[Person]:
        return self.of_rows(self._search([" ".join(query) for query in queries]))

    def is_common(self, word: str) -> bool:
        """Whether so many people have this given name or surname that, alone, it points to none of them."""
        tables = (table.searching([path[0] for path in table.identity]) for table in self._layout.people if table.name)
        return sum(rows.count_with_words([word], OTHER_BEARERS + 1) for rows in tables) > OTHER_BEARERS

    def holding(self, row: MappedRow) -> list[MappedRow]:
        """The rows of the people who own this one, at any remove. They may have been anonymised."""
        if row.place not in self._holders:
            found, rows = [], [row]
            for _ in range(_LONGEST_CHAIN):
                found += [each for each in rows if self._layout.tables[each.table].is_person]
                above = (each for each in rows if each not in found)
                rows = [reference.target for reference in owners_of(self._layout, list(above))]
            fields = self._layout.tables[row.table].owning_fields(row)
            address = row.of(fields) if fields and not found else None
            bearers = (p for p in self.like(address or ()) if _addresses(p.identifiers) & _addresses(address or ()))
            self._holders[row.place] = found or [each for person in bearers for each in person.rows]
        return self._holders[row.place]

    def of_rows(self, rows: Sequence[MappedRow]) -> list[Person]:
        """The people whom these rows are, but for those who have been anonymised."""
        if unknown := {row.place: row for row in rows if row.place not in self._by_place}:
            for group in self._groups(unknown):
                self._by_place |= dict.fromkeys((row.place for row in group), self._person(group))
        return list(dict.fromkeys(filter(None, (self._by_place[row.place] for row in rows))))

    def _person(self, rows: list[MappedRow]) -> Person | None:
        rows.sort(
            key=lambda row: (bool(self._layout.tables[row.table].of_kind("owner")), row.table, len(row.key), row.key)
        )
        stated = list(map(self.stated, rows))
        names, identifiers = (list(dict.fromkeys(text for each in stated for text in each[n])) for n in (0, 1))
        if not names and not identifiers:
            return None
        whole = tuple(name for name in names if len(tokenise(name)) > 1)
        telling = tuple(text for text in identifiers if _can_identify(text, names))
        handles = tuple(text for text in (*names, *identifiers) if text not in (*whole, *telling))
        return Person(id_of(rows[0]), whole, telling, rows=tuple(rows), handles=handles)

    def _groups(self, rows: dict[Place, MappedRow]) -> list[list[MappedRow]]:
        """Each row with the others of the same person."""
        groups, new = {place: [row] for place, row in rows.items()}, list(rows.values())
        while new:
            pairs, new = list(self._pairs(new)), []
            for pair in pairs:
                new += [row for row in pair if row.place not in groups]
                one, other = (groups.setdefault(row.place, [row]) for row in pair)
                if one is not other:
                    one += other
                    groups |= dict.fromkeys((row.place for row in other), one)
        return list({id(group): group for group in groups.values()}.values())

    def _pairs(self, rows: Sequence[MappedRow]) -> Iterator[tuple[MappedRow, MappedRow]]:
        """Pairs the rows of one person: one owns the other, or they have one mailbox and no two different names."""
        layout = self._layout
        references = list(owners_of(layout, rows))
        for label, own in by_table(rows).items():
            extensions = (link for link in layout.tables[label].incoming if layout.tables[link.table].is_person)
            references += [each for link in extensions if link.kind == "owner" for each in referring(layout, link, own)]
        # A parent owns several children's rows, and is none of them. A further mailbox has no name of its own.
        yield from (
            (row, target)
            for link, row, target in references
            if layout.tables[link.target].is_person
            if layout.schema.is_unique(link.table, link.columns[0]) or not layout.tables[link.table].name
        )
        wanted = {address for row in rows for address in _addresses(self.stated(row)[1])}
        by_address: dict[str, list[MappedRow]] = defaultdict(list)
        for row in self._search(sorted(wanted)):
            for address in _addresses(self.stated(row)[1]) & wanted:
                by_address[address].append(row)
        for sharing in by_address.values():
            names = [each[0] for row in sharing if (each := self.stated(row)[0])]
            if all(_may_be_one(*pair) for pair in combinations(set(names), 2)):
                yield from ((sharing[0], row) for row in sharing[1:])


def _addresses(identifiers: Iterable[str]) -> set[str]:
    return {text.strip().casefold() for text in identifiers if EMAIL_ADDRESS.fullmatch(text.strip())}


def _may_be_one(name: str, other: str) -> bool:
    return word_terms(name) <= word_terms(other) or word_terms(other) <= word_terms(name) or names_fit(name, other)
