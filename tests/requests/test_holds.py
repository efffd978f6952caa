import json
import time
from datetime import UTC, datetime, timedelta

import pytest

from forgetdb import InvalidInput
from tests.helpers import put_back, table_text

INVOICE, ILLNESS = ("C-1001", "invoice", "INV-7 over 90 euros"), ("C-1001", "diagnosis", "epilepsy")
OTHERS = ("C-1002", "invoice", "INV-8 over 12 euros")


@pytest.fixture
def shop(db):
    db.register("C-1001", names=["Maria Keller"])
    db.add_many([INVOICE, ILLNESS, OTHERS])
    return db


def test_a_held_record_leaves_retrieval_and_is_erased_on_release(shop, sql, tmp_path):
    hold = shop.hold("C-1001", "invoice", reason="tax law", until="2099-01-01")
    plan = shop.plan("Maria Keller")
    assert (hold.records, [i.triplet for i in plan.held], [i.triplet for i in plan.delete]) == (1, [INVOICE], [ILLNESS])
    receipt = shop.forget("Maria Keller", reference="DSR-114")
    assert (receipt.status, receipt.deleted, receipt.held) == ("held", [ILLNESS], [INVOICE])
    assert (list(shop.triplets()), shop.lookup("C-1001", "invoice")) == ([OTHERS], None)
    assert [match.triplet for match in shop.search("C-1001 invoice")] == [OTHERS]

    report = shop.verify()
    assert (report.ok, [i.triplet for i in report.held], [h.reason for h in report.holds]) == (
        True,
        [INVOICE],
        ["tax law"],
    )
    assert (shop.apply_ledger().deleted, shop.release()) == (0, None)
    for options in ({"held": True}, {"entity": "Maria Keller"}):
        shop.export(tmp_path / "out.jsonl", **options)
        assert json.loads((tmp_path / "out.jsonl").read_text())["object"] == INVOICE[2]
    assert shop.export(tmp_path / "out.jsonl").held_left_out == 1

    released = shop.release(hold.id)
    assert (released.status, released.deleted, released.reference) == ("verified", [INVOICE], "DSR-114")
    request = shop.request("DSR-114")
    assert (request.status, request.triplets, request.held) == ("verified", 2, 0)
    assert not any(word in table_text(sql, shop.namespace) for word in ("inv-7", "keller", "c-1001"))
    assert shop.add(*INVOICE).suppressed == 1


def test_a_hold_that_has_ended_fails_verify_until_it_is_acted_on(shop):
    end = datetime.now(UTC) + timedelta(seconds=4)
    shop.plan("C-1001")
    shop.hold(relation="Invoice", reason="audit", until=end)
    assert shop.forget("C-1001").status == "held"
    time.sleep(max((end - datetime.now(UTC)).total_seconds(), 0))
    assert (shop.verify().problems, shop.backlog().overdue) == (["held records whose hold has ended: 1"], 1)
    assert shop.apply_ledger().released == 1
    assert (shop.verify().ok, shop.requests()[0].status) == (True, "verified")


def test_a_record_under_two_holds_waits_for_both(shop):
    holds = [shop.hold("Maria Keller", reason="lawsuit"), shop.hold(relation="invoice", reason="tax law")]
    assert shop.forget("C-1001").deleted == []
    first = shop.release(holds[0])
    assert (first.status, first.deleted) == ("held", [ILLNESS])
    assert (shop.release(holds[1]).status, list(shop.triplets())) == ("verified", [OTHERS])


def test_a_hold_on_a_source_keeps_its_sentences(db, tmp_path):
    db.add_text("Maria Keller owes 90 euros. The roof leaks.", source="ledger 2026")
    db.add_text("Maria Keller has epilepsy.", source="chat")
    hold = db.hold(source="ledger 2026", reason="tax law")
    assert db.forget("Maria Keller").status == "held"
    assert [passage.text for passage in db.passages()] == ["The roof leaks."]
    assert [item.text for item in db.verify().held] == ["Maria Keller owes 90 euros."]
    assert (db.release(hold).status, db.export(tmp_path / "held.csv", held=True).held) == ("verified", 0)


def test_a_restored_invoice_is_set_aside_and_not_deleted(shop, sql):
    shop.hold("C-1001", "invoice", reason="tax law")
    shop.forget("C-1001")
    sql.execute("DELETE FROM forgetdb.held WHERE namespace = %s", [shop.namespace])
    for row in (INVOICE, ILLNESS):
        put_back(sql, shop.namespace, row)
    assert not shop.verify().ok
    applied = shop.apply_ledger()
    assert (applied.deleted, applied.held, [i.triplet for i in shop.verify().held]) == (1, 1, [INVOICE])


def test_a_doubtful_row_that_a_reviewer_erases_is_held_too(db):
    db.add_many([("Maria Keller", "pet", "newt"), ("M. Keller", "invoice", "INV-7")])
    db.hold(relation="invoice", reason="tax law")
    [doubt] = db.forget("Maria Keller", check=False).review
    assert (db.review(delete=[doubt.id]).status, db.requests()[0].held) == ("held", 1)


def test_what_cannot_be_meant_is_refused(shop):
    for options in ({}, {"entity": "C-1001", "until": "2001-01-01"}, {"entity": "C-1001", "until": "soon"}):
        with pytest.raises(InvalidInput):
            shop.hold(reason="tax law", **options)
    with pytest.raises(InvalidInput, match="names who"):
        shop.hold("C-1001", reason="Keller v. us")
    with pytest.raises(InvalidInput, match="no hold"):
        shop.release("0000")
    shop.hold("C-1001", reason="tax law")
    with pytest.raises(InvalidInput, match="hold in force"):
        shop.drop_namespace()


@pytest.mark.parametrize("request_", [{"source": "mail"}, {"entity": "Maria Keller", "review": "delete"}])
def test_a_hold_on_a_person_keeps_what_is_about_them_from_other_forgets(db, request_):
    db.add_text("Tom Brandt rang. He paid Maria Keller a bribe.", source="mail")
    db.hold("Tom Brandt", reason="lawsuit")
    db.add("Maria Keller", "note", "she met Tom Brandt twice", source="mail")
    assert (db.forget(**request_).status, list(db.triplets())) == ("held", [])
    assert {"He paid Maria Keller a bribe.", "she met Tom Brandt twice"} <= {i.fields[-1][1] for i in db.verify().held}


def test_a_row_that_loses_its_held_source_is_kept_as_it_was(db):
    db.add_many([(*INVOICE, "ledger"), (*INVOICE, "crm")])
    hold = db.hold(source="ledger", reason="tax law")
    assert db.forget(source="ledger").status == "held"
    db.forget(source="crm")
    assert (list(db.triplets()), [item.triplet for item in db.verify().held]) == ([], [INVOICE])
    assert db.release(hold).status == "verified"


def test_withdrawing_brings_back_a_held_registration(shop):
    shop.hold("C-1001", reason="lawsuit")
    shop.withdraw(shop.forget("C-1001").id)
    assert (shop.lookup("Maria Keller", "invoice").object, shop.status().held) == (INVOICE[2], 0)
