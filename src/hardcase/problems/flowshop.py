"""Permutation flow shop, minimising the makespan. A solution is the order of the jobs."""

from dataclasses import dataclass

import numpy as np

from hardcase.arrays import Floats, Ints
from hardcase.jit import jit
from hardcase.problems.problem import Problem, indices, require, require_each_once

MACHINES = (5, 10, 20)
MAX_JOBS, MAX_MACHINES = 10_000, 1_000


@dataclass(frozen=True, eq=False)
class Shop:
    times: Ints
    """One row per job, one column per machine."""

    def __post_init__(self) -> None:
        require(self.times.ndim == 2 and self.times.size, "there must be a row of times for each job")
        require(self.size <= MAX_JOBS, f"{self.size} jobs are over the limit of {MAX_JOBS}")
        require(self.times.shape[1] <= MAX_MACHINES, f"there are more than {MAX_MACHINES} machines")
        require(self.times.min() >= 0, "a processing time is negative")

    @property
    def size(self) -> int:
        return len(self.times)


def uniform(rng: np.random.Generator, size: int) -> Shop:
    return Shop(rng.integers(1, 100, (size, rng.choice(MACHINES))))


def correlated(rng: np.random.Generator, size: int) -> Shop:
    """Each job's times lie within 15 of a level of its own."""
    levels = rng.integers(16, 85, (size, 1))
    return Shop(levels + rng.integers(-15, 16, (size, rng.choice(MACHINES))))


def bottleneck(rng: np.random.Generator, size: int) -> Shop:
    times = uniform(rng, size).times
    slowed = rng.integers(times.shape[1])
    times[:, slowed] = np.rint(times[:, slowed] * rng.uniform(1.5, 2.5))
    return Shop(times)


def makespan(shop: Shop, solution: Floats) -> float:
    order = indices(solution, shop.size, "job")
    require_each_once(order, shop.size, "job")
    return float(completion_times(shop.times, order)[-1, -1])


def neh_makespan(shop: Shop) -> float:
    """NEH. Ties go to the lower job and to the earliest position."""
    order = np.argsort(-shop.times.sum(axis=1), kind="stable")
    _insert_each(shop.times, np.ascontiguousarray(shop.times[:, ::-1]), order)
    return float(completion_times(shop.times, order)[-1, -1])


@jit()
def completion_times(times: Ints, order: Ints) -> Ints:
    """When the job at each position leaves each machine, after a first row and column of zeros."""
    done = np.zeros((len(order) + 1, times.shape[1] + 1), np.int64)
    for position, job in enumerate(order):
        for machine in range(times.shape[1]):
            ready = max(done[position, machine + 1], done[position + 1, machine])
            done[position + 1, machine + 1] = ready + times[job, machine]
    return done


@jit()
def _insert_each(times: Ints, mirrored: Ints, order: Ints) -> None:
    """Moves each job to its best place among those before it, with Taillard's heads and tails."""
    machines = times.shape[1]
    for placed in range(1, len(order)):
        job = order[placed]
        heads = completion_times(times, order[:placed])
        tails = completion_times(mirrored, order[:placed][::-1].copy())
        spans = np.zeros(placed + 1, np.int64)
        for position in range(placed + 1):
            done = 0
            for machine in range(machines):
                done = max(done, heads[position, machine + 1]) + times[job, machine]
                spans[position] = max(spans[position], done + tails[placed - position, machines - machine])
        best = spans.argmin()
        for position in range(placed, best, -1):
            order[position] = order[position - 1]
        order[best] = job


FLOWSHOP = Problem("flowshop", makespan, neh_makespan)
