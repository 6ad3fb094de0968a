"""In very few dimensions nearly all of a large cloud is interior, and Qhull finds the rest quickly."""

import numpy as np

from petfish.base.arrays import Array

MOST_DIMENSIONS = 4
# Blocks bound the number of facets, even where every point is a corner.
_BLOCK = 2**15


def corners(points: Array) -> Array:
    """Indices of points that have the same hull as all of them."""
    if points.shape[1] == 1:
        return np.unique([points.argmin(), points.argmax()])
    blocks = range(0, len(points), _BLOCK)
    kept = np.concatenate([start + _block_corners(points[start : start + _BLOCK]) for start in blocks])
    return kept[corners(points[kept])] if len(blocks) > 1 and len(kept) < len(points) / 2 else kept


def _block_corners(points: Array) -> Array:
    from scipy.spatial import ConvexHull, QhullError

    try:
        hull = ConvexHull(points - points[0], qhull_options="Qc")
    except QhullError:
        # A flat cloud.
        return np.arange(len(points))
    # Points within rounding error of a facet are kept too.
    return np.union1d(hull.vertices, hull.coplanar[:, 0])
