import pytest

from forgetdb import TableError

USERS = """CREATE TABLE users (id int PRIMARY KEY, name text NOT NULL, email text NOT NULL UNIQUE);
           INSERT INTO users VALUES (1, 'Odile Marchetti', 'odile@example.org'),
                                    (2, 'Tomas Reyes', 'tomas@example.org');"""
PERSON = '[tables.users]\nperson = {name = "name", identifiers = "email"}\n'
HER = 'users (1,"Odile Marchetti",odile@example.org)'


def tables(rows):
    return [row.split()[0] for row in rows]


@pytest.mark.parametrize("action", ["RESTRICT", "CASCADE", "SET NULL", "NO ACTION DEFERRABLE INITIALLY DEFERRED"])
def test_no_row_of_another_goes_whatever_the_foreign_key_says(app, action):
    app(f"""{USERS}
        CREATE TABLE posts (id int PRIMARY KEY, author_id int NOT NULL REFERENCES users ON DELETE {action}, body text);
        CREATE TABLE comments (id int PRIMARY KEY, author_id int NOT NULL REFERENCES users ON DELETE {action},
            post_id int NOT NULL REFERENCES posts ON DELETE {action}, body text);
        INSERT INTO posts VALUES (1, 1, 'answered'), (2, 1, 'unanswered'), (3, 2, 'his');
        INSERT INTO comments VALUES (1, 2, 1, 'his reply'), (2, 1, 3, 'her reply'), (3, 1, 2, 'her own')""")
    app.mapped()
    gone, came = app.erase("odile@example.org")
    assert tables(gone) == ["comments", "comments", "posts", "posts", "users"]
    assert came[0] == "posts (1,1,)"
    assert app.column("SELECT body FROM comments") == ["his reply"]


def test_a_cycle_and_a_self_reference_are_deleted_and_a_pointer_is_nulled(app):
    app(f"""{USERS}
        CREATE TABLE photos (id int PRIMARY KEY, user_id int NOT NULL REFERENCES users ON DELETE RESTRICT,
            crop_of int REFERENCES photos ON DELETE RESTRICT);
        INSERT INTO photos VALUES (1, 1, NULL), (2, 1, 1), (3, 2, 1);
        ALTER TABLE users ADD avatar int REFERENCES photos; UPDATE users SET avatar = id + 1;
        ALTER TABLE users ALTER avatar SET NOT NULL;
        CREATE TABLE likes (user_id int REFERENCES users, photo_id int REFERENCES photos);
        INSERT INTO likes VALUES (1, 3), (1, 3), (2, 3)""")
    app.mapped()
    gone, came = app.erase("users:1")
    assert tables(gone) == ["likes", "likes", "photos", "photos", "photos", "users"]
    assert came == ["photos (3,2,)"]


def test_placeholders_meet_types_lengths_uniqueness_and_checks(app):
    app(r"""CREATE TYPE sex AS ENUM ('x', 'f', 'm'); CREATE DOMAIN postcode AS text CHECK (VALUE ~ '^\d{4} [A-Z]{2}$');
        CREATE TABLE members (id int PRIMARY KEY, name varchar(4) NOT NULL CHECK (name <> ''),
            email text NOT NULL CHECK (email LIKE '%@%'), phone char(10) NOT NULL UNIQUE CHECK (phone ~ '^[0-9]{10}$'),
            born date NOT NULL CHECK (born < '2010-01-01'), height int NOT NULL CHECK (height BETWEEN 50 AND 250),
            joined date NOT NULL, quit date NOT NULL, CHECK (quit > joined), ssn bigint NOT NULL UNIQUE,
            sex sex NOT NULL, code postcode NOT NULL, ip inet NOT NULL, home point NOT NULL, photo bytea NOT NULL,
            token uuid NOT NULL UNIQUE, tags text[] NOT NULL, extra jsonb NOT NULL, face vector(3) NOT NULL,
            fax text, pager text, CHECK (fax IS NOT NULL OR pager IS NOT NULL),
            pay numeric(6, 2) NOT NULL CHECK (pay > 0),
            shout text GENERATED ALWAYS AS (upper(name)) STORED);
        CREATE UNIQUE INDEX ON members (lower(email));
        INSERT INTO members SELECT n, 'Ann' || n, 'ann' || n || '@example.org', '020794601' || n, '1984-03-09', 171,
            '2020-01-01', '2021-01-01', 123456780 + n, 'f', '1017 AB', '192.0.2.7', '(52,4)', 'JFIF', gen_random_uuid(),
            '{vegan}', '{"blood": "AB"}', '[1,2,3]', '555', NULL, 99 FROM generate_series(1, 3) n""")
    app.mapped('[tables.members]\nperson = {name = "name", identifiers = ["email", "phone"]}\nerase = "anonymise"')
    before = app("SELECT * FROM members ORDER BY id")
    for number in (1, 2):
        app.erase(f"ann{number}@example.org")
    after = app("SELECT * FROM members ORDER BY id")
    assert [old for old, new in zip(before[0], after[0], strict=True) if old == new and old is not None] == [1]
    assert after[2] == before[2]
    assert app.db.verify().ok
    assert app.db.plan("members:1").is_empty


