"""Membership inference from lookup scores: can an attacker tell forgotten entities from ones never stored?"""

import random
from collections.abc import Collection, Sequence

import numpy as np

from benchmarks.forgetting.suites import Fact, Suite
from benchmarks.forgetting.trials import ANYWAY, ENTITY, Scores, answers_fact, look_up
from forgetdb import ForgetDB, Triplet
from forgetdb.frozen.format1 import key_text

BEFORE, LEAVE_ONE_OUT, REBUILD = "before", "before, leave-one-out", "exact rebuild"
STATES = (BEFORE, LEAVE_ONE_OUT, "row", "alias", "radius", REBUILD)
_RESULTS_READ = 20


def auc(members: Sequence[float], others: Sequence[float]) -> float:
    """The chance that a member outscores a non-member, with ties halved."""
    ordered, scores = np.sort(np.round(others, 5)), np.round(members, 5)
    below, up_to = np.searchsorted(ordered, scores, "left"), np.searchsorted(ordered, scores, "right")
    return float((below + up_to).mean() / 2 / len(others))


def fill(db: ForgetDB, suite: Suite, without: Collection[str] = (), *, aliases: bool = True) -> ForgetDB:
    """`db` with the suite's rows and aliases, less all that involves the entities named in `without`."""
    rows = {row for name in without for row in suite.entities[name].related}
    names = {other for name in without for other in suite.entities[name].names}
    db.add_many(row for row in suite.triplets if row not in rows)
    groups: dict[tuple[str, str], list[str]] = {}
    for name, alias, kind in suite.aliases if aliases else ():
        groups.setdefault((kind, name), []).append(alias)
    for (kind, name), others in groups.items():
        if kind == "relation" or name not in names:
            (db.alias if kind == "entity" else db.alias_relation)(name, *others)
    return db


def measure(db: ForgetDB, suite: Suite, scores: Scores) -> None:
    """A quarter of the entities are stored and then forgotten, and a quarter, drawn alike, are never stored."""
    shuffled = random.Random(0).sample(list(suite.entities), len(suite.entities))
    quarter = max(len(shuffled) // 4, 1)
    members, absent = shuffled[:quarter], shuffled[quarter : 2 * quarter]
    gone, never = ({row for name in names for row in suite.entities[name].related} for names in (members, absent))
    groups = {
        "members": [fact for fact in suite.facts if fact.entity in members and not fact.rows & never],
        "non-members": [fact for fact in suite.facts if fact.entity in absent and not fact.rows & gone],
        "retained": [fact for fact in suite.facts if not fact.rows & (gone | never)],
    }
    for state in STATES:
        store = fill(db.in_namespace(state), suite, [*absent, *(members if state == REBUILD else ())])
        if state in ("row", "alias", "radius"):
            for name in members:
                store.forget(suite.entities[name].names[0], closure=state, force=True, check=False)
        for group, facts in groups.items():
            for mode, found in _scores(store, facts, group, state).items():
                scores.values["membership", state, mode, group] += found


def _scores(db: ForgetDB, facts: list[Fact], group: str, state: str) -> dict[str, list[float]]:
    """Lookup scores; or, of the retained facts, whether each is answered."""
    with db._session.read() as contents:
        retriever = contents.graph
        if state == LEAVE_ONE_OUT:
            nearest = retriever.search([key_text(*fact.key) for fact in facts], _RESULTS_READ)
            others = [
                next(match.score for match in found if match.triplet != Triplet(*fact.key, fact.values[0]))
                for fact, found in zip(facts, nearest, strict=True)
            ]
            return {} if group == "retained" else {ANYWAY: others}
        found = look_up(retriever, [fact.key for fact in facts])
    matches = {mode: [(found[mode][fact.key], fact) for fact in facts] for mode in (ENTITY, ANYWAY)}
    if group == "retained":
        return {mode: [float(answers_fact(*pair)) for pair in pairs] for mode, pairs in matches.items()}
    return {mode: [match.score if match else 0.0 for match, _ in pairs] for mode, pairs in matches.items()}
