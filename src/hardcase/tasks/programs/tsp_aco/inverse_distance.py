"""Plain ant colony optimisation: short edges are promising."""

import numpy as np


def heuristics(distance_matrix: np.ndarray) -> np.ndarray:
    """Say how promising each edge is for a short tour.

    distance_matrix: shape (n, n): the distances between nodes in the unit square, with 1 on the diagonal.
    Returns shape (n, n): a positive value for the move from i to j. Higher is more promising.
    """
    return 1 / distance_matrix
