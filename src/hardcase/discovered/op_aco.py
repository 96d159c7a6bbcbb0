# Frozen by Hardcase: task op_aco, method hardcase, seed 1, candidate 192, tuned, simplified.
# Backbone: mutator (no language model).
# Idea: Weight `sums_of_pairs(distance[0]) - maxlen` by 0.39.

import numpy as np


def heuristics(prize: np.ndarray, distance: np.ndarray, maxlen: float) -> np.ndarray:
    """Say how promising each edge is for a route that collects much. Node 0 is the depot.

    prize: shape (n,): each node's prize, from 0 to 1.
    distance: shape (n, n): the distances between nodes in the unit square, with 1e9 on the diagonal.
    maxlen: the limit on the route's length.
    Returns shape (n, n): a positive value for the move from i to j. Higher is more promising.
    """
    return (
        (prize / np.maximum(distance, 1e-09)) ** 6.14
        * (distance.T + 1e-09) ** 0.718
        * (scaled_to_unit(sums_of_pairs((sums_of_pairs(prize) - maxlen)[:, -1])) + 0.294) ** (-2.5)
        * (scaled_to_unit(prize + prize[:, None]) + 0.587) ** 0.0671
        * (np.abs(sums_of_pairs(distance[0]) - maxlen) + 1e-09) ** -0.173
    )


def scaled_to_unit(values):
    """From 0 for the least to 1 for the greatest."""
    above_least = values - values.min()
    return above_least / (above_least.max() + 1e-09)


def sums_of_pairs(values):
    return values[:, None] + values
