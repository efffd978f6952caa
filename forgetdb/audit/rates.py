"""Shares with their uncertainty."""

from collections.abc import Sequence
from dataclasses import dataclass
from math import sqrt
from statistics import NormalDist, fmean

_Z = NormalDist().inv_cdf(0.975)


@dataclass(frozen=True, slots=True)
class Rate:
    """A mean of scores from 0 to 1, and its 95% Wilson interval."""

    value: float
    low: float
    high: float

    def __str__(self) -> str:
        return f"{self.value:.1%} ({100 * self.low:.1f}-{100 * self.high:.1f})"


def rate(scores: Sequence[float | None], independent: int | None = None) -> Rate | None:
    """Works out a rate, or None if not measured. `independent` counts facts, since one fact's scores go together."""
    measured = [score for score in scores if score is not None]
    if not measured:
        return None
    mean, count = fmean(measured), independent or len(measured)
    pull = _Z**2 / count
    centre, spread = mean + pull / 2, _Z * sqrt(mean * (1 - mean) / count + pull / (4 * count))
    return Rate(mean, max((centre - spread) / (1 + pull), 0), min((centre + spread) / (1 + pull), 1))
