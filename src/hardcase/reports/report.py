"""A finished evaluation: for each task its answer and tables, and the runs that were left out."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

from hardcase.reports import costs, failures, sheet_tables
from hardcase.reports.answer import Answer
from hardcase.reports.breakdowns import breakdowns
from hardcase.reports.replay import Replay
from hardcase.reports.rows import Row
from hardcase.reports.sheets import Sheet, searches
from hardcase.reports.table import Table
from hardcase.seeds import digest


@dataclass(frozen=True)
class Chapter:
    """One task."""

    answer: Answer
    stages: dict[int, dict[str, Row]]
    """For each earlier budget, the leaders' row by the variant that they led to."""
    hardest: Sequence[Replay]
    """The best contender and the control on the contender's hardest instances, with their solutions."""

    @property
    def sheets(self) -> Sequence[Sheet]:
        return self.answer.sheets

    @property
    def task(self) -> str:
        return self.answer.sheet.task

    @property
    def slug(self) -> str:
        """Safe as a file's name and as an anchor."""
        safe = re.sub(r"[^A-Za-z0-9_-]", "", self.task)[:60]
        return safe if safe == self.task else f"{safe}_{digest(self.task)[:6]}"

    @cached_property
    def searches(self) -> dict[str, Row]:
        return searches(self.sheets)

    @cached_property
    def tables(self) -> dict[Sheet, dict[str, Table]]:
        """By the stem of their files."""
        return {sheet: _present(self._tables(sheet)) for sheet in self.sheets}

    @cached_property
    def search_tables(self) -> dict[str, Table]:
        return _present(
            {
                "costs": costs.finished(self.task, self.searches),
                "failed_candidates": failures.in_searches(self.task, self.searches),
            }
        )

    def stem(self, sheet: Sheet, name: str) -> str:
        return f"{self.slug}/{sheet.split}{sheet.part or ''}_{name}"

    def _tables(self, sheet: Sheet) -> dict[str, Table | None]:
        staged = sheet.split == self.answer.sheet.split
        return {
            "losses": sheet_tables.overview(sheet),
            "cvar_against_baseline": sheet_tables.comparison(sheet, sheet.tail),
            "mean_against_baseline": sheet_tables.comparison(sheet, sheet.statistics[0]),
            "earlier_budgets": sheet_tables.earlier_budgets(sheet, self.stages) if staged else None,
            "seeds": sheet_tables.seeds(sheet),
            "tail_levels": sheet_tables.tail_levels(sheet),
            **breakdowns(sheet),
            "failures": failures.in_replays(sheet),
        }

    def main_tables(self, sheet: Sheet) -> list[str]:
        """Those that are read first. A search for the mean is judged by its objectives."""
        wanted = ["losses"]
        if not sheet.lead.q:
            wanted += ["objective_by_scale"] if sheet.split != "public" else []
        if any(each[sheet.lead][0].interval for each in sheet.comparisons.values()):
            wanted.append(f"{'cvar' if sheet.lead.q else 'mean'}_against_baseline")
        return [name for name in [*wanted, "earlier_budgets"] if name in self.tables[sheet]]


@dataclass(frozen=True)
class Report:
    chapters: Sequence[Chapter]
    replays: Sequence[Replay]
    unfinished: Table | None
    warnings: Sequence[str]
    """What the report lacks."""

    @property
    def sheets(self) -> list[Sheet]:
        return [sheet for chapter in self.chapters for sheet in chapter.sheets]


def _present(tables: dict[str, Table | None]) -> dict[str, Table]:
    return {name: table for name, table in tables.items() if table}
