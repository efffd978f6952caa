"""Tables as applications really have them: templates, markup, nested JSON, customers, constraints."""

import base64
import hashlib
import json

import pytest

from forgetdb import AmbiguousName, InvalidInput


def notes(app, *bodies, **options):
    app("CREATE TABLE notes (id serial PRIMARY KEY, customer_id int, body text)")
    for body in bodies:
        app("INSERT INTO notes (body) VALUES (%s)", body)
    app.db.attach("notes", text="body", **options)


def bodies(app):
    return app.column("SELECT body FROM notes ORDER BY id")


def in_review(result):
    return {excerpt.text for excerpt in result.excerpts if excerpt.decision == "review"}


def test_rows_from_one_template_are_not_copies_of_each_other(app):
    others = ["Ticket closed by the support agent: Eva Lund", "Ticket closed by the support agent after an hour"]
    notes(app, "Ticket closed by the support agent: Maria Keller", *others)
    assert app.db.forget("Maria Keller").status == "verified"
    assert bodies(app) == ["", *others]
    assert app.db.screen(later := "Ticket closed by the support agent: Jon Aune") == later
    assert app.db.verify().ok


@pytest.mark.parametrize(
    ("stored", "left"),
    [
        ("<ul><li>Maria Keller has epilepsy</li><li>Eva Lund rows</li></ul>", "<ul><li>Eva Lund rows</li></ul>"),
        ("<p>The roof leaks. Maria Keller is ill.</p><p>It rains.</p>", "<p>The roof leaks.</p><p>It rains.</p>"),
        ("Eva Lund rows<br>Maria Keller is ill<br>It rains", "Eva Lund rows<br>It rains"),
        (
            "<table><tr><td>Eva Lund</td><td>7</td></tr><tr><td>Maria Keller</td><td>9</td></tr></table>",
            "<table><tr><td>Eva Lund</td><td>7</td></tr></table>",
        ),
    ],
)
def test_markup_is_cut_by_the_item_and_stays_balanced(app, stored, left):
    notes(app, stored)
    app.db.forget("Maria Keller", review="keep")
    assert "".join(bodies(app)[0].split()) == "".join(left.split())


def test_a_json_object_is_read_apart_from_its_neighbours(app):
    people = [{"name": "Maria Keller", "ill": "epilepsy"}, {"name": "Eva Lund", "ill": "asthma"}]
    app("CREATE TABLE t (id serial PRIMARY KEY, data jsonb)")
    app("INSERT INTO t (data) VALUES (%s)", json.dumps({"people": people}))
    app.db.attach("t", text="data")
    assert in_review(app.db.plan("Maria Keller")) == {"epilepsy"}
    assert app.db.forget("Maria Keller", review="delete").status == "verified"
    assert app.column("SELECT data FROM t") == [{"people": [{"name": "", "ill": ""}, people[1]]}]


def customers(app, *names):
    app("CREATE TABLE customers (id int PRIMARY KEY, first_name text, last_name text, email text)")
    for number, name in enumerate(names, 41):
        app("INSERT INTO customers VALUES (%s, %s, %s, %s)", number, *name.split(), f"c{number}@example.org")
    app.db.attach("customers")
    notes(app, "Maria Keller rang.", "Write to c41@example.org today.", "The sea is calm.", owner="customer_id")
    app("INSERT INTO notes VALUES (9, 41, 'Has epilepsy.')")


def test_an_id_is_followed_to_the_name_and_address_in_its_row(app):
    customers(app, "Maria Keller", "Eva Lund")
    assert app.db.forget("41").status == "verified"
    assert (app.column("SELECT id FROM customers"), bodies(app)) == ([42], ["", "", "The sea is calm."])


def test_a_name_in_two_columns_leads_to_its_row_and_what_that_owns(app):
    customers(app, "Maria Keller", "Eva Keller")
    assert in_review(app.db.plan("Maria Keller")) >= {"Maria", "c41@example.org", "Has epilepsy."}
    app.db.forget("Maria Keller", review="delete")
    assert app("SELECT id, last_name FROM customers") == [(42, "Keller")]
    assert "Has epilepsy." not in bodies(app)


