"""Tables of what searches cost, and of what failed."""

import textwrap
from collections import Counter
from collections.abc import Sequence

from hardcase.reports.history import History
from hardcase.reports.rows import Row
from hardcase.reports.sheets import Sheet, backbones
from hardcase.reports.statistics import Spread
from hardcase.reports.table import Cell, Column, Line, Section, Table
from hardcase.search import journal
from hardcase.search.stored import BEST, StoredRun

_CAUSES = [
    Column("Cause", left=True),
    Column("Count"),
    Column("%", digits=1),
    Column("Example", left=True),
]

Searches = dict[str, Row]
"""By name."""


def searches(sheets: Sequence[Sheet]) -> Searches:
    """The rows of frozen bests, each from the first sheet that has it."""
    rows: Searches = {}
    for sheet in sheets:
        for row in sheet.rows:
            rows.setdefault(sheet.name(row), row)
    return {
        name: row
        for name, row in rows.items()
        if row.subject.searched and row.subject.program == BEST and row.subject.candidate is not None
    }


def runs_of(row: Row) -> list[StoredRun]:
    return [each.subject.run for each in row.replays if each.subject.run]


def costs(task: str, rows: Searches) -> Table | None:
    def cells(row: Row) -> list[Cell]:
        summaries = [run.summary for run in runs_of(row)]

        def each(name: str) -> Spread:
            mean, std = Spread.of([summary[name] for summary in summaries])
            return Spread(mean, std or None)

        counts: list[Cell] = [len(summaries), *map(each, ("candidates", "executions", "calls"))]
        if not each("tokens").mean:
            return [*counts, None, None, None]
        if any(summary["usd"] is None for summary in summaries):
            return [*counts, each("tokens"), "unpriced", None]
        return [*counts, each("tokens"), each("usd"), each("usd").mean * len(summaries)]

    columns = [Column(title, digits=0) for title in ("Seeds", "Candidates", "Executions", "Calls", "Tokens")]
    table = Table(
        title=f"{task}: what a search took",
        columns=[*columns, Column("Dollars", digits=3), Column("Dollars, all seeds")],
        sections=[Section([Line(name, cells(row)) for name, row in rows.items()])],
        notes=["Means over seeds, with the standard deviation.", backbones(list(rows.items()))],
    )
    return table.without_empty_columns() if rows else None


def replay_failures(sheet: Sheet) -> Table | None:
    lines = []
    for row in sheet.rows:
        for status, count in row.failures.most_common():
            detail = next(each.outcome.detail for each in row.executions if each.outcome.status == status)
            lines.append(_cause(sheet.name(row), status, count, len(row.executions), detail))
    title = f"{sheet.title}: failed executions"
    return (
        Table(title=title, columns=_CAUSES, sections=[Section(lines)], notes=sheet.provenance)
        if lines
        else None
    )


def search_failures(task: str, rows: Searches) -> Table | None:
    lines = []
    for name, row in rows.items():
        counts, examples = Counter[str](), dict[str, str]()
        for run in runs_of(row):
            for status, count, detail in History(run.folder).failures():
                counts[status] += count
                examples.setdefault(status, detail)
        total = sum(run.summary["candidates"] for run in runs_of(row))
        lines += [
            _cause(name, status, count, total, examples[status]) for status, count in counts.most_common()
        ]
    if not lines:
        return None
    notes = ["Each candidate counts once, by its first failure.", backbones(list(rows.items()))]
    return Table(title=f"{task}: failed candidates", columns=_CAUSES, sections=[Section(lines)], notes=notes)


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


def _cause(name: str, status: str, count: int, total: int, detail: str) -> Line:
    return Line(name, [status, count, 100 * count / total, textwrap.shorten(detail, 160, placeholder=" …")])
