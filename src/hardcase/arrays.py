"""Array types, and the check that turns a program's answer into an array."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from hardcase.errors import invalid

Floats = NDArray[np.float64]
Ints = NDArray[np.int64]


def as_numbers(value: object) -> NDArray[Any]:
    """`value` as an array of real numbers, of whatever shape it has."""
    try:
        array = np.asarray(value)
    except ValueError:
        raise invalid("expected an array of numbers, got rows of unequal length") from None
    if array.dtype.kind not in "biuf":
        found = f"an array of {array.dtype}" if array.ndim else type(value).__name__
        raise invalid(f"expected real numbers, got {found}")
    return array
