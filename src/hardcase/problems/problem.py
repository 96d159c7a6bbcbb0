"""What every problem provides, and the checks on instances and solutions that they share."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Protocol

import numpy as np

from hardcase.arrays import Floats, Ints
from hardcase.errors import infeasible, invalid


class Sized(Protocol):
    @property
    def size(self) -> int:
        """The instance's scale: its items, customers, nodes or jobs."""


@dataclass(frozen=True)
class Problem[Instance: Sized]:
    name: str
    objective: Callable[[Instance, Floats], float]
    """Checks a solution and gives its value, with its natural sign. Raises `ProgramFault`."""
    reference: Callable[[Instance], float]
    """A cheap deterministic heuristic or bound, against which gaps are measured."""
    maximise: bool = False


@dataclass(frozen=True)
class Named[Instance: Sized]:
    """An instance from a file or a public suite."""

    name: str
    instance: Instance
    family: str
    best_known: float | None = None


def require(condition: object, cause: str) -> None:
    """Refuses an instance. Readers add the file's name to the cause."""
    if not condition:
        raise ValueError(cause)


def require_amounts(amounts: Floats, noun: str) -> None:
    require(np.isfinite(amounts).all(), f"a {noun} is not a finite number")
    require((amounts >= 0).all(), f"a {noun} is negative")


def indices(solution: Floats, stop: int, noun: str) -> Ints:
    """`solution` as a flat array of whole numbers in `range(stop)`."""
    if solution.ndim != 1:
        raise invalid(f"expected a flat list of {noun}s, got shape {solution.shape}")
    fits = (solution >= 0) & (solution < stop) & (solution == np.floor(solution))
    if np.count_nonzero(fits) < len(fits):
        raise invalid(f"{noun} {solution[fits.argmin()]:g} is not a whole number from 0 to {stop - 1}")
    return solution.astype(np.int64)


def require_distinct(chosen: Ints, noun: str, verb: str) -> None:
    counts = np.bincount(chosen, minlength=1)
    if counts.max() > 1:
        raise infeasible(f"{noun} {counts.argmax()} is {verb} {counts.max()} times")


def require_each_once(chosen: Ints, stop: int, noun: str, first: int = 0) -> None:
    """Every index from `first` to `stop - 1` must appear exactly once."""
    counts = np.bincount(chosen, minlength=stop)[first:]
    if len(wrong := (counts != 1).nonzero()[0]):
        raise infeasible(f"{noun} {first + wrong[0]} appears {counts[wrong[0]]} times, not once")
