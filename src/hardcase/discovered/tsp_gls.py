# Frozen by Hardcase: task tsp_gls, method hardcase, seed 1, candidate 198, simplified, tuned.
# Backbone: mutator (no language model).
# Idea: Rescale `scaled_to_unit(distance_matrix)` and blend it with a new term.

import numpy as np


def heuristics(distance_matrix: np.ndarray) -> np.ndarray:
    """Say how bad it is to have each edge in the tour.

    distance_matrix: shape (n, n), symmetric, for points in the unit square. The diagonal is 1e-5.
    Returns shape (n, n): a positive value for each edge. Edges with higher values are penalised sooner.
    """
    term = scaled_to_unit(distance_matrix)
    term_2 = term + scaled_to_unit(scaled_to_unit(distance_matrix)[0][:, None])
    term_3 = sums_of_pairs((-8.11 * scaled_to_unit(distance_matrix)).sum(axis=1))
    term_4 = sums_of_pairs(distance_matrix.max(axis=0)) + 1e-09
    return (
        distance_matrix
        * (np.exp(-8.69 * scaled_to_unit(distance_matrix)) + 1e-09) ** 0.388
        * ((term_2 + 0.00276).mean(axis=0) + 1e-09) ** (-4.79)
        * (distance_matrix / term_4 + 1e-09) ** (0.453)
        * np.exp(-0.866 * scaled_to_unit(term_3))
    )


def scaled_to_unit(values):
    """From 0 for the least to 1 for the greatest."""
    above_least = values - values.min()
    return above_least / (above_least.max() + 1e-09)


def sums_of_pairs(values):
    return values[:, None] + values
