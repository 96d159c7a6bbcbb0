# Frozen by Hardcase: task cvrp_construct, method hardcase, seed 0, candidate 182, simplified.
# Backbone: mutator (no language model).
# Idea: Bring a weighted feature into a score.

import numpy as np


def select_next_node(
    current_node: int,
    depot: int,
    unvisited_nodes: np.ndarray,
    rest_capacity: int,
    demands: np.ndarray,
    distance_matrix: np.ndarray
) -> int:
    """Choose the vehicle's next stop.

    current_node: where the vehicle is.
    depot: the depot's node, 0.
    unvisited_nodes: shape (k,), integers, ascending: the unvisited customers whose demand fits.
    rest_capacity: what the vehicle can still carry.
    demands: shape (n,), integers. The depot's is 0.
    distance_matrix: shape (n, n), for points in the unit square.
    Returns one of unvisited_nodes or, unless the vehicle is there already, the depot.
    """
    term = distance_matrix[unvisited_nodes].min(axis=0)[unvisited_nodes] + 1e-09
    term_2 = distance_matrix[current_node, unvisited_nodes]
    scores = (
        (term_2 - distance_matrix[unvisited_nodes, 0]) / term
        + distance_matrix.mean(axis=0)[unvisited_nodes]
    )
    return unvisited_nodes[scores.argmin()]
