"""What a sample of each table shows about its fields."""

import re
from collections import defaultdict
from collections.abc import Callable, Set
from dataclasses import dataclass, field
from functools import cached_property

from forgetdb.datamap.rows import FieldPath
from forgetdb.frozen.format2 import EMAIL_ADDRESS
from forgetdb.frozen.format3 import ERASED_TEXT
from forgetdb.postgres.attached.catalog import Column
from forgetdb.proposing import words
from forgetdb.tables.attached.cells import cells_of
from forgetdb.tables.mapped.layout import Table
from forgetdb.text.identifiers import is_phone
from forgetdb.text.wordings import words_of

SAMPLE = 1_000
_LONGEST_VALUE, _MOST_PATHS, _DEEPEST, _JUDGED = 300, 200, 4, 200
_PLAIN_KEY = re.compile(r"[A-Za-z_]{1,40}")
"""Any other key in JSON may be a value, which the map must not hold."""


@dataclass(eq=False)
class Field:
    """A column, or a path into its JSON."""

    path: FieldPath
    column: Column
    values: dict[int, str] = field(default_factory=dict)
    """By the number of the sampled row."""

    @property
    def name(self) -> str:
        return ".".join(self.path)

    @cached_property
    def words(self) -> list[str]:
        """Of user.id in JSON, both."""
        own = words_of(self.path[-1])
        return words_of(self.path[-2]) + own if len(self.path) > 2 and set(own) <= words.KEYS else own

    @property
    def is_column(self) -> bool:
        return len(self.path) == 1

    @property
    def is_text(self) -> bool:
        return self.column.kind == "text" or not self.is_column

    def says(self, vocabulary: Set[str]) -> bool:
        return not vocabulary.isdisjoint(self.words)

    def share(self, test: Callable[[str], object]) -> float:
        judged = list(dict.fromkeys(self.values.values()))[:_JUDGED]
        return sum(bool(test(value)) for value in judged) / len(judged) if judged else 0

    @cached_property
    def variety(self) -> float:
        """1 if no value is there twice."""
        return len({value.casefold() for value in self.values.values()}) / len(self.values) if self.values else 1

    @cached_property
    def is_email(self) -> bool:
        if self.values:
            return self.share(lambda value: EMAIL_ADDRESS.fullmatch(value)) >= (
                0.3 if self.says(words.MAILBOXES) else 0.7
            )
        return self.is_text and bool(words.MAILBOXES.intersection([w for w in self.words if w != "address"][-1:]))

    @cached_property
    def is_phone(self) -> bool:
        if self.says(words.PHONES) and self.column.kind in ("text", "integer", "json") and not self.says(words.STATES):
            return not self.values or self.share(lambda value: sum(map(str.isdecimal, value)) >= 6) >= 0.5
        return self.is_text and self.share(lambda value: value[0] in "+(" and is_phone(value)) >= 0.6

    @cached_property
    def is_prose(self) -> bool:
        if self.column.kind != "text" or not self.is_column:
            return False
        return bool(words.PROSE.intersection(self.words[-1:])) or self.share(_reads_as_a_sentence) >= 0.3


def _reads_as_a_sentence(value: str) -> bool:
    """Whether a value is a sentence. A title or a list of names has few words in lower case."""
    found = value.split()
    is_unspaced = len(value) > 15 and any(sign in value for sign in "。、，")
    return is_unspaced or (len(found) >= 4 and sum(word.islower() for word in found) >= len(found) / 2)


class Sample:
    def __init__(self, table: Table) -> None:
        self.table, self.relation, self.label = table, table.relation, table.label
        self.words = words_of(table.relation.name)
        found: dict[FieldPath, dict[int, str]] = defaultdict(dict)
        self.size = 0
        for self.size, row in enumerate(table.rows.sample(SAMPLE), 1):
            for path, value in row.values.items():
                if value and value.strip() and not ERASED_TEXT.fullmatch(value):
                    found[path][self.size] = value.strip()[:_LONGEST_VALUE]
                    for inner, text in self._inside(path, value):
                        found[inner][self.size] = text
        columns = self.relation.columns
        paths = [*((column.name,) for column in self.relation.stored), *[p for p in found if len(p) > 1][:_MOST_PATHS]]
        self.fields = [Field(path, columns[path[0]], found[path]) for path in paths]
        self.columns = {each.name: each for each in self.fields if each.is_column}

    def _inside(self, path: FieldPath, value: str) -> list[tuple[FieldPath, str]]:
        column = self.relation.columns[path[0]]
        is_json = column.base in ("json", "jsonb") or (
            column.kind == "text" and value.startswith('{"') and value.endswith("}")
        )
        return [
            ((*path, *cell.path), cell.value.strip()[:_LONGEST_VALUE])
            for cell in (cells_of(value) if is_json and value.startswith("{") else ())
            if cell.kind != "key" and cell.value.strip() and len(cell.path) < _DEEPEST
            if all(map(_PLAIN_KEY.fullmatch, cell.path))
        ]

    def is_a(self, vocabulary: Set[str]) -> bool:
        """Whether the last word of its name is one of these, also in useraddress. A profile is no file."""
        last = self.words[-1] if self.words else ""
        return any(last == word or (3 < len(word) < len(last) - 3 and last.endswith(word)) for word in vocabulary)

    def says(self, vocabulary: Set[str]) -> bool:
        return self.is_a(vocabulary) or not vocabulary.isdisjoint(self.words)
