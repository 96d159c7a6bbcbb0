"""The constructive, online and local-search shells, written plainly and with no care for speed.

Each takes the same arguments as the shell of the same name, and gives the same answer.
"""

import numpy as np

from hardcase.tasks import local_search


def pack(priority, count, capacity, items):
    room = np.full(count, capacity)
    for item in items:
        fitting = np.flatnonzero(room >= item)
        chosen = fitting[np.argmax(priority(item, room[fitting]))]
        room[chosen] -= item
        yield chosen


def build_tour(select, matrix, start, nearest_first):
    tour, unvisited = [start], set(range(len(matrix)))
    unvisited.remove(start)
    while unvisited:
        if not nearest_first:
            node = select(tour[-1], start, unvisited.copy(), matrix.copy())
        elif len(unvisited) > 1:
            offered = sorted(unvisited, key=lambda node: (matrix[tour[-1], node], node))
            node = select(tour[-1], start, np.array(offered), matrix.copy())
        else:
            (node,) = unvisited
        unvisited.remove(node)
        tour.append(int(node))
    return np.array(tour)


def fill_knapsack(select, capacity, weights, values):
    items, packed = list(range(len(weights))), []
    while any(weights[item] <= capacity for item in items):
        packed.append(items.pop(select(capacity, weights[items], values[items])))
        capacity -= weights[packed[-1]]
    return np.array(packed)


def build_routes(select, matrix, demands, capacity):
    walk, here, room, unvisited = [], 0, capacity, list(range(1, len(demands)))
    while unvisited:
        offered = [node for node in unvisited if demands[node] <= room]
        here = select(here, 0, np.array(offered), room, demands.copy(), matrix.copy()) if offered else 0
        walk.append(here)
        if here:
            unvisited.remove(here)
        room = room - demands[here] if here else capacity
    return np.array(walk)


def build_timed_routes(select, matrix, demands, capacity, service_times, windows):
    walk, here, room, time, unvisited = [], 0, capacity, windows[0, 0], list(range(1, len(demands)))

    def start(node):
        return max(time + matrix[here, node], windows[node, 0])

    def in_time(node):
        home = start(node) + service_times[node] + matrix[node, 0]
        return start(node) < windows[node, 1] - 1e-4 and home < windows[0, 1] - 1e-4

    while unvisited:
        offered = [node for node in unvisited if demands[node] <= room and (here == 0 or in_time(node))]
        copies = demands.copy(), matrix.copy(), windows.copy()
        node = select(here, 0, np.array(offered), room, time, *copies) if offered else 0
        if node:
            unvisited.remove(node)
            room, time = room - demands[node], start(node) + service_times[node]
        else:
            room, time = capacity, windows[0, 0]
        walk.append(here := node)
    return np.array(walk)


def guided_search(distances, guide, moves, iterations):
    size = len(distances)
    lengths, guide = distances.tolist(), guide.tolist()
    near = [sorted(set(range(size)) - {a}, key=lambda b, a=a: (lengths[a][b], b)) for a in range(size)]
    tour = [0]
    while len(tour) < size:
        tour.append(next(node for node in near[tour[-1]] if node not in tour))
    ring = _Ring(tour, lengths, local_search.LEAST_GAIN * sum(lengths[a][b] for a, b in _edges(tour)) / size)
    costs, penalties = distances.tolist(), np.zeros((size, size), int).tolist()

    def descend():
        while ring.pending:
            node = ring.pending.pop()
            ring.improve(lengths, node, near[node])
        return sum(lengths[a][b] for a, b in sorted(_edges(ring.tour)))

    def perturb():
        made = 0
        for _ in range(local_search.PENALTIES_PER_MOVE * moves):
            _, a, b = max((guide[a][b] / (1 + penalties[a][b]), a, b) for a, b in _edges(ring.tour))
            penalties[a][b] = penalties[b][a] = penalties[a][b] + 1
            costs[a][b] = costs[b][a] = lengths[a][b] + k * penalties[a][b]
            ring.touch(a, b)
            for end in (a, b):
                made += ring.improve(costs, end, near[end][: local_search.PERTURBED_NEIGHBOURS])
            if made >= moves:
                return

    trace, best = [descend()], ring.from_node(0)
    k = local_search.PENALTY_WEIGHT * trace[0] / size
    for _ in range(iterations):
        perturb()
        if (length := descend()) < trace[-1] - ring.least_gain:
            best = ring.from_node(0)
        else:
            length = trace[-1]
        trace.append(length)
    return np.array(best), np.array(trace)


def _edges(tour):
    return zip(tour[-1:] + tour[:-1], tour, strict=True)


class _Ring:
    def __init__(self, tour, lengths, least_gain):
        self.tour, self.lengths, self.least_gain, self.pending = tour, lengths, least_gain, []
        self.touch(tour[-1], *tour)

    def touch(self, *nodes):
        for node in nodes:
            if node not in self.pending:
                self.pending.append(node)

    def from_node(self, node):
        position = self.tour.index(node)
        return self.tour[position:] + self.tour[:position]

    def beside(self, node, step):
        return self.tour[(self.tour.index(node) + step) % len(self.tour)]

    def freed(self, costs, node):
        before, after = self.beside(node, -1), self.beside(node, 1)
        return costs[node][after] + costs[node][before] - costs[before][after]

    def improve(self, costs, a, candidates):
        radius = max(costs[a][self.beside(a, 1)], costs[a][self.beside(a, -1)], self.freed(costs, a))
        best, move = self.least_gain, None
        for c in candidates:
            if self.lengths[a][c] >= radius:
                break
            for step in (1, -1):
                b, d = self.beside(a, step), self.beside(c, step)
                at_a, at_c = (a, b)[::step], (c, d)[::step]
                from_a, from_c = costs[a][b] - costs[a][c], costs[c][d] - costs[a][c]
                options = [(from_a + (costs[c][d] - costs[b][d]), self.two_opt, *at_a, *at_c)]
                if d != a:
                    options.append((from_c + (self.freed(costs, a) - costs[a][d]), self.relocate, a, *at_c))
                if b != c:
                    options.append((from_a + (self.freed(costs, c) - costs[b][c]), self.relocate, c, *at_a))
                for gain, *option in options:
                    if gain > best:
                        best, move = gain, option
        if move:
            move[0](*move[1:])
        return move is not None

    def two_opt(self, u, v, x, y):
        if 2 * self.from_node(v).index(y) > len(self.tour):
            u, v, x, y = x, y, u, v
        tour = self.from_node(v)
        self.tour = tour[: tour.index(y)][::-1] + tour[tour.index(y) :]
        self.touch(u, x, v, y)

    def relocate(self, a, x, y):
        self.touch(self.beside(a, -1), self.beside(a, 1), x, a, y)
        self.tour.remove(a)
        self.tour.insert(self.tour.index(y), a)
