"""mem0's memories, and the entities that it finds in them."""

from dataclasses import replace

from forgetdb.data.attachments import Attachment
from forgetdb.tables.libraries.library import Erased, Library, Values


def _follow(entity: Values, erased: Erased) -> Values | None:
    """An entity lasts as long as some memory has it, as when mem0 itself deletes one."""
    payload = entity["payload"]
    name, linked = str(payload.get("data")).casefold(), payload.get("linked_memory_ids") or []
    left = [id_ for id_ in linked if id_ not in erased.rows or name in erased.rows[id_].text.casefold()]
    if left == linked:
        return entity
    return entity | {"payload": payload | {"linked_memory_ids": left}} if left else None


_MEMORIES = Library(
    {"id": "other", "vector": "vector", "payload": "json"},
    Attachment("", text=("payload.data",), owner="payload.user_id", vector="vector"),
    derived=(("payload", "text_lemmatized"),),
    id_column="id",
)
LAYOUTS = {
    "mem0-entities": replace(
        _MEMORIES, fits=lambda relation: relation.name.endswith("_entities"), follows=("mem0",), follow=_follow
    ),
    "mem0": _MEMORIES,
}
