# Frozen by Hardcase: task cvrp, method hardcase, seed 1, candidate 195, simplified.
# Backbone: mutator (no language model).
# Idea: Change the outermost operation of a score.

import numpy as np


def solve(
    distance_matrix: np.ndarray, demands: np.ndarray, capacity: int, coords: np.ndarray, seed: int
) -> list[list[int]]:
    """Build the routes.

    distance_matrix: shape (n, n). Node 0 is the depot, and nodes 1 to n - 1 are the customers.
    demands: shape (n,), integers. The depot's is 0.
    capacity: the most that one vehicle carries.
    coords: shape (n, 2), in the unit square.
    seed: for any random choices.
    Returns a list of routes, each a list of customers in visiting order, without the depot.
    """
    rng = np.random.default_rng(seed)
    attempts = []
    for spread in np.linspace(0, 1, 5):
        attempts.append(scored_attempt(distance_matrix, demands, capacity, coords, seed, spread, rng))
    return min(attempts, key=lambda attempt: attempt[0])[1]


def scored_attempt(distance_matrix, demands, capacity, coords, seed, spread, rng):
    """A cost and a solution. The larger the spread, the more the choices are perturbed."""
    cost = 0.0
    n = len(demands)
    first, second = np.triu_indices(n, 1)
    from_depot = distance_matrix[0, first] + distance_matrix[0, second]
    savings = from_depot - distance_matrix[first, second]
    key = -savings
    term = np.std(np.diff(key, prepend=0))
    term_2 = term * (spread * (0.0195 * rng.standard_normal(np.shape(key))))
    order = np.argsort(scaled_to_unit(key) - term_2, kind='stable')
    routes = {customer: [customer] for customer in range(1, n)}
    route_ending_at = {customer: customer for customer in routes}
    loads = demands.tolist()
    for step, (i, j) in enumerate(zip(first[order].tolist(), second[order].tolist(), strict=True)):
        if i not in route_ending_at or j not in route_ending_at:
            continue
        a, b = (route_ending_at[i], route_ending_at[j])
        if a != b and loads[a] + loads[b] <= capacity:
            cost += key[order[step]]
            head = routes[a] if routes[a][-1] == i else routes[a][::-1]
            tail = routes[b] if routes[b][0] == j else routes[b][::-1]
            del routes[b], route_ending_at[i], route_ending_at[j]
            routes[a] = head + tail
            loads[a] += loads[b]
            route_ending_at[head[0]] = route_ending_at[tail[-1]] = a
    return (cost, list(routes.values()))


def scaled_to_unit(values):
    """From 0 for the least to 1 for the greatest."""
    above_least = values - values.min()
    return above_least / (above_least.max() + 1e-09)
