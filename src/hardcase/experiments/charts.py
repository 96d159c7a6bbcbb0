"""A grid as a plot: a panel for each group of columns, and a colour for each row."""

import math
import textwrap
from collections.abc import Sequence
from itertools import groupby
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from hardcase.arrays import Floats
from hardcase.experiments.definition import Entry
from hardcase.experiments.grid import Grid, Probe
from hardcase.experiments.measuring import Measurements, obstacle
from hardcase.reports import plots
from hardcase.reports.history import History
from hardcase.reports.palette import INK, MUTED, colour
from hardcase.reports.statistics import Spread
from hardcase.reports.table import Cell, figure_in, plain

_WIDTH, _PANELS_ACROSS = 8.0, 3
_PLACES = {"eoh": 0, "refineevo": 1, "roco": 1, "reevo": 2, "hsevo": 3, "mcts_ahd": 4, "funsearch": 5}
_DASHES = ((0, (5, 1.5)), "solid", (0, (1, 1)), (0, (4, 1, 1, 1)), (0, (2.5, 2.5)), (0, (8, 2, 1, 2)))
"""Searches that find the same program would otherwise hide each other."""


def chart_files(
    grid: Grid, cells: Sequence[Sequence[Cell]], measured: Measurements, notes: Sequence[str]
) -> dict[str, bytes]:
    layout = grid.experiment.layout
    if layout == "survival":
        panels = [([y], [0]) for y in range(len(grid.rows))]
    else:
        across = [[x] for x in range(len(grid.columns))] if layout == "curves" else _groups(grid.columns)
        panels = [(ys, xs) for ys in _groups(grid.rows) for xs in across]
    columns = 1 if layout == "survival" else min(len(panels), _PANELS_ACROSS)
    rows = math.ceil(len(panels) / columns)
    with plots.plotting(_WIDTH, (1.9 if layout == "survival" else 2.4) * rows + 0.3) as figure:
        for number, (ys, xs) in enumerate(panels, 1):
            axes = figure.add_subplot(rows, columns, number)
            if layout == "survival":
                _survival(axes, grid.rows[ys[0]].name, grid.cells[ys[0]][0])
            elif layout == "curves":
                _curves(axes, grid, xs[0], measured)
            else:
                _values(axes, grid, cells, ys, xs)
        for line in (line for axes in figure.axes for line in axes.lines):
            line.set_zorder(2.1 if line.is_dashed() else 2)
        if layout == "lines" and len({probe.spec.task for probe in grid.probes}) == 1:
            for ys in _groups(grid.rows):
                own = [axes for axes, panel in zip(figure.axes, panels, strict=True) if panel[0] == ys]
                _level(own, rate=grid.cells[ys[0]][0].spec.figure == "failures")
        plots.legend(figure)
        if len(grid.seeds) > 1 and any(
            len(part.searches) > 1 and not part.best_run for x in grid.probes for part in x.parts
        ):
            notes = [notes[0], "Bands and whiskers are one standard deviation over seeds.", *notes[1:]]
        _caption(figure, grid.experiment.heading, notes)
        return plots.plot_files(figure, grid.experiment.name)


def _looks(grid: Grid, ys: Sequence[int]) -> list[tuple[str, Any]]:
    """A colour and dashes for each row. A method keeps its own in every figure, and a control is grey."""
    methods = [grid.cells[y][0].spec.method for y in ys]
    known = len(set(methods)) == len(methods) and set(methods) <= {None, *_PLACES}
    places = [_PLACES.get(each or "") for each in methods] if known else range(len(ys))
    return [(MUTED, "dashed") if at is None else (colour(at), _DASHES[at % len(_DASHES)]) for at in places]


def _groups(entries: Sequence[Entry]) -> list[list[int]]:
    return [list(run) for _, run in groupby(range(len(entries)), lambda index: entries[index].group)]


def _level(panels: Sequence[Axes], rate: bool) -> None:
    """Gives panels of one figure the same scale. A rate's starts at 0."""
    low, high = min(each.get_ylim()[0] for each in panels), max(each.get_ylim()[1] for each in panels)
    for axes in panels:
        axes.set_ylim((-0.03 * max(1, high), max(1, high)) if rate else (low, high))
    for axes in panels[1:]:
        axes.set_ylabel("")


