# Frozen by Hardcase: task cvrp_aco, method hardcase, seed 0, candidate 194, tuned, simplified.
# Backbone: mutator (no language model).
# Idea: Change -0.642 to -1.41, 0.23 to 0.164.

import numpy as np


def heuristics(
    distance_matrix: np.ndarray, coordinates: np.ndarray, demands: np.ndarray, capacity: int
) -> np.ndarray:
    """Say how promising each edge is for short routes. Node 0 is the depot.

    distance_matrix: shape (n, n): the distances between nodes, with 1 on the diagonal.
    coordinates: shape (n, 2): the nodes' positions in the unit square.
    demands: shape (n,): each node's demand, 0 for the depot.
    capacity: what one vehicle can carry.
    Returns shape (n, n): a positive value for the move from i to j. Higher is more promising.
    """
    term = np.abs(sums_of_pairs(distance_matrix[:, :3].mean(axis=1)) - capacity)
    term_2 = scaled_to_unit(distance_matrix.sum(axis=0) + coordinates[:, 1][:, None])
    term_3 = (1 / distance_matrix) ** 5.19
    term_4 = term_3 * (np.abs(sums_of_pairs(coordinates[:, 1]) - capacity) + 1e-09)
    term_5 = np.abs(sums_of_pairs(distance_matrix.mean(axis=0)) - distance_matrix)
    return (
        term_4 * (term_5 + 1e-09) ** 2.68 * term_2 ** 2.84 * (term + 1e-09)
        + (np.abs(sums_of_pairs(coordinates[:, 1]) - capacity) + 1e-09) ** 2.22
    )


def scaled_to_unit(values):
    """From 0 for the least to 1 for the greatest."""
    above_least = values - values.min()
    return above_least / (above_least.max() + 1e-09)


def sums_of_pairs(values):
    return values[:, None] + values
