"""Finds how an application made its vectors, by making some of them again."""

import json
from collections.abc import Callable, Container, Sequence
from functools import cache

import numpy as np

from forgetdb.data.records import Vectors
from forgetdb.models import Embedder
from forgetdb.models.table_embedders import vectors_from
from forgetdb.postgres.attached.table_rows import StoredRow
from forgetdb.postgres.attached.table_vectors import Slots
from forgetdb.support.errors import ModelError
from forgetdb.support.thresholds import SAME_EMBEDDER
from forgetdb.tables.attached.fields import WITH_LABELS, Fields

_ROWS_READ, _COMPARED, _MOST_LABELS = 50, 5, 20
_EXACT = 0.999


def cosine(one: Vectors, other: Vectors) -> float:
    lengths = float(np.linalg.norm(one) * np.linalg.norm(other))
    return float(np.dot(one, other)) / lengths if lengths and len(one) == len(other) else 0.0


def size_of(embedder: Embedder, table: str) -> int:
    return int(vectors_from(embedder, ["forgetdb"], table).shape[1])


def has_size(stored: Vectors, size: int) -> bool:
    """Whether a vector has this size. Some applications pad one with zeros to the size of its column."""
    return len(stored) >= size and not stored[size:].any()


def recipe_for(fields: Fields, embedder: Embedder, without: Container[str] = ()) -> str | None:
    """Finds how the vectors were made, or None if there are none. The rows with the keys `without` are not sent."""
    if not fields.vectors:
        return None
    size = size_of(embedder, fields.label)
    sampled = fields.vectors.sample(_ROWS_READ, size) or fields.vectors.sample(_ROWS_READ)
    rows = {row.key: row for row in sampled if row.key not in without}
    found = [(rows[key], slots) for key, slots in fields.vectors.of(rows).items()]
    stored = [(row, slots) for row, slots in found if all(has_size(vector, size) for vector in slots.values())]
    if found and not stored:
        wanted = len(next(iter(found[0][1].values())))
        advice = f"; if the application asks for that many, give dimensions={wanted} (--dimensions)" * (wanted < size)
        raise ModelError(f"the embedder gives {size} numbers, and the vectors of {fields.label} have {wanted}{advice}")
    fit = cache(lambda recipe: _fit(fields, embedder, stored, recipe))
    best = next((recipe for recipe in fields.recipes if fit(recipe) > _EXACT), None) or max(fields.recipes, key=fit)
    if fields.library.with_labels and fit(best) <= _EXACT:
        best = max(best, _with_labels(fields, [row for row, _ in stored], fit), key=fit)
    if fit(best) == -np.inf:
        return None
    if fit(best) < SAME_EMBEDDER:
        raise ModelError(
            f"the embedder does not reproduce the vectors of {fields.label}: the cosine is {fit(best):.2f} at best; "
            "give the model and the text fields that the application embeds"
        )
    return best


def _fit(fields: Fields, embedder: Embedder, stored: Sequence[tuple[StoredRow, Slots]], recipe: str) -> float:
    """The median cosine, since an application may have changed a text and left its vector."""
    texts = ((fields.embedded_text(row.document, slot, recipe), slots) for row, slots in stored for slot in slots)
    if not (pairs := [(text, slots) for text, slots in texts if text][:_COMPARED]):
        return -np.inf
    made = vectors_from(embedder, [text for text, _ in pairs], fields.label)
    nearest = (
        max(cosine(new, old[: len(new)]) for old in slots.values()) for new, (_, slots) in zip(made, pairs, strict=True)
    )
    return float(np.median(list(nearest)))


def _with_labels(fields: Fields, rows: Sequence[StoredRow], fit: Callable[[str], float]) -> str:
    """Adds one key of the metadata after another, each in its best place, for as long as the fit improves."""

    def named(keys: list[str]) -> str:
        return WITH_LABELS + json.dumps(keys)

    labels = (json.loads(row.document).get(fields.library.labels) or {} for row in rows[:_COMPARED])
    offered = list(dict.fromkeys(key for each in labels for key in each))[:_MOST_LABELS]
    keys: list[str] = []
    while fit(named(keys)) <= _EXACT:
        longer = ([*keys[:n], key, *keys[n:]] for key in offered if key not in keys for n in range(len(keys) + 1))
        if (best := max([keys, *longer], key=lambda each: fit(named(each)))) is keys:
            break
        keys = best
    return named(keys)
