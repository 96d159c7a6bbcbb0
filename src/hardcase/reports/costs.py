"""Tables of what searches cost, finished or not."""

from collections.abc import Mapping, Sequence

from hardcase.reports.notes import origin
from hardcase.reports.rows import Row
from hardcase.reports.statistics import Spread
from hardcase.reports.table import Cell, Column, Line, Section, Table
from hardcase.search import journal
from hardcase.search.stored import StoredRun


def finished(task: str, rows: Mapping[str, Row]) -> Table | None:
    def cells(row: Row) -> list[Cell]:
        summaries = [run.summary for run in row.runs]

        def each(name: str) -> Spread:
            return _spread([summary[name] for summary in summaries])

        variants = _spread([sum(summary.get("variants", {}).values()) for summary in summaries])
        counts: list[Cell] = [len(summaries), each("candidates"), variants if variants.mean else None]
        counts += map(each, ("executions", "calls"))
        if not each("tokens").mean:
            return [*counts, None, None, None]
        if any(summary["usd"] is None for summary in summaries):
            return [*counts, each("tokens"), "unpriced", None]
        return [*counts, each("tokens"), each("usd"), each("usd").mean * len(summaries)]

    titles = "Seeds", "Candidates", "Variants", "Executions", "Calls", "Tokens"
    columns = [Column(title, digits=0) for title in titles]
    varied = any(run.summary.get("variants") for row in rows.values() for run in row.runs)
    variants = ["Variants are the programs that tuning and simplifying ran. They take no call."] * varied
    table = Table(
        title=f"{task}: what a search took",
        columns=[*columns, Column("Dollars", digits=3), Column("Dollars, all seeds")],
        sections=[Section([Line(name, cells(row)) for name, row in rows.items()])],
        notes=[origin(rows.items()), "Means over seeds, with the standard deviation.", *variants],
    )
    return table.without_empty_columns() if rows else None


def _spread(values: Sequence[float]) -> Spread:
    mean, std = Spread.of(values)
    return Spread(mean, std or None)


def unfinished(runs: Sequence[StoredRun]) -> Table | None:
    lines = []
    for run in runs:
        spent = journal.charged(run.folder)
        dollars = "unpriced" if spent.tokens and not spent.usd else float(spent.usd)
        backbone = run.summary.get("backbone") or run.folder.resolve().parent.name.rpartition("-")[0]
        lines.append(Line(str(run.folder), [backbone, spent.calls, spent.tokens, dollars]))
    table = Table(
        title="Not finished, so left out",
        stub="Run",
        columns=[Column("Backbone", left=True), *map(Column, ("Calls", "Tokens", "Dollars"))],
        sections=[Section(lines)],
        notes=["The same discover command goes on with them. A lost call counts at its worst case."],
    )
    return table if lines else None
