"""Shells that call the program once."""

from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import NDArray

from hardcase.arrays import as_numbers
from hardcase.errors import invalid


def call(function: Callable[..., object], *arguments: object) -> NDArray[Any]:
    return as_numbers(function(*arguments))


def call_for_routes(function: Callable[..., object], *arguments: object) -> NDArray[Any]:
    """Joins the routes into one walk, with the depot between them."""
    routes = function(*arguments)
    if not isinstance(routes, list | tuple | np.ndarray):
        raise invalid(f"expected a list of routes, got {type(routes).__name__}")
    walk: list[object] = []
    for route in routes:
        try:
            walk += [*route, 0]
        except TypeError:
            raise invalid(f"expected each route to be a list, got {type(route).__name__}") from None
    return as_numbers(walk)
