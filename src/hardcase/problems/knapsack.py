"""The 0-1 knapsack problem, maximising the value. A solution lists the packed items."""

import math
from dataclasses import dataclass

import numpy as np

from hardcase.arrays import Floats
from hardcase.errors import infeasible
from hardcase.problems.problem import Problem, indices, require, require_amounts, require_distinct

MAX_ITEMS = 100_000


@dataclass(frozen=True, eq=False)
class Knapsack:
    weights: Floats
    values: Floats
    capacity: float

    def __post_init__(self) -> None:
        require(self.weights.ndim == 1 and self.size, "there must be a flat list of at least one weight")
        require(self.values.shape == self.weights.shape, "there must be one value for each weight")
        require(self.size <= MAX_ITEMS, f"{self.size} items are over the limit of {MAX_ITEMS}")
        require(0 < self.capacity < math.inf, "the capacity must be a positive number")
        require_amounts(self.weights, "weight")
        require_amounts(self.values, "value")

    @property
    def size(self) -> int:
        return len(self.weights)


def uniform(rng: np.random.Generator, size: int) -> Knapsack:
    return _with_capacity(*rng.random((2, size)))


def correlated(rng: np.random.Generator, size: int) -> Knapsack:
    """Each value lies within 0.1 of its weight, and above 0."""
    weights = rng.random(size)
    return _with_capacity(weights, rng.uniform(np.maximum(weights - 0.1, 0), weights + 0.1))


def strongly_correlated(rng: np.random.Generator, size: int) -> Knapsack:
    weights = rng.random(size)
    return _with_capacity(weights, weights + 0.1)


def field(rng: np.random.RandomState, size: int) -> Knapsack:
    return _with_capacity(*rng.rand(size, 2).T.copy())


def _with_capacity(weights: Floats, values: Floats) -> Knapsack:
    """The field's capacities are 12.5 for 50 items and 25 for 100 or more."""
    return Knapsack(weights, values, min(len(weights) / 4, 25.0))


def packed_value(knapsack: Knapsack, solution: Floats) -> float:
    packed = indices(solution, knapsack.size, "item")
    require_distinct(packed, "item", "packed")
    weight = knapsack.weights[packed].sum()
    # A sum's last digits depend on its order, so a full knapsack may seem a hair over.
    if weight > knapsack.capacity * (1 + 1e-11):
        raise infeasible(f"the items weigh {weight:.12g}, over the capacity {knapsack.capacity:.12g}")
    return float(knapsack.values[packed].sum())


def fractional_bound(knapsack: Knapsack) -> float:
    """Dantzig's upper bound: the best value if items could be cut."""
    order = np.argsort(np.arctan2(knapsack.weights, knapsack.values), kind="stable")
    weights, values = knapsack.weights[order].cumsum(), knapsack.values[order].cumsum()
    return float(np.interp(knapsack.capacity, np.r_[0, weights], np.r_[0, values]))


KNAPSACK = Problem("knapsack", packed_value, fractional_bound, maximise=True)
