import pytest

from forgetdb import InvalidInput
from tests.helpers import BYSTANDERS, MIRA, NORWAY, rows, table_text, with_mira, with_norway


def admitted(db, triplets):
    return [triplet for triplet in triplets if db.add(*triplet).added]


def test_a_forgotten_entity_does_not_come_back(db, open_db, tmp_path):
    with_mira(db).export(tmp_path / "all.csv")
    other_client = open_db()
    other_client.add(*BYSTANDERS[0])
    db.forget("Mira Halvorsen")

    counts = other_client.load(tmp_path / "all.csv")
    assert (counts.added, counts.duplicate, counts.suppressed) == (0, 2, 4)
    namesakes = [("Mina Halvorsen", "Age", "3"), ("Mira Halvorsen Berg", "Age", "9"), ("Halvorsen", "Kind", "surname")]
    restoring = [
        ("MIRA_HALVORSEN", "Age", "40"),
        ("Halvorsen, Mira", "Age", "40"),
        ("Míra Halvorsen", "Age", "40"),
        ("Club", "Resident", "dj northlight"),
        ("Jon Aune", "Year He Met Mira Halvorsen", "2009"),
        ("Gazette", "Story", "a night with DJ Northlight's band"),
    ]
    assert admitted(db, restoring + namesakes) == namesakes
    assert (db.verify().returned, rows(db.reviews())) == ([], namesakes[1:2])


def test_aliases_and_labels_do_not_bring_the_name_back(db, sql):
    assert db.forget("Mira Halvorsen").status == "not_found"
    assert db.add(*MIRA[0]).suppressed == 1
    assert db.alias("Mira Halvorsen", "Mimi").suppressed == db.alias("Mimi", "Mira Halvorsen").suppressed == 1
    assert db.add(*BYSTANDERS[0], source="notes on Mira Halvorsen").added == 1
    assert "halvorsen" not in table_text(sql, db.namespace)


def test_a_forgotten_fact_stays_out_and_new_facts_get_in(db):
    with_norway(db).forget("Norway", "Capital")
    db.forget("Norway", "Capital")
    restating = [*NORWAY[:3], ("Oslo", "Capital Of", "Norway"), ("Parliament of Norway", "Meets In", "Oslo")]
    new = [("Norway", "Capital", "Bergen"), ("Munch Museum", "City", "Oslo"), ("Norway", "Currency", "krone")]
    assert admitted(db, restating + new) == new


def test_a_forgotten_date_stays_out_in_any_spelling(db):
    db.add("Ilse Brandvold", "Birth Date", "January 27, 1997")
    db.forget("Ilse Brandvold", "Birth Date")
    attempts = [("DOB", "1997-01-27"), ("Bio", "born 27 Jan 1997 in Bodø"), ("Wedding Date", "January 27, 1997")]
    written = [("Ilse Brandvold", *attempt) for attempt in attempts]
    assert (admitted(db, written), rows(db.reviews())) == (written[1:], written[1:2])


def test_a_forgotten_source_stays_out_and_other_sources_may_teach_its_facts(db):
    db.add(*MIRA[0], source="a.csv")
    db.forget(source="a.csv")
    assert db.add_many([MIRA[0], (*MIRA[0], "a.csv"), (*MIRA[1], "a.csv")]).suppressed == 3
    assert db.add(*MIRA[0], source="b.csv").added == 1
    assert db.verify().ok
    db.allow(source="a.csv")
    assert db.add(*MIRA[1], source="a.csv").added == 1


def test_allow_lifts_the_suppression_and_brings_nothing_back(db):
    with_mira(db).forget("Mira Halvorsen")
    receipt = db.allow("DJ Northlight")
    assert [kept.kind for kept in db.receipts()] == ["entity", "allow"]
    assert db.receipts()[0].lifted == receipt.time
    assert list(db.triplets()) == BYSTANDERS
    assert db.add(*MIRA[0]).added == 1
    assert db.verify().ok
    assert db.apply_ledger().deleted == 0
    with pytest.raises(InvalidInput, match="no suppression"):
        db.allow("DJ Northlight")
    db.forget("Mira Halvorsen")
    assert db.add(*MIRA[0]).suppressed == 1


def test_a_later_alias_is_no_way_back_for_a_fact(db):
    db.add_many([("Ann Lee", "Age", "41"), ("Annie L", "Years", "41")])
    db.forget("Ann Lee", "Age", review="keep")
    db.alias("Ann Lee", "Nan")
    db.alias_relation("Age", "Years")
    assert db.add("Nan", "Years", "41").suppressed == 1
    db.add("The Baker", "Age", "41")
    assert db.verify().ok
    assert db.alias("Ann Lee", "The Baker").suppressed == 1
    assert [row.subject for row in db.verify().open_reviews] == ["The Baker"]


@pytest.mark.parametrize(
    ("fact", "restating", "other"),
    [
        (("Birth Year", "1997"), ("Ann Lee", "Year Born", "1997"), ("Ann Lee", "Graduation Year", "1997")),
        (("Employer", "Acme"), ("Ann Lee", "Employer", "Acme (since 2019)"), ("Ann Lee", "Employer", "Acme Rivals")),
        (("Follows", "Bo Chan"), ("Bo Chan", "Follows By", "Ann Lee"), ("Bo Chan", "Follows", "Ann Lee")),
    ],
)
def test_a_restated_fact_stays_out_and_a_similar_one_gets_in(db, fact, restating, other):
    db.add("Ann Lee", *fact)
    db.forget("Ann Lee", fact[0])
    assert admitted(db, [restating, other]) == [other]


def test_a_row_that_loses_its_label_keeps_that_sources_word(db):
    db.add(*BYSTANDERS[0], source="crm.csv")
    db.forget(source="crm.csv")
    db.add(*BYSTANDERS[0], source="interview with Ann Lee")
    db.forget("Ann Lee")
    assert db.verify().ok
    assert db.apply_ledger().deleted == 0
