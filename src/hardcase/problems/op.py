"""Orienteering: collect the most prize on one closed route of limited length.

Node 0 is the depot, and its prize counts. A solution lists the other nodes visited, in order.
"""

from dataclasses import dataclass

import numpy as np

from hardcase.arrays import Floats
from hardcase.errors import infeasible
from hardcase.problems.cvrp import clustered_points
from hardcase.problems.problem import Problem, indices, require, require_amounts, require_distinct
from hardcase.problems.sites import Sites

_LIMITS = {50: 3.0, 100: 4.0, 200: 5.0, 500: 8.0, 1000: 12.0}
_ROUNDING = 1e-12  # a sum of floats depends on its order


@dataclass(frozen=True, eq=False)
class Prizes:
    sites: Sites
    prizes: Floats
    max_length: float

    def __post_init__(self) -> None:
        require(self.prizes.shape == (len(self.sites),), "there must be one prize for each node")
        require_amounts(self.prizes, "prize")
        require(0 < self.max_length < np.inf, "the length limit must be a positive number")

    @property
    def size(self) -> int:
        return len(self.prizes)


def length_limit(size: int) -> float:
    """RoCo's limits, with straight lines between its sizes and the nearest limit outside them."""
    return float(np.interp(size, list(_LIMITS), list(_LIMITS.values())))


def uniform(rng: np.random.Generator | np.random.RandomState, size: int) -> Prizes:
    """The field's draw."""
    return _by_distance(Sites(rng.random((size, 2))))


def clustered(rng: np.random.Generator, size: int) -> Prizes:
    """Clusters are quick to cover, so the limit is halved."""
    return _by_distance(Sites(clustered_points(rng, size)), share=0.5)


def random_prizes(rng: np.random.Generator, size: int) -> Prizes:
    return Prizes(Sites(rng.random((size, 2))), rng.integers(1, 101, size) / 100, length_limit(size))


def _by_distance(sites: Sites, share: float = 1.0) -> Prizes:
    """Prizes rise from 0.01 at the depot to 1 at the farthest node."""
    assert sites.coords is not None
    away = np.linalg.norm(sites.coords - sites.coords[0], axis=1)
    prizes = (1 + np.floor(99 * (away / away.max()))) / 100
    return Prizes(sites, prizes, share * length_limit(len(sites)))


def collected(instance: Prizes, solution: Floats) -> float:
    route = np.r_[0, indices(solution, instance.size, "node")]
    require_distinct(route, "node", "visited")
    length = instance.sites.distances[route, np.roll(route, -1)].sum() if len(route) > 1 else 0.0
    if length > instance.max_length * (1 + _ROUNDING):
        raise infeasible(f"the route is {length:g} long, over the limit {instance.max_length:g}")
    return float(instance.prizes[np.sort(route)].sum())


def greedy_prize(instance: Prizes) -> float:
    """Always moves to the node with the most prize per distance from which the depot is in reach."""
    distances = instance.sites.distances
    left = np.arange(instance.size) > 0
    here, travelled = 0, 0.0
    while (offered := left & (travelled + distances[here] + distances[:, 0] <= instance.max_length)).any():
        node = int(np.where(offered, instance.prizes / np.maximum(distances[here], 1e-12), -1).argmax())
        travelled += distances[here, node]
        left[node] = False
        here = node
    return float(instance.prizes[~left].sum())


OP = Problem("op", collected, greedy_prize, maximise=True)
