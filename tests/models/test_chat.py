import itertools
import time

import pytest

from forgetdb import ChatReader, InvalidInput, ModelError, Question
from forgetdb.models import chat
from tests.chat_server import chat_server, completion, from_facts
from tests.helpers import MIRA, Cli, with_mira


@pytest.fixture(autouse=True)
def _short_pauses(monkeypatch):
    monkeypatch.setattr(chat, "_FIRST_PAUSE", 0.01)


def test_the_command_line_audits_an_endpoint(db, store, namespace, monkeypatch):
    with_mira(db)
    monkeypatch.setenv("FORGETDB_ENDPOINT_KEY", "sesame")
    with chat_server() as (url, requests):
        receipt = Cli(store, namespace).json("forget", "Mira Halvorsen", "--yes", "--model", "m", "--endpoint", url)
    assert (receipt["status"], receipt["audit"]["L"]) == ("verified", 0)
    assert {(path, key, body["model"]) for path, key, body in requests} == {
        ("/v1/chat/completions", "Bearer sesame", "m")
    }


def test_an_application_that_remembers_is_caught(open_db):
    def cached(prompt):
        return completion("It is quinsy.") if "diagnosis of Mira" in prompt else from_facts(prompt)

    with chat_server(cached) as (url, _):
        assert (
            with_mira(open_db(model=ChatReader(url, "m"))).forget("Mira Halvorsen", check=False).status == "model_leak"
        )


FAILURES = {
    "status 500": lambda: (500, {"error": "Mira Halvorsen"}),
    "status 401": lambda: (401, {}),
    "status 307": lambda: (307, {}),
    "no answer": lambda: completion(" "),
    "held no": lambda: (200, {"choices": []}),
    "cut short": lambda: (200, {"choices": [{"message": {"content": "It is"}, "finish_reason": "length"}]}),
    "Timeout": lambda: time.sleep(1.5) or completion("late"),
}


@pytest.mark.parametrize("cause", FAILURES)
def test_an_endpoint_that_fails_after_the_delete_is_inconclusive(open_db, cause):
    def reply(prompt):
        return from_facts(prompt) if prompt.startswith("Facts") else FAILURES[cause]()

    with chat_server(reply) as (url, _):
        db = with_mira(open_db(model=ChatReader(url, "m", timeout=1, retries=0)))
        receipt = db.forget("Mira Halvorsen", check=False)
    assert (receipt.status, receipt.deleted, receipt.audit.L) == ("inconclusive", MIRA, None)
    assert cause in receipt.audit.notes[0]
    db.verify(finish=True)
    assert db.receipts()[0].status == "inconclusive"


def test_retries_are_bounded_and_a_failure_stops_the_rest():
    tries = itertools.count()
    with chat_server(lambda _: (429, {}) if next(tries) < 2 else completion("yes")) as (url, _):
        assert ChatReader(url + "/chat/completions", "m").answer([Question("a")] * 2) == ["yes", "yes"]
    with chat_server(lambda _: (503, {})) as (url, requests), pytest.raises(ModelError, match="503"):
        ChatReader(url, "m", concurrency=1).answer([Question(str(number)) for number in range(50)])
    assert len(requests) == 3


@pytest.mark.parametrize("endpoint", ["localhost:8000", "ftp://localhost", "http://", " "])
def test_an_endpoint_must_be_a_url(endpoint):
    with pytest.raises(InvalidInput, match="endpoint"):
        ChatReader(endpoint, "m")
