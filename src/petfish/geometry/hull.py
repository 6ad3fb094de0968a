"""The convex hull of some points, and the distance to it."""

import numpy as np
from numpy.typing import ArrayLike

from petfish.base.arrays import Array, as_matrix
from petfish.geometry.wolfe import descend

INSIDE = 1e-7


class Hull:
    def __init__(self, points: ArrayLike) -> None:
        self.points = as_matrix(points, "the points")
        edges = self.points - self.points[0]
        self._unit = 2.0 ** np.frexp(np.abs(edges).max())[1]
        self.radius = float(np.sqrt((edges / self._unit).var(axis=0).sum()) * self._unit)

    def _solve(self, queries: ArrayLike, dense: bool) -> Array:
        count, width = self.points.shape
        rows = np.ascontiguousarray(as_matrix(queries, "the queries", width) / self._unit)
        points = np.ascontiguousarray(self.points / self._unit)
        most = min(count, width + 1)
        support, weights, everyone = np.empty(most, np.int64), np.empty(most), np.arange(count)
        space = np.empty(width), np.empty((most, most)), np.empty((most, width)), *np.zeros((2, most))
        out = np.zeros((len(rows), count) if dense else len(rows))
        for index, row in enumerate(rows):
            size, distance = descend(points, row, everyone, support, weights, 0, *space)
            if dense:
                out[index, support[:size]] = weights[:size]
            else:
                out[index] = distance * self._unit
        return out

    def distance(self, queries: ArrayLike) -> Array:
        return self._solve(queries, False)

    def weights(self, queries: ArrayLike) -> Array:
        return self._solve(queries, True)

    def contains(self, queries: ArrayLike) -> Array:
        return self.is_inside(self.distance(queries))

    def is_inside(self, distances: Array) -> Array:
        return distances <= INSIDE * self.radius


def hull_distance(points: ArrayLike, queries: ArrayLike) -> Array:
    """The Euclidean distance from each query to the convex hull of the points."""
    return Hull(points).distance(queries)


def hull_weights(points: ArrayLike, queries: ArrayLike) -> Array:
    """For each query, the weights on the points that give the hull's nearest point."""
    return Hull(points).weights(queries)
