import itertools

import daqp
import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy.linalg import block_diag
from scipy.optimize import linprog
from scipy.spatial import ConvexHull

from petfish.base.errors import PetfishError
from petfish.geometry import hull_distance
from petfish.geometry.intersection import Intersection

SQUARE = np.array(list(itertools.product([0.0, 1.0], repeat=2)))


def least_over_both(one, two, direction):
    """HiGHS's least `direction @ point` over the points that are mixtures of both clouds."""
    matrix = np.vstack([np.hstack([one.T, -two.T]), block_diag(np.ones(len(one)), np.ones(len(two)))])
    cost = np.r_[one @ direction, np.zeros(len(two))]
    return linprog(cost, A_eq=matrix, b_eq=np.r_[np.zeros(one.shape[1]), 1, 1])


@pytest.mark.parametrize(("width", "hulls"), [(2, 2), (3, 3), (5, 2)])
def test_agrees_with_daqp_on_the_facets(width, hulls):
    rng = np.random.default_rng(width)
    clouds = [rng.normal(size=(120, width)) + 0.5 * shift for shift in range(hulls)]
    queries = rng.normal(size=(70, width)) * rng.uniform(0, 4, (70, 1))
    facets = np.vstack([ConvexHull(cloud).equations for cloud in clouds])
    normals, bounds = facets[:, :-1].copy(), -facets[:, -1]
    nearest = [daqp.solve(np.eye(width), -q, normals, bounds, primal_tol=1e-12)[0] for q in queries]
    both = Intersection(clouds)
    expected = np.linalg.norm(queries - nearest, axis=1)
    assert_allclose(both.distance(queries), expected, atol=1e-8)
    assert_allclose(both.nearest(queries), nearest, atol=1e-7)
    assert (both.is_inside(both.distance(queries)) == (expected < 1e-9)).all()


def test_is_optimal_by_linear_programming_in_64_dimensions():
    rng = np.random.default_rng(0)
    one, two = rng.normal(size=(2, 200, 64))
    queries = rng.normal(size=(2, 64))
    nearest = Intersection([one, two]).nearest(queries)
    assert max(hull_distance(one, nearest).max(), hull_distance(two, nearest).max()) < 1e-8
    for way, point in zip(nearest - queries, nearest, strict=True):
        assert least_over_both(one, two, way).fun == pytest.approx(way @ point, abs=1e-6)


def test_is_empty_just_where_linear_programming_finds_no_point():
    pairs = np.random.default_rng(0).normal(size=(40, 2, 7, 5))
    empty = [Intersection(list(pair)).empty for pair in pairs]
    assert empty == [least_over_both(*pair, np.zeros(5)).status == 2 for pair in pairs]
    assert 0 < sum(empty) < len(empty)


@pytest.mark.parametrize("shared", [1, 3])
@pytest.mark.parametrize(("count", "width"), [(23, 764), (100, 64), (8, 16)])
def test_in_high_dimensions_hulls_share_only_their_common_instances(count, width, shared):
    points = np.random.default_rng(0).integers(0, 5, (count + 11, width)).astype(float)
    both = Intersection([points[:11], points[11 - shared :]])
    queries = points[:14]
    assert_allclose(both.distance(queries), hull_distance(points[11 - shared : 11], queries), atol=1e-7)
    assert np.flatnonzero(both.is_inside(both.distance(queries))).tolist() == list(range(11 - shared, 11))


@pytest.mark.parametrize("shift", [[0.5, 0.25], [1, 0.5], [1, 1], [0, 0], [1 - 1e-6, 0]], ids=str)
@pytest.mark.parametrize(("scale", "offset"), [(1, 0), (1e-150, 0), (1e150, 0), (1, 2.0**20)])
def test_squares_meet_in_a_box_an_edge_or_a_corner(shift, scale, offset):
    queries = np.random.default_rng(0).normal(size=(20, 2)) * np.logspace(-1, 15, 20)[:, None]
    both = Intersection([SQUARE * scale + offset, (SQUARE + shift) * scale + offset])
    expected = np.linalg.norm(queries - queries.clip(shift, 1), axis=1)
    assert_allclose(both.distance(queries * scale + offset) / scale, expected, rtol=1e-8, atol=1e-8)


@pytest.mark.parametrize("other", [SQUARE + 1.00001, SQUARE + 1e12, [[2.0, 2.0]]])
def test_an_empty_intersection_is_infinitely_far(other):
    both = Intersection([SQUARE, other])
    assert both.empty
    assert np.isposinf(both.distance(SQUARE)).all()
    assert not both.is_inside(both.distance(SQUARE)).any()
    with pytest.raises(PetfishError, match="do not meet"):
        both.nearest(SQUARE)


def test_a_single_point_inside_a_hull_is_their_intersection():
    assert_allclose(Intersection([SQUARE, [[0.5, 0.5]]]).distance([[3.5, 4.5]]), [5])


@pytest.mark.parametrize("clouds", [[], [SQUARE], [SQUARE, np.ones((2, 3))]])
def test_needs_hulls_in_one_space(clouds):
    with pytest.raises(PetfishError, match="two or more hulls"):
        Intersection(clouds)
