"""The embedders that applications make their own vectors with."""

import json
import os
from collections.abc import Sequence
from typing import Any

import numpy as np
import numpy.typing as npt

from forgetdb.data.attachments import Attachment
from forgetdb.models.embedders import Embedder, embedder_for
from forgetdb.models.endpoint import Endpoint, Refused
from forgetdb.models.loader import model_name
from forgetdb.support.errors import ForgetDBError, InvalidInput, ModelError

_OBJECT = "object "
_METHODS = ("embed_documents", "get_text_embedding_batch", "embed", "encode", "__call__")
"""LangChain's, LlamaIndex's, forgetdb's, sentence-transformers', and a plain function."""
_BATCH, _MOST_BYTES = 64, 32_000_000
_TIMEOUT, _RETRIES = 60, 3
_TOO_LARGE = (400, 413, 422)
"""How servers refuse a batch. Text Embeddings Inference takes 32 texts unless it is told otherwise."""


class EndpointEmbedder:
    """Its key is read from the environment, so that none is stored with the attachment."""

    def __init__(self, endpoint: str, model: str, dimensions: int | None = None) -> None:
        self.name, self._batch = model, _BATCH
        self._options = {"model": model} | ({"dimensions": dimensions} if dimensions else {})
        self._endpoint = Endpoint(
            endpoint, "/embeddings", os.environ.get("FORGETDB_EMBEDDINGS_KEY"), _TIMEOUT, _RETRIES
        )
        if self._endpoint.url.userinfo:
            raise InvalidInput("the endpoint is stored, and so may hold no password; set FORGETDB_EMBEDDINGS_KEY")

    def embed(self, texts: Sequence[str]) -> npt.ArrayLike:
        vectors: list[list[float]] = []
        with self._endpoint.client() as client:
            while batch := list(texts[len(vectors) : len(vectors) + self._batch]):
                try:
                    data = json.loads(self._endpoint.post(client, self._options | {"input": batch}, _MOST_BYTES))[
                        "data"
                    ]
                except Refused as refusal:
                    if refusal.status not in _TOO_LARGE or len(batch) == 1:
                        raise
                    self._batch = len(batch) // 2
                    continue
                if len(data) != len(batch):
                    raise ModelError("the endpoint did not give one vector for each text")
                vectors += [item["embedding"] for item in sorted(data, key=lambda item: item.get("index", 0))]
        return vectors


class ObjectEmbedder:
    def __init__(self, given: Any) -> None:
        if not (method := next((name for name in _METHODS if callable(getattr(given, name, None))), None)):
            raise InvalidInput("an embedder is a name, a function, or an object with `embed` or `embed_documents`")
        self._embed = getattr(given, method)
        self.name = _OBJECT + str(getattr(given, "name", type(given).__name__))

    def embed(self, texts: Sequence[str]) -> npt.ArrayLike:
        return np.asarray(self._embed(list(texts)))


def table_embedder(given: object, endpoint: str | None, dimensions: int | None = None) -> Embedder:
    if endpoint is not None:
        if not isinstance(given, str):
            raise InvalidInput("an endpoint needs the name of its model as the embedder")
        return EndpointEmbedder(endpoint, given, dimensions)
    return embedder_for(model_name(given)) if isinstance(given, str | os.PathLike) else ObjectEmbedder(given)


def stored_embedder(attachment: Attachment, at_hand: Embedder) -> Embedder | None:
    """Finds a table's embedder. An object cannot be stored, so only the client that was given it knows its name."""
    if attachment.embedder is None:
        return None
    if attachment.endpoint or not attachment.embedder.startswith(_OBJECT):
        return table_embedder(attachment.embedder, attachment.endpoint, attachment.dimensions)
    return at_hand if attachment.embedder in (at_hand.name, _OBJECT + at_hand.name) else None


def vectors_from(embedder: Embedder, texts: Sequence[str], table: str) -> npt.NDArray[np.float32]:
    """Embeds texts, at any length. Another library's error may quote the text, so its message is dropped."""
    try:
        vectors = np.asarray(embedder.embed(texts), np.float32)
    except Exception as error:
        cause = str(error) if isinstance(error, ForgetDBError) else type(error).__name__
        raise ModelError(f"the embedder of {table} failed: {cause}; nothing was changed") from None
    if (
        vectors.ndim != 2
        or len(vectors) != len(texts)
        or not np.isfinite(vectors).all()
        or not vectors.any(axis=1).all()
    ):
        raise ModelError(f"the embedder of {table} did not return one vector for each text; nothing was changed")
    return vectors
