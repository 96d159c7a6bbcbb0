"""A sheet is the rows of one task and split that can stand in one table, with their comparisons."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

from hardcase.reports import notes
from hardcase.reports.bootstrap import MEAN, Statistic
from hardcase.reports.rows import Row
from hardcase.reports.statistics import Comparison, compare, holm
from hardcase.reports.testsets import OWN_INSTANCES
from hardcase.search.stored import BEST

_SPLIT_TITLES = {"heldout": "held-out", OWN_INSTANCES: "your instances"}


@dataclass(frozen=True, eq=False, kw_only=True)
class Sheet:
    task: str
    split: str
    part: int = 0
    """From 1, where runs differ in their environments or loss scale, and so get a sheet each."""
    rows: Sequence[Row]
    names: Mapping[str, str]
    """By variant."""
    tail: Statistic
    lead: Statistic
    """The one that decides: the mean, or `tail`."""
    chosen: frozenset[str] = frozenset()
    """The variants that `baseline` names."""

    @property
    def split_title(self) -> str:
        return _SPLIT_TITLES.get(self.split, self.split) + (f", set {self.part}" if self.part else "")

    @property
    def title(self) -> str:
        return f"{self.task}, {self.split_title}"

    @property
    def statistics(self) -> tuple[Statistic, Statistic]:
        return MEAN, self.tail

    @property
    def size(self) -> int:
        return len(self.rows[0].environments)

    def name(self, row: Row) -> str:
        return self.names[row.subject.variant]

    @cached_property
    def control(self) -> Row | None:
        """The classical program that does best here, which is the hardest to beat."""
        classical = (row for row in self.rows if row.subject.classical)
        return min(classical, key=lambda row: (row.loss(self.lead).mean, row.loss(MEAN).mean), default=None)

    @property
    def baseline(self) -> Row | None:
        return next((row for row in self.rows if row.subject.variant in self.chosen), self.control)

    @cached_property
    def comparisons(self) -> dict[Row, dict[Statistic, tuple[Comparison, float | None]]]:
        """Each row against the baseline, with its p-value after Holm's correction for that statistic."""
        if not (baseline := self.baseline):
            return {}
        made: dict[Row, dict[Statistic, tuple[Comparison, float | None]]] = defaultdict(dict)
        for statistic in self.statistics:
            rivals = (row for row in self.rows if row is not baseline)
            tests = {row: compare(row.sample, baseline.sample, statistic) for row in rivals}
            for row, adjusted in zip(tests, holm([test.p for test in tests.values()]), strict=True):
                made[row][statistic] = tests[row], adjusted
        return dict(made)

    @cached_property
    def digits(self) -> int:
        """Enough to tell the rows apart."""
        means = [row.loss(MEAN).mean for row in self.rows]
        return 3 if 0 < max(means) - min(means) < 0.1 else 2

    @cached_property
    def provenance(self) -> str:
        """What each table must say: the backbones, and how the rows are not alike."""
        return " ".join([notes.origin((self.name(row), row) for row in self.rows), *notes.unlike(self.rows)])


def make_sheets(
    tables: Mapping[tuple[str, str], Sequence[Row]],
    names: Mapping[str, str],
    q: float,
    chosen: frozenset[str],
) -> list[Sheet]:
    """Within a split, the sheet with the most environments comes first."""
    sheets = []
    for (task, split), rows in tables.items():
        rankings = {run.config["method"].get("ranking", "mean") for row in rows for run in row.runs}
        whole = Sheet(
            task=task,
            split=split,
            rows=rows,
            names=names,
            tail=Statistic(q),
            lead=MEAN if rankings <= {"mean", "objective"} else Statistic(q),
            chosen=chosen,
        )
        groups = defaultdict(list)
        for row in rows:  # losses compare only on the same environments and scale
            groups[row.failure_loss, row.loss_cap, *(each.key for each in row.environments)].append(row)
        parts = sorted(groups.values(), key=lambda part: -len(part[0].environments))
        for number, part in enumerate(parts, 1):
            sheets.append(replace(whole, rows=_without_twins(part), part=number if len(parts) > 1 else 0))
    return sheets


def searches(sheets: Sequence[Sheet]) -> dict[str, Row]:
    """The rows of frozen bests by name, each from the first sheet that has it."""
    rows: dict[str, Row] = {}
    for sheet in sheets:
        for row in sheet.rows:
            rows.setdefault(sheet.name(row), row)
    return {
        name: row
        for name, row in rows.items()
        if row.subject.searched and row.subject.program == BEST and row.subject.candidate is not None
    }


def _without_twins(rows: Sequence[Row]) -> list[Row]:
    """Each control once, though seeds, and some test settings, repeat its results."""
    kept: dict[object, Row] = {}
    for row in rows:
        if row.subject.classical:
            kept.setdefault((row.subject.source, row.sample.losses.tobytes()), Row(row.replays[:1]))
        else:
            kept[row] = row
    return list(kept.values())
