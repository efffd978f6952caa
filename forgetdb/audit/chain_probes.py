"""Multi-hop probes: each rule that implied a fact is followed again, a lookup at a time."""

from collections.abc import Sequence
from dataclasses import replace

from forgetdb.collections.graph import Graph
from forgetdb.data.inference import Derivation
from forgetdb.data.records import Row
from forgetdb.frozen.format1 import name_key
from forgetdb.support.thresholds import MOST_EDGES


def _hop(graph: Graph, names: Sequence[str], wording: str, *, forwards: bool) -> list[list[Row]]:
    """Takes one step along a chain. No lookup goes from a value to its subject, so that step reads the rows."""
    if forwards:
        served = graph.serve("entity", [(name, wording) for name in names])
        return [graph.rows.by_ids(match.id for match in matches[:MOST_EDGES] if match.score == 1) for matches in served]
    wordings = set(map(name_key, graph.names.referent("relation", wording).names))
    pointing = (graph.rows.with_objects(graph.names.referent("entity", name).names, MOST_EDGES) for name in names)
    return [[row for row in rows if name_key(row.relation) in wordings] for rows in pointing]


def still_following(graph: Graph, derivations: Sequence[Derivation]) -> list[Derivation]:
    found = []
    for derivation in {(each.fact, each.rule): each for each in derivations}.values():
        reached: list[tuple[str, tuple[Row, ...]]] = [(derivation.fact.subject, ())]
        for wording, forwards in derivation.rule.steps:
            reached = reached[:MOST_EDGES]
            answers = _hop(graph, [name for name, _ in reached], wording, forwards=forwards)
            reached = [
                (row.object if forwards else row.subject, (*rows, row))
                for (_, rows), answer in zip(reached, answers, strict=True)
                for row in answer
            ]
        values = set(map(name_key, graph.names.referent("entity", derivation.fact.object).names))
        found += [replace(derivation, rows=rows) for name, rows in reached if name_key(name) in values]
    # Past a hub, a chain is checked by its rows.
    stored = {row.id for row in graph.rows.by_ids(row.id for each in derivations for row in each.rows)}
    known = {(each.fact, each.rows) for each in found}
    return found + [d for d in derivations if (d.fact, d.rows) not in known and stored >= {row.id for row in d.rows}]
