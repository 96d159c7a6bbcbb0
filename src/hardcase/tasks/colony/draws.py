"""Instances for routing and packing as the field's ant-colony scripts draw them, and variations."""

import numpy as np

from hardcase.arrays import Floats, Ints
from hardcase.problems.binpack import Packing
from hardcase.problems.cvrp import Deliveries, clustered_points
from hardcase.problems.sites import Sites

Source = np.random.Generator | np.random.RandomState

VEHICLE_CAPACITY = 50
BIN_CAPACITY = 150


def uniform_deliveries(rng: Source, size: int) -> Deliveries:
    return _from_the_centre(rng, rng.random((size, 2)))


def clustered_deliveries(rng: np.random.Generator, size: int) -> Deliveries:
    return _from_the_centre(rng, clustered_points(rng, size))


def _from_the_centre(rng: Source, customers: Floats) -> Deliveries:
    demands = _integers(rng, 1, 9, len(customers))
    return Deliveries(Sites(np.vstack([[0.5, 0.5], customers])), np.r_[0, demands], VEHICLE_CAPACITY)


def uniform_packing(rng: Source, size: int) -> Packing:
    """Falkenauer's (1996) uniform class."""
    return Packing(_integers(rng, 20, 100, size), BIN_CAPACITY)


def middling_packing(rng: np.random.Generator, size: int) -> Packing:
    """From a quarter to a half of a bin, so that only well-chosen threes fill one."""
    return Packing(_integers(rng, 38, 75, size), BIN_CAPACITY)


def _integers(rng: Source, low: int, high: int, size: int) -> Ints:
    draw = rng.integers if isinstance(rng, np.random.Generator) else rng.randint
    return draw(low, high + 1, size, dtype=np.int64)
