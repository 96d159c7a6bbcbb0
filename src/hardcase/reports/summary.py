"""A report in short, on the terminal. The answer comes last, where the eye is."""

from dataclasses import replace

from rich.text import Text

from hardcase.reports.console import console, say
from hardcase.reports.report import Report
from hardcase.reports.table import plain
from hardcase.reports.terminal import show_table


def show(report: Report) -> None:
    for chapter in report.chapters:
        notes: dict[str, None] = {}
        for sheet, tables in chapter.tables.items():
            for table in (tables[name] for name in chapter.main_tables(sheet)):
                show_table(replace(table, notes=table.notes[:1]))
                notes |= dict.fromkeys(table.notes[1:])
            for line in tables["failures"].lines if "failures" in tables else []:
                cause, count, _, example = line.cells
                console.print(Text(plain(f"{line.name}: {count} x {cause}, as in: {example}"), "yellow"))
        console.print(Text("\n" + plain(" ".join(notes)), "dim"))
    if report.unfinished:
        show_table(report.unfinished)
    for answer in (chapter.answer for chapter in report.chapters):
        console.print(Text("\n" + plain(f"{answer.sheet.task}: {answer.headline}"), "bold"))
        console.print(Text(plain(" ".join(answer.sentences))))
        if answer.recommended:
            say(plain(f"Program: {answer.recommended.path}"))
