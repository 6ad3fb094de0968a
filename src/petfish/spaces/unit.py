"""`unit`: each vector at length 1."""

from petfish.base.arrays import Array, unit_rows
from petfish.spaces.step import Step


class Unit(Step):
    def apply(self, block: Array) -> Array:
        return unit_rows(block)
