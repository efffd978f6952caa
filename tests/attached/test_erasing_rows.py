import hashlib
import json

import numpy as np
import pytest

from benchmarks.embeddings_server import embeddings_server
from forgetdb import ForgetDB, LargeErasure, ModelError, StalePlan, UnattachedTables, as_json, as_text
from forgetdb.postgres.attached.table_rows import TableRows
from tests.helpers import Cli

MIXED = "The roof leaks. Maria Keller has epilepsy. She takes a pill for it. Jonas Brandt mends the crane."
LEFT = "The roof leaks. Jonas Brandt mends the crane."


def test_owned_rows_go_and_others_are_cut_with_a_new_vector(app):
    app.chunks((MIXED, {"user_id": "C-2"}), ("I live in Tromsdalen.", {"user_id": "C-1001"}), "The sea is calm.")
    app.db.register("C-1001", names=["Maria Keller"])
    app.db.add_text("Maria Keller rang. The line was bad.")
    receipt = app.db.forget("Maria Keller")
    assert (receipt.status, app.bodies()) == ("verified", [LEFT, "The sea is calm."])
    assert [passage.text for passage in app.db.passages()] == ["The line was bad."]
    assert app.column("SELECT embedding <=> %s FROM chunks WHERE id = 1", app.vector(LEFT))[0] < 1e-5
    assert {(e.table, e.key, e.deletes_row) for e in receipt.excerpts if e.table} == {
        ("chunks", "1", False),
        ("chunks", "2", True),
    }
    assert {"  chunks: 1 row deleted", "  chunks: text cut from 1 row"} <= set(as_text(receipt))
    assert as_json(receipt)["scope"]["tables"] == ["chunks"]
    assert not any(word in app.dump("forgetdb.receipts") for word in ("Keller", "C-1001", "epilepsy"))


def test_every_copy_in_the_row_goes_and_the_rest_stays_to_the_last_digit(app):
    app("""CREATE TABLE notes (id uuid PRIMARY KEY DEFAULT gen_random_uuid(), body text, extra json, tags text[],
           checksum text, words tsvector, weighted tsvector)""")
    nested = json.dumps({"text": MIXED, "by": "Zoë"})
    extra = f'{{"b": 1.10, "a": {json.dumps(nested)}, "preview": "She takes a pill f...", "Maria Keller": 7}}'
    app(
        "INSERT INTO notes VALUES (DEFAULT, %s, %s, %s, md5(%s), to_tsvector('english', %s), "
        "setweight(to_tsvector('simple', %s), 'A'))",
        *(MIXED, extra, ["urgent", "maria_keller"], MIXED, MIXED, MIXED),
    )
    app.db.attach("notes", text="body")
    assert app.db.forget("Maria Keller").status == "verified"
    assert not any(word in app.dump("notes").lower() for word in ("maria", "keller", "epilep", "pill"))
    [(extra, tags, checksum, is_remade, weighted)] = app(
        "SELECT extra::text, tags, checksum, words = to_tsvector('english', body), weighted::text FROM notes"
    )
    assert extra.startswith('{"b": 1.10, "a": ')
    assert json.loads(json.loads(extra)["a"]) == {"text": LEFT, "by": "Zoë"}
    assert (tags, checksum, is_remade) == (["urgent", ""], hashlib.md5(LEFT.encode()).hexdigest(), True)
    assert "'crane':" in weighted


@pytest.mark.parametrize("index", [False, True])
def test_sql_finds_whatever_the_matcher_would(app, index):
    spellings = ["Søren Müller", "SØREN MÜLLER", "Soren Muller", "S&oslash;ren M&uuml;ller", "S%C3%B8ren%20M%C3%BCller"]
    app("CREATE TABLE t (id serial PRIMARY KEY, body text, data json)")
    for spelling in (*spellings, "Søren\nMüller", "“Søren Müller”", "Иван Петров", "田中一郎"):
        app("INSERT INTO t (body) VALUES (%s)", f"It rained. We met {spelling} today.")
        app("INSERT INTO t (data) VALUES (%s)", json.dumps({"a": json.dumps([f"Hello,\n{spelling}"])}))
    app.db.attach("t", text=["body", "data"], index=index)
    for name in ("Søren Müller", "Иван Петров", "田中一郎"):
        app.db.forget(name, review="delete")
    assert not any(part in app.dump("t").lower() for part in ("ller", "иван", "u0418", "田", "u7530"))
    assert app.dump("t").count("It rained.") == 9
    assert app.db.discover()[0].indexed == index


