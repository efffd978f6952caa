"""The triplets as a graph, read as far as it is walked."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from functools import cache
from typing import NamedTuple

from forgetdb.collections.graph import Graph
from forgetdb.data.records import Kind, Row
from forgetdb.frozen.format1 import name_key
from forgetdb.support.thresholds import MOST_EDGES
from forgetdb.text.inputs import MAX_NAME

Node = str
"""The key of an entity's own name."""
Step = tuple[str, bool]
"""That of a relation's, and whether it is followed from subject to value."""


class Edge(NamedTuple):
    row: Row
    step: Step
    to: Node


Path = tuple[Edge, ...]


def turned(edge: Edge, to: Node) -> Edge:
    return Edge(edge.row, (edge.step[0], not edge.step[1]), to)


class Paths:
    def __init__(self, graph: Graph) -> None:
        self._graph, self._key = graph, cache(name_key)
        self.names: dict[tuple[Kind, str], tuple[str, ...]] = {}
        self._own: dict[tuple[Kind, str], str] = {}
        self._edges: dict[Node, list[Edge]] = {}
        self.hubs: set[Node] = set()
        """Those with more rows than were read."""

    def keys(self, kind: Kind, texts: Sequence[str]) -> list[str]:
        new = {text for text in texts if (kind, text) not in self._own}
        for text, referent in self._graph.names.referents(kind, new).items():
            self._own[kind, text] = key = self._key(referent.names[0])
            self.names[kind, key] = referent.names
        return [self._own[kind, text] for text in texts]

    def ends(self, rows: Sequence[Row]) -> list[tuple[Node, str, Node]]:
        nodes = self.keys("entity", [text for row in rows for text in (row.subject, row.object)])
        return list(zip(nodes[::2], self.keys("relation", [row.relation for row in rows]), nodes[1::2], strict=True))

    def read(self, nodes: Iterable[Node]) -> None:
        if not (new := set(nodes) - self._edges.keys()):
            return
        self._edges |= {node: [] for node in new}
        names = [name for node in new for name in self.names["entity", node] if len(name) <= MAX_NAME]
        for is_forward, search in ((True, self._graph.rows.with_subjects), (False, self._graph.rows.with_objects)):
            rows, found = search(names, MOST_EDGES), defaultdict[Node, list[Edge]](list)
            for row, (subject, relation, value) in zip(rows, self.ends(rows), strict=True):
                here, there = (subject, value) if is_forward else (value, subject)
                found[here].append(Edge(row, (relation, is_forward), there))
            for node in found.keys() & new:
                self._edges[node] += found[node]
            self.hubs.update(node for node, edges in found.items() if len(edges) >= MOST_EDGES)

    def edges(self, node: Node) -> list[Edge]:
        self.read([node])
        return self._edges[node]

    def between(self, start: Node, end: Node) -> tuple[list[Path], bool]:
        """The paths of two rows, and whether those are surely all."""
        self.read([start, end])
        middles = {edge.to for edge in self.edges(start)} - {start, end}
        onward: dict[Node, dict[int, Edge]] = defaultdict(dict)
        for edge in self.edges(end):
            onward[edge.to][edge.row.id] = turned(edge, end)
        if end in self.hubs:  # a country has millions of rows, and each of a person's values few
            self.read(middles)
            for middle in middles:
                onward[middle] |= {edge.row.id: edge for edge in self.edges(middle) if edge.to == end}
        paths: list[Path] = [(a, b) for a in self.edges(start) if a.to in middles for b in onward[a.to].values()]
        return paths, start not in self.hubs and not (end in self.hubs and middles & self.hubs)

    def following(self, starts: Iterable[Node], steps: Sequence[Callable[[Step], bool]]) -> list[tuple[Node, Path]]:
        """Each start with each path that takes such steps, and comes to no entity twice."""
        found: list[tuple[Node, Path]] = [(start, ()) for start in starts]
        for fits in steps:
            self.read(path[-1].to if path else start for start, path in found)
            found = [
                (start, (*path, edge))
                for start, path in found[: MOST_EDGES**2 // 10]
                for edge in self.edges(path[-1].to if path else start)
                if fits(edge.step) and edge.to != start and all(edge.to != earlier.to for earlier in path)
            ]
        return found
