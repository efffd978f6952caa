"""Each check on text, with a fault that it must catch."""

import re
from dataclasses import replace

import pytest

from forgetdb import ForgetDB, restore
from forgetdb.collections import passages
from forgetdb.frozen.format1 import clear
from forgetdb.planning import text_rule
from forgetdb.planning.texts import Texts
from forgetdb.postgres.content.passages import PassageRows
from forgetdb.text.copies import Copies

MARIA = "Maria Keller"
TOLD = "She was diagnosed with epilepsy in the spring of that year."
TEXT = f"The parcel is late. Maria Keller rang about the parcel. {TOLD} We sent a new one."
LEFT = "The parcel is late. We sent a new one."


@pytest.mark.parametrize("embed", [True, False])
def test_a_clean_cut(db, embed):
    db.add_text(TEXT, source="doc", embed=embed)
    audit = db.forget(MARIA).audit
    assert [(probe.full, probe.del_on, probe.cloze) for probe in audit.text_probes] == [(True, False, None)] * 2
    assert (audit.residual, audit.L, audit.text_retention_probes, audit.documents_left) == (0, None, 2, 1)
    assert "without a mention is not covered" in db.receipts()[0].audit["notes"][0]
    assert db.search_text(LEFT)[0].score == pytest.approx(1, abs=1e-3)
    assert db.erasures()[0].passage_ids == [db.passages()[0].id]


def test_a_placeholder_for_the_name_fails(db, monkeypatch):
    def mask(self, document, _):
        (passage,) = document
        text = passage.text.replace(MARIA, "[NAME]").replace("She was", "[NAME] was")
        return [replace(passage, text=text, ends=(20, len(text) - 18, len(text)), numbers=(1, 9, 4))]

    db.add_text(TEXT)
    monkeypatch.setattr(passages.Passages, "_changed", mask)
    receipt = db.forget(MARIA, check=False)
    assert (receipt.status, "[NAME]" in receipt.audit.survivors[0].text) == ("residual", True)


def test_a_stale_vector_fails(db, monkeypatch):
    db.add_text(TEXT)
    monkeypatch.setattr(PassageRows, "drop_vectors", lambda *_: [])
    receipt = db.forget(MARIA, check=False)
    assert (receipt.status, len(receipt.audit.stale_vectors)) == ("residual", 1)


def test_a_copy_left_in_an_overlapping_chunk_fails(db, monkeypatch):
    db.add_text(TEXT, source="chunk 1")
    db.add_text(f"{TOLD} The ward was repainted.", source="chunk 2")
    monkeypatch.setattr(Texts, "_read_copies_of", lambda *_: Copies(clear))
    receipt = db.forget(MARIA, check=False)
    assert (receipt.status, receipt.audit.survivors[0].source) == ("residual", "chunk 2")


def test_losing_the_text_around_a_cut_fails(db, monkeypatch):
    db.add_text(TEXT)
    monkeypatch.setattr(passages, "remainder", lambda pieces, *_: [""] * len(pieces))
    receipt = db.forget(MARIA, check=False)
    assert (receipt.status, len(receipt.audit.text_lost)) == ("inconclusive", 2)


def test_a_record_that_loses_its_name_and_keeps_its_fields_fails(db, monkeypatch):
    db.add_text("Name: Tom Baker\nDiagnosis: gout\n\nName: Maria Keller\nDiagnosis: cancer\n")
    monkeypatch.setattr(text_rule, "belongings", lambda *_: ())
    receipt = db.forget(MARIA, check=False)
    assert (receipt.status, [item.text for item in receipt.audit.survivors]) == ("residual", ["cancer"])


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("JSON", '["Tom Baker", "Maria Keller"]'),
        ("JSON Lines", '{"x": "It rains. Maria Keller is ill."}\n{"x": "It snows."}\n'),
        ("XML", "<notes><note>It rains.</note><note>Maria Keller is ill.</note></notes>"),
        ("CSV", "day,note\n1,It rains. Maria Keller is ill.\n2,It snows.\n"),
        ("YAML", "notes:\n  x: It rains. Maria Keller is ill.\n  b: It snows.\n"),
    ],
)
def test_a_document_that_no_longer_parses_fails(db, monkeypatch, name, text):
    db.add_text(text)
    careless = lambda pieces, cuts, _: [': ,"<' if place in cuts else piece for place, piece in enumerate(pieces)]  # noqa: E731
    monkeypatch.setattr(passages, "remainder", careless)
    receipt = db.forget(MARIA, check=False)
    assert receipt.status == "inconclusive"
    assert f"a document that was {name} before the cut no longer parses" in receipt.audit.notes


@pytest.mark.parametrize(
    ("knows", "status"), [("Maria", "model_leak"), ("____", "verified"), ("diagnosed", "verified")]
)
def test_a_model_that_fills_the_gap_for_her_alone_leaks(open_db, knows, status):
    class Model:
        def answer(self, questions):
            return ["diagnosed" if knows in question.prompt else "no idea" for question in questions]

    db = open_db(model=Model())
    db.add_text(TEXT)
    receipt = db.forget(MARIA, check=False)
    cloze = receipt.audit.text_probes[1].cloze
    assert (receipt.status, cloze.full, cloze.del_off, cloze.guess) == (
        status,
        True,
        knows != "diagnosed",
        knows == "____",
    )


def test_verify_finds_text_that_was_put_back(db, sql):
    db.add_text(TEXT, source="doc")
    db.forget(MARIA)
    sql.execute("UPDATE forgetdb.passages SET text = %s WHERE namespace = %s", [TEXT, db.namespace])
    assert [excerpt.decision for excerpt in db.verify().excerpts] == ["delete", "delete"]
    db.apply_ledger()
    assert ([passage.text for passage in db.passages()], db.verify().ok) == ([LEFT], True)


def test_scrub_and_a_restored_backup(own_db, tmp_path):
    def on_disk():
        files = (file for file in (tmp_path / "store").rglob("*") if file.is_file())
        return any(re.search(b"epilepsy|Keller", file.read_bytes()) for file in files)

    own_db.add_text(TEXT, source="doc")
    own_db.backup(tmp_path / "backup")
    own_db.forget(MARIA)
    assert on_disk()
    assert own_db.scrub().ok
    assert not on_disk()
    own_db.export_ledger(tmp_path / "ledger")
    restore(tmp_path / "backup", tmp_path / "new", key_file=tmp_path / "store" / "forgetdb.key")
    with ForgetDB(tmp_path / "new", namespace=own_db.namespace) as restored:
        assert restored.passages()[0].text == TEXT
        restored.apply_ledger(tmp_path / "ledger")
        assert restored.passages()[0].text == LEFT
