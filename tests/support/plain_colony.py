"""The ant colonies, written for reading: one ant and one choice at a time, with a plain pheromone array.

A walk takes `choose(options, pheromone, desirability)`, which gives one of the options. It returns the
objective, the entries of the pheromone to mark, and the amount.
"""

from itertools import pairwise, permutations

import numpy as np


def _any(options, choose):
    return choose(options, np.ones(len(options)), np.ones(len(options)))


def _length(sites, path):
    return sum(sites.distances[a, b] for a, b in pairwise(path))


def tour(cities, tau, eta, choose, ants):
    left = list(range(cities.size))
    path = [_any(left, choose)]
    left.remove(path[0])
    while left:
        path.append(choose(left, tau[path[-1], left], eta[path[-1], left]))
        left.remove(path[-1])
    closed = [*path, path[0]]
    length = _length(cities.sites, closed)
    return length, [*pairwise(closed), *pairwise(closed[::-1])], cities.sites.unit / length


def routes(deliveries, tau, eta, choose, ants):
    left, path, room = list(range(1, deliveries.size + 1)), [0], deliveries.capacity
    while left or path[-1] != 0:
        options = [node for node in left if deliveries.demands[node] <= room] + ([0] if path[-1] else [])
        node = choose(options, tau[path[-1], options], eta[path[-1], options])
        path.append(node)
        room = room - deliveries.demands[node] if node else deliveries.capacity
        left = [other for other in left if other != node]
    length = _length(deliveries.sites, path)
    return length, list(pairwise(path)), deliveries.sites.unit / length


def trip(instance, tau, eta, choose, ants):
    d, left, path, length = instance.sites.distances, list(range(1, instance.size)), [0], 0.0
    while options := [
        node for node in left if length + d[path[-1], node] + d[node, 0] <= instance.max_length
    ]:
        node = choose(options, tau[path[-1], options], eta[path[-1], options])
        length += d[path[-1], node]
        path.append(node)
        left.remove(node)
    prize = instance.prizes[path].sum()
    return prize, list(pairwise(path)), prize / instance.prizes.sum()


def load(cargo, tau, eta, choose, ants):
    left, taken, carried = np.arange(cargo.size), [], np.zeros(len(cargo.capacities))
    while len(left := left[(carried + cargo.weights[left] <= cargo.capacities).all(axis=1)]):
        taken.append(choose(list(left), tau[left], eta[left]))
        carried += cargo.weights[taken[-1]]
        left = left[left != taken[-1]]
    prize = cargo.prizes[taken].sum()
    return prize, taken, prize / cargo.prizes.sum()


def packing(instance, tau, eta, choose, ants):
    sizes, left, bins = instance.items, np.ones(instance.size, bool), []
    while left.any():
        held = [_any(np.flatnonzero(left), choose)]
        left[held] = False
        while len(options := np.flatnonzero(left & (sizes <= instance.capacity - sizes[held].sum()))):
            pull = 1e-5 + (tau[held] * eta[held]).mean(axis=0)[options]
            held.append(choose(options, np.ones(len(options)), pull))
            left[held] = False
        bins.append(held)
    fullness = np.mean([(sizes[held].sum() / instance.capacity) ** 2 for held in bins])
    return len(bins), [pair for held in bins for pair in permutations(held, 2)], fullness / ants


# By the problem's name: the walk, the decay, the pheromone's floor, and the better of two objectives.
RULES = {
    "tsp": (tour, 0.9, 1e-170, min),
    "cvrp": (routes, 0.9, 1e-10, min),
    "op": (trip, 0.9, 1e-170, max),
    "mkp": (load, 0.9, 1e-170, max),
    "binpack": (packing, 0.95, 1e-170, min),
}


def probabilities(tau, eta):
    """Infinity beats every number, and the pheromone decides between two infinities."""
    weights = tau * np.isinf(eta) if np.isinf(eta).any() else tau * (eta / eta.max())
    return weights / weights.sum()


def iterate(problem, instance, tau, eta, choosers):
    """One ant for each chooser. Gives their objectives and the new pheromone."""
    walk, decay, floor, _ = RULES[problem]
    walks = [walk(instance, tau, eta, choose, len(choosers)) for choose in choosers]
    tau = decay * tau
    for _, entries, amount in walks:
        for entry in entries:
            tau[entry] += amount
    return [objective for objective, _, _ in walks], np.maximum(tau, floor)


def run(problem, instance, eta, ants, iterations, seed):
    """The best objective so far after each iteration. `eta` is what the task's `desirability` gives."""
    rng, better = np.random.default_rng(seed), RULES[problem][-1]

    def choose(options, tau, eta):
        return options[probabilities(tau, eta).cumsum()[:-1].searchsorted(rng.random(), side="right")]

    tau, trace = np.ones_like(eta), []
    for _ in range(iterations):
        objectives, tau = iterate(problem, instance, tau, eta, [choose] * ants)
        trace.append(better(objectives + trace[-1:]))
    return np.array(trace)
