"""One knapsack with several capacity constraints. A solution lists the chosen items."""

from dataclasses import dataclass

import numpy as np

from hardcase.arrays import Floats
from hardcase.errors import infeasible
from hardcase.problems.problem import Problem, indices, require, require_amounts, require_distinct

DIMENSIONS = 5
MAX_ITEMS = 100_000
_ROUNDING = 1e-12  # a sum of floats depends on its order


@dataclass(frozen=True, eq=False)
class Cargo:
    prizes: Floats
    weights: Floats
    """One row per item, one column per constraint."""
    capacities: Floats

    def __post_init__(self) -> None:
        require(self.prizes.ndim == 1 and self.size, "there must be a flat list of at least one prize")
        require(self.size <= MAX_ITEMS, f"{self.size} items are over the limit of {MAX_ITEMS}")
        require(self.capacities.ndim == 1 and len(self.capacities), "there must be at least one capacity")
        require(
            self.weights.shape == (self.size, len(self.capacities)),
            "there must be one weight for each item and capacity",
        )
        require_amounts(self.prizes, "prize")
        require_amounts(self.weights, "weight")
        require_amounts(self.capacities, "capacity")
        require(self.capacities.min() > 0, "the capacities must be positive")

    @property
    def size(self) -> int:
        return len(self.prizes)

    @property
    def unit_weights(self) -> Floats:
        """The weights as shares of the capacities."""
        return self.weights / self.capacities


def uniform(rng: np.random.Generator | np.random.RandomState, size: int) -> Cargo:
    """The field's draw: each capacity lies anywhere between the heaviest item and all of them."""
    prizes, weights = rng.random(size), rng.random((size, DIMENSIONS))
    capacities = rng.uniform(weights.max(axis=0), weights.sum(axis=0))
    return Cargo(prizes, weights / capacities, np.ones(DIMENSIONS))


def correlated(rng: np.random.Generator, size: int) -> Cargo:
    """After Chu and Beasley (1998): a prize follows the item's mean weight."""
    weights = rng.random((size, DIMENSIONS))
    prizes = (weights.mean(axis=1) + 0.5 * rng.random(size)) / 1.5
    capacities = np.maximum(rng.choice([0.25, 0.5, 0.75]) * weights.sum(axis=0), weights.max(axis=0))
    return Cargo(prizes, weights / capacities, np.ones(DIMENSIONS))


def total_prize(cargo: Cargo, solution: Floats) -> float:
    chosen = np.sort(indices(solution, cargo.size, "item"))
    require_distinct(chosen, "item", "chosen")
    loads = cargo.weights[chosen].sum(axis=0)
    worst = (loads / cargo.capacities).argmax()
    if loads[worst] > cargo.capacities[worst] * (1 + _ROUNDING):
        raise infeasible(
            f"constraint {worst} carries {loads[worst]:g}, over the capacity {cargo.capacities[worst]:g}"
        )
    return float(cargo.prizes[chosen].sum())


def greedy_prize(cargo: Cargo) -> float:
    """Takes each item that still fits, in order of prize per share of the capacities."""
    shares = np.maximum(cargo.unit_weights.sum(axis=1), 1e-12)
    loads, prize = np.zeros(len(cargo.capacities)), 0.0
    for item in np.argsort(-cargo.prizes / shares, kind="stable"):
        if (loads + cargo.weights[item] <= cargo.capacities).all():
            loads += cargo.weights[item]
            prize += cargo.prizes[item]
    return float(prize)


MKP = Problem("mkp", total_prize, greedy_prize, maximise=True)
