"""The person is planted where the map does not look."""

import json
import pickle
import random
import re
import threading

import msgpack
import psycopg
import pytest

from forgetdb import InvalidInput, UnattachedTables, as_text
from forgetdb.frozen.format1 import clear
from forgetdb.identity.known import Known
from forgetdb.postgres.attached import everything
from forgetdb.support import workers
from forgetdb.tables.sweeping import Search, whole_patterns
from forgetdb.text.mentions import Matcher
from forgetdb.text.sieve import Sieve

NAME, EMAIL, PHONE = "Inés Valdemar", "ines@example.org", "+47 912 34 567"
MAP = """[tables.users]
person = { name = ["name"], identifiers = ["email", "phone"] }
"""


def users(app, more=""):
    app("CREATE TABLE users (id serial PRIMARY KEY, name text, email text, phone text)")
    app(
        "INSERT INTO users (name, email, phone) VALUES (%s, %s, %s), ('Bo Lund', 'bo@example.org', '')",
        NAME,
        EMAIL,
        PHONE,
    )
    app.mapped(MAP + more)


def found(app, **options):
    findings = app.db.verify(sweep=True, **options).sweep.findings
    return {(each.table, each.column, each.key): each.explanation for each in findings}


def test_every_kind_of_column_and_table_is_read(app):
    users(app)
    app.erase(EMAIL, reference="DSR-1")
    assert "None has been made" in app.db.certificate("DSR-1").html
    assert found(app) == {}
    assert app.db.certificate("DSR-1").document["namespaces"][0]["sweep"]["rows"] == 1

    app(f"CREATE TYPE mood AS ENUM ('calm', '{NAME}'); CREATE TYPE label AS (rank int, who text)")
    planted = {
        "text": f"Rang {NAME.upper()} twice.",
        "jsonb": '{"to": ["INES+shop@example.org"]}',
        "json": r'{"note": "first\nIn\u00e9s Valdemar"}',
        "text[]": ["a", NAME],
        "varchar": "first_name: Inés\nlast_name: Valdemar",
        "varchar(200)": json.dumps({"body": json.dumps({"text": f"Hi\n{NAME}"})}),
        "mood": NAME,
        "label": f'(1,"{NAME}")',
        "xml": "<p>In&#233;s <b>Valdemar</b></p>",
        "bigint": 4791234567,
        "varchar(99)": "https://example.com/?to=ines%40example.org",
        "tsvector": "'valdemar':2 'inés':1 'aaa':3",
        "bytea": pickle.dumps({"who": NAME}),
        "bytea[]": [msgpack.packb(f"{NAME} has written a note that is just long enough for its length to be a letter")],
    }
    columns = ", ".join(f"c{number} {kind}" for number, kind in enumerate(planted))
    app(f"CREATE SCHEMA logs; CREATE TABLE logs.all (id int PRIMARY KEY, {columns})")
    for number, value in enumerate(planted.values()):
        app(f"INSERT INTO logs.all (id, c{number}) VALUES (%s, %s)", number, value)
    app("CREATE TABLE wide (raw bytea)")
    app("INSERT INTO wide VALUES (%s)", EMAIL.encode("utf-16"))
    app("CREATE TABLE old (id int PRIMARY KEY, surname text, born date, given text) PARTITION BY HASH (id)")
    app("CREATE TABLE old_0 PARTITION OF old FOR VALUES WITH (MODULUS 1, REMAINDER 0)")
    app("INSERT INTO old VALUES (7, 'Valdemar', NULL, 'Inés'), (8, 'Valdemar', NULL, 'Jon'), (9, 'Berg', NULL, 'Inés')")
    app("CREATE MATERIALIZED VIEW digest AS SELECT '912 34 567'::text AS line")

    report = app.db.verify(sweep=True)
    expected = {('logs."all"', f"c{number}", str(number)) for number in range(len(planted))}
    expected |= {("wide", "raw", "(0,1)"), ("old", "surname, given", "7"), ("digest", "line", "(0,1)")}
    assert {(each.table, each.column, each.key) for each in report.sweep.findings} == expected
    assert "rows in which the sweep found someone forgotten: 17" in report.problems
    assert "old.surname, given, row 7" in "\n".join(as_text(report, everything=True))
    certificate = app.db.certificate("DSR-1")
    assert (certificate.status, certificate.document["complete"]) == ("residual", False)
    assert "Found in digest.line, 1 row: nothing explains it." in certificate.html
    assert not re.search("Valdemar|example.org", " ".join(app.column("SELECT body FROM forgetdb.receipts")))

    app("DROP SCHEMA logs CASCADE; DROP TABLE wide, old; DROP MATERIALIZED VIEW digest")
    assert app.db.verify(sweep=True).ok
    assert app.db.certificate("DSR-1").document["complete"]


