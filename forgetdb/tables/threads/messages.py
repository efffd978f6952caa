"""Finds the messages among a row's cells, and tells what they say from the plumbing around it."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import NamedTuple

from forgetdb.datamap.rows import FieldPath
from forgetdb.frozen.format2 import NUMBER_DIGITS
from forgetdb.structure.turns import KEY
from forgetdb.tables.attached.cells import Cell, cells_of
from forgetdb.tables.attached.row_text import PLACEHOLDER

_ROLE_WORDS = {
    "user": "user user_message human humanmessagechunk chat customer visitor",
    "assistant": "assistant assistant_message ai aimessagechunk bot chatbot model reasoning",
    "system": "system system_message developer",
    "call": "function_call",
    "tool": "tool function function_call_output",
}
ROLES = {word: role for role, words in _ROLE_WORDS.items() for word in words.split()}
_ROLE_KEY = re.compile(r"0|author|from|kind|sender|speaker|.*(?:role|type)", re.IGNORECASE)
"""A message may also be a pair, as ("user", "Hello") is."""
_CONTENT_KEYS = {"1", "arguments", "blocks", "body", "content", "data", "message", "output", "parts", "summary", "text"}
_ARGUMENTS = {"args", "arguments", "input", "tool_kwargs"}
_DATA = _ARGUMENTS | {"artifact", "output", "response", "result"}
"""All that lies under these keys is the application's, whatever it is called."""
_PLUMBING = re.compile(r"(?:.*_)?(?:ids?|at|hash|model|reason|role|signature|status|type)|.*[a-z](?:Id|At|Type)")
_ABOUT_THE_CALL = {"response_metadata", "usage_metadata", "usage"}
_EDGE = "branch:to:"
_FIELD_NAME = re.compile(r"[a-z_][A-Za-z_]*")


class Value(NamedTuple):
    cell: Cell
    steps: FieldPath
    """From its message."""
    is_said: bool
    """It is read in the flow of the thread. Any other value is only searched."""


class Entry(NamedTuple):
    """A message, or some state that is no message."""

    at: FieldPath
    values: tuple[Value, ...]
    role: str = ""
    id: str = ""


class _BelowColumns:
    """JSON in a message is one text, which is cut as a document is. JSON in a column of text is the message."""

    def __contains__(self, path: object) -> bool:
        return isinstance(path, tuple) and len(path) > 1


TEXTS = _BelowColumns()


def roles_in(document: str) -> dict[FieldPath, str]:
    """The role of each message in a row, by where it stands."""
    return _roles(cells_of(document, TEXTS))


def _roles(cells: Sequence[Cell]) -> dict[FieldPath, str]:
    with_content = {(), *(c.path[:end] for c in cells for end, step in enumerate(c.path) if step in _CONTENT_KEYS)}
    found: dict[FieldPath, str] = {}
    for path, value, kind in cells:
        role = ROLES.get(value.lower()) if kind == "string" else None
        if role and _ROLE_KEY.fullmatch(path[-1]) and path[:-1] in with_content:
            found.setdefault(path[:-1], role)
    inner = {at: role for at, role in found.items() if at}
    return {at: role for at, role in inner.items() if _within(at[:-1], inner) is None} or found


def _within(path: FieldPath, messages: dict[FieldPath, str]) -> FieldPath | None:
    return next((path[:end] for end in range(len(path) + 1) if path[:end] in messages), None)


def entries_of(cells: Sequence[Cell], part_of: Callable[[FieldPath], FieldPath]) -> Iterator[Entry]:
    """Sorts cells into messages. `part_of` says which piece of state any other cell is in."""
    roles, grouped = _roles(cells), defaultdict[FieldPath, list[Cell]](list)
    for cell in cells:
        at = _within(cell.path[:-1], roles)
        grouped[part_of(cell.path) if at is None else at].append(cell)
    for at, own in grouped.items():
        role, ids = roles.get(at, ""), (c.value for c in own if c.path == (*at, "id") and c.kind == "string")
        if role == "assistant" and any(not _ARGUMENTS.isdisjoint(cell.path[len(at) :]) for cell in own):
            role = "call"
        if values := tuple(_values(own, len(at), role)):
            yield Entry(at, values, role, next(ids, "") if role and at else "")


def _values(cells: Iterable[Cell], depth: int, role: str) -> Iterator[Value]:
    for cell in cells:
        steps, text = cell.path[depth:], cell.value
        if role and steps[0] == "data" and steps[1:]:  # as LangChain stores a message
            steps = steps[1:]
        is_state = not role and depth > 0 and steps[-1] not in ("id", "type")
        is_data = is_state or not _DATA.isdisjoint(steps[:-1])
        if (
            not text.strip()
            or text.startswith(_EDGE)
            or PLACEHOLDER.fullmatch(text)
            or (text.lower() in ROLES and not is_data)
        ):
            continue
        if cell.kind == "key":
            is_schema = _FIELD_NAME.fullmatch(text)
            if not is_schema or ("_" in text and (is_data or len(steps) > 2)):
                yield Value(cell, (*steps, KEY), is_said=not is_schema)
        elif cell.kind == "number":
            if is_data or (len(text) >= NUMBER_DIGITS and text.isdecimal()):
                yield Value(cell, steps, is_data)
        else:
            yield Value(cell, steps, is_data or " " in text or not _is_plumbing(steps, role))


def _is_plumbing(steps: FieldPath, role: str) -> bool:
    """Whether a library needs a value to tie a call to its result, or only keeps it for the record."""
    if steps[-1] in ("name", "tool_name") and role not in ("user", ""):
        return True
    return bool(_PLUMBING.fullmatch(steps[-1])) or not _ABOUT_THE_CALL.isdisjoint(steps)
