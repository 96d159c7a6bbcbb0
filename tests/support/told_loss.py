"""A task for stories: a program's loss is the number that it returns."""

from dataclasses import dataclass
from pathlib import Path

from hardcase.problems.problem import Problem
from hardcase.settings import settings
from hardcase.tasks.task import Task
from tests.support.own_shell import twice


@dataclass(frozen=True)
class Case:
    size: int
    hard: bool


def loss(hard: bool) -> float:
    """Name your loss."""
    return 10.0


@settings
class ToldLoss(Task[Case]):
    problem = Problem("told", lambda case, answer: 100 + float(answer), lambda case: 100.0)
    generators = {"easy": lambda rng, size: Case(size, False), "hard": lambda rng, size: Case(size, True)}  # noqa: RUF012
    description = "Lose little."
    function = "loss"
    controls = (Path(__file__),)

    def arguments(self, instance, seed):
        return (instance.hard,)


@settings
class DoubledLoss(ToldLoss):
    shell = staticmethod(twice)
