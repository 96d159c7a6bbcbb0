"""Every item is as promising as any other."""

import numpy as np


def heuristics(item_attr1: np.ndarray, item_attr2: np.ndarray) -> np.ndarray:
    """Say how promising each item is.

    item_attr1: shape (n,): an attribute of each item.
    item_attr2: shape (n, m): m more attributes of each item.
    Returns shape (n,): a positive value for each item. Higher is more promising.
    """
    return np.ones_like(item_attr1)
