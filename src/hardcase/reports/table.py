"""A table, apart from any format. `writers`, `latex` and `terminal` give it one."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import groupby
from typing import Literal, NamedTuple

from hardcase.reports.statistics import Spread, show_p

Better = Literal["lower", "higher"]


class Reading(NamedTuple):
    """A figure that reads as `text`, such as `+0.3%`. It is never the best, and a CSV file has its value."""

    value: float
    text: str
    std: float | None = None

    @classmethod
    def of_p(cls, p: float | None) -> Reading | str:
        return show_p(p) if p is None else cls(p, show_p(p))


Cell = Spread | float | Reading | str | None
"""An `int` is shown whole, and None as an empty cell. Only numbers can be the best."""


@dataclass(frozen=True)
class Column:
    title: str
    group: str = ""
    """A heading above this column and its neighbours of the same group."""
    better: Better | None = None
    """Puts the column's best in bold."""
    digits: int = 2
    left: bool = False


@dataclass(frozen=True)
class Line:
    name: str
    cells: Sequence[Cell]
    better: Better | None = None
    """For a table whose rivals stand side by side: puts the line's best in bold, in each column group."""
    digits: int | None = None
    """In place of the columns' own."""


@dataclass(frozen=True)
class Section:
    """Lines compete for bold only within their section."""

    lines: Sequence[Line]
    title: str = ""
    apart: bool = False
    """For figures that we did not measure, such as published ones: set off, and never in bold."""


class Shown(NamedTuple):
    value: str
    deviation: str = ""
    best: bool = False

    @property
    def text(self) -> str:
        return f"{self.value} ± {self.deviation}" if self.deviation else self.value


@dataclass(frozen=True, kw_only=True)
class Table:
    title: str
    stub: str = "Method"
    """The heading of the lines' names."""
    columns: Sequence[Column]
    sections: Sequence[Section]
    notes: Sequence[str] = ()
    """The first says where the figures come from, and goes wherever they do."""

    def __post_init__(self) -> None:
        for line in self.lines:
            if len(line.cells) != len(self.columns):
                raise ValueError(f"`{line.name}` has {len(line.cells)} cells for {len(self.columns)} columns")

    @property
    def lines(self) -> list[Line]:
        return [line for section in self.sections for line in section.lines]

    @property
    def groups(self) -> list[tuple[str, int]]:
        """Each heading and the columns that it spans, or nothing if no column has a group."""
        spans = [(group, len(list(run))) for group, run in groupby(each.group for each in self.columns)]
        return spans if any(group for group, _ in spans) else []

    def keeping(self, indices: Sequence[int]) -> Table:
        sections = [
            replace(section, lines=[replace(x, cells=[x.cells[i] for i in indices]) for x in section.lines])
            for section in self.sections
        ]
        return replace(self, columns=[self.columns[index] for index in indices], sections=sections)

    def abreast(self, widths: Sequence[int], room: int) -> list[list[int]]:
        """The columns in runs that fit the room. Those of one group stay together if they can."""
        runs: list[list[int]] = [[]]
        for group, run in groupby(range(len(widths)), lambda x: self.columns[x].group):
            members = list(run)
            whole = group and sum(widths[x] for x in members) <= room
            for block in [members] if whole else [[x] for x in members]:
                if runs[-1] and sum(widths[x] for x in runs[-1] + block) > room:
                    runs.append([])
                runs[-1] += block
        return runs

    def without_empty_columns(self) -> Table:
        indices = range(len(self.columns))
        return self.keeping([i for i in indices if any(x.cells[i] not in (None, "") for x in self.lines)])

    def shown(self, section: Section) -> list[tuple[str, list[Shown]]]:
        """Figures that read the same tie, and a figure without a rival is not the best of anything."""
        lines = section.lines
        grid = [
            [
                _shown(cell, column.digits if line.digits is None else line.digits)
                for cell, column in zip(line.cells, self.columns, strict=True)
            ]
            for line in lines
        ]
        contests: dict[tuple[object, ...], list[tuple[float, int, int]]] = defaultdict(list)
        for y, line in enumerate([] if section.apart else lines):
            for x, column in enumerate(self.columns):
                better = line.better or column.better
                if better and not isinstance(line.cells[x], Reading | str | None):
                    value = float(grid[y][x].value.replace(",", ""))
                    contest = (y, column.group) if line.better else (x,)
                    contests[contest].append((value if better == "lower" else -value, y, x))
        for rivals in contests.values():
            best = min(rivals)[0]
            for value, y, x in rivals if len(rivals) > 1 else []:
                grid[y][x] = grid[y][x]._replace(best=value == best)
        return [(plain(line.name), cells) for line, cells in zip(lines, grid, strict=True)]


def plain(text: str) -> str:
    """On one line, without the characters that would steer a terminal or break a file."""
    return "".join(char if char.isprintable() else " " for char in text)


def figure_in(cell: Cell) -> Spread | None:
    """Unrounded. None for words."""
    if isinstance(cell, Reading):
        return Spread(cell.value, cell.std)
    return Spread(cell) if isinstance(cell, int | float) else cell if isinstance(cell, Spread) else None


def _shown(cell: Cell, digits: int) -> Shown:
    match cell:
        case Spread(mean, std):
            form = f"z.{digits}f" if digits else "z,.0f"
            return Shown(format(mean, form), "" if std is None else format(std, form))
        case Reading(_, text):
            return Shown(text)
        case int():
            return Shown(f"{cell:,}")
        case float():
            return Shown(f"{cell:z.{digits}f}")
    return Shown(plain(cell or ""))
