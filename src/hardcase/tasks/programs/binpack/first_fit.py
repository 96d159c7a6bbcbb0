"""First fit: the first bin with room."""

import numpy as np


def priority(item: int, bins: np.ndarray) -> np.ndarray:
    return np.zeros(len(bins))
