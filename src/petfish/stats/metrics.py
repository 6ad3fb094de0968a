"""Scores under many weightings at once. `weights` is weightings × observations; undefined is NaN."""

import numpy as np

from petfish.base.arrays import Array


def ratio(numerator: Array, denominator: Array) -> Array:
    return np.divide(numerator, denominator, out=np.full(np.shape(numerator), np.nan), where=denominator > 0)


def mean(values: Array, weights: Array) -> Array:
    return ratio(weights @ values, weights.sum(axis=1))


def outcomes(truth: Array, said: Array) -> Array:
    """Observations × (hit, false alarm, miss, correct rejection)."""
    return np.stack([truth & said, ~truth & said, truth & ~said, ~truth & ~said], axis=1).astype(float)


def decision_metrics(counts: Array, weights: Array) -> dict[str, Array]:
    hits, false_alarms, misses, rejections = (weights @ counts).T
    return {
        "accuracy": ratio(hits + rejections, hits + false_alarms + misses + rejections),
        "precision": ratio(hits, hits + false_alarms),
        "recall": ratio(hits, hits + misses),
        "f1": ratio(2 * hits, 2 * hits + false_alarms + misses),
    }


def midranks(values: Array, weights: Array) -> Array:
    """The weight below each value, plus half of the weight that ties with it."""
    order = np.argsort(values)
    below = np.zeros((len(weights), len(values) + 1))
    np.cumsum(weights[:, order], axis=1, out=below[:, 1:])
    left, right = (np.searchsorted(values[order], values, side) for side in ("left", "right"))
    return (below[:, left] + below[:, right]) / 2


def auc(truth: Array, scores: Array, weights: Array) -> Array:
    """The chance that a true case scores above a false one. Ties count half."""
    true, false = weights * truth, weights * ~truth
    return ratio((true * midranks(scores, false)).sum(axis=1), true.sum(axis=1) * false.sum(axis=1))


def spearman(first: Array, second: Array, weights: Array) -> Array:
    middle = weights.sum(axis=1, keepdims=True) / 2
    x, y = midranks(first, weights) - middle, midranks(second, weights) - middle
    spread = np.sqrt((weights * x * x).sum(axis=1) * (weights * y * y).sum(axis=1))
    return ratio((weights * x * y).sum(axis=1), spread)
