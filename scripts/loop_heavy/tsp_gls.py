"""Plain loops, as models write them: an edge is bad if it is long for its two ends."""

import numpy as np


def heuristics(distance_matrix):
    n = len(distance_matrix)
    typical = [np.mean(distance_matrix[i]) for i in range(n)]
    badness = np.zeros((n, n))
    for i in range(n):
        for j in range(n):
            badness[i, j] = distance_matrix[i, j] / (typical[i] + typical[j])
    return badness
