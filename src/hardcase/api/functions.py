"""The two commands as Python functions, for scripts and notebooks. They do without Hydra."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

from hardcase.api import configs, discovering, evaluating, objects
from hardcase.errors import HardcaseError
from hardcase.reports.statistics import Spread
from hardcase.reports.testsets import TestSplit
from hardcase.search.stored import StoredRun


class Result(NamedTuple):
    """A row of a report's main table. Each figure has its `mean` and `std` over seeds."""

    task: str
    split: str
    method: str
    backbone: str
    seeds: int
    mean: Spread
    cvar: Spread
    max: Spread
    failure_rate: Spread
    objective: Spread | None
    """None if anything failed."""


def discover(
    task: str | Path = "cvrp",
    method: str | Path = "cvar",
    *,
    llm: str = "mutator",
    budget: str = "quick",
    seed: int | range = 0,
    out: str | Path = "outputs",
    settings: Mapping[str, object] | None = None,
) -> list[StoredRun]:
    """Runs a search for each seed, or goes on with it, and gives the finished runs.

    `task` and `method` are names, or `.py` files of your own. `settings` are any other keys of the command,
    such as `{"method.q": 0.8, "budget.usd": 5}`. Raises `HardcaseError` where the command would fail.
    """
    if isinstance(seed, range) and seed.step != 1:
        raise HardcaseError(f"Bad value for seed, {seed}: a range of seeds rises in steps of 1.")
    seeds = f"{seed.start}..{seed.stop - 1}" if isinstance(seed, range) else seed
    keys = {**_choice("task", task), **_choice("method", method), "llm": llm, "budget": budget}
    config = configs.compose("discover", {**keys, "seed": seeds, "out": out, **(settings or {})})
    options, discoveries = discovering.prepare(config)
    if not options.dry_run:
        discovering.check_backbone(discoveries)
        with options.start_workers(trusted=discoveries[0].plan.trusted) as workers:
            objects.run_to_end(discovering.search(discoveries, workers))
        discovering.require_finished(discoveries)
    return [StoredRun(each.folder) for each in discoveries]


def evaluate(
    runs: str | Path | Sequence[str | Path | StoredRun] | None = None,
    *,
    task: str | Path | None = None,
    program: str | Path | None = None,
    split: TestSplit | Sequence[TestSplit] = ("heldout", "transfer", "public"),
    instances: str | Path | None = None,
    report: str | Path = "outputs/report",
    settings: Mapping[str, object] | None = None,
) -> list[Result]:
    """Replays runs, or a `program` on a `task`, writes the report, and gives its rows.

    `settings` are any other keys of the command. Raises `HardcaseError` where the command would fail.
    """
    if not isinstance(runs, str | Path | None):
        runs = [each.folder if isinstance(each, StoredRun) else each for each in runs]
    keys = {"runs": runs, "program": program, "split": split, "instances": instances, "report": report}
    overrides = {**keys, **_choice("task", task), **(settings or {})}
    config = configs.compose("evaluate", overrides)
    made = evaluating.prepare(config, configs.named_in("task", overrides)).carry_out()
    if made.warnings:
        raise HardcaseError("\n".join(made.warnings))
    return [
        Result(
            *(sheet.task, sheet.split, row.subject.title, row.subject.backbone, len(row.replays)),
            mean=row.loss(sheet.statistics[0]),
            cvar=row.loss(sheet.tail),
            max=row.maximum,
            failure_rate=row.failure_rate(),
            objective=row.objective,
        )
        for sheet in made.sheets
        for row in sheet.rows
    ]


def _choice(group: str, choice: str | Path | None) -> dict[str, object]:
    return {group: "own", f"{group}.file": choice} if str(choice).endswith(".py") else {group: choice}
