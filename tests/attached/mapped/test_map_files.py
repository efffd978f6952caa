import pytest

from benchmarks.serving import serving
from forgetdb import BadFile, parse_map
from forgetdb.cli import demo_shop
from tests.helpers import Cli, http_client

USERS = "CREATE TABLE users (id int PRIMARY KEY, name text, email text); CREATE TABLE notes (user_id int, body text)"
BAD = {
    "[tables.users]\nperson = {name = ": "line 2",
    "": r"no \[tables.NAME\]",
    "[tables.users]\npersn = {}": "unknown key 'persn'; did you mean person",
    "[tables.users]\nerase = 'shred'": r"tables.users.erase must be",
    "[tables.users]\nerase = 'keep'": r"tables.users.reason",
    "[tables.users]\nowner = 7": r"tables.users.owner must be",
    "[tables.users]\nperson = {name = 'nom'}": r"tables.users.person.name: there is no column 'nom'",
    "[tables.users]\nperson = {name = 'name'}\nerase = 'anonymise'\nkeep = 'NAME'": r"tables.users.keep",
    "[tables.notes]\nowner = 'user_id -> people.id'": r"tables.notes.owner: there is no table and column 'people.id'",
    "[tables.people]\npersonal = false": r"tables.people: the database has no such table",
}


def test_a_bad_file_is_refused_by_its_line_or_key_and_changes_nothing(app, tmp_path):
    app(USERS)
    app.mapped()
    receipts = len(app.db.receipts())
    for text, message in BAD.items():
        (tmp_path / "map.toml").write_text(text)
        with pytest.raises(BadFile, match=message):
            app.db.apply_map(tmp_path / "map.toml")
    assert len(app.db.receipts()) == receipts
    assert app.db.check_map().ok


def test_a_file_as_people_type_it(app, tmp_path):
    app(f"{USERS}; INSERT INTO users VALUES (1, 'Ann Lee', 'a@example.org')")
    app("INSERT INTO notes VALUES (1, 'x'), (2, 'y')")
    text = "[tables.'public.USERS']\nperson.name = 'Name'\nerase = 'Anonymize'\n\n[tables.Notes]\nowner = ' user_id '\n"
    (tmp_path / "map.toml").write_text(text, "utf-8-sig", newline="\r\n")
    app.db.apply_map(tmp_path / "map.toml")
    assert app.erase("Ann Lee") == (["notes (1,x)", 'users (1,"Ann Lee",a@example.org)'], ["users (1,,)"])


def test_check_finds_each_kind_of_drift_and_an_update_keeps_the_edits(app):
    app(demo_shop.SHOP)
    text = app.db.propose_map().text.replace('keep = ["placed", "total"]', 'keep = ["total"]  # the auditor agrees')
    app.mapped(text)
    app("""ALTER TABLE orders RENAME total TO gross; ALTER TABLE customers DROP phone; DROP TABLE newsletter;
        ALTER TABLE posts RENAME TO messages; ALTER TABLE products ALTER title TYPE varchar(80);
        CREATE TABLE cards (customer_id int REFERENCES customers);
        ALTER TABLE orders ADD packed_by int REFERENCES staff""")
    assert {(each.kind, each.table, each.column) for each in app.db.check_map().drift if each.kind != "broken"} == {
        ("renamed", "orders", "total"),
        ("dropped", "customers", "phone"),
        ("dropped", "newsletter", None),
        ("renamed", "posts", None),
        ("retyped", "products", "title"),
        ("new", "cards", None),
        ("new", "orders", "packed_by"),
    }
    updated = app.db.propose_map(parse_map(text))
    assert 'keep = ["gross"]  # the auditor agrees' in updated.text.replace(', "packed_by"', "")
    assert (updated.tables["orders"].points_to, updated.tables["cards"].owner) == (("packed_by",), ("customer_id",))
    assert app.db.check_map(updated).ok
    assert app.db.propose_map(updated).text == updated.text


def test_three_commands(app, tmp_path):
    app(demo_shop.SHOP)
    cli, file = Cli(app.url, "default"), tmp_path / "forgetdb.toml"
    file.write_text(cli("map", "propose").stdout)
    assert "made an index for orders.customer_id" in cli("map", "apply", file, "--index").stdout
    assert "orders 1: anonymise 1 column (ship_to); through orders.customer_id" in cli("plan", demo_shop.MAILBOX).stdout
    assert cli("forget", demo_shop.MAILBOX, "--yes").stdout.startswith("verified: 5 rows and 2 sentences erased")
    assert cli("map", "check").exit_code == 0
    app("ALTER TABLE customers ADD nickname text")
    assert cli("map", "check", file).exit_code == 1
    cli("map", "propose", "--update", file)
    assert cli("map", "check", file).exit_code == 0


def test_names_stay_names(app):
    app("""CREATE SCHEMA "my app";
        CREATE TABLE "my app"."User" ("I d" int PRIMARY KEY, "e-mail %s" text UNIQUE, "fullName" text);
        CREATE TABLE "a""b\n[x]" ("userId" int REFERENCES "my app"."User", "$1; --" text);
        INSERT INTO "my app"."User" VALUES (1, 'a@example.org', 'Ann O''Lee');
        INSERT INTO "a""b\n[x]" VALUES (1, 'x')""")
    app.mapped(index=True)
    assert app.db.forget("a@example.org").status == "verified"
    assert app('SELECT * FROM "a""b\n[x]"') == app('SELECT * FROM "my app"."User"') == []


def test_the_three_steps_over_http(app):
    app(demo_shop.SHOP)
    with serving(app.url) as (_, port), http_client(port) as api:
        assert api.post("map", json={"text": "[tables.users]\npersn = {}"}).is_client_error
        assert api.post("map", json={"text": api.get("map/proposal").json()["text"]}).is_success
        assert api.get("map/check").json()["ok"]
        assert api.post("forget", json={"entity": demo_shop.MAILBOX}).json()["status"] == "verified"
    assert not any(demo_shop.MAILBOX in row for row in app.everything())
