"""From alias declarations to pointers: which names are one entity's, and which are ambiguous."""

from collections import defaultdict
from collections.abc import Sequence

from forgetdb.data.records import Alias, Referent
from forgetdb.frozen.format1 import name_key


def pointers(declarations: Sequence[Alias]) -> dict[str, Referent]:
    """Works out where each declared name points. Only a referent's own name, the first, is filled in.

    A name that has been given aliases is an own name, and declaring it an alias merges two referents. Any
    other name that two referents claim is ambiguous, and joins neither.
    """
    import networkx as nx  # slow to import, and no lookup needs it

    spelling: dict[str, str] = {}
    for declaration in declarations:
        for name in declaration[:2]:
            spelling.setdefault(name_key(name), name)
    edges = [(name_key(name), name_key(alias)) for name, alias, _ in declarations]
    seniority = {name: rank for rank, name in enumerate(dict.fromkeys(name for name, _ in edges))}

    merges: nx.Graph[str] = nx.Graph()
    merges.add_nodes_from(seniority)
    merges.add_edges_from(edge for edge in edges if edge[1] in seniority)
    owner: dict[str, str] = {}
    for group in nx.connected_components(merges):
        owner |= dict.fromkeys(group, min(group, key=seniority.__getitem__))

    claimants: dict[str, set[str]] = defaultdict(set)
    for name, alias in edges:
        claimants[name].add(spelling[owner[name]])
        claimants[alias].add(spelling[owner[name]])
    return {
        spelling[name]: Referent(tuple(owners))
        if len(owners) == 1
        else Referent((spelling[name],), tuple(sorted(owners)))
        for name, owners in claimants.items()
    }
