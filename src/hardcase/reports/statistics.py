"""Figures over discovery seeds, and comparisons between two sets of programs on shared environments."""

import math
import statistics
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal, NamedTuple

import numpy as np

from hardcase.arrays import Floats
from hardcase.reports.bootstrap import CONFIDENCE, Statistic, bootstrap
from hardcase.search import tails

BOOTSTRAP_SEEDS = 10
"""With fewer seeds than this, resampling them says too little of the seeds that were not run."""

BOOTSTRAP_ENVIRONMENTS = 20
"""Likewise for environments, where two single programs are compared."""

BOOTSTRAP_TAIL = 10
"""And for those of them that lie in a CVaR's tail."""


class Spread(NamedTuple):
    """The mean over seeds, and the sample standard deviation where there are several."""

    mean: float
    std: float | None = None

    @classmethod
    def of(cls, values: Sequence[float]) -> Spread:
        return cls(tails.mean(values), statistics.stdev(values) if len(values) > 1 else None)

    def show(self, digits: int = 3) -> str:
        return f"{self.mean:z.{digits}f}" + ("" if self.std is None else f" ± {self.std:.{digits}f}")


class Quartiles(NamedTuple):
    """Interpolated linearly between the ordered values."""

    lowest: float
    lower: float
    median: float
    upper: float
    highest: float

    @classmethod
    def of(cls, values: Sequence[float]) -> Quartiles:
        return cls(*np.quantile(values, [0, 0.25, 0.5, 0.75, 1]).tolist())

    @property
    def iqr(self) -> float:
        return self.upper - self.lower


class Interval(NamedTuple):
    low: float
    high: float

    def show(self, digits: int = 3) -> str:
        return f"[{', '.join(show_end(end, digits) for end in self)}]"


def show_end(end: float, digits: int) -> str:
    """Readers look for the side of 0 that an interval ends on, so rounding must not hide it."""
    enough = (each for each in range(digits, digits + 4) if round(end, each))
    return f"{end:z.{next(enough, digits)}f}"


@dataclass(frozen=True)
class Sample:
    """One program for each seed, on the same environments."""

    losses: Floats
    """Programs by environments."""
    seeds: tuple[int | None, ...] = (None,)
    """None marks a program that no search made, and that so has no luck of the seed."""

    @property
    def fixed(self) -> bool:
        return self.seeds == (None,)


@dataclass(frozen=True)
class Comparison:
    difference: float
    """Ours less theirs, so negative is better."""
    basis: Literal["bootstrap", "t", "one seed", "no variance", "few environments"]
    """How the interval was made, or why there is none."""
    interval: Interval | None = None
    p: float | None = None
    d: float | None = None


def compare(ours: Sample, theirs: Sample, statistic: Statistic) -> Comparison:
    """Do two methods differ? Both samples must be on the same environments, in the same order.

    Equal seeds are paired, since they share their training batches. Others are taken as independent.
    """
    if ours.fixed and theirs.fixed:
        return compare_programs(ours.losses[0], theirs.losses[0], statistic)
    a, b = statistic.of(ours.losses), statistic.of(theirs.losses)
    difference = tails.mean(a) - tails.mean(b)
    seeds = min(len(each.seeds) for each in (ours, theirs) if not each.fixed)
    if seeds == 1:
        return Comparison(difference, "one seed")
    paired = ours.seeds == theirs.seeds or ours.fixed or theirs.fixed
    groups = [np.subtract(a, b).tolist()] if paired else [a, b]
    if not any(map(_varies, groups)):
        return Comparison(difference, "no variance")
    if seeds < BOOTSTRAP_SEEDS:
        return Comparison(difference, "t", _t_interval(difference, groups), d=cohens_d(a, b))
    # A tail of one environment shows no spread, so the bootstrap would reject true nulls too often.
    if statistic.tail(ours.losses.shape[1]).k == 1:
        return Comparison(difference, "few environments", d=cohens_d(a, b))
    p, reach = bootstrap(ours.losses, theirs.losses, statistic, paired)
    return Comparison(difference, "bootstrap", _around(difference, reach), p, cohens_d(a, b))


def compare_programs(ours: Floats, theirs: Floats, statistic: Statistic) -> Comparison:
    """Do these two very programs differ on new environments? It says nothing of the methods behind them."""
    a, b = statistic.of(np.stack([ours, theirs]))
    if not _varies((ours - theirs).tolist()):
        return Comparison(a - b, "no variance" if len(ours) > 1 else "few environments")
    if len(ours) < BOOTSTRAP_ENVIRONMENTS or statistic.tail(len(ours)).r < BOOTSTRAP_TAIL:
        return Comparison(a - b, "few environments")
    p, reach = bootstrap(ours[None], theirs[None], statistic, paired=True)
    return Comparison(a - b, "bootstrap", _around(a - b, reach), p)


def t_interval(values: Sequence[float]) -> Interval | None:
    """For the mean over seeds."""
    return _t_interval(tails.mean(values), [values]) if _varies(values) else None


def cohens_d(ours: Sequence[float], theirs: Sequence[float]) -> float | None:
    """The difference of the means, over the pooled deviation. A single program adds nothing to the pool."""
    if not (_varies(ours) or _varies(theirs)):
        return None
    squares = sum(len(each) * statistics.pvariance(each) for each in (ours, theirs))
    return (tails.mean(ours) - tails.mean(theirs)) / math.sqrt(squares / (len(ours) + len(theirs) - 2))


def holm(ps: Sequence[float | None]) -> list[float | None]:
    """Holm's adjusted p-values. None stands for a test that was not made, and does not count."""
    made = sorted((p, index) for index, p in enumerate(ps) if p is not None)
    adjusted, floor = list(ps), 0.0
    for rank, (p, index) in enumerate(made):
        adjusted[index] = floor = min(1.0, max(floor, (len(made) - rank) * p))
    return adjusted


def show_p(p: float | None) -> str:
    return "n/a" if p is None else "<0.001" if p < 0.001 else f"{p:.3f}"


def _varies(values: Sequence[float]) -> bool:
    """By more than rounding."""
    return not math.isclose(min(values), max(values), rel_tol=1e-9, abs_tol=1e-9)


def _around(centre: float, reach: float) -> Interval | None:
    return Interval(centre - reach, centre + reach) if math.isfinite(reach) else None


def _t_interval(centre: float, groups: Sequence[Sequence[float]]) -> Interval | None:
    """Student's for one group, and Welch's for two."""
    from scipy.special import stdtrit

    parts = [(statistics.variance(each) / len(each), len(each) - 1) for each in groups]
    variance = sum(part for part, _ in parts)
    freedom = variance**2 / sum(part**2 / own for part, own in parts)
    return _around(centre, float(stdtrit(freedom, (1 + CONFIDENCE) / 2)) * math.sqrt(variance))
