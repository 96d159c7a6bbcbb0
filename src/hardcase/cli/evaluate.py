"""`evaluate`: from runs or program files to a report."""

import contextlib
from pathlib import Path
from typing import Annotated, Any

from pydantic import BeforeValidator, Field

from hardcase.cli import objects
from hardcase.errors import HardcaseError
from hardcase.reports import console, results, subjects
from hardcase.reports.replay import Replayer, Trial
from hardcase.reports.rows import tabulate
from hardcase.reports.subjects import Bench, Subject
from hardcase.reports.testsets import TestSets, TestSplit
from hardcase.search import journal, stored
from hardcase.search.budget import Budget
from hardcase.search.plan import TimeLimits
from hardcase.settings import Level, settings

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
    report: Path


def run(config: dict[str, Any], task_overrides: set[str]) -> None:
    options = objects.options(Options, config)
    console.show_logs()
    chosen = _subjects(config, options, task_overrides)
    sets = TestSets(options.split, options.instances, options.data_dir)
    trials = [Trial(each, *split) for each in chosen for split in sets.of(each.bench).items()]
    if trials:
        trusted = all(subjects.NO_MODEL in each.backbone for each in chosen)
        with (
            options.start_workers(trusted) as workers,
            contextlib.closing(Replayer(options.report / "replays.sqlite", workers)) as replayer,
            console.progress("Replaying") as advance,
        ):
            replays = objects.run_to_end(replayer.replay(trials, advance))
        tables = tabulate(replays)
        results.write(options.report, replays, tables, options.q)
        results.show(tables, options.q)
        console.say(f"Report: {options.report}", "bold")
    if sets.unavailable:
        raise HardcaseError("\n".join(sets.unavailable.values()))
    if not trials:
        raise HardcaseError("There is nothing to replay: this task has no such split.")


def _subjects(config: dict[str, Any], options: Options, task_overrides: set[str]) -> list[Subject]:
    if options.program and "task" not in config:
        raise HardcaseError("`program` needs its task: add task=NAME.")
    if "task" in config and not (options.program or options.runs):
        raise HardcaseError("`task` needs something to replay: add program=FILE or runs=FOLDER.")
    chosen = []
    if options.runs or not options.program:
        runs = _finished_runs(options.runs or (Path("outputs"),), config.get("task", {}).get("name"))
        changes = {name: config["task"][name] for name in task_overrides}
        benches = [
            (each, _bench({**each.config, "task": each.config["task"] | changes}, config)) for each in runs
        ]
        chosen += subjects.from_runs(benches, options.archive)
        chosen += subjects.controls(chosen) if options.controls else []
    if options.program:
        chosen += subjects.from_files(_bench(config, config), options.program)
    return chosen


def _finished_runs(roots: tuple[Path, ...], task: str | None) -> list[stored.StoredRun]:
    for root in roots:
        if not root.is_dir():
            raise HardcaseError(
                f"runs={root} is not a folder. `discover` writes runs, by default to outputs."
            )
    runs = [
        run for root in roots for run in stored.find_runs(root) if task in (None, run.config["task"]["name"])
    ]
    for run in runs:
        if not run.finished:
            spent = journal.charged(run.folder)
            console.say(
                f"Not finished, so left out: {run.folder} ({spent.calls} calls, ${spent.usd:.2f})", "yellow"
            )
    if not (finished := [run for run in runs if run.finished]):
        raise HardcaseError(
            f"There is no finished run in {', '.join(map(str, roots))}. Run `discover` first."
        )
    return finished


def _bench(origin: dict[str, Any], command: dict[str, Any]) -> Bench:
    """A run's own task, test sets and time limits, unless the command gives others."""
    budget = command.get("budget") or origin.get("budget") or {"name": "paper", "candidates": 1}
    limits = objects.time_limits(origin)
    if limit := command["time_limit"]:
        limits = TimeLimits(**dict.fromkeys(vars(limits), limit))
    return Bench(objects.task(origin["task"]), objects.build(Budget, budget, "budget"), limits)
