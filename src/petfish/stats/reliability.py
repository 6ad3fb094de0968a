"""How well any model could agree with the mean of noisy raters."""

import numpy as np

from petfish.base.arrays import Array
from petfish.stats import metrics

HALVINGS = 100


def noise_ceiling(ratings: Array, weights: Array, rng: np.random.Generator) -> Array:
    """The root of the split-half reliability, Spearman–Brown corrected, for each weighting of the items.

    `ratings` is items × raters, with NaN for a missing rating. ρ is averaged over random halvings.
    """
    raters = ratings.shape[1]
    total, defined = np.zeros(len(weights)), np.zeros(len(weights))
    for _ in range(HALVINGS if raters > 1 else 0):
        first, second = (mean_rating(ratings[:, half]) for half in np.array_split(rng.permutation(raters), 2))
        rated = np.isfinite(first) & np.isfinite(second)
        rho = metrics.spearman(first[rated], second[rated], weights[:, rated])
        total += np.nan_to_num(rho)
        defined += np.isfinite(rho)
    half = np.clip(metrics.ratio(total, defined), 0, 1)
    return np.sqrt(2 * half / (1 + half))


def mean_rating(ratings: Array) -> Array:
    # Rounded, so that equal means tie whatever order their ratings were summed in.
    return metrics.ratio(np.nansum(ratings, axis=1), np.isfinite(ratings).sum(axis=1)).round(10)