def _caption(figure: Figure, title: str, notes: Sequence[str]) -> None:
    """Above the panels, so that a plot says what it is wherever it is pasted."""
    lines = textwrap.wrap(plain(" ".join(notes)), 150)
    room = 0.36 + 0.135 * len(lines)
    figure.set_figheight(height := figure.get_figheight() + room)
    figure.set_layout_engine("constrained", rect=(0, 0, 1, 1 - room / height))
    figure.text(0.008, 1 - 0.06 / height, title, va="top", size=9.5, weight="bold")
    figure.text(0.008, 1 - 0.28 / height, "\n".join(lines), va="top", size=7, color=MUTED)


def _mention(axes: Axes, missing: list[str]) -> None:
    """What has no mark is named in its place."""
    if missing:
        reasons = {each.rpartition(": ")[2] for each in missing}
        missing = list(reasons) if len(reasons) == 1 and not axes.has_data() else missing
        text = "\n".join(missing[:8] + ["…"] * (len(missing) > 8))
        axes.text(0.98, 0.98, text, transform=axes.transAxes, ha="right", va="top", size=7, color=MUTED)


def _values(axes: Axes, grid: Grid, cells: Sequence[Sequence[Cell]], ys: list[int], xs: list[int]) -> None:
    """Bars, points or lines. With one column, the rows stand along the axis."""
    layout, missing = grid.experiment.layout, []
    alone = len(xs) == 1 and layout != "lines"
    width = 0.7 if alone else 0.8 / len(ys)
    for index, (y, (shade, dashes)) in enumerate(zip(ys, _looks(grid, ys), strict=True)):
        name, own = grid.rows[y].name, [cells[y][x] for x in xs]
        missing += [
            f"{name}, {grid.columns[x].name}: {c}" for x, c in zip(xs, own, strict=True) if isinstance(c, str)
        ]
        points = [figure_in(each) or Spread(math.nan) for each in own]
        means, errors = [each.mean for each in points], [each.std or math.nan for each in points]
        shift = (index - (len(ys) - 1) / 2) * (0.03 if layout == "lines" else width)
        places = [index] if alone else np.arange(len(xs)) + shift
        if layout == "bars":
            bars = axes.bar(places, means, width, color=shade)
            if alone:
                axes.bar_label(bars, fmt="%.2f", label_type="center", color="white", size=8)
        marks: dict[str, Any] = {"marker": "s" if layout == "bars" else "o", "linestyle": "none"}
        marks |= {"linestyle": dashes if len(ys) > 1 else "solid"} if layout == "lines" else {}
        named = None if alone or len(ys) == 1 else name
        axes.plot(*(([], []) if layout == "bars" else (places, means)), color=shade, gid=named, **marks)
        axes.errorbar(
            places, means, errors, fmt="none", ecolor=INK if layout == "bars" else shade, linewidth=0.9
        )
    labels = [grid.rows[y].name for y in ys] if alone else [grid.columns[x].name for x in xs]
    slanted = len(labels) * max(map(len, labels)) > (90 if len(_groups(grid.columns)) == 1 else 26)
    axes.set_xticks(range(len(labels)), labels, **({"rotation": 35, "ha": "right"} if slanted else {}))  # type: ignore[arg-type]
    axes.set_xlim(-0.6, len(labels) - 0.4)
    probe, column = grid.cells[ys[0]][xs[0]], grid.columns[xs[0]]
    axes.set_title(", ".join(filter(None, [column.group, column.name * alone])))
    heading, show = probe.figure.heading, probe.spec.show
    label = {"gain": "Gain % ↑", "mean": heading}.get(show, f"{heading}, {show}")
    axes.set_ylabel(label[:1].upper() + label[1:])
    _mention(axes, missing)


