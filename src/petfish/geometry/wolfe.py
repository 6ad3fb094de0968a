"""Wolfe's method in double-precision coordinates: the exact solver that every other path falls back on."""

from math import sqrt

from petfish.base.arrays import Array
from petfish.geometry.compiling import inner, kernel
from petfish.geometry.face import settle
from petfish.geometry.vectors import add, add_edge, dot, edge_dot, edge_square, set_edge

# An angle below this is rounding error.
NOISE = 2.0**-45


@inner
def _remove_along(vector: Array, basis: Array, edges: int, parts: Array) -> float:
    """Takes the face's directions out of a vector and adds them to `parts`. Returns the length left."""
    for j in range(edges):
        part = dot(basis[j], vector)
        parts[j] += part
        add(vector, -part, basis[j])
    return sqrt(dot(vector, vector))


@inner
def _extend(tip: Array, base: Array, edges: int, factor: Array, basis: Array) -> bool:
    """Adds an edge to the factor and the basis, unless it lies in the face already."""
    direction = basis[edges]
    set_edge(direction, tip, base)
    length = sqrt(dot(direction, direction))
    for j in range(edges):
        factor[edges, j] = 0.0
    height = _remove_along(direction, basis, edges, factor[edges])
    if height < length / 4:
        height = _remove_along(direction, basis, edges, factor[edges])
    if height <= NOISE / 2 * length:
        return False
    factor[edges, edges] = height
    for i in range(len(direction)):
        direction[i] *= 1 / height
    return True


@inner
def _rebuild(points: Array, support: Array, weights: Array, size: int, factor: Array, basis: Array) -> int:
    """Factors the face afresh. The heaviest point is the base, since a far one would blur every edge."""
    for j in range(1, size):
        if weights[j] > weights[0]:
            support[0], support[j] = support[j], support[0]
            weights[0], weights[j] = weights[j], weights[0]
    kept = 1
    for j in range(1, size):
        if _extend(points[support[j]], points[support[0]], kept - 1, factor, basis):
            support[kept], weights[kept] = support[j], weights[j]
            kept += 1
        else:
            weights[0] += weights[j]
    return kept


@kernel
def descend(
    points: Array,
    query: Array,
    candidates: Array,
    support: Array,
    weights: Array,
    size: int,
    residual: Array,
    factor: Array,
    basis: Array,
    pull: Array,
    step: Array,
) -> tuple[int, float]:
    """Moves a face, or an empty one, until no candidate brings it nearer the query.

    Returns its size and distance, and leaves the way from it to the query in `residual`.
    """
    if size == 0:
        least = edge_square(points[candidates[0]], query)
        support[0], weights[0], size = candidates[0], 1.0, 1
        for candidate in candidates:
            square = edge_square(points[candidate], query)
            if square < least:
                support[0], least = candidate, square
    base_index = -1
    for _ in range(1000 + 200 * len(support)):
        rebuilt = support[0] != base_index
        if rebuilt:
            size = _rebuild(points, support, weights, size, factor, basis)
            base_index = support[0]
        base = points[base_index]
        set_edge(residual, query, base)
        reach = sqrt(dot(residual, residual))
        for j in range(1, size):
            add_edge(residual, -weights[j], points[support[j]], base)
            pull[j - 1] = 0.0
        # Near a face, the residual's rounding error along the face would swamp its direction.
        distance = _remove_along(residual, basis, size - 1, pull)
        if rebuilt and size > 1:
            size = settle(support, weights, size, factor, basis, pull, step)
            continue
        if distance <= NOISE * reach or size > len(query):
            return size, 0.0
        best, entering = 0.0, -1
        for candidate in candidates:
            gain = edge_dot(points[candidate], base, residual)
            if gain > best and gain > NOISE * distance * sqrt(edge_square(points[candidate], base)):
                best, entering = gain, candidate
        if entering < 0 or size == len(support):
            return size, distance
        if not _extend(points[entering], base, size - 1, factor, basis):
            return size, distance
        support[size], weights[size] = entering, 0.0
        pull[size - 1] = best / factor[size - 1, size - 1]
        size = settle(support, weights, size + 1, factor, basis, pull, step)
    raise ArithmeticError("the search for a hull's nearest point did not converge")
