"""Finds how an application made its vectors, by making some of them again."""

from collections.abc import Container

import numpy as np

from forgetdb.collections.attached.fields import Fields
from forgetdb.errors import ModelError
from forgetdb.models import Embedder
from forgetdb.models.table_embedders import vectors_from
from forgetdb.records import Vectors
from forgetdb.thresholds import SAME_EMBEDDER

_ROWS_READ, _COMPARED = 50, 5


def cosine(one: Vectors, other: Vectors) -> float:
    lengths = float(np.linalg.norm(one) * np.linalg.norm(other))
    return float(np.dot(one, other)) / lengths if lengths and len(one) == len(other) else 0.0


def recipe_for(fields: Fields, embedder: Embedder, without: Container[str] = ()) -> str | None:
    """None if there is no stored vector to compare with. The rows with the keys `without` are not sent."""
    if not fields.vectors:
        return None
    rows = {row.key: row for row in fields.vectors.sample(_ROWS_READ) if row.key not in without}
    stored = [(rows[key], *slot) for key, slots in fields.vectors.of(rows).items() for slot in slots.items()]
    fits: dict[str, float] = {}
    for recipe in fields.recipes:
        texts = ((fields.embedded_text(row.document, slot, recipe), vector) for row, slot, vector in stored)
        if pairs := [(text, vector) for text, vector in texts if text][:_COMPARED]:
            made = vectors_from(embedder, [text for text, _ in pairs], fields.label)
            if (given := made.shape[1]) != (wanted := len(pairs[0][1])):
                raise ModelError(f"the embedder gives {given} numbers, and the vectors of {fields.label} have {wanted}")
            # The median, since an application may have changed a text and left its vector.
            fits[recipe] = float(np.median([cosine(new, old) for new, (_, old) in zip(made, pairs, strict=True)]))
            if fits[recipe] > 0.999:
                return recipe
    best = max(fits, key=fits.__getitem__, default=None)
    if best and fits[best] < SAME_EMBEDDER:
        raise ModelError(
            f"the embedder does not reproduce the vectors of {fields.label}: the cosine is {fits[best]:.2f} at best; "
            "give the model and the text fields that the application embeds"
        )
    return best
