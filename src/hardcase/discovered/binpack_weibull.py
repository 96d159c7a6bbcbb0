# Frozen by Hardcase: task binpack_weibull, method hardcase, seed 0, candidate 199, tuned, simplified.
# Backbone: mutator (no language model).
# Idea: Pass `item - bins` through a broken line.

import numpy as np


def priority(item: int, bins: np.ndarray) -> np.ndarray:
    """Score the bins for one item.

    item: the size of the item that has arrived.
    bins: shape (n,), integers: the room left in each bin that the item fits, empty bins included.
    Returns shape (n,): one score for each bin. The highest wins.
    """
    term = [0, 1, 2, 3, 4, 7, 12, 19, 31, 50, 82, 134]
    term_2 = [0, 1, 2, 4, 7, 14, 28, 54, 105]
    term_3 = [1.15, 0.71, 0.557, 0.386, -0.0168, -0.104, -0.644, -1.39, -1.38]
    term_4 = [3.95, 2.37, -1.02, -2.54, -0.977, -1.38, -1.9, -0.69, 1.14, 1.67, -2.72, -0.327]
    return (
        scaled_to_unit(np.interp(np.abs(item - bins), term, term_4))
        * (scaled_to_unit(np.interp(np.abs(item - bins), term_2, term_3)) + 0.0844) ** (-0.00528)
    )


def scaled_to_unit(values):
    """From 0 for the least to 1 for the greatest."""
    above_least = values - values.min()
    return above_least / (above_least.max() + 1e-09)
