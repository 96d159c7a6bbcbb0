"""The compiled part of the colony: how ants build their paths, and how they mark them.

Each builder fills one row of `paths`, and one entry of `ends` and `objectives`, for every ant. It
takes the ant's random numbers from its row of `draws`. Nodes and hot indices are unsigned, which spares
the compiled code its test for negative ones.

Functions that call each other stay in this file, because numba's cache does not see edits to others.
"""

import numpy as np
from numpy.typing import NDArray

from hardcase.arrays import Floats, Ints
from hardcase.jit import jit

Nodes = NDArray[np.uint32]


@jit(inline="always")
def pick(weights: Floats, nodes: Nodes, count: int, draw: float, sums: Floats) -> int:
    """The position of one of the first `count` nodes, in proportion to its weight.

    Weights are only ever added, so none is lost to cancellation. Summing them in fours lets the
    processor overlap the additions, and the search then skips four at a time. `sums` is scratch space.
    """
    total, fours = 0.0, count >> 2
    for four in range(fours):
        sums[four] = total
        a, b, c, d = nodes[4 * four], nodes[4 * four + 1], nodes[4 * four + 2], nodes[4 * four + 3]
        total += (weights[a] + weights[b]) + (weights[c] + weights[d])
    sums[fours], sums[fours + 1] = total, np.inf
    for position in range(4 * fours, count):
        total += weights[nodes[position]]

    target, four = draw * total, 0
    while sums[np.uint64(four + 1)] <= target:
        four += 1
    position, running = 4 * four, sums[four]
    for step in range(3):
        running += weights[nodes[np.uint64(min(4 * four + step, count - 1))]]
        position += int(running <= target)
    return min(position, count - 1)


@jit()
def build_tours(
    weights: Floats, draws: Floats, paths: Nodes, ends: Ints, objectives: Floats, distances: Floats
) -> None:
    """From a random node through all the others, and back. The unvisited ones come first in `nodes`."""
    size = len(distances)
    nodes, sums = np.arange(size).astype(np.uint32), np.empty(size + 2)
    for ant in range(len(paths)):
        position, length = int(draws[ant, 0] * size), 0.0
        here = start = paths[ant, 0] = nodes[position]
        for left in range(size - 1, 0, -1):
            nodes[np.uint64(position)], nodes[left] = nodes[left], here
            position = pick(weights[here], nodes, left, draws[ant, left], sums)
            node = paths[ant, size - left] = nodes[np.uint64(position)]
            length += distances[here, node]
            here = node
        paths[ant, size] = start
        ends[ant], objectives[ant] = size + 1, length + distances[here, start]


@jit()
def build_routes(
    weights: Floats,
    draws: Floats,
    paths: Nodes,
    ends: Ints,
    objectives: Floats,
    distances: Floats,
    demands: Ints,
    by_demand: Nodes,
    capacity: int,
) -> None:
    """To any customer that fits or, from a customer, to the depot.

    `nodes` holds the depot and then the unvisited customers, by rising demand, so those that fit come first.
    """
    sums = np.empty(len(demands) + 2)
    for ant in range(len(paths)):
        nodes, left, fitting = by_demand.copy(), len(demands), len(demands)
        here, room, length, end = 0, capacity, 0.0, 1
        while here or left > 1:
            first = int(here == 0)
            position = first + pick(weights[here], nodes[first:], fitting - first, draws[ant, end - 1], sums)
            node = nodes[position]
            if node:
                left, fitting, room = left - 1, fitting - 1, room - demands[node]
                for step in range(left - position):
                    nodes[np.uint64(position + step)] = nodes[np.uint64(position + step + 1)]
                while demands[nodes[fitting - 1]] > room:
                    fitting -= 1
            else:
                fitting, room = left, capacity
            length += distances[here, node]
            here = paths[ant, end] = node
            end += 1
        ends[ant], objectives[ant] = end, length


@jit()
def build_trips(
    weights: Floats,
    draws: Floats,
    paths: Nodes,
    ends: Ints,
    objectives: Floats,
    distances: Floats,
    prizes: Floats,
    max_length: float,
) -> None:
    """From the depot, to any unvisited node that leaves the depot in reach, until there is none.

    For most of a trip every node does. So the ant first draws among all the unvisited nodes, and only
    if that one is too far does it draw again among those in reach, which gives the same distribution.
    """
    size = len(prizes)
    home, offered, sums = distances[:, 0].copy(), np.empty(size, np.uint32), np.empty(size + 2)
    for ant in range(len(paths)):
        nodes = np.arange(1, size).astype(np.uint32)
        here, length, prize, end = np.uint32(0), 0.0, prizes[0], 1
        for left in range(size - 1, 0, -1):
            position = pick(weights[here], nodes, left, draws[ant, end], sums)
            node = nodes[position]
            if length + distances[here, node] + home[node] > max_length:
                count = 0
                for other in nodes[:left]:
                    offered[np.uint64(count)] = other
                    count += length + distances[here, other] + home[other] <= max_length
                if count == 0:
                    break
                node = offered[pick(weights[here], offered, count, draws[ant, size + end], sums)]
                position = 0
                while nodes[np.uint64(position)] != node:
                    position += 1
            nodes[position] = nodes[left - 1]
            length += distances[here, node]
            prize += prizes[node]
            here = paths[ant, end] = node
            end += 1
        ends[ant], objectives[ant] = end, prize


@jit()
def build_loads(
    orders: Ints,
    paths: Nodes,
    ends: Ints,
    objectives: Floats,
    prizes: Floats,
    loads: Floats,
    capacities: Floats,
) -> None:
    """Takes each item that still fits, in the ant's own order."""
    for ant in range(len(paths)):
        carried, prize, end = np.zeros(len(capacities)), 0.0, 0
        for position in range(len(prizes)):
            item, fits = np.uint64(orders[ant, position]), True
            for limit in range(len(capacities)):
                fits &= carried[limit] + loads[item, limit] <= capacities[limit]
            if fits:
                for limit in range(len(capacities)):
                    carried[limit] += loads[item, limit]
                prize += prizes[item]
                paths[ant, end] = item
                end += 1
        ends[ant], objectives[ant] = end, prize


@jit()
def mark_edges(
    weights: Floats, desirability: Floats, paths: Nodes, ends: Ints, amounts: Floats, both_ways: bool
) -> None:
    for ant in range(len(paths)):
        amount = amounts[ant]
        for step in range(ends[ant] - 1):
            a, b = paths[ant, step], paths[ant, step + 1]
            weights[a, b] += amount * desirability[a, b]
            if both_ways:
                weights[b, a] += amount * desirability[b, a]


@jit()
def mark_items(weights: Floats, desirability: Floats, paths: Nodes, ends: Ints, amounts: Floats) -> None:
    for ant in range(len(paths)):
        for step in range(ends[ant]):
            item = paths[ant, step]
            weights[item] += amounts[ant] * desirability[item]


@jit()
def settle(weights: Floats, desirability: Floats, factor: float, floor: float) -> None:
    """Multiplies the pheromone by `factor`, down to `floor`. Both arrays are flat."""
    for at in range(len(weights)):
        weights[at] = max(weights[at] * factor, desirability[at] * floor)
