"""Scheduling on one machine. Each job has a duration, a weight, and a release date before which it cannot
start. The machine works on one job at a time, in the order given, and waits if the next is not released.
The goal is the least weighted sum of completion times."""

import numpy as np

SCALES = (20, 40, 60)


def generate(rng: np.random.Generator, size: int) -> dict[str, np.ndarray]:
    durations = rng.uniform(1, 100, size)
    releases = rng.uniform(0, 0.5 * durations.sum(), size)
    return {"durations": durations, "weights": rng.uniform(1, 10, size), "releases": releases}


def heuristic(durations: np.ndarray, weights: np.ndarray, releases: np.ndarray) -> np.ndarray:
    """Order the jobs.

    durations: shape (n,).
    weights: shape (n,).
    releases: shape (n,).
    Returns shape (n,): each job from 0 to n - 1 once, in processing order.
    """
    return np.argsort(releases + durations / weights)


def score(order: np.ndarray, durations: np.ndarray, weights: np.ndarray, releases: np.ndarray) -> float:
    if sorted(order) != list(range(len(durations))):
        raise ValueError("each job must appear once")
    now = total = 0.0
    for job in order:
        now = max(now, releases[job]) + durations[job]
        total += weights[job] * now
    return total
