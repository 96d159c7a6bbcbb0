"""A table on the terminal. Columns that do not fit continue below, so no figure is ever cut or wrapped."""

import rich.table
from rich import box
from rich.cells import cell_len
from rich.console import Console
from rich.text import Text

from hardcase.reports.console import console
from hardcase.reports.table import Table, plain

_GUTTER = 2
_NAME_WIDTH = 22
"""Names wrap at this width before any column moves below."""


def show_table(table: Table, on: Console = console) -> None:
    shown = [table.shown(section) for section in table.sections]
    lines = [line for section in shown for line in section]
    widths = [
        _GUTTER + max(map(cell_len, [column.group, column.title, *(cells[x].text for _, cells in lines)]))
        for x, column in enumerate(table.columns)
    ]
    names = [table.stub, *(name for name, _ in lines), *(section.title for section in table.sections)]
    room = on.width - min(_NAME_WIDTH, max(map(cell_len, names)))
    parts = table.abreast(widths, room)

    on.print(Text("\n" + plain(table.title), "bold"))
    for part in parts:
        grid = rich.table.Table(
            box=box.SIMPLE_HEAD, show_edge=False, padding=(0, 0, 0, 1), pad_edge=False, header_style=""
        )
        grid.add_column(Text(plain(table.stub)), overflow="fold")
        for x in part:
            column = table.columns[x]
            heading = Text("\n".join(map(plain, filter(None, (column.group, column.title)))))
            grid.add_column(heading, justify="left" if column.left else "right", no_wrap=True)
        for section, rows in zip(table.sections, shown, strict=True):
            if section.title:
                grid.add_row(Text(plain(section.title), "italic"))
            for name, cells in rows:
                figures = (Text(cells[x].text, "bold" if cells[x].best else "") for x in part)
                grid.add_row(Text(name), *figures, style="dim" if section.apart else None)
            grid.add_section()
        on.print(*([] if part is parts[0] else [""]), grid)
    for note in table.notes:
        on.print(Text(plain(note), "dim"))
