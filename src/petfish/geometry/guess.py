"""Wolfe's method on a single-precision Gram matrix: quick at any dimension, but only a guess."""

from math import inf, sqrt

import numpy as np

from petfish.base.arrays import Array
from petfish.geometry.compiling import ONE, ZERO, inner
from petfish.geometry.face import settle
from petfish.geometry.vectors import keep_leaders


@inner
def price(gram: Array, products: Array, support: Array, weights: Array, size: int, scores: Array) -> None:
    """Every point's product with the residual."""
    for i in range(len(scores)):
        scores[i] = products[i]
    # Four rows at a time, to store less often. A missing row repeats the last, with no weight.
    for j in range(0, size, 4):
        k, m, n = min(j + 1, size - 1), min(j + 2, size - 1), min(j + 3, size - 1)
        a, u = gram[support[j]], np.float32(weights[j])
        b, v = gram[support[k]], np.float32(weights[k] * (k - j))
        c, w = gram[support[m]], np.float32(weights[m] * (m - k))
        d, x = gram[support[n]], np.float32(weights[n] * (n - m))
        for i in range(len(scores)):
            scores[i] -= u * a[i] + v * b[i] + w * c[i] + x * d[i]


@inner
def to_basis(vector: Array, factor: Array, edges: int) -> float:
    """Turns products with the edges into coordinates in the face's basis. Returns their squared length."""
    square = 0.0
    for j in range(edges):
        part = vector[j]
        for i in range(j):
            part -= vector[i] * factor[j, i]
        vector[j] = part * (1 / factor[j, j])
        square += vector[j] ** 2
    return square


@inner
def _extend(gram: Array, support: Array, size: int, entering: int, factor: Array) -> bool:
    """Adds an edge to the factor, unless single precision can't tell it from the face."""
    base, edge = support[0], factor[size - 1]
    shift = np.float64(gram[base, base]) - gram[base, entering]
    for j in range(1, size):
        edge[j - 1] = shift + gram[support[j], entering] - gram[base, support[j]]
    square = shift + gram[entering, entering] - gram[base, entering] - to_basis(edge, factor, size - 1)
    edge[size - 1] = sqrt(square)
    return square > 1e-5 * (gram[entering, entering] + gram[base, base])


@inner
def _sift(tops: Array, leaders: Array, count: int, level: float) -> tuple[int, int, float]:
    """Keeps the leaders that score above a level. Returns their number, the best one and its gain."""
    kept, entering, best = ZERO, ZERO, level
    for lane in range(count):
        leader, top = leaders[lane], tops[lane]
        leaders[kept] = leader
        kept += top > level
        if top > best:
            entering, best = leader, top
    return kept, entering, best - level


@inner
def guess(
    gram: Array,
    products: Array,
    lengths: Array,
    reach: float,
    support: Array,
    weights: Array,
    space: tuple[Array, ...],
) -> int:
    """Returns the face's size, for a query with these products and the length `reach`."""
    factor, no_basis, pull, scratch, scores, tops, leaders = space
    for i in range(len(scores)):
        scores[i] = products[i] - lengths[i] ** 2 / 2
    keep_leaders(scores, ZERO, tops, leaders)
    support[0], weights[0] = _sift(tops, leaders, len(tops), -inf)[1], 1.0
    size, count = ONE, ZERO
    for _ in range(8 * len(support)):
        # All points are priced only when the last pricing's leaders are used up.
        fresh = count == 0
        if fresh:
            price(gram, products, support, weights, size, scores)
            keep_leaders(scores, ZERO, tops, leaders)
            count = len(tops)
        base = support[0]
        level = products[base] + 2e-7 * lengths[base] * (reach + lengths[base])
        for lane in range(count):
            tops[lane] = products[leaders[lane]]
        for j in range(size):
            line, weight = gram[support[j]], np.float32(weights[j])
            level -= weights[j] * line[base]
            pull[j] = 0.0
            for lane in range(count):
                tops[lane] -= weight * line[leaders[lane]]
        count, entering, gain = _sift(tops, leaders, count, level)
        if count > 0 and size < len(support) and _extend(gram, support, size, entering, factor):
            support[size], weights[size], pull[size - 1] = entering, 0.0, gain / factor[size - 1, size - 1]
            size = settle(support, weights, size + 1, factor, no_basis, pull, scratch)
        elif fresh:
            break
        else:
            count = ZERO
    return size
