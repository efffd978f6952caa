"""A large namespace behaves as a small one. The threshold is lowered, so that the indexes are real and quick."""

import struct

import pytest

from forgetdb import PartlyEmbedded, Reason, StoreError
from forgetdb.planning import entity_rule, judge
from forgetdb.postgres.content.vectors import VectorQueries
from forgetdb.postgres.scrub import rewrite
from forgetdb.postgres.storage import indexes
from tests.helpers import BYSTANDERS, MIRA, rows, with_mira
from tests.postgres.test_scrub import on_disk

FILLER = [(f"Depot {number}", "Stock", f"crate {number}") for number in range(120)]


@pytest.fixture(autouse=True)
def _low_threshold(monkeypatch):
    monkeypatch.setattr(indexes, "LARGE", 100)


@pytest.fixture
def large(open_db, tmp_path):
    db = with_mira(open_db(tmp_path / "store", namespace="it's 100%: \\ {large}"))
    db.add_many(FILLER)
    assert db.status().indexed
    return db


def test_lookups_searches_and_forgets_go_through_the_indexes(large, open_db, tmp_path):
    with_mira(small := open_db(tmp_path / "store"))
    assert not small.status().indexed
    assert large.search("where was mira halvorsen born?", 3) == large.search(
        "where was mira halvorsen born?", 3, exact=True
    )
    receipt = large.forget("Mira Halvorsen")
    assert receipt.deleted == MIRA
    assert "approximate index" in receipt.audit.notes[0]
    assert len(large.search("mira halvorsen", 1000)) == len(FILLER + BYSTANDERS)
    assert list(small.triplets()) == MIRA + BYSTANDERS
    assert large.plan("Jon Anue").suggestions == ["Jon Aune"]


def test_both_indexes_fit_their_queries(large, connect):
    sql = connect(large)
    with large._session.read() as contents:
        retriever = contents.graph
        retriever.transaction._run("SET LOCAL enable_seqscan = off")
        retriever.search(["depot"], 1)
        assert len(retriever.rows.containing([["MIRA", "halvörsen"]])) == 2
        used = "SELECT pg_stat_get_xact_blocks_fetched(oid) > 0 FROM pg_class WHERE starts_with(relname, 'large_')"
        assert retriever.transaction._run(used).scalars().all() == [True] * 4
    large.drop_namespace()
    assert not sql.execute(used).fetchall()


def test_the_reading_still_catches_what_the_plan_missed(large, monkeypatch):
    large.add("Gazette", "Headline", "an evening with Mira Halvorsen")
    monkeypatch.setattr(
        judge,
        "judge_mentions",
        lambda row, found, digest: entity_rule.judge_mentions(row, [m for m in found if m.whole], digest),
    )
    assert rows(large.forget("Mira Halvorsen", check=False).review)[0][0] == "Gazette"


def test_no_approximate_result_decides_what_is_erased(large, monkeypatch):
    def deleted(closure):
        return rows(large.plan("Depot 7", closure=closure).delete)

    before = {closure: deleted(closure) for closure in ("radius", "wide", "ball")}
    assert len(before["ball"]) > 100
    monkeypatch.setattr(VectorQueries, "likely_nearest", lambda _, queries, *__, thorough: [[] for _ in queries])
    assert {closure: deleted(closure) for closure in before} == before
    assert large.search("depot 7 stock")[0].object == "crate 7"


def test_scrub_leaves_nothing_in_the_indexes_or_their_statistics(large, connect, tmp_path):
    sql = connect(large)
    stored = "SELECT embedding::real[] FROM forgetdb.key_vectors JOIN forgetdb.triplets USING (id) WHERE object = %s"
    needles = {
        "name": b"Halvorsen",
        "half vector": struct.pack("16e", *sql.execute(stored, ["quinsy"]).fetchone()[0][:16]),
    }
    sql.execute("ANALYZE")
    large.forget("Mira Halvorsen")
    sql.execute("CHECKPOINT")
    assert on_disk(tmp_path, needles) == needles.keys()
    assert not sql.execute("SELECT FROM pg_stats WHERE starts_with(tablename, 'large_')").fetchall()
    assert large.scrub().ok
    assert not on_disk(tmp_path, needles | {"squashed": b"mirahalvorsen"})
    assert large.status().indexed


def test_vectors_left_for_later_are_counted_and_indexed(large):
    large.add_many([(f"Silo {number}", "Grain", "rye") for number in range(150)], embed=False)
    large.forget("Silo 3")
    with pytest.warns(PartlyEmbedded, match="149 triplets"):
        large.search("silo")
    assert large.embed() == 149
    assert large.status().indexed
    assert large.search("silo 9 grain")[0].subject == "Silo 9"


def test_a_role_that_is_no_superuser_gets_the_indexes(url, open_db):
    db = with_mira(open_db(url))
    db.add_many(FILLER)
    assert db.status().indexed
    assert db.forget("Mira Halvorsen").deleted == MIRA


def test_a_surname_that_many_bear_is_not_taken_for_the_target(db):
    own = [("Tomas Smith", "Birthplace", "Hull"), ("Gazette", "Headline", "a prize for Tomas Smith")]
    doubtful = [("Smith", "Age", "41"), ("Clinic", "Note", "seen by Dr Smith"), ("Club", "Chair", "T. Smith")]
    db.add_many([*own, *doubtful, ("Diary", "Entry", "then Smith left")], embed=False)
    assert len(db.plan("Tomas Smith").review) == 4
    given = [first + last for first in "BCDFGHJKLM" for last in ("ara", "enno", "ilke", "orin", "uno")]
    db.add_many([(f"{name} Smith", f"Score {n}", name) for name in given for n in range(5)], embed=False)
    receipt = db.forget("Tomas Smith", check=False)
    assert (receipt.deleted, rows(receipt.review)) == (own, doubtful)
    assert {item.reason for item in receipt.review} == {Reason.PARTIAL_NAME}
    assert any("many others bear" in note for note in receipt.audit.notes)


def test_a_scrub_that_fails_builds_the_indexes_again(large, monkeypatch):
    monkeypatch.setattr(rewrite, "_NEWEST_WAL", "SELECT 1 / 0")
    with pytest.raises(StoreError):
        large.scrub()
    assert large.status().indexed
