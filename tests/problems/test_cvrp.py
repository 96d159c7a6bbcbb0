from itertools import combinations, pairwise

import numpy as np
import pytest
from scipy.spatial import KDTree

from hardcase.errors import ProgramFault
from hardcase.problems import cvrp
from hardcase.problems.cvrp import CVRP, Deliveries
from hardcase.problems.sites import Sites

# The depot and the three other corners of a rectangle of 3 by 4.
CORNERS = Sites(np.array([[0.0, 0], [3, 0], [3, 4], [0, 4]]))
DELIVERIES = Deliveries(CORNERS, np.array([0, 1, 2, 3]), 5)


def plain_length(distances, routes):
    return sum(distances[a, b] for route in routes for a, b in pairwise([0, *route, 0]))


def plain_savings(deliveries):
    d, customers = deliveries.sites.distances, range(1, deliveries.size + 1)
    routes = [[customer] for customer in customers]
    for i, j in sorted(combinations(customers, 2), key=lambda ij: -(d[0, ij[0]] + d[0, ij[1]] - d[ij])):
        a, b = (next((route for route in routes if end in (route[0], route[-1])), None) for end in (i, j))
        if a and b and a is not b and deliveries.demands[a + b].sum() <= deliveries.capacity:
            joined = (a if a[-1] == i else a[::-1]) + (b if b[0] == j else b[::-1])
            routes = [route for route in routes if route not in (a, b)] + [joined]
    return [min(route, route[::-1]) for route in routes]


def plain_two_opt(distances, route):
    while True:
        before = route
        for i, j in combinations(range(len(route)), 2):
            trial = route[:i] + route[i : j + 1][::-1] + route[j + 1 :]
            if plain_length(distances, [trial]) < plain_length(distances, [route]) - 1e-9:
                route = trial
        if route is before:
            return route


@pytest.mark.parametrize(
    ("walk", "length"),
    [
        ([1, 2, 0, 3], 12 + 8),
        ([1, 0, 2, 3], 6 + 12),
        ([0, 0, 1, 0, 0, 2, 3, 0], 18),
        ([1, 0, 2, 0, 3], 6 + 10 + 8),
    ],
)
def test_lengths_by_hand(walk, length):
    assert CVRP.objective(DELIVERIES, np.array(walk, float)) == length


def test_savings_by_hand():
    # Joining 2 and 3 saves 6 and fills the vehicle exactly, so that 1 travels alone.
    assert CVRP.reference(DELIVERIES) == 18
    assert CVRP.reference(Deliveries(CORNERS, DELIVERIES.demands, 6)) == 14


@pytest.mark.parametrize(
    ("walk", "status", "detail"),
    [
        ([1, 2, 3], "infeasible", "a route carries 6"),
        ([1, 0, 2], "infeasible", "customer 3 appears 0 times"),
        ([], "infeasible", "customer 1 appears 0 times"),
        ([1, 2, 0, 3, 1], "infeasible", "customer 1 appears 2 times"),
        ([1, 2, 0, -1], "invalid", "node -1"),
        ([1, 2, 0, 3, 4], "invalid", "node 4"),
        ([1, 2, 0, 2.5], "invalid", "node 2.5"),
    ],
)
def test_a_faulty_walk(walk, status, detail):
    with pytest.raises(ProgramFault) as raised:
        CVRP.objective(DELIVERIES, np.array(walk, float))
    assert raised.value.status == status
    assert detail in raised.value.detail


@pytest.mark.parametrize("family", [cvrp.uniform, cvrp.clustered])
def test_objective_and_reference_against_plain_versions(family):
    rng = np.random.default_rng(0)
    shortened = 0
    for size in range(1, 41):
        deliveries = family(rng, size)
        distances, routes = deliveries.sites.distances, plain_savings(deliveries)
        walk = np.array([node for route in routes for node in (*route, 0)], float)
        assert CVRP.objective(deliveries, walk) == pytest.approx(plain_length(distances, routes))
        polished = plain_length(distances, [plain_two_opt(distances, route) for route in routes])
        assert CVRP.reference(deliveries) == pytest.approx(polished)
        shortened += polished < plain_length(distances, routes) - 1e-9
    assert shortened


def test_coincident_customers():
    assert (
        CVRP.reference(Deliveries(Sites(np.array([[0.0, 0], *[[3, 4]] * 4])), np.array([0, 1, 1, 1, 1]), 2))
        == 20
    )


@pytest.mark.parametrize(
    ("demands", "cause"),
    [
        ([0, 1, 2], "each node"),
        ([1, 1, 2, 3], "depot"),
        ([0, 1, 2, -3], "negative"),
        ([0, 1, 2, 6], "larger than"),
    ],
)
def test_an_impossible_instance(demands, cause):
    with pytest.raises(ValueError, match=cause):
        Deliveries(CORNERS, np.array(demands), 5)


@pytest.mark.parametrize(
    ("family", "least", "most"), [(cvrp.uniform, 0.048, 0.056), (cvrp.clustered, 0.02, 0.035)]
)
def test_the_families(family, least, most):
    rng = np.random.default_rng(0)
    instances = [family(rng, 100) for _ in range(200)]
    coords = np.array([instance.sites.coords for instance in instances])
    assert coords.shape == (200, 101, 2)
    assert 0 < coords.min() < coords.max() < 1
    # Among 100 uniform points, the nearest neighbour lies 0.052 away on average.
    assert least < np.mean([KDTree(points).query(points, 2)[0][:, 1] for points in coords[:, 1:]]) < most
    counts = np.bincount(np.concatenate([instance.demands[1:] for instance in instances]))
    assert counts == pytest.approx([0, *[20_000 / 9] * 9], rel=0.1)
    per_route = [instance.capacity / instance.demands[1:].mean() for instance in instances]
    assert 5 <= min(per_route) < 5.5
    assert 14.5 < max(per_route) < 15.3
