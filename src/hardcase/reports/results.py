"""A report's results, on the terminal and as CSV files."""

from collections.abc import Mapping, Sequence
from pathlib import Path

from rich import box
from rich.table import Table
from rich.text import Text

from hardcase.reports.bootstrap import MEAN, Statistic
from hardcase.reports.console import console, say
from hardcase.reports.replay import Replay
from hardcase.reports.rows import Row
from hardcase.search.losses import COLUMNS, as_csv
from hardcase.search.stored import write_text

Tables = Mapping[tuple[str, str], Sequence[Row]]

_FIGURES = ("mean", "cvar", "max", "failure_rate", "objective", "gap", "gap_to_best_known")


def show(tables: Tables, q: float) -> None:
    for (task, split), rows in tables.items():
        table = Table(
            "Method", box=box.SIMPLE_HEAD, title=f"{task}, {split}", title_justify="left", title_style="bold"
        )
        cells = [_cells(row, q) for row in rows]
        headers = [header for header in cells[0] if any(each[header] for each in cells)]
        for header in headers:
            table.add_column(header, justify="right")
        for row, figures in zip(rows, cells, strict=True):
            name = Text.assemble(
                row.subject.title, ("\n" + row.subject.backbone if row.subject.backbone else "", "dim")
            )
            table.add_row(name, *(figures[header] for header in headers))
        console.print(table)
        for row in rows:
            for status, count in row.failures.most_common():
                detail = next(each.outcome.detail for each in row.executions if each.outcome.status == status)
                say(f"  {row.subject.title}: {status} {count} times, for example: {detail}", "yellow")
    say(
        "Losses are in % of the reference, and lower is better. ± is the standard deviation over seeds.",
        "dim",
    )


def _cells(row: Row, q: float) -> dict[str, str]:
    failed = row.failures.total()
    objective, to_best = row.objective, row.gap_to_best_known
    return {
        "Seeds x n": f"{len(row.replays)} x {len(row.replays[0].executions)}",
        "Mean": row.loss(MEAN).show(2),
        f"CVaR {q:g}": row.loss(Statistic(q)).show(2),
        "Max": row.maximum.show(2),
        "Failed %": row.failure_rate(100).show(1),
        "Capped %": f"{100 * row.capped_share:.1f}" if row.capped_share else "",
        "Objective": objective.show() if objective else f"failed {failed} of {len(row.executions)}",
        "To best %": to_best.show(2) if to_best else "",
    }


def write(folder: Path, replays: Sequence[Replay], tables: Tables, q: float) -> None:
    write_text(
        folder / "losses.csv", as_csv(COLUMNS, (row for replay in replays for row in _loss_rows(replay)))
    )
    header = ["task", "split", "method", "llm", "backbone", "seeds", "n", "q", "failed", "capped_share"]
    header += [f"{figure}{part}" for figure in _FIGURES for part in ("", "_std")]
    summary = ([*key, *_summary_row(row, q)] for key, rows in tables.items() for row in rows)
    write_text(folder / "summary.csv", as_csv(header, summary))


def _loss_rows(replay: Replay) -> list[tuple[object, ...]]:
    subject = replay.subject
    method = subject.method if subject.method == "handcrafted" else subject.title
    about = subject.bench.task.name, method, subject.llm, subject.seed, subject.program, replay.split
    return [(*about, *execution.cells()) for execution in replay.executions]


def _summary_row(row: Row, q: float) -> list[object]:
    spreads = [
        row.loss(MEAN),
        row.loss(Statistic(q)),
        row.maximum,
        row.failure_rate(),
        row.objective,
        row.gap,
        row.gap_to_best_known,
    ]
    return [
        *(row.subject.title, row.subject.llm, row.subject.backbone),
        *(len(row.replays), len(row.replays[0].executions), q, row.failures.total(), row.capped_share),
        *(value for spread in spreads for value in spread or (None, None)),
    ]
