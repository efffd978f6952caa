"""A whole row of a mapped table."""

import json
import re
from collections import defaultdict
from collections.abc import Iterable, Sequence
from typing import NamedTuple

FieldPath = tuple[str, ...]
"""A column, and then the keys into its JSON."""
Values = tuple[str, ...]
"""Those of one link, which has several if it is a composite key."""
Place = tuple[str, str]
"""A table and a key."""
_UUID = "[0-9a-fA-F]{8}(?:-[0-9a-fA-F]{4}){3}-[0-9a-fA-F]{12}"


class MappedRow(NamedTuple):
    table: str
    key: str
    """A JSON object of its key's columns."""
    values: dict[FieldPath, str | None]
    """Each column as text, and the paths into them that the map names. Bytes and vectors are given as digests."""

    @property
    def place(self) -> Place:
        return self.table, self.key

    @property
    def shown_key(self) -> str:
        return shown_key(self.key)

    def of(self, fields: Sequence[FieldPath]) -> Values | None:
        """Gives the values of these fields, or None unless each of them has one."""
        values = tuple(value for field in fields if (value := self.values.get(field)))
        return values if len(values) == len(fields) else None


def shown_key(key: str) -> str:
    return ", ".join(map(str, json.loads(key, parse_float=str).values()))


def by_table(rows: Iterable[MappedRow]) -> dict[str, list[MappedRow]]:
    found: dict[str, list[MappedRow]] = defaultdict(list)
    for row in rows:
        found[row.table].append(row)
    return found


def type_names(table: str) -> list[str]:
    """How a column of types may name a table, as BlogPost does blog_posts. The first is the name as given."""
    name = re.sub(r"^.*[\\:.]|_", "", table).lower()
    singular = (
        name.removesuffix("s"),
        name.removesuffix("es"),
        re.sub("ies$", "y", name),
        name.replace("people", "person"),
    )
    return list(dict.fromkeys((name, *singular)))


def is_pattern(path: FieldPath) -> bool:
    """Whether a field is a part of a column's text, as ("session_id", "=user-{}-*") is."""
    return len(path) == 2 and path[1].startswith("=")


def as_regex(pattern: str) -> str:
    """Translates a pattern, for Python and Postgres alike. `{}` is the owner, and `*` one part of the id."""
    separators = "".join(dict.fromkeys(re.findall(r"[\W_]", pattern.replace("{}", "").replace("*", ""))))
    one_part = f"(?:{_UUID}|[^{re.escape(separators or ' ')}]+)"
    return "^" + re.escape(pattern).replace(r"\{\}", "(.+?)").replace(r"\*", one_part) + "$"
