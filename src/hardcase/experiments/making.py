"""From experiments to their files: check everything, state the cost, search, replay and write."""

import asyncio
import contextlib
from collections import defaultdict
from collections.abc import Sequence
from itertools import count

from hardcase.api import objects
from hardcase.errors import HardcaseError
from hardcase.execution.job import Executor
from hardcase.experiments import notes
from hardcase.experiments.definition import Experiment
from hardcase.experiments.grid import Grid
from hardcase.experiments.measuring import Measurements
from hardcase.experiments.operators import operator_table
from hardcase.experiments.planner import Planner
from hardcase.experiments.request import Request
from hardcase.experiments.runs import Runs, Search
from hardcase.experiments.tables import grid_table, published_table
from hardcase.reports import console
from hardcase.reports.console import say
from hardcase.reports.folder import publish, require_room
from hardcase.reports.replay import Advance, Replayer
from hardcase.reports.terminal import show_table
from hardcase.reports.writers import table_files
from hardcase.search.discovery import Discovery
from hardcase.search.estimate import estimate

_ASK = "name one, as in LLM=gpt-4o-mini"
_SUFFIXES = ("md", "csv", "tex", "png", "pdf")


def make(experiments: Sequence[Experiment], request: Request, dry_run: bool = False) -> None:
    """Writes all that can be made, and then raises `HardcaseError` if anything is missing from it."""
    options, folder = request.options, request.out / "tables"
    skipped = [each.name for each in experiments if each.needs_model and not request.models]
    if len(skipped) == len(experiments):
        raise HardcaseError(
            f"Without a language model, {', '.join(skipped)} would show equal rows or none: {_ASK}."
        )
    planner = Planner(request)
    grids = [planner.grid(each) for each in experiments if each.name not in skipped]
    problems = list(dict.fromkeys(why for grid in grids for why in grid.unavailable))
    if lacking := [grid.experiment.name for grid in grids if not grid.searches]:
        why = "for lack of those files" if problems else "since no cell has a search to run"
        problems.append(f"Not made, {why}: {', '.join(lacking)}.")
    grids = [grid for grid in grids if grid.searches]
    if grids and planner.unused:
        raise HardcaseError(f"No run here has the setting `{planner.unused[0]}`.")
    for name in (grid.experiment.name for grid in grids):
        require_room(folder, [f"{name}.{suffix}" for suffix in _SUFFIXES], name)

    _announce(grids, planner.runs, dry_run)
    if grids and not dry_run:
        planner.runs.check_keys()
        trusted = all(each.plan.trusted for each in planner.runs.all)
        with options.start_workers(trusted) as workers:
            measured = objects.run_to_end(_measure(grids, planner, workers))
        for grid in grids:
            publish(folder, _files(grid, measured, shown=len(grids) == 1), grid.experiment.name)
        say(f"\nWritten to {folder}: {', '.join(grid.experiment.name for grid in grids)}", "bold")
        if faults := [notes.unfinished(each) for each in planner.runs.all if each.fault]:
            problems += ["These runs are not finished, and the tables say so:", *faults]
    if skipped:
        say(f"Skipped, since they need a language model ({_ASK}): {', '.join(skipped)}", "yellow")
    if problems:
        raise HardcaseError("\n".join(problems))


def _announce(grids: Sequence[Grid], runs: Runs, dry_run: bool) -> None:
    for grid in grids if dry_run else []:
        left = sum(not each.finished for each in grid.searches)
        say(f"  {grid.experiment.name:<20}{left:>6} to run, of {len(grid.searches)}")
    say(f"{len(runs.all)} distinct runs, {len(runs.all) - len(runs.left)} of them already finished.", "bold")
    by_backbone = defaultdict(list)
    for search in runs.left:
        by_backbone[search.plan.backbone_title()].append(search.discovery)
    for title, discoveries in by_backbone.items():
        say(f"Estimate for {title}: {estimate(discoveries)}")
    if len(by_backbone) > 1:
        say(f"Estimate in all: {estimate([each.discovery for each in runs.left])}")


async def _measure(grids: Sequence[Grid], planner: Planner, executor: Executor) -> Measurements:
    numbers, left = count(1), len(planner.runs.left)

    def ended(discovery: Discovery) -> None:
        where = discovery.folder.relative_to(discovery.plan.out)
        paid = f", {discovery.cost}" if discovery.plan.backbone.is_model else ""
        say(f"{next(numbers)} of {left} {discovery.state}: {where}{paid}")

    with console.progress("Candidates") as advance:
        watcher = asyncio.create_task(_watch(planner.runs.left, advance))
        try:
            await planner.runs.carry_out(executor, ended)
        finally:
            watcher.cancel()
    measured = Measurements()
    folder = planner.request.out / "report"  # where `evaluate` keeps its replays too
    with (
        console.progress("Replaying") as advance,
        contextlib.closing(Replayer(folder, executor, advance)) as replayer,
    ):
        await measured.replay(grids, replayer)
    return measured


async def _watch(searches: Sequence[Search], advance: Advance) -> None:
    total = sum(each.plan.budget.candidates for each in searches)
    while True:
        advance(sum(each.discovery.candidates for each in searches), total)
        await asyncio.sleep(1)


def _files(grid: Grid, measured: Measurements, shown: bool) -> dict[str, str | bytes]:
    experiment = grid.experiment
    said = [
        *(notes.provenance(grid), *notes.reading(grid)),
        *(*experiment.paper.notes, *experiment.notes),
        *notes.omissions(grid, measured),
    ]
    files: dict[str, str | bytes] = {}
    tables = {f"{experiment.name}-published": published_table(grid)}
    cells = []
    if experiment.layout in ("operators", "rewrites"):
        tables[experiment.name] = operator_table(grid, said)
    elif experiment.layout not in ("curves", "survival"):
        cells = measured.cells(grid)
        tables[experiment.name] = grid_table(grid, cells, said)
    if experiment.layout not in ("table", "operators", "rewrites"):
        from hardcase.experiments.charts import chart_files  # a table does without matplotlib

        files |= chart_files(grid, cells, measured, said)
    for stem, table in sorted(tables.items(), key=lambda pair: pair[0]):
        if table:
            files |= table_files(table, stem)
            if shown and experiment.layout == "table":
                show_table(table)
    return files
