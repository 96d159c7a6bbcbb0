"""Knapsacks: Pisinger's and the plain 0-1 layouts, and OR-Library's multidimensional one."""

import numpy as np

from hardcase.arrays import Floats
from hardcase.formats.text import Line, count_of, found, numbers, require_count, split_cells, table
from hardcase.problems.knapsack import Knapsack
from hardcase.problems.mkp import Cargo
from hardcase.problems.problem import Named, require


def read_knapsack(lines: list[Line]) -> list[Named[Knapsack]]:
    if lines[0].is_numeric:
        return [found(_plain(lines))]
    blocks: list[list[Line]] = [[]]
    for line in split_cells(lines):
        if line.text.strip("-"):
            blocks[-1].append(line)
        else:
            blocks.append([])
    return [_pisinger(block) for block in blocks if block]


def read_mkp(lines: list[Line]) -> list[Named[Cargo]]:
    """A count; then for each instance `n m optimum`, profits, `m` rows of weights and capacities."""
    if len(lines[0].words) == 2:
        raise lines[0].unexpected("the number of instances, or `n m optimum`")
    stream = numbers(lines)
    count, at = (1, 0) if len(lines[0].words) == 3 else (count_of(stream[0], "instances"), 1)
    instances: list[Named[Cargo]] = []
    while at < len(stream) and len(instances) < count:
        noun = f"numbers for instance {len(instances) + 1}"
        require_count(len(stream[at : at + 3]), 3, noun)
        items, dimensions = count_of(stream[at], "items"), count_of(stream[at + 1], "constraints")
        length = items + dimensions * items + dimensions
        body = stream[at + 3 : at + 3 + length]
        require_count(len(body), length, noun)
        prizes, weights, capacities = np.split(body, [items, length - dimensions])
        cargo = Cargo(prizes, weights.reshape(dimensions, items).T.copy(), capacities)
        instances.append(found(cargo, best_known=stream[at + 2]))
        at += 3 + length
    require_count(len(instances), count, "instances")
    require(at == len(stream), f"there are numbers left over after instance {count}")
    return instances


def _pisinger(block: list[Line]) -> Named[Knapsack]:
    """A name; lines for `n`, `c`, `z` and `time`; then rows of `item,profit,weight,chosen`."""
    name, *body = block
    header = {}
    while body and not body[0].is_numeric:
        line = body.pop(0)
        key, *value = line.words
        if key not in ("n", "c", "z", "time") or key in header:
            raise line.unexpected("one each of `n`, `c`, `z` and `time`, or an item")
        (header[key],) = Line(line.number, " ".join(value)).numbers(1, f"a number for `{key}`")
    if not {"n", "c"} <= header.keys():
        raise name.unexpected("the number of items, or a name with lines for `n` and `c` after it")
    require_count(len(body), count_of(header["n"], "items"), f"items after line {name.number}")
    return found(_knapsack(table(body, 4)[:, 1:3], header["c"]), name.text, header.get("z", 0))


def _plain(lines: list[Line]) -> Knapsack:
    """`n`, capacity and rows of `profit weight`; or `n`, rows of `item profit weight` and capacity."""
    count = count_of(numbers(lines[:1])[0], "items")
    if len(lines[0].words) == 1 and len(lines) > 1 and len(lines[1].words) == 3:
        (capacity,) = lines[-1].numbers(1, "the capacity on the last line")
        require_count(len(lines) - 2, count, "items")
        return _knapsack(table(lines[1:-1], 3)[:, 1:], capacity)
    header_lines = 1 if len(lines[0].words) > 1 else 2
    header, body = numbers(lines[:header_lines]), lines[header_lines:]
    require(len(header) == 2, "it must start with the number of items and the capacity")
    if len(body) == count + 1 and len(body[-1].words) == count and set(body[-1].words) <= {"0", "1"}:
        body.pop()  # an optimal choice
    require_count(len(body), count, "items")
    return _knapsack(table(body, 2), header[1])


def _knapsack(items: Floats, capacity: float) -> Knapsack:
    values, weights = items.T.copy()
    return Knapsack(weights, values, float(capacity))
