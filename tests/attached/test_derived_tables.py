"""What a library derives from its texts: hashes, lists of ids, entities and cached answers."""

import re

import pytest

from tests.attached.test_libraries import DOCUMENTS, MINUTES

CLEANED = [
    DOCUMENTS[0] | {"text": MINUTES.partition(" Maria")[0] + " The crane is new.", "metadata": {}},
    DOCUMENTS[2],
]


@pytest.fixture
def call(app, served):
    return lambda name, method, *arguments: served[0](name, app.url, method, *arguments)


def attach_all(app, endpoint, but=""):
    for found in app.db.discover():
        if found.layout not in ("table", but):
            model = {"embedder": "any", "endpoint": endpoint} if found.mapping.vector else {}
            app.db.attach(found.table, **model)
    app.db.register("C-1001", names=["Maria Keller"])


def test_langchains_hashed_ids_are_made_anew_and_the_next_sync_still_cleans_up(app, served, call):
    call("langchain indexed", "sync", DOCUMENTS)
    hashed = app.column("SELECT id FROM langchain_pg_embedding WHERE document !~ 'Narvik'")
    attach_all(app, served[1])
    app.erase("C-1001")

    assert app.receipt.scope.hashes == ()
    assert not re.search("|".join(hashed), " ".join(app.everything()))
    assert set(app.column("SELECT key FROM upsertion_record")) == set(
        app.column("SELECT id FROM langchain_pg_embedding")
    )
    counts = call("langchain indexed", "sync", CLEANED)
    assert counts == {"num_added": 1, "num_updated": 0, "num_skipped": 1, "num_deleted": 1}
    assert sorted(app.column("SELECT document FROM langchain_pg_embedding")) == sorted(each["text"] for each in CLEANED)


def test_without_its_record_manager_the_ids_stay_and_the_scope_says_so(app, served, call):
    call("langchain indexed", "sync", DOCUMENTS)
    attach_all(app, served[1], but="langchain-records")
    app.erase("C-1001")
    assert app.receipt.scope.hashes == ("langchain_pg_embedding.id",)
    call("langchain indexed", "sync", CLEANED)
    assert sorted(app.column("SELECT document FROM langchain_pg_embedding")) == sorted(each["text"] for each in CLEANED)


def test_llamaindexs_document_store_loses_the_text_and_its_hashes(app, served, call):
    call("llamaindex pipeline", "sync", DOCUMENTS)
    hashes = dict(app("SELECT key, value ->> 'doc_hash' FROM data_docstore WHERE namespace = 'docstore/metadata'"))
    attach_all(app, served[1])
    app.erase("C-1001")

    everything = " ".join(app.everything())
    assert not re.search(f"Keller|epilepsy|walnuts|C-1001|{hashes['minutes']}|{hashes['chat-1']}", everything)
    documents = call("llamaindex pipeline", "stored")
    assert documents.keys() == {"minutes", "chat-2"}
    assert "harbour office" in documents["minutes"]
    assert call("llamaindex pipeline", "sync", CLEANED) == ["minutes"]
    assert sorted(app.column("SELECT text FROM data_nodes")) == sorted(each["text"] for each in CLEANED)


def test_mem0s_entities_go_with_the_last_memory_that_has_them(app, served, call):
    memories = {
        "Maria Keller is treated at the Solbakken Clinic. Bo cycles to Narvik.": ["Solbakken Clinic", "Narvik"],
        "Maria Keller sings in the Harbour Choir.": ["Maria Keller", "Harbour Choir"],
        "Bo conducts the Harbour Choir.": ["Harbour Choir"],
    }
    written = [{"text": text, "owner": "C-2002", "entities": entities} for text, entities in memories.items()]
    call("mem0 with entities", "write", [*written, {"text": "I love Oslo.", "owner": "C-1001", "entities": ["Oslo"]}])
    attach_all(app, served[1])
    app.erase("C-1001")
    links = "SELECT payload ->> 'data', jsonb_array_length(payload -> 'linked_memory_ids') FROM mem0_entities"
    assert dict(app(links)) == {"Narvik": 1, "Harbour Choir": 1}
    assert "Narvik" in call("mem0 with entities", "search", "Where does Bo cycle?")[0][1]


def test_a_cache_loses_each_row_that_mentions_her_or_repeats_her_thread(app, call):
    asked = {
        "Who is Inés Valdemar? And what is the time?": "A nurse. It is noon.",
        "Who renewed the contract?": "Inés Valdemar did.",
        "I wake at four every night.": "Try less coffee.",
        "How high is the crane?": "Forty metres.",
    }
    for question, answer in asked.items():
        call("langchain-cache", "ask", question, answer)
    call("plain checkpoints", "say", "a", [{"user": "I wake at four every night.", "assistant": "Hm."}], "C-1001")
    app.mapped()
    app.db.register("C-1001", names=["Inés Valdemar"])
    app.erase("C-1001")
    answers = [call("langchain-cache", "ask", question, "Asked anew.") for question in asked]
    assert answers == [["Asked anew."] * 2] * 3 + [["Forty metres."] * 2]
