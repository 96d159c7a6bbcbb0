# Frozen by Hardcase: task vrptw_construct, method hardcase, seed 0, candidate 170, simplified.
# Backbone: mutator (no language model).
# Idea: Scale `time_windows[unvisited_nodes, 1]` by a new term.

import numpy as np


def select_next_node(
    current_node: int,
    depot: int,
    unvisited_nodes: np.ndarray,
    rest_capacity: int,
    current_time: float,
    demands: np.ndarray,
    distance_matrix: np.ndarray,
    time_windows: np.ndarray
) -> int:
    """Choose the vehicle's next stop.

    current_node: where the vehicle is.
    depot: the depot's node, 0.
    unvisited_nodes: shape (k,), integers, ascending: the unvisited customers that fit in load and in time.
    rest_capacity: what the vehicle can still carry.
    current_time: when the vehicle is ready to leave the current node.
    demands: shape (n,), integers. The depot's is 0.
    distance_matrix: shape (n, n): distances, which are also travel times, for points in the unit square.
    time_windows: shape (n, 2): the earliest and the latest start of service at each node.
    Returns one of unvisited_nodes or, unless the vehicle is there already, the depot.
    """
    scores = (
        distance_matrix[current_node, unvisited_nodes]
        + 0.252 * distance_matrix.max(axis=1)[unvisited_nodes]
        - 1.77 * distance_matrix[unvisited_nodes, 0]
        + 0.76 * relative_to_row(time_windows[unvisited_nodes, 0])
        + 0.201 * scaled_to_unit(time_windows[unvisited_nodes, 1])
    )
    return unvisited_nodes[scores.argmin()]


def scaled_to_unit(values):
    """From 0 for the least to 1 for the greatest."""
    above_least = values - values.min()
    return above_least / (above_least.max() + 1e-09)


def relative_to_row(values):
    """Magnitudes, as multiples of their row's mean."""
    sizes = np.abs(values)
    return sizes / (sizes.mean(axis=-1, keepdims=True) + 1e-09)
