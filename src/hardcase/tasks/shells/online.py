"""The online bin-packing shell."""

from collections.abc import Callable, Iterable, Iterator
from typing import Any

import numpy as np

from hardcase.arrays import Ints, as_numbers
from hardcase.errors import invalid

_SHORT = 500  # up to this many bins, searching them all is quicker than joining two arrays
_STRIDE = 64


def pack(
    priority: Callable[[np.int64, Ints], Any], count: int, capacity: int, items: Iterable[np.int64]
) -> Iterator[int]:
    """Yields each item's bin. All `count` bins exist from the start, as in the field's code.

    Only the bins before `frontier` are searched, since the rest are still empty and fit any item.
    """
    room = np.full(count, capacity, dtype=np.int64)
    cells = room.data  # a memoryview changes one number in half the time
    frontier = count if count <= _SHORT else 0
    searched, empty = room[:frontier], room[frontier:]
    size = np.zeros((), np.int64)  # NumPy would make such an array of the item for each comparison
    for item in items:
        size[()] = item
        fitting = (searched >= size).nonzero()[0]
        bins = searched[fitting] if frontier == count else np.concatenate((searched[fitting], empty))
        offered = len(bins)
        scores = priority(item, bins)
        if not (isinstance(scores, np.ndarray) and scores.dtype.kind in "fi"):
            scores = as_numbers(scores)
        if scores.shape != (offered,):
            raise invalid(f"expected one score for each of {offered} bins, got shape {scores.shape}")
        best = scores.argmax()
        try:
            chosen = fitting.item(best)
        except IndexError:
            chosen = frontier + int(best) - len(fitting)
            frontier = min(chosen + _STRIDE, count)
            searched, empty = room[:frontier], room[frontier:]
        cells[chosen] -= int(item)
        yield chosen
