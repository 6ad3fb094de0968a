"""`unit`: each vector at length 1."""

import numpy as np

from petfish.base.arrays import Array
from petfish.spaces.step import Step


class Unit(Step):
    """A zero vector has no direction, and stays zero."""

    def apply(self, block: Array) -> Array:
        # Dividing by the largest entry first keeps the squares from overflowing or vanishing.
        peaks = np.maximum(block.max(axis=1), -block.min(axis=1))[:, None]
        scaled = block / np.where(peaks > 0, peaks, 1)
        scaled /= np.sqrt(np.maximum(np.einsum("ij,ij->i", scaled, scaled), 1))[:, None]
        return scaled
