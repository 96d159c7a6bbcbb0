"""Replays gathered into rows: one for each task, split and variant, with a figure for each seed."""

import statistics
from collections import Counter, defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from hardcase.reports.replay import Replay
from hardcase.reports.subjects import Subject
from hardcase.search import tails
from hardcase.search.losses import Execution, Summary


class Spread(NamedTuple):
    """Over seeds."""

    mean: float
    std: float | None

    @classmethod
    def of(cls, values: Sequence[float]) -> "Spread":
        return cls(tails.mean(values), statistics.stdev(values) if len(values) > 1 else None)

    def show(self, digits: int = 3) -> str:
        return f"{self.mean:z.{digits}f}" + ("" if self.std is None else f" ± {self.std:.{digits}f}")


@dataclass(frozen=True)
class Row:
    replays: Sequence[Replay]

    @property
    def subject(self) -> Subject:
        return self.replays[0].subject

    @property
    def executions(self) -> list[Execution]:
        return [execution for replay in self.replays for execution in replay.executions]

    def losses(self, q: float) -> dict[str, Spread]:
        """The mean, CVaR, maximum and failure rate."""
        summaries = [Summary.of(replay.executions, q)._asdict() for replay in self.replays]
        return {name: Spread.of([each[name] for each in summaries]) for name in Summary._fields[1:]}

    @property
    def failures(self) -> Counter[str]:
        return Counter(each.outcome.status for each in self.executions if each.failed)

    @property
    def capped_share(self) -> float:
        executions = self.executions
        return sum(not each.failed and each.gap > each.loss for each in executions) / len(executions)

    @property
    def objective(self) -> Spread | None:
        return self._mean(lambda each: each.outcome.objective)

    @property
    def gap(self) -> Spread | None:
        return self._mean(lambda each: each.gap)

    @property
    def gap_to_best_known(self) -> Spread | None:
        task = self.subject.bench.task

        def gap(execution: Execution) -> float | None:
            best, objective = execution.environment.best_known, execution.outcome.objective
            return None if best is None or objective is None else task.gap(objective, best)

        return self._mean(gap)

    def _mean(self, figure: Callable[[Execution], float | None]) -> Spread | None:
        """None if anything failed: a mean over successes would reward crashing on the hard cases."""
        by_seed = [[figure(each) for each in replay.executions] for replay in self.replays]
        if self.failures or any(None in figures for figures in by_seed):
            return None
        return Spread.of([tails.mean([each or 0.0 for each in figures]) for figures in by_seed])


def tabulate(replays: Sequence[Replay]) -> dict[tuple[str, str], list[Row]]:
    """By task and split."""
    grouped: dict[tuple[str, str], dict[str, list[Replay]]] = defaultdict(lambda: defaultdict(list))
    for replay in replays:
        grouped[replay.subject.bench.task.name, replay.split][replay.subject.variant].append(replay)
    return {key: [Row(seeds) for seeds in variants.values()] for key, variants in grouped.items()}
