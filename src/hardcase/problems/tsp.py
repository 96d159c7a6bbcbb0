"""The travelling salesman problem. A solution is a permutation of the nodes, read as a closed tour."""

from dataclasses import dataclass

import numpy as np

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
    return closed_length(tour, cities.sites.distances)


def nearest_neighbour_length(cities: Cities) -> float:
    distances = cities.sites.distances
    return closed_length(nearest_neighbour(distances, cities.start), distances)


def closed_length(tour: Ints, distances: Floats) -> float:
    """Adds the edges one by one, so that the last digits do not depend on the processor."""
    return float(distances[np.concatenate((tour[-1:], tour[:-1])), tour].cumsum(dtype=float)[-1])


def nearest_neighbour(distances: Floats, start: int) -> Ints:
    """Ties go to the lower node."""
    tour = np.empty(len(distances), np.int64)
    barrier = np.zeros(len(distances))
    here = start
    for position in range(len(tour)):
        tour[position], barrier[here] = here, np.inf
        here = int((distances[here] + barrier).argmin())
    return tour


TSP = Problem("tsp", tour_length, nearest_neighbour_length)
