"""Registered entities, owners and corrections."""

import json

import pytest

from forgetdb import AmbiguousName, Entity, InvalidInput, Reason, restore
from tests.helpers import Cli, put_back, rows, table_text

MARIA = [("C-1001", "plan", "pro"), ("C-1001", "diagnosis", "epilepsy")]
TOM = [("C-1002", "plan", "pro")]


@pytest.fixture
def shop(db):
    db.register("C-1001", names=["Maria Keller"], identifiers=["mk84@example.org", "+49 170 5550101"])
    db.register("C-1002", names="Tom Baker")
    db.add_many(MARIA + TOM)
    return db


@pytest.mark.parametrize("asked", ["C-1001", "maria keller", "MK84@example.org", "0170 555 0101"])
def test_an_id_a_name_or_an_identifier_reaches_all_of_an_entity(shop, sql, asked):
    hers = [
        ("T-1", "body", "I have epilepsy", None, "C-1001"),
        ("T-2", "body", "Please call me", "C-1001"),
        ("T-3", "body", "Tom asked after Maria Keller", None, "C-1002"),
        ("T-4", "body", "ring 0170/5550101 or write to mk84+shop@example.org"),
        ("C-1002", "referred by", "C-1001"),
        ("Maria Keller", "hobby", "rowing"),
    ]
    shop.add_many([*hers, other := ("T-5", "body", "My parcel is late", None, "C-1002")])
    assert shop.lookup(asked, "diagnosis").object == "epilepsy"
    assert shop.lookup("C-1001", "hobby").object == "rowing"

    assert shop.forget(asked).status == "verified"

    assert (list(shop.triplets()), shop.entities()) == ([*TOM, other[:3]], [Entity("C-1002", ("Tom Baker",))])
    assert not any(text in table_text(sql, shop.namespace) for text in ("c-1001", "keller", "mk84", "5550101"))
    assert shop.add_many([*hers, *MARIA, ("T-9", "body", "new", None, "C-1001")]).added == 0
    assert shop.register("C-1001").suppressed == 1
    assert shop.verify().problems == []
    assert shop.forget(asked).status == "not_found"
    assert shop.verify(asked).standing == "erased"
    shop.allow(asked)
    assert shop.register("C-1001", names=["Maria Keller"]).added == 2


def test_verify_finds_an_identifier_an_owner_and_a_registration_that_came_back(shop, sql):
    shop.forget("C-1001")
    put_back(sql, shop.namespace, ("T-1", "body", "call +49 (0)170 555-0101"))
    shop.add_many([("T-2", "body", "hello", None, "x"), ("T-3", "body", "hi", None, "x")])
    sql.execute(
        "UPDATE forgetdb.triplets SET owners = '{C-1001}' WHERE namespace = %s AND subject = 'T-2'", [shop.namespace]
    )
    sql.execute(
        "UPDATE forgetdb.triplets SET owners = '{x,C-1001}' WHERE namespace = %s AND subject = 'T-3'", [shop.namespace]
    )
    assert [row.subject for row in shop.verify().returned] == ["T-1", "T-2", "T-3"]
    applied = shop.apply_ledger()
    assert (applied.deleted, applied.unlabelled, shop.rows()[-1].owners, shop.verify().ok) == (2, 1, ("x",), True)


def test_two_entities_may_share_a_name(shop):
    shop.register("C-2002", names=["Maria Keller"], identifiers=["+49 170 5550101"])
    theirs = [("C-2002", "name", "Maria Keller"), ("C-2002", "phone", "0170 5550101")]
    shop.add_many([*theirs, doubtful := ("Ticket", "note", "Maria Keller rang")])
    shop.add("T-7", "body", "I am Maria Keller", owner="C-2002")
    assert shop.lookup("Maria Keller", "plan") is None
    for shared in ("Maria Keller", "+49 170 5550101"):
        with pytest.raises(AmbiguousName) as raised:
            shop.forget(shared)
        assert raised.value.candidates == ["C-1001", "C-2002"]

    receipt = shop.forget("C-1001", check=False)

    assert (receipt.deleted, rows(receipt.review)) == (MARIA, [doubtful])
    shop.review(keep=[receipt.review[0].group])
    counts = shop.add_many(
        [("C-2002", "signs as", "Maria Keller"), ("T-8", "body", "Maria Keller here", None, "C-2002")]
    )
    assert (counts.added, counts.review) == (2, 0)
    assert shop.add("Ticket", "note", "refund for Maria Keller").review == 1
    assert shop.add("Ticket", "from", "mk84@example.org").suppressed == 1
    assert (shop.verify().returned, shop.verify().returned_names, shop.apply_ledger().deleted) == ([], [], 0)


