# Frozen by Hardcase: task kp_construct, method hardcase, seed 2, candidate 198, simplified.
# Backbone: mutator (no language model).
# Idea: Scale `scaled_to_unit(0.71 * values / weights)` by a new term.

import numpy as np


def select_next_item(remaining_capacity: float, weights: np.ndarray, values: np.ndarray) -> int:
    """Choose the next item to pack.

    remaining_capacity: the weight that the knapsack can still take.
    weights: shape (n,): the weights of all items not yet packed, including those that no longer fit.
    values: shape (n,): their values.
    Returns the position in these arrays of an item that fits.
    """
    scores = np.minimum(0.28 * scaled_to_unit(values / weights), values)
    return int(np.where(weights <= remaining_capacity, scores, -np.inf).argmax())


def scaled_to_unit(values):
    """From 0 for the least to 1 for the greatest."""
    above_least = values - values.min()
    return above_least / (above_least.max() + 1e-09)
