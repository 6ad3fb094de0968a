"""The intersection of convex hulls, and the distance to it.

A point of the intersection is a mixture of each hull's points, and the mixtures agree. Lifted by
heavily weighted coordinates that measure disagreement, all the points form one hull, and its nearest
point all but solves the problem. Shifting the query by what disagreement is left, as in the method
of multipliers, removes the rest in a round or two.
"""

from collections.abc import Sequence
from functools import partial

import numpy as np
from numpy.typing import ArrayLike
from scipy.sparse import csr_array

from petfish.base.arrays import Array, as_matrix
from petfish.base.errors import PetfishError
from petfish.geometry.compiling import frozen
from petfish.geometry.hull import INSIDE, Hull
from petfish.geometry.threads import thread_map
from petfish.geometry.wolfe import Faces

_PENALTY = 1e5
_MOST_ROUNDS = 10_000
_BATCH = 64
# The rest are shares of the radius.
_AGREEMENT = 1e-10
_FLAT = 1e-10
_REMOTE = 1e6


class Intersection:
    """Hulls that come within the inside tolerance of each other meet. `radius` is the largest of theirs."""

    def __init__(self, clouds: Sequence[ArrayLike]) -> None:
        hulls = sorted(map(Hull, clouds), key=lambda hull: hull.radius)
        if len(hulls) < 2 or len({hull.points.shape[1] for hull in hulls}) > 1:
            raise PetfishError("an intersection needs two or more hulls, all in the same dimensions")
        self._origin, self.radius = hulls[0].points[0], hulls[-1].radius
        self._lifted: Array | None = None
        apart = np.array([hull.distance(self._origin)[0] for hull in hulls])
        # One hull is a single point, or they are far too far apart to meet.
        if hulls[0].radius == 0 or apart.max() / _REMOTE > self.radius:
            self.empty = not self.is_inside(apart).all()
            return

        local = [(hull.points - self._origin) / self.radius for hull in hulls]
        disagreements = _disagreements(local)
        closest = Hull(disagreements).weights(np.zeros(disagreements.shape[1]))[0]
        self.empty = bool(np.linalg.norm(closest @ disagreements) > INSIDE)
        if not self.empty:
            # Orthonormal conditions are fewer, and equally strict however thin the hulls are.
            directions, sizes, _ = np.linalg.svd(disagreements, full_matrices=False)
            conditions = directions[:, sizes > _FLAT]
            places = np.pad(len(hulls) * local[0], ((0, len(conditions) - len(local[0])), (0, 0)))
            self._lifted = np.hstack([places, _PENALTY * (conditions - closest @ conditions)])

    def distance(self, queries: ArrayLike) -> Array:
        """Infinite for every query where the intersection is empty."""
        rows = as_matrix(queries, "the queries", len(self._origin))
        if self.empty:
            return np.full(len(rows), np.inf)
        return np.hypot.reduce(rows - self._origin - self._offsets(rows), axis=1, initial=0.0)

    def nearest(self, queries: ArrayLike) -> Array:
        """The intersection's nearest point to each query."""
        if self.empty:
            raise PetfishError("the hulls do not meet, so no point of their intersection is nearest")
        return self._origin + self._offsets(as_matrix(queries, "the queries", len(self._origin)))

    def is_inside(self, distances: Array) -> Array:
        return distances <= INSIDE * self.radius

    def _offsets(self, queries: Array) -> Array:
        """The nearest points, measured from the origin."""
        if (lifted := self._lifted) is None:
            return np.zeros(queries.shape)
        # From very far away, only a query's direction matters.
        edges = queries - self._origin
        local = edges / np.maximum(np.abs(edges).max(axis=1, keepdims=True) / _REMOTE, self.radius)
        batches = [local[start : start + _BATCH] for start in range(0, len(local), _BATCH)]
        with thread_map(len(batches)) as map_over:
            return self.radius * np.vstack(map_over(partial(_nearest, lifted), batches))


def _disagreements(clouds: list[Array]) -> Array:
    """A row for each point. They mix to zero just where all clouds have the same weight and the same mean."""
    count = len(clouds)
    signs = np.vstack([np.ones(count - 1), -np.eye(count - 1)])
    rows = [
        np.kron(sign, np.c_[cloud, np.ones(len(cloud))]) for sign, cloud in zip(signs, clouds, strict=True)
    ]
    return count * np.vstack(rows)


def _nearest(lifted: Array, queries: Array) -> Array:
    width = queries.shape[1]
    shifted = np.pad(queries, ((0, 0), (0, lifted.shape[1] - width)))
    faces, rows = Faces(frozen(lifted), frozen(shifted)), np.arange(len(queries))
    for _ in range(_MOST_ROUNDS):
        faces.finish(rows)
        shifts = faces.residuals[rows, width:]
        disagreement = np.linalg.norm(shifts - shifted[rows, width:], axis=1) / _PENALTY
        shifted[rows, width:] = shifts
        rows = rows[disagreement > _AGREEMENT * np.maximum(1, faces.distances[rows])]
        if not len(rows):
            row, point, weight = faces.entries()
            return csr_array((weight, (row, point)), (len(queries), len(lifted))) @ lifted[:, :width]
    raise PetfishError("the hulls meet at too fine an angle for their intersection to be found exactly")
