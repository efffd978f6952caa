"""Tells a table of conversations by its columns and a few of its rows."""

import re
from collections.abc import Sequence

from forgetdb.postgres.attached.catalog import ColumnKind, Relation
from forgetdb.tables.threads.messages import roles_in
from forgetdb.text.wordings import words_of

NOT_IN_THREADS: tuple[ColumnKind, ...] = ("vector", "floats", "binary")
"""A thread's cuts cannot make these again."""
_THREAD = re.compile(r"(?:\w+ )?(?:chat|conv|conversation|dialog|dialogue|session|thread)(?: (?:id|key|uuid))?")
_PLACE = {"idx", "index", "number", "order", "ordinal", "position", "seq", "sequence", "step", "turn"}
_CHANGED = {"deleted", "edited", "expire", "modified", "read", "updated"}
_OF_MESSAGES = {"history", "memory", "message", "turn"}


def thread_column(relation: Relation, documents: Sequence[str]) -> str | None:
    """Finds the column that ties a table's messages together. `documents` are some of its rows, as JSON."""
    columns = relation.of_kind("text", "integer", "other")
    named = next((name for name in columns if _THREAD.fullmatch(" ".join(words_of(name)))), None)
    roles = [roles_in(document) for document in documents]
    if any(any(map(str.isdecimal, at)) for each in roles for at in each):  # a whole chat in a list
        return named or (relation.key[0] if relation.has_key and len(relation.key) == 1 else None)
    # The sessions of a login have a role too, and so it takes both sides to make a conversation.
    has_two_sides = {"user", "assistant"} <= {role for each in roles for role in each.values()}
    last_word = words_of(relation.name)[-1:]
    is_so_called = last_word == ["message"] or ("role" in relation.columns and _OF_MESSAGES.intersection(last_word))
    return named if (has_two_sides or is_so_called) and (named,) != relation.key else None


def order_column(relation: Relation) -> str | None:
    """Finds the column that puts messages in order. With none, a numbered key does, or else the order on disk."""
    places = (name for name in relation.of_kind("integer") if _PLACE.intersection(words_of(name)[-1:]))
    times = (name for name in relation.of_kind("time") if _CHANGED.isdisjoint(words_of(name)))
    return next(places, None) or next(times, None)
