"""Quick slices of the benchmarks, as regression gates."""

from collections import Counter

import pytest

from benchmarks import nine_databases, passages, people, real_names
from benchmarks.common import Remembering, audit_databases
from forgetdb import Triplet
from forgetdb.planning.fact_rule import FactRule

EMBEDDER = Remembering()


def test_the_default_forget_on_the_nine_databases(store, data):
    total = Counter()
    for files in audit_databases(data).values():
        for whole_entity, every in ((False, 53), (True, 41)):
            total += sum(nine_databases.run(store, EMBEDDER, *files, whole_entity=whole_entity, every=every), Counter())
    assert total["forgets"] > 40
    assert (total["residual"], total["still answered"], total["strangers lost"]) == (0, 0, 0)


def test_the_gate_fails_when_the_closure_is_weakened(tmp_path, open_db, data, monkeypatch):
    monkeypatch.setattr(FactRule, "_decoy", lambda *_: None)
    open_db(tmp_path)
    first = next(nine_databases.run(tmp_path, EMBEDDER, *audit_databases(data)["countries/noise"], whole_entity=False))
    assert first["residual"] == 1
    assert nine_databases.is_strangers(Triplet("Sweden", "Continent", "Europe"), ["Norway"], set())


@pytest.mark.parametrize("name", ["countries/alias", "politicians/alias"])
def test_undeclared_twins_are_found(store, data, name):
    score = real_names.twins(store, EMBEDDER, *audit_databases(data)[name])
    assert score["twin deleted or in review"] >= 0.95 * score["names"]
    assert score["strangers lost"] == 0


def test_wikipedia_loads_and_forgets_with_no_silent_survivor(db, data):
    counts = db.load(data / "lmlm" / "wikipedia-annotated.json", embed=False)
    assert (counts.added, counts.duplicate) == (7120, 16)
    assert db.lookup("Ralph Earl", "Occupation").object == "painter"
    total = real_names.wikipedia(db, 15, seed=3, show=False)
    assert (total["silent survivors"], total["deleted without the name"], total["residual"]) == (0, 0, 0)


def test_people_in_documents_are_forgotten_with_few_questions(db, data):
    total = people.measure(db, people.documents(data / "people" / "redocred.jsonl")[:25], every=2)
    assert total["forgets"] > 15
    assert (total["wrongly verified"], total["others' rows deleted"], total["residual"]) == (0, 0, 0)
    assert total["needs_review"] < total["forgets"] / 3


def test_people_are_cut_from_text(db, data):
    docs = people.documents(data / "people" / "gum.jsonl")[:10]
    totals, decisions = passages.measure(passages.store(db, docs), docs, audited=False)
    ours, chunks = totals["forgetdb"], totals["Every chunk with the full name"]
    assert ours["own_cut"] > 0.7 * ours["own"] > 100
    assert ours["missed"] < 0.08 * ours["own"] < chunks["missed"]
    assert ours["rightly"] > 0.95 * ours["cut"]
    assert max(decisions) <= 2
