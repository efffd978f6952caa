"""How near a relation is to a forgotten one, as far as the hashes tell."""

import math
from typing import NamedTuple

from forgetdb.collections.graph import Graph
from forgetdb.frozen.format1 import Hasher, answer_words, name_mark, wording_mark
from forgetdb.frozen.format2 import PREPOSITIONS, SKETCH_BITS, Shape, shape_of, sketch_of
from forgetdb.ledger.history import Erasure
from forgetdb.planning.fact_rule import Closeness
from forgetdb.planning.marks import Marks
from forgetdb.support.thresholds import NEAR_RELATION
from forgetdb.text.wordings import contrast, shapes_contrast

# Four standard errors of the angle that two sketches give.
_ANGLE_ERROR = 4 * math.pi / (2 * math.sqrt(SKETCH_BITS))


class Bounds(NamedTuple):
    least: Closeness
    likely: Closeness
    most: Closeness


def bounds_on(relation: str, erasure: Erasure, hasher: Hasher, graph: Graph) -> Bounds:
    marks = erasure.marks
    if name_mark(hasher, relation) in marks.as_worded:
        return Bounds(Closeness(1.0), Closeness(1.0), Closeness(1.0, in_radius=True))
    shape = shape_of(hasher, relation)
    if erasure.version == 1:
        return _from_format_1(relation, shape, marks, hasher)
    if any(shapes_contrast(known, shape) for known in marks.shapes):
        return Bounds(*[Closeness(contrasts=True)] * 3)
    sketch = int(sketch_of(hasher, graph.relation_vectors([relation])[0]), 16)
    angle = math.pi * min((sketch ^ int(known, 16)).bit_count() for known in marks.sketches) / SKETCH_BITS
    return Bounds(
        Closeness(math.cos(min(angle + _ANGLE_ERROR, math.pi))),
        Closeness(math.cos(angle)),
        Closeness(math.cos(max(angle - _ANGLE_ERROR, 0)), in_radius=True),
    )


def _from_format_1(relation: str, shape: Shape, marks: Marks, hasher: Hasher) -> Bounds:
    """Bounds the closeness by the wording's sides and whole hashes, which are all that format 1 kept."""
    head = answer_words(relation)[:-1] if shape.link and not shape.tail else []
    other_links = (" ".join([*head, link]) for link in PREPOSITIONS if head)
    forgotten = [wording for wording in other_links if name_mark(hasher, wording) in marks.as_worded]
    if marks.opposites.intersection(shape.sides) or any(contrast(wording, relation) for wording in forgotten):
        return Bounds(*[Closeness(contrasts=True)] * 3)
    same_words = wording_mark(hasher, relation) in marks.wordings
    # Its number or its last words may be what tells it from the forgotten relation.
    may_contrast = bool(shape.numbers or shape.tail) and not same_words
    likely = Closeness(1.0 if same_words else NEAR_RELATION)
    return Bounds(likely if same_words else Closeness(contrasts=may_contrast), likely, Closeness(1.0, in_radius=True))
