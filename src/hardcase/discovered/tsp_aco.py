# Frozen by Hardcase: task tsp_aco, method hardcase, seed 2, candidate 197, simplified, tuned.
# Backbone: mutator (no language model).
# Idea: Change 3.72 to 8.93, -0.674 to -0.562, 0.546 to 0.202.

import numpy as np


def heuristics(distance_matrix: np.ndarray) -> np.ndarray:
    """Say how promising each edge is for a short tour.

    distance_matrix: shape (n, n): the distances between nodes in the unit square, with 1 on the diagonal.
    Returns shape (n, n): a positive value for the move from i to j. Higher is more promising.
    """
    term = scaled_to_unit(distance_matrix)
    term_2 = np.abs(sums_of_pairs(distance_matrix.sum(axis=1)) - distance_matrix)
    return (
        (1 / distance_matrix) ** 3.03
        * (np.abs(sums_of_pairs(distance_matrix.sum(axis=1)) - distance_matrix) + 1e-09) ** 2.57
        * (1 / distance_matrix + 1e-09) ** (-0.745)
        * (sums_of_pairs(distance_matrix.mean(axis=1)) - distance_matrix) ** 11.0
        * (sums_of_pairs((term_2 + 1e-09).sum(axis=1)) - term + 1e-09) ** 6.98
        * np.exp(scaled_to_unit(sums_of_pairs(distance_matrix.mean(axis=0))))
    )


def scaled_to_unit(values):
    """From 0 for the least to 1 for the greatest."""
    above_least = values - values.min()
    return above_least / (above_least.max() + 1e-09)


def sums_of_pairs(values):
    return values[:, None] + values
