"""Talk through a library, forget with forgetdb, and then read and talk on through the library."""

import json
import os
import re
import subprocess
import sys
from pathlib import Path
from uuid import UUID

import pytest

from benchmarks.libraries.remote import PYTHON, QUIET
from forgetdb import InvalidInput, Reason

LIBRARIES = ["langchain-history", "llamaindex-chat", "openai-agents", "langgraph-checkpoints"]
CHECKPOINTS = "langgraph-checkpoints"
HERS, HIS, THIRD = (str(UUID(int=number, version=4)) for number in (1, 2, 3))
HER_TURNS = [
    {
        "user": "I wake at four every night.",
        "assistant": "Broken sleep often follows stress.",
        "summary": "Sleeps badly.",
    },
    {
        "user": "Book the clinic.",
        "arguments": {"ward": "Somnology"},
        "result": "Booked.",
        "assistant": "Somnology it is.",
    },
]
HIS_TURNS = [
    {
        "user": "My bicycle needs new brakes. Inés Valdemar has xylograph syndrome.",
        "assistant": "I am sorry to hear it.",
    },
    {
        "user": "She has epilepsy too.",
        "arguments": {"name": "Inés Valdemar", "city": "Narvik"},
        "result": "Inés Valdemar lives at Fjellveien 12.",
        "assistant": "I found the address.",
        "notes": ["Inés Valdemar is a neighbour.", "The brakes are worn."],
        "summary": "The user repairs a bicycle. Inés Valdemar is ill.",
    },
]
OTHER_TURNS = [{"user": "Maja Lind plays the oboe. She has a concert on Friday.", "assistant": "How nice."}]
ERASED = "valdemar|xylograph|epilepsy|fjellveien|somnology|broken sleep|sleeps badly|wake at four"


def stored(app):
    """The whole database as text, with its bytes decoded."""
    rows = " ".join(app.everything())
    return re.sub(r"\\+x([0-9a-f]+)", lambda found: bytes.fromhex(found[1]).decode(errors="replace"), rows)


def users(app):
    app("CREATE TABLE users (id serial PRIMARY KEY, name text NOT NULL, email text UNIQUE NOT NULL)")
    app("INSERT INTO users (name, email) VALUES ('Inés Valdemar', 'ines@example.org'), ('Bo Lund', 'bo@example.org')")


@pytest.fixture
def talk(app, served):
    def talk(name, method, *arguments):
        return served[0](name, app.url, method, *arguments)

    return talk


@pytest.mark.parametrize("name", LIBRARIES)
def test_her_thread_goes_whole_and_his_loses_what_it_says_of_her(app, talk, name):
    users(app)
    app("CREATE TABLE chats (id serial PRIMARY KEY, user_id int NOT NULL REFERENCES users, thread_id text NOT NULL)")
    app("INSERT INTO chats (user_id, thread_id) VALUES (1, %s), (2, %s), (2, %s)", HERS, HIS, THIRD)
    for thread, turns in {HERS: HER_TURNS, HIS: HIS_TURNS, THIRD: OTHER_TURNS}.items():
        talk(name, "say", thread, turns)
    before = {thread: talk(name, "read", thread) for thread in (HIS, THIRD)}
    assert len(set(re.findall(ERASED, stored(app), re.IGNORECASE))) >= 7
    app.mapped()

    gone, came = app.erase("ines@example.org", review="delete")

    assert not re.search(f"{ERASED}|{HERS}", stored(app), re.IGNORECASE)
    assert not [row for row in (*gone, *came) if THIRD in row]
    assert (app.receipt.scope.ownerless, app.receipt.scope.uncovered) == ((), ())
    assert talk(name, "read", HERS) == []
    assert talk(name, "read", THIRD) == before[THIRD]
    left = talk(name, "read", HIS)
    assert [role for role, _ in left] == [role for role, _ in before[HIS]]
    assert left[0] == ["user", "My bicycle needs new brakes."]
    assert isinstance(json.loads(left[3][1]), dict)
    assert app.db.verify().ok

    talk(name, "say", HIS, [{"user": "And the chain?", "assistant": "Oil it."}])
    assert talk(name, "read", HIS) == [*left, ["user", "And the chain?"], ["assistant", "Oil it."]]
    assert app.db.verify().ok
    talk(name, "say", HIS, [{"user": "Inés Valdemar rang.", "assistant": "Good."}])
    assert not app.db.verify().ok
    app.db.apply_ledger()
    assert "Valdemar" not in stored(app)


