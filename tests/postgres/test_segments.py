"""A scrub rewrites what has held erased bytes, and no more. The thresholds are lowered."""

import struct
from concurrent.futures import ThreadPoolExecutor
from urllib.parse import urlsplit

import pytest

import forgetdb
from forgetdb import InvalidInput
from forgetdb.frozen.format1 import name_id
from forgetdb.operations.contents import add
from forgetdb.postgres.content.passages import PassageRows
from forgetdb.postgres.scrub import segments as segment_scrub
from forgetdb.postgres.storage import indexes, segments
from tests.helpers import BYSTANDERS, MIRA, put_back, with_mira
from tests.postgres.test_scrub import on_disk
from tests.servers import database_of

FILLER = [(f"Depot {number}", "Stock", f"crate {number}") for number in range(300)]
SEGMENTS = "SELECT relname, relfilenode FROM pg_class JOIN pg_inherits ON inhrelid = oid WHERE relkind = 'r'"
VECTORS = "SELECT embedding::real[] FROM forgetdb.key_vectors JOIN forgetdb.triplets USING (id) WHERE subject = %s"


@pytest.fixture(autouse=True)
def _low_thresholds(monkeypatch):
    monkeypatch.setattr(indexes, "LARGE", 100)
    monkeypatch.setattr(segments, "SPLIT", 200)
    monkeypatch.setattr(segment_scrub, "_ROWS_PER_REPAIR", 10)


def filled(db):
    db.add_many(FILLER[:50])
    with_mira(db).add_many(FILLER[50:])
    db.embed()
    return db


def needles_of(sql):
    found = {"name": b"Halvorsen", "value": b"quinsy", "digest": name_id("Mira Halvorsen").bytes}
    for number, (vector,) in enumerate(sql.execute(VECTORS, ["Mira Halvorsen"]).fetchall()):
        for kind in "fe":
            found |= {(number, kind, at): struct.pack(f"8{kind}", *vector[at : at + 8]) for at in (0, 190, 376)}
    return found


def rewritten(sql, db):
    before = set(sql.execute(SEGMENTS))
    assert db.scrub().blockers == ()
    return sorted(name.partition("_")[0] for name, _ in before - set(sql.execute(SEGMENTS)))


def test_only_what_held_the_erased_rows_is_rewritten(own_db, connect, tmp_path):
    sql = connect(filled(own_db))
    needles = needles_of(sql)
    assert rewritten(sql, own_db) == []
    sql.execute("ANALYZE")
    own_db.forget("Mira Halvorsen")
    sql.execute("CHECKPOINT")
    assert on_disk(tmp_path, needles) == needles.keys()
    assert set(changed := rewritten(sql, own_db)) == {"triplets"}
    assert len(changed) <= 3
    assert not on_disk(tmp_path, needles)
    assert rewritten(sql, own_db) == []
    assert sorted(own_db.triplets()) == sorted(FILLER + BYSTANDERS)
    assert (own_db.status().indexed, own_db.search("depot 77 stock")[0].object) == (True, "crate 77")
    small = with_mira(own_db.in_namespace("small"))
    small.forget("Mira Halvorsen")
    assert rewritten(sql, small) == []


def test_a_vacuum_alone_would_leave_the_vector(own_db, connect, tmp_path, monkeypatch):
    sql = connect(filled(own_db))
    own_db.add("Mira Halvorsen", "Pet", "newt")  # last in its page, where no other tuple moves over it
    needles = needles_of(sql)
    own_db.forget("Mira Halvorsen")
    with monkeypatch.context() as patch:
        patch.setattr(segments.Segments, "overwrite_holes", lambda *_: True)
        own_db.scrub()
    assert on_disk(tmp_path, needles)
    own_db.forget("Depot 3")
    monkeypatch.setattr(segments.Segments, "overwrite_holes", lambda *_: False)
    assert "key" in rewritten(sql, own_db)
    assert not on_disk(tmp_path, needles)


