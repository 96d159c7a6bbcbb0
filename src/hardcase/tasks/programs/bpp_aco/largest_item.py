"""Plain ant colony optimisation: large items are promising."""

import numpy as np


def heuristics(demand: np.ndarray, capacity: int) -> np.ndarray:
    """Say how promising it is for each pair of items to share a bin.

    demand: shape (n,), integers: each item's size.
    capacity: the size of a bin.
    Returns shape (n, n): a positive value for adding item j to a bin that holds item i. Higher is more
    promising. Values count from 1e-6 to 1e6, and down to a millionth of the largest.
    """
    return np.tile(demand / max(demand.max(), 1), (len(demand), 1))
