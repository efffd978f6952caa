"""Embedders and readers. Heavy libraries are imported only when a model is first used."""

from forgetdb.models.embedders import DEFAULT_EMBEDDER, Embedder, embedder_for, unit_vectors
from forgetdb.models.readers import Question, Reader, reader_for

__all__ = ["DEFAULT_EMBEDDER", "Embedder", "Question", "Reader", "embedder_for", "reader_for", "unit_vectors"]
