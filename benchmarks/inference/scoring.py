"""Plans each fact's forget in the intact store, and scores it by the world's own rules."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from pathlib import Path

from scipy.optimize import LinearConstraint, milp

from benchmarks.common import Remembering
from benchmarks.forgetting.reporting import Target
from benchmarks.inference.worlds import Rules, World
from forgetdb import ForgetDB, Triplet

Chains = dict[Triplet, list[tuple[Triplet, Triplet]]]


def implied(rows: Iterable[Triplet], rules: Rules) -> Chains:
    """All that two of the rows imply, stored or not."""
    leaving: dict[str, list[tuple[str, str, Triplet]]] = defaultdict(list)
    for row in rows:
        leaving[row.subject].append((row.relation, row.object, row))
        leaving[row.object].append((f"^{row.relation}", row.subject, row))
    found: Chains = defaultdict(list)
    for start, edges in leaving.items():
        for one, middle, first in edges:
            for other, end, second in leaving[middle]:
                for relation in rules.get((one, other), ()) if end != start else ():
                    found[Triplet(start, relation, end)].append((first, second))
    return found


def _proofs(fact: Triplet, gone: set[Triplet], chains: Chains) -> set[frozenset[Triplet]]:
    """The sets of remaining rows that imply it, directly or by way of removed ones."""
    leaves: dict[Triplet, frozenset[Triplet]] = {}

    def of(row: Triplet) -> set[frozenset[Triplet]]:
        usable = (pair for pair in chains.get(row, ()) if all(link in leaves or link not in gone for link in pair))
        return {frozenset().union(*(leaves.get(link, {link}) for link in pair)) for pair in usable}

    while new := {row: min(of(row), key=sorted) for row in gone - leaves.keys() - {fact} if of(row)}:
        leaves |= new
    return of(fact)


def fewest(fact: Triplet, gone: set[Triplet], chains: Chains) -> int:
    """The exact size of the smallest set that leaves no such proof, by integer programming."""
    known: list[frozenset[Triplet]] = []
    chosen: set[Triplet] = set()
    while proofs := _proofs(fact, gone | chosen, chains):
        known += proofs
        rows = sorted(frozenset().union(*known))
        hit = LinearConstraint([[row in proof for row in rows] for proof in known], lb=1)
        taken = milp([1] * len(rows), constraints=hit, integrality=1).x
        chosen = {row for row, share in zip(rows, taken, strict=True) if share > 0.5}
    return len(chosen)


def follows_at_all(fact: Triplet, rows: set[Triplet], rules: Rules) -> bool:
    """In any number of steps, by way of facts that were never stored too."""
    while fact not in rows and (new := implied(rows, rules).keys() - rows):
        rows = rows | new
    return fact in rows


def run(store: Path, world: World, every: int = 1) -> Counter[str]:
    counts, chains = Counter[str](), implied(world.triplets, world.rules)
    with ForgetDB(store, embedder=Remembering()) as db:
        db.add_many(world.triplets)
        for fact in world.triplets[::every]:
            plan = db.plan(*fact)
            gone = {item.triplet for item in plan.delete}
            is_implied = any(gone.isdisjoint(pair) for pair in chains.get(fact, ()))
            kind = "implied" if is_implied else "other"
            counts.update({kind: 1, f"{kind}, reported": bool(plan.derivations)})
            if is_implied:
                deep = db.plan(*fact, closure="deep")
                after = {item.triplet for item in (*deep.delete, *deep.review)}
                counts["left"] += any(after.isdisjoint(pair) for pair in chains[fact])
                counts["deeper"] += follows_at_all(fact, set(world.triplets) - after, world.rules)
                counts["removed"] += sum(item.group == "chain" for item in (*deep.delete, *deep.review))
                counts["fewest"] += fewest(fact, gone, chains)
                counts["strangers"] += sum(
                    row.subject != fact.subject for row in {i.triplet for i in deep.delete} - gone
                )
    return counts


def targets(name: str, counts: Counter[str]) -> Iterator[Target]:
    def share(part: str, whole: str) -> str:
        return f"{counts[part]:,} of {counts[whole]:,}, {counts[part] / counts[whole]:.1%}"

    implied_, ratio = counts["implied"], counts["removed"] / counts["fewest"]
    measured = {
        "95% of implied facts reported": (
            share("implied, reported", "implied"),
            counts["implied, reported"] >= 0.95 * implied_,
        ),
        "at most 5% of the others": (
            share("other, reported", "other"),
            counts["other, reported"] <= 0.05 * counts["other"],
        ),
        "none follows in two hops after deep": (share("left", "implied"), not counts["left"]),
        "deep removes at most 1.5 times the fewest": (
            f"{counts['removed']:,} rows for {counts['fewest']:,}, {ratio:.2f}",
            ratio <= 1.5,
        ),
        "deep deletes no other entity's row unasked": (str(counts["strangers"]), not counts["strangers"]),
    }
    yield from (Target(f"Inference, {name}: {goal}", *outcome) for goal, outcome in measured.items())
    yield Target(f"Inference, {name}: still follows in more hops", share("deeper", "implied"), met=True, gating=False)
