"""Nearest neighbour: the closest customer that can still be served."""

import numpy as np


def select_next_node(
    current_node: int,
    depot: int,
    unvisited_nodes: np.ndarray,
    rest_capacity: int,
    current_time: float,
    demands: np.ndarray,
    distance_matrix: np.ndarray,
    time_windows: np.ndarray,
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
    scores = distance_matrix[current_node, unvisited_nodes]
    return unvisited_nodes[scores.argmin()]
