"""LlamaIndex's vector store, document store and chat store."""

import json
import re

from forgetdb.data.attachments import Attachment
from forgetdb.tables.libraries.library import Erased, Library, Values


def _embedded_text(values: Values, _: str) -> str:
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


def _follow(row: Values, erased: Erased) -> Values | None:
    """Takes out the hashes of what has changed. One that differs, unlike none, has the next sync replace the nodes."""
    value, gone = row["value"], {id_ for id_, change in erased.rows.items() if not change.new_id}
    if "doc_hash" in value and row["key"] in gone:
        return None
    if "doc_hash" in value and (row["key"] in erased.rows or row["key"] in erased.sources):
        return row | {"value": value | {"doc_hash": f"erased-{row['id']}"}}
    if not gone.isdisjoint(value.get("node_ids", ())):
        left = [id_ for id_ in value["node_ids"] if id_ not in gone]
        return row | {"value": value | {"node_ids": left}} if left else None
    return row


LAYOUTS = {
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
        recipes={"metadata and text": _embedded_text},
        is_link=lambda path: path[1:3] == ("_node_content", "relationships") and path[-1] == "hash",
        id_column="node_id",
    ),
    "llamaindex-documents": Library(
        {"id": "integer", "key": "text", "namespace": "text", "value": "json"},
        Attachment(
            "",
            text=("value.__data__.text",),
            source="value.__data__.relationships.1.node_id",
            order="value.__data__.start_char_idx",
        ),
        fits=lambda relation: relation.name.startswith("data_"),
        labels="value.__data__.metadata",
        is_link=lambda path: path[1:3] == ("__data__", "relationships") and path[-1] == "hash",
        id_column="key",
        follows=("llamaindex", "llamaindex-documents"),
        follow=_follow,
    ),
    "llamaindex-chat": Library(
        {"id": "integer", "key": "text", "value": "json"},
        Attachment("", thread="key"),
        fits=lambda relation: relation.columns["value"].base in ("json[]", "jsonb[]"),
    ),
}
