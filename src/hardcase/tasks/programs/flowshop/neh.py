"""NEH: take the jobs longest first and insert each where it does least harm (Taillard's acceleration)."""

import numpy as np


def schedule(times: np.ndarray, seed: int) -> list[int]:
    """Order the jobs.

    times: shape (n, m), integers: the processing time of each of n jobs on each of m machines.
    seed: for any random choices.
    Returns a list that holds each job from 0 to n - 1 once, in processing order.
    """
    totals = times.sum(axis=1)
    sequence: list[int] = []
    for job in np.argsort(-totals, kind="stable").tolist():
        heads = completion_times(times[sequence])
        tails = completion_times(times[sequence][::-1, ::-1])[::-1, ::-1]
        work = times[job].cumsum()
        finish = work + np.maximum.accumulate(heads - work + times[job], axis=1)
        makespans = (finish + tails).max(axis=1)
        sequence.insert(int(makespans.argmin()), job)
    return sequence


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
