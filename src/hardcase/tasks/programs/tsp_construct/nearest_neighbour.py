"""Nearest neighbour: the closest unvisited node."""

import numpy as np


def select_next_node(
    current_node: int, destination_node: int, unvisited_nodes: set[int], distance_matrix: np.ndarray
) -> int:
    """Choose the next node of the tour.

    current_node: the node at which the tour now ends.
    destination_node: the node where the tour began, and to which it must return.
    unvisited_nodes: a set of the nodes still to visit.
    distance_matrix: shape (n, n), for points in the unit square.
    Returns one of the unvisited nodes.
    """
    nodes = np.array(sorted(unvisited_nodes))
    scores = distance_matrix[current_node, nodes]
    return nodes[scores.argmin()]