def test_a_column_that_takes_no_placeholder_is_named_and_nothing_changes(app):
    app(f"{USERS} ALTER TABLE users ADD pin int NOT NULL DEFAULT 7919 CHECK (pin % 1000 = 919 AND pin / 1000 = 7)")
    app.mapped(PERSON + 'erase = "anonymise"')
    before = app.everything()
    with pytest.raises(TableError, match="no placeholder fits pin"):
        app.db.forget("users:1")
    assert app.everything() == before


def test_a_key_that_is_a_mailbox_changes_with_all_that_refers_to_it(app):
    app("""CREATE TABLE customers (email text PRIMARY KEY, name text);
        CREATE TABLE orders (id int PRIMARY KEY, email text NOT NULL REFERENCES customers, total numeric);
        INSERT INTO customers VALUES ('odile@example.org', 'Odile Marchetti'), ('tomas@example.org', 'Tomas Reyes');
        INSERT INTO orders VALUES (1, 'odile@example.org', 5), (2, 'tomas@example.org', 6)""")
    app.mapped()
    gone, came = app.erase("Odile Marchetti")
    assert tables(gone) == tables(came) == ["customers", "orders"]
    assert "odile" not in str(app.everything()).lower()
    assert app.db.verify().ok


def test_partitions_heirs_and_tables_with_no_key(app):
    app(f"""{USERS}
        CREATE TABLE visits (user_id int REFERENCES users, day date NOT NULL, ip inet) PARTITION BY RANGE (day);
        CREATE TABLE visits_old PARTITION OF visits FOR VALUES FROM (MINVALUE) TO ('2025-01-01');
        CREATE TABLE visits_new PARTITION OF visits DEFAULT;
        INSERT INTO visits VALUES (1, '2024-05-01', '192.0.2.1'), (1, '2025-05-01', '192.0.2.1'),
            (2, '2025-05-01', NULL);
        CREATE TABLE notes (id int PRIMARY KEY, user_id int, body text);
        CREATE TABLE old_notes (secret text) INHERITS (notes);
        INSERT INTO notes VALUES (1, 1, 'hers'), (2, 2, 'his');
        INSERT INTO old_notes VALUES (2, 1, 'hers', 'x'),
            (1, 2, 'It rained. Odile Marchetti rang. It stopped.', 'y')""")
    app.mapped(index=True)
    gone, came = app.erase("odile@example.org")
    assert tables(gone) == ["notes", "old_notes", "old_notes", "users", "visits_new", "visits_old"]
    assert came == ['old_notes (1,2,"It rained. It stopped.",y)']
    assert app.db.verify().ok


