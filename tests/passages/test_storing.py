import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from forgetdb import BadFile, InvalidInput, LargeErasure, PartlyEmbedded, restore
from forgetdb.postgres.storage import indexes
from forgetdb.structure.pieces import split
from forgetdb.text.inputs import MAX_DOCUMENT
from forgetdb.text.splitting import PASSAGE_COST, cost
from tests.helpers import Cli, http_client, mcp_client

PIECES = [
    "Dr. Lee",
    " ",
    "\n",
    "\r\n",
    "\n\n",
    ". ",
    "。",
    "word ",
    "> ",
    "- ",
    "Ann: ",
    "é",
    "😀",
    '"',
    "\t",
    "x" * 700,
]


@settings(max_examples=300, derandomize=True, deadline=None)
@given(st.lists(st.sampled_from(PIECES), max_size=40).map("".join).filter(str.strip))
def test_sentences_add_up_to_the_text(text):
    sentences = [piece.text for piece in split(text)]
    assert "".join(sentences) == text
    assert all(0 < cost(sentence) <= PASSAGE_COST for sentence in sentences)


def texts(passages):
    return [passage.text for passage in passages]


def test_search_filters_and_replacing(db):
    db.add_text("My parcel has not arrived.", source="t1", owner="C-1")
    db.add_text("The delivery is overdue.", source="t2", owner="C-2")
    db.add_text("I would like a recipe for soup.", source="t3", owner="C-2", embed=False)
    with pytest.warns(PartlyEmbedded):
        db.search_text("soup")
    assert (db.status().passages, db.status().unembedded_passages, db.embed()) == (3, 1, 1)
    assert [p.source for p in db.search_text("late parcel")] == ["t1", "t2", "t3"]
    assert [p.source for p in db.search_text("late parcel", owner="C-2")] == ["t2", "t3"]
    assert db.search_text("late parcel", owner="C-2", source="t1") == []
    assert db.add_text("The delivery is overdue.", source="t2", owner="C-2").duplicate == 1
    assert db.add_text("It came today. ", source="t2").replaced == 1
    db.add_text("Thank you.", source="t2", append=True)
    assert texts(db.passages(source="t2")) == ["It came today. ", "Thank you."]
    assert (db.remove_text("t2"), db.in_namespace(db.namespace + "2").passages()) == (2, [])
    db.drop_namespace()
    assert db.passages() == []


@pytest.mark.parametrize(
    "text", [b"bytes", " ", "a\0b", "\ud800", "\x01\x02\x03PK", "x" * (MAX_DOCUMENT + 1)], ids=range(6)
)
def test_bad_text_changes_nothing(db, text):
    db.add_text("Kept.", source="doc")
    with pytest.raises(InvalidInput):
        db.add_text(text, source="doc")
    assert texts(db.passages()) == ["Kept."]


def test_a_folder(db, tmp_path):
    (folder := tmp_path / "notes" / "old").mkdir(parents=True)
    (folder / "a.MD").write_bytes(b"\xef\xbb\xbf# Title\r\nText.\r\n")
    (folder / "b.txt").write_bytes("Grüße".encode("cp1252"))
    (folder / "c.png").write_bytes(b"\x89PNG")
    with pytest.raises(BadFile, match=r"b\.txt is not utf-8"):
        db.load(folder.parent)
    assert db.passages() == []
    assert len(db.load(folder.parent, skip_bad=True).skipped) == 1
    assert [(p.source, p.text) for p in db.passages()] == [("notes/old/a.MD", "# Title\r\nText.\r\n")]


@pytest.mark.parametrize("name", ["chat.csv", "chat.jsonl"])
def test_a_transcript(db, tmp_path, name):
    turns = [("Maria Keller", "I have epilepsy.\n\nNote: since May."), ("Tom Baker", "I am sorry.")]
    rows = [json.dumps({"conversation": "c1", "speaker": who, "text": text}) for who, text in turns]
    table = ["Chat log", "Conversation;Speaker;Text", *(f'c1;{who};"{text}"' for who, text in turns)]
    (tmp_path / name).write_text("\n".join(table if name.endswith("csv") else rows))
    assert (db.load(tmp_path / name).added, db.load(tmp_path / name).duplicate) == (2, 2)
    db.forget("Maria Keller")
    db.load(tmp_path / name)
    assert [(p.source, p.text) for p in db.passages()] == [("c1", "Tom Baker: I am sorry.\n")]


