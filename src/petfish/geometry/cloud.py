"""A hull's points, with the centred single-precision copy that matrix products use."""

from math import sqrt

import numpy as np

from petfish.base.arrays import Array
from petfish.geometry.compiling import frozen, kernel
from petfish.geometry.vectors import edge_square


@kernel
def _localise(rows: Array, centre: Array, scale: float, singles: Array, lengths: Array) -> None:
    for j in range(len(rows)):
        lengths[j] = sqrt(edge_square(rows[j], centre)) * scale
        for i in range(len(centre)):
            singles[j, i] = (rows[j, i] - centre[i]) * scale


class Cloud:
    """`singles`, `lengths` and `radius` are measured from `centre`, and multiplied by `scale`."""

    def __init__(self, points: Array, centre: Array, scale: float) -> None:
        self.points, self.centre, self.scale = frozen(points), frozen(centre), scale
        self.count, self.width = points.shape
        self.singles, self.lengths = self.localise(self.points)
        self.radius = sqrt(np.square(self.lengths).mean())
        # Bounds the error of a single-precision product of two unit vectors, in any order of summing.
        self.rounding = (self.width + 8) * 2.0**-24

    def localise(self, rows: Array) -> tuple[Array, Array]:
        singles, lengths = np.empty(rows.shape, np.float32), np.empty(len(rows))
        _localise(rows, self.centre, self.scale, singles, lengths)
        return singles, lengths
