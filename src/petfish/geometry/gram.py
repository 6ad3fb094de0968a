"""Hulls of up to a few thousand points: guess each face from the Gram matrix, then prove it.

The proof corrects the guessed weights in double-precision coordinates, and accepts the face if the
upper and lower bounds on the distance meet.
"""

from math import inf, sqrt
from typing import Any

import numpy as np

from petfish.base.arrays import Array
from petfish.geometry.cloud import Cloud
from petfish.geometry.compiling import inner, kernel
from petfish.geometry.face import settle
from petfish.geometry.guess import guess, price, to_basis
from petfish.geometry.threads import Map
from petfish.geometry.vectors import dot, edge_dot, edge_square, set_edge_dots, set_residual
from petfish.geometry.wolfe import NOISE, Faces

# How near the bounds must come, as a share of the distance or of the cloud's radius, whichever is less.
# They allow for the worst that single precision could round; the true error is about their square.
_GAP = 5e-8
_CORRECTIONS = 4
_LANES = 32
_BAND = 256


@inner
def _is_unbeaten(
    points: Array,
    lengths: Array,
    scale: float,
    base: int,
    scores: Array,
    error: float,
    residual: Array,
    shift: float,
    tie: float,
) -> bool:
    """Is every point with a score behind the face? Each that single precision can't settle is priced again.

    `shift` is how far the weights have moved the nearest point since `residual` was computed. A gain
    within `tie` is rounding error, as for a copy of one of the face's points.
    """
    safe, unbeaten, doubts = scores[base] - error * lengths[base], True, 0
    scores[base] = -inf
    for i in range(len(scores)):
        doubts += scores[i] + error * lengths[i] > safe
    for i in range(len(scores) if doubts else 0):
        if scores[i] + error * lengths[i] > safe:
            gain = edge_dot(points[i], points[base], residual) * scale**2
            unbeaten &= gain + 2 * shift * (lengths[i] + lengths[base]) <= tie
    return unbeaten


@kernel
def _guess_and_prove(
    cloud: tuple[Any, ...],
    gram: Array,
    queries: Array,
    products: Array,
    reaches: Array,
    faces: tuple[Array, ...],
    space: tuple[Array, ...],
    before: Array,
) -> None:
    points, lengths, scale, radius, rounding = cloud
    supports, all_weights, sizes, distances, residuals = faces
    factor, no_basis, pull, scratch, scores, _, _ = space
    residual = residuals[0]
    for row in range(len(queries)):
        support, weights = supports[row], all_weights[row]
        size = guess(gram, products[row], lengths, reaches[row], support, weights, space)
        for _round in range(_CORRECTIONS):
            base = support[0]
            set_residual(residual, points, queries[row], support, weights, size)
            square, longest = dot(residual, residual) * scale**2, lengths[base]
            if square < 1e-20 and square <= edge_square(queries[row], points[base]) * (NOISE * scale) ** 2:
                distances[row] = 0.0
                break
            set_edge_dots(pull, points, support, size, residual)
            for j in range(1, size):
                pull[j - 1] *= scale**2
                before[j], longest = weights[j], max(longest, lengths[support[j]])
            shift = sqrt(to_basis(pull, factor, size - 1))
            old_size, size = size, settle(support, weights, size, factor, no_basis, pull, scratch)
            distance, change = sqrt(max(square - shift**2, 0.0)), 0.0
            for j in range(1, size):
                change += abs(weights[j] - before[j])
            # The residual's products with the edges would now be zero, but for the Gram matrix's error.
            gap = longest * (8 * rounding * longest * change + NOISE * (longest + distance))
            if size == old_size and gap < _GAP * min(distance, radius) * distance:
                price(gram, products[row], support, weights, size, scores)
                for j in range(1, size):
                    scores[support[j]] = -inf
                error = (rounding + size * 2.0**-23) * (reaches[row] + longest)
                tie = NOISE * min(distance, longest) * distance
                if _is_unbeaten(points, lengths, scale, base, scores, error, residual, shift, tie):
                    distances[row] = distance / scale
                    break
        sizes[row] = size


def gram_matrix(cloud: Cloud, map_over: Map) -> Array:
    gram, singles = np.empty((cloud.count, cloud.count), np.float32), cloud.singles

    def fill(start: int) -> None:
        band, rest = slice(start, start + _BAND), slice(start + _BAND, None)
        gram[band, band] = singles[band] @ singles[band].T
        gram[band, rest] = product = singles[band] @ singles[rest].T
        gram[rest, band] = product.T

    map_over(fill, range(0, cloud.count, _BAND))
    return gram


def solve_by_gram(cloud: Cloud, gram: Array, faces: Faces, singles: Array, reaches: Array) -> Array:
    """Returns the rows left unproved, each with a face to start from."""
    lanes = min(_LANES, cloud.count)
    pricing = np.empty(cloud.count, np.float32), np.empty(lanes, np.float32), np.zeros(lanes, np.uint32)
    _guess_and_prove(
        (cloud.points, cloud.lengths, cloud.scale, cloud.radius, cloud.rounding),
        gram,
        faces.queries,
        singles @ cloud.singles.T,
        reaches,
        faces.state,
        (faces.factor, np.empty((0, 0)), faces.pull, faces.scratch, *pricing),
        np.empty_like(faces.pull),
    )
    return np.flatnonzero(np.isinf(faces.distances))
