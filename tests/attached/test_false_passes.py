"""Ways in which a person could stay in a table behind a `verified`."""

import json

import numpy as np
import pytest

from benchmarks.embeddings_server import embeddings_server
from forgetdb import ModelError
from tests.attached.test_erasing_rows import LEFT, MIXED


def test_the_audit_reads_what_a_trigger_has_copied(app):
    app("""CREATE TABLE notes (id int PRIMARY KEY, user_id int, body text);
           CREATE TABLE history (LIKE notes INCLUDING ALL);
           INSERT INTO notes VALUES (1, 7, 'I have epilepsy.');
           CREATE FUNCTION keep() RETURNS trigger LANGUAGE plpgsql
           AS 'BEGIN INSERT INTO history VALUES (OLD.*); RETURN OLD; EXCEPTION WHEN OTHERS THEN RAISE; END';
           CREATE TRIGGER keep AFTER DELETE ON notes FOR EACH ROW EXECUTE FUNCTION keep()""")
    for table in ("notes", "history"):
        app.db.attach(table, text="body", owner="user_id")
    assert app.db.forget("7", check=False).status == "residual"
    assert (app.db.forget("7").status, app.dump("history"), app.db.verify().ok) == ("verified", "", True)


@pytest.mark.parametrize(
    ("kind", "value", "is_cut"),
    [
        ("inner_note", "'Maria Keller rang'", True),
        ("document[]", """ARRAY['{"by": "Maria Keller"}']::document[]""", True),
        ("hstore", r"""'by=>"Maria Keller", "a\"b"=>"c\\d", none=>NULL'""", True),
        ("person", "'Maria Keller'", False),
        ("person[]", "'{Maria Keller}'", False),
        ("tsvector", "to_tsvector('english', 'We called Maria Keller')", False),
        ("bytea", r"'\xff00'::bytea || convert_to(repeat('x ', 99) || 'MARIA KELLER', 'UTF8')", False),
        ("bytea[]", "ARRAY[convert_to('Maria Keller', 'UTF8')]", False),
    ],
)
def test_a_name_is_found_in_a_column_of_any_type(app, kind, value, is_cut):
    app(f"""CREATE EXTENSION hstore; CREATE TYPE person AS ENUM ('Maria Keller'); CREATE DOMAIN document AS jsonb;
            CREATE DOMAIN note AS varchar(40); CREATE DOMAIN inner_note AS note;
            CREATE TABLE t (id int PRIMARY KEY, body text, extra {kind});
            INSERT INTO t VALUES (1, 'It rains.', {value}), (2, 'It snows.', NULL)""")
    app.db.attach("t", text="body")
    app.db.forget("Maria Keller", check=False)
    if not is_cut:
        [asked] = [item for item in app.db.reviews() if item.is_details]
        assert app.db.review(delete=[asked.id]).status == "verified"
    assert "keller" not in app.dump("t").lower()
    assert app.column("SELECT body FROM t ORDER BY id") == ["It rains.", "It snows."][not is_cut :]
    if kind == "hstore":
        assert app.column("SELECT to_json(extra) FROM t WHERE id = 1") == [{"by": "", 'a"b': "c\\d", "none": None}]


def test_what_is_not_read_as_text_is_listed(app):
    app("""CREATE TYPE mood AS ENUM ('calm');
           CREATE TABLE t (id int PRIMARY KEY, body text, words tsvector, scan bytea, mood mood, seen date)""")
    app.db.attach("t", text="body", metadata=[])
    assert set(app.db.verify().scope.unread) == {"t.words", "t.scan", "t.mood"}


def test_a_review_outlives_an_edit_of_its_sentence(app):
    app("CREATE TABLE t (id int PRIMARY KEY, body text)")
    app("INSERT INTO t VALUES (1, 'Maria Keller rang.'), (2, 'It rains. Mrs Keller has epilepsy. The roof leaks.')")
    app.db.attach("t")
    app.db.forget("Maria Keller", reference="R", check=False)
    app("UPDATE t SET body = replace(body, 'epilepsy.', 'epilepsy! It is mild.')")
    first, second = app.db.reviews()
    assert (first.text, second.text, first.code) == ("Mrs Keller has epilepsy!", "It is mild.", "changed")
    assert (app.db.request("R").status, app.db.verify().ok) == ("needs_review", False)
    assert app.db.review(delete=[first.id]).status == "needs_review"
    assert app.db.review(keep=[second.id]).status == "verified"
    app("UPDATE t SET body = body || ' It snows.'")
    assert (app.db.reviews(), app.db.request("R").status) == ([], "verified")


def test_a_vector_of_another_size_is_not_replaced_by_ours(app):
    app("CREATE TABLE chunks (id serial PRIMARY KEY, body text, meta jsonb, embedding vector NOT NULL)")
    app("INSERT INTO chunks (body, embedding) SELECT %s, '[1,2,3]' FROM generate_series(1, 60)", "It rains.")
    app("UPDATE chunks SET body = %s WHERE id = 1", MIXED)
    app.add(MIXED)
    app.db.attach("chunks", embedder="all-MiniLM-L6-v2")
    assert app.db.forget("Maria Keller", check=False).status == "needs_review"
    assert app("SELECT body, vector_dims(embedding) FROM chunks WHERE id IN (1, 61) ORDER BY id") == [
        (MIXED, 3),
        (LEFT, 384),
    ]


def test_vectors_that_are_padded_with_zeros(app):
    def padded(text):
        return json.dumps(np.pad(json.loads(app.vector(text)), (0, 128)).tolist())

    app("CREATE TABLE chunks (id serial PRIMARY KEY, body text, embedding vector(512) NOT NULL)")
    app("INSERT INTO chunks (body, embedding) VALUES (%s, %s)", MIXED, padded(MIXED))
    app.db.attach("chunks", embedder="all-MiniLM-L6-v2")
    assert app.db.forget("Maria Keller").status == "verified"
    assert app.column("SELECT embedding <=> %s FROM chunks", padded(LEFT))[0] < 1e-5


def test_an_endpoint_with_shorter_vectors_small_batches_and_azures_header(app, monkeypatch):
    def shortened(text):
        return json.dumps(json.loads(app.vector(text))[:64])

    monkeypatch.setenv("FORGETDB_EMBEDDINGS_KEY", "secret")
    app("CREATE TABLE chunks (id serial PRIMARY KEY, body text, embedding vector(64) NOT NULL)")
    app("INSERT INTO chunks (body, embedding) SELECT %s, %s FROM generate_series(1, 7)", MIXED, shortened(MIXED))
    with embeddings_server(largest_batch=2, azure_key="secret") as (endpoint, _):
        options = {"embedder": "any", "endpoint": f"{endpoint}?api-version=2024-10-21"}
        with pytest.raises(ModelError, match="dimensions=64"):
            app.db.attach("chunks", **options)
        app.db.attach("chunks", dimensions=64, **options)
        assert app.db.forget("Maria Keller").status == "verified"
    assert max(app.column("SELECT embedding <=> %s FROM chunks", shortened(LEFT))) < 1e-5
