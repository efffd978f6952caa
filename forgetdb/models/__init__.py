"""Embedders and readers. Heavy libraries are imported only when a model is first used."""

from forgetdb.models.chat import ChatReader, ChatReviewer
from forgetdb.models.embedders import DEFAULT_EMBEDDER, Embedder, embedder_for, unit_vectors
from forgetdb.models.lmlm_reader import LMLM, Generation, Lookup, Retrieve
from forgetdb.models.reader_choice import reader_for
from forgetdb.models.readers import Question, Reader, Reasoned

__all__ = [
    "DEFAULT_EMBEDDER",
    "LMLM",
    "ChatReader",
    "ChatReviewer",
    "Embedder",
    "Generation",
    "Lookup",
    "Question",
    "Reader",
    "Reasoned",
    "Retrieve",
    "embedder_for",
    "reader_for",
    "unit_vectors",
]
