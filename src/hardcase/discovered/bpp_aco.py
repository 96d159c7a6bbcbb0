# Frozen by Hardcase: task bpp_aco, method hardcase, seed 1, candidate 169, simplified, tuned.
# Backbone: mutator (no language model).
# Idea: Scale `sums_of_pairs(demand) - capacity` by a new term.

import numpy as np


def heuristics(demand: np.ndarray, capacity: int) -> np.ndarray:
    """Say how promising it is for each pair of items to share a bin.

    demand: shape (n,), integers: each item's size.
    capacity: the size of a bin.
    Returns shape (n, n): a positive value for adding item j to a bin that holds item i. Higher is more
    promising. Values count from 1e-6 to 1e6, and down to a millionth of the largest.
    """
    return (
        (np.abs(sums_of_pairs(demand) - capacity) + 1e-09) ** (-3.42)
        * np.exp(0.681 * scaled_to_unit(sums_of_pairs(demand)))
        * (np.abs(sums_of_pairs((sums_of_pairs(demand) - capacity).sum(axis=1))) + 1e-09) ** 1.12
    )


def scaled_to_unit(values):
    """From 0 for the least to 1 for the greatest."""
    above_least = values - values.min()
    return above_least / (above_least.max() + 1e-09)


def sums_of_pairs(values):
    return values[:, None] + values
