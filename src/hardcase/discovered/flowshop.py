# Frozen by Hardcase: task flowshop, method hardcase, seed 0, candidate 101, simplified.
# Backbone: mutator (no language model).
# Idea: Change 0.379 to 0.531.

import numpy as np


def schedule(times: np.ndarray, seed: int) -> list[int]:
    """Order the jobs.

    times: shape (n, m), integers: the processing time of each of n jobs on each of m machines.
    seed: for any random choices.
    Returns a list that holds each job from 0 to n - 1 once, in processing order.
    """
    rng = np.random.default_rng(seed)
    attempts = []
    for spread in np.linspace(0, 1, 5):
        attempts.append(scored_attempt(times, seed, spread, rng))
    return min(attempts, key=lambda attempt: attempt[0])[1]


def scored_attempt(times, seed, spread, rng):
    """A cost and a solution. The larger the spread, the more the choices are perturbed."""
    cost = 0.0
    totals = times.sum(axis=1)
    sequence: list[int] = []
    key = -totals
    term = key + np.std(key) * (spread * (0.531 * rng.standard_normal(np.shape(key))))
    order = np.argsort(term, kind='stable')
    for job in order.tolist():
        heads = completion_times(times[sequence])
        tails = completion_times(times[sequence][::-1, ::-1])[::-1, ::-1]
        work = times[job].cumsum()
        finish = work + np.maximum.accumulate(heads - work + times[job], axis=1)
        makespans = (finish + tails).max(axis=1)
        choice = makespans.argmin()
        cost = makespans[choice]
        sequence.insert(int(choice), job)
    return (cost, sequence)


def completion_times(times: np.ndarray) -> np.ndarray:
    """When each job leaves each machine, below a first row of zeros."""
    work = times.cumsum(axis=0)
    earlier_work = work - times
    done = np.zeros((len(times) + 1, times.shape[1]), dtype=times.dtype)
    ready = done[1:, 0]
    for machine in range(times.shape[1]):
        ready = work[:, machine] + np.maximum.accumulate(ready - earlier_work[:, machine])
        done[1:, machine] = ready
    return done
