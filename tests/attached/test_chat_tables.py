"""Conversations in tables of an application's own making."""

import json

import msgpack
import pytest

from forgetdb import InvalidInput, Reason, TableError
from forgetdb.tables.threads.checkpoints import Checkpoints

HIS = [
    ("user", "The crane is late. Ines Valdemar called me."),
    ("assistant", "She has epilepsy."),
    ("user", "Order more rope."),
]
HERS = [("user", "I wake at four."), ("assistant", "Try less coffee.")]


def users(app):
    app("CREATE TABLE users (id serial PRIMARY KEY, name text NOT NULL, email text UNIQUE NOT NULL)")
    app("INSERT INTO users (name, email) VALUES ('Ines Valdemar', 'ines@example.org'), ('Bo Lund', 'bo@example.org')")


def messages(app, key="id serial PRIMARY KEY,", threads=(("a", HERS), ("b", HIS))):
    app(f"CREATE TABLE messages ({key} session_id text, user_id int, role text, content text, created_at timestamp)")
    rows = [(thread, role, text, minute) for thread, said in threads for minute, (role, text) in enumerate(said)]
    for thread, role, text, minute in reversed(rows):
        app(
            "INSERT INTO messages (session_id, user_id, role, content, created_at) "
            "VALUES (%s, %s, %s, %s, '2024-05-01'::timestamp + %s * interval '1 minute')",
            *(thread, {"a": 1, "b": 2}.get(thread) if role == "user" else None, role, text, minute),
        )


def said(app):
    return app.column("SELECT content FROM messages ORDER BY session_id, created_at")


@pytest.mark.parametrize("key", ["id serial PRIMARY KEY,", ""])
def test_a_row_for_each_message(app, key):
    users(app)
    messages(app, key)
    entry = app.mapped().tables["messages"]
    assert (entry.thread, entry.order) == ("session_id", "created_at")
    app.erase("ines@example.org", review="keep")
    assert said(app) == ["The crane is late.", "erased", "Order more rope."]
    assert app.db.verify().ok


def test_a_whole_chat_in_one_column(app):
    users(app)
    app("CREATE TABLE chats (id serial PRIMARY KEY, user_id int NOT NULL REFERENCES users, title text, log jsonb)")
    for owner, chat in enumerate((HERS, HIS), 1):
        log = json.dumps([{"role": role, "content": text, "tokens": 7} for role, text in chat])
        app("INSERT INTO chats (user_id, title, log) VALUES (%s, 'A chat', %s)", owner, log)
    assert app.mapped().tables["chats"].thread == "id"
    app.erase("ines@example.org", review="keep")
    texts = ["The crane is late.", "erased", "Order more rope."]
    expected = [{"role": role, "content": text, "tokens": 7} for (role, _), text in zip(HIS, texts, strict=True)]
    assert app("SELECT title, log FROM chats") == [("A chat", expected)]


def test_a_write_that_does_not_take_fails_the_audit(app):
    messages(app)
    app.db.attach("messages")
    app("CREATE FUNCTION undo() RETURNS trigger LANGUAGE plpgsql AS $$ BEGIN RETURN OLD; END $$")
    app("CREATE TRIGGER undo BEFORE UPDATE ON messages FOR EACH ROW EXECUTE FUNCTION undo()")
    assert app.erase("Ines Valdemar", "residual", review="keep") == ([], [])


def test_a_threads_id_is_never_cut(app):
    messages(app, threads=[("Ines Valdemar", HERS), ("b", HIS[2:])])
    app.db.attach("messages")
    assert app.erase("Ines Valdemar", "needs_review") == ([], [])
    [doubt] = app.receipt.excerpts
    assert (doubt.reason, doubt.context) == (Reason.WHOLE_THREAD, ("I wake at four. Try less coffee.",))
    assert app.db.review(delete=[doubt.id]).status == "verified"
    assert said(app) == ["Order more rope."]


def test_a_thread_of_no_owner_in_which_she_gives_her_name_is_asked_about(app):
    messages(app, threads=[("c", [("user", "Hello, I am Ines Valdemar."), *HERS]), ("d", HIS)])
    app.db.attach("messages")
    plan = app.db.plan("Ines Valdemar")
    assert [each.text for each in plan.excerpts if each.reason is Reason.WHOLE_THREAD] == ["c"]


def test_a_named_thread_that_is_someone_elses_is_not_deleted_unasked(app):
    users(app)
    messages(app)
    app.mapped()
    app.erase("ines@example.org", "needs_review", threads=["b"])
    assert "Order more rope." in said(app)


def test_a_number_in_an_id_is_no_user_unless_the_id_says_so(app):
    users(app)
    messages(app, threads=[("chat-1", HIS[2:]), ("chat-2", HERS)])
    app("ALTER TABLE messages DROP user_id")
    assert app.mapped().tables["messages"].owner == ()
    gone, _ = app.erase("ines@example.org")
    assert [row.split()[0] for row in gone] == ["users"]
    assert app.receipt.scope.ownerless == ("messages",)


