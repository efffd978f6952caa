"""Boosted decision trees, as plain numbers. Reading them runs no code."""

from collections.abc import Sequence

import numpy as np
import numpy.typing as npt

Numbers = npt.NDArray[np.float64]
_BATCH = 2_000


class Trees:
    """Full binary trees of one depth, each stored level by level."""

    def __init__(
        self,
        base: float,
        features: Sequence[Sequence[int]],
        limits: Sequence[Sequence[float]],
        leaves: Sequence[Sequence[float]],
    ) -> None:
        self._base, self._features, self._limits, self._leaves = base, *map(np.array, (features, limits, leaves))

    def probabilities(self, rows: Numbers) -> Numbers:
        batches = (self._log_odds(rows[start : start + _BATCH]) for start in range(0, len(rows), _BATCH))
        return np.asarray(1 / (1 + np.exp(-np.concatenate([np.empty(0), *batches]))))

    def _log_odds(self, rows: Numbers) -> Numbers:
        count, forks = self._features.shape
        trees, nodes = np.arange(count), np.zeros((len(rows), count), int)
        for _ in range(forks.bit_length()):
            values = np.take_along_axis(rows, self._features[trees, nodes], axis=1)
            nodes = 2 * nodes + 1 + (values > self._limits[trees, nodes])
        return np.asarray(self._base + self._leaves[trees, nodes - forks].sum(axis=1))
