"""Hulls of many points: solve on a few candidates, and price the rest by single-precision matrix products.

Single precision only proposes candidates. A face is final once every point that rounding leaves in
doubt has been priced in double precision, and none brings it nearer.
"""

import numpy as np

from petfish.base.arrays import Array
from petfish.geometry.cloud import Cloud
from petfish.geometry.compiling import ZERO, kernel
from petfish.geometry.vectors import keep_leaders
from petfish.geometry.wolfe import Faces

_BLOCK = 1024
_MOST_PASSES = 100
# A large cloud's first passes price only some of its blocks. They give a start, and decide nothing.
_WARM_STRIDES = (16, 16, 8)


@kernel
def _scan(
    scores: Array,
    start: int,
    slack: Array,
    levels: Array,
    tops: Array,
    leaders: Array,
    doubts: Array,
    doubt_counts: Array,
) -> None:
    """Keeps each row's leaders, and lists the points that may reach its face's level, while they fit."""
    for row in range(len(scores)):
        line, level, found = scores[row], levels[row], ZERO
        for j in range(len(line)):
            line[j] += slack[j]
            found += line[j] >= level
        keep_leaders(line, start, tops[row], leaders[row])
        count = doubt_counts[row]
        doubt_counts[row] += found
        if found > 0 and count + found <= doubts.shape[1]:
            for j in range(len(line)):
                if line[j] >= level:
                    doubts[row, count] = start + j
                    count += 1


@kernel
def _shortlist(
    rows: Array, leaders: Array, doubts: Array, doubt_counts: Array, candidates: Array, counts: Array
) -> None:
    lanes = leaders.shape[1]
    for index in range(len(rows)):
        row, count = rows[index], lanes
        for lane in range(lanes):
            candidates[index, lane] = leaders[row, lane]
        for j in range(doubt_counts[row] if doubt_counts[row] <= doubts.shape[1] else 0):
            point = doubts[row, j]
            if candidates[index, point % lanes] != point:
                candidates[index, count] = point
                count += 1
        counts[index] = count


def _lanes(cloud: Cloud) -> int:
    return min(cloud.count, 32 if cloud.count < 2048 else 64 if cloud.count < 16384 else 256)


def solve_in_passes(cloud: Cloud, faces: Faces, rows: Array, threshold: float | None = None) -> None:
    """With a threshold, a distance is only an upper bound, but on the same side of it as the true one."""
    lanes, enough = _lanes(cloud), threshold or 0.0
    slack = (cloud.rounding * cloud.lengths + 2.0**-40).astype(np.float32)
    if faces.sizes[rows[0]]:
        faces.descend(rows, np.zeros((1, 1), np.int64), np.zeros(1, np.int64))
        rows = rows[faces.distances[rows] > enough]
    warm = _WARM_STRIDES if cloud.count >= 64 * _BLOCK else ()
    for stride in (*warm, *[1] * _MOST_PASSES):
        if not len(rows):
            return
        # Scores are heights along the way from the face to the query; with no face yet, from the centre.
        ways, heights, levels = _aim(cloud, faces, rows)
        tops = np.empty((len(rows), lanes), np.float32)
        leaders, doubt_counts = np.zeros(tops.shape, np.uint32), np.zeros(len(rows), np.int64)
        room = faces.sizes.max() + 2 * lanes
        doubts = np.empty((len(rows), room), np.int64)
        for start in range(0, cloud.count, _BLOCK * stride):
            scores = ways @ cloud.singles[start : start + _BLOCK].T
            _scan(scores, start, slack[start:], levels, tops, leaders, doubts, doubt_counts)

        # A face's own points always reach its level.
        sizes = faces.sizes[rows]
        still_open = (doubt_counts != sizes) | (sizes == 0)
        if threshold is not None:
            still_open &= heights - tops.max(axis=1) <= 2 * threshold * cloud.scale
        kept = np.flatnonzero(still_open | (stride > 1))
        if not len(kept):
            return
        rows = rows[kept]
        candidates, counts = np.empty((len(rows), lanes + room), np.int64), np.empty(len(rows), np.int64)
        _shortlist(kept, leaders, doubts, doubt_counts, candidates, counts)
        moved = faces.descend(rows, candidates, counts) | (stride > 1)
        unsettled = faces.distances[rows] > enough
        faces.finish(rows[unsettled & ~moved & (doubt_counts[kept] > room)])
        rows = rows[unsettled & moved]
    faces.finish(rows)


def _aim(cloud: Cloud, faces: Faces, rows: Array) -> tuple[Array, Array, Array]:
    """For each row a unit vector, and the query's and the face's heights along it."""
    offsets = faces.queries[rows] - cloud.centre
    started = faces.sizes[rows[0]] > 0
    ways = faces.residuals[rows] if started else offsets
    ways = ways / np.maximum(np.sqrt(np.vecdot(ways, ways)), 1e-150)[:, None]
    if started:
        levels = np.vecdot(ways, cloud.points[faces.supports[rows, 0]] - cloud.centre) * cloud.scale
    else:
        levels = np.full(len(rows), np.inf)
    return ways.astype(np.float32), np.vecdot(ways, offsets) * cloud.scale, levels.astype(np.float32)
