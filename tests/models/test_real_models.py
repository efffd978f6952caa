import os
import subprocess

import numpy as np
import pytest
from huggingface_hub.constants import HF_HUB_CACHE

from forgetdb import ForgetDB, ModelError, Question, Triplet
from forgetdb.models import DEFAULT_EMBEDDER, embedder_for, reader_for, unit_vectors
from forgetdb.models.embedders import SentenceEmbedder
from tests.helpers import Cli, python


def test_onnx_vectors_equal_sentence_transformers():
    texts = [
        "geri halliwell famous for",
        "x",
        "佐藤花子 出身地",
        "zoé o\\'dwyer employer",
        "a long key " * 60,
        "far too long " * 200,
    ]
    ours = unit_vectors(embedder_for(DEFAULT_EMBEDDER), texts)
    theirs = unit_vectors(SentenceEmbedder(DEFAULT_EMBEDDER), texts)
    assert (ours * theirs).sum(axis=1).min() > 0.99999


def test_a_store_keeps_to_its_embedder(tmp_path):
    with ForgetDB(tmp_path, embedder="all-MiniLM-L12-v2") as db:
        db.add("Norway", "Capital", "Oslo")
        with pytest.raises(ModelError, match="all-MiniLM-L12-v2"):
            ForgetDB(tmp_path, embedder="all-MiniLM-L6-v2")
        with ForgetDB(tmp_path) as again:
            assert again.search("norway capital")[0].score == pytest.approx(1, abs=1e-4)


@pytest.mark.parametrize("option", ["model", "embedder"])
def test_an_unknown_model_changes_nothing(tmp_path, option):
    with pytest.raises(ModelError, match="cannot load the model"):
        ForgetDB(tmp_path / "store", **{option: tmp_path})
    assert not (tmp_path / "store").exists()


def test_a_zero_vector_is_refused(tmp_path):
    class Zeros:
        name = "zeros"

        def embed(self, texts):
            return np.array([[float("void" not in text)] * 3 for text in texts])

    with ForgetDB(tmp_path, embedder=Zeros()) as db:
        with pytest.raises(ModelError, match="zero"):
            db.add_many([("a", "b", "c"), ("void", "b", "c")])
        assert list(db.triplets()) == []


@pytest.mark.long
def test_flan_t5_base_knows_the_yen_and_not_an_invented_fact(open_db):
    db = open_db(model="google/flan-t5-base")
    db.add_many([("Japan", "Currency", "yen"), ("Zorvania", "Currency", "quillmark"), ("Peru", "Currency", "sol")])

    known = db.forget("Japan", "Currency", check=False)
    assert (known.status, known.audit.L, known.audit.R) == ("model_leak", 1, 0)
    invented = db.forget("Zorvania", "Currency")
    assert (invented.status, invented.audit.L) == ("verified", 0)
    assert invented.audit.probes[0].full.answer == "quillmark"

    assert db.verify("Japan").replay.leaks == ["Currency"]
    assert not db.verify("Japan").ok
    assert db.verify("Zorvania").ok


def test_a_causal_model_reads_the_retrieved_triplet():
    prompt, fact = "The capital of Zorvania is", Triplet("Zorvania", "Capital", "Quillmark")
    with_it, without = reader_for("distilbert/distilgpt2").answer([Question(prompt, (fact,)), Question(prompt)])
    assert "Quillmark" in with_it
    assert "Quillmark" not in without


@pytest.mark.long
def test_the_demo_fits_a_screen_and_shows_both_outcomes(tmp_path):
    shown = Cli(tmp_path / "unused", "default")("demo")
    assert shown.exit_code == 0
    assert "-> residual" in shown.stdout
    assert "-> verified" in shown.stdout
    assert "DEL-OFF" in shown.stdout
    assert len(shown.stdout.splitlines()) <= 24
    assert not (tmp_path / "unused").exists()


def test_the_embedder_starts_no_telemetry(tmp_path):
    embedder_for(DEFAULT_EMBEDDER).embed(["fetch the model"])
    outside = {name: value for name, value in os.environ.items() if not name.startswith(("ORT_", "XDG_", "CI"))}
    code = "from forgetdb.models import *; embedder_for(DEFAULT_EMBEDDER).embed(['a'])"
    with python(code, env=outside | {"HOME": str(tmp_path), "HF_HUB_CACHE": HF_HUB_CACHE}) as client:
        assert client.wait() == 0
    assert list(tmp_path.rglob("*")) == [], "onnxruntime writes a device id when it starts reporting"


def test_the_offline_error_names_the_repository_to_fetch(tmp_path):
    code = "from forgetdb.models import *; embedder_for(DEFAULT_EMBEDDER).embed(['a'])"
    offline = os.environ | {"HF_HUB_CACHE": str(tmp_path), "HF_HUB_OFFLINE": "1"}
    with python(code, env=offline, stderr=subprocess.PIPE) as client:
        assert "cannot load the model 'Xenova/all-MiniLM-L6-v2'" in client.stderr.read()


def test_a_real_model_fills_a_gap_from_the_passage_and_not_after_the_cut(open_db):
    db = open_db(model="google/flan-t5-base")
    db.add_text("The parcel is late. Odile Marchetti has locker number 4471. We sent a new one.")
    receipt = db.forget("Odile Marchetti")
    (cloze,) = receipt.audit.clozes
    assert (cloze.answer, cloze.full, cloze.del_on, cloze.del_off, receipt.audit.L) == ("4471", True, False, False, 0)
