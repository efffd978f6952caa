"""Turning key texts into unit vectors."""

import os
import threading
from collections.abc import Callable, Sequence
from functools import cache
from typing import Any, Protocol, runtime_checkable

import numpy as np
import numpy.typing as npt

from forgetdb.data.records import Vectors
from forgetdb.models.loader import TorchModel, load, model_name, quieten_transformers
from forgetdb.support.errors import ModelError
from forgetdb.support.forks import abandon, renew_after_fork

DEFAULT_EMBEDDER = "sentence-transformers/all-MiniLM-L6-v2"
_ONNX_EXPORT = "Xenova/all-MiniLM-L6-v2"
_ONNX_REVISION = "751bff37182d3f1213fa05d7196b954e230abad9"
_MAX_TOKENS = 256  # sentence-transformers' limit for this model; the export's tokenizer says 128
_BATCH = 32
_RECENT = 2_000


@runtime_checkable
class Embedder(Protocol):
    @property
    def name(self) -> str:
        """Recorded in the store, which then refuses any other."""

    def embed(self, texts: Sequence[str]) -> npt.ArrayLike:
        """One vector for each text."""


class MiniLM:
    """Upstream LMLM's embedder through onnxruntime, so that torch is not needed."""

    name = DEFAULT_EMBEDDER

    def __init__(self) -> None:
        self._loading = threading.Lock()
        self._loaded: tuple[Any, Any] | None = None
        renew_after_fork(self)

    def _renew(self) -> None:
        abandon(self._loaded)
        self._loading, self._loaded = threading.Lock(), None

    @staticmethod
    def _build(local_files_only: bool) -> tuple[Any, Any]:
        import onnxruntime
        from huggingface_hub import hf_hub_download
        from tokenizers import Tokenizer

        onnxruntime.disable_telemetry_events()  # in case the application imported it before us
        vocabulary, weights = (
            hf_hub_download(_ONNX_EXPORT, file, revision=_ONNX_REVISION, local_files_only=local_files_only)
            for file in ("tokenizer.json", "onnx/model.onnx")
        )
        tokenizer = Tokenizer.from_file(vocabulary)
        tokenizer.enable_truncation(_MAX_TOKENS)
        tokenizer.enable_padding()
        options = onnxruntime.SessionOptions()
        # Idle threads that spin would take the cores that Postgres needs between our calls.
        options.add_session_config_entry("session.intra_op.allow_spinning", "0")
        return tokenizer, onnxruntime.InferenceSession(weights, options, providers=["CPUExecutionProvider"])

    def embed(self, texts: Sequence[str]) -> Vectors:
        with self._loading:
            tokenizer, session = self._loaded = self._loaded or load(_ONNX_EXPORT, self._build)
        vectors = np.empty((len(texts), session.get_outputs()[0].shape[-1]), np.float32)
        # Texts of like length go together, to spend little on padding.
        order = sorted(range(len(texts)), key=lambda index: len(texts[index]))
        for start in range(0, len(order), _BATCH):
            batch = order[start : start + _BATCH]
            encoded = tokenizer.encode_batch([texts[index] for index in batch])
            ids = np.array([text.ids for text in encoded], np.int64)
            mask = np.array([text.attention_mask for text in encoded], np.int64)
            states = session.run(None, {"input_ids": ids, "attention_mask": mask, "token_type_ids": 0 * ids})[0]
            vectors[batch] = (states * mask[:, :, None]).sum(axis=1) / mask.sum(axis=1, keepdims=True)
        return vectors


class SentenceEmbedder(TorchModel):
    """Any sentence-transformers model."""

    def __init__(self, name: str) -> None:
        super().__init__()
        self.name = name
        self._model: Any = None

    def _build(self, local_files_only: bool) -> Any:
        from sentence_transformers import SentenceTransformer

        quieten_transformers()
        return SentenceTransformer(self.name, local_files_only=local_files_only)

    def embed(self, texts: Sequence[str]) -> Vectors:
        with self._running:
            if self._model is None:
                self._model = load(self.name, self._build)
            return np.asarray(self._model.encode(list(texts), show_progress_bar=False), np.float32)


class RecentVectors:
    """An embedder that remembers its last few vectors, each under a keyed hash of its text."""

    def __init__(self, embedder: Embedder, digest: Callable[[str], str]) -> None:
        self.name, self._embedder, self._digest = embedder.name, embedder, digest
        self._vectors: dict[str, Vectors] = {}

    def clear(self) -> None:
        self._vectors = {}

    def embed(self, texts: Sequence[str]) -> list[Vectors]:
        if len(self._vectors) > _RECENT:
            self.clear()
        known, keys = self._vectors, list(map(self._digest, texts))
        if new := {key: text for key, text in zip(keys, texts, strict=True) if key not in known}:
            known.update(zip(new, unit_vectors(self._embedder, list(new.values())), strict=True))
        return [known[key] for key in keys]


@cache
def _named(name: str) -> Embedder:
    return MiniLM() if name == DEFAULT_EMBEDDER else SentenceEmbedder(name)


def embedder_for(given: str | os.PathLike[str] | Embedder) -> Embedder:
    if isinstance(given, str | os.PathLike):
        name = model_name(given)
        return _named(name if "/" in name else f"sentence-transformers/{name}")
    if not isinstance(given, Embedder):
        raise ModelError("an embedder is a name, a folder, or an object with `name` and `embed(texts)`")
    return given


def unit_vectors(embedder: Embedder, texts: Sequence[str]) -> Vectors:
    if not texts:
        return np.empty((0, 0), np.float32)
    vectors = np.asarray(embedder.embed(texts), np.float32)
    if vectors.ndim != 2 or len(vectors) != len(texts):
        raise ModelError("the embedder did not return one vector for each text")
    lengths = np.linalg.norm(vectors, axis=1, keepdims=True)
    # A zero vector lies in no radius, so its row could never be found.
    if not (np.isfinite(lengths) & (lengths > 0)).all():
        raise ModelError("the embedder returned a zero or non-finite vector")
    return np.asarray(vectors / lengths, np.float32)