def test_an_export_loads_back(db, tmp_path):
    db.add("Norway", "Capital", "Oslo")
    db.add_text("It rained all day in the hills. " * 60, source="diary", owner="C-1")
    db.add_text("Maria Keller rang. It rained.", id="d2", metadata={"kind": "note"})
    assert db.export(tmp_path / "all.csv").passages_left_out == db.export(tmp_path / "all.jsonl").passages > 2
    (other := db.in_namespace(db.namespace + "2")).load(tmp_path / "all.jsonl")
    ours, theirs = ([(p.text, p.source, p.owner, p.metadata) for p in each.passages()] for each in (db, other))
    assert (ours, list(db.triplets())) == (theirs, list(other.triplets()))
    db.export(tmp_path / "hers.jsonl", entity="Maria Keller")
    assert json.loads((tmp_path / "hers.jsonl").read_text())["object"] == "Maria Keller rang."


def test_a_large_namespace_is_indexed_and_a_large_erasure_needs_force(own_db, monkeypatch):
    monkeypatch.setattr(indexes, "LARGE", 100)
    own_db.add_texts({"text": f"Maria Keller rang. Parcel {n} is late.", "source": f"t{n}"} for n in range(120))
    with own_db._session.read() as contents:
        assert contents.transaction.passages.indexes.size[2:] == (True, True)
    with pytest.raises(LargeErasure):
        own_db.forget("Maria Keller")
    assert own_db.forget("Maria Keller", force=True).status == "verified"
    assert own_db.search_text("Parcel 77 is late.", 1)[0].source == "t77"


async def test_each_interface(db, store, port):
    cli = Cli(store, db.namespace)
    assert "1 passage added" in cli("add-text", "It is late. Maria Keller rang.", "--source", "cli").stdout
    assert "It is late. [[Maria Keller rang.]]" in cli("plan", "Maria Keller").stdout
    with http_client(port, namespace=db.namespace) as api:
        api.post("texts", json={"text": "Maria Keller wrote. It is wet.", "source": "http"})
        assert api.post("texts/search", json={"text": "wet", "k": 1}).json()[0]["source"] == "http"
        async with mcp_client(store, db.namespace) as agent:
            for text in ("Maria Keller came. It is dry.", "It is warm."):
                await agent.call_tool("remember", {"text": text, "source": "mcp"})
            plan = (await agent.call_tool("plan", {"entity": "Maria Keller"})).structured_content
            done = (await agent.call_tool("forget", {"plan_id": plan["plan_id"]})).structured_content
        assert (len(plan["delete"]), done["sentences_cut"], done["status"]) == (3, 3, "verified")
        assert api.post("screen", json={"text": "Hi. Ring Maria Keller."}).json() == {"text": "Hi. "}
        left = [passage["text"] for passage in api.post("passages", json={}).json()]
    assert left == ["It is late. ", "It is wet.", "It is dry.", "It is warm."]
    assert cli("screen", "Ring Maria Keller. Hi.").stdout == "Hi.\n"


def test_a_cut_sentence_cannot_be_appended_to_its_source(db):
    db.add_text("It rains. Maria Keller rang. She has epilepsy.", source="notes")
    db.forget("Maria Keller")
    assert db.add_text(" She has epilepsy.", source="notes", append=True).suppressed == 1
    assert [passage.text.strip() for passage in db.passages()] == ["It rains."]


def test_a_restored_document_that_the_forget_never_saw_is_read_in_context(own_db, open_db, tmp_path):
    own_db.add_text("It rains. Maria Keller rang. She has epilepsy.", source="notes")
    own_db.backup(tmp_path / "backup")
    own_db.add_text("It rains. Maria Keller wrote.", source="notes")
    own_db.forget("Maria Keller")
    own_db.export_ledger(tmp_path / "ledger")
    restore(tmp_path / "backup", tmp_path / "again", key_file=tmp_path / "store" / "forgetdb.key")
    again = open_db(tmp_path / "again")
    again.apply_ledger(tmp_path / "ledger")
    assert [passage.text.strip() for passage in again.passages()] == ["It rains."]


def test_a_review_outlives_a_new_wording_of_its_document(db):
    db.add_text("Maria Keller rang.", source="call")
    db.add_text("It rains. Mrs Keller has epilepsy.", source="notes")
    db.forget("Maria Keller", reference="R", check=False)
    db.add_text("It rains. Mrs Keller has had epilepsy for years.", source="notes")
    assert [item.text for item in db.reviews()] == ["Mrs Keller has had epilepsy for years."]
    assert db.request("R").status == "needs_review"
