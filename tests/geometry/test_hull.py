import itertools
import multiprocessing
import pickle
import tracemalloc
from concurrent.futures import ThreadPoolExecutor

import daqp
import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy.spatial import Delaunay
from threadpoolctl import threadpool_info

from petfish.base.errors import PetfishError
from petfish.base.parallel import limit_threads
from petfish.geometry import hull as hull_module
from petfish.geometry import hull_distance, hull_weights
from petfish.geometry.hull import Hull

# Sizes that take each path: direct, Gram (tall and wide), and passes.
SIZES = [(12, 3), (150, 10), (15, 200), (1200, 6)]


def turned(points, rng):
    return points @ np.linalg.qr(rng.normal(size=(points.shape[1],) * 2))[0]


SHAPES = {
    "round": lambda p, rng: p,
    "flat": lambda p, rng: turned(p * (np.arange(p.shape[1]) < 2), rng),
    "thin": lambda p, rng: turned(p * np.where(np.arange(p.shape[1]) < 2, 1, 1e-8), rng),
    "graded": lambda p, rng: turned(p * np.logspace(0, -14, p.shape[1]), rng),
    "repeated": lambda p, rng: p[rng.integers(0, 5, len(p))],
    "nearly repeated": lambda p, rng: p[rng.integers(0, 5, len(p))] + 1e-9 * p,
    "collinear": lambda p, rng: p[:, :1] * p[0],
    "lattice": lambda p, rng: np.sign(p),
    "offset": lambda p, rng: p + 1e9,
    "outlier": lambda p, rng: np.vstack([p[0] * 1e10, p[1:]]),
}


def cloud(size, seed=0, queries=40):
    rng = np.random.default_rng(seed)
    return rng.normal(size=size), rng.normal(size=(queries, size[1])) * rng.uniform(0, 3, (queries, 1))


@pytest.mark.parametrize("size", SIZES, ids=str)
@pytest.mark.parametrize("shape", SHAPES)
def test_hard_clouds_agree_with_nnls(shape, size, by_nnls):
    rng = np.random.default_rng(1)
    points = SHAPES[shape](rng.normal(size=size), rng)
    hull, origin = Hull(points), points[1]
    local = points - origin
    outside = 3 * rng.normal(size=(4, size[1]))
    on_face = hull.weights(origin + outside) @ local
    near_face = on_face + (outside - on_face) * np.array([[1e-3], [1e-6], [1e-8], [1e-10]])
    mixed = rng.dirichlet(np.ones(size[0] - 1), 4) @ local[1:]
    queries = origin + np.vstack([outside, on_face, near_face, mixed, 1e8 * outside])

    distances, weights = hull.distance(queries), hull.weights(queries)
    assert_allclose(distances, by_nnls(local, queries - origin), rtol=1e-11, atol=1e-11)
    assert weights.min() >= 0
    assert_allclose(weights.sum(axis=1), 1, rtol=1e-13)
    reached = np.linalg.norm(weights @ local - (queries - origin), axis=1)
    assert_allclose(reached, distances, rtol=1e-11, atol=1e-11)
    assert_array_equal(hull.contains(queries), hull.is_inside(distances))
    assert not hull.distance(points).any()
    assert hull.contains(points[:50]).all()


def test_agrees_with_daqp():
    points, queries = cloud((300, 40))
    queries += 1
    normals = [daqp.solve(np.eye(40), np.zeros(40), q - points, -np.ones(300))[0] for q in queries]
    assert_allclose(hull_distance(points, queries), 1 / np.linalg.norm(normals, axis=1), rtol=1e-9)


@pytest.mark.parametrize("size", [(40, 2), (40_000, 2), (2000, 3), (400, 4), (100, 5)], ids=str)
def test_inside_agrees_with_delaunay(size):
    points, queries = cloud(size, queries=600)
    inside = Delaunay(points).find_simplex(queries) >= 0
    assert 0 < inside.sum() < len(inside)
    assert_array_equal(hull_distance(points, queries) == 0, inside)
    assert_array_equal(Hull(points).contains(queries), inside)


