"""Every edge is as promising as any other."""

import numpy as np


def heuristics(node_attr: np.ndarray, node_constraint: int) -> np.ndarray:
    """Say how promising each edge is.

    node_attr: shape (n,), integers: an attribute of each node.
    node_constraint: a bound that applies to the attributes of nodes.
    Returns shape (n, n): a positive value for each edge. Higher is more promising.
    """
    return np.ones((len(node_attr), len(node_attr)))
