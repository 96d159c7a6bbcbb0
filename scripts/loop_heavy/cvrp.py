"""Plain loops, as models write them: the nearest customer that fits, and then 2-opt in each route."""


def solve(distance_matrix, demands, capacity, coords, seed):
    left, routes = set(range(1, len(demands))), []
    while left:
        route, room = [0], capacity
        while fitting := [customer for customer in left if demands[customer] <= room]:
            route.append(min(fitting, key=lambda customer: distance_matrix[route[-1]][customer]))
            room -= demands[route[-1]]
            left.remove(route[-1])
        routes.append(two_opt([*route, 0], distance_matrix)[1:-1])
    return routes


def two_opt(route, d):
    improved = True
    while improved:
        improved = False
        for i in range(1, len(route) - 2):
            for j in range(i + 1, len(route) - 1):
                a, b, c, e = route[i - 1], route[i], route[j], route[j + 1]
                if d[a][c] + d[b][e] < d[a][b] + d[c][e] - 1e-9:
                    route[i : j + 1] = reversed(route[i : j + 1])
                    improved = True
    return route
