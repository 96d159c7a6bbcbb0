"""Plain ant colony optimisation: go for the most prize per distance."""

import numpy as np


def heuristics(prize: np.ndarray, distance: np.ndarray, maxlen: float) -> np.ndarray:
    """Say how promising each edge is for a route that collects much. Node 0 is the depot.

    prize: shape (n,): each node's prize, from 0 to 1.
    distance: shape (n, n): the distances between nodes in the unit square, with 1e9 on the diagonal.
    maxlen: the limit on the route's length.
    Returns shape (n, n): a positive value for the move from i to j. Higher is more promising.
    """
    return prize / np.maximum(distance, 1e-9)
