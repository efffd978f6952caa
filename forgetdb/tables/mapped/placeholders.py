"""What an anonymised column holds: null, or the first of a few values that its type and its checks accept."""

import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from datetime import datetime, timedelta
from functools import cache
from itertools import islice, product
from random import Random
from uuid import UUID

from rstr.xeger import Xeger

from forgetdb.datamap.rows import MappedRow
from forgetdb.frozen.format1 import Digest
from forgetdb.frozen.format3 import ERASED_TEXT, placeholder_token
from forgetdb.postgres.attached.catalog import Column
from forgetdb.postgres.attached.row_writes import as_stored, meets
from forgetdb.postgres.attached.schema import Check
from forgetdb.support.errors import TableError
from forgetdb.tables.mapped.layout import Layout, Table

_MOST_TRIES = 2_000
_TIMES = ("1970-01-01 00:00+00", "1970-01-02 00:00+00", "2999-01-01 00:00+00", "00:00", "00:01")
_OTHERS = (
    *("0", "1", "{}", "[]", "", "0.0.0.0", str(UUID(int=0)), "00:00:00:00:00:00"),
    *("(0,0)", "((0,0),(0,0))", "<(0,0),0>", "POINT(0 0)", "empty"),
)
_LITERAL = re.compile(r"'((?:[^']|'')*)'|(?<![\w.])(\d+(?:\.\d+)?)")


class Placeholders:
    """None is made from the old value. Those that must be unique come from a keyed hash of the row's key."""

    def __init__(self, layout: Layout, digest: Digest) -> None:
        self._layout, self._digest = layout, digest
        self._rules = cache(layout.schema.rules_on)
        self._stored = cache(lambda table, column, value: as_stored(layout.tables[table].rows, column, value))
        self._meeting: dict[object, bool] = {}

    def new_values(self, row: MappedRow, columns: Sequence[Column]) -> dict[str, str | None]:
        """Makes placeholders for those of the columns that do not have theirs already."""
        table = self._layout.tables[row.table]
        filled = {column.name: column for column in columns if not _is_empty(row.values[column.name,])}
        chosen: dict[str, str | None] = {}
        for names, checks in _groups(list(filled), self._layout.schema.checks[row.table]):
            options = [self._options(table, row, filled[name]) for name in names]
            # With no check, the first option will do, and no other is worked out.
            ways = product(*(each if checks else islice(each, 1) for each in options))
            tried = (dict(zip(names, way, strict=True)) for way in islice(ways, _MOST_TRIES))
            if (found := next((way for way in tried if self._meets(table, row, way, checks)), None)) is None:
                raise TableError(
                    f"{row.table}: no placeholder fits {', '.join(names)}; "
                    "list that under `keep` in the map, or loosen its constraint; nothing was changed"
                )
            chosen |= found
        return {
            name: value
            for name, value in chosen.items()
            if value is None or self._as_read(table, filled[name], value) != row.values[name,]
        }

    def _meets(self, table: Table, row: MappedRow, values: dict[str, str | None], checks: Sequence[Check]) -> bool:
        if not checks:
            return True
        seen = sorted((name, values.get(name, row.values.get((name,)))) for check in checks for name in check.columns)
        if (case := (table.label, *seen)) not in self._meeting:
            self._meeting[case] = meets(table.rows, row.key, values, checks)
        return self._meeting[case]

    def _as_read(self, table: Table, column: Column, value: str) -> str | None:
        """Gives a value as it would be read back, or None if the column's type does not take it."""
        if column.width and len(value) > column.width:
            return None
        is_plain = column.type == "text" or column.type.startswith("character varying")
        return value if is_plain else self._stored(table.label, column.name, value)

    def _options(self, table: Table, row: MappedRow, column: Column) -> Iterator[str | None]:
        if column.is_nullable and column.name not in table.relation.key:
            yield None
        token = placeholder_token(self._digest, row.table, row.key, column.name)
        is_unique = bool(self._layout.schema.unique_with(table.label, column.name))
        old, rules = row.values[column.name,] or "", self._rules(table.label, column.name)
        values = [*(_unique(column, token) if is_unique else ()), *_plain(column, old), *_from_rules(rules, token)]
        if column.kind == "text":
            address = f"erased-{token[:12]}@erased.invalid"
            values.insert(0 if "@" in old and " " not in old else len(values), address)
        yield from (value for value in dict.fromkeys(values) if self._as_read(table, column, value) is not None)


def _is_empty(value: str | None) -> bool:
    return not value or bool(ERASED_TEXT.fullmatch(value))


def _groups(names: list[str], checks: Sequence[Check]) -> list[tuple[list[str], list[Check]]]:
    """Columns that share a check must be chosen together."""
    groups: list[tuple[list[str], list[Check]]] = [([name], []) for name in names]
    for check in checks:
        if joined := [group for group in groups if not check.columns.isdisjoint(group[0])]:
            groups = [group for group in groups if group not in joined]
            groups.append(([n for each, _ in joined for n in each], [check, *(c for _, each in joined for c in each)]))
    return groups


def _unique(column: Column, token: str) -> list[str]:
    number = int(token, 16)
    if column.kind == "text":
        return [f"erased-{token[:12]}", token[: column.width], str(number)[-(column.width or 10) :]]
    if column.kind == "time":
        return [f"{datetime(1001, 1, 1) + timedelta(seconds=number % (2 * 10**10))}+00"]
    if column.kind == "binary":
        return [token]
    # Far from the numbers that a sequence gives out.
    numbers = (sign * (2**bits - 1 - number % 2 ** (bits - 1)) for sign in (-1, 1) for bits in (63, 31, 15))
    return [*map(str, numbers), str(UUID(token.ljust(32, "0"))), f"100::{token[:4]}:{token[4:8]}:{token[8:12]}"]


def _plain(column: Column, old: str) -> Sequence[str]:
    if column.kind == "text":
        return ("{}",) * old.startswith("{") + ("erased", "", "-")
    if column.kind == "json":
        return ("[]",) * old.startswith("[") + ("{}", "", '"erased"')
    if column.kind in ("vector", "floats") and (size := re.search(r"\((\d+)\)", column.base)):
        return [f"[{','.join('0' * int(size[1]))}]", "0" * int(size[1]), f"{{}}/{size[1]}"]
    by_kind = {"time": _TIMES, "binary": ("",), "tsvector": ("",), "vector": ("[0]",), "integer": ("0", "1")}
    return by_kind.get(column.kind, _OTHERS)


def _from_rules(rules: Sequence[str], token: str) -> Iterator[str]:
    """The constants in a column's checks, what is next to them, and texts that fit them as patterns."""
    for rule in rules:
        for text, number in _LITERAL.findall(rule):
            text = text.replace("''", "'")
            yield text or number
            if (size := number or text).isdecimal():
                yield from (str(int(size) + 1), str(int(size) - 1))
                yield from (
                    filler.ljust(min(int(size), 999), "0")[: int(size)] for filler in (str(int(token, 16)), token)
                )
            if "%" in text:
                yield text.replace("%", token[:8]).replace("_", "0")
            if "~" in rule:
                with suppress(re.error, KeyError):
                    yield Xeger(Random(token)).xeger(text)
