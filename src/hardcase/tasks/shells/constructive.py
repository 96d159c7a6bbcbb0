"""Shells that build a solution step by step, asking the program for each choice.

A program gets arrays of its own at every step. The exception is a read-only distance matrix, which is lent
without a copy; the sandbox runs a program that tries to write to it again, with a writeable one.
"""

import operator
from collections.abc import Callable
from typing import Any

import numpy as np

from hardcase.arrays import Floats, Ints, as_numbers
from hardcase.errors import ProgramFault, infeasible, invalid

Select = Callable[..., Any]

TIME_MARGIN = 1e-4  # the field offers a customer only with this much time to spare


def build_tour(select: Select, matrix: Floats, start: int, nearest_first: bool) -> Ints:
    """Offers the unvisited nodes as a set, or as an array, in which case the last node is not asked for."""
    fresh_matrix = _lender(matrix)
    unvisited = set(range(len(matrix)))
    unvisited.remove(start)
    waiting = np.arange(len(matrix)) != start
    tour = [here := start]
    while len(unvisited) > nearest_first:
        if nearest_first:
            waiting[here] = False
            nodes = waiting.nonzero()[0]
            offered: object = nodes[matrix[here][nodes].argsort(kind="stable")]
        else:
            offered = unvisited.copy()
        here = _whole(select(here, start, offered, fresh_matrix()))
        if here not in unvisited:
            raise _refused("node", here, len(matrix), "is already in the tour")
        unvisited.remove(here)
        tour.append(here)
    return np.array([*tour, *unvisited])


def fill_knapsack(select: Select, capacity: float, weights: Floats, values: Floats) -> Ints:
    """Offers every item that is not packed, until none of them fits."""
    weights, values = weights.copy(), values.copy()
    items, packed = list(range(len(weights))), []
    lightest = weights.min()
    while capacity >= lightest:
        choice = _whole(select(capacity, weights.copy(), values.copy()))
        if not 0 <= choice < len(items) or (weight := weights.item(choice)) > capacity:
            raise _refused(
                "item", choice, len(items), f"is heavier than the remaining capacity, {capacity:g}"
            )
        capacity -= weight
        packed.append(items.pop(choice))
        weights[choice:-1], values[choice:-1] = weights[choice + 1 :], values[choice + 1 :]
        weights, values = weights[:-1], values[:-1]
        if weight == lightest:
            lightest = weights.min(initial=np.inf)
    return np.array(packed, dtype=np.int64)


def build_routes(select: Select, matrix: Floats, demands: Ints, capacity: int) -> Ints:
    fresh_matrix = _lender(matrix)

    def ask(here: int, offered: Ints, room: int) -> object:
        return select(here, 0, offered, room, demands.copy(), fresh_matrix())

    return _walk(ask, demands, capacity, lambda _: True)


def build_timed_routes(
    select: Select, matrix: Floats, demands: Ints, capacity: int, service_times: Floats, windows: Floats
) -> Ints:
    """Offers only the customers that can be served in their window, with time left to get home."""
    fresh_matrix = _lender(matrix)
    opens, closes = windows.T
    deadlines = np.minimum(closes, closes[0] - service_times - matrix[:, 0]) - TIME_MARGIN
    deadlines[opens >= deadlines] = -np.inf
    at, time = 0, opens.item(0)

    def move_to(node: int) -> Any:
        nonlocal at, time
        time = max(time + matrix.item(at, node), opens.item(node)) if node else opens.item(0)
        at, time = node, time + service_times.item(node)
        return matrix[node] + time < deadlines if node else True

    def ask(here: int, offered: Ints, room: int) -> object:
        return select(here, 0, offered, room, time, demands.copy(), fresh_matrix(), windows.copy())

    return _walk(ask, demands, capacity, move_to)


def _walk(
    ask: Callable[[int, Ints, int], object], demands: Ints, capacity: int, move_to: Callable[[int], Any]
) -> Ints:
    """One vehicle after another. `move_to` hears of each move, and says who is within reach after it."""
    needs = demands.copy()
    needs[0] = served = capacity + 1  # never fits
    walk, here, room, left = [], 0, capacity, len(demands) - 1
    while left:
        allowed = needs <= room
        if (reachable := move_to(here)) is not True:
            allowed &= reachable
        offered = allowed.nonzero()[0]
        node = _whole(ask(here, offered, room)) if len(offered) else 0
        if node:
            if not (0 < node < len(needs) and allowed[node]):
                raise _refused("node", node, len(needs), "is not among the offered customers")
            room -= needs.item(node)
            needs[node] = served
            left -= 1
        elif here:
            room = capacity
        else:
            raise infeasible("the depot was chosen while the vehicle was at the depot")
        walk.append(here := node)
    return np.array(walk)


def _lender(matrix: Floats) -> Callable[[], Floats]:
    return matrix.copy if matrix.flags.writeable else matrix.view


def _whole(choice: Any) -> int:
    try:
        return operator.index(choice)
    except TypeError:
        number = as_numbers(choice)
    if number.ndim:
        raise invalid(f"expected one index, got shape {number.shape}")
    if not float(number).is_integer():
        raise invalid(f"expected a whole number, got {number}")
    return int(number)


def _refused(noun: str, index: int, stop: int, reason: str) -> ProgramFault:
    if 0 <= index < stop:
        return infeasible(f"{noun} {index} {reason}")
    return invalid(f"{noun} {index} is not from 0 to {stop - 1}")
