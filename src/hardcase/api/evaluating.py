"""From a resolved config to a report."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Any

from pydantic import BeforeValidator, Field

from hardcase.api import objects
from hardcase.errors import HardcaseError
from hardcase.reports import evaluation, subjects
from hardcase.reports.replay import Advance
from hardcase.reports.report import Report
from hardcase.reports.runs import find_runs, from_runs
from hardcase.reports.subjects import Bench, OwnData, Subject
from hardcase.reports.testsets import TestSets, TestSplit
from hardcase.search.budget import Budget
from hardcase.search.plan import TimeLimits
from hardcase.search.stored import StoredRun
from hardcase.settings import Count, Level, settings

_OneOrMore = BeforeValidator(lambda value: value if isinstance(value, list) else [value])


@settings
class Options(objects.CommonOptions):
    runs: Annotated[tuple[Path, ...], _OneOrMore] | None
    program: Path | None
    split: Annotated[tuple[TestSplit, ...], _OneOrMore, Field(min_length=1)]
    instances: Path | None
    baseline: str | None
    controls: bool
    archive: bool
    q: Level
    earlier: Annotated[tuple[Count, ...], _OneOrMore] | None
    report: Path


@dataclass(frozen=True)
class Assignment:
    options: Options
    subjects: list[Subject]
    unfinished: list[StoredRun]

    @property
    def trusted(self) -> bool:
        """Whether every program is a classical one, or the mutator's as it was frozen."""
        if self.options.baseline and Path(self.options.baseline).is_file():
            return False
        return all(
            subjects.NO_MODEL in each.backbone and not (each.run and each.run.edited())
            for each in self.subjects
        )

    def carry_out(self, advance: Advance = lambda *_: None) -> Report:
        """Replays what is not on record, and writes the report."""
        options = self.options
        sets = TestSets(options.split, options.instances, options.data_dir)
        wanted = evaluation.Settings(
            folder=options.report, q=options.q, baseline=options.baseline, earlier=options.earlier or ()
        )
        with options.start_workers(self.trusted) as workers:
            report = objects.run_to_end(
                evaluation.evaluate(self.subjects, sets, workers, wanted, self.unfinished, advance)
            )
        evaluation.write(report, options.report)
        return report


def prepare(config: dict[str, Any], task_overrides: set[str]) -> Assignment:
    """Checks every setting, and writes nothing. `task_overrides` apply to the tasks of stored runs too."""
    options = objects.options(Options, config)
    return Assignment(options, *_subjects(config, options, task_overrides))


def _subjects(
    config: dict[str, Any], options: Options, task_overrides: set[str]
) -> tuple[list[Subject], list[StoredRun]]:
    """The programs to replay, and the runs that are not finished."""
    if options.runs == ():
        raise HardcaseError("No runs were given: `runs` is an empty list.")
    if options.program and "task" not in config:
        raise HardcaseError("`program` needs its task: add task=NAME.")
    if "task" in config and not (options.program or options.runs):
        raise HardcaseError("`task` needs something to replay: add program=FILE or runs=FOLDER.")
    if options.program and not options.runs:
        if options.earlier:
            raise HardcaseError("`earlier` needs runs, since a program has no history: add runs=FOLDER.")
        return subjects.from_files(_bench(config, config), options.program), []

    roots = options.runs or (Path("outputs"),)
    finished, unfinished = find_runs(roots, objects.task(config["task"]).name if "task" in config else None)
    changes = {name: config["task"][name] for name in task_overrides}
    if "file" not in changes:
        _require_own_files(finished, roots)
    benches = [_bench({**each.config, "task": each.config["task"] | changes}, config) for each in finished]
    chosen = from_runs(list(zip(finished, benches, strict=True)), options.archive)
    if options.program:  # on the runs' own test sets, so that it can be compared with them
        chosen += subjects.from_files(max(benches, key=lambda each: each.budget.test_share), options.program)
    return chosen + (subjects.controls(chosen) if options.controls else []), unfinished


def _bench(origin: dict[str, Any], command: dict[str, Any]) -> Bench:
    """A run's own task, test sets and time limits, unless the command gives others."""
    budget = command.get("budget") or origin.get("budget") or {"name": "paper", "candidates": 1}
    limits = objects.time_limits(origin)
    if limit := command["time_limit"]:
        limits = TimeLimits(**dict.fromkeys(vars(limits), limit))
    own = OwnData(Path(origin["train"]), frozenset(origin["trained_on"])) if origin.get("train") else None
    return Bench(objects.task(origin["task"]), objects.build(Budget, budget, "budget"), limits, own)


def _require_own_files(runs: Sequence[StoredRun], roots: Sequence[Path]) -> None:
    """A task's file is imported, outside the sandbox. One that came with someone's runs must be named."""
    for file in {Path(run.config["task"]["file"]) for run in runs if "file" in run.config["task"]}:
        among_runs = file != file.resolve() or any(file.is_relative_to(root.resolve()) for root in roots)
        if among_runs or not file.is_file():
            why = "is among the runs, and would be imported" if among_runs else "is gone"
            raise HardcaseError(f"The task's file {file} {why}. Name it: task=own task.file=PATH.")
