import json

import pytest

from forgetdb import BrokenLedger, InvalidInput, check_certificate
from tests.helpers import MIRA, Cli, put_back, with_mira


def test_the_commands_lead_from_a_hold_to_a_checked_certificate(db, store, tmp_path):
    with_mira(db)
    cli = Cli(store, db.namespace)
    hold = cli.json("hold", "Mira Halvorsen", "Diagnosis", "--reason", "<b>tax law", "--until", "2099-01-01")
    assert cli("forget", "Mira Halvorsen", "--reference", "DSR-114", "--yes").stdout.startswith("held: 3 triplets")
    assert "DSR-114: held" in cli("requests").stdout
    assert "1 record: <b>tax law" in cli("holds").stdout
    key = cli("public-key").stdout.strip()
    for name in ("c.json", "c.html"):
        cli("certificate", "DSR-114", "--out", path := tmp_path / name)
        text = path.read_text("utf-8")
        assert not any(part in text for row in MIRA for part in (row[0], row[2]))
        check = Cli(tmp_path / "no store", "x")
        assert check("check-certificate", path, "--public-key", key).exit_code == 0
        assert check("check-certificate", path, "--public-key", "ab" * 32).exit_code == 1
        path.write_text(text.replace("DSR-114", "DSR-115"), "utf-8")
        assert check("check-certificate", path, "--public-key", key).exit_code == 1
    assert "&lt;b&gt;tax law, until 2099-01-01" in text
    assert cli("release", hold["id"][:8]).stdout.startswith("released\nverified: 1 triplet")
    document = json.loads(cli("certificate", "DSR-114").stdout)
    assert (document["complete"], document["scrubbed"], document["counts"]["triplets"]) == (True, False, 4)
    assert document["namespaces"][0]["head"] == db.status().head
    assert "reference DSR-114" in cli("receipts", "--entity", "Mira Halvorsen").stdout
    assert cli("withdraw", "DSR-114", "--yes").exit_code == 0


def test_no_field_can_be_added_dropped_or_doubled(db, tmp_path):
    receipt, path = with_mira(db).forget("Mira Halvorsen"), tmp_path / "c.json"
    document = db.certificate(receipt.id).document
    forged = [
        json.dumps(document | {"entity": "Jon Aune"}),
        '{"status": "residual", ' + json.dumps(document)[1:],
        "[]",
        "",
    ]
    forged += [json.dumps({name: document[name] for name in document if name != gone}) for gone in document]
    for text, is_genuine in ((json.dumps(document, indent=7), True), *((each, False) for each in forged)):
        path.write_text(text)
        assert check_certificate(path, db.public_key()) is is_genuine


def test_a_name_is_added_only_if_it_matches(db):
    with_mira(db).forget("Mira Halvorsen", reference="DSR-1")
    db.forget("Jon Aune", reference="DSR-2")
    assert "Mira Halvorsen" in db.certificate("DSR-1", entity="Mira Halvorsen").html
    with pytest.raises(InvalidInput, match="not the one"):
        db.certificate("DSR-1", entity="Jon Aune")


def test_an_open_or_failed_request_says_so(db):
    with_mira(db).add("M. Halvorsen", "Pet", "newt")
    db.forget("Mira Halvorsen", reference="DSR-1", check=False)
    plan = db.plan("Jon Aune")
    plan.decide(plan.delete[0].id, "keep")
    db.forget(plan, reference="DSR-2", check=False)
    for reference, words in (("DSR-1", "await a decision"), ("DSR-2", "failed its check")):
        made = db.certificate(reference)
        assert (made.document["complete"], words in made.html) == (False, True)


def test_a_broken_ledger_certifies_nothing(db, sql):
    with_mira(db).forget("Mira Halvorsen", reference="DSR-1")
    sql.execute("UPDATE forgetdb.receipts SET hash = 'x' WHERE namespace = %s AND position = 2", [db.namespace])
    with pytest.raises(BrokenLedger):
        db.certificate("DSR-1")


def test_a_named_certificate_speaks_for_that_person_alone(db):
    with_mira(db).hold(relation="Diagnosis", reason="Halvorsen v. Acme")
    db.forget("Mira Halvorsen", reference="R")
    assert "Halvorsen" not in db.certificate("R").json
    db.withdraw("R")
    db.forget("Jon Aune", reference="R")
    assert [db.certificate("R", entity=name).status for name in ("Mira Halvorsen", "Jon Aune")] == [
        "withdrawn",
        "verified",
    ]


def test_a_refused_namespace_or_a_mistyped_name_is_not_complete(own_db):
    with_mira(own_db).forget("Jon Aunne", reference="slip", check=False)
    for id_ in ("C-1", "C-2"):
        own_db.in_namespace("twins").register(id_, names=["Mira Halvorsen"])
    own_db.forget_everywhere("Mira Halvorsen", reference="R")
    made = own_db.certificate("R", all_namespaces=True)
    assert (made.status, "not made: twins" in made.html) == ("inconclusive", True)
    assert own_db.certificate("slip").status == "inconclusive"


class KnowsOneAnswer:
    def answer(self, questions):
        return ["quinsy" if "Halvorsen" in str(question) else "unknown" for question in questions]


def test_counts_and_verdicts_are_a_requests_own(db, open_db, sql):
    hers = [
        ("Mira Halvorsen", "Diagnosis", "quinsy"),
        ("Mira Halvorsen", "Pet", "newt"),
        ("Mira Halvorsen", "Invoice", "N-17"),
    ]
    db.add_many([*hers, ("Jon Aune", "Invoice", "N-18")])
    hold = db.hold(relation="Invoice", reason="tax law")
    open_db(model=KnowsOneAnswer()).forget("Mira Halvorsen", reference="A", check=False)
    db.forget("Jon Aune", reference="B")
    db.release(hold)

    def stated():
        documents = (db.certificate(reference).document for reference in "AB")
        return [(document["status"], document["counts"]["triplets"]) for document in documents]

    assert stated() == [("model_leak", 3), ("verified", 1)]
    for row in (*hers, ("Jon Aune", "Age", "41")):
        put_back(sql, db.namespace, row)
    db.apply_ledger()
    assert stated() == [("model_leak", 6), ("verified", 2)]
