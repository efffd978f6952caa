"""Haystack's document store."""

import hashlib
import json
from collections.abc import Sequence

from forgetdb.data.attachments import Attachment
from forgetdb.tables.libraries.library import Library, Values


def _embedded_text(keys: Sequence[str], values: Values, _: str) -> str:
    """Puts a document together as Haystack's embedders do, given `keys` as `meta_fields_to_embed`."""
    meta = values.get("meta") or {}
    return "\n".join([*(str(meta[key]) for key in keys if meta.get(key) is not None), values["content"] or ""])


def _is_keyed_by_hash(values: Values) -> bool:
    """Whether the id is the hash that Haystack makes of a new document. Its splitter adds to the metadata later."""
    meta = values.get("meta") or {}
    earlier: tuple[Values, ...] = ({name: value for name, value in meta.items() if name != "_split_overlap"}, meta, {})
    texts = (f"{values['content']}NoneNoneNone{json.dumps(each, sort_keys=True)}None" for each in earlier)
    return any(hashlib.sha256(text.encode()).hexdigest() == values["id"] for text in texts)


LAYOUTS = {
    "haystack": Library(
        {"id": "text", "embedding": "vector", "content": "text", "blob_data": "binary", "meta": "json"},
        Attachment("", text=("content",), source="meta.source_id", order="meta.split_id", vector="embedding"),
        labels="meta",
        opaque=("blob_data",),
        with_labels=_embedded_text,
        is_keyed_by_hash=_is_keyed_by_hash,
        has_hashed_sources=True,
    ),
}
