"""Nearest neighbour, where the unvisited nodes come as an array."""

import numpy as np


def select_next_node(
    current_node: int, destination_node: int, unvisited_nodes: np.ndarray, distance_matrix: np.ndarray
) -> int:
    """Choose the next node of the tour.

    current_node: the node at which the tour now ends.
    destination_node: the node where the tour began, and to which it must return.
    unvisited_nodes: shape (k,), integers: the nodes still to visit, nearest to the current node first.
    distance_matrix: shape (n, n), for points in the unit square.
    Returns one of the unvisited nodes.
    """
    scores = distance_matrix[current_node, unvisited_nodes]
    return unvisited_nodes[scores.argmin()]
