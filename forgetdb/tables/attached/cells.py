"""The strings in a row's JSON. They are changed in place, so that all else stays as written, to the last digit."""

import json
import re
from collections.abc import Callable, Container
from typing import Literal, NamedTuple

from forgetdb.datamap.rows import FieldPath

_TOKEN = re.compile(r'"(?:[^"\\]|\\.)*+"|-?\d[\d.eE+-]*|[\[\]{},:]', re.DOTALL)
_OPENS_JSON = re.compile(r'\s*(?:\{\s*"|\[\s*["{\[])')
_UNSTORABLE = re.compile("[\0\ud800-\udfff]")


class Cell(NamedTuple):
    path: FieldPath
    value: str
    kind: Literal["string", "number", "key"]


def is_json(text: str) -> bool:
    try:
        return bool(_OPENS_JSON.match(text)) and json.loads(text) is not None
    except (ValueError, RecursionError):
        return False


def rewritten(
    document: str, change: Callable[[Cell], str | None], at: FieldPath = (), texts: Container[FieldPath] = ()
) -> str:
    """Rewrites each cell by `change`, where None is null. JSON in a string is read as JSON, except in `texts`."""
    steps: list[str | int] = []
    expects_key = False

    def replaced(token: re.Match[str]) -> str:
        nonlocal expects_key
        text = token[0]
        if text in "{[":
            steps.append("" if (expects_key := text == "{") else 0)
        elif text in "}]":
            steps.pop()
        elif text == ",":
            expects_key = isinstance(steps[-1], str)
            steps[-1] = steps[-1] if isinstance(steps[-1], str) else steps[-1] + 1
        elif text == ":":
            expects_key = False
        else:
            return literal(text)
        return text

    def literal(text: str) -> str:
        is_string = text[0] == '"'
        value = _UNSTORABLE.sub("\ufffd", json.loads(text)) if is_string else text
        if expects_key:
            steps[-1] = value
        path = (*at, *map(str, steps))
        new: str | None
        if expects_key:
            new = change(Cell(path, value, "key")) if len(path) > 1 else value
        elif path not in texts and is_json(value):
            new = rewritten(value, change, path, texts)
        else:
            new = change(Cell(path, value, "string" if is_string else "number"))
        return text if new == value else json.dumps(new, ensure_ascii=False)

    return _TOKEN.sub(replaced, document)


def cells_of(document: str, texts: Container[FieldPath] = ()) -> list[Cell]:
    found: list[Cell] = []

    def noted(cell: Cell) -> str:
        found.append(cell)
        return cell.value

    rewritten(document, noted, texts=texts)
    return found


def lies_in(path: FieldPath, field: FieldPath | None) -> bool:
    return field is not None and path[: len(field)] == field
