"""The Ant System (Dorigo, Maniezzo and Colorni, 1996), as ReEvo (Ye et al., 2024) sets it up.

An ant draws each choice in proportion to tau x eta: the pheromone, which starts at 1, times the
program's desirability. When all the ants have built, tau <- max(decay x tau + their deposits, floor).
"""

from typing import ClassVar

import numpy as np

from hardcase.arrays import Floats, Ints
from hardcase.problems.binpack import Packing
from hardcase.problems.cvrp import Deliveries
from hardcase.problems.mkp import Cargo
from hardcase.problems.op import Prizes
from hardcase.problems.sites import Sites
from hardcase.problems.tsp import Cities
from hardcase.tasks.colony import ants as compiled
from hardcase.tasks.colony import packers
from hardcase.tasks.colony.ants import Nodes
from hardcase.tasks.task import Solved

# Desirability is scaled by a power of two, which changes no ratio. A weight then neither overflows
# at the largest float nor underflows at the floor, and infinity has a stand-in far above all else.
_SCALE = 2.0**-400
_INFINITE = 1e270
_MAX_BOOST = 1e6
_TINY = 1e-9  # stands in for a divisor of 0: all points may coincide, and all prizes may be 0


class Colony:
    """`weights` holds tau x eta x `boost`. Deposits grow with the boost, so decay need not touch it."""

    decay: ClassVar[float] = 0.9
    floor: ClassVar[float] = 1e-170
    maximise: ClassVar[bool] = False

    def __init__(self, desirability: Floats, ants: int, seed: int, path_length: int) -> None:
        self.desirability = np.multiply(desirability, _SCALE, order="C")
        np.minimum(self.desirability, _INFINITE, out=self.desirability)
        self.weights = self.desirability.copy()
        self.boost = 1.0
        self.unmarked = 1.0  # the pheromone where no ant has been
        self.rng = np.random.Generator(np.random.SFC64(seed))
        self.paths = np.zeros((ants, path_length), np.uint32)
        self.ends = np.zeros(ants, np.int64)
        self.objectives = np.zeros(ants)

    def run(self, iterations: int) -> Solved:
        trace = np.empty(iterations)
        sign, best = (-1 if self.maximise else 1), np.inf
        for iteration in range(iterations):
            self.build()
            ant = self.objectives.argmax() if self.maximise else self.objectives.argmin()
            if iteration == 0 or sign * self.objectives[ant] < sign * best:
                best, path = self.objectives[ant], self.paths[ant, : self.ends[ant]].copy()
            trace[iteration] = best
            self.update()
        return Solved(self.solution(path), trace)

    def update(self) -> None:
        self.boost /= self.decay
        self.unmarked *= self.decay
        self.deposit()
        if self.boost > _MAX_BOOST or self.unmarked < self.floor:
            self.settle()

    def settle(self) -> None:
        """Takes the boost out of the weights, and applies the floor."""
        compiled.settle(self.weights.ravel(), self.desirability.ravel(), 1 / self.boost, self.floor)
        self.boost = 1.0

    def build(self) -> None:
        """Every ant builds a path."""
        raise NotImplementedError

    def deposit(self) -> None:
        """Every ant marks its path, with its amount times the boost."""
        raise NotImplementedError

    def solution(self, path: Nodes) -> Floats:
        """A path in the form that the problem checks."""
        return path.astype(np.float64)

    def _ants(self, steps: int) -> tuple[Floats, Floats, Nodes, Ints, Floats]:
        """The arguments with which a builder starts, for ants that draw at most `steps` times."""
        return self.weights, self.rng.random((len(self.paths), steps)), self.paths, self.ends, self.objectives

    def _trails(self, amounts: Floats) -> tuple[Floats, Floats, Nodes, Ints, Floats]:
        """The arguments with which a marker starts."""
        return self.weights, self.desirability, self.paths, self.ends, amounts * self.boost

    def _inverse_lengths(self, sites: Sites) -> Floats:
        """In the unit square, so that a deposit weighs the same in any unit of length."""
        return sites.unit / (self.objectives + _TINY * sites.unit)


class TourColony(Colony):
    """Deposits 1 / length on both directions of each edge."""

    def __init__(self, cities: Cities, desirability: Floats, ants: int, seed: int) -> None:
        super().__init__(desirability, ants, seed, cities.size + 1)
        self.cities = cities

    def build(self) -> None:
        compiled.build_tours(*self._ants(self.cities.size), self.cities.sites.distances)

    def deposit(self) -> None:
        compiled.mark_edges(*self._trails(self._inverse_lengths(self.cities.sites)), True)

    def solution(self, path: Nodes) -> Floats:
        return super().solution(path[:-1])


