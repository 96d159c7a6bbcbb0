"""Plain ant colony optimisation: go for the most prize per weight."""

import numpy as np


def heuristics(prize: np.ndarray, weight: np.ndarray) -> np.ndarray:
    """Say how promising each item is for a valuable knapsack.

    prize: shape (n,): each item's prize, from 0 to 1.
    weight: shape (n, m): each item's weight in each dimension. Every capacity is 1.
    Returns shape (n,): a positive value for each item. Higher is more promising.
    """
    return prize / np.maximum(weight.sum(axis=1), 1e-9)
