"""Replays the cells' programs, and gives each cell its value."""

import math
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import cache
from pathlib import Path

import numpy as np

from hardcase.experiments.figures import generation_at
from hardcase.experiments.grid import Grid, Part, Probe
from hardcase.experiments.runs import Search
from hardcase.reports import subjects
from hardcase.reports.bootstrap import Statistic
from hardcase.reports.history import History
from hardcase.reports.replay import Replayer, Trial
from hardcase.reports.rows import Row
from hardcase.reports.statistics import Comparison, Quartiles, Sample, Spread, compare, holm, show_p
from hardcase.reports.subjects import Subject
from hardcase.reports.table import Cell
from hardcase.search import tails

NOT_APPLICABLE = "n/a"


class Measurements:
    def __init__(self) -> None:
        self.rows: dict[Part, Row] = {}
        self._frozen, self._compared = cache(_frozen), cache(self._compare)

    async def replay(
        self, grids: Sequence[Grid], replayer: Replayer, advance: Callable[[int, int], None]
    ) -> None:
        probes = [each for grid in grids for each in grid.probes if each.figure.tested and not obstacle(each)]
        # Replays that keep their trace go first, since they also serve those that do not.
        for traced in (True, False):
            parts = (
                x for each in probes if (each.spec.figure == "convergence") == traced for x in each.parts
            )
            trials = {
                part: [Trial(each, part.split, part.environments, traced) for each in programs]
                for part in dict.fromkeys(parts)
                if part not in self.rows and (programs := self._subjects(part))
            }
            replays = iter(await replayer.replay([x for own in trials.values() for x in own], advance))
            self.rows |= {part: Row([next(replays) for _ in own]) for part, own in trials.items()}

    def cells(self, grid: Grid) -> list[list[Cell]]:
        """Holm's correction is over the tests of a column."""
        cells = [[self._cell(probe) for probe in line] for line in grid.cells]
        for x, first in enumerate(grid.cells[0]):
            if first.spec.show in ("p", "holm"):
                ps = [p if isinstance(p := line[x], float) else None for line in cells]
                for line, p in zip(cells, holm(ps) if first.spec.show == "holm" else ps, strict=True):
                    line[x] = line[x] if isinstance(line[x], str) else show_p(p)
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
        if show == "change" and probe.spec.figure == "failures":
            return f"{tails.mean(ours) - base:+z.1f} pp"
        if show == "change":  # a figure that reads as 0 is no base for a ratio
            usable = round(base, probe.figure.digits)
            return f"{100 * (tails.mean(ours) - base) / abs(base):+z.1f}%" if usable else NOT_APPLICABLE
        if show == "gain":
            sign = 100 if probe.figure.better == "lower" else -100
            gains = sign * np.subtract(theirs, ours) / np.abs(theirs) if all(theirs) else None
            return NOT_APPLICABLE if gains is None else Spread.of(gains.tolist())
        test = self._compared(probe.parts[0], other.parts[0], probe.figure.statistic, probe.spec.figure)
        figure = {"interval": test.interval and test.interval.show(), "d": test.d}.get(show, test.p)
        return NOT_APPLICABLE if figure is None else figure

    def _compare(self, ours: Part, theirs: Part, statistic: Statistic, figure: str) -> Comparison:
        def sample(row: Row) -> Sample:
            if figure != "failures":
                return row.sample
            failed = [[100.0 * each.failed for each in replay.executions] for replay in row.replays]
            return replace(row.sample, losses=np.array(failed))

        return compare(sample(self.rows[ours]), sample(self.rows[theirs]), statistic)

    def _subjects(self, part: Part) -> list[Subject]:
        """None at all if a seed had no valid program at the stage."""
        if part.control is not None:
            controls = part.bench.task.controls
            name = controls[part.control].stem if isinstance(part.control, int) else part.control
            return subjects.from_files(part.bench, Path(name))
        found = []
        for search in chosen(part):
            subject: Subject | None = replace(self._frozen(search), bench=part.bench)
            if subject and part.stage is not None:
                subject = subjects.earlier(subject, number=generation_at(search.run, part.stage).number)
            if subject is None:
                return []
            found.append(subject)
        return found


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


def _frozen(search: Search) -> Subject:
    plan = search.plan
    bench = subjects.Bench(plan.task, plan.budget, plan.time_limits)
    return subjects.from_runs([(search.run, bench)], archives=False)[0]
