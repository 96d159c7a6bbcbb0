"""Tables of what failed, by cause: executions in the tests, and candidates in the searches."""

import textwrap
from collections import Counter
from collections.abc import Mapping, Sequence

from hardcase.reports.history import History
from hardcase.reports.notes import origin
from hardcase.reports.rows import Row
from hardcase.reports.sheets import Sheet
from hardcase.reports.table import Column, Line, Section, Table


def in_replays(sheet: Sheet) -> Table | None:
    lines = []
    for row in sheet.rows:
        for status, count in row.failures.most_common():
            detail = next(each.outcome.detail for each in row.executions if each.outcome.status == status)
            lines.append(_cause(sheet.name(row), status, count, len(row.executions), detail))
    return _table(f"{sheet.title}: failed executions", lines, [sheet.provenance])


def in_searches(task: str, searches: Mapping[str, Row]) -> Table | None:
    lines = []
    for name, row in searches.items():
        counts, examples = Counter[str](), dict[str, str]()
        for run in row.runs:
            for status, count, detail in History(run.folder).failures(run.summary["candidates"]):
                counts[status] += count
                examples.setdefault(status, detail)
        total = sum(run.summary["candidates"] for run in row.runs)
        lines += [
            _cause(name, status, count, total, examples[status]) for status, count in counts.most_common()
        ]
    notes = [origin(searches.items()), "Each candidate counts once, by its first failure."]
    return _table(f"{task}: failed candidates", lines, notes)


def _table(title: str, lines: Sequence[Line], notes: Sequence[str]) -> Table | None:
    columns = Column("Cause", left=True), Column("Count"), Column("%", digits=1), Column("Example", left=True)
    return Table(title=title, columns=columns, sections=[Section(lines)], notes=notes) if lines else None


def _cause(name: str, status: str, count: int, total: int, detail: str) -> Line:
    return Line(name, [status, count, 100 * count / total, textwrap.shorten(detail, 160, placeholder=" …")])