def test_bytes_that_no_forget_deleted_are_found_too(own_db, connect, tmp_path):
    sql = connect(filled(own_db))
    with pytest.raises(InvalidInput):
        own_db.add_many([*[("Ann Lee", "Secret", f"aborted {n}") for n in range(2_000)], ("", "", "")])
    own_db.add("Depot 5", "Note", "plain", source="relabelled source")
    own_db.add("Depot 5", "Note", "plain")
    own_db.forget(source="relabelled source")
    sql.execute("DELETE FROM forgetdb.triplets WHERE object = 'quinsy'; CHECKPOINT")
    needles = {text: text.encode() for text in ("aborted 7", "relabelled source", "quinsy")}
    assert (on_disk(tmp_path, needles), own_db.status().unembedded) == (needles.keys(), 0)
    assert own_db.scrub().ok
    assert not on_disk(tmp_path, needles)


def test_a_store_without_segments_is_moved_by_a_scrub_that_can_be_resumed(own_db, connect, monkeypatch):
    with monkeypatch.context() as patch:
        patch.setattr(segments.Segments, "grow", lambda *_, **__: False)
        sql, before = connect(filled(own_db)), own_db.rows(0, 1000)
    assert (own_db.status().indexed, sql.execute(SEGMENTS).fetchall()) == (True, [])
    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):  # noqa: PT012
        complete = segments.Segments._complete

        def interrupted(self, table, names):
            if table == "triplets":
                raise KeyboardInterrupt
            complete(self, table, names)

        patch.setattr(segments.Segments, "_complete", interrupted)
        own_db.scrub()
    assert len(sql.execute(SEGMENTS).fetchall()) == 1
    assert own_db.forget("Mira Halvorsen", scrub=True).deleted == MIRA
    assert own_db.rows(0, 1000) == [row for row in before if row.triplet not in MIRA]
    assert (own_db.status().indexed, own_db.status().unembedded) == (True, 0)
    assert sql.execute("SELECT count(*) FROM ONLY forgetdb.triplets").fetchone() == (0,)


def test_readers_miss_nothing_while_segments_are_swapped(own_db):
    filled(own_db)
    with ThreadPoolExecutor(1) as thread:
        scrubs = thread.submit(lambda: [own_db.forget(f"Depot {n}", scrub=True).scrub.ok for n in range(290, 294)])
        while not scrubs.done():
            assert None not in own_db.lookup_many([row[:2] for row in FILLER[:290]])
            assert own_db.status().triplets >= len(FILLER + MIRA + BYSTANDERS) - 4
    assert all(scrubs.result())


def test_busy_writers_do_not_block_a_scrub(own_db, connect, open_db, tmp_path):
    needles = needles_of(connect(filled(own_db)))
    own_db.forget("Mira Halvorsen")

    def write(db):
        written = 0
        while not scrub.done():
            written += db.add(f"Silo {id(db)} {written}", "Grain", "rye").added
        return written

    writers = [open_db(tmp_path / "store") for _ in range(3)]
    with ThreadPoolExecutor(4) as threads:
        scrub = threads.submit(own_db.scrub, wait=30)
        written = sum(threads.map(write, writers))
    assert (scrub.result().blockers, own_db.status().triplets) == ((), len(FILLER + BYSTANDERS) + written)
    assert not on_disk(tmp_path, needles)


def test_a_backup_keeps_its_segments_and_a_row_put_back_is_found(own_db, connect, tmp_path, open_db):
    filled(own_db).forget("Mira Halvorsen")
    own_db.backup(tmp_path / "backup")
    forgetdb.restore(tmp_path / "backup", tmp_path / "again", key_file=tmp_path / "store" / "forgetdb.key")
    again = open_db(tmp_path / "again")
    put_back(connect(again), again.namespace, MIRA[0])
    assert (again.add("Ann Lee", "Pet", "newt").added, again.apply_ledger().deleted, again.scrub().ok) == (1, 1, True)
    assert sorted(again.triplets()) == sorted([*FILLER, *BYSTANDERS, ("Ann Lee", "Pet", "newt")])