@pytest.mark.parametrize("width", [1, 2, 4, 7, 13])
def test_a_cube_is_clipping(width):
    corners = np.array(list(itertools.product([-1.0, 1.0], repeat=width)))
    inner = np.random.default_rng(0).uniform(-1, 1, (300, width))
    points, queries = np.vstack([inner, corners]), cloud((1, width), queries=300)[1]
    nearest = queries.clip(-1, 1)
    assert_allclose(hull_distance(points, queries), np.linalg.norm(queries - nearest, axis=1), atol=1e-12)
    assert_allclose(hull_weights(points, queries) @ points, nearest, atol=1e-10)


@pytest.mark.parametrize("width", [2, 8, 16, 64])
def test_interior_queries_are_at_zero(width):
    points = cloud((400, width))[0]
    queries = np.random.default_rng(2).dirichlet(np.full(400, 0.2), 30) @ points
    assert not hull_distance(points, queries).any()
    assert_allclose(hull_weights(points, queries) @ points, queries, atol=1e-12)


@pytest.mark.parametrize("size", SIZES, ids=str)
@pytest.mark.parametrize("scale", [1e-300, 1e-150, 1e-25, 1e25, 1e150, 1e300])
def test_any_scale(scale, size):
    points, queries = cloud(size)
    plain, scaled = Hull(points), Hull(points * scale)
    assert_allclose(scaled.distance(queries * scale) / scale, plain.distance(queries), atol=1e-12)
    assert_array_equal(scaled.contains(queries * scale), plain.contains(queries))
    assert scaled.radius / scale == pytest.approx(np.sqrt(points.var(axis=0).sum()))


@pytest.mark.parametrize("size", SIZES, ids=str)
@pytest.mark.parametrize(("scale", "away"), [(1, 1e17), (1, 1e30), (1, 1e300), (1e-200, 1e200)])
def test_very_far_queries_find_the_extreme_point(scale, away, size):
    points, ways = cloud(size)
    assert_allclose(
        hull_distance(points * scale, ways * away), away * np.linalg.norm(ways, axis=1), rtol=1e-14
    )
    assert_allclose(hull_weights(points * scale, ways * away) @ points, points[(ways @ points.T).argmax(1)])


@pytest.mark.parametrize("copies", [1, 7])
@pytest.mark.parametrize("scale", [1e-200, 0.1, 1e200])
def test_a_single_point(scale, copies):
    hull, queries = Hull([[scale, scale]] * copies), np.array([[1, 1], [4, 5]]) * scale
    assert hull.radius == 0
    assert_allclose(hull.distance(queries), [0, 5 * scale])
    assert hull.contains(queries).tolist() == [True, False]
    assert_array_equal(hull.weights(queries).sum(axis=1), 1)


@pytest.mark.parametrize("size", SIZES, ids=str)
def test_inside_ends_at_the_stated_share_of_the_radius(size):
    points, queries = cloud(size)
    hull, queries = Hull(points), queries + 10
    nearest = hull.weights(queries) @ points
    step = (queries - nearest) / hull.distance(queries)[:, None] * hull.radius
    assert hull.contains(nearest + 0.99e-7 * step).all()
    assert not hull.contains(nearest + 1.01e-7 * step).any()


@pytest.mark.parametrize("kind", ["float16", "float32", ">f8", "int64", "uint8", "bool"])
def test_any_real_type_and_layout(kind):
    points, queries = (np.abs(np.round(40 * rows)).clip(0, 255).astype(kind) for rows in cloud((60, 9)))
    expected = hull_distance(points.astype(float), queries.astype(float))
    points, queries = np.asfortranarray(points), np.repeat(queries, 2, axis=1)[:, ::2]
    points.flags.writeable = queries.flags.writeable = False
    distances = hull_distance(points, queries)
    assert distances.dtype == np.float64
    assert_allclose(distances, expected, atol=1e-10)


