"""Plain loops, as models write them: near nodes first, and those far from the end of the tour."""


def select_next_node(current_node, destination_node, unvisited_nodes, distance_matrix):
    best, least = None, float("inf")
    for node in unvisited_nodes:
        score = distance_matrix[current_node][node] - 0.3 * distance_matrix[node][destination_node]
        if score < least:
            best, least = node, score
    return best
