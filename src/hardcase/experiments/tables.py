"""A grid as a table, with the paper's own figures apart."""

import re
from collections.abc import Sequence
from dataclasses import replace
from itertools import groupby

from hardcase.experiments.definition import Entry, Published
from hardcase.experiments.grid import Grid, Probe, untitled
from hardcase.reports.notes import DEVIATION
from hardcase.reports.statistics import Spread
from hardcase.reports.table import Better, Cell, Column, Line, Reading, Section, Table


def grid_table(grid: Grid, cells: Sequence[Sequence[Cell]], notes: Sequence[str]) -> Table:
    experiment = grid.experiment
    looks = [[_look(probe) for probe in line] for line in grid.cells]
    if experiment.transposed:
        columns = [Column(row.name, row.group) for row in grid.rows]
        lines = [
            Line(column.name, own, *first)
            for column, own, first in zip(grid.columns, zip(*cells, strict=True), looks[0], strict=True)
        ]
        sections = _sections(grid.columns, lines)
    else:
        # With a column of changes, the methods stand side by side before it, and each line has its best.
        across = any(probe.spec.show == "change" for probe in grid.probes)
        columns = [
            Column(column.name, column.group, None if across else better, digits)
            for column, (better, digits) in zip(grid.columns, looks[0], strict=True)
        ]
        lines = [
            Line(row.name, own, first[0] if across else None)
            for row, own, (first, *_) in zip(grid.rows, cells, looks, strict=True)
        ]
        sections = _sections(grid.rows, lines)
    if any(isinstance(cell, Spread) and cell.std is not None for line in cells for cell in line):
        notes = [notes[0], DEVIATION, *notes[1:]]
    table = Table(
        title=experiment.heading, stub=experiment.stub, columns=columns, sections=sections, notes=notes
    )
    return _with_published(table, grid)


def published_table(grid: Grid) -> Table | None:
    """For published figures whose columns are not ours."""
    experiment = grid.experiment
    if not (published := experiment.published) or not published.columns:
        return None
    lines = [Line(name, _printed(cells)) for name, cells in published.rows.items()]
    return Table(
        title=f"Published, not measured here: {experiment.paper.title}, {published.source}",
        stub=experiment.stub,
        columns=[Column(title) for title in published.columns],
        sections=[Section(lines, apart=True)],
        notes=_cautions(grid, published),
    )


def _look(probe: Probe) -> tuple[Better | None, int]:
    """Which way is better, and the digits."""
    if probe.spec.show == "gain":
        return "higher", 2
    if probe.against:
        return None, 2
    return "lower" if probe.spec.show == "iqr" else probe.figure.better, probe.figure.digits


def _sections(entries: Sequence[Entry], lines: Sequence[Line]) -> list[Section]:
    runs = groupby(zip(entries, lines, strict=True), lambda pair: pair[0].group)
    return [Section([line for _, line in pairs], group) for group, pairs in runs]


def _with_published(table: Table, grid: Grid) -> Table:
    """A column that the budget trimmed stays, empty, so that the published rows are whole."""
    experiment = grid.experiment
    if not (published := experiment.published) or published.columns:
        return table
    entries = experiment.entries(experiment.columns, grid.request.backbones)
    shown = [x for x, entry in enumerate(entries) if entry not in grid.trimmed]
    kept = dict(zip(shown, table.columns, strict=True))
    peers = {entries[x].group: column for x, column in kept.items() if entries[x].group}
    columns = [
        kept.get(x) or replace(peers.get(group, Column("", untitled(group))), title=untitled(name))
        for x, (group, name, _) in enumerate(entries)
    ]

    def widened(line: Line) -> Line:
        cells = dict(zip(shown, line.cells, strict=True))
        return replace(line, cells=[cells.get(x, "not run") for x in range(len(entries))])

    sections = [replace(each, lines=list(map(widened, each.lines))) for each in table.sections]
    lines = [Line(name, _printed(cells)) for name, cells in published.rows.items()]
    title = f"Published: {experiment.paper.title}, {published.source}"
    return replace(
        table,
        columns=columns,
        sections=[*sections, Section(lines, title, apart=True)],
        notes=[*table.notes, *_cautions(grid, published)],
    )


def _cautions(grid: Grid, published: Published) -> list[str]:
    small = [
        f"Ours are from the {grid.request.budget} budget, with shorter searches and fewer test instances."
    ]
    return [grid.experiment.paper.published, *small * (grid.request.budget != "paper"), *published.notes]


def _printed(cells: str) -> list[Cell]:
    """As the paper prints them, and as numbers for the CSV."""

    def cell(text: str) -> Cell:
        match = re.fullmatch(r"([-+]?\d+(?:\.\d+)?)(?: ± (\d+(?:\.\d+)?))?(?:%| pp)?", text)
        return Reading(float(match[1]), text, float(match[2]) if match[2] else None) if match else text

    return [cell(each.strip().replace("±", " ± ")) for each in cells.split("|")]
