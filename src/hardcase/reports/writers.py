"""A table as Markdown, CSV and HTML, and all of its files. Whatever its text holds stays text."""

import re
from functools import cache

import jinja2
from markupsafe import Markup

from hardcase.reports.latex import as_latex
from hardcase.reports.table import Cell, Column, Table, figure_in, plain
from hardcase.search import losses


def table_files(table: Table, stem: str) -> dict[str, str]:
    """The text of `stem`.md, .csv and .tex, by name."""
    return {f"{stem}.md": as_markdown(table), f"{stem}.csv": as_csv(table), f"{stem}.tex": as_latex(table)}


def as_markdown(table: Table) -> str:
    grid = [[_markdown(text) for text in (table.stub, *map(_full_title, table.columns))]]
    for section in table.sections:
        if section.title:
            grid.append([f"*{_markdown(section.title)}*", *[""] * len(table.columns)])
        for name, cells in table.shown(section):
            texts = [f"**{cell.text}**" if cell.best else _markdown(cell.text) for cell in cells]
            grid.append([_markdown(name), *texts])
    widths = [max(3, *map(len, column)) for column in zip(*grid, strict=True)]
    layout = list(zip(widths, [True, *(column.left for column in table.columns)], strict=True))
    grid.insert(1, [":".ljust(width, "-") if left else ":".rjust(width, "-") for width, left in layout])
    lines = (
        " | ".join(
            text.ljust(width) if left else text.rjust(width)
            for text, (width, left) in zip(row, layout, strict=True)
        )
        for row in grid
    )
    body = "\n".join(f"| {line} |" for line in lines)
    notes = (re.sub(r"^(\d*)([-+.)])", r"\1\\\2", _markdown(note)) for note in table.notes)
    return "\n\n".join([f"### {_markdown(table.title)}", body, *notes]) + "\n"


def as_csv(table: Table) -> str:
    """Figures are unrounded, and deviations get columns of their own. The notes fill a last cell."""
    spread = [
        any(_parts(line.cells[index])[1] is not None for line in table.lines)
        for index in range(len(table.columns))
    ]
    header = ["Section", table.stub]
    for column, both in zip(table.columns, spread, strict=True):
        header += [_full_title(column), f"{_full_title(column)} (sd)"][: 1 + both]
    rows: list[list[object]] = []
    for section in table.sections:
        for line in section.lines:
            cells = (_parts(cell)[: 1 + both] for cell, both in zip(line.cells, spread, strict=True))
            notes = "" if rows else " ".join(table.notes)
            rows.append([section.title, line.name, *(part for cell in cells for part in cell), notes])
    first = 0 if any(section.title for section in table.sections) else 1
    return losses.as_csv([*header, "Notes"][first:], (row[first:] for row in rows))


def as_html(table: Table) -> Markup:
    return Markup(templates().get_template("table.html").render(table=table))


@cache
def templates() -> jinja2.Environment:
    return jinja2.Environment(
        loader=jinja2.PackageLoader("hardcase.reports"),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )


def _full_title(column: Column) -> str:
    return ": ".join(filter(None, (column.group, column.title)))


def _parts(cell: Cell) -> tuple[object, object]:
    return figure_in(cell) or (cell, None)


def _markdown(text: str) -> str:
    """An underscore within a word means nothing, and is left readable."""
    return re.sub(r"[\\`*\[\]<>|&~$#]|(?<![^\W_])_|_(?![^\W_])", r"\\\g<0>", plain(text).strip())
