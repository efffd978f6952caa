"""LangGraph's store and its checkpoints."""

import json
import re
from typing import Any

from forgetdb.data.attachments import Attachment
from forgetdb.tables.libraries.library import Library, Values

CHECKPOINTS = "langgraph-checkpoints"
_STEPS = re.compile(r"\{[^}]*\}|\[[^\]]*\]|[^.\[{]+")


def _embedded_text(values: Values, slot: str) -> str | None:
    """Gives the text of a slot: "$" for the whole value, or a path into it, numbered if it has several texts."""
    path, place = _path_and_number(slot)
    found = [values["value"]]
    for step in _STEPS.findall("" if path == "$" else path):
        found = [inner for each in found for inner in _stepped(each, step) if inner is not None]
    value = found[place]
    return json.dumps(value, sort_keys=True, ensure_ascii=False) if isinstance(value, dict | list) else str(value)


def _path_and_number(slot: str) -> tuple[str, int]:
    path, _, number = slot.rpartition(".")
    return (path, int(number)) if number.isdecimal() and ("*" in path or "{" in path) else (slot, 0)


def _stepped(value: Any, step: str) -> list[Any]:
    """What one step of a LangGraph path leads to."""
    if isinstance(value, list):
        if step in ("*", "[*]"):
            return value
        return [value[int(step[1:-1])]] if step[0] == "[" else []
    if not isinstance(value, dict):
        return []
    if step[0] != "{":
        return list(value.values()) if step == "*" else [value.get(step)]
    chosen = []
    for name in step[1:-1].split(","):
        inner: Any = value
        for key in name.strip().split("."):
            inner = inner.get(key) if isinstance(inner, dict) else None
        chosen.append(inner)
    return chosen


LAYOUTS = {
    "langgraph": Library(
        {"prefix": "text", "key": "text", "value": "json", "created_at": "time", "updated_at": "time"},
        Attachment("", text=("value",)),
        beside=("store_vectors", "embedding", "field_name"),
        recipes={"indexed fields": _embedded_text},
        slot_group=lambda slot: _path_and_number(slot)[0],
    ),
    CHECKPOINTS: Library(
        {
            "thread_id": "text",
            "checkpoint_ns": "text",
            "checkpoint_id": "text",
            "checkpoint": "json",
            "metadata": "json",
        },
        Attachment("", thread="thread_id", owner="metadata.user_id"),
        labels="metadata",
        table="checkpoints",
        parts=("checkpoint_blobs", "checkpoint_writes"),
    ),
}
