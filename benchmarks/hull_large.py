"""Hulls of 500,000 synthetic points, made by jittering the wide set's features.

    python benchmarks/hull_large.py

The work is done in a child process, whose peak memory includes the points, in double precision.
"""

import sys
import tempfile
from pathlib import Path

import numpy as np
from common import best_seconds, data_path, run_measured, show

from petfish.base.parallel import limit_threads
from petfish.geometry import hull_distance, hull_weights
from petfish.geometry.hull import Hull

POINTS, WIDTH, QUERIES = 500_000, 64, 2000
FLAT_QUERIES = 100_000
JITTER = 0.3


def save_features(path):
    vectors = np.load(data_path("imagenet/wide-resnet50.npz"))["vectors"].astype(np.float32)
    vectors /= np.linalg.norm(vectors, axis=1, keepdims=True)
    vectors -= vectors.mean(axis=0)
    axes = np.linalg.eigh(vectors.T @ vectors)[1][:, ::-1]
    np.save(path, np.random.default_rng(0).permutation(vectors @ axes[:, :WIDTH]).astype(float))


def jittered(sources, count):
    points = np.random.default_rng(count).standard_normal((count, sources.shape[1]))
    points *= JITTER * sources.std(axis=0)
    for start in range(0, count, len(sources)):
        points[start : start + len(sources)] += sources[: count - start]
    return points


def product_seconds(points, queries):
    """The single-precision product, in whichever cache-sized blocks are fastest."""
    points, queries = points.astype(np.float32), queries.astype(np.float32)

    def product(rows, columns):
        out = np.empty((rows, columns), np.float32)
        for first in range(0, len(queries), rows):
            for start in range(0, len(points), columns):
                np.matmul(queries[first : first + rows], points[start : start + columns].T, out=out)

    blocks = [(250, 1000), (500, 2000), (2000, 500)]
    return min(best_seconds(*(lambda block=block: product(*block) for block in blocks), repeats=1))


def largest_gap(points, queries, distances):
    """Each distance's farthest from two bounds, in double precision and with plain NumPy.

    A mixture of the points bounds the distance above, and a plane with every point behind it, below.
    """
    nearest = []
    for batch in np.array_split(queries, len(queries) // 40):
        for weights in hull_weights(points, batch):
            used = np.flatnonzero(weights)
            assert weights.min() >= 0
            nearest.append(weights[used] @ points[used] / weights.sum())
        del weights
    upper = np.linalg.norm(queries - nearest, axis=1)
    normals = (queries - nearest) / np.maximum(upper, 1e-300)[:, None]
    support = np.full(len(queries), -np.inf)
    for start in range(0, len(points), 500):
        np.maximum(support, (normals @ points[start : start + 500].T).max(axis=1), out=support)
    lower = np.maximum(np.vecdot(normals, queries) - support, 0)
    return np.abs([upper - distances, distances - lower]).max()


def measure(path):
    features = np.load(path)
    points, queries = jittered(features[QUERIES:], POINTS), features[:QUERIES]
    # Compile first.
    hull_distance(points[:5000], queries[:2])
    print(f"{POINTS:,} synthetic points, {WIDTH} dimensions, {QUERIES:,} queries, one thread")
    found = []
    with limit_threads(1):
        product = product_seconds(points, queries)
        exact, inside = best_seconds(
            lambda: found.append(hull_distance(points, queries)),
            lambda: Hull(points).contains(queries),
            repeats=1,
        )
        product = min(product, product_seconds(points, queries))
    show("  hull_distance", exact, " s")
    show("  as a multiple of the single-precision product", exact / product, at_most=12)
    show("  the same, where only inside or outside is asked", inside / product)
    gap = largest_gap(points, queries, found[0]) / Hull(points).radius
    show("  largest duality gap, as a share of the RMS radius", gap, "", at_most=1e-7)

    points, queries = points[:, :2].copy(), jittered(features[:QUERIES, :2], FLAT_QUERIES)
    with limit_threads(1):
        (seconds,) = best_seconds(lambda: hull_distance(points, queries))
    show(f"the same points in 2 dimensions, {FLAT_QUERIES:,} queries", seconds, " s")


def main():
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder) / "features.npy"
        run_measured([sys.executable, __file__, "save", path])
        output, _, megabytes = run_measured([sys.executable, __file__, "measure", path])
    print(output, end="")
    show("peak memory, with the check of the gap", megabytes, " MB", at_most=1000)


if __name__ == "__main__":
    if len(sys.argv) == 1:
        main()
    else:
        {"save": save_features, "measure": measure}[sys.argv[1]](sys.argv[2])
