"""How a record of executions becomes a place in the order of candidates."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Literal

from hardcase.search import tails
from hardcase.search.losses import Execution
from hardcase.tasks.task import Task

Statistic = Literal["cvar", "mean", "mean_std", "quantile", "max", "objective"]


@dataclass(frozen=True)
class Ranking:
    """`objective` is the field's ranking: the mean objective, where one failure disqualifies.

    The others are statistics of the losses. Ties go by the failure rate, the statistic of the uncapped
    gaps, the mean and the maximum. A program that never gave a valid answer is disqualified.
    """

    task: Task[Any]
    statistic: Statistic
    q: float

    def standing(self, record: Sequence[Execution]) -> tuple[float, ...]:
        failures = sum(each.failed for each in record)
        if failures == len(record) or (failures and self.statistic == "objective"):
            return (math.inf,)
        if self.statistic == "objective":
            return (tails.mean([self._fitness(each) for each in record]),)
        losses, gaps = [each.loss for each in record], [each.gap for each in record]
        return self._of(losses), failures / len(record), self._of(gaps), tails.mean(losses), max(losses)

    def shown(self, fitness: float) -> float:
        """A fitness as people and models should read it: an objective gets its natural sign back."""
        return -fitness if self.higher_is_better else fitness

    @property
    def higher_is_better(self) -> bool:
        """Of the values that `shown` gives."""
        return self.statistic == "objective" and self.task.problem.maximise

    @property
    def title(self) -> str:
        return {
            "cvar": f"CVaR {self.q:g}",
            "mean": "mean loss",
            "mean_std": "mean loss + std",
            "quantile": f"VaR {self.q:g}",
            "max": "maximum loss",
            "objective": self.task.fitness_title,
        }[self.statistic]

    def _fitness(self, execution: Execution) -> float:
        _, objective, reference, *_ = execution.outcome
        assert objective is not None and reference is not None
        return self.task.fitness(objective, reference)

    def _of(self, losses: Sequence[float]) -> float:
        match self.statistic:
            case "cvar":
                return tails.cvar(losses, self.q)
            case "quantile":
                return tails.var(losses, self.q)
            case "max":
                return max(losses)
            case "mean_std":
                return tails.mean_plus_std(losses)
            case "mean" | "objective":
                return tails.mean(losses)
