"""Every edge is as promising as any other."""

import numpy as np


def heuristics(node_attr: np.ndarray, edge_attr: np.ndarray, edge_constraint: float) -> np.ndarray:
    """Say how promising each edge is.

    node_attr: shape (n,): an attribute of each node. Node 0 is special.
    edge_attr: shape (n, n): an attribute of each edge.
    edge_constraint: a bound on the sum of the attributes of a solution's edges.
    Returns shape (n, n): a positive value for each edge. Higher is more promising.
    """
    return np.ones_like(edge_attr)
