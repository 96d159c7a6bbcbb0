"""A sheet's losses as histograms on one axis, with their tails marked. Positions are in % of the axis."""

import math
from typing import NamedTuple

import numpy as np

from hardcase.arrays import Floats
from hardcase.reports.bootstrap import MEAN
from hardcase.reports.sheets import Sheet

_BINS = 56


class Histogram(NamedTuple):
    name: str
    body: str
    """An SVG path in a box of 100 by 100."""
    tail: str
    mean: float
    cvar: float


class Distributions(NamedTuple):
    histograms: list[Histogram]
    ticks: list[tuple[float, str]]


def distributions(sheet: Sheet) -> Distributions:
    """Seeds are pooled. The tail is the losses that enter each seed's CVaR."""
    ordered = [np.sort(row.sample.losses) for row in sheet.rows]
    low, high = min(each.min() for each in ordered), max(each.max() for each in ordered)
    margin = (high - low) / _BINS if high - low > 1e-6 else 1.0
    low, high = low - margin, high + margin
    k = sheet.tail.tail(sheet.size).k

    def place(loss: float) -> float:
        return round(100 * float((loss - low) / (high - low)), 2)

    histograms = []
    for row, losses in zip(sheet.rows, ordered, strict=True):
        whole, tail = (np.histogram(part, _BINS, (low, high))[0] for part in (losses, losses[:, -k:]))
        bars = (_bars(100 * counts / whole.max()) for counts in (whole, tail))
        marks = (place(row.loss(each).mean) for each in (MEAN, sheet.tail))
        histograms.append(Histogram(sheet.name(row), next(bars), next(bars), *marks))
    power = 10 ** math.floor(math.log10((high - low) / 9))
    step = next(power * each for each in (1, 2, 5, 10) if (high - low) / (power * each) <= 9)
    ticks = [step * each for each in range(math.ceil(low / step), math.floor(high / step) + 1)]
    return Distributions(histograms, [(place(each), f"{each:zg}") for each in ticks])


def _bars(heights: Floats) -> str:
    """Even one loss in thousands stays visible."""
    width = 100 / _BINS
    return "".join(
        f"M{index * width:.2f} 100v{-max(height, 5):.0f}h{0.86 * width:.2f}V100z"
        for index, height in enumerate(heights)
        if height
    )