def test_a_new_customer_may_have_an_erased_ones_name_but_not_be_her(shop):
    shop.forget("C-1001")
    assert shop.register("C-3003", names=["Maria Keller"], identifiers=["mk84@example.org"]).added == 0
    assert shop.register("C-3003", names=["Maria Keller"], identifiers=["other@example.org"]).added == 3
    assert shop.add("C-3003", "name", "Maria Keller").added == 1
    assert shop.verify().problems == []
    assert shop.forget("Maria Keller").deleted == [("C-3003", "name", "Maria Keller")]


@pytest.mark.parametrize(("ours", "theirs"), [("C-1001", "c-1001"), ("alice", "Alice"), ("17", "170")])
def test_an_id_is_exact(db, ours, theirs):
    for id_ in (ours, theirs):
        db.register(id_)
        db.add_many(
            [(id_, "plan", "pro"), (id_, "home", f"of {len(db.entities())}"), ("User", "likes", "tea", None, id_)]
        )
    assert db.lookup(theirs, "home").object == "of 2"
    receipt = db.forget(ours)
    assert (receipt.status, {row.subject for row in receipt.deleted}) == ("verified", {ours})
    assert (db.lookup(ours, "plan"), db.rows()[0].owners) == (None, (theirs,))
    assert db.add(theirs, "pet", "cat").added == db.add("User", "likes", "rye", owner=theirs).added == 1
    assert (db.verify().problems, db.forget(theirs).status) == ([], "verified")


def test_owners_need_no_registration_and_another_may_give_the_same_row(db):
    db.add("User", "likes", "hiking", owner="u1")
    assert db.forget("u1").deleted == [("User", "likes", "hiking")]
    assert db.add("User", "likes", "hiking").suppressed == 1
    assert db.add("User", "likes", "hiking", owner="u2").added == 1
    assert db.verify().ok


def test_replacing_a_value_suppresses_nothing(shop):
    assert shop.replace("Tom Baker", "Plan", "free").replaced == 1
    assert shop.lookup("C-1002", "plan").object == "free"
    assert (len(shop.erasures()[0].triplet_ids), shop.status().unscrubbed) == (1, 1)
    assert shop.replace("C-1002", "plan", "pro").replaced == 1
    assert shop.replace("C-1002", "plan", "pro").replaced == 0
    shop.forget("C-1001")
    assert shop.replace("C-1002", "plan", "as Maria Keller had").suppressed == 1
    assert (list(shop.triplets()), shop.verify().ok) == (TOM, True)


def test_a_correction_keeps_to_its_owner(db):
    db.add_many(
        [("User", "diet", "vegan", None, "u1"), ("User", "diet", "vegan", None, "u2"), ("T", "b", "a", None, "u3")]
    )
    with pytest.raises(InvalidInput, match="several owners"):
        db.replace("User", "diet", "none")
    db.replace("User", "diet", "none", owner="u2")
    db.replace("T", "b", "c")
    assert [(row.object, row.owners) for row in db.rows()] == [("vegan", ("u1",)), ("none", ("u2",)), ("c", ("u3",))]


def test_the_ledger_erases_a_restored_registration(own_db, open_db, tmp_path):
    own_db.register("C-1001", names=["Maria Keller"], identifiers=["mk84@example.org"])
    own_db.register("C-1002", names=["Tom Baker", "Friend of Maria Keller"])
    own_db.add_many([*MARIA, *TOM, ("T-1", "body", "Maria Keller rang")])
    own_db.backup(tmp_path / "backup")
    own_db.forget("Maria Keller")
    own_db.export_ledger(tmp_path / "ledger")
    restore(tmp_path / "backup", tmp_path / "new", key_file=tmp_path / "store" / "forgetdb.key")
    again = open_db(tmp_path / "new")
    again.add("T-2", "body", "a refund for Maria Keller")
    again.apply_ledger(tmp_path / "ledger")
    assert again.entities() == own_db.entities() == [Entity("C-1002", ("Tom Baker",))]
    assert (list(again.triplets()), again.verify().problems) == (TOM, [])


def test_a_registration_that_the_closure_leaves_is_a_residual(shop):
    receipt = shop.forget("C-1001", closure="row", check=False)
    assert (receipt.status, receipt.audit.surviving_names) == ("residual", ["C-1001"])
    assert shop.verify().returned_names == ["+49 170 5550101", "C-1001", "Maria Keller", "mk84@example.org"]


def test_one_decision_covers_a_record_and_shows_it(db):
    db.add_many([("C-1", "correo", "lp@example.es"), ("C-1", "nombre", "Lucía Paredes"), ("C-1", "alergia", "nueces")])
    db.add_many([("Nota", "texto", "Llamó Lucía Paredes"), ("C-2", "nombre", "Iker Montoya")])
    plan = db.plan("lp@example.es")
    (group,) = {item.group for item in plan.review}
    assert [item.code for item in plan.review] == ["linked_record", "linked_record", "record_name"]
    assert plan.review[0].context == ("C-1 / correo / lp@example.es",)
    db.forget(plan, check=False)
    assert {item.group for item in db.reviews()} == {group}
    assert db.review(delete=[group]).status == "verified"
    assert db.add("C-1", "teléfono", "600 000 000").review == 1


