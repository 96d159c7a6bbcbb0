"""Cuts a table into pieces that each fit a page, since LaTeX neither wraps nor breaks a float."""

import textwrap
from dataclasses import replace
from itertools import zip_longest

from hardcase.reports.table import Line, Section, Table

_WIDTH, _GUTTER = 124, 3
"""In characters. About 100 fit 16.5 cm, and graphicx shrinks the table by the rest."""
_HEIGHT = 36
"""In lines, with room for the notes."""
_TEXT_WIDTH = 38


def pieces(table: Table) -> list[Table]:
    """The last has all the notes. Others with figures of ours have the first, which names their origin."""
    found = [piece for part in _across(_wrapped(table)) for piece in _down(part)]
    return [
        replace(
            piece,
            title=table.title + (f", part {number} of {len(found)}" if len(found) > 1 else ""),
            notes=table.notes if number == len(found) else table.notes[: not piece.sections[0].apart],
        )
        for number, piece in enumerate(found, 1)
    ]


def _wrapped(table: Table) -> Table:
    def lines(line: Line) -> list[Line]:
        cells = [textwrap.wrap(x, _TEXT_WIDTH) or [""] if isinstance(x, str) else [x] for x in line.cells]
        return [
            replace(line, name="" if y else line.name, cells=x) for y, x in enumerate(zip_longest(*cells))
        ]

    sections = [replace(each, lines=[y for x in each.lines for y in lines(x)]) for each in table.sections]
    return replace(table, sections=sections)


def _across(table: Table) -> list[Table]:
    # A line whose cells compete with each other would get a best in every part.
    if any(line.better for line in table.lines) or any(column.left for column in table.columns):
        return [table]
    shown = [line for section in table.sections for line in table.shown(section)]
    widths = [
        _GUTTER + max(len(column.title), *(len(cells[x].text) for _, cells in shown))
        for x, column in enumerate(table.columns)
    ]
    names = max(len(table.stub), *(len(name) for name, _ in shown))
    return [table.keeping(run) for run in table.abreast(widths, max(_WIDTH - names, _WIDTH // 2))]


def _down(table: Table) -> list[Table]:
    """A section stays whole if its lines compete with each other."""
    pages: list[list[Section]] = [[]]
    for whole in table.sections:
        step = len(whole.lines) if any(column.better for column in table.columns) else _HEIGHT
        for start in range(0, len(whole.lines), step):
            section = replace(whole, lines=whole.lines[start : start + step])
            if pages[-1] and sum(len(each.lines) + 1.5 for each in [*pages[-1], section]) > _HEIGHT:
                pages.append([])
            pages[-1].append(section)
    return [replace(table, sections=page) for page in pages]
