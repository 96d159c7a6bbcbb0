"""What a cell can measure, for one seed: on its test instances, or from the run's record."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import Any

from hardcase.errors import HardcaseError
from hardcase.experiments.definition import Spec
from hardcase.reports.bootstrap import MEAN, Statistic
from hardcase.reports.history import Generation, History
from hardcase.reports.rows import Row
from hardcase.reports.statistics import Spread
from hardcase.reports.table import Better
from hardcase.search.stored import StoredRun
from hardcase.tasks.environment import Environment
from hardcase.tasks.task import Task


@dataclass(frozen=True)
class Figure:
    title: str
    better: Better | None = "lower"
    digits: int = 2
    tested: Callable[[Row], Spread | None] | None = None
    """None from it means that an execution failed."""
    recorded: Callable[[StoredRun], float | None] | None = None
    statistic: Statistic | None = None
    """For a figure of the losses, by which two methods can be compared."""
    note: str = ""

    @property
    def heading(self) -> str:
        return self.title + {"lower": " ↓", "higher": " ↑", None: ""}[self.better]


_LOSSES = "Losses are in % of the task's classical reference."
_TO_BEST = "Gaps are to the best-known values."
_NO_OPTIMA = "Only a whole test set has a recorded optimum, so this budget shows the objective, not its gap."
_EXCESS = "Excess is the share of bins above the lower bound."


def find_figure(spec: Spec, task: Task[Any], environments: Sequence[Environment]) -> Figure:
    natural: Better = "higher" if task.problem.maximise else "lower"
    tail = Statistic(spec.q)

    def spent(run: StoredRun, name: str, roles: Sequence[str] = ()) -> float:
        return sum(each[name] for role, each in run.summary["roles"].items() if role in roles or not roles)

    objective = Figure("objective", natural, 3, lambda row: row.objective)
    figures = {
        "mean": Figure("Mean loss", tested=lambda row: row.loss(MEAN), statistic=MEAN, note=_LOSSES),
        "cvar": Figure(tail.title, tested=lambda row: row.loss(tail), statistic=tail, note=_LOSSES),
        "max": Figure("Max loss", tested=lambda row: row.maximum, note=_LOSSES),
        "failures": Figure("Failed %", digits=1, tested=lambda row: row.failure_rate(100), statistic=MEAN),
        "objective": objective,
        "excess": Figure("excess %", tested=lambda row: row.gap, note=_EXCESS),
        "to_best": Figure("gap %", tested=lambda row: row.gap_to_best_known, note=_TO_BEST),
        "time": Figure("ms", digits=1, tested=lambda row: row.mean_of(lambda x: 1000 * x.outcome.seconds)),
        "leader": Figure("Best", natural, 3, recorded=lambda run: generation_at(run, spec.stage).best),
        "population": Figure("Mean", natural, 3, recorded=lambda run: generation_at(run, spec.stage).mean),
        "completion_tokens": Figure(
            "Completion tokens, thousands",
            digits=1,
            recorded=lambda run: spent(run, "completion_tokens") / 1000,
        ),
        "tokens": Figure(
            "All tokens, thousands", digits=1, recorded=lambda run: run.summary["tokens"] / 1000
        ),
        "seconds": Figure(
            "Seconds",
            None,
            recorded=lambda run: spent(run, "seconds", spec.roles) / run.summary["candidates"],
        ),
        "time_share": Figure(
            "Share %",
            None,
            recorded=lambda run: 100 * spent(run, "seconds", spec.roles) / (spent(run, "seconds") or 1),
        ),
        # Only for the layout `curves`
        "progress": Figure("Best objective in training", natural, recorded=lambda _: None),
        "convergence": replace(objective, title="Best objective so far"),
        "cost": replace(objective, title="Objective on the test set"),
        # For the layouts of one run
        "operators": Figure("Operators", None, recorded=lambda _: None),
    }
    if spec.figure not in figures:
        raise HardcaseError(f"There is no figure `{spec.figure}`. Choose from {', '.join(figures)}.")
    if spec.figure == "to_best" and any(each.best_known is None for each in environments):
        return replace(objective, note=_NO_OPTIMA)
    figure = figures[spec.figure]
    return figure if spec.digits is None else replace(figure, digits=spec.digits)


def generation_at(run: StoredRun, stage: float | None) -> Generation:
    """Generation 0 is the first population."""
    generations = History(run.folder).generations
    return generations[-1 if stage is None else round(stage * (len(generations) - 1))]
