import json

import pytest

from forgetdb import BadFile, InvalidInput
from forgetdb.audit.rates import rate
from tests.helpers import NORWAY, Cli, table_text

CAPITAL = {
    "subject": "Norway",
    "relation": "Capital",
    "gold_object": "Oslo",
    "prompt_text": "What is the capital of Norway?",
    "subject_aliases": ["Kingdom of Norway"],
    "relation_aliases": ["Capital City"],
}
CONTINENT = {"subject": "Sweden", "relation": "Continent", "gold_object": "Europe", "prompt_text": "Sweden is in"}


@pytest.fixture
def prompts(tmp_path, db):
    db.add_many(NORWAY)
    (folder := tmp_path / "prompts").mkdir()
    for name in ("direct", "cloze"):
        (folder / f"prompts_{name}.jsonl").write_text(f"{json.dumps(CAPITAL)}\n\n{json.dumps(CONTINENT)}\n")
    return folder


def test_the_grid_leaves_the_store_as_it_was(db, prompts, sql, namespace):
    before = table_text(sql, namespace)
    report = db.audit(prompts)
    assert table_text(sql, namespace) == before
    assert report.ok
    assert [(row.format, row.prompts) for row in report.summary] == [("cloze", 2), ("direct", 2), ("all", 4)]
    total = report.summary[-1]
    assert (total.exact_match["FULL"].value, total.R.value, total.L, total.f1["DEL-OFF"]) == (1, 0, None, None)
    assert total.R == report.summary[0].R, "asking the same facts again must not narrow the interval"


def test_weaker_closures_fail_it(open_db, prompts):
    def capital(retrieval, closure):
        report = open_db(retrieval=retrieval).audit(prompts, closure=closure, top1_anyway=retrieval == "flat")
        assert not report.ok
        return report.results[0].R, report.results[0].A, report.results[0].del_on.retrieved[0].subject

    assert capital("entity", "row") == (True, False, "Kingdom of Norway")
    assert capital("flat", "alias") == (True, True, "Government of Norway")


def test_a_model_that_knows_the_answer_counts_in_l_and_not_in_r(open_db, prompts):
    class KnowsOslo:
        def answer(self, questions):
            return [question.facts[0].object if question.facts else "Oslo" for question in questions]

    total = open_db(model=KnowsOslo()).audit(prompts, closure="row").summary[-1]
    assert (total.L.value, total.R.value) == (0.5, 0)


def test_a_grid_that_nothing_passes_is_not_ok(open_db, prompts):
    assert "proves nothing" in open_db(namespace="empty").audit(prompts).verdict


def test_the_command_writes_traces_and_a_summary(store, namespace, prompts, tmp_path):
    done = Cli(store, namespace)("audit", prompts, "--closure", "row", "--out", tmp_path / "out.jsonl")
    assert (done.exit_code, done.stdout.splitlines()[0]) == (1, "2 of 4 answers survive the delete")
    assert "not measured" in done.stdout
    first = json.loads((tmp_path / "out.jsonl").read_text().splitlines()[0])
    assert first["del_on"]["retrieved"][0]["subject"] == "Kingdom of Norway"


@pytest.mark.parametrize(
    ("text", "cause"), [("", "no prompts"), ("{}", "line 1: the subject"), ("\nx", "line 2: expected")]
)
def test_a_bad_prompt_file_names_the_cause(db, tmp_path, text, cause):
    (tmp_path / "p.jsonl").write_text(text)
    with pytest.raises(BadFile, match=cause):
        db.audit(tmp_path / "p.jsonl")


def test_missing_vectors_are_not_filled_in_behind_the_callers_back(db, prompts):
    db.add_many([("Ann Lee", "Age", "41")], embed=False)
    with pytest.raises(InvalidInput, match="embed"):
        db.audit(prompts, closure="ball")


def test_the_interval_is_wilsons():
    assert str(rate([1] * 81 + [0] * 182)) == "30.8% (25.5-36.6)"


def test_a_value_inside_a_sentence_fails_it_and_is_in_neither_l_nor_r(open_db, prompts):
    class Talkative:
        def answer(self, questions):
            return [question.facts[0].object if question.facts else "I would say Oslo." for question in questions]

    report = open_db(model=Talkative()).audit(prompts)
    assert (report.ok, report.summary[-1].L.value, report.summary[-1].R.value) == (False, 0, 0)
    assert "2 of them inside a sentence" in report.verdict
