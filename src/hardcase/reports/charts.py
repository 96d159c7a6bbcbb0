"""A task's plots: the searches' progress, their leaders at earlier budgets, and the tails of the losses."""

import math
from collections.abc import Callable, Sequence
from functools import partial

import numpy as np
from matplotlib.axes import Axes
from matplotlib.ticker import EngFormatter, LogLocator, MaxNLocator

from hardcase.arrays import Floats
from hardcase.reports import plots
from hardcase.reports.bootstrap import Statistic
from hardcase.reports.history import Generation, History
from hardcase.reports.palette import MUTED
from hardcase.reports.report import Chapter
from hardcase.reports.sheets import Sheet
from hardcase.reports.subjects import Subject
from hardcase.search.losses import gap_of

_SPENDING = {"candidates": "Candidates", "tokens": "Tokens", "usd": "Dollars"}
_MOST_POINTS = 150

Curve = Sequence[tuple[Generation, float]]


def charts(chapter: Chapter) -> tuple[dict[str, str], dict[str, bytes]]:
    """Those for the page as SVG, and the files of all."""
    label, curves = _curves(chapter)
    drawers: dict[str, Callable[[Axes], None]] = {
        f"progress_by_{spent}": partial(_progress, curves=curves, spent=spent, label=label)
        for spent in _SPENDING
        if any(_steps(seeds, spent) for seeds in curves.values())
    }
    if any(chapter.stages.values()):
        drawers["earlier_budgets"] = partial(_earlier, chapter=chapter)
    for_page = set(drawers)
    sheet = chapter.answer.sheet
    drawers[f"{sheet.split}_tails"] = partial(_tails, sheet=sheet, searches=list(curves))
    inline: dict[str, str] = {}
    files: dict[str, bytes] = {}
    for name, drawer in drawers.items():
        with plots.plotting(4.6, 2.9) as figure:
            axes = figure.subplots()
            drawer(axes)
            axes.set_title(_title(chapter))
            plots.legend(figure)
            files |= plots.plot_files(figure, f"plots/{chapter.slug}/{name}")
            if name in for_page:
                inline[name] = plots.inline_svg(figure)
    return inline, files


def _title(chapter: Chapter) -> str:
    backbones = {row.subject.backbone for row in chapter.searches.values()}
    models = sorted({row.subject.llm for row in chapter.searches.values()})
    return plots.shortened(f"{chapter.task}: {', '.join(backbones if len(backbones) == 1 else models)}")


def _curves(chapter: Chapter) -> tuple[str, dict[str, list[Curve]]]:
    """A ranking by losses picks lucky leaders, and each has its own figure. So such searches are shown
    by one statistic, of all that each leader met in training.
    """
    subjects = {name: [each.subject for each in row.replays] for name, row in chapter.searches.items()}
    rankings = {row.runs[0].config["method"].get("ranking", "objective") for row in chapter.searches.values()}
    common = None if rankings == {"objective"} else chapter.answer.sheet.lead
    label = common.loss_title if common else chapter.answer.best.subject.bench.task.fitness_title
    curves = {name: [_curve(each, common) for each in seeds] for name, seeds in subjects.items()}
    return f"Best {label}, training", curves


def _curve(subject: Subject, common: Statistic | None) -> Curve:
    assert subject.run
    history, task = History(subject.run.folder), subject.bench.task
    if not common:
        return [(each, each.best) for each in history.generations if each.best is not None]
    outcomes = history.outcomes([each.leader for each in history.generations if each.leader is not None])
    figures = {
        leader: common.of(np.array([[task.loss(gap_of(task, each)) for each in own]]))[0]
        for leader, own in outcomes.items()
    }
    return [(each, figures[each.leader]) for each in history.generations if each.leader is not None]


def _steps(seeds: Sequence[Curve], spent: str) -> tuple[Floats, Floats] | None:
    """On one grid, from where every seed has a leader. None if nothing was spent, or its price is unknown."""
    amounts = [[getattr(generation, spent) for generation, _ in curve] for curve in seeds]
    if not all(each and each[-1] for each in amounts):
        return None
    grid = np.unique(np.concatenate(amounts))
    grid = grid[grid >= max(each[0] for each in amounts)]
    grid = grid[:: -math.ceil(len(grid) / _MOST_POINTS)][::-1]
    values = [
        np.array([value for _, value in curve])[np.searchsorted(own, grid, side="right") - 1]
        for curve, own in zip(seeds, amounts, strict=True)
    ]
    return grid, np.array(values)


def _progress(axes: Axes, curves: dict[str, list[Curve]], spent: str, label: str) -> None:
    for index, (name, seeds) in enumerate(curves.items()):
        if steps := _steps(seeds, spent):
            plots.band(axes, *steps, name, index, drawstyle="steps-post", marker="o", markevery=[-1])
    axes.set(xlabel=_SPENDING[spent], ylabel=label)
    axes.set_xlim(left=0)
    axes.xaxis.set_major_locator(MaxNLocator(6, integer=spent != "usd", steps=[1, 2, 5, 10]))
    if spent == "tokens":
        axes.xaxis.set_major_formatter(EngFormatter(sep=""))


def _earlier(axes: Axes, chapter: Chapter) -> None:
    sheet = chapter.answer.sheet
    for index, (name, row) in enumerate(chapter.searches.items()):
        variant = row.subject.variant
        stages = {count: stage[variant] for count, stage in chapter.stages.items() if variant in stage}
        if stages and row in sheet.rows:
            stages[row.runs[0].summary["candidates"]] = row
            by_seed = np.transpose([each.by_seed(sheet.lead) for each in stages.values()])
            plots.band(axes, list(stages), by_seed, name, index, marker="o")
    if control := sheet.control:
        level = control.loss(sheet.lead).mean
        axes.axhline(level, color=MUTED, linestyle="dashed", linewidth=1, gid=sheet.name(control))
    axes.xaxis.set_major_locator(MaxNLocator(6, integer=True))
    axes.set(xlabel="Candidates", ylabel=f"{sheet.lead.title} loss, %, {sheet.split_title}")


def _tails(axes: Axes, sheet: Sheet, searches: Sequence[str]) -> None:
    """A search keeps the colour that it has in the other plots."""
    order = list(dict.fromkeys([*searches, *map(sheet.name, sheet.rows)]))
    ranks = np.unique(np.geomspace(1, sheet.size, _MOST_POINTS).round().astype(int))
    for row in sheet.rows:
        losses = np.sort(row.sample.losses)[:, -ranks]
        look = {"color": MUTED, "linestyle": "dashed"} if row is sheet.control else {}
        plots.band(
            axes, 100 * ranks / sheet.size, losses, sheet.name(row), order.index(sheet.name(row)), **look
        )
    axes.set(xscale="log", xlabel="Instances at least this bad, % (tail shaded)")
    axes.set_ylabel(f"Loss, %, {sheet.split_title}")
    edge = 100 / max(sheet.size, 2)
    axes.set_xlim(100, edge)
    axes.axvspan(max(100 * (1 - sheet.tail.q), edge), edge, color=MUTED, alpha=0.08, linewidth=0)
    plots.plain_numbers(axes.xaxis)
    axes.xaxis.set_major_locator(LogLocator(subs=(1, 2, 5)))
