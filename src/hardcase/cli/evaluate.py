"""`evaluate`: from runs or program files to a report."""

from pathlib import Path
from typing import Annotated, Any

from pydantic import BeforeValidator, Field

from hardcase.api import objects
from hardcase.errors import HardcaseError
from hardcase.reports import console, evaluation, subjects, summary
from hardcase.reports.subjects import Bench, Subject
from hardcase.reports.testsets import TestSets, TestSplit
from hardcase.search import stored
from hardcase.search.budget import Budget
from hardcase.search.plan import TimeLimits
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


def check(config: dict[str, Any], task_overrides: set[str]) -> tuple[objects.CommonOptions, bool]:
    """Finds a mistake without writing anything. Gives the options, and whether the programs are trusted."""
    options = objects.options(Options, config)
    return options, _trusted(options, _subjects(config, options, task_overrides)[0])


def run(config: dict[str, Any], task_overrides: set[str]) -> None:
    options = objects.options(Options, config)
    console.show_logs()
    chosen, unfinished = _subjects(config, options, task_overrides)
    sets = TestSets(options.split, options.instances, options.data_dir)
    wanted = evaluation.Settings(
        folder=options.report, q=options.q, baseline=options.baseline, earlier=options.earlier or ()
    )
    trusted = _trusted(options, chosen)
    with options.start_workers(trusted) as workers, console.progress("Replaying") as advance:
        report = objects.run_to_end(evaluation.evaluate(chosen, sets, workers, wanted, unfinished, advance))
    evaluation.write(report, options.report)
    summary.show(report)
    console.say(f"\nReport: {options.report / evaluation.PAGE}", "bold")
    if report.warnings:
        raise HardcaseError("\n".join(report.warnings))


def _trusted(options: Options, chosen: list[Subject]) -> bool:
    given_baseline = options.baseline and Path(options.baseline).is_file()
    return not given_baseline and all(subjects.NO_MODEL in each.backbone for each in chosen)


def _subjects(
    config: dict[str, Any], options: Options, task_overrides: set[str]
) -> tuple[list[Subject], list[stored.StoredRun]]:
    """The programs to replay, and the runs that are not finished."""
    if options.program and "task" not in config:
        raise HardcaseError("`program` needs its task: add task=NAME.")
    if "task" in config and not (options.program or options.runs):
        raise HardcaseError("`task` needs something to replay: add program=FILE or runs=FOLDER.")
    if options.program and not options.runs:
        if options.earlier:
            raise HardcaseError("`earlier` needs runs, since a program has no history: add runs=FOLDER.")
        return subjects.from_files(_bench(config, config), options.program), []

    roots = options.runs or (Path("outputs"),)
    finished, unfinished = evaluation.find_runs(roots, config.get("task", {}).get("name"))
    changes = {name: config["task"][name] for name in task_overrides}
    benches = [_bench({**each.config, "task": each.config["task"] | changes}, config) for each in finished]
    chosen = subjects.from_runs(list(zip(finished, benches, strict=True)), options.archive)
    if options.program:  # on the runs' own test sets, so that it can be compared with them
        chosen += subjects.from_files(max(benches, key=lambda each: each.budget.test_share), options.program)
    return chosen + (subjects.controls(chosen) if options.controls else []), unfinished


def _bench(origin: dict[str, Any], command: dict[str, Any]) -> Bench:
    """A run's own task, test sets and time limits, unless the command gives others."""
    budget = command.get("budget") or origin.get("budget") or {"name": "paper", "candidates": 1}
    limits = objects.time_limits(origin)
    if limit := command["time_limit"]:
        limits = TimeLimits(**dict.fromkeys(vars(limits), limit))
    return Bench(objects.task(origin["task"]), objects.build(Budget, budget, "budget"), limits)
