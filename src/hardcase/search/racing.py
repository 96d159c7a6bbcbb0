"""Exact early rejection, and the other reason to end a batch: time-out after time-out.

Once `k` of a batch's losses are known, a tail statistic of those, with the whole batch's `r` and `k`,
is a lower bound. An offspring whose bound is strictly worse than the cutoff cannot survive.
"""

import bisect
import math
from collections import defaultdict
from collections.abc import Callable, Hashable, Sequence

from hardcase.execution.job import Outcome
from hardcase.search import tails
from hardcase.search.candidate import Candidate
from hardcase.search.losses import gap_of
from hardcase.search.ranking import Ranking
from hardcase.tasks.environment import Environment

TIMEOUTS_IN_A_ROW = 8


class Race:
    """Sees a batch's outcomes in order, and says when to stop. A copy goes to the worker with each job."""

    def __init__(self, ranking: Ranking, batch: int, cutoff: float, racing: bool) -> None:
        self._ranking, self._cutoff, self._racing = ranking, cutoff, racing
        self._tail = tails.Tail(1, 1) if ranking.statistic == "max" else tails.Tail.of(ranking.q, batch)
        self._losses: list[float] = []
        self._timeouts = 0
        self.lost = False
        self.has_cutoff = racing and cutoff < math.inf and ranking.statistic in ("cvar", "quantile", "max")

    @property
    def over(self) -> bool:
        return self.lost or self._timeouts >= TIMEOUTS_IN_A_ROW

    def __call__(self, outcome: Outcome) -> bool:
        self._timeouts = self._timeouts + 1 if outcome.status == "timeout" else 0
        if self.has_cutoff:
            task = self._ranking.task
            bisect.insort(self._losses, task.loss(gap_of(task, outcome)))
            bound = self._tail.var if self._ranking.statistic == "quantile" else self._tail.cvar
            self.lost = len(self._losses) >= self._tail.k and bound(self._losses) > self._cutoff
        elif self._racing and self._ranking.statistic == "objective":
            self.lost = outcome.status != "ok"
        return self.over


def hardest_first(batch: Sequence[Environment], incumbents: Sequence[Candidate]) -> list[Environment]:
    """By the incumbents' mean loss there or, where none ran there, on that family and scale."""
    exact = mean_losses(incumbents, lambda where: where)
    alike = mean_losses(incumbents, lambda where: (where.family, where.scale))
    return sorted(batch, key=lambda where: -exact.get(where, alike.get((where.family, where.scale), 0.0)))


def mean_losses[Key: Hashable](
    candidates: Sequence[Candidate], group: Callable[[Environment], Key]
) -> dict[Key, float]:
    losses = defaultdict(list)
    for candidate in candidates:
        for execution in candidate.record:
            losses[group(execution.environment)].append(execution.loss)
    return {key: tails.mean(values) for key, values in losses.items()}
