"""What is particular to each library's table. The layouts are those of the versions in docs/attached-tables.md."""

import hashlib
import json
import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import Any

from forgetdb.data.attachments import Attachment
from forgetdb.datamap.rows import FieldPath
from forgetdb.postgres.attached.catalog import Relation

Values = dict[str, Any]
"""A row's columns."""
_STEPS = re.compile(r"\{[^}]*\}|\[[^\]]*\]|[^.\[{]+")


@dataclass(frozen=True, slots=True)
class Library:
    columns: dict[str, str]
    """The names and kinds by which its table is known."""
    mapping: Attachment
    labels: str = ""
    """The JSON column in which applications put a row's owner and source."""
    derived: tuple[FieldPath, ...] = ()
    """Other forms of the text, which are made again from what remains."""
    opaque: tuple[str, ...] = ()
    """Columns that the text may be a reading of, and that cannot be cut."""
    beside: tuple[str, str, str] | None = None
    """The table that holds its vectors, their column, and the column that tells one row's apart."""
    recipes: dict[str, Callable[[Values, str], str | None]] = field(default_factory=dict)
    with_labels: Callable[[Sequence[str], Values, str], str] | None = None
    """A recipe that takes some keys of `labels` too. Calibration finds which."""
    slot_group: Callable[[str], str] = lambda slot: slot
    """The same for vectors that are told apart only by an order that the table does not keep."""
    is_link: Callable[[FieldPath], bool] = lambda _: False
    """Whether a cell is the hash of another chunk's text, or of the whole document's."""
    is_keyed_by_hash: Callable[[Values], bool] = lambda _: False


def _llamaindex_text(values: Values, _: str) -> str:
    node = json.loads(values["metadata_"]["_node_content"])
    between = node.get("metadata_separator", node.get("metadata_seperator", "\n"))
    pairs = (
        _filled(node["metadata_template"], key=key, value=value)
        for key, value in node["metadata"].items()
        if key not in node["excluded_embed_metadata_keys"]
    )
    described, text = between.join(pairs).strip(), str(values["text"])
    return _filled(node["text_template"], metadata_str=described, content=text).strip() if described else text


def _filled(template: str, **values: object) -> str:
    """Fills in a template. str.format would follow attributes that a stored template names."""
    return re.sub(r"\{(\w+)\}", lambda found: str(values[found[1]]), template)


def _langgraph_text(values: Values, slot: str) -> str | None:
    """Gives the text of a slot: "$" for the whole value, or a path into it, numbered if it has several texts."""
    path, place = _langgraph_slot(slot)
    found = [values["value"]]
    for step in _STEPS.findall("" if path == "$" else path):
        found = [inner for each in found for inner in _stepped(each, step) if inner is not None]
    value = found[place]
    return json.dumps(value, sort_keys=True, ensure_ascii=False) if isinstance(value, dict | list) else str(value)


def _langgraph_slot(slot: str) -> tuple[str, int]:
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


def _haystack_text(keys: Sequence[str], values: Values, _: str) -> str:
    """Puts a document together as Haystack's embedders do, given `keys` as `meta_fields_to_embed`."""
    meta = values.get("meta") or {}
    return "\n".join([*(str(meta[key]) for key in keys if meta.get(key) is not None), values["content"] or ""])


def _has_haystack_id(values: Values) -> bool:
    """Whether the id is the hash that Haystack makes of a new document. Its splitter adds to the metadata later."""
    meta = values.get("meta") or {}
    earlier: tuple[Values, ...] = ({name: value for name, value in meta.items() if name != "_split_overlap"}, meta, {})
    texts = (f"{values['content']}NoneNoneNone{json.dumps(each, sort_keys=True)}None" for each in earlier)
    return any(hashlib.sha256(text.encode()).hexdigest() == values["id"] for text in texts)


LIBRARIES = {
    "langchain": Library(
        {"collection_id": "other", "embedding": "vector", "document": "text", "cmetadata": "json"},
        Attachment("", text=("document",), vector="embedding"),
        labels="cmetadata",
    ),
    "langchain-v2": Library(
        {"langchain_id": "", "content": "text", "embedding": "vector"},
        Attachment("", text=("content",), vector="embedding"),
        labels="langchain_metadata",
    ),
    "mem0": Library(
        {"id": "other", "vector": "vector", "payload": "json"},
        Attachment("", text=("payload.data",), owner="payload.user_id", vector="vector"),
        derived=(("payload", "text_lemmatized"),),
    ),
    "llamaindex": Library(
        {"text": "text", "metadata_": "json", "node_id": "text", "embedding": "vector"},
        Attachment(
            "",
            text=("text",),
            source="metadata_.ref_doc_id",
            order="metadata_._node_content.start_char_idx",
            vector="embedding",
        ),
        labels="metadata_",
        recipes={"metadata and text": _llamaindex_text},
        is_link=lambda path: path[1:3] == ("_node_content", "relationships") and path[-1] == "hash",
    ),
    "haystack": Library(
        {"id": "text", "embedding": "vector", "content": "text", "blob_data": "binary", "meta": "json"},
        Attachment("", text=("content",), source="meta.source_id", order="meta.split_id", vector="embedding"),
        labels="meta",
        opaque=("blob_data",),
        with_labels=_haystack_text,
        is_keyed_by_hash=_has_haystack_id,
    ),
    "langgraph": Library(
        {"prefix": "text", "key": "text", "value": "json", "created_at": "time", "updated_at": "time"},
        Attachment("", text=("value",)),
        beside=("store_vectors", "embedding", "field_name"),
        recipes={"indexed fields": _langgraph_text},
        slot_group=lambda slot: _langgraph_slot(slot)[0],
    ),
}
ANY_TABLE = Library({}, Attachment(""))


def layout_of(relation: Relation) -> str:
    columns = relation.columns
    fitting = (
        name
        for name, library in LIBRARIES.items()
        if all(column in columns and kind in ("", columns[column].kind) for column, kind in library.columns.items())
    )
    return next(fitting, "table")
