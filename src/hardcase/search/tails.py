"""Empirical tail statistics.

With `m` losses, `r = (1 - q) m` and `k = ceil(r)`, CVaR is the sum of the `k - 1` largest, plus
`r - k + 1` times the `k`-th largest, over `r`. VaR is the `k`-th largest. Sums are exact, so no
statistic depends on the order of the losses.
"""

import math
from collections.abc import Sequence
from typing import NamedTuple


class Tail(NamedTuple):
    r: float
    k: int

    @classmethod
    def of(cls, q: float, m: int) -> Tail:
        r = float(f"{(1 - q) * m:.10g}")  # (1 - 0.95) * 20 must be 1
        return cls(r, math.ceil(r))

    def cvar(self, ascending: Sequence[float]) -> float:
        """From at least `k` of the losses. From fewer than all of them, it is a lower bound."""
        boundary, *beyond = ascending[-self.k :]
        return math.fsum([(self.r - self.k + 1) * boundary, *beyond]) / self.r

    def var(self, ascending: Sequence[float]) -> float:
        return ascending[-self.k]


def cvar(losses: Sequence[float], q: float) -> float:
    return Tail.of(q, len(losses)).cvar(sorted(losses))


def var(losses: Sequence[float], q: float) -> float:
    return Tail.of(q, len(losses)).var(sorted(losses))


def mean(losses: Sequence[float]) -> float:
    return math.fsum(losses) / len(losses)


def mean_plus_std(losses: Sequence[float]) -> float:
    centre = mean(losses)
    return centre if math.isinf(centre) else centre + math.sqrt(mean([(x - centre) ** 2 for x in losses]))
