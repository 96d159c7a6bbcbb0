"""Replays the cells' programs, and gives each cell its value."""

import math
from collections.abc import Sequence
from dataclasses import replace
from functools import cache
from pathlib import Path

import numpy as np

from hardcase.experiments.figures import generation_at
from hardcase.experiments.grid import Grid, Part, Probe
from hardcase.experiments.runs import Search
from hardcase.reports.bootstrap import Statistic
from hardcase.reports.history import History
from hardcase.reports.replay import Replayer, Trial
from hardcase.reports.rows import Row, replay_rows
from hardcase.reports.runs import earlier, from_runs
from hardcase.reports.statistics import Comparison, Quartiles, Sample, Spread, compare, holm
from hardcase.reports.subjects import Subject, from_files
from hardcase.reports.table import Cell, Reading
from hardcase.search import tails

NOT_APPLICABLE = "n/a"


class Measurements:
    def __init__(self) -> None:
        self.rows: dict[Part, Row] = {}
        self._compared = cache(self._compare)

    async def replay(self, grids: Sequence[Grid], replayer: Replayer) -> None:
        probes = [each for grid in grids for each in grid.probes if each.figure.tested and not obstacle(each)]
        # Replays that keep their trace go first, since they also serve those that do not.
        for traced in (True, False):
            parts = (
                x for each in probes if (each.spec.figure == "convergence") == traced for x in each.parts
            )
            trials = {
                part: [Trial(each, part.split, part.environments, traced) for each in programs]
                for part in dict.fromkeys(parts)
                if part not in self.rows and (programs := _subjects(part))
            }
            self.rows |= await replay_rows(trials, replayer)

    def cells(self, grid: Grid) -> list[list[Cell]]:
        """Holm's correction is over all the cells that ask for it."""
        cells = [[self._cell(probe) for probe in line] for line in grid.cells]
        ps = {
            (y, x): cell.value
            for y, line in enumerate(cells)
            for x, cell in enumerate(line)
            if grid.cells[y][x].spec.show == "holm" and isinstance(cell, Reading)
        }
        for (y, x), p in zip(ps, holm(list(ps.values())), strict=True):
            cells[y][x] = Reading.of_p(p)
        return cells

    def by_seed(self, probe: Probe) -> list[float] | str:
        """With the tasks weighed equally, or else the words that stand in the cell."""
        if words := obstacle(probe):
            return words
        by_task = []
        for part in probe.parts:
            if probe.figure.recorded:
                values = [probe.figure.recorded(each.run) for each in chosen(part)]
            elif probe.figure.tested and (row := self.rows.get(part)):
                means = [probe.figure.tested(Row([replay])) for replay in row.replays]
                if None in means:
                    return str(row.or_failures(None) or NOT_APPLICABLE)
                values = [each and each.mean for each in means]
            else:
                values = [None]
            if None in values:
                return "no program"
            by_task.append([float(each or 0) for each in values])
        return [tails.mean(each) for each in zip(*by_task, strict=True)]

    def _cell(self, probe: Probe) -> Cell:
        if isinstance(values := self.by_seed(probe), str):
            return values
        if probe.against:
            return self._against(probe, values, probe.against)
        quartiles, lower = Quartiles.of(values), probe.figure.better == "lower"
        return {
            "median": quartiles.median,
            "iqr": quartiles.iqr if len(values) > 1 else NOT_APPLICABLE,
            "worst": quartiles.highest if lower else quartiles.lowest,
            "best": quartiles.lowest if lower else quartiles.highest,
        }.get(probe.spec.show, Spread.of(values))

    def _against(self, probe: Probe, ours: list[float], other: Probe) -> Cell:
        if isinstance(theirs := self.by_seed(other), str):
            return theirs
        show, base = probe.spec.show, tails.mean(theirs)
        change = tails.mean(ours) - base
        if show == "change" and probe.spec.figure == "failures":
            return Reading(change, f"{change:+z.1f} pp")
        if show == "change":
            if not round(base, probe.figure.digits):  # a figure that reads as 0 is no base for a ratio
                return NOT_APPLICABLE
            return Reading(percent := 100 * change / abs(base), f"{percent:+z.1f}%")
        if show == "gain":
            sign = 100 if probe.figure.better == "lower" else -100
            gains = sign * np.subtract(theirs, ours) / np.abs(theirs) if all(theirs) else None
            return NOT_APPLICABLE if gains is None else Spread.of(gains.tolist())
        test = self._compared(probe.parts[0], other.parts[0], probe.figure.statistic, probe.spec.figure)
        if show == "interval":
            return test.interval.show() if test.interval else NOT_APPLICABLE
        if show == "d":
            return NOT_APPLICABLE if test.d is None else Reading(test.d, f"{test.d:z.2f}")
        return Reading.of_p(test.p)

    def _compare(self, ours: Part, theirs: Part, statistic: Statistic, figure: str) -> Comparison:
        def sample(row: Row) -> Sample:
            if figure != "failures":
                return row.sample
            failed = [[100.0 * each.failed for each in replay.executions] for replay in row.replays]
            return replace(row.sample, losses=np.array(failed))

        return compare(sample(self.rows[ours]), sample(self.rows[theirs]), statistic)


def _subjects(part: Part) -> list[Subject]:
    """None at all if a seed had no valid program at the stage."""
    if part.control:
        return from_files(part.bench, Path(part.control))
    frozen = from_runs([(search.run, part.bench) for search in chosen(part)], archives=False)
    if part.stage is None:
        return frozen
    leaders = [earlier(x, generation_at(x.run, part.stage).candidates) for x in frozen if x.run]
    return [each for each in leaders if each] if all(leaders) else []


def obstacle(probe: Probe) -> str | None:
    """A mean over the seeds that happened to finish would not be the mean that the table names."""
    searches = [search for part in probe.parts for search in part.searches]
    if faults := sum(each.fault is not None for each in searches):
        return f"unfinished {faults} of {len(searches)}"
    return probe.absent


def chosen(part: Part) -> Sequence[Search]:
    if not (part.best_run and part.searches):
        return part.searches

    def fitness(search: Search) -> float:
        best = search.run.summary["best"]["candidate"]
        value = History(search.run.folder).candidates([best])[best].fitness
        return math.inf if value is None else value

    return [min(part.searches, key=fitness)]
