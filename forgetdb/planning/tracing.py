"""The part of a fact's plan that looks for chains, and under the `deep` closure breaks them."""

from dataclasses import dataclass, field
from functools import cache

from forgetdb.collections.graph import Graph
from forgetdb.data.inference import Derivation, Rule
from forgetdb.data.reasons import Reason
from forgetdb.data.records import Row, only_triplets
from forgetdb.identity.targets import Target
from forgetdb.planning.chain_breaking import links_to_cut
from forgetdb.planning.derivations import Inference, without
from forgetdb.planning.rulings import Ruling, Rulings, removed
from forgetdb.support.thresholds import MOST_FACTS_TRACED

CHAIN_GROUP = "chain"
ANOTHERS_LINK = Ruling("review", Reason.LINK_OF_ANOTHER, group=CHAIN_GROUP)


@dataclass(slots=True)
class Traced:
    derivations: list[Derivation] = field(default_factory=list)
    """Those that the rule's own deletes would leave."""
    of_links: list[Derivation] = field(default_factory=list)
    """Those of the rows that `deep` takes."""
    rules: list[Rule] = field(default_factory=list)
    was_bounded: bool = False


def trace(graph: Graph, target: Target, rulings: Rulings) -> tuple[Traced, Rulings]:
    """Finds the chains that imply the fact, and the rulings that `deep` adds."""
    request = target.request
    # A fact that was forgotten earlier can be traced, if its value is given.
    asked = [Row(0, request.entity or "", request.relation or "", request.object)] if request.object else []
    stated = list(target.stating) or asked
    if not (facts := stated[:MOST_FACTS_TRACED]):
        return Traced(), {}
    inference = Inference(graph)
    derivations = cache(inference.of)
    going = [*stated, *only_triplets(removed(rulings))]
    gone = {row.id for row in going}
    traced, added = Traced(without([each for fact in facts for each in derivations(fact)], gone)), Rulings()
    if request.closure == "deep":
        own = set(target.facts)
        cut = links_to_cut(
            facts,
            going[: len(facts) + MOST_FACTS_TRACED],
            lambda row: [d.rows for d in derivations(row)],
            own.__contains__,
        )
        added = {
            row: Ruling("delete", Reason.LINK, group=CHAIN_GROUP) if row in own else ANOTHERS_LINK
            for row in cut
            if row.id not in gone
        }
        traced.of_links = without([each for row in cut for each in derivations(row)], gone)
        traced.rules = inference.rules_for(facts[0])
    traced.was_bounded = inference.was_bounded or len(stated) > len(facts)
    return traced, added
