"""Replays gathered into rows: one for each task, split and variant, with a figure for each seed."""

import math
from collections import Counter, defaultdict
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from hardcase.reports.bootstrap import Statistic
from hardcase.reports.replay import Replay, Replayer, Trial
from hardcase.reports.statistics import Sample, Spread
from hardcase.reports.subjects import Subject
from hardcase.search import tails
from hardcase.search.losses import Execution
from hardcase.search.stored import StoredRun
from hardcase.tasks.environment import Environment


@dataclass(frozen=True, eq=False)
class Row:
    replays: Sequence[Replay]
    """One for each seed, all on the same environments."""

    @property
    def subject(self) -> Subject:
        return self.replays[0].subject

    @property
    def runs(self) -> list[StoredRun]:
        """The searches behind it."""
        return [each.subject.run for each in self.replays if each.subject.run and each.subject.searched]

    @cached_property
    def environments(self) -> list[Environment]:
        return [each.environment for each in self.replays[0].executions]

    @cached_property
    def executions(self) -> list[Execution]:
        return [execution for replay in self.replays for execution in replay.executions]

    def where(self, wanted: Callable[[Environment], bool]) -> Row | None:
        """The row on some of its environments, such as those of one family or scale."""
        kept = [index for index, each in enumerate(self.environments) if wanted(each)]
        replays = [replace(each, executions=[each.executions[i] for i in kept]) for each in self.replays]
        return Row(replays) if kept else None

    # Losses, in which a failure has its price

    @property
    def failure_loss(self) -> float:
        return self.subject.bench.task.failure_loss

    @property
    def loss_cap(self) -> float:
        return self.subject.bench.task.loss_cap or self.failure_loss

    @cached_property
    def sample(self) -> Sample:
        losses = np.array([[each.loss for each in replay.executions] for replay in self.replays], float)
        if not self.subject.searched:  # a classical program is the same under every seed
            return Sample(losses[:1])
        return Sample(losses, tuple(each.subject.seed for each in self.replays))

    def by_seed(self, statistic: Statistic) -> list[float]:
        return statistic.of(self.sample.losses)

    def loss(self, statistic: Statistic) -> Spread:
        return Spread.of(self.by_seed(statistic))

    @property
    def maximum(self) -> Spread:
        return Spread.of(self.sample.losses.max(axis=1).tolist())

    def failure_rate(self, unit: float = 1) -> Spread:
        """`unit=100` gives it in percent."""
        return Spread.of([unit * each for each in self._failed_shares])

    @cached_property
    def _failed_shares(self) -> list[float]:
        return [tails.mean([each.failed for each in replay.executions]) for replay in self.replays]

    @cached_property
    def failures(self) -> Counter[str]:
        return Counter(each.outcome.status for each in self.executions if each.failed)

    @cached_property
    def capped_share(self) -> float:
        return sum(each.loss < each.gap < math.inf for each in self.executions) / len(self.executions)

    # Means that exist only if nothing failed: one over successes would reward crashing on the hard cases

    @cached_property
    def objective(self) -> Spread | None:
        return self.mean_of(lambda each: each.outcome.objective)

    @cached_property
    def gap(self) -> Spread | None:
        return self.mean_of(lambda each: each.gap)

    @cached_property
    def gap_to_best_known(self) -> Spread | None:
        """Where a set's best-known value is its mean, as on `tsp_gls`, this is a ratio of means."""
        task = self.subject.bench.task

        def gap(execution: Execution) -> float | None:
            best, objective = execution.environment.best_known, execution.outcome.objective
            return None if best is None or objective is None else task.gap(objective, best)

        return self.mean_of(gap)

    def mean_of(self, figure: Callable[[Execution], float | None]) -> Spread | None:
        if self.failures:
            return None
        means = []
        for replay in self.replays:
            figures = [figure(each) for each in replay.executions]
            if None in figures:
                return None
            means.append(tails.mean([each or 0.0 for each in figures]))
        return Spread.of(means)

    def or_failures(self, mean: Spread | None) -> Spread | str | None:
        """One of those means as a table's cell."""
        return f"failed {self.failures.total()} of {len(self.executions)}" if self.failures else mean


async def replay_rows[Key](trials: Mapping[Key, Sequence[Trial]], replayer: Replayer) -> dict[Key, Row]:
    """A row from each list of trials."""
    replays = iter(await replayer.replay([each for row in trials.values() for each in row]))
    return {key: Row([next(replays) for _ in row]) for key, row in trials.items()}


def tabulate(replays: Sequence[Replay]) -> dict[tuple[str, str], list[Row]]:
    """By task and split."""
    grouped: dict[tuple[str, str], dict[str, list[Replay]]] = defaultdict(lambda: defaultdict(list))
    for replay in replays:
        grouped[replay.subject.bench.task.name, replay.split][replay.subject.variant].append(replay)
    return {
        key: [Row(sorted(seeds, key=lambda each: each.subject.seed or 0)) for seeds in variants.values()]
        for key, variants in grouped.items()
    }
