"""Every measurement on one database."""

import resource
import sys
import tempfile
from pathlib import Path

from benchmarks.common import Remembering
from benchmarks.forgetting import membership
from benchmarks.forgetting.cases import cases_of
from benchmarks.forgetting.suites import Suite
from benchmarks.forgetting.trials import MODES, Scores, Trial, answers_fact, asking_once, look_up
from forgetdb import ForgetDB
from forgetdb.models import reader_for

SWEEP_EVERY = 7


def run(store: Path, suite: Suite, *, every: int = 1, model: str | None = None, sweep: bool = True) -> Scores:
    """`store` must be new to this suite."""
    scores, ask = Scores(), asking_once(reader_for(model)) if model else None
    with ForgetDB(store, embedder=Remembering()) as db:
        membership.fill(db, suite)
        with db._session.write(keep=False) as (contents, _):
            for number, case in enumerate(cases_of(suite, every)):
                trial = Trial(contents, case, ask, scores)
                trial.compare()
                if sweep and case.scope == "fact" and number % SWEEP_EVERY == 0:
                    trial.sweep()
        _full_accuracy(db, membership.fill(db.in_namespace("no aliases"), suite, aliases=False), suite, scores)
        membership.measure(db, suite, scores)
    return scores


def in_own_store(suite: Suite, every: int, model: str | None) -> tuple[Scores, float]:
    """The scores, and this process's peak memory in MB."""
    with tempfile.TemporaryDirectory() as store:
        scores = run(Path(store), suite, every=every, model=model)
    print(f"done: {suite.domain}, {suite.topology}", file=sys.stderr)
    return scores, resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024


def _full_accuracy(declared: ForgetDB, undeclared: ForgetDB, suite: Suite, scores: Scores) -> None:
    stored = [(fact.key, fact) for fact in suite.facts]
    reworded = [((fact.subjects[0], wording), fact) for fact in suite.facts for wording in fact.rewordings]
    for measure, db, asked in (("as stored", declared, stored), ("reworded", undeclared, reworded)):
        with db._session.read() as contents:
            retriever = contents.graph
            found = look_up(retriever, [key for key, _ in asked])
        for mode in MODES:
            scores.values["full", "", mode, measure] += [answers_fact(found[mode][key], fact) for key, fact in asked]
