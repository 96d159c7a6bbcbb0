import math

import numpy as np
import pytest
from scipy.spatial.distance import cdist

from hardcase.problems.sites import MAX_NODES, Sites


def nearest_integer(value):
    return int(value + 0.5)


def pseudo_euclidean(a, b):
    """As TSPLIB's documentation states it."""
    length = math.sqrt(((a[0] - b[0]) ** 2 + (a[1] - b[1]) ** 2) / 10)
    return nearest_integer(length) + (nearest_integer(length) < length)


def great_circle(a, b):
    """By the haversine formula, which shares nothing with TSPLIB's but the constants."""
    north_a, east_a, north_b, east_b = (
        3.141592 * (int(x) + math.fmod(x, 1) * 100 / 60) / 180 for x in (*a, *b)
    )
    across = math.cos(north_a) * math.cos(north_b) * math.sin((east_a - east_b) / 2) ** 2
    return int(6378.388 * 2 * math.asin(math.sqrt(math.sin((north_a - north_b) / 2) ** 2 + across)) + 1)


PLAIN = {
    "exact": math.dist,
    "round": lambda a, b: nearest_integer(math.dist(a, b)),
    "ceil": lambda a, b: math.ceil(math.dist(a, b)),
    "tenths": lambda a, b: int(10 * math.dist(a, b)) / 10,
    "att": pseudo_euclidean,
    "geo": great_circle,
}


@pytest.mark.parametrize("metric", PLAIN)
def test_distances_against_plain_versions(metric):
    coords = np.random.default_rng(0).uniform(-80, 80, (30, 2))
    expected = [
        [0 if a is b else PLAIN[metric](a, b) for b in points] for points in [coords.tolist()] for a in points
    ]
    assert Sites(coords, metric).distances == pytest.approx(np.array(expected), rel=1e-14)


@pytest.mark.parametrize(
    ("metric", "point", "distance"),
    [
        ("round", [1.5, 2], 3),
        ("ceil", [3, 4], 5),
        ("tenths", [3, 4], 5),
        ("tenths", [2, 3], 3.6),
        ("att", [30, 10], 10),
    ],
)
def test_distances_on_the_edge_of_rounding(metric, point, distance):
    assert Sites(np.array([[0, 0], point], float), metric).distances[0, 1] == distance


def test_points_in_the_unit_square_are_shown_as_they_are():
    sites = Sites(np.array([[0.25, 0.5], [0.5, 0.5]]))
    assert sites.unit == 1
    assert sites.unit_coords.tolist() == [[0.25, 0.5], [0.5, 0.5]]


def test_other_points_are_scaled_by_one_factor():
    sites = Sites(np.array([[-10.0, 100], [30, 130], [-10, 110]]), "round")
    assert sites.unit == 40
    assert sites.unit_coords.tolist() == [[0, 0], [1, 0.75], [0, 0.25]]
    assert sites.unit_distances[0].tolist() == [0, 1.25, 0.25]


@pytest.mark.parametrize("kind", [*PLAIN, "matrix"])
def test_the_coordinates_that_programs_see_agree_with_their_distances(kind):
    coords = np.random.default_rng(0).uniform(0, 8 if kind == "geo" else 5000, (40, 2))
    sites = Sites(matrix=cdist(coords, coords)) if kind == "matrix" else Sites(coords, kind)
    assert (sites.unit_coords.min(), sites.unit_coords.max()) == (0, 1)
    assert cdist(sites.unit_coords, sites.unit_coords) == pytest.approx(sites.unit_distances, abs=0.003)


@pytest.mark.parametrize(
    "sites",
    [
        Sites(np.full((3, 2), 7.0)),
        Sites(matrix=np.zeros((3, 3))),
        Sites(matrix=np.array([[0.0, 4], [4, 0]])),
        Sites(matrix=np.array([[0.0, 1, 9], [1, 0, 1], [9, 1, 0]])),
    ],
    ids=["one place", "no distances", "two nodes", "no triangle inequality"],
)
def test_degenerate_sites_still_fit_the_unit_square(sites):
    assert sites.unit > 0
    assert sites.unit_coords.shape == (len(sites), 2)
    assert 0 <= sites.unit_coords.min() <= sites.unit_coords.max() <= 1


@pytest.mark.parametrize(
    ("fields", "cause"),
    [
        ({"coords": np.zeros((1, 2))}, "1 nodes are outside the limits"),
        ({"coords": np.zeros((MAX_NODES + 1, 2))}, "outside the limits"),
        ({"coords": np.zeros((3, 3))}, "two coordinates"),
        ({"coords": np.full((2, 2), np.nan)}, "not a finite number"),
        ({"matrix": np.zeros((2, 3))}, "not square"),
        ({"matrix": np.full((2, 2), np.inf)}, "not a finite number"),
        ({"matrix": -np.ones((2, 2))}, "negative"),
    ],
)
def test_impossible_sites(fields, cause):
    with pytest.raises(ValueError, match=cause):
        Sites(**fields)
