"""The online bin-packing shell."""

import operator
from collections.abc import Callable, Iterable, Iterator
from typing import Any

import numpy as np

from hardcase.arrays import Ints, as_numbers
from hardcase.errors import invalid

_SHORT = 500  # up to this many bins, searching them all is quicker than keeping the empty ones apart


def pack(
    priority: Callable[[np.int64, Ints], Any], count: int, capacity: int, items: Iterable[np.int64]
) -> Iterator[int]:
    """Yields each item's bin. All `count` bins exist from the start, as in the field's code.

    Only the bins before `frontier` are searched, since the rest are still empty and fit any item.
    """
    short = count <= _SHORT
    empty = np.full(count, capacity, dtype=np.int64)
    room = empty if short else empty.astype(np.min_scalar_type(capacity))
    frontier = count if short else 0
    searched = room[:frontier]
    cells = room.data  # a memoryview changes one number in half the time
    size = np.zeros((), room.dtype)  # NumPy would make such an array of the item for each comparison
    for item in items:
        size[()] = amount = operator.index(item)
        fitting = (searched >= size).nonzero()[0]
        offered = found = len(fitting)
        if short:
            bins = room[fitting]
        else:
            offered += count - frontier
            bins = empty[:offered].copy()
            if found:
                bins[:found] = room[fitting]
        scores = priority(item, bins)
        if not (isinstance(scores, np.ndarray) and scores.dtype.kind in "fi"):
            scores = as_numbers(scores)
        if scores.shape != (offered,):
            raise invalid(f"expected one score for each of {offered} bins, got shape {scores.shape}")
        best = operator.index(scores.argmax())
        if best < found:
            chosen = fitting.item(best)
        else:
            chosen = frontier + best - found
            frontier = chosen + 1
            searched = room[:frontier]
        cells[chosen] -= amount
        yield chosen
