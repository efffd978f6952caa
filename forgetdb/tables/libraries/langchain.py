"""LangChain's vector stores, record manager, caches and chat histories."""

import hashlib
import json
from functools import partial
from uuid import UUID, uuid5

from forgetdb.data.attachments import Attachment
from forgetdb.tables.libraries.library import Erased, Library, Values

_NAMESPACE = UUID(int=1984)
_ALGORITHMS = ("sha1", "sha256", "sha512", "blake2b")


def _hashed(algorithm: str, text: str) -> str:
    digest = hashlib.new(algorithm, text.encode(), usedforsecurity=False).hexdigest()
    return str(uuid5(_NAMESPACE, digest)) if algorithm == "sha1" else digest


def _is_indexed(key: str, text: str, labels: str, values: Values) -> bool:
    """Whether the id is the hash that `index()` makes of a document."""
    parts = values.get(text) or "", json.dumps(values.get(labels) or {}, sort_keys=True)
    return any(_hashed(name, "".join(_hashed(name, part) for part in parts)) == values.get(key) for name in _ALGORITHMS)


def _follow(record: Values, erased: Erased) -> Values | None:
    """A cut chunk stays on record under its new id, so that the next sync replaces it."""
    if not (change := erased.rows.get(record["key"])):
        return record
    return record | {"key": change.new_id} if change.new_id else None


LAYOUTS = {
    "langchain": Library(
        {"collection_id": "other", "embedding": "vector", "document": "text", "cmetadata": "json"},
        Attachment("", text=("document",), vector="embedding"),
        labels="cmetadata",
        is_keyed_by_hash=partial(_is_indexed, "id", "document", "cmetadata"),
        rekeyed_with="langchain-records",
        id_column="id",
    ),
    "langchain-v2": Library(
        {"langchain_id": "", "content": "text", "embedding": "vector"},
        Attachment("", text=("content",), vector="embedding"),
        labels="langchain_metadata",
        # Its metadata is spread over columns, so the hash cannot be made again. Random ids are of version 4.
        is_keyed_by_hash=lambda values: str(values.get("langchain_id"))[13:15] == "-5",
        rekeyed_with=None,
        id_column="langchain_id",
    ),
    "langchain-records": Library(
        {"uuid": "text", "key": "text", "namespace": "text", "group_id": "text", "updated_at": "other"},
        Attachment("", text=("namespace",)),
        follows=("langchain", "langchain-v2"),
        follow=_follow,
    ),
    "langchain-cache": Library(
        {"prompt": "text", "llm": "text", "idx": "integer", "response": "text"},
        Attachment("", text=("prompt", "response")),
        is_cache=True,
    ),
    "langchain-history": Library(
        {"id": "integer", "session_id": "", "message": "json"}, Attachment("", thread="session_id", order="id")
    ),
}
