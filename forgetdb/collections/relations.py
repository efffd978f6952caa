"""Which of an entity's facts answers a relation that it does not have in those words."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from heapq import nlargest
from itertools import product

from forgetdb.collections.graph import Graph
from forgetdb.data.records import Match, Referent, Row
from forgetdb.frozen.format1 import name_key, value_keys
from forgetdb.support.thresholds import (
    CLEAR_LEAD,
    DIFFERING_SHARE,
    FAINT_RELATION,
    FEWEST_EXAMPLES,
    HOLDERS_COMPARED,
    NEAR_RELATION,
)
from forgetdb.text.wordings import contrast

_WORDINGS_COMPARED = 16


def nearest_relation(
    graph: Graph, rows: Sequence[Row], relation: str, referents: dict[str, Referent], threshold: float | None
) -> list[Match]:
    if not rows:
        return []
    asked = referents[relation].names
    own = {wording: name_key(referents[wording].names[0]) for wording in {relation, *(r.relation for r in rows)}}
    if named := [row for row in rows if own[row.relation] == own[relation]]:
        return [Match.of(row, 1.0) for row in named]
    if not (stored := _with_fitting_values(graph, asked, rows)):
        return []
    nearness = graph.relation_cosines(asked, [name for wording in stored for name in referents[wording].names])
    scores = {wording: max(nearness[name] for name in referents[wording].names) for wording in stored}
    ranked = [
        wording
        for wording in nlargest(_WORDINGS_COMPARED, stored, scores.__getitem__)
        if not contrast(relation, wording)
    ]
    if threshold is None:
        stands_out = len(ranked) > 2 and scores[ranked[0]] - scores[ranked[1]] >= CLEAR_LEAD
        threshold = FAINT_RELATION if stands_out else NEAR_RELATION
    near = [wording for wording in ranked if scores[wording] >= threshold]
    apart = graph.kept_apart(asked, near)
    best = next((wording for wording in near if wording not in apart), None)
    return [Match.of(row, scores[best]) for row in rows if own[row.relation] == own[best]] if best else []


def _with_fitting_values(graph: Graph, asked: Sequence[str], rows: Sequence[Row]) -> list[str]:
    """Keeps the rows whose values are numbers, or words, if other entities answer the relation with those alone."""

    def is_numeric(row: Row) -> bool:
        return any(not key.startswith("text:") for key in value_keys(row.object))

    examples = list(map(is_numeric, graph.rows.with_relations(asked, HOLDERS_COMPARED)))
    kinds = set(examples) if len(examples) >= FEWEST_EXAMPLES else {True, False}
    return list(dict.fromkeys(row.relation for row in rows if len(kinds) > 1 or is_numeric(row) in kinds))


def kept_apart(graph: Graph, asked: Sequence[str], wordings: Sequence[str]) -> set[str]:
    """The wordings that entities have beside the asked one, with other values.

    Embeddings put "Capital" near "Largest City"; a few countries where they differ show them to be two.
    """
    values: dict[str, set[str]] = defaultdict(set)
    for row in graph.rows.with_relations(asked, HOLDERS_COMPARED):
        values[row.subject].add(name_key(row.object))
    pairs = list(product(values, wordings))
    differing = Counter(
        wording
        for (subject, wording), rows in zip(pairs, graph.rows.stating(pairs), strict=True)
        if rows and not values[subject] & {name_key(row.object) for row in rows}
    )
    return {wording for wording, count in differing.items() if count >= max(2, DIFFERING_SHARE * len(values))}