def test_passages_and_registrations_have_segments_too(own_db, connect, tmp_path):
    own_db.register("C-1001", names=["Mira Halvorsen"])
    own_db.add_texts(
        [{"text": f"Crate {n} is in. " + "Mira Halvorsen rang." * (n == 7), "source": f"s{n}"} for n in range(220)]
    )
    filled(own_db).forget("C-1001")
    assert {"passages", "registrations"} <= set(rewritten(connect(own_db), own_db))
    assert not on_disk(tmp_path, {"name": b"Halvorsen"})
    assert own_db.search_text("Crate 7 is in.")[0].text.strip() == "Crate 7 is in."


def test_a_role_that_does_not_own_the_tables_can_write_to_segments(url, tcp_server, open_db):
    owner, role = with_mira(open_db(url)), f"writer_{database_of(url)}"
    grants = f"GRANT USAGE ON SCHEMA forgetdb TO {role}; GRANT ALL ON ALL TABLES IN SCHEMA forgetdb TO {role}"
    tcp_server.admin(f"CREATE ROLE {role} ROLE {urlsplit(url).username}; {grants}", database_of(url))
    owner.add_many(FILLER)
    writer = open_db(f"{url}?options=-crole%3D{role}")
    assert (writer.add("Ann Lee", "Pet", "newt").added, writer.forget("Mira Halvorsen").deleted) == (1, MIRA)


def test_a_search_straight_after_a_load_reads_few_vectors(own_db):
    own_db.add_many([(f"Depot {number}", "Stock", "crate") for number in range(1000)])
    read = "SELECT sum(seq_tup_read + idx_tup_fetch) FROM pg_stat_xact_user_tables WHERE relname ~ '^key_vectors'"
    with own_db._session.read() as contents:
        before = contents.transaction.catalog.ask(read)[0][0]
        assert contents.graph.search(["stock of depot 7"], 1)[0][0].subject == "Depot 7"
        assert 0 < contents.transaction.catalog.ask(read)[0][0] - before < 200


def test_a_long_load_can_search_the_segments_that_it_makes(own_db, monkeypatch):
    """Without the index, each source would cost a scan of all that the load has stored so far."""
    with_index = """SELECT count(*) FROM pg_indexes WHERE tablename ~ '^passages_' AND indexdef ~ 'gin \\(terms\\)'"""
    search, seen = PassageRows.ids_with_terms, []

    def watched(self, queries):
        seen.append((len(self.segments_of("passages")), self._run(with_index).scalar_one()))
        return search(self, queries)

    monkeypatch.setattr(PassageRows, "ids_with_terms", watched)
    monkeypatch.setattr(add, "_INSERT_BATCH", 50)
    own_db.add_texts([{"text": f"Crate {n} is in.", "source": f"s{n}"} for n in range(300)], embed=False)
    assert sorted(set(seen)) == [(0, 0), (1, 1), (9, 9)]
    assert (own_db.status().passages, own_db.add_text("Crate 250 is out.", source="s250").replaced) == (300, 1)


@pytest.mark.parametrize("when", ["staging", "moving", "swapping"])
def test_rows_are_not_dropped_unless_they_were_all_copied(own_db, monkeypatch, when):
    own_db.add_many(FILLER[:50])
    if when == "swapping":
        filled(own_db).forget("Mira Halvorsen")
    before, copy_rows = list(own_db.triplets()), segments.Segments._copy_rows

    def losing_some(self, table, source, target, condition="true"):
        return copy_rows(self, table, source, target, f"{condition} AND id % 2 = 0")

    monkeypatch.setattr(segments.Segments, "_copy_rows", losing_some)
    if when == "moving":
        own_db.add_many(FILLER[50:120])  # the rows are found where they are, so the write itself succeeds
    else:
        with pytest.raises(forgetdb.StoreError, match="would copy"):
            own_db.scrub() if when == "swapping" else own_db.add_many(FILLER)
    assert set(before) <= set(own_db.triplets())
