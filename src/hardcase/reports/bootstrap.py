"""The paired two-sided bootstrap over programs and shared environments.

Each resample draws the environments once, for every program on both sides, and then draws the programs.
It is studentised: a resample counts by |its difference - the observed one| over its own standard error.
Plain percentiles would reject a true null too often with as few as 15 programs.
"""

import math
from dataclasses import dataclass
from functools import lru_cache

import numpy as np
from numpy.typing import NDArray

from hardcase.arrays import Floats
from hardcase.search import tails
from hardcase.seeds import stream_at

RESAMPLES = 10_000
CONFIDENCE = 0.95

_BLOCK = 500

Counts = NDArray[np.uint8]
"""How often each environment is drawn: environments by resamples."""


@dataclass(frozen=True)
class Statistic:
    """The CVaR at level `q`. At 0, that is the mean."""

    q: float = 0.0

    @property
    def title(self) -> str:
        return f"CVaR {self.q:g}" if self.q else "Mean"

    @property
    def loss_title(self) -> str:
        """Within a sentence."""
        return f"{self.title if self.q else 'mean'} loss"

    def tail(self, environments: int) -> tails.Tail:
        return tails.Tail.of(self.q, environments)

    def of(self, losses: Floats) -> list[float]:
        """For each program."""
        return [tails.cvar(each, self.q) for each in losses.tolist()]

    def resampled(self, losses: Floats, counts: Counts) -> Floats:
        """Programs by resamples."""
        if not self.q:
            return _means(losses, counts)
        return np.array([_cvars(each, counts, self.tail(len(counts)).r) for each in losses], float)

    def influence(self, losses: Floats) -> Floats:
        """For each environment, a term whose mean moves as the programs' mean statistic does."""
        tail = self.tail(losses.shape[1])
        boundary = np.sort(losses)[:, -tail.k, None]
        terms: Floats = np.maximum(losses - boundary, 0).mean(axis=0) * losses.shape[1] / tail.r
        return terms


MEAN = Statistic()


def bootstrap(ours: Floats, theirs: Floats, statistic: Statistic, paired: bool) -> tuple[float, float]:
    """The p-value, and half the width of the interval, which may be infinite."""
    size = ours.shape[1]
    counts, rng = _counts(size), stream_at("bootstrap", "programs")
    influence = statistic.influence(ours) - statistic.influence(theirs)
    influence -= influence.mean()
    first, second = _means(np.stack([influence, influence**2]), counts)
    # Column 0 is the sample as it is, and goes through the same arithmetic as the resamples.
    variances = np.maximum(second - first**2, 0) / max(size - 1, 1)
    differences = np.zeros(1 + RESAMPLES)
    a, b = statistic.resampled(ours, counts), statistic.resampled(theirs, counts)
    for group in [a - b] if paired else [a, -b]:
        programs = len(group)
        picks = rng.integers(programs, size=group.shape)
        picks[:, 0] = range(programs)
        drawn = np.take_along_axis(group, picks, axis=0)
        differences += drawn.mean(axis=0)
        variances += drawn.var(axis=0) / max(programs - 1, 1)
    errors = np.sqrt(variances)
    if not errors[0]:
        return 1.0, math.inf
    # A resample without any variation cannot vouch for the sample.
    pivots = np.full(RESAMPLES, math.inf)
    np.divide(abs(differences[1:] - differences[0]), errors[1:], pivots, where=errors[1:] > 1e-6 * errors[0])
    p = (1 + np.count_nonzero(pivots >= abs(differences[0]) / errors[0])) / (1 + RESAMPLES)
    return float(p), float(np.quantile(pivots, CONFIDENCE, method="higher") * errors[0])


@lru_cache(maxsize=2)
def _counts(size: int) -> Counts:
    rng = stream_at("bootstrap", "environments")
    counts = np.ones((size, 1 + RESAMPLES), np.uint8)
    for start in range(1, 1 + RESAMPLES, _BLOCK):
        cells = rng.integers(size, size=(size, _BLOCK)) * _BLOCK + np.arange(_BLOCK)
        counts[:, start : start + _BLOCK] = np.bincount(cells.ravel(), minlength=cells.size).reshape(size, -1)
    return counts


def _means(values: Floats, counts: Counts) -> Floats:
    blocks = (counts[:, start : start + _BLOCK] for start in range(0, counts.shape[1], _BLOCK))
    means: Floats = np.hstack([values @ block.astype(float) for block in blocks]) / len(counts)
    return means


def _cvars(losses: Floats, counts: Counts, r: float) -> Floats:
    """Fills every resample's tail from the worst loss down, so that no resample is sorted."""
    room, total = np.full(counts.shape[1], r), np.zeros(counts.shape[1])
    for environment in np.argsort(-losses):
        taken = np.minimum(counts[environment], room)
        room -= taken
        total += taken * losses[environment]
        if not room.any():
            break
    return total / r
