"""Vehicle routing with capacities and time windows, and a free fleet.

A solution is one walk, as in `cvrp`. Travel takes as long as the distance, and waiting is free. A window
bounds the start of service; the depot's bounds each route's departure and return.
"""

from dataclasses import dataclass

import numpy as np

from hardcase.arrays import Floats, Ints
from hardcase.errors import infeasible
from hardcase.jit import jit
from hardcase.problems import cvrp
from hardcase.problems.problem import Problem, require, require_amounts
from hardcase.problems.sites import Sites

HORIZON = 4.6


@dataclass(frozen=True, eq=False)
class TimedDeliveries:
    deliveries: cvrp.Deliveries
    service_times: Floats
    time_windows: Floats
    """One row for each node: when it opens and when it closes."""

    def __post_init__(self) -> None:
        nodes = self.size + 1
        require(self.service_times.shape == (nodes,), "there must be one service time for each node")
        require(self.time_windows.shape == (nodes, 2), "there must be one time window for each node")
        require_amounts(self.service_times, "service time")
        require_amounts(self.time_windows, "time window")
        require(self.service_times[0] == 0, "the depot must have no service time")
        require(np.diff(self.time_windows).min() >= 0, "a time window closes before it opens")
        alone = np.column_stack([np.arange(1, nodes), np.zeros(self.size, np.int64)]).ravel()
        late, _ = self.first_late(alone)
        require(late < 0, f"customer {late // 2 + 1} cannot be served in time, even by a vehicle of its own")

    @property
    def size(self) -> int:
        return self.deliveries.size

    def first_late(self, walk: Ints) -> tuple[int, float]:
        """The position in the walk of the first visit that comes too late, or -1, and its time."""
        position, time = _first_late(
            walk, self.deliveries.sites.distances, self.service_times, self.time_windows
        )
        return position, time


def uniform(rng: np.random.Generator, size: int) -> TimedDeliveries:
    return _with_windows(rng, cvrp.fixed_capacity_uniform(rng, size), 0.15, 0.2)


def clustered(rng: np.random.Generator, size: int) -> TimedDeliveries:
    return _with_windows(rng, cvrp.fixed_capacity_clustered(rng, size), 0.15, 0.2)


def wide(rng: np.random.Generator, size: int) -> TimedDeliveries:
    return _with_windows(rng, cvrp.fixed_capacity_uniform(rng, size), 0.5, 1.5)


def field(rng: np.random.RandomState, size: int) -> TimedDeliveries:
    """LLM4AD's draw. It has one node more than it serves, which is dropped here."""
    coords = rng.rand(size + 2, 2)[:-1]
    demands = rng.randint(1, 10, size + 1)[:-1]
    service, length, place = rng.rand(3, size + 1)[:, :-1]
    deliveries = cvrp.Deliveries(Sites(coords), np.r_[0, demands], cvrp.FIELD_CAPACITY)
    return _timed(deliveries, service * 0.05 + 0.15, length * 0.05 + 0.15, place)


def _with_windows(
    rng: np.random.Generator, deliveries: cvrp.Deliveries, shortest: float, longest: float
) -> TimedDeliveries:
    size = deliveries.size
    return _timed(
        deliveries, rng.uniform(0.15, 0.2, size), rng.uniform(shortest, longest, size), rng.random(size)
    )


def _timed(deliveries: cvrp.Deliveries, service: Floats, length: Floats, place: Floats) -> TimedDeliveries:
    """`place` puts each window between the earliest and the latest that a lone vehicle could keep."""
    away = deliveries.sites.distances[0, 1:]
    opens = away + place * (HORIZON - service - length - 2 * away)
    windows = np.vstack([[0, HORIZON], np.column_stack([opens, opens + length])])
    return TimedDeliveries(deliveries, np.r_[0, service], windows)


def total_length(timed: TimedDeliveries, solution: Floats) -> float:
    length = cvrp.total_length(timed.deliveries, solution)
    walk = np.append(solution.astype(np.int64), 0)
    late, time = timed.first_late(walk)
    if late >= 0:
        node, closes = walk[late], timed.time_windows[walk[late], 1]
        raise infeasible(f"node {node} is reached at {time:g}, after it closes at {closes:g}")
    return length


def nearest_neighbour_length(timed: TimedDeliveries) -> float:
    """Each vehicle goes to the nearest customer that it can still serve, and home when there is none."""
    deliveries = timed.deliveries
    distances, demands = deliveries.sites.distances, deliveries.demands
    opens, closes = timed.time_windows.T
    waiting = np.arange(timed.size + 1) > 0
    length, here, time, room = 0.0, 0, opens[0], deliveries.capacity
    while waiting.any():
        starts = np.maximum(time + distances[here], opens)
        ends = starts + timed.service_times
        possible = (demands <= room) & (starts <= closes) & (ends + distances[:, 0] <= closes[0])
        node = int(np.where(waiting & (possible | (here == 0)), distances[here], np.inf).argmin())
        length += distances[here, node]
        here, waiting[node] = node, False
        time, room = (ends[node], room - demands[node]) if node else (opens[0], deliveries.capacity)
    return float(length + distances[here, 0])


@jit()
def _first_late(walk: Ints, distances: Floats, service_times: Floats, windows: Floats) -> tuple[int, float]:
    time, here = windows[0, 0], 0
    for position, node in enumerate(walk):
        if node != here:
            time = max(time + distances[here, node], windows[node, 0])
        # Tenths are not exact in binary, so a visit right on time may seem a hair late.
        if time > windows[node, 1] * (1 + 1e-11):
            return position, time
        time = time + service_times[node] if node else windows[0, 0]
        here = node
    return -1, time


VRPTW = Problem("vrptw", total_length, nearest_neighbour_length)
