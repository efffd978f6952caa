"""Upstream LMLM's method: sentence-transformers, and FAISS's exact search over every key.

As a script it starts up, reads a saved index and makes one lookup.
"""

import sys
import time
from collections.abc import Sequence

import faiss
import numpy as np
from sentence_transformers import SentenceTransformer

_SAMPLE = 3_000


class Baseline:
    def __init__(self, index: faiss.Index) -> None:
        self.index = index
        self._model = SentenceTransformer("sentence-transformers/all-MiniLM-L6-v2")

    def encode(self, texts: Sequence[str]) -> np.ndarray:
        return self._model.encode(list(texts), batch_size=256, normalize_embeddings=True, show_progress_bar=False)

    def best_score(self, text: str) -> float:
        return float(self.index.search(self.encode([text]), 5)[0][0, 0])

    def build_seconds(self, keys: Sequence[str]) -> float:
        """Extrapolated from a sample."""
        sample = keys[:: max(len(keys) // _SAMPLE, 1)]
        began = time.perf_counter()
        faiss.IndexFlatIP(self.index.d).add(self.encode(sample))
        return (time.perf_counter() - began) * len(keys) / len(sample)


if __name__ == "__main__":
    Baseline(faiss.read_index(sys.argv[1])).best_score("a key")
