"""JSON Lines, and LMLM's JSON files, streamed."""

import json
from collections.abc import Iterator
from decimal import Decimal
from typing import Any, TextIO

import ijson

from forgetdb.formats.annotated import read_calls
from forgetdb.formats.columns import TRIPLETS, Columns, Header
from forgetdb.formats.files import FileRow, lines
from forgetdb.support.errors import BadFile

MAX_ITEM = 20_000_000
"""Characters in one element of a JSON file, which may be a whole article."""

_ROW_LISTS = ("triplets", "examples", "messages")
_MAX_DEPTH = 50


def json_lines(file: TextIO) -> Iterator[tuple[str, object]]:
    """Each line's place and value. A line that is not JSON gives the exception as its value."""
    for number, line in enumerate(lines(file), 1):
        if line.strip():
            try:
                # Numbers keep their spelling: 1.50 is not 1.5.
                yield f"line {number}", json.loads(line, parse_int=str, parse_float=str, parse_constant=str)
            except (ValueError, RecursionError) as error:
                yield f"line {number}", error


def as_record(place: str, value: object, columns: Columns) -> FileRow:
    if isinstance(value, Exception):
        return FileRow(place, {}, "it is not valid JSON")
    roles = [*columns.required, *columns.optional]
    if isinstance(value, list) and len(columns.required) <= len(value) <= len(roles):
        return FileRow(place, dict(zip(roles, map(as_json_text, value), strict=False)))
    if isinstance(value, dict) and (located := columns.locate(value)):
        fields = list(value.values())
        return FileRow(place, {role: as_json_text(fields[column]) for role, column in located.items()})
    return FileRow(place, {}, f"expected a list or an object with {columns.expected}")


def as_json_text(value: object) -> object:
    if isinstance(value, str):
        return value
    return json.dumps(value) if isinstance(value, bool) else str(value) if isinstance(value, int | Decimal) else value


def triplet_records(place: str, value: object, header: Header = TRIPLETS) -> Iterator[FileRow]:
    if isinstance(value, dict) and isinstance(text := value.get("annotated_text"), str):
        yield from read_calls(text, place)
    elif isinstance(value, dict) and "text" in (located := header.locate(value) or {}):
        fields = list(value.values())
        yield FileRow(place, {role: as_json_text(fields[column]) for role, column in located.items()})
    else:
        yield as_record(place, value, TRIPLETS)


class _Feed:
    """Hands decoded text to the parser as UTF-8, and stops it before one element fills the memory."""

    def __init__(self, file: TextIO) -> None:
        self._file = file
        self.in_item = 0

    def read(self, size: int) -> bytes:
        text = self._file.read(size)
        self.in_item += len(text)
        if self.in_item > MAX_ITEM:
            raise BadFile(f"one element of the JSON is longer than the limit of {MAX_ITEM:,} characters")
        return text.encode()


def _value(event: str, value: object, events: Iterator[tuple[str, Any]], depth: int) -> object:
    """The value that begins with this event, inside so many others."""
    if event not in ("start_array", "start_map"):
        return value
    if depth >= _MAX_DEPTH:
        raise BadFile("the JSON is nested too deeply")
    parts = []
    for inner, part in events:
        if inner in ("end_array", "end_map"):
            break
        parts.append(part if inner == "string" else _value(inner, part, events, depth + 1))
    return parts if event == "start_array" else dict(zip(parts[::2], parts[1::2], strict=True))


def json_items(file: TextIO) -> Iterator[tuple[str, object]]:
    """The elements of the list of rows: the file itself, its `triplets`, `examples` or `messages`."""
    feed = _Feed(file)
    depth = list_depth = number = 0
    key, listed = None, False
    try:
        for event, value in (events := ijson.basic_parse(feed)):
            if list_depth and event != "end_array":
                item, number = _value(event, value, events, depth), number + 1
                yield f"item {number}", item
            elif (depth := depth + event.startswith("start_") - event.startswith("end_")) > _MAX_DEPTH:
                raise BadFile("the JSON is nested too deeply")
            elif event == "start_array" and (depth == 1 or (depth == 2 and key in _ROW_LISTS)):
                list_depth, listed = depth, True
            else:
                list_depth, key = 0, value.lower() if event == "map_key" else None
            feed.in_item = 0
    except ijson.JSONError as error:
        hint = "; if it has one row on each line, use --format jsonl" if "trailing garbage" in str(error) else ""
        raise BadFile(f"the JSON is malformed or cut short after item {number}{hint}") from None
    if not listed:
        raise BadFile("the JSON has no list of `triplets`, and no `examples` with annotated text")
