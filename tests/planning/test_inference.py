import pytest

from forgetdb import InvalidInput, Rule, as_json, as_text, load_plan, save_html, save_plan
from forgetdb.planning import paths, tracing
from tests.helpers import Cli, rows, table_text

FAMILIES = [
    ("Reid Perry", "Anna Holm", "Tor Viken"),
    ("Lea Brandt", "Ida Sund", "Per Moen"),
    ("Kai Lund", "Eva Rask", "Ole Dahl"),
]
FAMILIES += [("Nils Berg", "Tone Aas", "Arne Foss")]
FACT, OWN, HERS = (
    ("Reid Perry", "father", "Tor Viken"),
    ("Reid Perry", "mother", "Anna Holm"),
    ("Anna Holm", "husband", "Tor Viken"),
)


@pytest.fixture
def kin(db):
    for child, mother, father in FAMILIES:
        db.add_many([(child, "father", father), (child, "mother", mother), (mother, "husband", father)])
        db.add_many([(name, "nationality", "Norwegian") for name in (child, father)])
    return db


def test_the_default_closure_reports_the_chain_and_deletes_no_more(kin, sql, tmp_path):
    [planned] = kin.plan(*FACT[:2]).derivations
    assert (rows(planned.rows), planned.rule) == ([OWN, HERS], Rule("father", ("mother", "husband")))
    assert (planned.confidence, planned.support) == (1, 3)
    receipt = kin.forget(*FACT[:2], reference="R")
    assert (receipt.status, receipt.deleted, receipt.audit.derivations) == ("verified", [FACT], [planned])
    assert as_text(receipt)[0].endswith("but the fact can still be inferred")
    assert as_json(receipt)["audit"]["derivations"][0]["rule"]["path"] == ["mother", "husband"]
    save_html(receipt, tmp_path / "page.html")
    assert "mother, then husband" in (tmp_path / "page.html").read_text()
    assert "can still be inferred, from 1 chain" in kin.certificate("R").html
    assert not any(word in table_text(sql, kin.namespace, ["receipts"]) for word in ("viken", "husband"))

    assert kin.forget(*FACT, closure="deep", reference="R").deleted == [OWN]
    assert "can still be inferred" not in kin.certificate("R").html


@pytest.mark.parametrize(("from_the_other_end", "is_confident"), [("son", True), ("lodger", False)])
def test_a_missing_row_is_no_counterexample_if_the_other_end_says_the_same(kin, from_the_other_end, is_confident):
    kin.add_many([(father, "son", child) for child, _, father in FAMILIES[1:]])
    kin.add_many([("Jo Vik", "father", "Leif Bakke"), ("Jo Vik", "mother", "Liv Eide")])
    kin.add_many([("Liv Eide", "husband", "Odd Strand"), ("Odd Strand", from_the_other_end, "Jo Vik")])
    assert bool(kin.plan(*FACT[:2]).derivations) is is_confident


def test_deep_takes_the_subjects_own_row_and_keeps_it_out(kin, tmp_path):
    save_plan(kin.plan(*FACT[:2], closure="deep"), tmp_path / "plan.json")
    receipt = kin.forget(load_plan(tmp_path / "plan.json"))
    assert (receipt.status, receipt.deleted, receipt.audit.derivations) == ("verified", [FACT, OWN], [])
    assert (kin.add(*OWN).suppressed, kin.lookup(*HERS[:2]).object, kin.verify().ok) == (1, "Tor Viken", True)


def test_deep_goes_on_to_rows_that_could_be_derived_again(kin):
    kin.add_rule("mother", "sister", "mother")
    kin.add_many([("Reid Perry", "sister", "Siv Perry"), ("Siv Perry", "mother", "Anna Holm")])
    plan = kin.plan(*FACT[:2], closure="deep")
    assert (rows(plan.delete), rows(plan.review)) == ([FACT], [HERS])
    kin.add_rule("husband", "^wife")
    kin.add_many([("Tor Viken", "wife", "Anna Holm")])
    assert rows(kin.plan(*FACT[:2], closure="deep").delete) == [FACT, OWN, ("Reid Perry", "sister", "Siv Perry")]


@pytest.mark.parametrize(("decision", "status"), [("delete", "verified"), ("keep", "residual")])
@pytest.mark.parametrize("at_once", [True, False])
def test_another_entitys_row_goes_to_review_and_keeping_it_fails(db, decision, status, at_once):
    db.add_rule("uncle", "^child", "^child", "son")
    chain = [("Anna Holm", "child", "Reid Perry"), ("Gro Holm", "child", "Anna Holm"), ("Gro Holm", "son", "Jens Holm")]
    db.add_many([("Reid Perry", "uncle", "Jens Holm"), *chain])
    receipt = db.forget("Reid Perry", "uncle", closure="deep", check=False, review=decision if at_once else "report")
    if not at_once:
        assert (receipt.status, len(receipt.deleted), len(receipt.review)) == ("needs_review", 1, 1)
        assert rows(receipt.audit.derivations[0].rows) == chain
        receipt = db.review(**{decision: ["chain"]})
    assert receipt.status == db.requests()[0].status == status


def test_the_audit_catches_a_chain_that_the_plan_left(kin, monkeypatch):
    monkeypatch.setattr(tracing, "links_to_cut", lambda *_: [])
    assert kin.forget(*FACT[:2], closure="deep", check=False).status == "residual"


def test_verify_finds_a_chain_that_a_later_write_completes(kin):
    kin.forget(*FACT[:2], closure="deep")
    kin.add("Reid Perry", "mother", "Liv Strand")
    assert kin.verify().ok
    kin.add(*(link := ("Liv Strand", "husband", "Tor Viken")))
    assert [(item.triplet, item.code) for item in kin.verify().unreviewed] == [(link, "completes_chain")]
    assert kin.apply_ledger().review == 1
    assert (kin.review(delete=["chain"]).deleted, kin.verify().ok) == ([link], True)


def test_aliases_are_followed_and_a_hub_is_bounded(kin, monkeypatch):
    kin.alias("Anna Holm", "Annie H")
    kin.alias_relation("husband", "married to")
    kin.forget(*HERS, closure="row")
    kin.allow("Anna Holm")
    kin.add("Annie H", "married to", "Tor Viken")
    assert len(kin.plan(*FACT).derivations) == 1
    monkeypatch.setattr(paths, "MOST_EDGES", 3)
    assert any("cut short" in note for note in kin.forget(*FACT).audit.notes)


def test_rules_are_declared_and_taken_back(db, store):
    cli = Cli(store, db.namespace)
    assert cli("rules", "add", "father", "mother", "^wife").stdout == "father = mother, then ^wife\n"
    assert db.rules() == [Rule("father", ("mother", "^wife"))]
    assert [cli("rules", "remove", "Father", "mother", "^wife").exit_code for _ in range(2)] == [0, 2]
    for path in ((), ("^",), "abcd"):
        with pytest.raises(InvalidInput):
            db.add_rule("father", *path)