def test_a_table_that_the_map_calls_impersonal_is_read_too(app):
    app("CREATE TABLE tracks (id int PRIMARY KEY, composer text)")
    app("INSERT INTO tracks VALUES (1, %s)", NAME)
    users(app, "[tables.tracks]\npersonal = false\n")
    app.erase(EMAIL, reference="DSR-1")
    assert app.db.verify().ok
    report = app.db.verify(sweep=True)
    assert not report.ok
    assert app.db.request("DSR-1").needs == ["returned", "scrub"]

    with pytest.raises(InvalidInput, match="no finding"):
        app.db.verify(accept=["sweep-00000000"])
    assert app.db.verify(accept=[report.sweep.findings[0].id]).ok
    assert found(app) == {("tracks", "composer", "1"): "accepted"}
    assert app.db.request("DSR-1").status == "verified"
    app("UPDATE tracks SET composer = composer || ', 12 Elm Street, unpaid'")
    assert found(app) == {("tracks", "composer", "1"): None}


def test_someone_who_has_the_erased_address_too_is_no_namesake(app):
    users(app)
    app.erase(EMAIL)
    app("INSERT INTO users VALUES (9, %s, %s)", NAME, EMAIL)
    assert found(app) == {("users", "name", "9"): None, ("users", "email", "9"): None}


def test_a_name_with_its_apostrophe_doubled_for_sql_is_found(app):
    app("CREATE TABLE queries (id int PRIMARY KEY, body text)")
    app("INSERT INTO queries VALUES (1, %s)", "UPDATE members SET name='Declan O''Rourke'")
    with pytest.warns(UnattachedTables):
        app.erase("Declan O'Rourke", "not_found")
    assert found(app) == {("queries", "body", "1"): None}


def test_what_a_hold_a_keep_or_a_namesake_explains_is_shown_as_such(app):
    for table in ("invoices", "disputes", "notes"):
        app(f"CREATE TABLE {table} (id int PRIMARY KEY, email text, body text)")
    app("INSERT INTO invoices (id, email) VALUES (1, %s)", EMAIL)
    app("INSERT INTO disputes (id, email) VALUES (2, %s)", EMAIL)
    app("INSERT INTO notes (id, body) VALUES (3, 'Inés Valdemar Ortiz rang.'), (4, 'Ask Inés Valdemar Prado.')")
    kept = '[tables.invoices]\nowner = "email"\nerase = "keep"\nreason = "tax law"\n'
    users(app, kept + '[tables.disputes]\nowner = "email"\n[tables.notes]\ntext = ["body"]\n')
    app.db.hold(relation="disputes", reason="a lawsuit")
    app.erase(EMAIL, "needs_review")
    app.db.review(keep=[each.id for each in app.db.reviews() if each.key == "3"])
    app("INSERT INTO users VALUES (9, %s, 'other@example.net')", NAME)
    assert found(app) == {
        ("invoices", "email", "1"): "keep",
        ("disputes", "email", "2"): "hold",
        ("notes", "body", "3"): "keep",
        ("notes", "body", "4"): "review",
        ("users", "name", "9"): "namesake",
    }
    app("UPDATE users SET phone = %s WHERE id = 2", PHONE)
    app("CREATE TABLE mails AS SELECT 'To: ines@example.org' AS header")
    assert found(app)["mails", "header", "(0,1)"] is None


