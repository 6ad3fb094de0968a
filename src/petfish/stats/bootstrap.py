"""The cluster bootstrap. A resample is a row of weights, one weight an observation."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from petfish.base.arrays import Array

RESAMPLES = 1000
LEVEL = 0.95
# With fewer clusters than this, a bootstrap interval covers far less often than it claims.
FEWEST_CLUSTERS = 8


def has_enough(*clusters: ArrayLike) -> bool:
    named = np.array(clusters)
    return min(len(np.unique(named)), named.shape[1]) >= FEWEST_CLUSTERS


def cluster_weights(rng: np.random.Generator, *clusters: ArrayLike) -> Array | None:
    """Resamples × observations, or None where there are too few clusters for an interval.

    Each array names the observations' clusters. Several arrays are crossed, as a pair's two words are: the
    clusters are drawn with replacement, and an observation weighs the product of its clusters' counts
    (the pigeonhole bootstrap). The arrays share their names, so a word is one cluster in either role.
    """
    if not has_enough(*clusters):
        return None
    names, codes = np.unique(np.array(clusters), return_inverse=True)
    codes = codes.reshape(len(clusters), -1)
    counts = rng.multinomial(len(names), np.full(len(names), 1 / len(names)), RESAMPLES).astype(float)
    weights = counts[:, codes[0]]
    for role in range(1, len(codes)):
        repeated = (codes[role] == codes[:role]).any(axis=0)
        weights *= np.where(repeated, 1, counts[:, codes[role]])
    return weights


def weightings(rng: np.random.Generator, *clusters: Array) -> Array:
    """All ones, for the data as they are; and then the resamples, where there are enough clusters."""
    resamples, ones = cluster_weights(rng, *clusters), np.ones((1, len(clusters[0])))
    return ones if resamples is None else np.vstack([ones, resamples])


def interval(draws: Array | None) -> tuple[float | None, float | None]:
    """The 95% percentile interval, unless the score is undefined in most resamples."""
    if draws is None or np.isfinite(draws).mean() < 0.5:
        return None, None
    low, high = np.quantile(draws[np.isfinite(draws)], [(1 - LEVEL) / 2, (1 + LEVEL) / 2])
    return float(low), float(high)


@dataclass(frozen=True)
class Difference:
    value: float
    low: float
    high: float
    p: float

    @property
    def is_real(self) -> bool:
        return self.low > 0 or self.high < 0


def paired_differences(values: Array, draws: Array, pairs: list[tuple[int, int]]) -> list[Difference]:
    """First minus second for each pair of scores, with intervals that hold for all the pairs at once.

    `draws` is scores × resamples, from the same resamples. The correction is the bootstrap of the largest
    standardised difference (max-T), which allows for the differences' correlation.
    """
    if not pairs:
        return []
    first, second = np.array(pairs).T
    observed = values[first] - values[second]
    errors = np.ma.masked_invalid(draws[first] - draws[second] - observed[:, None])
    spread = np.sqrt((errors**2).mean(axis=1)).filled(np.nan)
    # A spread at rounding level means that the difference is the same in every resample.
    varies = spread > 1e-12
    largest = (np.abs(errors[varies]) / spread[varies, None]).filled(0).max(axis=0, initial=0)
    margin = np.quantile(largest, LEVEL) * spread + 1e-12
    statistic = np.abs(observed) / np.maximum(spread, 1e-12)
    p = (1 + (largest >= statistic[:, None]).sum(axis=1)) / (1 + len(largest))
    return [
        Difference(float(value), float(value - half), float(value + half), float(chance))
        for value, half, chance in zip(observed, margin, p, strict=True)
    ]
