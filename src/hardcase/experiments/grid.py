"""An experiment under a request: for each cell, its runs and its test instances. Nothing is run yet."""

from dataclasses import dataclass, field

from hardcase.experiments.definition import Entry, Experiment, Spec
from hardcase.experiments.figures import Figure
from hardcase.experiments.request import Request
from hardcase.experiments.runs import Search
from hardcase.reports.subjects import Bench
from hardcase.tasks.environment import Environment

NEEDS_MODEL, NO_FILES, NO_INSTANCES = "needs a model", "no files", "no instances"


@dataclass(frozen=True, eq=False)
class Part:
    """A cell's programs and instances on one task."""

    bench: Bench
    split: str
    environments: list[Environment]
    searches: tuple[Search, ...]
    control: str | None
    stage: float | None
    best_run: bool


@dataclass(frozen=True)
class Probe:
    """A cell, before it has a value."""

    spec: Spec
    figure: Figure
    parts: list[Part] = field(default_factory=list)
    against: Probe | None = None
    absent: str | None = None
    """Why it will have none."""


@dataclass(frozen=True, kw_only=True)
class Grid:
    experiment: Experiment
    request: Request
    seeds: range
    rows: list[Entry]
    columns: list[Entry]
    cells: list[list[Probe]]
    trimmed: list[Entry]
    """The columns that the budget leaves out."""
    unavailable: list[str]
    """Why public files could not be had."""

    @property
    def probes(self) -> list[Probe]:
        return [each for line in self.cells for cell in line for each in (cell, cell.against) if each]

    @property
    def searches(self) -> list[Search]:
        parts = (part for probe in self.probes for part in probe.parts)
        return list(dict.fromkeys(search for part in parts for search in part.searches))


def untitled(name: str) -> str:
    """The name of a column that was trimmed, and so has no figure."""
    return name.removesuffix(", ${figure}")