def test_what_the_role_cannot_read_is_listed(app, tcp_server):
    users(app)
    app.erase(EMAIL)
    with psycopg.connect(tcp_server.url(app.connection.info.dbname), autocommit=True) as admin:
        admin.execute(
            f"""CREATE TABLE secret AS SELECT '{EMAIL}' AS email;
            CREATE TABLE partly AS SELECT '{EMAIL}' AS shown, 'x' AS hidden; GRANT SELECT (shown) ON partly TO app;
            CREATE TABLE guarded AS SELECT '{EMAIL}' AS email; GRANT SELECT ON guarded TO app;
            ALTER TABLE guarded ENABLE ROW LEVEL SECURITY; SELECT lo_from_bytea(0, 'a')"""
        )
    sweep = app.db.verify(sweep=True).sweep
    assert [(each.table, each.column) for each in sweep.findings] == [("partly", "shown")]
    assert sweep.unread == (
        "guarded: row-level security may hide rows from the database role",
        "partly: the database role may not read hidden",
        "secret: the database role may not read it",
        "large objects: 1",
    )


def test_a_table_that_stays_locked_fails_the_sweep_and_keeps_its_findings(app, monkeypatch):
    users(app)
    app.erase(EMAIL, reference="DSR-1")
    app("CREATE TABLE mails AS SELECT 'To: ines@example.org' AS header")
    assert found(app)
    monkeypatch.setattr(everything, "_LONGEST_WAIT", "SET LOCAL lock_timeout = '10ms'")
    with app.connection.transaction():
        app("LOCK mails")
        report = app.db.verify(sweep=True)
    assert "tables that the sweep failed to read: 1" in report.problems
    assert app.db.request("DSR-1").status == "residual"


def test_writers_go_on_while_a_table_is_swept(app, monkeypatch):
    users(app)
    app.erase(EMAIL)
    app("CREATE TABLE big AS SELECT n, repeat('x', 500) AS filler FROM generate_series(1, 30000) n")
    in_row, written, steps = Search.in_row, threading.Event(), []

    def writing(*arguments):
        if not written.is_set():
            app("SET lock_timeout = '100ms'; UPDATE big SET filler = '' WHERE n < 9; DELETE FROM big WHERE n = 9")
            written.set()
        return in_row(*arguments)

    monkeypatch.setattr(Search, "in_row", writing)
    sweep = app.db.verify(sweep=True, progress=lambda *step: steps.append(step)).sweep
    assert (sweep.rows, sweep.unread, written.is_set()) == (30_001, (), True)
    assert ("Sweeping", 5_000) in [step[:2] for step in steps]


def test_the_sieve_lets_through_all_that_the_matcher_would_find():
    known = Known(
        ["Inés Valdemar", "Seán O'Neill", "山田太郎", "Ann van der Berg"], ["C-1001"], [EMAIL, PHONE, "@ines_v"]
    )
    patterns = whole_patterns(known.patterns(clear, partial=False))
    sieve, matcher, chance = Sieve(patterns, clear), Matcher(patterns), random.Random(7)
    forms = [
        *known.certain,
        "INES VALDEMAR",
        "Valdemar, Ines",
        "In=C3=A9s Valdemar",
        "InÃ©s Valdemar",
        "(0047) 91234567",
    ]
    forms += [
        "ines_valdemar",
        "Sean O&#39;Neill",
        "Inés\\nValdemar",
        "*Inés* Valdemar",
        "ines+a@example.org",
        "Valdemar",
    ]
    around = ["", " ", "\n", '"', "see ", ".", "=", "1 ", "x", "é", "<b>", "\\n", "%20", "(", "-", "、"]
    texts = ["".join(map(chance.choice, (around, around, forms, around, around))) for _ in range(3_000)]
    named = [text for text in texts if matcher.in_text(text, "text")]
    assert len(named) > 1_000
    assert [text for text in named if not sieve.read(text)[0]] == []
    assert sieve.read("Jon Valdemar met Inés at 912 34 568.") == (False, [])


def test_workers_find_the_same(app, monkeypatch):
    users(app)
    app.erase(EMAIL)
    app("CREATE TABLE log AS SELECT n AS id, 'line ' || n AS line FROM generate_series(1, 3500) n")
    app("UPDATE log SET line = %s WHERE id %% 1000 = 7", f"mail to {EMAIL}")
    alone = found(app)
    monkeypatch.setattr(workers, "SECONDS_ALONE", 0)
    assert (len(alone), found(app)) == (4, alone)
