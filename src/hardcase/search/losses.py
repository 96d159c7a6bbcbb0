"""Outcomes as losses, their summary, and the rows of `losses.csv`."""

import csv
import io
import itertools
import math
from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple

from hardcase.execution.job import Outcome
from hardcase.search import tails
from hardcase.tasks.environment import Environment
from hardcase.tasks.task import Task

COLUMNS = (
    *("task", "method", "llm", "seed", "program", "split", "family", "scale", "instance", "exec_seed"),
    *("status", "objective", "reference", "gap", "loss", "best_known", "seconds"),
)


class Execution(NamedTuple):
    environment: Environment
    outcome: Outcome
    gap: float
    """In percent of the reference. A failure's is infinite."""
    loss: float

    @classmethod
    def of(cls, task: Task[Any], environment: Environment, outcome: Outcome) -> Execution:
        gap = gap_of(task, outcome)
        return cls(environment, outcome, gap, task.loss(gap))

    @property
    def failed(self) -> bool:
        return self.outcome.status != "ok"

    def cells(self) -> tuple[object, ...]:
        """The columns from `family` on."""
        where, outcome = self.environment, self.outcome
        gap = None if self.failed else self.gap
        return (
            *(where.family, where.scale, where.instance, where.exec_seed),
            *(outcome.status, outcome.objective, outcome.reference, gap, self.loss),
            *(where.best_known, round(outcome.seconds, 6)),
        )


def gap_of(task: Task[Any], outcome: Outcome) -> float:
    if outcome.objective is None or outcome.reference is None:
        return math.inf
    return task.gap(outcome.objective, outcome.reference)


class Summary(NamedTuple):
    n: int
    mean: float
    cvar: float
    max: float
    failure_rate: float

    @classmethod
    def of(cls, executions: Sequence[Execution], q: float) -> Summary:
        losses = [each.loss for each in executions]
        failures = sum(each.failed for each in executions)
        return cls(
            len(losses), tails.mean(losses), tails.cvar(losses, q), max(losses), failures / len(losses)
        )


def as_csv(header: Sequence[str], rows: Iterable[Sequence[object]]) -> str:
    text = io.StringIO()
    writer = csv.writer(text, lineterminator="\n")
    writer.writerows(map(_inert, row) for row in itertools.chain([header], rows))
    return text.getvalue()


def _inert(cell: object) -> object:
    """A spreadsheet would run a name that starts like a formula."""
    return f"'{cell}" if isinstance(cell, str) and cell.startswith(tuple("=+-@\t\r")) else cell
