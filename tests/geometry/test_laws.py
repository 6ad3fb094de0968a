import numpy as np
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays
from numpy.testing import assert_allclose

from petfish.geometry import hull_distance, hull_weights

CLOSE = 1e-10
seeds = st.integers(0, 2**32).map(np.random.default_rng)


@st.composite
def problems(draw):
    """Hypothesis fills arrays with ties, zeros and tiny numbers, which is where active sets go wrong."""
    count, width = draw(st.integers(1, 60)), draw(st.integers(1, 12))
    numbers = st.floats(-10, 10) | st.integers(-2, 2).map(float)
    return draw(arrays(float, (count, width), elements=numbers)), draw(
        arrays(float, (4, width), elements=numbers)
    )


@given(problems())
def test_no_point_lies_beyond_the_nearest(problem):
    points, queries = problem
    weights = hull_weights(points, queries)
    assert weights.min() >= 0
    assert_allclose(weights.sum(axis=1), 1)
    assert (np.count_nonzero(weights, axis=1) <= points.shape[1] + 1).all()
    nearest = weights @ points
    ways = queries - nearest
    assert_allclose(np.linalg.norm(ways, axis=1), hull_distance(points, queries), atol=CLOSE)
    assert ((ways @ points.T).max(axis=1) <= np.vecdot(ways, nearest) + CLOSE).all()


@given(problems(), seeds)
def test_distance_follows_rotation_shift_and_scale(problem, rng):
    points, queries = problem
    turn = 3 * np.linalg.qr(rng.normal(size=(points.shape[1],) * 2))[0]
    moved = hull_distance(rng.permutation(points) @ turn + 7, queries @ turn + 7)
    assert_allclose(moved, 3 * hull_distance(points, queries), atol=CLOSE)


@given(problems(), seeds)
def test_mixtures_are_inside_and_add_nothing(problem, rng):
    points, queries = problem
    mixtures = rng.dirichlet(np.full(len(points), 0.3), 30) @ points
    assert hull_distance(points, mixtures).max() <= CLOSE
    larger = np.vstack([mixtures, points])
    assert_allclose(hull_distance(larger, queries), hull_distance(points, queries), atol=CLOSE)


@given(problems())
def test_more_points_are_never_farther(problem):
    points, queries = problem
    assert (hull_distance(points, queries) <= hull_distance(points[::2], queries) + CLOSE).all()


@given(problems())
def test_distance_is_convex_and_changes_no_faster_than_the_query(problem):
    points, (one, two, *_) = problem
    first, second, middle = hull_distance(points, [one, two, (one + two) / 2])
    assert middle <= (first + second) / 2 + CLOSE
    assert abs(first - second) <= np.linalg.norm(one - two) + CLOSE
