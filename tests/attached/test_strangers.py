"""No forget changes a row of someone else's, or keeps the application waiting."""

import threading
from concurrent.futures import ThreadPoolExecutor

import psycopg
import pytest

from forgetdb import AmbiguousName, StalePlan, TableError
from forgetdb.postgres.attached.table_rows import TableRows
from tests.servers import wait_until

POSTS = """CREATE TABLE posts (id int PRIMARY KEY, user_id text, body text);
    INSERT INTO posts VALUES (1, 'C-1001', 'I have epilepsy.'), (2, 'C-1001', 'I sail.'), (3, 'C-2002', 'It rains.');
    CREATE TABLE replies (id int PRIMARY KEY, post int REFERENCES posts ON DELETE CASCADE, user_id text, body text);
    INSERT INTO replies VALUES (1, 1, 'C-2002', 'Get well soon.'), (2, 2, 'C-1001', 'And I row.')"""
PEOPLE = """CREATE TABLE {} (id int PRIMARY KEY, name text); INSERT INTO {} VALUES (7, '{}')"""


def test_another_tenants_rows_with_the_same_ids_stay(app):
    app("""CREATE TABLE notes (tenant text, id int, user_id text, body text, PRIMARY KEY (tenant, id));
           INSERT INTO notes VALUES ('a', 1, 'C-1001', 'I sail.'), ('a', 2, 'C-2', 'Maria Keller rang. It rains.'),
                                    ('b', 1, 'C-9', 'I row.'), ('b', 2, 'C-9', 'It snows.')""")
    app.db.attach("notes", key="id", text="body", owner="user_id", where={"tenant": "a"})
    app.db.register("C-1001", names=["Maria Keller"])
    assert app.db.forget("C-1001").status == "verified"
    assert app.column("SELECT body FROM notes ORDER BY tenant, id") == ["It rains.", "I row.", "It snows."]


@pytest.mark.parametrize(
    ("trigger", "cause"),
    [("RETURN NULL", "0 rows changed where 2"), ("DELETE FROM posts WHERE id = 3; RETURN OLD", "1 more rows of posts")],
)
def test_a_write_that_changes_other_rows_than_it_should_is_undone(app, trigger, cause):
    app(f"""{POSTS}; DROP TABLE replies;
            CREATE FUNCTION meddle() RETURNS trigger LANGUAGE plpgsql AS $$ BEGIN {trigger}; END $$;
            CREATE TRIGGER meddle BEFORE DELETE ON posts FOR EACH ROW WHEN (OLD.id < 3) EXECUTE FUNCTION meddle()""")
    app.db.attach("posts")
    with pytest.raises(TableError, match=cause):
        app.db.forget("C-1001")
    assert (app.column("SELECT count(*) FROM posts"), app.db.receipts()) == ([3], [])


def test_one_number_in_two_tables_of_people(app):
    app(PEOPLE.format("customers", "customers", "Maria Keller"))
    app(PEOPLE.format("employees", "employees", "Jonas Brandt"))
    for table in ("customers", "employees"):
        app.db.attach(table, owner="id")
    with pytest.raises(AmbiguousName) as raised:
        app.db.forget("7")
    assert raised.value.candidates == ["customers:7", "employees:7"]
    app("DELETE FROM employees")
    assert app.db.forget("7").status == "verified"
    app("INSERT INTO employees VALUES (7, 'Jonas Brandt')")
    assert (app.db.apply_ledger().deleted, app.dump("employees")) == (0, '(7,"Jonas Brandt")')


@pytest.mark.parametrize("attached", [["posts"], ["posts", "replies"]])
def test_a_cascade_into_other_peoples_rows_is_asked_about_and_counted(app, attached):
    app(POSTS)
    for table in attached:
        app.db.attach(table)
    receipt = app.db.forget("C-1001", review="keep", check=False)
    assert (receipt.status, app.column("SELECT body FROM replies")) == ("needs_review", ["Get well soon."])
    assert app.column("SELECT body FROM posts ORDER BY id") == ["", "It rains."]
    [asked] = app.db.reviews()
    assert (asked.code, asked.key, app.db.apply_ledger().deleted) == ("cascade", "1", 0)
    done = app.db.review(delete=[asked.id])
    assert (done.status, done.audit.cascaded, app.dump("replies")) == ("verified", {"replies": 1}, "")


def test_a_reply_that_arrives_after_the_plan_is_not_lost(app, monkeypatch):
    app(f"{POSTS}; DELETE FROM replies")
    app.db.attach("posts")
    by_keys = TableRows.by_keys

    def replied_meanwhile(rows, keys, *, lock=False):
        if lock:
            app("INSERT INTO replies VALUES (1, 1, 'C-2002', 'Get well soon.')")
        return by_keys(rows, keys, lock=lock)

    monkeypatch.setattr(TableRows, "by_keys", replied_meanwhile)
    with pytest.raises(StalePlan):
        app.db.forget("C-1001")
    assert app.column("SELECT count(*) FROM replies") == [1]


@pytest.mark.parametrize("renamed_first", [False, True])
def test_a_hold_outlives_its_tables_name(app, renamed_first):
    def rename():
        app("ALTER TABLE invoices RENAME TO bills")
        app.db.detach("invoices")
        app.db.attach("bills")

    for table in ("invoices", "notes"):
        app(f"CREATE TABLE {table} (id int PRIMARY KEY, user_id text, body text)")
        app(f"INSERT INTO {table} VALUES (1, 'C-1001', 'Ninety euros are owed.')")
        app.db.attach(table)
    hold = app.db.hold("C-1001", "invoices", reason="tax law")
    for step in (rename, lambda: app.db.forget("C-1001", reference="R"))[:: 1 if renamed_first else -1]:
        step()
    app.db.apply_ledger()
    assert (bool(app.dump("bills")), app.dump("notes"), app.db.certificate("R").status) == (True, "", "held")
    assert (app.db.release(hold).status, app.dump("bills")) == ("verified", "")


@pytest.mark.parametrize(
    "lock", ["SELECT FROM replies WHERE id = 2 FOR UPDATE", "LOCK replies IN SHARE MODE", "LOCK replies"]
)
def test_a_forget_that_must_wait_lets_go_of_its_locks(app, lock, monkeypatch):
    app(f"{POSTS}; DELETE FROM replies WHERE id = 1; ALTER TABLE replies DROP post")
    for table in ("posts", "replies"):
        app.db.attach(table)
    paused, go_on = threading.Event(), threading.Event()
    monkeypatch.setattr("forgetdb.postgres.locks.sleep", lambda _: (paused.set(), go_on.wait()))
    with ThreadPoolExecutor() as pool, psycopg.connect(app.url) as application:
        application.execute(lock)
        forgetting = pool.submit(app.db.forget, "C-1001")
        try:
            wait_until(paused.is_set, 20)
            application.execute("LOCK posts NOWAIT")
        finally:
            application.rollback()
            go_on.set()
    assert (forgetting.result().status, app.column("SELECT id FROM posts")) == ("verified", [3])


def test_it_gives_up_after_its_limit(app, monkeypatch):
    app(POSTS)
    app.db.attach("posts")
    monkeypatch.setattr("forgetdb.postgres.locks.PATIENCE", 0.3)
    with psycopg.connect(app.url) as application:
        application.execute("LOCK posts")
        for call in (app.db.verify, lambda: app.db.forget("C-1001")):
            with pytest.raises(TableError, match="kept a lock for too long"):
                call()
    assert app.db.receipts() == []
