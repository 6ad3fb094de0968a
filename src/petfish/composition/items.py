"""From a data set to what `compose` scores: one vector for each label."""

import numpy as np
from scipy import sparse

from petfish.base.arrays import Array
from petfish.data.instances import BLOCK_NUMBERS, Instances
from petfish.spaces.space import Space


def item_vectors(instances: Instances, space: Space) -> Array:
    """Each label's mean in the space. A block at a time, since the instances may not fit in memory."""
    counts = np.bincount(instances.codes)
    sums = np.zeros((len(counts), space.dimensions))
    step = max(1, BLOCK_NUMBERS // space.width)
    for start in range(0, len(instances.codes), step):
        codes = instances.codes[start : start + step]
        members = sparse.csr_array(
            (np.ones(len(codes)), (codes, np.arange(len(codes)))), (len(counts), len(codes))
        )
        sums += members @ space.transform(instances.vectors[start : start + step])
    return np.asarray(sums / counts[:, None])
