"""The compiled ants for bin packing, whose matrix is too large to read a row of at each step.

Items rise in size, and fall into blocks. `block_weights` sums each row of the weights by block, packed
items included, and so bounds what a block has to offer. An ant draws a block by these bounds and only
then reads it. If the draw fell on weight that is not on offer, it lowers the bound to the truth and
draws again. This is rejection sampling, so the distribution is exact.
"""

import numpy as np

from hardcase.arrays import Floats, Ints
from hardcase.jit import jit
from hardcase.tasks.colony.ants import Nodes

BLOCK = 64


@jit()
def build_packings(
    weights: Floats,
    block_weights: Floats,
    bonus: float,
    rng: np.random.Generator,
    openers: Ints,
    paths: Nodes,
    ends: Ints,
    objectives: Floats,
    fills: Floats,
    sizes: Ints,
    capacity: int,
) -> None:
    """Fills one bin at a time, opening each with the next unpacked item in the ant's row of `openers`.

    An item's pull is the sum, over the items in the bin, of its weight and `bonus`. In a path,
    `len(sizes)` closes a bin. `fills` gets the mean over the bins of the squared share that is full.
    """
    size, blocks = block_weights.shape
    pulls, bounds = np.zeros(size), np.zeros(blocks)
    read = np.zeros(blocks, np.int64)  # how far along the path each block's pulls are up to date
    for ant in range(len(paths)):
        unpacked, smallest = np.ones(size + 1), 0
        bins, fill, end = 0, 0.0, 0
        for item in openers[ant]:
            if not unpacked[item]:
                continue
            room, opened = capacity, end
            bounds[:], read[:] = 0, opened
            while True:
                paths[ant, end], unpacked[item] = item, 0
                room, end = room - sizes[item], end + 1
                while not unpacked[smallest]:
                    smallest += 1
                if smallest == size or sizes[smallest] > room:
                    break
                fitting = _fitting(sizes, room)
                low, high = smallest // BLOCK, (fitting - 1) // BLOCK + 1
                for block in _span(low, high):
                    bounds[block] += block_weights[item, block] + BLOCK * bonus
                while True:
                    chosen, target = _locate(bounds, low, high, rng.random() * _total(bounds, low, high))
                    first, stop = chosen * BLOCK, min(chosen * BLOCK + BLOCK, fitting)
                    for step in range(read[chosen], end):
                        row, kept = paths[ant, step], 1.0 if step > opened else 0.0
                        for other in _span(first, stop):
                            pulls[other] = (kept * pulls[other] + weights[row, other] + bonus) * unpacked[
                                other
                            ]
                    bounds[chosen], read[chosen] = _total(pulls, first, stop), end
                    if target < bounds[chosen]:
                        break
                item = _locate(pulls, first, stop, target)[0]
            paths[ant, end] = size
            bins, fill, end = bins + 1, fill + (1 - room / capacity) ** 2, end + 1
        ends[ant], objectives[ant], fills[ant] = end, bins, fill / bins


@jit()
def mark_pairs(
    weights: Floats, desirability: Floats, paths: Nodes, ends: Ints, amounts: Floats, block_weights: Floats
) -> None:
    """Every ordered pair of items that share a bin."""
    for ant in range(len(paths)):
        opened = 0
        for step in range(ends[ant]):
            item = paths[ant, step]
            if item == len(weights):
                opened = step + 1
            for earlier in range(opened, step):
                for a, b in ((item, paths[ant, earlier]), (paths[ant, earlier], item)):
                    added = amounts[ant] * desirability[a, b]
                    weights[a, b] += added
                    block_weights[a, b // BLOCK] += added


@jit(inline="always")
def _span(first: int, stop: int) -> range:
    """Unsigned, because the test for a negative index keeps a loop from being vectorised."""
    return range(np.uint64(first), np.uint64(stop))


@jit(fastmath={"reassoc"})
def _total(weights: Floats, first: int, stop: int) -> float:
    total = 0.0
    for at in _span(first, stop):
        total += weights[at]
    return total


@jit(inline="always")
def _locate(weights: Floats, first: int, stop: int, target: float) -> tuple[int, float]:
    """The entry in which the running sum passes `target`, and how far into it. Its weight is never 0."""
    while first + 4 < stop:
        four = (weights[first] + weights[first + 1]) + (weights[first + 2] + weights[first + 3])
        if target < four:
            break
        first, target = first + 4, target - four
    for at in range(first, stop):
        if target < weights[at]:
            return at, target
        target -= weights[at]
    while weights[stop - 1] == 0:  # rounding has carried the target past the end
        stop -= 1
    return stop - 1, 0.0


@jit(inline="always")
def _fitting(sizes: Ints, room: int) -> int:
    """How many items fit, given that one does. Unlike `np.searchsorted`, it has no branch to mispredict."""
    count, span = 1, len(sizes)
    while span > 1:
        half = span >> 1
        count += half * (sizes[np.uint64(count + half - 1)] <= room)
        span -= half
    return count
