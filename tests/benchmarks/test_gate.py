"""A quick slice of `make bench`, as the regression gate."""

import shutil

from benchmarks.common import audit_databases
from benchmarks.forgetting import generating, membership, paper, running
from benchmarks.forgetting.cases import HELD_OUT
from benchmarks.forgetting.reporting import Results
from benchmarks.forgetting.trials import ANYWAY, ENTITY, FILTER, SEARCH
from benchmarks.inference import scoring, worlds
from forgetdb.audit.probes import formats, prompt
from forgetdb.data.reasons import Reason
from forgetdb.planning import closures, derivations
from forgetdb.planning.fact_rule import FactRule
from forgetdb.reports.pages import save

SLICE = {"base": "companies", "alias": "people", "noise": "countries", "collision": "people"}


def results(folder, topologies, **options):
    suites = {topology: generating.generate(SLICE[topology], topology, 6, seed=1) for topology in topologies}
    return Results({name: running.run(folder / name, suite, every=4, **options) for name, suite in suites.items()})


def missed(found):
    return [target.name for target in found.targets() if target.gating and not target.met]


def test_the_defaults_meet_their_targets_and_the_baselines_do_not(tmp_path):
    found = results(tmp_path, SLICE)
    assert missed(found) == []
    assert found.total("row", ENTITY, "any name") > 0
    assert found.total("alias", SEARCH, "held-out") > 0
    assert found.total("ball", SEARCH, "strangers lost") > 0
    assert (found.total(FILTER, ENTITY, "residual"), found.total(FILTER, SEARCH, "paired")) == (0, 0)
    assert found.total(FILTER, ENTITY, "any name") > 0
    assert found.auc("row", ENTITY) > found.auc(membership.REBUILD, ENTITY)
    save(found.page("a slice"), tmp_path / "page.html")
    assert "<svg" in (tmp_path / "page.html").read_text()


def test_the_gate_fails_when_the_closure_is_weakened(tmp_path, monkeypatch):
    monkeypatch.setattr(FactRule, "_decoy", lambda *_: None)
    assert "No row of the target left unreported" in missed(results(tmp_path, ["noise"], sweep=False))


def test_the_gate_fails_when_the_closure_takes_too_much(tmp_path, monkeypatch):
    monkeypatch.setattr(closures, "_swept", lambda _, __, nearby: ((row, Reason.BALL) for row in nearby))
    assert "No other entity's row lost" in missed(results(tmp_path, ["collision"], sweep=False))


def test_the_generator_is_seeded_and_its_formats_are_held_out():
    assert generating.generate_all(4, 1) == generating.generate_all(4, 1) != generating.generate_all(4, 2)
    assert not set(HELD_OUT) & {prompt(name, "{subject}", "{relation}") for name in formats()}
    assert membership.auc([1, 0.5], [0.5, 0]) == 0.875


def test_the_papers_databases_run_in_upstreams_layout(tmp_path, data):
    shutil.copytree(data / "lmlm-audit" / "released", tmp_path / "data" / "released_database")
    shutil.copytree(data / "lmlm-audit" / "countries", tmp_path / "data" / "custom_databases" / "countries")
    assert len(audit_databases(tmp_path)) == 5
    suite = next(suite for suite in paper.read_all(tmp_path) if suite.topology == "noise")
    scores = running.run(tmp_path / "store", suite, every=9, sweep=False).values
    assert any(scores["fact", "alias", ANYWAY, "residual"])
    assert not any(scores["fact", "radius", ENTITY, "residual"])


def test_the_inference_topology_meets_its_targets_and_fails_without_its_rules(tmp_path, monkeypatch):
    def missed_in(folder, every):
        counts = scoring.run(tmp_path / folder, worlds.firms(8, seed=1), every)
        return [target.name for target in scoring.targets("generated", counts) if not target.met]

    assert missed_in("whole", 6) == []
    monkeypatch.setattr(derivations, "CONFIDENT", 1.01)
    assert len(missed_in("weakened", 20)) == 2
