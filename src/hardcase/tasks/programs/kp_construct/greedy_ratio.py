"""Greedy: of the items that fit, the one with the most value for its weight."""

import numpy as np


def select_next_item(remaining_capacity: float, weights: np.ndarray, values: np.ndarray) -> int:
    """Choose the next item to pack.

    remaining_capacity: the weight that the knapsack can still take.
    weights: shape (n,): the weights of all items not yet packed, including those that no longer fit.
    values: shape (n,): their values.
    Returns the position in these arrays of an item that fits.
    """
    scores = values / weights
    return int(np.where(weights <= remaining_capacity, scores, -np.inf).argmax())
