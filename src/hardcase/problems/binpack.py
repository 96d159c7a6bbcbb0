"""One-dimensional bin packing. A solution gives each item's bin."""

from dataclasses import dataclass

import numpy as np

from hardcase.arrays import Floats, Ints
from hardcase.errors import infeasible, invalid
from hardcase.problems.problem import Problem, indices, require

CAPACITY = 100
MAX_ITEMS = 1_000_000


@dataclass(frozen=True, eq=False)
class Packing:
    items: Ints
    capacity: int

    def __post_init__(self) -> None:
        require(self.items.ndim == 1 and self.size, "there must be a flat list of at least one item")
        require(self.size <= MAX_ITEMS, f"{self.size} items are over the limit of {MAX_ITEMS}")
        require(self.capacity > 0, "the capacity must be positive")
        require(self.items.min() >= 0, "an item has a negative size")
        require(self.items.max() <= self.capacity, f"an item is larger than the capacity, {self.capacity}")

    @property
    def size(self) -> int:
        return len(self.items)


def uniform(rng: np.random.Generator, size: int) -> Packing:
    return _rounded(rng.uniform(10, 70, size))


def normal(rng: np.random.Generator, size: int) -> Packing:
    sizes = rng.normal(35, 15, size)
    while (outside := (sizes < 1) | (sizes > CAPACITY)).any():
        sizes[outside] = rng.normal(35, 15, outside.sum())
    return _rounded(sizes)


def beta(rng: np.random.Generator, size: int) -> Packing:
    return _rounded(CAPACITY * rng.beta(1.2, 3.5, size))


def weibull(rng: np.random.Generator | np.random.RandomState, size: int, capacity: int = CAPACITY) -> Packing:
    """The sizes are the same whatever the capacity, as in the field's code."""
    return Packing(_rounded(45 * rng.weibull(3, size)).items, capacity)


def _rounded(sizes: Floats) -> Packing:
    return Packing(np.clip(np.rint(sizes), 1, CAPACITY).astype(np.int64), CAPACITY)


def bins_used(packing: Packing, solution: Floats) -> float:
    bins = indices(solution, packing.size, "bin")
    if len(bins) != packing.size:
        raise invalid(f"expected a bin for each of {packing.size} items, got {len(bins)}")
    loads = np.bincount(bins, weights=packing.items)
    if loads.max() > packing.capacity:
        raise infeasible(f"bin {loads.argmax()} holds {loads.max():g}, over the capacity {packing.capacity}")
    return float(np.count_nonzero(loads))


def continuous_bound(packing: Packing) -> float:
    return float(packing.items.sum() / packing.capacity)


BINPACK = Problem("binpack", bins_used, continuous_bound)
