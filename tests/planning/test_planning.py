import pytest

from forgetdb import AmbiguousName, InvalidInput, LargeErasure, Reason, StalePlan
from tests.helpers import BYSTANDERS, MIRA, NORWAY, rows, with_mira, with_norway


@pytest.mark.parametrize(("closure", "deleted"), [("row", 1), ("alias", 2), ("radius", 3), ("wide", 3)])
def test_each_closure_reaches_further(db, closure, deleted):
    assert rows(with_norway(db).plan("Norway", "Capital", closure=closure).delete) == NORWAY[:deleted]


def test_only_wide_and_ball_take_other_entities_rows(db):
    with_norway(db)
    taken = {
        closure: rows(db.plan("Norway", "Continent", closure=closure).delete) for closure in ("radius", "wide", "ball")
    }
    assert taken["radius"] == [NORWAY[3]]
    assert taken["wide"] == [NORWAY[3], NORWAY[5]]
    assert set(taken["ball"]) > set(taken["wide"])


def test_a_plan_gives_reasons_and_changes_nothing(db):
    plan = with_norway(db).plan("Norway", "Capital")
    assert [item.reason for item in plan.delete] == [Reason.THE_FACT, Reason.THE_FACT, Reason.DECOY]
    kept = {item.triplet: item.reason for item in plan.kept}
    assert kept[NORWAY[3]] is Reason.OTHER_FACT
    assert kept[NORWAY[4]] is Reason.OTHER_ENTITY
    assert list(db.triplets()) == NORWAY
    assert db.receipts() == []


def test_any_of_its_names_forgets_an_entity(db):
    assert with_mira(db).forget("dj_northlight").deleted == MIRA
    assert db.aliases() == []


def test_an_ambiguous_name_lists_its_candidates(db):
    db.alias("Ada Okonjo", "Dr Okonjo")
    db.alias("Ben Okonjo", "Dr Okonjo")
    with pytest.raises(AmbiguousName) as raised:
        db.forget("Dr Okonjo")
    assert raised.value.candidates == ["Ada Okonjo", "Ben Okonjo"]
    assert db.receipts() == []


def test_not_found_suggests_close_names(db):
    receipt = with_mira(db).forget("Mira Halversen")
    assert (receipt.status, receipt.deleted, receipt.suggestions) == ("not_found", [], ["Mira Halvorsen"])
    assert list(db.triplets()) == MIRA + BYSTANDERS


def test_a_twin_needs_both_the_values_and_a_fitting_name(db):
    values = ["3 May 1961", "Vistula Optics", "Gdynia"]
    for name, relations in {"Karol Wielgosz": "ABC", "K. Wielgosz": "DEF"}.items():
        db.add_many((name, relation, value) for relation, value in zip(relations, values, strict=True))
    db.add_many([("Blue Heron", "G", values[0]), ("Blue Heron", "H", values[1]), ("Karl Wielgus", "A", "1 May 1990")])
    plan = db.plan("Karol Wielgosz")
    assert {item.subject for item in plan.delete} == {"Karol Wielgosz", "K. Wielgosz"}
    assert {(item.subject, item.reason) for item in plan.review} == {("Blue Heron", Reason.SUSPECTED_TWIN)}
    suggested = db.suggest_aliases()
    assert (suggested[0].name, suggested[0].twin, suggested[0].certain) == ("Karol Wielgosz", "K. Wielgosz", True)
    assert "shared values: 3" in suggested[0].evidence
    assert "Karl Wielgus" not in {name for twin in suggested for name in (twin.name, twin.twin)}


def test_an_edited_plan_is_applied(db):
    db.add_many(
        [("Mexico", "Currency", "peso"), ("Gulf of Mexico", "Depth", "4 km"), ("Mexico City", "Altitude", "2 km")]
    )
    plan = db.plan("Mexico")
    plan.kept.append(plan.delete.pop())
    plan.decide(plan.review[0].id, "delete")
    assert db.forget(plan).status == "verified"
    assert list(db.triplets()) == [("Gulf of Mexico", "Depth", "4 km")]
    assert db.verify().ok


def test_keeping_the_entitys_own_fact_is_not_verified(db):
    plan = with_mira(db).plan("Mira Halvorsen")
    del plan.delete[0]
    assert db.forget(plan, check=False).status == "residual"
    assert MIRA[0] in db.triplets()
    assert not db.verify().ok