def _curves(axes: Axes, grid: Grid, x: int, measured: Measurements) -> None:
    missing, looks = [], _looks(grid, range(len(grid.rows)))
    for row, line, (shade, dashes) in zip(grid.rows, grid.cells, looks, strict=True):
        probe = line[x]
        kind = probe.spec.figure
        values = obstacle(probe) or (None if kind == "progress" else measured.by_seed(probe))
        if isinstance(values, str):
            missing.append(f"{row.name}: {values}")
        elif values is None:
            plots.band(
                axes, *_progress(probe), row.name, 0, color=shade, linestyle=dashes, drawstyle="steps-post"
            )
        elif kind == "convergence":
            replays = measured.rows[probe.parts[0]].replays
            traces = [
                [x.outcome.solved and x.outcome.solved.trace for x in each.executions] for each in replays
            ]
            if any(trace is None for own in traces for trace in own):
                missing.append(f"{row.name}: its replays differ")
                continue
            by_seed = np.array(traces).mean(axis=1)
            plots.band(
                axes, np.arange(by_seed.shape[1]) + 1, by_seed, row.name, 0, color=shade, linestyle=dashes
            )
        else:
            tokens = [each.run.summary["tokens"] / 1000 for each in probe.parts[0].searches]
            (spent, spent_error), (mean, error) = Spread.of(tokens), Spread.of(values)
            axes.errorbar(spent, mean, error, spent_error, fmt="none", ecolor=shade, linewidth=0.9)
            axes.plot(spent, mean, "o", color=shade, markersize=6)
    along = {"progress": "Candidates", "convergence": "Iterations", "cost": "Tokens, thousands"}[kind]
    axes.set(title=grid.columns[x].name, xlabel=along, ylabel=probe.figure.heading)
    if len(missing) == len(grid.rows):
        axes.set(xticks=[], yticks=[])
    else:
        axes.set_xlim(0, 1.03 * axes.get_xlim()[1])
        axes.xaxis.set_major_locator(MaxNLocator(5, integer=kind != "cost", steps=[1, 2, 5, 10]))
    _mention(axes, missing)


def _progress(probe: Probe) -> tuple[Floats, Floats]:
    """The best so far after each candidate, from where every seed has a valid one."""
    curves = []
    for search in probe.parts[0].searches:
        entries = History(search.run.folder).candidates(list(range(search.plan.budget.candidates)))
        fitness = np.full(search.plan.budget.candidates, math.inf)
        for entry in entries.values():
            fitness[entry.id] = math.inf if entry.fitness is None else entry.fitness
        curves.append([search.plan.ranking.shown(each) for each in np.minimum.accumulate(fitness).tolist()])
    valid = np.isfinite(curves).all(axis=0)
    return np.flatnonzero(valid).astype(float) + 1, np.array(curves)[:, valid]


def _survival(axes: Axes, title: str, probe: Probe) -> None:
    """Operators by generations. A ring marks a radical rewrite."""
    axes.set(title=title, xlabel="Generation")
    axes.grid(False)
    if words := obstacle(probe):
        axes.set(xticks=[], yticks=[])
        return _mention(axes, [words])
    search = probe.parts[0].searches[0]
    first, *later = History(search.run.folder).generations
    names = list(first.notes["descriptions"])
    counts = np.full((len(names), max(1, len(later))), math.nan)
    most = search.plan.config["method"]["offspring"]
    for x, generation in enumerate(later):
        for name, record in generation.notes.get("operators", {}).items():
            count = counts[names.index(name), x] = record["survived"]
            shade = "white" if count > most / 2 else INK
            axes.text(x + 1, names.index(name), str(count), ha="center", va="center", size=7, color=shade)
        for each in generation.notes.get("refinements", []):
            if each["kind"] == "radical":
                axes.plot(x + 1, names.index(each["operator"]), "o", ms=13, mfc="none", color=colour(1))
    extent = 0.5, counts.shape[1] + 0.5, len(names) - 0.5, -0.5
    image = axes.imshow(counts, "Blues", vmin=0, vmax=most, aspect="auto", extent=extent)
    axes.set_yticks(range(len(names)), names)
    axes.xaxis.set_major_locator(MaxNLocator(integer=True))
    axes.figure.colorbar(image, ax=axes, label="Survivors", ticks=MaxNLocator(integer=True), pad=0.02)
    return None
