"""hull_distance beside scipy.optimize.nnls and daqp: 1,000 points and 1,000 queries from the wide set.

    python benchmarks/hull.py

petfish is timed from raw arrays, with all its setup. A rival's setup is done once and not timed,
and it answers only the first few queries where it is slow.
"""

import time
from functools import partial

import daqp
import numpy as np
from common import best_seconds, data_path, show
from scipy.optimize import nnls

from petfish.base.parallel import limit_threads
from petfish.geometry import hull_distance
from petfish.geometry.hull import Hull

COUNT = 1000
# Dimensions: the target, and how many queries the rivals answer.
CASES = {8: (4, 300), 64: (12, 200), 384: (50, 60), 2048: (150, 12)}
AGREEMENT = 1e-7


def wide_set():
    """Unit-length features on their principal axes, in a seeded order."""
    vectors = np.load(data_path("imagenet/wide-resnet50.npz"))["vectors"].astype(float)
    vectors /= np.linalg.norm(vectors, axis=1, keepdims=True)
    vectors -= vectors.mean(axis=0)
    axes = np.linalg.eigh(vectors.T @ vectors)[1][:, ::-1]
    return np.random.default_rng(0).permutation(vectors)[: 2 * COUNT] @ axes


def by_nnls(points):
    """The least ‖(P − x)ᵀu‖² + (Σu − 1)² over u ≥ 0. Then u / Σu are exactly the weights."""
    matrix, target = np.ones((points.shape[1] + 1, len(points))), np.eye(1, points.shape[1] + 1)[0]

    def distance(query):
        np.subtract(points.T, query[:, None], out=matrix[1:])
        shares = nnls(matrix, target)[0]
        return np.linalg.norm(shares @ points / shares.sum() - query)

    return distance


def by_daqp_anew(points):
    """The least ‖y‖ with (P − x)y ≥ 1 is one over the distance. The constraints change with each query."""
    identity, zeros, bounds = np.eye(points.shape[1]), np.zeros(points.shape[1]), -np.ones(len(points))

    def distance(query):
        normal, _, status, _ = daqp.solve(identity, zeros, query - points, bounds, primal_tol=1e-9)
        return 1 / np.linalg.norm(normal) if status > 0 else 0.0

    return distance


def by_daqp_reused(points):
    """The least ½‖r‖² − x·r + t with Pr ≤ t. Only the linear term changes, so one workspace serves."""
    count, width = points.shape
    model, linear = daqp.Model(), np.eye(1, width + 1, width)[0]
    model.setup(np.diag(1 - linear), linear, np.c_[points, -np.ones(count)], np.zeros(count))
    # The defaults miss the agreement that is asked for.
    model.settings = {**model.settings, "primal_tol": 1e-10, "eta_prox": 1e-8}

    def distance(query):
        linear[:-1] = -query
        model.update(f=linear)
        return np.linalg.norm(model.solve()[0][:-1])

    return distance


RIVALS = {"nnls": by_nnls, "daqp, set up anew": by_daqp_anew, "daqp, workspace reused": by_daqp_reused}


def race(points, queries, target, few):
    hull = Hull(points)
    exact, answers = hull.distance(queries), {}

    def ask(name, solver):
        answers[name] = [solver(query) for query in queries[:few]]

    ours, product, inside, *theirs = best_seconds(
        lambda: hull_distance(points, queries),
        lambda: queries @ points.T,
        lambda: Hull(points).contains(queries),
        *(partial(ask, name, set_up(points)) for name, set_up in RIVALS.items()),
    )
    show("  hull_distance, a query", 1e6 * ours / COUNT, " µs")
    for name, seconds in zip(RIVALS, theirs, strict=True):
        show(f"  against {name} ({1e6 * seconds / few:,.0f} µs)", seconds / few / (ours / COUNT))
    show("  against the fastest of them", min(theirs) / few / (ours / COUNT), at_least=target)
    show(
        "  against the faster that is set up for each query",
        min(theirs[:2]) / few / (ours / COUNT),
        at_least=target,
    )
    difference = max(np.abs(answer - exact[:few]).max() for answer in answers.values())
    show(
        "  largest difference, as a share of the RMS radius", difference / hull.radius, "", at_most=AGREEMENT
    )
    show("  as a multiple of queries @ points.T", ours / product)
    show("  speed-up where only inside or outside is asked", ours / inside)


def on_threads(threads, points, queries):
    with limit_threads(threads):
        hull_distance(points, queries[:300])
        return best_seconds(lambda: hull_distance(points, queries), clock=time.perf_counter)[0]


def main():
    vectors = wide_set()
    for width, (target, few) in CASES.items():
        points, queries = np.split(np.ascontiguousarray(vectors[:, :width]), 2)
        print(f"{width} dimensions")
        with limit_threads(1):
            race(points, queries, target, few)
        one, two = np.min([[on_threads(n, points, queries) for n in (1, 2)] for _ in range(3)], axis=0)
        show("  two threads against one", one / two, at_least=1.7)


if __name__ == "__main__":
    main()
