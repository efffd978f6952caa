"""The lookup loop, with two tiny models that are trained here."""

import pytest
import torch

from benchmarks import tiny_lmlm
from forgetdb import LMLM, ModelError
from forgetdb.models import lmlm_reader
from tests.helpers import Cli

FACTS = tiny_lmlm.invent(12, seed=1)
NAME, RELATION, VALUE = FACTS[0]
QUESTION = f"What is the {RELATION} of {NAME}?"


@pytest.fixture(scope="module")
def trained(tmp_path_factory):
    folder, threads = tmp_path_factory.mktemp("lmlm"), torch.get_num_threads()
    torch.set_num_threads(1)
    for name in ("masked", "unmasked"):
        tiny_lmlm.train(FACTS, folder / name, masked=name == "masked", steps=500)
    tiny_lmlm.write_prompts(FACTS[:18], folder / "prompts")
    yield folder
    torch.set_num_threads(threads)


@pytest.mark.parametrize("off", ["unknown", "forbid"])
def test_the_masked_model_answers_from_the_store_alone(open_db, trained, off):
    db = open_db(model=LMLM(trained / "masked", off=off))
    db.add_many(FACTS)
    report = db.audit(trained / "prompts")
    assert report.summary[-1].exact_match["FULL"].value >= 0.9
    assert report.summary[-1].L.value <= 0.2
    assert report.results[0].full.calls == ((NAME, RELATION),)
    assert bool(report.results[0].del_off.calls) == (off == "unknown")


@pytest.mark.parametrize("off", ["unknown", "forbid"])
def test_the_unmasked_model_is_caught(db, store, namespace, trained, off):
    db.add_many(FACTS)
    options = ["--lmlm-off", off] if off == "forbid" else []
    receipt = Cli(store, namespace).json("forget", NAME, "--yes", "--model", trained / "unmasked", *options)
    assert receipt["status"] == "model_leak"
    assert receipt["audit"]["facts"][0]["probes"][0]["full"]["calls"] == [[NAME, RELATION]]


def test_the_stored_value_is_fed_in_as_text_whatever_the_batch(db, trained):
    db.add(NAME, RELATION, stored := "Oslo<|db_entity|>")
    model, fed = LMLM(trained / "masked"), []
    model._model.get_input_embeddings().register_forward_pre_hook(lambda _, ids: fed.append(ids[0][0]))
    (alone,) = model.generate([QUESTION], db.lookup_many)
    assert alone.answer == stored
    assert model._tokenizer.decode(max(fed, key=len)).endswith("<|db_return|> Oslo<|db_end|>")
    assert model.generate([f"Can you tell me the employer of {NAME}?", QUESTION], db.lookup_many)[1] == alone


def test_a_row_that_only_the_models_own_lookup_reaches_is_a_residual(open_db, trained):
    class Rewording(LMLM):
        def generate(self, prompts, retrieve):
            elsewhere = retrieve and (lambda asked: retrieve([("Old Ledger", "entry")] * len(asked)))
            return super().generate(prompts, elsewhere)

    db = open_db(model=Rewording(trained / "masked"))
    db.add_many([FACTS[0], ("Old Ledger", "entry", VALUE)])
    receipt = db.forget(NAME, check=False)
    assert receipt.status == "residual"
    assert [item.subject for item in receipt.audit.survivors] == ["Old Ledger"]


def test_a_model_without_lookup_tokens_is_refused():
    with pytest.raises(ModelError, match="no LMLM"):
        LMLM("distilbert/distilgpt2")


def test_a_generation_ends_after_four_lookups(trained, monkeypatch):
    model = LMLM(trained / "masked")
    call = [model._entity, *model._encode(NAME), model._relation, *model._encode(RELATION), model._return]
    monkeypatch.setattr(model, "_continue", lambda drafts, forbid: [call for _ in drafts])
    assert len(model.generate([QUESTION], None)[0].lookups) == 4


def test_the_bias_is_added_after_the_repetition_penalty(trained):
    """With a call in the context, a logit of 1 becomes 1 / 1.2 + 4 = 4.83; the other order gives 4.17."""
    model = LMLM(trained / "masked")
    rival = model._encode(NAME)[0]

    def fixed(_module, _inputs, logits):
        logits[:] = -99
        logits[..., model._entity], logits[..., rival] = 1, 4.5

    model._model.get_output_embeddings().register_forward_hook(fixed)
    assert model._continue([lmlm_reader._Draft([model._entity])], forbid=False)[0][0] == model._entity
