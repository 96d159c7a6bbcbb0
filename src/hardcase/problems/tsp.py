"""The travelling salesman problem. A solution is a permutation of the nodes, read as a closed tour."""

from dataclasses import dataclass

import numpy as np
from numba import njit

from hardcase.arrays import Floats, Ints
from hardcase.problems.cvrp import clustered_points
from hardcase.problems.problem import Problem, indices, require, require_each_once
from hardcase.problems.sites import Sites


@dataclass(frozen=True, eq=False)
class Cities:
    sites: Sites
    start: int = 0
    """Where a constructed tour begins."""

    def __post_init__(self) -> None:
        require(0 <= self.start < self.size, f"the start, {self.start}, is not one of the nodes")

    @property
    def size(self) -> int:
        return len(self.sites)


def uniform(rng: np.random.Generator | np.random.RandomState, size: int) -> Cities:
    """The field's draw."""
    return Cities(Sites(rng.random((size, 2))))


def clustered(rng: np.random.Generator, size: int) -> Cities:
    return Cities(Sites(clustered_points(rng, size)))


def tour_length(cities: Cities, solution: Floats) -> float:
    tour = indices(solution, cities.size, "node")
    require_each_once(tour, cities.size, "node")
    return float(closed_length(tour, cities.sites.distances))


def nearest_neighbour_length(cities: Cities) -> float:
    distances = cities.sites.distances
    return float(closed_length(nearest_neighbour(distances, cities.start), distances))


@njit(cache=True)
def closed_length(tour: Ints, distances: Floats) -> float:
    length, here = 0.0, tour[-1]
    for node in tour:
        length += distances[here, node]
        here = node
    return length


@njit(cache=True)
def nearest_neighbour(distances: Floats, start: int) -> Ints:
    """Ties go to the lower node."""
    size = len(distances)
    tour = np.empty(size, np.int64)
    visited = np.zeros(size, np.bool_)
    here = start
    for position in range(size):
        tour[position], visited[here] = here, True
        nearest, least = here, np.inf
        for node in range(size):
            if not visited[node] and distances[here, node] < least:
                nearest, least = node, distances[here, node]
        here = nearest
    return tour


TSP = Problem("tsp", tour_length, nearest_neighbour_length)
