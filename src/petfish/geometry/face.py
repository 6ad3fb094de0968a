"""The face that Wolfe's method moves: a few affinely independent points with positive weights.

`support[0]` is the face's base, and edge j runs from it to `support[j + 1]`. Row j of the lower
triangle `factor` holds edge j in an orthonormal basis of the face. `pull` is the part of the
residual (the query less the weighted points) that lies along the face, in the same basis.
"""

from math import sqrt

from petfish.base.arrays import Array
from petfish.geometry.compiling import ONE, inner
from petfish.geometry.vectors import add


@inner
def settle(
    support: Array, weights: Array, size: int, factor: Array, basis: Array, pull: Array, step: Array
) -> int:
    """Moves the weights along `pull`, dropping each point whose weight runs out. Returns the new size."""
    while size > 1:
        for j in range(size - 1):
            step[j + 1] = pull[j]
        step[0] = 0.0
        for j in range(size - 1, 0, -1):
            step[j] /= factor[j - 1, j - 1]
            add(step[1:j], -step[j], factor[j - 1])
            step[0] -= step[j]
        share, leaving = 1.0, -ONE
        for j in range(size):
            if weights[j] + share * step[j] < 0:
                share, leaving = weights[j] / -step[j], j
        for j in range(size):
            weights[j] = max(weights[j] + share * step[j], 0.0)
            pull[j] *= 1 - share
        if leaving < 0:
            break
        _drop(support, weights, size, factor, basis, pull, leaving)
        size -= 1
    return size


@inner
def _drop(
    support: Array, weights: Array, size: int, factor: Array, basis: Array, pull: Array, leaving: int
) -> None:
    for j in range(leaving, size - 1):
        support[j], weights[j] = support[j + 1], weights[j + 1]
    edges = size - 2
    if leaving == 0:
        # The first edge's tip becomes the base.
        for j in range(1, edges + 1):
            factor[j, 0] -= factor[0, 0]
        leaving = ONE
    # The later edges move up a row, and Givens rotations make the factor triangular again.
    for j in range(leaving - 1, edges):
        length = sqrt(factor[j + 1, j] ** 2 + factor[j + 1, j + 1] ** 2)
        cos, sin = factor[j + 1, j] / length, factor[j + 1, j + 1] / length
        for i in range(j + 1, edges + 1):
            _rotate(factor[i], j, factor[i], j + 1, cos, sin)
        for i in range(j + 1):
            factor[j, i] = factor[j + 1, i]
        _rotate(pull, j, pull, j + 1, cos, sin)
        for i in range(basis.shape[1]):
            _rotate(basis[j], i, basis[j + 1], i, cos, sin)


@inner
def _rotate(left: Array, i: int, right: Array, j: int, cos: float, sin: float) -> None:
    left[i], right[j] = cos * left[i] + sin * right[j], cos * right[j] - sin * left[i]
