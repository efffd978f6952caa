"""`verify --changed` reads what was written since the last full check, or says why it reads everything."""

import psycopg
import pytest

import forgetdb
from forgetdb.cli import demo_shop
from tests.helpers import MIRA, Cli, put_back, rows, with_mira
from tests.servers import database_of

OLD_COPY = (
    "CREATE TABLE old_notes (id int PRIMARY KEY, body text); INSERT INTO old_notes VALUES (9, 'Mira Halvorsen rang.')"
)


@pytest.fixture
def checked(app):
    app("CREATE TABLE notes (id int PRIMARY KEY, body text); INSERT INTO notes VALUES (1, 'The roof leaks.')")
    app(OLD_COPY)
    with_mira(app.db).attach("notes")
    app.db.add_text("The gate is shut.", source="log")
    app.db.forget("Mira Halvorsen")
    assert app.db.verify().ok
    return app


def test_only_what_is_new_is_read_and_the_report_says_so(checked):
    checked.db.add("Ann Lee", "Pet", "newt")
    checked("INSERT INTO notes VALUES (2, 'The roof is mended.')")
    for _ in range(2):
        report = checked.db.verify(changed=True)
        assert (report.ok, report.triplets, report.sentences) == (True, 1, 1)
    assert "only what was written since the full check of 20" in forgetdb.as_text(report)[0]
    full = checked.db.verify()
    assert (full.triplets, full.sentences, full.changed_since) == (3, 3, None)
    assert checked.db.verify(changed=True).triplets == 0


@pytest.mark.parametrize(
    "write",
    [
        "UPDATE forgetdb.triplets SET object = 'Mira Halvorsen' WHERE subject = 'Jon Aune'",
        "UPDATE forgetdb.passages SET text = 'Mira Halvorsen shut it.'",
        "INSERT INTO notes SELECT * FROM old_notes",
        "ALTER TABLE notes RENAME TO newer; ALTER TABLE old_notes RENAME TO notes",
        "ALTER TABLE old_notes INHERIT notes",
    ],
)
def test_a_write_behind_our_back_is_found_and_stays_found(checked, write):
    checked(write)
    checked("VACUUM (FULL, FREEZE)")
    report = checked.db.verify(changed=True)
    assert (report.ok, bool(report.changed_since)) == (False, True)
    again = checked.db.verify(changed=True)
    assert (again.ok, again.notes[0]) == (False, "everything was read, since the last check found something")


def test_a_write_that_was_under_way_during_the_full_check_is_found(checked):
    with psycopg.connect(checked.url) as slow:
        put_back(slow, checked.db.namespace, MIRA[0])
        assert checked.db.verify().ok
    report = checked.db.verify(changed=True)
    assert (rows(report.returned), bool(report.changed_since)) == ([MIRA[0]], True)


def test_a_table_that_was_attached_since_is_read_whole(checked):
    checked.db.attach("old_notes")
    report = checked.db.verify(changed=True)
    assert (report.ok, report.changed_since) == (False, None)


@pytest.mark.parametrize(
    "value",
    ["value", "concat_ws(' ', pg_current_xact_id()::xid, regexp_replace(value, '^\\d+ (\\w+)\\[', '\\1[1'))"],
    ids=["restored", "edited"],
)
def test_a_note_that_forgetdb_did_not_write_here_counts_for_nothing(checked, value):
    checked(f"UPDATE forgetdb.settings SET value = {value} WHERE name ~ '^full check'")
    assert "no full check that found nothing is on record" in checked.db.verify(changed=True).notes[0]


def test_a_new_alias_sends_it_back_to_the_old_rows(db, sql):
    db.add_many([("Norway", "Capital", "Oslo"), ("Norge", "Capital", "Oslo")])
    db.forget("Norway", "Capital", closure="row", check=False)
    assert (db.verify().ok, bool(db.verify(changed=True).changed_since)) == (True, True)
    db.alias("Sweden", "Sverige")
    assert "a new alias" in db.verify(changed=True).notes[0]


def test_watch_erases_a_restored_row_of_a_mapped_table(app):
    app(demo_shop.SHOP)
    app.mapped()
    app("CREATE TEMP TABLE saved AS SELECT * FROM newsletter")
    app.erase(demo_shop.MAILBOX)
    watch, erased = Cli(app.url, "default"), app.everything()
    first, second = watch("watch", "--changed", "--rounds", 2, "--interval", 0).stdout.splitlines()
    assert (first.endswith("nothing has come back"), "in what was written since" in second) == (True, True)
    app("INSERT INTO newsletter SELECT * FROM saved EXCEPT SELECT * FROM newsletter")
    assert app.everything() != erased
    assert watch.json("watch", "--changed", "--rounds", 1)["changed_since"]
    assert app.everything() == erased


def test_what_a_hold_kept_is_read_again_once_it_ends(checked):
    hold = checked.db.hold(relation="notes", reason="a lawsuit")
    checked("INSERT INTO notes SELECT * FROM old_notes")
    assert (checked.db.verify().ok, bool(checked.db.verify(changed=True).changed_since)) == (True, True)
    checked.db.release(hold)
    assert not checked.db.verify(changed=True).ok


def test_a_schema_that_takes_anothers_name_is_read_whole(app):
    for schema in ("live", "old"):
        app(f"CREATE SCHEMA {schema}; CREATE TABLE {schema}.notes (id int PRIMARY KEY, body text)")
        app(f"INSERT INTO {schema}.notes VALUES (1, 'The roof leaks. Mira Halvorsen rang.')")
    app.db.attach("live.notes")
    assert (app.db.forget("Mira Halvorsen").status, app.db.verify().ok) == ("verified", True)
    app("ALTER SCHEMA live RENAME TO broken; ALTER SCHEMA old RENAME TO live")
    assert not app.db.verify(changed=True).ok


def test_a_table_with_a_foreign_heir_is_read_whole(checked, tcp_server, tmp_path):
    source = tcp_server.folder / f"{tmp_path.name}.csv"
    source.write_text("")
    tcp_server.admin(
        f"""CREATE EXTENSION file_fdw; CREATE SERVER files FOREIGN DATA WRAPPER file_fdw;
        CREATE FOREIGN TABLE far () INHERITS (notes) SERVER files OPTIONS (filename '{source}', format 'csv')""",
        database_of(checked.url),
    )
    assert checked.db.verify().ok
    source.write_text("5,Mira Halvorsen rang.\n")
    assert not checked.db.verify(changed=True).ok
