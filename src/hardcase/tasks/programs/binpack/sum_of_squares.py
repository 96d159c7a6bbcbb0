"""Sum-of-Squares (Csirik et al.): keep the numbers of part-filled bins with each amount of room even."""

import numpy as np

# Bins that the item does not fit are not shown, so the counts are kept from call to call.
state: dict[str, np.ndarray] = {}


def priority(item: int, bins: np.ndarray) -> np.ndarray:
    if not state:
        state["counts"] = np.zeros(bins.max() + 1, dtype=int)
    counts = state["counts"]
    capacity = len(counts) - 1
    # For each amount of room, by how much the sum of the squared counts falls if such a bin takes the item.
    falls = np.zeros(capacity + 1)
    falls[1:capacity] = 2 * counts[1:capacity] - 1
    falls[item + 1 :] -= 2 * counts[1 : capacity + 1 - item] + 1
    # Ties go to the fuller bin.
    scores = (falls - np.arange(capacity + 1) / (capacity + 1))[bins]
    room = bins[scores.argmax()]
    counts[room] -= 1
    counts[room - item] += 1
    return scores
