# Frozen by Hardcase: task binpack, method hardcase, seed 0, candidate 155, simplified.
# Backbone: mutator (no language model).
# Idea: Cut a score down to one of its parts.

import numpy as np


def priority(item: int, bins: np.ndarray) -> np.ndarray:
    """Score the bins for one item.

    item: the size of the item that has arrived.
    bins: shape (n,), integers: the room left in each bin that the item fits, empty bins included.
    Returns shape (n,): one score for each bin. The highest wins.
    """
    term = [0, 1, 2, 4, 9, 20, 42, 90, 190]
    term_2 = [3.25, 0.941, 0.917, 0.598, -0.735, 0.00425, -0.528, -1.33, -1.36]
    return --np.interp(np.abs(item - bins), term, term_2)
