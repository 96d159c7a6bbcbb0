"""The shell of the vehicle-routing colony, whose function has a long and a short form in the field."""

import inspect
from annotationlib import Format
from collections.abc import Callable
from typing import Any

from numpy.typing import NDArray

from hardcase.arrays import Floats
from hardcase.tasks.shells.solver import call


def call_in_either_form(
    function: Callable[..., object],
    arity: int,
    distances: Floats,
    coords: Floats,
    demands: Floats,
    capacity: int,
) -> NDArray[Any]:
    """Uses the form with `arity` arguments if the function takes it, and otherwise the other one."""
    long, short = (distances, coords, demands, capacity), (distances, demands / capacity)
    preferred, other = (long, short) if arity == len(long) else (short, long)
    try:
        inspect.signature(function, annotation_format=Format.FORWARDREF).bind(*preferred)
    except TypeError:
        preferred = other
    return call(function, *preferred)
