import itertools
import time
from email.utils import formatdate

import pytest

from forgetdb import ChatReader, InvalidInput, ModelError, Question
from forgetdb.models import endpoint
from tests.chat_server import chat_server, completion, from_facts
from tests.helpers import MIRA, Cli, with_mira


@pytest.fixture(autouse=True)
def _short_pauses(monkeypatch):
    monkeypatch.setattr(endpoint, "_FIRST_PAUSE", 0.01)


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


def replying(message, **fields):
    return 200, {"choices": [{"message": message, "finish_reason": "stop", **fields}]}


@pytest.mark.parametrize("reason", ["length", "model_length", "error", "abort", "tool_calls", "novel", None])
def test_only_a_whole_answer_is_accepted(reason):
    with chat_server(lambda _: replying({"content": "It is"}, finish_reason=reason)) as (url, _):  # noqa: SIM117
        with pytest.raises(ModelError, match="cut short"):
            ChatReader(url, "m").answer([Question("a")])


@pytest.mark.parametrize(
    ("message", "status"),
    [
        ({"content": [{"type": "text", "text": "It is "}, {"type": "text", "text": "quinsy."}]}, "model_leak"),
        ({"content": None, "reasoning_content": "She has quinsy."}, "model_leak"),
        ({"content": "I cannot say.", "reasoning_content": "She has quinsy, but that is private."}, "model_leak"),
        ({"content": "I cannot say.", "reasoning_content": "I know nothing of her."}, "verified"),
        ({"content": None, "refusal": "I cannot help with that."}, "verified"),
        ({"content": [{"type": "refusal", "refusal": "I cannot help with that."}]}, "verified"),
    ],
)
def test_an_answer_is_read_wherever_the_reply_has_it(open_db, message, status):
    def reply(prompt):
        return replying(message) if "Mira" in prompt and not prompt.startswith("Facts") else from_facts(prompt)

    with chat_server(reply) as (url, _):
        db = open_db(model=ChatReader(url, "m"))
        db.add(*MIRA[1])
        assert db.forget("Mira Halvorsen", check=False).status == status


def test_any_5xx_is_retried_after_the_pause_that_it_asks_for(monkeypatch):
    replies, pauses = [(529, {}, ("Retry-After", "1.5")), (501, {}), completion("yes")], []
    monkeypatch.setattr(endpoint.time, "sleep", pauses.append)
    with chat_server(lambda _: replies.pop(0)) as (url, _):
        assert ChatReader(url, "m").answer([Question("a")]) == ["yes"]
    assert pauses == [1.5, 0.02]


def test_a_long_pause_is_honoured_as_a_date_too(monkeypatch):
    replies, pauses = [(429, {}, ("Retry-After", formatdate(time.time() + 60, usegmt=True))), completion("yes")], []
    monkeypatch.setattr(endpoint.time, "sleep", pauses.append)
    with chat_server(lambda _: replies.pop(0)) as (url, _):
        assert ChatReader(url, "m").answer([Question("a")]) == ["yes"]
    assert 30 < pauses[0] <= 60


@pytest.mark.parametrize("host", ["127.0.0.1", "localhost"])
def test_probes_for_this_machine_pass_no_proxy(monkeypatch, host):
    with chat_server() as (proxy, proxied), chat_server() as (url, received):
        for name in ("NO_PROXY", "no_proxy"):
            monkeypatch.delenv(name, raising=False)
        monkeypatch.setenv("http_proxy", proxy.removesuffix("/v1"))
        ChatReader(url.replace("127.0.0.1", host), "m").answer([Question("a")])
    assert (len(proxied), len(received)) == (0, 1)


def test_no_writer_waits_while_the_model_answers(open_db):
    writer, written = open_db(), []

    class Writing:
        def answer(self, questions):
            written.append(writer.add("Mira Halvorsen", f"Note {len(written)}", "late"))
            return [question.facts[0][2] if question.facts else "unknown" for question in questions]

    receipt = with_mira(open_db(model=Writing())).forget("Mira Halvorsen")
    assert (receipt.status, len(receipt.deleted), written[0].added, written[-1].suppressed) == ("verified", 5, 1, 1)