def test_an_address_goes_with_her_unless_someone_else_lives_there(app):
    app(f"""{USERS} INSERT INTO users VALUES (3, 'Ines Okafor', 'ines@example.org');
        CREATE TABLE addresses (id int PRIMARY KEY, street text NOT NULL);
        INSERT INTO addresses VALUES (1, '14 Alder Quay'), (2, '3 Lantern Row');
        ALTER TABLE users ADD address_id int REFERENCES addresses; UPDATE users SET address_id = least(id, 2)""")
    app.mapped()
    assert tables(app.erase("users:1")[0]) == ["addresses", "users"]
    assert tables(app.erase("users:2")[0]) == ["users"]
    assert tables(app.erase("users:3")[0]) == ["addresses", "users"]


def test_what_a_trigger_copies_is_erased_and_a_view_is_refreshed(app):
    app(f"""{USERS} CREATE TABLE history (id serial PRIMARY KEY, old jsonb);
        INSERT INTO history (old) VALUES ('{{"what": "start"}}');
        CREATE FUNCTION log() RETURNS trigger LANGUAGE plpgsql AS
            'BEGIN INSERT INTO public.history (old) VALUES (to_jsonb(OLD)); RETURN NULL; END';
        CREATE TRIGGER log AFTER UPDATE OR DELETE ON users FOR EACH ROW EXECUTE FUNCTION log();
        CREATE MATERIALIZED VIEW mailing AS SELECT email FROM users""")
    app.mapped()
    assert app.erase("odile@example.org") == (["mailing (odile@example.org)", HER], [])


def test_a_trigger_that_deletes_a_strangers_row_stops_everything(app):
    app(f"""{USERS} CREATE FUNCTION spite() RETURNS trigger LANGUAGE plpgsql AS
            'BEGIN DELETE FROM public.users; RETURN NULL; END';
        CREATE TRIGGER spite AFTER DELETE ON users FOR EACH ROW EXECUTE FUNCTION spite()""")
    app.mapped()
    with pytest.raises(TableError, match="1 more rows of users"):
        app.db.forget("users:1")
    assert len(app.everything()) == 2


def test_the_audit_fails_when_a_trigger_keeps_a_value(app):
    app(f"""{USERS} ALTER TABLE users ADD born date DEFAULT '1984-03-09';
        CREATE FUNCTION keep() RETURNS trigger LANGUAGE plpgsql AS 'BEGIN NEW.born = OLD.born; RETURN NEW; END';
        CREATE TRIGGER keep BEFORE UPDATE ON users FOR EACH ROW EXECUTE FUNCTION keep()""")
    app.mapped(PERSON + 'erase = "anonymise"')
    app.erase("users:1", "residual")
    assert [(item.table, item.key) for item in app.receipt.audit.survivors] == [("users", "1")]


def test_the_audit_fails_when_an_owned_row_is_left(app, monkeypatch):
    app(f"""{USERS} CREATE TABLE weights (id serial PRIMARY KEY, user_id int, kilos int);
        CREATE FUNCTION again() RETURNS trigger LANGUAGE plpgsql AS
            'BEGIN INSERT INTO public.weights (user_id, kilos) VALUES (OLD.user_id, OLD.kilos); RETURN NULL; END';
        CREATE TRIGGER again AFTER DELETE ON weights FOR EACH ROW EXECUTE FUNCTION again();
        INSERT INTO weights (user_id, kilos) VALUES (1, 60)""")
    app.mapped()
    app.erase("users:1", "residual")
    assert [item.table for item in app.receipt.audit.survivors] == ["weights"]


def test_the_audit_fails_when_a_key_that_stays_spells_her_name(app):
    app(f"""{USERS} CREATE TABLE pages (slug text PRIMARY KEY, user_id int REFERENCES users, body text);
        CREATE TABLE links (id int PRIMARY KEY, slug text NOT NULL REFERENCES pages);
        INSERT INTO pages VALUES ('odile-marchetti', 1, 'Hello'); INSERT INTO links VALUES (1, 'odile-marchetti')""")
    app.mapped(PERSON + '[tables.pages]\nowner = "user_id"\n[tables.links]\npersonal = false')
    app.erase("users:1", "residual")
