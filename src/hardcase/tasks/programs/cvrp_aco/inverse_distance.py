"""Plain ant colony optimisation: short edges are promising."""

import numpy as np


def heuristics(
    distance_matrix: np.ndarray, coordinates: np.ndarray, demands: np.ndarray, capacity: int
) -> np.ndarray:
    """Say how promising each edge is for short routes. Node 0 is the depot.

    distance_matrix: shape (n, n): the distances between nodes, with 1 on the diagonal.
    coordinates: shape (n, 2): the nodes' positions in the unit square.
    demands: shape (n,): each node's demand, 0 for the depot.
    capacity: what one vehicle can carry.
    Returns shape (n, n): a positive value for the move from i to j. Higher is more promising.
    """
    return 1 / distance_matrix
