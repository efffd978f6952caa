"""A staged load stores what small writes would. The thresholds are lowered."""

import random

import pytest
from hypothesis import given
from hypothesis import strategies as st

from forgetdb import InvalidInput
from forgetdb.data.records import Row
from forgetdb.frozen.format1 import subject_terms, term_checksums, value_terms, word_terms
from forgetdb.operations.contents import add
from forgetdb.postgres.content.triplet_columns import Columns
from forgetdb.postgres.storage import indexes, segments, staging
from forgetdb.support import workers
from tests.postgres.test_scrub import on_disk
from tests.servers import database_of

STORED = """SELECT subject, relation, object, sources, erased_labels <> '{}', owners, digest, subject_id, relation_id,
            object_id, cardinality(terms) FROM forgetdb.triplets WHERE namespace = %s"""
DEPOTS = [(f"Depot {number}", "Stock", f"crate {number}") for number in range(300)]
WORDS = st.lists(st.sampled_from(["The", "a", "Ann", "lee", "7", "1997", "é", "-", " ", " ", ",", "five"]), min_size=1)


@pytest.fixture(autouse=True)
def staged(monkeypatch):
    """How many rows each staged load was given."""
    monkeypatch.setattr(indexes, "LARGE", 100)
    monkeypatch.setattr(segments, "SPLIT", 200)
    monkeypatch.setattr(add, "_INSERT_BATCH", 50)
    sizes, finish = [], staging.Staging.finish
    monkeypatch.setattr(staging.Staging, "finish", lambda self, c: (sizes.append(self._staged), finish(self, c)))
    return sizes


def mixed(draw, count):
    subjects = ["Ann Lee", "ann lee", "Mira Halvorsen", "Mira Halvorsen Berg", *(f"Depot {n}" for n in range(40))]
    sources, owners = [None, None, 'a "b", {c}', "Zoë", "Mira Halvorsen's file"], [None, None, "u1", "u2"]
    choices = subjects, ["Stock", "stock", "Note"], ["rope", "NULL", "1997-01-27"], sources, owners
    return [tuple(map(draw.choice, choices)) for _ in range(count)]


@pytest.mark.parametrize("seconds_alone", [1_000, 0], ids=["alone", "with workers"])
def test_a_staged_load_stores_what_small_writes_do(own_db, connect, monkeypatch, staged, seconds_alone):
    monkeypatch.setattr(workers, "SECONDS_ALONE", seconds_alone)
    earlier, given = mixed(draw := random.Random(seconds_alone), 30), mixed(draw, 600)

    def loaded(db):
        db.forget("Mira Halvorsen")
        db.add_many(earlier, embed=False)
        counts = db.add_many(given, embed=False)
        stored = sorted(connect(db).execute(STORED, [db.namespace]))

        return counts, stored, sorted(item.triplet for item in db.reviews()), db.status().triplets

    counts, *state = loaded(own_db)
    assert min(counts.added, counts.duplicate, counts.suppressed, counts.review) > 0
    monkeypatch.setattr(staging.Staging, "begin", lambda *_: False)
    assert loaded(own_db.in_namespace("row by row")) == (counts, *state)
    assert staged == [600 - counts.suppressed]


def test_it_writes_straight_to_the_final_segments(own_db, connect):
    own_db.add_many(DEPOTS)
    written = """SELECT relname ~ '_8_', count(*), min(pg_relation_size(oid)) > 0 FROM pg_class
                 WHERE relname ~ '^triplets' AND relkind = 'r' GROUP BY 1 ORDER BY 1"""
    assert connect(own_db).execute(written).fetchall() == [(False, 1, False), (True, 8, True)]
    assert (list(own_db.triplets()), own_db.embed(), own_db.status().indexed) == (DEPOTS, 0, True)
    assert (own_db.add(*DEPOTS[7]).duplicate, own_db.forget("Depot 7").deleted) == (1, [DEPOTS[7]])


def test_a_bad_row_at_the_end_leaves_no_byte(own_db, connect, tmp_path):
    with pytest.raises(InvalidInput, match="triplet 301"):
        own_db.add_many([*DEPOTS, ("", "", "")])
    connect(own_db).execute("CHECKPOINT")
    assert (own_db.status().triplets, on_disk(tmp_path, {"value": b"crate 7"})) == (0, set())


def test_a_role_without_temporary_tables_still_loads(url, tcp_server, open_db, staged):
    tcp_server.admin(f"REVOKE TEMP ON DATABASE {database_of(url)} FROM PUBLIC, app")
    db = open_db(url)
    assert (db.add_many(DEPOTS, embed=False).added, set(db.triplets()), staged) == (300, set(DEPOTS), [])


@given(WORDS.map("".join))
def test_the_short_cuts_give_the_terms_of_the_format(text):
    terms = subject_terms(text) | word_terms("Note")
    assert Columns("n").terms(Row(0, text, "Note", "Note")) == term_checksums("n", terms)
    terms = subject_terms("Note") | value_terms(text)
    assert Columns("n").terms(Row(0, "Note", "Note", text)) == term_checksums("n", terms)
