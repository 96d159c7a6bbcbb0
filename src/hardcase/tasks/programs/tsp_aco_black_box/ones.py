"""Every edge is as promising as any other."""

import numpy as np


def heuristics(edge_attr: np.ndarray) -> np.ndarray:
    """Say how promising each edge is.

    edge_attr: shape (n, 1): an attribute of each of the n edges.
    Returns shape (n,): a positive value for each edge. Higher is more promising.
    """
    return np.ones(len(edge_attr))
