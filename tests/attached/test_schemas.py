"""Other people's schemas: their names, keys, constraints, privileges and files."""

import random

import psycopg
import pytest

from forgetdb import Effect, ForgetDB, InvalidInput, TableError
from forgetdb.postgres.attached.rewriting import Rewriting
from tests.helpers import Cli
from tests.postgres.test_scrub import on_disk
from tests.servers import TcpServer, database_of

NOTES = """CREATE TABLE notes (id int PRIMARY KEY, user_id text, body text);
           INSERT INTO notes VALUES (1, 'C-1001', 'I have epilepsy.'), (2, 'C-2002', 'Maria Keller rang. It rains.')"""


def test_three_commands_on_a_partitioned_table_with_awkward_names(app):
    table = '"My Schema"."no""tes; DROP %s $1"'
    app.connection.execute(f"""
        CREATE SCHEMA "My Schema";
        CREATE TABLE {table} ("Te.nant" text, day date, "the %(text)s" text, PRIMARY KEY ("Te.nant", day))
            PARTITION BY LIST ("Te.nant");
        CREATE TABLE part PARTITION OF {table} DEFAULT;
        INSERT INTO {table} VALUES ('a''%', '2026-01-01', 'Maria Keller rang us up. It rains.'),
                                   ('b', '2026-01-01', 'Maria Keller rang us up. It snows.')""")
    cli = Cli(app.url, "default")
    [found] = cli.json("discover")
    assert (found["table"], found["mapping"]["key"]) == (table, ["Te.nant", "day"])
    before = app.dump("part")
    assert cli("attach", table, "--where", "Te.nant=a'%", "--index").exit_code == 0
    assert app.dump("part") == before
    receipt = cli.json("forget", "Maria Keller", "--yes")
    assert (receipt["status"], receipt["excerpts"][0]["key"]) == ("verified", "a'%, 2026-01-01")
    assert [row[2] for row in app("SELECT * FROM part ORDER BY 1")] == [
        "It rains.",
        "Maria Keller rang us up. It snows.",
    ]
    assert cli("detach", 'My Schema.no"tes; DROP %s $1').exit_code == 0
    assert (app.db.attachments(), app("SELECT 1 FROM pg_indexes WHERE indexdef LIKE '%row_words%'")) == ([], [])


def test_the_index_does_not_stop_a_role_with_no_right_to_our_schema(app, tcp_server):
    app(NOTES)
    app.db.attach("notes", index=True)
    role = f"writer_{database_of(app.url)}"
    insert = "INSERT INTO notes VALUES (3, 'C-3', E'Zo\\\\u00eb, 田中 and ' || repeat('x', 3000))"
    tcp_server.admin(
        f"CREATE ROLE {role}; GRANT ALL ON notes TO {role}; SET ROLE {role}; {insert}", database_of(app.url)
    )
    assert app.column("SELECT count(*) FROM notes") == [3]


def test_mappings_that_cannot_work_are_refused(app):
    app(f"{NOTES}; CREATE TABLE loose (body text); CREATE MATERIALIZED VIEW seen AS TABLE notes")
    for table, options, cause in [
        ("absent", {}, "no table"),
        ("loose", {}, "no primary key"),
        ("seen", {}, "materialised view"),
        ("notes", {"text": "bdy"}, "no column 'bdy'"),
        ("notes", {"text": "id"}, "not a column of text"),
        ("notes", {"where": {"id": "one"}}, "does not fit"),
        ("notes", {"embedder": "all-MiniLM-L6-v2"}, "no vectors"),
    ]:
        with pytest.raises((InvalidInput, TableError), match=cause):
            app.db.attach(table, **options)
    assert app.db.attachments() == []


def test_the_plan_shows_cascades_and_triggers(app):
    app(f"""{NOTES};
        CREATE TABLE replies (id int PRIMARY KEY, note int REFERENCES notes ON DELETE CASCADE);
        CREATE TABLE likes (reply int REFERENCES replies ON DELETE SET NULL);
        INSERT INTO replies VALUES (1, 1), (2, 1), (3, 2); INSERT INTO likes VALUES (1), (3);
        CREATE FUNCTION log() RETURNS trigger LANGUAGE plpgsql AS 'BEGIN RETURN NULL; END';
        CREATE TRIGGER history AFTER DELETE ON notes FOR EACH ROW EXECUTE FUNCTION log();
        CREATE TRIGGER greeting AFTER INSERT ON notes FOR EACH ROW EXECUTE FUNCTION log()""")
    app.db.attach("notes")
    effects = [
        Effect("notes", "trigger", "history"),
        Effect("notes", "cascade", "replies", 2),
        Effect("replies", "set null", "likes", 1),
    ]
    assert app.db.plan("C-1001").effects == app.db.forget("C-1001").audit.effects == effects


@pytest.mark.parametrize(
    ("obstacle", "cause"),
    [
        ("CREATE TABLE bills (note int REFERENCES notes); INSERT INTO bills VALUES (1)", "foreign key.*bills"),
        (
            "CREATE TABLE bills (note int REFERENCES notes INITIALLY DEFERRED); INSERT INTO bills VALUES (1)",
            "foreign key",
        ),
        ("ALTER TABLE notes ADD CHECK (length(body) > 10)", "breaks a constraint"),
        ("REVOKE DELETE ON notes FROM app", "lacks a privilege"),
        ("REVOKE SELECT ON notes FROM app", "may not read"),
        ("ALTER TABLE notes RENAME body TO text", "no column 'body'"),
        ("ALTER TABLE notes RENAME TO other", "is gone"),
        (
            "ALTER TABLE notes ENABLE ROW LEVEL SECURITY, FORCE ROW LEVEL SECURITY; "
            "CREATE POLICY p ON notes USING (id = 0)",
            "row-level security",
        ),
    ],
)
def test_an_obstacle_is_named_and_nothing_changes(app, tcp_server, obstacle, cause):
    app(NOTES)
    app.db.attach("notes")
    app.db.register("C-1001", names=["Maria Keller"])
    app(obstacle)
    with pytest.raises(TableError, match=cause) as raised:
        app.db.forget("C-1001")
    assert "Keller" not in str(raised.value)
    rows = tcp_server.admin(f"TABLE {'other' if 'gone' in cause else 'notes'} ORDER BY 1", database_of(app.url))
    assert [row[2] for row in rows] == ["I have epilepsy.", "Maria Keller rang. It rains."]
    assert (app.db.status().entities, app.db.receipts(), app.db.add("a", "b", "c").added) == (1, [], 1)


