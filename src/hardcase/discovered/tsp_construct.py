# Frozen by Hardcase: task tsp_construct, method hardcase, seed 0, candidate 198, tuned.
# Backbone: mutator (no language model).
# Idea: Play the two best options by a score out to the end, and take the cheaper.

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
    shortlist = nodes[step_scores(current_node, distance_matrix, nodes).argsort(kind='stable')[:2]]
    costs = [play_out(choice, current_node, distance_matrix, nodes, destination_node) for choice in shortlist]
    return shortlist[np.argmin(costs)]


def step_scores(current_node, distance_matrix, nodes):
    """The lowest is the most promising."""
    return distance_matrix[current_node, nodes] - 0.441 * distance_matrix[0, nodes]


def play_out(choice, current_node, distance_matrix, nodes, destination_node):
    """What it costs to make this choice, and from there on the most promising one."""
    cost = distance_matrix[current_node, choice]
    while len(nodes) > 1:
        current_node = choice
        nodes = nodes[nodes != choice]
        choice = nodes[step_scores(current_node, distance_matrix, nodes).argmin()]
        cost += distance_matrix[current_node, choice]
    return cost + distance_matrix[choice, destination_node]
