"""Best fit: the bin with the least room left."""

import numpy as np


def priority(item: int, bins: np.ndarray) -> np.ndarray:
    """Score the bins for one item.

    item: the size of the item that has arrived.
    bins: shape (n,), integers: the room left in each bin that the item fits, empty bins included.
    Returns shape (n,): one score for each bin. The highest wins.
    """
    return item - bins