def test_a_policy_that_hides_nothing_is_no_obstacle(app):
    app(f"{NOTES}; ALTER TABLE notes ENABLE ROW LEVEL SECURITY, FORCE ROW LEVEL SECURITY")
    app("CREATE POLICY everything ON notes TO app USING (true)")
    app.db.attach("notes")
    assert app.db.forget("C-1001").status == "verified"


def test_scrub_reaches_tables_statistics_and_expression_indexes(with_key):
    with TcpServer(wal_recycle="off") as server, server.connect() as sql, ForgetDB(server.url()) as db:
        sql.execute(f"""{NOTES};
            INSERT INTO notes SELECT n, 'C-1001', 'I have epilepsy.' FROM generate_series(3, 9) n;
            CREATE INDEX ON notes (upper(body)); CREATE STATISTICS pairs (mcv) ON user_id, body FROM notes;
            CREATE TABLE diary (id int PRIMARY KEY, user_id text, body text);
            INSERT INTO diary SELECT n, 'C-1001', 'quinsy' FROM generate_series(1, 5) n; ANALYZE""")
        for table in ("notes", "diary"):
            db.attach(table, index=True)
        db.forget("C-1001")
        needles = {text: text.encode() for text in ("epilepsy", "EPILEPSY", "C-1001", "quinsy")}

        plain = db.scrub()
        assert (plain.ok, plain.erasures, "--attached" in plain.warnings[0]) == (True, 0, True)
        assert on_disk(server.data, needles) == needles.keys()
        with psycopg.connect(server.url()) as reader:
            reader.execute("LOCK notes IN ACCESS SHARE MODE")
            assert "notes was not rewritten" in db.scrub(attached=True, wait=0).blockers[0]
        assert db.status().unscrubbed == 1
        report = db.scrub(attached=True)
        assert (report.blockers, report.erasures, db.status().unscrubbed) == ((), 1, 0)
        assert on_disk(server.data, needles) == set()


def test_scrub_is_not_misled_by_a_freeze_a_parent_or_a_partial_index(with_key, monkeypatch):
    with TcpServer(wal_recycle="off") as server, server.connect() as sql, ForgetDB(server.url()) as db:
        sql.execute("""
            CREATE TABLE every (id int PRIMARY KEY, user_id text, body text) PARTITION BY RANGE (id);
            CREATE TABLE notes PARTITION OF every DEFAULT; CREATE INDEX ON notes (upper(body)) WHERE id > 1;
            INSERT INTO every SELECT n, 'C-1001', 'I have epilepsy.' FROM generate_series(2, 9) n;
            INSERT INTO every VALUES (1, 'C-2002', 'It rains.'); ANALYZE every""")
        db.attach("notes")
        db.forget("C-1001")
        rewrite = Rewriting.rewrite
        monkeypatch.setattr(Rewriting, "rewrite", lambda *given: sql.execute("VACUUM FREEZE notes") and rewrite(*given))
        assert db.scrub(attached=True).blockers == ()
        assert on_disk(server.data, {text: text.encode() for text in ("epilepsy", "EPILEPSY", "C-1001")}) == set()


def test_scrub_says_what_it_may_not_rewrite(app, tcp_server):
    tcp_server.admin(
        f"{NOTES}; GRANT ALL ON notes TO app; ALTER DATABASE {database_of(app.url)} OWNER TO admin",
        database_of(app.url),
    )
    app.db.attach("notes")
    app.db.forget("C-1001")
    blockers = " ".join(app.db.scrub(attached=True, wait=0).blockers)
    assert "does not own notes" in blockers
    assert "pg_statistic" in blockers


def test_the_quick_filter_before_a_search_drops_no_row_that_a_close_reading_finds(app):
    chance = random.Random(3)
    forms = [
        "Keller",
        "KELLER",
        "Kel-ler",
        "K\\u0065ller",
        "Kéller",
        "Ｋeller",
        "Kel\u00adler",
        "Kel&#108;er",
        "Kel’ler",
        "Kell",
    ]
    around = ["", " ", "’", "“a” ", "x", "\n", "…", "€", "%20", "ß"]
    app("CREATE TABLE notes (id serial PRIMARY KEY, body text)")
    texts = ["".join(map(chance.choice, (around, forms, around))) for _ in range(400)]
    app("INSERT INTO notes (body) SELECT unnest(%s::text[])", texts)
    app.db.attach("notes")
    with app.db._session.read() as contents:
        rows = contents.tables.attached.opened()[0].fields.rows
        found = len(list(rows.with_words(["keller"]))), len(list(rows.containing([["keller"]])))
    closely = """SELECT count(*) FILTER (WHERE forgetdb.row_words(body) @@ $$'keller' | '?'$$),
        count(*) FILTER (WHERE strpos(forgetdb.row_letters(body), 'keller') > 0) FROM notes"""
    assert app(closely) == [found]
    assert 100 < found[0] < found[1] < 400