def test_a_plan_goes_stale_only_when_its_own_rows_change(db, open_db):
    plan = with_mira(db).plan("Mira Halvorsen")
    with pytest.raises(StalePlan):
        with_mira(open_db(namespace=f"{db.namespace} 2")).forget(plan)
    db.add("Mira Halvorsen", "Age", "40")
    with pytest.raises(StalePlan):
        db.forget(plan)
    plan = db.plan("Mira Halvorsen")
    db.add("Jon Aune", "Age", "50")
    assert len(db.forget(plan).deleted) == 5


def test_a_plan_cannot_smuggle_in_other_rows(db):
    plan = with_mira(db).plan("Mira Halvorsen")
    plan.delete.append(db.plan("Jon Aune").delete[0].__class__(10**9, "a", "b", "c"))
    with pytest.raises(InvalidInput, match="not among its own"):
        db.forget(plan)


def test_a_large_share_needs_force(db):
    db.add_many([(f"Town {number}", "Country", "Ruritania") for number in range(120)] + BYSTANDERS, embed=False)
    with pytest.raises(LargeErasure, match="120 of the namespace's 122"):
        db.forget("Ruritania")
    assert db.status().triplets == 122
    assert len(db.forget("Ruritania", force=True).deleted) == 120


def test_a_source_takes_only_what_no_other_source_gave(db):
    db.add_many([*MIRA[:2], BYSTANDERS[0]], source="a.csv")
    db.add(*MIRA[1], source="b.csv")
    db.add_many(BYSTANDERS)
    assert db.forget(source="a.csv").deleted == [MIRA[0]]
    assert list(db.triplets()) == [MIRA[1], *BYSTANDERS]
    assert db.plan(source="a.csv").is_empty
    assert db.verify().ok


def test_a_source_label_that_names_the_entity_goes_and_its_fact_stays(db):
    db.add(*MIRA[0])
    db.add(*BYSTANDERS[0], source="mira_halvorsen_interview.txt")
    db.add(*BYSTANDERS[1], source="Mira Halvorsen Trust.pdf")
    db.add(*BYSTANDERS[1], source="call with M. Halvorsen")
    receipt = db.forget("Mira Halvorsen", check=False)
    assert [item.reason for item in receipt.review] == [Reason.SOURCE_MAY_NAME]
    assert db.review(delete=[receipt.review[0].id]).status == "verified"
    assert list(db.triplets()) == BYSTANDERS
    assert [item.sources for name in ("Polar Records", "Jon Aune") for item in db.plan(name).delete] == [
        ("(label erased)",)
    ] * 2


def test_forget_many_goes_on_after_a_refusal(db):
    with_mira(db).alias("Ada Okonjo", "Doc")
    db.alias("Ben Okonjo", "Doc")
    refused, first, second = db.forget_many(["Doc", "Mira Halvorsen", "Nobody Atall"])
    assert isinstance(refused, AmbiguousName)
    assert (first.status, second.status) == ("verified", "not_found")
    assert [receipt.id for receipt in db.receipts()] == [first.id, second.id]


def test_an_equal_value_under_a_relation_that_differs_elsewhere_is_not_deleted(db):
    db.add_many([("Norway", "Capital", "Oslo"), largest := ("Norway", "Largest City", "Oslo")])
    assert largest in rows(db.plan("Norway", "Capital").delete)
    for country, capital, city in (("Turkey", "Ankara", "Istanbul"), ("Canada", "Ottawa", "Toronto")):
        db.add_many([(country, "Capital", capital), (country, "Largest City", city)])
    receipt = db.forget("Norway", "Capital", check=False)
    assert (rows(receipt.review), db.lookup("Norway", "Capital")) == ([largest], None)


def test_wide_follows_flat_retrieval_beyond_the_radius(open_db):
    db = open_db(retrieval="flat")
    same = [
        ("Norway", "Continent", "Europe"),
        ("Old Atlas", "Continent Shown", "Europe"),
        ("Rail Pass", "Area", "Europe"),
    ]
    db.add_many([*same, ("Recipe", "Flour", "rye")])
    assert rows(db.plan("Norway", closure="wide", radius=0.95).delete)[:2] == same[:2]
    db.forget("Norway", closure="wide", radius=0.95)
    assert db.lookup("Norway", "Continent", threshold=-1).object == "rye"
