"""Capacitated vehicle routing with a free fleet.

Node 0 is the depot. A solution is one walk: the customers in order, with a 0 between routes.
"""

from dataclasses import dataclass

import numpy as np

from hardcase.arrays import Floats, Ints
from hardcase.errors import infeasible
from hardcase.jit import jit
from hardcase.problems.problem import Problem, indices, require, require_each_once
from hardcase.problems.sites import Sites

FIELD_CAPACITY = 40


@dataclass(frozen=True, eq=False)
class Deliveries:
    sites: Sites
    demands: Ints
    capacity: int

    def __post_init__(self) -> None:
        require(self.demands.shape == (len(self.sites),), "there must be one demand for each node")
        require(self.capacity > 0, "the capacity must be positive")
        require(self.demands[0] == 0, "the depot must have no demand")
        require(self.demands.min() >= 0, "a demand is negative")
        require(self.demands.max() <= self.capacity, f"a demand is larger than the capacity, {self.capacity}")

    @property
    def size(self) -> int:
        return len(self.demands) - 1


def uniform(rng: np.random.Generator, size: int) -> Deliveries:
    return _with_demands(rng, rng.random((size, 2)))


def clustered(rng: np.random.Generator, size: int) -> Deliveries:
    return _with_demands(rng, clustered_points(rng, size))


def clustered_points(rng: np.random.Generator, size: int) -> Floats:
    """Three to eight Gaussian clusters, cut off at the unit square."""
    clusters = rng.integers(3, 9)
    centres = rng.uniform(0.1, 0.9, (clusters, 2))
    spreads = rng.uniform(0.03, 0.08, (clusters, 1))
    member = rng.integers(clusters, size=size)
    points: Floats = rng.normal(centres[member], spreads[member])
    while (outside := ((points < 0) | (points > 1)).any(axis=1)).any():
        points[outside] = rng.normal(centres[member[outside]], spreads[member[outside]])
    return points


def _with_demands(rng: np.random.Generator, customers: Floats) -> Deliveries:
    demands = rng.integers(1, 10, len(customers))
    per_route = rng.uniform(5, 15)
    capacity = max(int(np.ceil(per_route * demands.mean())), int(demands.max()))
    return Deliveries(Sites(np.vstack([rng.random(2), customers])), np.r_[0, demands], capacity)


def fixed_capacity_uniform(rng: np.random.Generator, size: int) -> Deliveries:
    return _with_fixed_capacity(rng, rng.random((size + 1, 2)))


def fixed_capacity_clustered(rng: np.random.Generator, size: int) -> Deliveries:
    return _with_fixed_capacity(rng, clustered_points(rng, size + 1))


def _with_fixed_capacity(rng: np.random.Generator, coords: Floats) -> Deliveries:
    """Demands and capacity as in the field's constructive tasks. The first point is the depot."""
    return Deliveries(Sites(coords), np.r_[0, rng.integers(1, 10, len(coords) - 1)], FIELD_CAPACITY)


def field(rng: np.random.RandomState, size: int) -> Deliveries:
    """LLM4AD's draw, which includes an unused demand for the depot."""
    coords = rng.rand(size + 1, 2)
    return Deliveries(Sites(coords), np.r_[0, rng.randint(1, 10, size + 1)[1:]], FIELD_CAPACITY)


def total_length(deliveries: Deliveries, solution: Floats) -> float:
    walk = indices(solution, deliveries.size + 1, "node")
    require_each_once(walk, deliveries.size + 1, "customer", first=1)
    length, load = _measure(walk, deliveries.sites.distances, deliveries.demands)
    if load > deliveries.capacity:
        raise infeasible(f"a route carries {load}, over the capacity {deliveries.capacity}")
    return float(length)


def savings_length(deliveries: Deliveries) -> float:
    """Clarke and Wright's parallel savings, then 2-opt in each route."""
    distances = deliveries.sites.distances
    first, second = np.add(np.triu_indices(deliveries.size, 1), 1)
    savings = distances[0, first] + distances[0, second] - distances[first, second]
    order = np.argsort(-savings, kind="stable")
    walk = _merge(first[order], second[order], deliveries.demands, deliveries.capacity)
    _two_opt_routes(walk, distances)
    return float(_measure(walk, distances, deliveries.demands)[0])


@jit()
def _measure(walk: Ints, distances: Floats, demands: Ints) -> tuple[float, int]:
    """The closed walk's length, and the load of its heaviest route."""
    length, load, heaviest, here = 0.0, 0, 0, 0
    for node in walk:
        if node != here:
            length += distances[here, node]
        load = load + demands[node] if node else 0
        heaviest = max(heaviest, load)
        here = node
    return length + (distances[here, 0] if here else 0.0), heaviest


@jit()
def _merge(first: Ints, second: Ints, demands: Ints, capacity: int) -> Ints:
    """Links each pair in turn, if both end different routes that fit in one vehicle."""
    nodes = len(demands)
    links = np.zeros((nodes, 2), np.int64)
    degree = np.zeros(nodes, np.int64)
    far_end = np.arange(nodes)
    load = demands.copy()  # kept up to date at the ends of routes only
    for pair in range(len(first)):
        i, j = first[pair], second[pair]
        if degree[i] < 2 and degree[j] < 2 and far_end[i] != j and load[i] + load[j] <= capacity:
            links[i, degree[i]], links[j, degree[j]] = j, i
            degree[i] += 1
            degree[j] += 1
            a, b = far_end[i], far_end[j]
            far_end[a], far_end[b] = b, a
            load[a] = load[b] = load[i] + load[j]
    walk = [0]
    for end in range(1, nodes):
        if degree[end] < 2 and far_end[end] >= end:
            previous, node = 0, end
            while node:
                walk.append(node)
                previous, node = node, links[node, 0] + links[node, 1] - previous
            walk.append(0)
    return np.array(walk)


@jit()
def _two_opt_routes(walk: Ints, distances: Floats) -> None:
    improved = True
    while improved:
        improved = False
        for i in range(1, len(walk) - 1):
            j = i + 1
            while walk[i] and walk[j]:
                a, b, c, d = walk[i - 1], walk[i], walk[j], walk[j + 1]
                kept = distances[a, b] + distances[c, d]
                if distances[a, c] + distances[b, d] < kept * (1 - 1e-12):
                    for step in range((j - i + 1) // 2):
                        walk[i + step], walk[j - step] = walk[j - step], walk[i + step]
                    improved = True
                j += 1


CVRP = Problem("cvrp", total_length, savings_length)
