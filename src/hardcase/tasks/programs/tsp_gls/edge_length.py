"""Plain guided local search: the longer an edge, the worse."""

import numpy as np


def heuristics(distance_matrix: np.ndarray) -> np.ndarray:
    """Say how bad it is to have each edge in the tour.

    distance_matrix: shape (n, n), symmetric, for points in the unit square. The diagonal is 1e-5.
    Returns shape (n, n): a positive value for each edge. Edges with higher values are penalised sooner.
    """
    return distance_matrix