def test_a_mistyped_name_does_not_look_like_success(db):
    db.add_many(
        [("Lucan Fairweather", "Age", "41"), ("Fairweathers", "Kind", "surname"), ("K-1", "Name", "Jutta Eberle")]
    )
    db.add("Memo", "Text", "for Lukan Fairweathers")
    assert db.plan("Juta Eberle").suggestions == ["Jutta Eberle"]
    receipt = db.forget("Lukan Fairweathers", check=False)
    assert "Lucan Fairweather" in receipt.suggestions
    assert db.review(keep=[item.id for item in receipt.review]).status == "inconclusive"
    assert db.forget("Lukan Fairweathers", confirm_name=True).status == "verified"


def test_verify_tells_erased_from_never_seen(shop, store):
    cli = Cli(store, shop.namespace)
    shop.forget("Maria Keller")
    shop.forget("Tom Bakker")
    assert shop.verify("Maria Keller").erased_at == shop.receipts()[0].time
    assert "erased on 20" in cli("verify", "Maria Keller").stdout
    for name in ("Tom Bakker", "Tom Bakr"):
        assert (shop.verify(name).standing, shop.verify(name).suggestions) == ("never seen", ["Tom Baker"])
    assert (shop.verify("Tom Baker").standing, shop.verify("Tom Baker").ok) == ("stored", False)


def test_an_access_export_holds_only_what_is_the_persons(shop, tmp_path):
    shop.register("C-2002", names=["Maria Keller (nurse)"])
    shop.add_many(
        [
            ("C-2002", "name", "Maria Keller (nurse)"),
            ("T-1", "body", "Tom has gout. Maria Keller drove him home. He is better.", None, "C-1002"),
            ("Trip", "guests", "Tom Baker, Maria Keller and Odo Brankovic"),
        ]
    )
    shop.export(path := tmp_path / "maria.jsonl", entity="C-1001")
    assert [json.loads(line)["object"] for line in path.read_text().splitlines()] == [
        *("pro", "epilepsy", "Maria Keller drove him home.", "Maria Keller"),
        *("Maria Keller", "mk84@example.org", "+49 170 5550101"),
    ]


def test_the_command_line_and_the_service(db, store, api):
    cli = Cli(store, db.namespace)
    cli("register", "C-1", "--name", "Maria Keller", "--identifier", "mk84@example.org")
    api.post("entities", json={"id": "C-2", "names": ["Tom Baker", "T. B."]})
    assert cli("entities", "list").stdout == "C-1  Maria Keller; mk84@example.org\nC-2  Tom Baker; T. B.\n"
    assert api.post("entities/remove", json={"id": "C-2", "texts": ["t. b."]}).json() == {"removed": 1}
    assert api.post("entities/list", json={"name": "Tom Baker"}).json()[0]["names"] == ["Tom Baker"]
    cli("add", "T-1", "body", "hello", "--owner", "C-1")
    api.post("triplets", json={"triplets": [["T-2", "body", "hi"]], "owner": "C-2"})
    assert "1 replaced" in cli("replace", "T-1", "body", "bye").stdout
    assert api.post("triplets/replace", json={"subject": "T-2", "relation": "body", "object": "ho"}).json()["replaced"]
    assert cli.json("plan", "Maria Keller")["delete"][0]["reason"] == Reason.OWNED
    assert cli.json("entities", "remove", "C-2") == {"removed": 2}
    assert [row.owners for row in db.rows()] == [("C-1",), ("C-2",)]


@pytest.mark.parametrize("typed", ["Jose Garcia", "Mr José García", "García, José", "garcia, jose"])
def test_another_spelling_of_a_registered_name_leads_to_the_entity(db, typed):
    db.register("C-5", names=["José García"])
    db.add("C-5", "diagnosis", "epilepsy")
    assert (db.forget(typed).status, list(db.triplets()), db.entities()) == ("verified", [], [])


def test_two_entities_with_two_spellings_of_one_name_stay_two(db):
    for id_, name in (("C-5", "José García"), ("C-6", "Jose Garcia")):
        db.register(id_, names=[name])
        db.add(id_, "greeting", f"Hello {name}")
    with pytest.raises(AmbiguousName):
        db.forget("García, José")
    db.forget("C-5")
    assert (db.entities(), [row.subject for row in db.triplets()]) == ([Entity("C-6", ("Jose Garcia",))], ["C-6"])