def test_overlapping_chunks_are_read_as_one_text(app):
    text = (
        "Maria Keller joined the harbour board in the spring of that year. She has had epilepsy since her childhood "
        "in the north. The warehouse roof will be repaired before winter. Keller thanked everybody."
    )
    chunks = [text[:100], text[81:165], text[144:]]
    app.chunks(*((chunks[n], {"source": "minutes"}) for n in (2, 0, 1)), ("She has a boat.", {"source": "other"}))
    # At the default limit, the model would ask about the roof.
    app.db.forget("Maria Keller", review_from=0.4)
    assert [body.strip() for body in app.bodies()] == [
        "be repaired before winter.",
        text[121:165].strip(),
        "She has a boat.",
    ]
    assert app.db.verify().ok


def test_a_short_name_in_a_separate_record_of_the_same_source_is_only_asked_about(app):
    tickets = ["Maria Keller wants a refund.", "Maria cannot log in.", "The site is slow."]
    app.chunks(*((text, {"source": "tickets.csv"}) for text in tickets))
    receipt = app.db.forget("Maria Keller", check=False)
    assert (receipt.status, app.bodies()) == ("needs_review", tickets[1:])


def test_a_customers_name_leads_to_what_her_id_owns(app):
    app("""CREATE TABLE customers (id int PRIMARY KEY, name text, email text UNIQUE);
           CREATE TABLE orders (id int PRIMARY KEY, customer_id int REFERENCES customers, item text);
           INSERT INTO customers VALUES (1, 'Maria Keller', 'mk84@example.org'), (2, 'Jonas Brandt', 'jb@example.org');
           INSERT INTO orders VALUES (1, 1, 'insulin'), (2, 2, 'rope')""")
    for table in ("customers", "orders"):
        app.db.attach(table)
    assert app.db.forget("Maria Keller", check=False).status == "needs_review"
    assert app.db.review(delete={item.group for item in app.db.reviews()}).status == "verified"
    assert (app.column("SELECT name FROM customers"), app.column("SELECT item FROM orders")) == (
        ["Jonas Brandt"],
        ["rope"],
    )


def test_a_source_is_forgotten_and_one_that_names_the_person_is_hidden(app):
    app.chunks(("The sea is calm.", {"source": "Maria Keller.txt"}), ("The roof leaks.", {"source": "b"}), "It rains.")
    app.db.forget("Maria Keller", review="keep")
    assert "Keller" not in app.dump("chunks")
    assert len(app.bodies()) == 3
    for source in ("b", "Maria Keller.txt"):
        assert app.db.forget(source=source).status == "verified"
    assert app.bodies() == ["It rains."]


def test_one_fact_is_cut(app):
    app.chunks("Maria Keller was born in Tromsdalen. Maria Keller plays the oboe.")
    app.db.add("Maria Keller", "born in", "Tromsdalen")
    app.db.forget("Maria Keller", "born in")
    assert app.bodies() == ["Maria Keller plays the oboe."]


def test_without_an_embedder_a_shared_row_is_asked_about(app):
    app.chunks(MIXED, "Maria Keller is tall.", MIXED + " It rains.", embedder=None)
    receipt = app.db.forget("Maria Keller", review="keep", check=False)
    assert (receipt.status, app.bodies()) == ("needs_review", [MIXED, MIXED + " It rains."])
    first = [item for item in app.db.reviews() if item.key == "1"]
    assert {item.code for item in first} == {"whole_row"}
    assert app.db.apply_ledger().deleted == 0
    assert app.db.review(delete=[first[0].id]).status == "needs_review"
    app.db.attach("chunks", embedder="all-MiniLM-L6-v2")
    assert (app.db.forget("Maria Keller").status, app.bodies()) == ("verified", [LEFT + " It rains."])
    assert app.db.verify().ok


def test_a_spared_sentence_keeps_its_row(app):
    app.chunks(("I am tall. The roof leaks.", {"user_id": "C-1001"}))
    plan = app.db.plan("C-1001")
    plan.decide(next(e.id for e in plan.excerpts if "roof" in e.text), "keep")
    assert app.db.forget(plan, check=False).status == "needs_review"
    assert app.bodies() == ["The roof leaks."]


def test_an_embedder_must_reproduce_the_vectors(app):
    app.chunks(MIXED, embedder=None)
    for wrong, cause in ((np.ones(384), "does not reproduce"), (np.ones(3), "gives 3 numbers")):
        with pytest.raises(ModelError, match=cause):
            app.db.attach("chunks", embedder=lambda texts, wrong=wrong: [wrong] * len(texts))
    app.db.attach("chunks", embedder=lambda texts: [json.loads(app.vector(text)) for text in texts])
    with ForgetDB(app.url) as stranger:
        assert {excerpt.code for excerpt in stranger.plan("Maria Keller").excerpts} == {"whole_row"}
    assert (app.db.forget("Maria Keller").status, app.bodies()) == ("verified", [LEFT])


