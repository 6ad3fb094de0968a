"""Loops over one vector, for use inside kernels."""

import numpy as np

from petfish.base.arrays import Array
from petfish.geometry.compiling import inner, summing


@summing
def dot(left: Array, right: Array) -> float:
    total = 0.0
    for i in range(len(left)):
        total += left[i] * right[i]
    return total


@inner
def add(target: Array, factor: float, vector: Array) -> None:
    for i in range(len(target)):
        target[i] += factor * vector[i]


# An edge is `tip - base`. Subtracting first keeps the digits that a far origin would take.


@summing
def edge_dot(tip: Array, base: Array, vector: Array) -> float:
    total = 0.0
    for i in range(len(tip)):
        total += (tip[i] - base[i]) * vector[i]
    return total


@summing
def edge_square(tip: Array, base: Array) -> float:
    total = 0.0
    for i in range(len(tip)):
        total += (tip[i] - base[i]) ** 2
    return total


@inner
def set_edge(target: Array, tip: Array, base: Array) -> None:
    for i in range(len(target)):
        target[i] = tip[i] - base[i]


@inner
def set_residual(
    target: Array, points: Array, query: Array, support: Array, weights: Array, size: int
) -> None:
    """The query less the weighted points. The first point has whatever weight the others leave."""
    base = points[support[0]]
    set_edge(target, query, base)
    # Four rows at a time, to store less often. A missing row repeats the last, with no weight.
    for j in range(1, size, 4):
        k, m, n = min(j + 1, size - 1), min(j + 2, size - 1), min(j + 3, size - 1)
        a, u = points[support[j]], weights[j]
        b, v = points[support[k]], weights[k] * (k - j)
        c, w = points[support[m]], weights[m] * (m - k)
        d, x = points[support[n]], weights[n] * (n - m)
        for i in range(len(target)):
            origin = base[i]
            target[i] -= u * (a[i] - origin) + v * (b[i] - origin) + w * (c[i] - origin) + x * (d[i] - origin)


@summing
def set_edge_dots(target: Array, points: Array, support: Array, size: int, vector: Array) -> None:
    """Each edge's product with a vector. Backwards, to begin with the rows that are still in the cache."""
    base = points[support[0]]
    for j in range(size - 1, 0, -4):
        k, m, n = max(j - 1, 1), max(j - 2, 1), max(j - 3, 1)
        a, b, c, d = points[support[j]], points[support[k]], points[support[m]], points[support[n]]
        u = v = w = x = 0.0
        for i in range(len(vector)):
            origin, part = base[i], vector[i]
            u += (a[i] - origin) * part
            v += (b[i] - origin) * part
            w += (c[i] - origin) * part
            x += (d[i] - origin) * part
        target[j - 1], target[k - 1], target[m - 1], target[n - 1] = u, v, w, x


@inner
def keep_leaders(scores: Array, start: int, tops: Array, leaders: Array) -> None:
    """Keeps the top score and its index in each lane, a lane being the indices with one remainder.

    That finds the best score and most of the next best, with no branch and no heap. The scores
    begin at the index `start`, and 0 begins afresh.
    """
    if start == 0:
        for lane in range(len(tops)):
            tops[lane] = -np.inf
    for first in range(0, len(scores), len(tops)):
        strip = scores[first:]
        for lane in range(min(len(tops), len(strip))):
            score, top, leader = strip[lane], tops[lane], leaders[lane]
            tops[lane] = score if score > top else top
            leaders[lane] = np.uint32(start + first + lane) if score > top else leader