def test_ids_of_several_shapes_each_get_a_pattern(app):
    users(app)
    messages(app, threads=[(id_, HERS) for id_ in ("user_1", "user_1_billing", "user_2", "user_2_1", "user_11")])
    app("ALTER TABLE messages DROP user_id")
    assert "billing" not in app.mapped().text
    app.erase("ines@example.org", review="keep")
    assert set(app.column("SELECT session_id FROM messages")) == {"user_2", "user_2_1", "user_11"}


def test_an_answer_that_does_not_name_her_is_asked_about(app):
    chat = [("user", "Where does Ines Valdemar live?"), ("assistant", "14 Heron Wharf, Bristol.")]
    messages(app, threads=[("b", [*chat, ("user", "And the depot?"), ("assistant", "9 Quay Road.")])])
    app.db.attach("messages")
    app.erase("Ines Valdemar", "needs_review")
    assert [each.text for each in app.db.reviews() if "9" in each.text or "14" in each.text] == [chat[1][1]]


def test_a_copy_of_her_thread_that_has_no_owner_is_asked_about(app):
    users(app)
    messages(app, threads=[("a", HERS), ("shared", HERS), ("other", [("user", "I sail at four today."), HERS[1]])])
    app.mapped()
    app.erase("ines@example.org", "needs_review")
    assert [(each.reason, each.text) for each in app.db.reviews()] == [(Reason.WHOLE_THREAD, "shared")]


def test_a_hold_on_the_table_keeps_its_threads(app):
    messages(app)
    app.db.attach("messages", owner="user_id")
    app.db.register("1", names=["Ines Valdemar"])
    hold = app.db.hold(relation="messages", reason="a dispute")
    assert app.erase("1", "held", review="keep") == ([], [])
    app.db.release(hold.id)
    assert said(app) == ["The crane is late.", "erased", "Order more rope."]


def test_attach_reads_a_table_as_it_is_told(app):
    messages(app)
    assert app.db.attach("messages", text="content").thread is None
    assert app.db.attach("messages", thread="").thread is None
    assert app.db.attach("messages", owner="session_id = user-{}").owner == "session_id = user-{}"
    with pytest.raises(InvalidInput, match="not with `where`"):
        app.db.attach("messages", thread="session_id", where={"role": "user"})
    with pytest.raises(TableError, match="a pattern is for a column"):
        app.db.attach("messages", owner="session_id = user-*")


def checkpoints(app, *blobs):
    thread = "thread_id text, checkpoint_ns text DEFAULT ''"
    app(f"CREATE TABLE checkpoints ({thread}, checkpoint_id text, checkpoint jsonb, metadata jsonb)")
    app(f"CREATE TABLE checkpoint_blobs ({thread}, channel text, version text, type text, blob bytea)")
    task = "checkpoint_id text, task_id text, idx int"
    app(f"CREATE TABLE checkpoint_writes ({thread}, {task}, channel text, type text, blob bytea)")
    app("ALTER TABLE checkpoint_blobs ADD PRIMARY KEY (thread_id, checkpoint_ns, channel, version)")
    app("INSERT INTO checkpoints VALUES ('a', '', '1', '{}', '{}')")
    for number, blob in enumerate(blobs):
        app("INSERT INTO checkpoint_blobs VALUES ('a', '', %s, '1', 'msgpack', %s)", f"value{number}", blob)
    app.db.attach("checkpoints")


def test_what_a_blob_names_is_never_called(app, tmp_path):
    def call(text):
        return msgpack.packb(msgpack.ExtType(1, msgpack.packb(["os", "mkdir", [str(tmp_path / "made"), text]])))

    checkpoints(app, call("The crane is late. Ines Valdemar has epilepsy."))
    app.erase("Ines Valdemar", review="keep")
    assert app.column("SELECT blob FROM checkpoint_blobs") == [call("The crane is late.")]
    assert not (tmp_path / "made").exists()


def test_state_keeps_its_shape_and_other_peoples_values(app):
    scores, payee = (
        {"Ines Valdemar": "poor", "Priya Raman": "excellent"},
        {"name": "Ines Valdemar", "born": "1984-03-09"},
    )
    checkpoints(app, msgpack.packb(scores), msgpack.packb([payee]))
    app.erase("Ines Valdemar", review="keep")
    scores, payees = map(msgpack.unpackb, app.column("SELECT blob FROM checkpoint_blobs ORDER BY channel"))
    assert (list(scores.values()), scores["Priya Raman"]) == (["erased", "excellent"], "excellent")
    assert payees == [{"name": "erased", "born": "1970-01-01"}]
    assert app.db.verify().ok


def test_a_damaged_blob_is_left_and_reported(app):
    checkpoints(app, msgpack.packb("Ines Valdemar has epilepsy."), msgpack.packb("Ines Valdemar is ill.")[:-3])
    app.erase("Ines Valdemar", "inconclusive")
    assert app.receipt.scope.uncovered == ("checkpoints has values that cannot be decoded: 1",)


def test_the_audit_fails_if_a_blob_keeps_its_text(app, monkeypatch):
    checkpoints(app, msgpack.packb("Ines Valdemar has epilepsy."))
    monkeypatch.setattr(Checkpoints, "write", lambda *_: None)
    app.erase("Ines Valdemar", "residual")