@pytest.mark.parametrize(
    ("points", "queries", "cause"),
    [
        (np.empty((0, 2)), [[0, 0]], "points must be one or more rows"),
        ([[0, 0]], np.empty((0, 2)), "queries must be one or more rows"),
        ([[0, np.nan]], [[0, 0]], "points must be finite"),
        ([[0, 0]], [[np.inf, 0]], "queries must be finite"),
        ([[0, 0]], [[0, 0, 0]], "3 numbers each, but 2"),
        ([["a", "b"]], [[0, 0]], "real numbers"),
        ([[-1e308], [1e308]], [[0]], "differ by less"),
    ],
)
@pytest.mark.parametrize("function", [hull_distance, hull_weights])
def test_bad_input_is_named(function, points, queries, cause):
    with pytest.raises(PetfishError, match=cause):
        function(points, queries)


def test_too_many_weights_are_refused():
    with pytest.raises(PetfishError, match="fewer queries"):
        hull_weights(np.zeros((20_000, 1)), np.zeros((20_000, 1)))


@pytest.mark.parametrize("size", [*SIZES, (5000, 12)], ids=str)
def test_threads_change_nothing_and_batches_only_rounding(size):
    points, queries = cloud(size, queries=700)
    hull = Hull(points)
    with limit_threads(1):
        alone = hull.distance(queries)
    with limit_threads(3), ThreadPoolExecutor(3) as pool:
        assert_array_equal(hull.distance(queries), alone)
        for distances in pool.map(hull.distance, [queries] * 3):
            assert_allclose(distances, alone, rtol=1e-13, atol=1e-13)
    assert_allclose([hull.distance(query)[0] for query in queries[:20]], alone[:20], atol=1e-13, rtol=1e-13)


@pytest.mark.skipif("fork" not in multiprocessing.get_all_start_methods(), reason="no fork here")
@pytest.mark.filterwarnings("ignore:.*fork.*:DeprecationWarning")
def test_works_after_pickling_and_forking():
    points, queries = cloud((300, 10), queries=600)
    hull = pickle.loads(pickle.dumps(Hull(points)))
    expected = hull.distance(queries)
    with multiprocessing.get_context("fork").Pool(1) as pool:
        assert_array_equal(pool.apply_async(hull.distance, [queries]).get(60), expected)


@pytest.mark.parametrize("copies", [1, 10])
def test_a_large_hull_is_certified_with_no_square_matrix(copies):
    points, queries = cloud((70_000 // copies, 24), queries=12)
    points, queries = np.tile(points, (copies, 1)), queries + 2
    hull_distance(points[:500], queries[:1])
    tracemalloc.start()
    distances = hull_distance(points, queries)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < points.nbytes
    assert Hull(points).contains([points[5], points.mean(axis=0), queries[0]]).tolist() == [True, True, False]
    normals = (queries - hull_weights(points, queries) @ points) / distances[:, None]
    assert_allclose(np.linalg.norm(normals, axis=1), 1, rtol=1e-12)
    assert_allclose(np.vecdot(normals, queries) - (normals @ points.T).max(axis=1), distances, rtol=1e-12)


def test_blas_gets_its_threads_back():
    with limit_threads(2):
        before = threadpool_info()
        hull_distance(*cloud((300, 10), queries=600))
        assert threadpool_info() == before


def test_ties_that_single_precision_cannot_see(by_nnls):
    points, queries = cloud((3000, 5), queries=200)
    points[:, 0] *= 1e-9
    queries[:, 1:] *= 0.1
    expected = by_nnls(points, queries[:5])
    assert_allclose(hull_distance(points, queries)[:5], expected, rtol=0, atol=1e-13)
    assert_allclose(hull_distance(points, queries[:5]), expected, rtol=0, atol=1e-13)


@pytest.mark.parametrize("copies", [1, 2])
def test_the_gram_path_proves_nearly_all_outside_queries(copies, monkeypatch):
    unproved = []
    monkeypatch.setattr(hull_module, "solve_in_passes", lambda _, __, rows, ___: unproved.extend(rows))
    points, queries = cloud((300, 100), queries=200)
    hull_distance(np.tile(points, (copies, 1)), queries + 1)
    assert len(unproved) <= 10


def test_real_features_agree_with_nnls(shared, by_nnls):
    vectors = np.load(shared / "imagenet" / "wide-resnet50.npz")["vectors"][::40]
    points, queries = vectors[:200], vectors[200:]
    expected = by_nnls(points.astype(float), queries[:8].astype(float))
    assert_allclose(hull_distance(points, queries)[:8], expected, rtol=1e-12)
