import pickle

import pytest

import forgetdb
from benchmarks.common import Remembering
from forgetdb import AmbiguousName, ForgetDB, InvalidInput, PartlyEmbedded, StoreUnavailable
from tests.helpers import BYSTANDERS, MIRA, NORWAY, with_mira, with_norway


def test_adding_counts_duplicates_and_keeps_the_spelling(db):
    odd = ("Robert'); DROP TABLE triplets; --", " %s :name \\ ", '{"NULL"}\n')
    assert db.add(*odd, source='a,"b"').added == 1
    counts = db.add_many([odd, MIRA[0], MIRA[0], ("mira halvorsen", *MIRA[0][1:])])
    assert (counts.added, counts.duplicate, counts.suppressed) == (2, 2, 0)
    assert next(db.triplets()) == odd
    assert db.forget(odd[0]).deleted == [odd]


def test_lookups_follow_aliases_declared_before_or_after(db):
    with_norway(db).alias("Sweden", "Sverige")
    assert db.lookup("Sverige", "Capital City").object == "Stockholm"
    assert db.lookup("kingdom_of_norway", "CONTINENT").score == 1
    reworded = db.lookup("Norway", "which continent it lies on")
    assert (reworded.object, reworded.score < 1) == ("Europe", True)
    assert db.lookup("Norway", "favourite sandwich") is None


@pytest.mark.parametrize("spelling", ["ZOÉ O’DWYER", "Zoe O'Dwyer", "O'Dwyer, Zoé", "The Zoé O'Dwyer"])
def test_lookups_tolerate_other_spellings(db, spelling):
    db.add("Zoé O'Dwyer", "Base", "Cork")
    assert db.lookup(spelling, "Base").object == "Cork"


def test_lookups_never_answer_with_another_entitys_fact(db, open_db):
    with_norway(db).add_many([("Lê Hùng", "Job", "cook"), ("Lê Hưng", "City", "Huế"), ("Ann", "Death Date", "1990")])
    assert db.lookup("Denmark", "Continent", threshold=0) is None
    assert open_db(retrieval="flat").lookup("Denmark", "Continent").object == "Europe"
    assert db.lookup("Le Hung", "Job") is None
    assert db.lookup("Lê Hưng", "Job") is None
    assert db.lookup("Ann", "Birth Date") is None


def test_typos_only_on_request(db):
    with_mira(db)
    assert db.lookup("Mira Halvorsne", "Diagnosis") is None
    assert db.lookup("Mira Halvorsne", "Diagnosis", typos=True).object == "quinsy"


def test_search_ranks_by_key(db):
    matches = with_norway(db).search("What is the capital of Sweden?", k=2)
    assert matches[0].triplet == NORWAY[4]
    assert matches[0].score > matches[1].score


def test_a_partly_embedded_store_says_so_until_it_is_embedded(db):
    db.add_many(NORWAY, embed=False)
    with pytest.warns(PartlyEmbedded, match="6 triplets"):
        assert db.search("sweden capital") == []
    assert (db.embed(), db.embed()) == (6, 0)
    assert db.search("sweden capital")[0].triplet == NORWAY[4]


def test_a_merge_can_be_undone(db):
    db.alias("Sweden", "Sverige")
    db.add_many([NORWAY[0], ("Sverige", "Currency", "krona")])
    db.alias("Norway", "Sweden")
    assert db.lookup("Norway", "Currency").object == "krona"
    assert db.unalias("Norway", "Sweden") == 1
    assert db.lookup("Norway", "Currency") is None
    assert db.lookup("Sweden", "Currency").object == "krona"
    assert db.aliases() == [("Sweden", "Sverige", "entity")]


def test_a_shared_alias_becomes_ambiguous_and_joins_nobody(db):
    db.add_many([("Bill Clinton", "Born", "1946"), ("Hillary Clinton", "Party", "Democratic")])
    db.alias("Bill Clinton", "Clinton")
    db.alias("Clinton", "Bubba")
    db.alias("Hillary Clinton", "Clinton")
    assert db.lookup("Clinton", "Born") is None
    assert db.lookup("Hillary Clinton", "Born") is None
    assert db.lookup("Bubba", "Born").object == "1946"
    with pytest.raises(AmbiguousName):
        db.alias("Clinton", "The President")