def test_an_endpoint_that_is_down_changes_nothing(app):
    with embeddings_server() as (endpoint, _):
        app.chunks(MIXED, embedder="any", endpoint=endpoint)
    app.db.add("Maria Keller", "city", "Oslo")
    with pytest.raises(ModelError, match="the embedder of chunks failed"):
        app.db.forget("Maria Keller")
    assert (app.bodies(), app.db.status().triplets, app.db.receipts()) == ([MIXED], 1, [])


def test_changed_rows_make_a_plan_stale(app, monkeypatch):
    app.chunks(MIXED)
    plan = app.db.plan("Maria Keller")
    app("UPDATE chunks SET body = body || ' It rains.'")
    with pytest.raises(StalePlan):
        app.db.forget(plan)
    by_keys = TableRows.by_keys

    def written_meanwhile(rows, keys, *, lock=False):
        if lock:
            app("UPDATE chunks SET body = body || ' It snows.'")
        return by_keys(rows, keys, lock=lock)

    monkeypatch.setattr(TableRows, "by_keys", written_meanwhile)
    with pytest.raises(StalePlan):
        app.db.forget("Maria Keller")
    assert app.bodies() == [MIXED + " It rains. It snows."]


@pytest.mark.parametrize("undoing", ["NEW.embedding = OLD.embedding; RETURN NEW", "NEW.body = OLD.body; RETURN NEW"])
def test_the_audit_fails_if_a_trigger_undoes_the_cut(app, undoing):
    app.chunks(MIXED)
    app(f"""CREATE FUNCTION undo() RETURNS trigger LANGUAGE plpgsql AS $$ BEGIN {undoing}; END $$;
            CREATE TRIGGER undo BEFORE UPDATE ON chunks FOR EACH ROW EXECUTE FUNCTION undo()""")
    assert app.db.forget("Maria Keller", check=False).status == "residual"


def test_the_audit_finds_an_erased_vector_in_another_row(app):
    app.chunks("Maria Keller has epilepsy.")
    app("INSERT INTO chunks (body, embedding) SELECT '', embedding FROM chunks")
    assert app.db.forget("Maria Keller", check=False).audit.stale_vectors


def test_the_audit_reads_what_the_plan_missed(app, monkeypatch):
    app.chunks(MIXED)
    monkeypatch.setattr(TableRows, "with_words", lambda *_: [])
    monkeypatch.setattr("forgetdb.identity.mention_finder.find", lambda *_: [])
    assert app.db.forget("Maria Keller", check=False).status == "needs_review"


def test_what_is_written_again_is_found_and_erased(app):
    app.chunks((MIXED, {"user_id": "C-2"}))
    app.db.register("C-1001", names=["Maria Keller"])
    app.db.forget("C-1001")
    app.add("It rains. Maria Keller moved house. She lives in Narvik now.", ("I am back.", {"user_id": "C-1001"}))
    report = app.db.verify()
    assert not report.ok
    assert "She lives in Narvik now." in [excerpt.text for excerpt in report.excerpts]
    watched = Cli(app.url, "default")("watch", "--rounds", 2, "--interval", 0)
    assert (watched.exit_code, "nothing has come back" in watched.stdout, "Keller" in watched.output) == (
        0,
        True,
        False,
    )
    assert app.bodies() == [LEFT, "It rains."]
    assert app.db.verify().ok


def test_unattached_tables_are_named(app):
    app("CREATE TABLE letters (id int PRIMARY KEY, body text, scan bytea); CREATE TABLE sums (n int)")
    with pytest.warns(UnattachedTables, match="letters"):
        assert app.db.forget("Maria Keller").scope.unattached == ("letters",)
    app.db.attach("letters")
    assert (app.db.verify().scope.tables, app.db.verify().scope.unread) == (("letters",), ("letters.scan",))


def test_most_of_a_table_needs_force(app):
    app("CREATE TABLE t AS SELECT n AS id, 'C-1001' AS user_id, 'hello' AS body FROM generate_series(1, 120) n")
    app.db.attach("t", key="id")
    with pytest.raises(LargeErasure, match="120 rows of t"):
        app.db.forget("C-1001")
    assert (app.db.forget("C-1001", force=True).status, app.dump("t")) == ("verified", "")
