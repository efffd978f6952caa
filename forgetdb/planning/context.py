"""What a reviewer is shown beside a doubtful row."""

from collections import defaultdict

from forgetdb.collections.graph import Graph
from forgetdb.data.records import Row, only_triplets
from forgetdb.frozen.format1 import source_term
from forgetdb.identity.sources import sources_of
from forgetdb.planning.rulings import Rulings, removed
from forgetdb.text.inputs import MAX_NAME

_ROWS_SHOWN = 3
_ROWS_READ = 12
_MOST_SOURCES = 50


def with_context(graph: Graph, rulings: Rulings) -> Rulings:
    """Shows other rows of a doubt's subject, or else of its source. Those about to be deleted come first."""
    doubtful = only_triplets(record for record, ruling in rulings.items() if ruling.decision == "review")
    if not doubtful:
        return rulings
    sources = list(dict.fromkeys(source for row in doubtful for source in sources_of(row)))[:_MOST_SOURCES]
    going = only_triplets(removed(rulings))
    near = graph.rows.with_subjects({row.subject for row in doubtful}, _ROWS_READ)
    near += graph.rows.with_terms([[source_term(source)] for source in sources], _ROWS_READ)
    beside: dict[tuple[str, str], list[str]] = defaultdict(list)
    shown_anyway = set(doubtful)
    for row in dict.fromkeys((*going, *near)):
        for key in (("subject", row.subject), *(("source", source) for source in sources_of(row))):
            if row not in shown_anyway and len(beside[key]) < _ROWS_SHOWN:
                beside[key].append(" / ".join(text[:MAX_NAME] for text in row.triplet))

    def context(row: Row) -> tuple[str, ...]:
        of_source = (line for source in sources_of(row) for line in beside["source", source])
        return tuple(dict.fromkeys((*beside["subject", row.subject], *of_source)))[:_ROWS_SHOWN]

    return rulings | {row: rulings[row]._replace(context=context(row)) for row in doubtful}