@pytest.mark.parametrize("bad", ["", " \t", "_", "\u200b", "a\0b", "x" * 1001, "\ud800", 7])
def test_bad_names_are_refused_and_change_nothing(db, bad):
    with_mira(db)
    calls = [
        lambda: db.forget(bad),
        lambda: db.forget("Mira Halvorsen", bad),
        lambda: db.add(bad, "r", "o"),
        lambda: db.add_many([("Fine", "r", "o"), ("s", bad, "o")]),
        lambda: db.alias("Mira Halvorsen", "Fine", bad),
        lambda: db.lookup(bad, "r"),
        lambda: db.verify(bad),
    ]
    for call in calls:
        with pytest.raises(InvalidInput):
            call()
    assert (list(db.triplets()), len(db.aliases()), db.receipts()) == (MIRA + BYSTANDERS, 1, [])


@pytest.mark.parametrize(
    "options",
    [
        {},
        {"source": ""},
        {"entity": "a", "source": "b"},
        {"entity": "a", "object": "b"},
        {"entity": "a", "closure": "all"},
        {"entity": "a", "review": "yes"},
        {"entity": "a", "radius": 2},
    ],
)
def test_a_forget_must_say_what_it_means(db, options):
    with pytest.raises(InvalidInput):
        db.forget(**options)


def test_the_module_level_forget_uses_the_default_target(tmp_path, monkeypatch):
    monkeypatch.setenv("FORGETDB_URL", str(tmp_path))
    with ForgetDB() as db:
        assert with_mira(db).status().triplets == 6
        assert forgetdb.forget("Mira Halvorsen").deleted == MIRA
    with pytest.raises(StoreUnavailable, match="closed"):
        db.status()


def test_a_write_inside_a_write_is_refused_and_does_not_hang(db):
    with pytest.raises(InvalidInput, match="inside another"):
        db.add_many((*row, db.add(*row) and None) for row in MIRA)
    assert db.add(*MIRA[0]).added == 1


def test_errors_cross_to_another_process(db):
    with pytest.raises(forgetdb.ForgetIncomplete) as raised:
        with_mira(db).forget("Mira Halvorsen", closure="row")
    assert pickle.loads(pickle.dumps(raised.value)).receipt.deleted == MIRA[:2]
    assert pickle.loads(pickle.dumps(AmbiguousName(["b", "a"]))).candidates == ["a", "b"]


@pytest.mark.parametrize("retrieval", ["entity", "flat"])
def test_lookup_many_answers_as_lookup_does(open_db, retrieval):
    db = with_mira(open_db(retrieval=retrieval))
    queries = [("DJ Northlight", "Birthplace"), ("Nobody", "Age"), ("Aune, Jon", "place of birth"), ("Jon Aune", "Pet")]
    found = db.lookup_many(queries * 200)
    assert [match and match.id for match in found] == [(match := db.lookup(*q)) and match.id for q in queries] * 200
    assert found[2].object == "Narvik"
    assert db.lookup_many([]) == []
    with pytest.raises(InvalidInput, match="pairs"):
        db.lookup_many(["ab"])


def test_relations_that_others_have_side_by_side_do_not_answer_for_each_other(db):
    db.add("Norway", "Largest City", "Bergen")
    assert db.lookup("Norway", "Capital City").object == "Bergen"
    for country, capital, largest in (("Turkey", "Ankara", "Istanbul"), ("Canada", "Ottawa", "Toronto")):
        db.add_many([(country, "Capital City", capital), (country, "Largest City", largest)])
    assert db.lookup("Norway", "Capital City") is None
    assert db.lookup("Norway", "Biggest City").object == "Bergen"


def test_a_faint_rewording_answers_only_if_it_stands_out(db):
    db.add("Norway", "Official Currency", "Krone")
    assert db.lookup("Norway", "Money Used") is None
    db.add_many([("Norway", "Continent", "Europe"), ("Norway", "Anthem", "Ja, vi elsker")])
    assert db.lookup("Norway", "Money Used").object == "Krone"


def test_a_wording_is_embedded_once_until_the_next_write(open_db):
    class Counting(Remembering):
        asked = 0

        def embed(self, texts):
            self.asked += texts.count("place of birth")
            return super().embed(texts)

    db = open_db(embedder=(embedder := Counting()))
    db.add_many([("Ann Lee", "Birthplace", "Ely"), ("Bo Chan", "Birthplace", "Hull")])
    assert [db.lookup(name, "Place of birth").object for name in ("Ann Lee", "Bo Chan")] == ["Ely", "Hull"]
    assert embedder.asked == 1
    db.forget("Ann Lee")
    assert (db.lookup("Ann Lee", "Place of birth"), db.lookup("Bo Chan", "Place of birth").object) == (None, "Hull")
    assert embedder.asked == 2
