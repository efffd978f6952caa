"""From what a caller gave as `model` to a reader."""

import os

from forgetdb.models.lmlm_reader import LMLM, LOOKUP_TOKENS
from forgetdb.models.loader import load, model_name, quieten_transformers
from forgetdb.models.readers import Reader, TransformersReader
from forgetdb.support.errors import ModelError


def reader_for(given: str | os.PathLike[str] | Reader) -> Reader:
    if isinstance(given, str | os.PathLike):
        name = model_name(given)
        return LMLM(name) if _makes_lookups(name) else TransformersReader(name)
    if not isinstance(given, Reader):
        raise ModelError("a model is a Hugging Face name, a folder, or an object with `answer(questions)`")
    return given


def _makes_lookups(name: str) -> bool:
    def vocabulary(local_files_only: bool) -> dict[str, int]:
        from transformers import AutoTokenizer

        quieten_transformers()
        return dict(AutoTokenizer.from_pretrained(name, local_files_only=local_files_only).get_vocab())

    return load(name, vocabulary).keys() >= set(LOOKUP_TOKENS)
