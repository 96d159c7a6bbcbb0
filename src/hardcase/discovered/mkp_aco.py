# Frozen by Hardcase: task mkp_aco, method hardcase, seed 1, candidate 192, simplified.
# Backbone: mutator (no language model).
# Idea: Bring a weighted feature into a score.

import numpy as np


def heuristics(prize: np.ndarray, weight: np.ndarray) -> np.ndarray:
    """Say how promising each item is for a valuable knapsack.

    prize: shape (n,): each item's prize, from 0 to 1.
    weight: shape (n, m): each item's weight in each dimension. Every capacity is 1.
    Returns shape (n,): a positive value for each item. Higher is more promising.
    """
    term = (scaled_to_unit(weight.std(axis=1)) + 0.0246) ** (-0.753)
    return (
        (prize / np.maximum(weight.sum(axis=1), 1e-09)) ** 5.29
        * (term * (np.sort(weight, axis=1)[:, :3].mean(axis=1) / (prize + 1e-09)))
    )


def scaled_to_unit(values):
    """From 0 for the least to 1 for the greatest."""
    above_least = values - values.min()
    return above_least / (above_least.max() + 1e-09)
