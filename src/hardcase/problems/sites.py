"""The nodes of a routing instance: their true distances, and the view that programs get."""

from dataclasses import dataclass
from functools import cached_property
from typing import Literal

import numpy as np

from hardcase.arrays import Floats
from hardcase.problems.problem import require, require_amounts

Metric = Literal["exact", "round", "ceil", "tenths", "att", "geo"]
"""Euclidean: unrounded, to the nearest integer, upwards or cut to one decimal; TSPLIB's ATT and GEO."""

MAX_NODES = 10_000  # a distance matrix then takes 800 MB


@dataclass(frozen=True, eq=False)
class Sites:
    """Coordinates with a metric, or an explicit matrix, which wins where both are given."""

    coords: Floats | None = None
    metric: Metric = "exact"
    matrix: Floats | None = None

    def __post_init__(self) -> None:
        if self.matrix is not None:
            require(self.matrix.shape == (len(self),) * 2, "the distance matrix is not square")
            require_amounts(self.matrix, "distance")
        else:
            assert self.coords is not None
            require(self.coords.shape[1:] == (2,), "each node needs two coordinates")
            require(np.isfinite(self.coords).all(), "a coordinate is not a finite number")
        require(2 <= len(self) <= MAX_NODES, f"{len(self)} nodes are outside the limits of 2 to {MAX_NODES}")

    def __len__(self) -> int:
        rows = self.coords if self.matrix is None else self.matrix
        assert rows is not None
        return len(rows)

    @cached_property
    def distances(self) -> Floats:
        """In the instance's own units and rounding. Objectives are measured on these."""
        if self.matrix is not None:
            return self.matrix
        assert self.coords is not None
        if self.metric == "geo":
            return _geographic(self.coords)
        x, y = self.coords.T
        squares = (x[:, None] - x) ** 2 + (y[:, None] - y) ** 2
        length: Floats = np.sqrt(squares / 10 if self.metric == "att" else squares)
        match self.metric:
            case "exact":
                return length
            case "round":
                return np.floor(length + 0.5)
            case "tenths":
                return np.floor(length * 10) / 10
            case "ceil" | "att":
                return np.ceil(length)

    @property
    def unit(self) -> float:
        """The length that programs see as 1."""
        return self._unit_square[1]

    @property
    def unit_coords(self) -> Floats:
        return self._unit_square[0]

    @property
    def unit_distances(self) -> Floats:
        return self.distances / self.unit

    @cached_property
    def _unit_square(self) -> tuple[Floats, float]:
        if self.coords is None or self.matrix is not None or self.metric == "geo":
            plane = _embed(self.distances)
        elif self.metric == "exact" and self.coords.min() >= 0 and self.coords.max() <= 1:
            return self.coords, 1.0
        else:
            plane = self.coords / np.sqrt(10) if self.metric == "att" else self.coords
        plane = plane - plane.min(axis=0)
        extent = float(plane.max()) or 1.0
        return plane / extent, extent


def _geographic(coords: Floats) -> Floats:
    """TSPLIB's GEO: coordinates are degrees.minutes, and its value of pi is part of the definition."""
    degrees = np.trunc(coords)
    latitude, longitude = (3.141592 * (degrees + 5 * (coords - degrees) / 3) / 180).T
    q1 = np.cos(longitude[:, None] - longitude)
    q2 = np.cos(latitude[:, None] - latitude)
    q3 = np.cos(latitude[:, None] + latitude)
    arc = np.arccos(np.clip(((1 + q1) * q2 - (1 - q1) * q3) / 2, -1, 1))
    distances: Floats = np.floor(6378.388 * arc + 1)
    np.fill_diagonal(distances, 0)
    return distances


def _embed(distances: Floats) -> Floats:
    """Points in the plane whose distances come closest to the given ones (classical scaling)."""
    squares = ((distances + distances.T) / 2) ** 2
    gram = (squares.mean(axis=0) + squares.mean(axis=1)[:, None] - squares - squares.mean()) / 2
    values, vectors = np.linalg.eigh(gram)
    axes = vectors[:, [-1, -2]]
    # An eigenvector's sign depends on the linear algebra library, so it is fixed here.
    axes = axes * np.sign(axes[np.abs(axes).argmax(axis=0), [0, 1]])
    plane: Floats = axes * np.sqrt(np.maximum(values[[-1, -2]], 0))
    return plane