class RouteColony(Colony):
    """Deposits 1 / length on each edge, in the direction walked."""

    floor = 1e-10

    def __init__(self, deliveries: Deliveries, desirability: Floats, ants: int, seed: int) -> None:
        super().__init__(desirability, ants, seed, 2 * deliveries.size + 1)
        self.deliveries = deliveries
        self.by_demand = np.argsort(deliveries.demands, kind="stable").astype(np.uint32)

    def build(self) -> None:
        given = self.deliveries
        compiled.build_routes(
            *self._ants(2 * given.size), given.sites.distances, given.demands, self.by_demand, given.capacity
        )

    def deposit(self) -> None:
        compiled.mark_edges(*self._trails(self._inverse_lengths(self.deliveries.sites)), False)


class TripColony(Colony):
    """Deposits its share of all the prizes on each edge walked, but not on the way home."""

    maximise = True

    def __init__(self, instance: Prizes, desirability: Floats, ants: int, seed: int) -> None:
        super().__init__(desirability, ants, seed, instance.size)
        self.instance = instance
        self.total = instance.prizes.sum() or _TINY

    def build(self) -> None:
        given = self.instance
        compiled.build_trips(
            *self._ants(2 * given.size), given.sites.distances, given.prizes, float(given.max_length)
        )

    def deposit(self) -> None:
        compiled.mark_edges(*self._trails(self.objectives / self.total), False)

    def solution(self, path: Nodes) -> Floats:
        return super().solution(path[1:])


class LoadColony(Colony):
    """Pheromone is per item. Deposits its share of all the prizes on each item taken."""

    maximise = True

    def __init__(self, cargo: Cargo, desirability: Floats, ants: int, seed: int) -> None:
        super().__init__(desirability, ants, seed, cargo.size)
        self.cargo = cargo
        self.total = cargo.prizes.sum() or _TINY

    def build(self) -> None:
        # Sorting exponential variates over the weights gives the order of draws without replacement
        # (Efraimidis and Spirakis, 2006). An item that does not fit never will, so it is passed over.
        orders = (self.rng.standard_exponential(self.paths.shape) / self.weights).argsort()
        cargo = self.cargo
        compiled.build_loads(
            orders, self.paths, self.ends, self.objectives, cargo.prizes, cargo.weights, cargo.capacities
        )

    def deposit(self) -> None:
        compiled.mark_items(*self._trails(self.objectives / self.total))


class PackingColony(Colony):
    """Deposits the mean squared fullness of the bins, over the number of ants, on each pair in a bin.

    A bin's first item is uniform. A later one has the weight 1e-5 + the mean of tau x eta from the items
    in the bin. Items are renumbered by size, so that those that fit come first.
    """

    decay = 0.95

    def __init__(self, packing: Packing, desirability: Floats, ants: int, seed: int) -> None:
        self.order = np.argsort(packing.items, kind="stable")
        super().__init__(desirability[np.ix_(self.order, self.order)], ants, seed, 2 * packing.size)
        self.sizes, self.capacity = packing.items[self.order], packing.capacity
        self.fills = np.zeros(ants)
        self.openers = np.tile(np.arange(packing.size), (ants, 1))
        self._sum_blocks()

    def settle(self) -> None:
        super().settle()
        self._sum_blocks()

    def _sum_blocks(self) -> None:
        self.block_weights = np.add.reduceat(self.weights, range(0, len(self.sizes), packers.BLOCK), axis=1)

    def build(self) -> None:
        bonus = 1e-5 * _SCALE * self.boost
        self.rng.permuted(self.openers, axis=1, out=self.openers)
        packers.build_packings(
            self.weights,
            self.block_weights,
            bonus,
            self.rng,
            self.openers,
            self.paths,
            self.ends,
            self.objectives,
            self.fills,
            self.sizes,
            self.capacity,
        )

    def deposit(self) -> None:
        packers.mark_pairs(*self._trails(self.fills / len(self.fills)), self.block_weights)

    def solution(self, path: Nodes) -> Floats:
        closes = path == len(self.sizes)
        bins = np.empty(len(self.sizes))
        bins[self.order[path[~closes]]] = closes.cumsum()[~closes]
        return bins
