"""From an experiment's file to its grid. A mistake in a cell shows here, before anything is paid for."""

import re
from dataclasses import replace
from functools import cache
from typing import Any

from hardcase.api import objects
from hardcase.errors import HardcaseError
from hardcase.experiments.definition import TESTS, Entry, Experiment, Keys, Spec
from hardcase.experiments.figures import find_figure
from hardcase.experiments.grid import NEEDS_MODEL, NO_FILES, NO_INSTANCES, Grid, Part, Probe
from hardcase.experiments.request import MUTATOR, Request
from hardcase.experiments.runs import Runs, Search
from hardcase.reports.subjects import Bench
from hardcase.reports.testsets import Suites
from hardcase.search.budget import Budget
from hardcase.seeds import digest
from hardcase.tasks.environment import Environment


class Planner:
    """Lays out the grids of one command, so that they share runs, test sets and parts."""

    def __init__(self, request: Request) -> None:
        self.request, self.runs = request, Runs()
        self._used: set[str] = set()
        self._benches: dict[str, Bench] = {}
        self._parts: dict[object, Part] = {}
        suites = Suites(request.data_dir)
        self._generated, self._public = cache(_generated), cache(suites.environments)
        self._unavailable = suites.unavailable

    @property
    def unused(self) -> list[str]:
        """The user's overrides that fit no run so far."""
        return [key for key in self.request.overrides if key not in self._used]

    def grid(self, experiment: Experiment) -> Grid:
        axes = experiment.rows, experiment.columns
        rows, all_columns = (experiment.entries(axis, self.request.backbones) for axis in axes)
        columns = [each for each in all_columns if self._fits(experiment, each, all_columns)]
        if not (rows and columns):
            raise HardcaseError(f"{experiment.name} has no row, or no column with test instances.")
        seeds = self.request.seeds_for(experiment)
        cells = [
            [self._probe(experiment, experiment.all | row.keys | column.keys, seeds) for column in columns]
            for row in rows
        ]
        suites = dict.fromkeys(cell.spec.suite for line in cells for cell in line)
        return Grid(
            experiment=experiment,
            request=self.request,
            seeds=seeds,
            rows=[_named(row, line[0]) for row, line in zip(rows, cells, strict=True)],
            columns=[_named(column, cell) for column, cell in zip(columns, cells[0], strict=True)],
            cells=cells,
            trimmed=[each for each in all_columns if each not in columns],
            unavailable=[why for suite, why in self._unavailable.items() if suite in suites],
        )

    def _fits(self, experiment: Experiment, column: Entry, columns: list[Entry]) -> bool:
        """A small budget tests up to a multiple of the held-out size, and each task's smallest size."""
        keys = experiment.all | column.keys
        if "task" not in keys or not keys.keys() & {"scale", "instance"}:
            return True
        spec = Spec.of(keys)
        bench = self._bench(experiment, spec.task[0], spec)
        if not self._environments(bench, spec)[1]:
            return spec.suite in self._unavailable
        if not (spec.scale and self.request.size_factor):
            return True
        peers = (experiment.all | each.keys for each in columns)
        least = min(each.get("scale", spec.scale) for each in peers if each.get("task") == keys["task"])
        usual = max(each.scale for each in self._generated(bench, "heldout"))
        return bool(spec.scale <= max(least, self.request.size_factor * usual))

    def _probe(self, experiment: Experiment, keys: Keys, seeds: range) -> Probe:
        spec = Spec.of({"llm": self.request.llm_for(experiment), **keys})
        benches = [self._bench(experiment, task, spec) for task in spec.task]
        sets = [self._environments(bench, spec) for bench in benches]
        figure = find_figure(spec, benches[0].task, sets[0][1])
        if spec.advice and spec.llm == MUTATOR:
            return Probe(spec, figure, absent=NEEDS_MODEL)
        if not all(environments for _, environments in sets):
            return Probe(spec, figure, absent=NO_FILES if spec.suite in self._unavailable else NO_INSTANCES)
        parts = []
        for task, bench, (split, environments) in zip(spec.task, benches, sets, strict=True):
            searches = () if spec.control is not None else self._searches(experiment, task, spec, seeds)
            rest = searches, _control(bench, spec.control), spec.stage, spec.best_run
            key = id(bench), split, spec.suite, spec.scale, spec.family, spec.instance, rest
            parts.append(self._parts.setdefault(key, Part(bench, split, environments, *rest)))
        if spec.against is None:
            return Probe(spec, figure, parts)
        other = self._probe(experiment, keys | spec.against | {"against": None, "show": "mean"}, seeds)
        if spec.show in TESTS and other.parts and _instances(parts) != _instances(other.parts):
            raise HardcaseError(f"{experiment.name}: a test needs the same instances as its `against`.")
        return Probe(spec, figure, parts, other, other.absent)

    def _searches(self, experiment: Experiment, task: str, spec: Spec, seeds: range) -> tuple[Search, ...]:
        if not (spec.method and spec.llm):
            raise HardcaseError(f"A cell of {experiment.name} has neither `method` nor `control`.")
        groups = {"task": task, "method": spec.method, "llm": spec.llm}
        self._used |= {key for key in self.request.overrides if self.request.applies(key, groups)}
        pools: tuple[Search, ...] = ()
        if spec.pool_from:
            pools = self._searches(
                experiment, spec.pool_from, replace(spec, pool_from=None, overrides={}), seeds
            )
        return self.runs.add(self.request.config(experiment, groups, spec.overrides), seeds, pools)

    def _bench(self, experiment: Experiment, task: str, spec: Spec) -> Bench:
        """A row's own settings have no say in it, so rivals meet on one test and one scale of losses."""
        if (key := digest(experiment.paper.title, task, spec.test)) not in self._benches:
            config = self.request.config(experiment, {"task": task}, spec.test)
            budget = objects.build(Budget, config["budget"], "budget")
            self._benches[key] = Bench(objects.task(config["task"]), budget, objects.time_limits(config))
        return self._benches[key]

    def _environments(self, bench: Bench, spec: Spec) -> tuple[str, list[Environment]]:
        wanted = {"scale": spec.scale, "family": spec.family, "instance": spec.instance}
        for split in ["public"] if spec.suite else ["heldout", "transfer"] if spec.scale else [spec.split]:
            found = self._public(bench, spec.suite) if spec.suite else self._generated(bench, split)
            for name, value in wanted.items():
                found = [each for each in found if value in (None, getattr(each, name))]
            if found:
                break
        return split, found


def _generated(bench: Bench, split: Any) -> list[Environment]:
    return bench.task.environments(split, bench.budget.test_share)


def _instances(parts: list[Part]) -> list[tuple[str, str]]:
    return [(part.bench.task.problem.name, each.key) for part in parts for each in part.environments]


def _control(bench: Bench, given: int | str | None) -> str | None:
    names = list(bench.task.classical)
    if given not in (None, *names, *range(len(names))):
        raise HardcaseError(f"{bench.task.name} has no control `{given}`. Choose from {', '.join(names)}.")
    return names[given] if isinstance(given, int) else given


def _named(entry: Entry, cell: Probe) -> Entry:
    """In a name, `${figure}` is the figure's title and `${method.batch}` is that setting of the run."""

    def value(match: re.Match[str]) -> str:
        if match[1] == "figure":
            return cell.figure.heading
        section, _, name = match[1].partition(".")
        try:
            return str(cell.parts[0].searches[0].plan.config[section][name])
        except LookupError:
            raise HardcaseError(f"The first cell of `{entry.name}` has no run with `{match[1]}`.") from None

    group, name = (re.sub(r"\$\{([\w.]+)\}", value, text) for text in (entry.group, entry.name))
    return Entry(group, name, entry.keys)
