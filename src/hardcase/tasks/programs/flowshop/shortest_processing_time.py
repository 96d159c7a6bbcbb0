"""Shortest processing time: the jobs in order of their total work."""

import numpy as np


def schedule(times: np.ndarray, seed: int) -> list[int]:
    return np.argsort(times.sum(axis=1), kind="stable").tolist()