def test_two_customers_with_one_name_are_told_apart(app):
    customers(app, "Maria Keller", "Maria Keller")
    with pytest.raises(AmbiguousName, match="'41', '42'"):
        app.db.forget("Maria Keller")
    assert "Maria Keller rang." in in_review(app.db.forget("41", check=False))
    assert app("SELECT id, first_name, last_name FROM customers") == [(42, "Maria", "Keller")]


def test_a_new_customer_with_a_forgotten_name_is_asked_about(app):
    app("CREATE TABLE customers (id int PRIMARY KEY, name text)")
    app("INSERT INTO customers VALUES (41, 'Maria Keller')")
    app.db.attach("customers")
    app.db.forget("41")
    app("INSERT INTO customers VALUES (77, 'Maria Keller')")
    assert app.db.apply_ledger().review
    assert app("SELECT * FROM customers") == [(77, "Maria Keller")]


def test_hashes_are_made_again_however_they_are_written(app):
    def written(title, body):
        digest = hashlib.sha256(body.encode())
        forms = [f"sha256:{digest.hexdigest()}", base64.b64encode(digest.digest()).decode()]
        return title, body, [*forms, hashlib.md5((title + body).encode()).hexdigest()], digest.digest()

    app("CREATE TABLE t (id serial PRIMARY KEY, title text, body text, sums text[], raw bytea, u uuid, preview text)")
    row = written("Log", "Maria Keller is ill. It rains.")
    app("INSERT INTO t VALUES (1, %s, %s, %s, %s, md5(%s)::uuid, 'Maria Kell...')", *row, row[1])
    app.db.attach("t", text=["title", "body"])
    app.db.forget("Maria Keller")
    found = app("SELECT title, body, sums, raw, u = md5(body)::uuid, preview FROM t")
    assert found == [(*written("Log", "It rains."), True, "")]


@pytest.mark.parametrize(("kind", "value"), [("bit(64)", "1" * 64), ("jsonb", json.dumps([0.25] * 64))])
def test_another_copy_of_the_vector_is_never_left_behind(app, kind, value):
    app(f"CREATE TABLE t (id serial PRIMARY KEY, body text, other {kind})")
    app(f"INSERT INTO t VALUES (1, 'Maria Keller is ill. It rains.', %s::{kind})", value)
    app.db.attach("t", text="body")
    assert [e.code for e in app.db.plan("Maria Keller").excerpts if e.decision == "review"] == ["whole_row"]


def test_constraints_and_short_columns_are_met(app):
    app("""CREATE TABLE t (id serial PRIMARY KEY, body text NOT NULL UNIQUE CHECK (body <> ''), phone bigint,
           file varchar(30), n int)""")
    app("""INSERT INTO t VALUES (1, 'Maria Keller is ill.', NULL, 'a', 1), (2, 'Maria Keller rang.', NULL, 'b', 1),
           (3, 'It rains.', 491705550101, 'c', 1), (4, 'It snows.', NULL, 'Maria Keller.pdf', 1)""")
    app.db.attach("t", text="body", source="file")
    app.db.register("C-1001", names=["Maria Keller"], identifiers=["+49 170 5550101"])
    assert app.db.forget("C-1001", review="keep").status == "verified"
    assert not any(text in app.dump("t") for text in ("Keller", "5550101"))
    assert app.column("SELECT body FROM t WHERE id > 2 ORDER BY id") == ["It rains.", "It snows."]


def test_slips_in_a_mapping_are_refused(app):
    app.chunks(("It rains.", {"user_id": "C-1", "tenant": "a"}), where={"meta.tenant": "a"})
    for where in ({"meta.tenant": "b"}, None):
        with pytest.raises(InvalidInput, match="another `where`"):
            app.db.attach("chunks", where=where)
    with pytest.raises(InvalidInput, match=r"did you mean meta\.user_id"):
        app.db.attach("chunks", owner="meta.userid", where={"meta.tenant": "a"})
    assert app.db.plan("Ann Lee").scope.unread == ("chunks where meta.tenant has another value",)
