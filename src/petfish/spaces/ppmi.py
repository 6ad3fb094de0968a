"""`ppmi`: positive pointwise mutual information between an instance and a feature."""

import numpy as np

from petfish.base.arrays import Array
from petfish.base.errors import PetfishError
from petfish.spaces.step import Rows, Step


class Ppmi(Step):
    """max(0, log₂ P(feature | instance) / P(feature)), with P(feature) from the training rows."""

    @classmethod
    def fit(cls, rows: Rows, settings: tuple[int, ...], seed: int) -> Step:
        totals = np.sum([_counts(block).sum(axis=0) for block in rows.blocks()], axis=0)
        return cls({"shares": totals / (totals.sum() or 1)})

    def apply(self, block: Array) -> Array:
        expected = _counts(block).sum(axis=1, keepdims=True) * self.arrays["shares"]
        # A feature that no training row has, like an empty row, carries no information.
        ratio = np.divide(block, expected, out=np.ones_like(block), where=expected > 0)
        return np.log2(np.maximum(ratio, 1))


def _counts(block: Array) -> Array:
    if block.min() < 0:
        raise PetfishError(
            f"the space ppmi needs counts, but its input has the negative value {block.min():g}"
        )
    return block