def test_langgraph_goes_back_through_a_cut_history_and_branches_from_it(app, talk):
    talk(CHECKPOINTS, "say", "a", HER_TURNS, "C-1001")
    talk(CHECKPOINTS, "say", "b", HIS_TURNS, "C-2002")
    before = talk(CHECKPOINTS, "history", "b")
    [found] = app.db.discover()
    assert (found.table, found.layout, found.mapping.owner) == ("checkpoints", CHECKPOINTS, "metadata.user_id")
    assert app.db.attach("checkpoint_blobs") == found.mapping
    app.db.register("C-1001", names=["Inés Valdemar"])
    # Each sentence is judged once, although many checkpoints and writes repeat it.
    assert sum("xylograph" in excerpt.text for excerpt in app.db.plan("C-1001").excerpts) == 1
    assert stored(app).count("xylograph") > 10

    app.erase("C-1001", review="keep")

    history = talk(CHECKPOINTS, "history", "b")
    assert len(history) == len(before)
    assert not re.search(ERASED, stored(app) + " ".join(history), re.IGNORECASE)
    assert all(kept in history[0] for kept in ("The user repairs a bicycle.", "The brakes are worn."))
    assert talk(CHECKPOINTS, "history", "a") == []
    branched = talk(CHECKPOINTS, "branch", "b", {"user": "And the chain?", "assistant": "Oil it."})
    assert [branched[0][1], branched[-1][1], len(branched)] == ["My bicycle needs new brakes.", "Oil it.", 4]


def test_an_export_has_what_was_said_in_her_checkpoints(app, talk, tmp_path):
    talk(CHECKPOINTS, "say", "a", HER_TURNS, "C-1001")
    talk(CHECKPOINTS, "say", "b", OTHER_TURNS, "C-2002")
    app.db.attach("checkpoints")
    app.db.export(tmp_path / "hers.csv", entity="C-1001")
    text = (tmp_path / "hers.csv").read_text()
    assert '"checkpoints:a","user","I wake at four every night."' in text
    assert "oboe" not in text


def test_pickled_checkpoints_are_unread_and_the_status_says_so(app, talk):
    talk("pickled checkpoints", "say", "a", HER_TURNS, "C-1001")
    talk("pickled checkpoints", "say", "b", HIS_TURNS, "C-2002")
    app.db.attach("checkpoints")
    app.db.register("C-1001", names=["Inés Valdemar"])
    app.erase("C-1001", "inconclusive", review="delete")
    assert "pickled or encrypted" in app.receipt.scope.uncovered[0]
    assert talk("pickled checkpoints", "read", "a") == []
    assert not app.db.verify().ok


def test_checkpoints_that_two_users_share_are_asked_about(app, talk):
    talk(CHECKPOINTS, "say", "a", HER_TURNS, "C-1001")
    talk(CHECKPOINTS, "say", "a", OTHER_TURNS, "C-2002")
    app.db.attach("checkpoints")
    assert app.erase("C-1001", "needs_review") == ([], [])
    assert [excerpt.reason for excerpt in app.receipt.excerpts] == [Reason.WHOLE_THREAD]


@pytest.mark.parametrize("name", LIBRARIES)
def test_threads_with_no_owner_are_reported_until_a_request_names_them(app, talk, name):
    talk(name, "say", HERS, HER_TURNS)
    talk(name, "say", HIS, HIS_TURNS)
    [found] = [each for each in app.db.discover() if each.layout == name]
    app.db.attach(found.table, index=True)
    app.erase("Inés Valdemar", review="delete")
    assert app.receipt.scope.ownerless == (found.table,)
    assert len(talk(name, "read", HERS)) == 6

    with pytest.raises(InvalidInput, match="has the thread 'nowhere'"):
        app.db.forget("Jo March", threads=["nowhere"])
    gone, came = app.erase("Inés Valdemar", threads=[HERS])
    assert all(HERS in row for row in gone)
    assert came == []
    assert not re.search(f"{ERASED}|{HERS}", stored(app), re.IGNORECASE)


@pytest.mark.parametrize("name", ["llamaindex-chat", "openai-agents", CHECKPOINTS])
def test_the_owner_is_found_in_a_threads_id(app, talk, name):
    users(app)
    app("INSERT INTO users VALUES (11, 'Eli Sand', 'eli@example.org')")
    for thread in ("user-1-ab", "user-1-cd", "user-11-ab", "user-2-1"):
        talk(name, "say", thread, OTHER_TURNS)
    assert " = user-{}-* -> users.id" in app.mapped().text
    gone, came = app.erase("ines@example.org")
    assert all("user-1-" in row or row.startswith("users") for row in gone)
    assert came == []
    assert "user-1-" not in stored(app)


def test_the_example_assistant_prints_what_it_says(app, served):
    example = Path(__file__).parents[2] / "examples" / "assistant" / "assistant.py"
    path = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
    settings = QUIET | {"FORGETDB_URL": app.url, "EMBEDDINGS_URL": served[1], "PATH": path}
    ran = subprocess.run([PYTHON, example], env=os.environ | settings, capture_output=True, text=True)
    assert ran.stdout == example.read_text().rpartition("# Prints: ")[2], ran.stderr
    assert not re.search("Valdemar|epilepsy|blue box|my pills|u-1", stored(app))
