"""Cheapest insertion: always add the customer that lengthens the routes least, a new route included."""

import numpy as np


def solve(
    distance_matrix: np.ndarray, demands: np.ndarray, capacity: int, coords: np.ndarray, seed: int
) -> list[list[int]]:
    n = len(demands)
    routes: list[list[int]] = [[]]  # the last one is always empty
    cost = np.full((n, n), np.inf)  # by route and customer
    place = np.zeros((n, n), dtype=int)
    waiting = np.arange(n) > 0

    def price(route: int) -> None:
        stops = np.array([0, *routes[route], 0])
        before, after = stops[:-1], stops[1:]
        detours = distance_matrix[before] + distance_matrix.T[after] - distance_matrix[before, after, None]
        fits = waiting & (demands + demands[stops].sum() <= capacity)
        cost[route] = np.where(fits, detours.min(axis=0), np.inf)
        place[route] = detours.argmin(axis=0)

    price(0)
    while waiting.any():
        route, customer = divmod(int(cost[: len(routes)].argmin()), n)
        routes[route].insert(place[route, customer], customer)
        waiting[customer] = False
        cost[:, customer] = np.inf
        price(route)
        if routes[-1]:
            routes.append([])
            price(len(routes) - 1)
    return routes[:-1]
