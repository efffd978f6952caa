"""Chains that later writes have completed, found by the hashes that a `deep` forget kept of its rules."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator

from forgetdb.collections.graph import Graph
from forgetdb.data.records import Record, Row, only_triplets
from forgetdb.frozen.format1 import exact_mark, name_mark, value_keys, value_marks
from forgetdb.frozen.format2 import DOUBTFUL, id_mark, step_mark
from forgetdb.ledger.history import Erasure, History
from forgetdb.planning.paths import Paths, Step


class LaterChains:
    def __init__(self, history: History, graph: Graph) -> None:
        self._hasher, self._paths = history.hasher, Paths(graph)
        self._by_name: dict[str, list[Erasure]] = defaultdict(list)
        self._subjects: dict[Erasure, set[str]] = defaultdict(set)
        for erasure in (erasure for erasure in history.in_force() if erasure.marks.chains):
            for mark in {*erasure.marks.asked, *(p.key for p in erasure.marks.names if not p.traits & DOUBTFUL)}:
                self._by_name[mark].append(erasure)

    def notice(self, records: Iterable[Record]) -> None:
        """Notes the subjects of forgotten facts. The ledger cannot give a name back, but knows it when it sees it."""
        rows = only_triplets(records) if self._by_name else ()
        for text in {text for row in rows for text in (row.subject, row.object)}:
            for mark in (name_mark(self._hasher, text), id_mark(self._hasher, text)):
                for erasure in self._by_name.get(mark, ()):
                    self._subjects[erasure].add(text)

    def _fitting(self, mark: str) -> Callable[[Step], bool]:
        names = self._paths.names
        return lambda step: any(step_mark(self._hasher, name, step[1]) == mark for name in names["relation", step[0]])

    def newest_links(self) -> Iterator[tuple[Row, Erasure]]:
        """Finds the newest row of each chain that no reviewer has been asked about."""
        for erasure, subjects in self._subjects.items():
            starts = set(self._paths.keys("entity", sorted(subjects)))
            for steps in erasure.marks.chains:
                for _, path in self._paths.following(starts, list(map(self._fitting, steps))):
                    keys = {key for name in self._paths.names["entity", path[-1].to] for key in value_keys(name)}
                    marks = {edge.row: exact_mark(self._hasher, edge.row.content) for edge in path}
                    is_asked = any(mark in erasure.kept or erasure.awaits(row.id, mark) for row, mark in marks.items())
                    if value_marks(self._hasher, keys) & erasure.marks.values and not is_asked:
                        yield max(marks, key=lambda row: row.id), erasure
