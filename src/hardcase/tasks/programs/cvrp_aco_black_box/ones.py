"""Every edge is as promising as any other."""

import numpy as np


def heuristics(edge_attr: np.ndarray, node_attr: np.ndarray) -> np.ndarray:
    """Say how promising each edge is.

    edge_attr: shape (n, n): an attribute of each edge.
    node_attr: shape (n,): an attribute of each node. Node 0 is special.
    Returns shape (n, n): a positive value for each edge. Higher is more promising.
    """
    return np.ones_like(edge_attr)
