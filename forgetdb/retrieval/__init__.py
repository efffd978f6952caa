"""The read path. It consults no list of forgotten things: what was erased is simply not there."""

from forgetdb.retrieval.retriever import Embeddings, Query, Retriever

__all__ = ["Embeddings", "Query", "Retriever"]
