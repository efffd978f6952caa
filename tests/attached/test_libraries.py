"""Write through a library, forget with forgetdb, and search through the library."""

import hashlib
import re

import pytest

from forgetdb import Reason

MINUTES = (
    "The board met on Monday in the harbour office. Maria Keller reported that the ferry contract had been renewed."
    " She has epilepsy and will be away in June. The roof of the warehouse will be repaired before the winter storms. "
    "Jonas Brandt presented the budget for the new crane."
)
DOCUMENTS = [
    {"text": MINUTES, "source": "minutes", "owner": "C-2002", "metadata": {"note": "Ask Maria Keller"}},
    {"text": "I am allergic to walnuts and live in Tromsdalen.", "source": "chat-1", "owner": "C-1001"},
    {"text": "My parcel to Narvik is three weeks late.", "source": "chat-2", "owner": "C-2003"},
]


@pytest.mark.parametrize("name", ["langchain", "langchain-v2", "mem0", "llamaindex", "haystack", "langgraph"])
def test_a_library_no_longer_returns_the_person(app, served, name):
    call, endpoint, received = served
    call(name, app.url, "write", DOCUMENTS)
    before = call(name, app.url, "search", "Who has epilepsy?")
    [found] = [each for each in app.db.discover() if each.layout == name]
    assert app.db.attach(found.table, embedder="any", endpoint=endpoint).recipe
    app.db.register("C-1001", names=["Maria Keller"])
    tables = [found.table, *["store_vectors"] * (name == "langgraph")]
    hashes = set(re.findall(r"\b(?:[0-9a-f]{64}|[0-9a-f]{32})\b", app.dump(found.table)))
    received.clear()

    # LangGraph has the note and the text in one JSON object, which may be all about the person that it names.
    asked = {excerpt.reason for excerpt in app.db.plan("C-1001").excerpts if excerpt.decision == "review"}
    assert asked == ({Reason.SAME_ROW} if name == "langgraph" else set())
    receipt = app.db.forget("C-1001", review="keep")

    assert receipt.status == "verified"
    assert {excerpt.table for excerpt in receipt.excerpts} == {found.table}
    assert all(probe.full and not probe.del_on for probe in receipt.audit.text_probes)
    stored = " ".join(map(app.dump, tables))
    assert received
    assert not re.search("maria|keller|epilep|walnut|tromsdalen|C-1001", stored + " ".join(received), re.IGNORECASE)
    for id_, text in ((id_, text) for id_, text in before if "Keller" in text or "epilepsy" in text):
        assert hashlib.md5(text.encode()).hexdigest() not in stored
        assert name != "haystack" or id_ not in stored
    assert name != "llamaindex" or (hashes and len([each for each in hashes if each in stored]) < len(hashes))
    for question, answer in {
        "Where is my parcel?": "Narvik",
        "Who presented the budget for the crane?": "Jonas",
    }.items():
        assert answer in call(name, app.url, "search", question)[0][1]
    everything = call(name, app.url, "search", "When did the board meet?")
    assert all(part in " ".join(text for _, text in everything) for part in ("harbour office", "winter storms"))
    assert app.db.verify().ok

    call(name, app.url, "update", everything[0][0], "The lighthouse is painted red.")
    [id_, text], *_ = call(name, app.url, "search", "What colour is the lighthouse?")
    assert text == "The lighthouse is painted red."
    call(name, app.url, "delete", id_)
    assert len(call(name, app.url, "search", "lighthouse")) == len(everything) - 1


@pytest.mark.parametrize("index", [["*"], ["{title,body}"], ["{title,more.note}", "body"]])
def test_langgraphs_paths_leave_no_old_vector(app, served, index):
    call, endpoint, _ = served
    # jsonb keeps its keys by their length, and so not in the order that LangGraph numbered them in.
    value = {"title": "The roof leaks. Maria Keller has epilepsy.", "body": "The sea is calm."}
    call("langgraph with paths", app.url, "write", [{"value": value, "index": index}])
    assert app.db.attach("store", embedder="any", endpoint=endpoint).recipe
    assert app.db.forget("Maria Keller", review="keep").status == "verified"
    for text in ("The roof leaks.", "The sea is calm."):
        assert app.column("SELECT count(*) FROM store_vectors WHERE embedding <=> %s < 1e-4", app.vector(text)) == [1]


def test_haystacks_embedded_metadata_is_found_by_calibration(app, served):
    call, endpoint, _ = served
    call("haystack with meta", app.url, "write", DOCUMENTS[:1])
    assert '["source", "note"]' in app.db.attach("haystack_documents", embedder="any", endpoint=endpoint).recipe
    assert app.db.forget("Maria Keller").status == "verified"
    for text, vector in app(
        "SELECT concat_ws(E'\\n', meta ->> 'source', meta ->> 'note', content), embedding FROM haystack_documents"
    ):
        assert app.column("SELECT %s::vector <=> %s::vector", vector, app.vector(text))[0] < 1e-4
