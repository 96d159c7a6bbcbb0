"""The online bin-packing shell."""

from collections.abc import Callable, Iterable, Iterator

import numpy as np

from hardcase.arrays import Ints, as_numbers
from hardcase.errors import invalid


def pack(
    priority: Callable[[np.int64, Ints], object], count: int, capacity: int, items: Iterable[np.int64]
) -> Iterator[int]:
    """Yields each item's bin. All `count` bins exist from the start, as in the field's code."""
    room = np.full(count, capacity, dtype=np.int64)
    for item in items:
        fitting = (room >= item).nonzero()[0]
        scores = as_numbers(priority(item, room[fitting]))
        if scores.shape != fitting.shape:
            raise invalid(f"expected one score for each of {len(fitting)} bins, got shape {scores.shape}")
        chosen = fitting[scores.argmax()]
        room[chosen] -= item
        yield chosen
