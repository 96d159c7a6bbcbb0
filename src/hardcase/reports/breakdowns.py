"""A sheet's figures by family, by scale and by instance."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from functools import partial

import numpy as np

from hardcase.reports.rows import Row
from hardcase.reports.sheet_tables import (
    by_row,
    deviation_note,
    loss_notes,
    objective_digits,
    objective_direction,
)
from hardcase.reports.sheets import Sheet
from hardcase.reports.statistics import Spread
from hardcase.reports.table import Cell, Column, Line, Reading, Section, Table
from hardcase.reports.testsets import OWN_INSTANCES
from hardcase.tasks.environment import Environment

_MOST_FAMILIES, _MOST_SCALES, _RANGES, _MOST_INSTANCES = 12, 8, 5, 200

Groups = Mapping[str, Callable[[Environment], bool]]


def breakdowns(sheet: Sheet) -> dict[str, Table]:
    """By the stem of their files."""
    environments = sheet.rows[0].environments
    families = list(dict.fromkeys(each.family for each in environments))
    scales = sorted({each.scale for each in environments})
    tables: dict[str, Table] = {}
    if 1 < len(families) <= _MOST_FAMILIES:
        tables |= _by(sheet, "family", {name: partial(_of_family, name) for name in sorted(families)}, False)
    if len(scales) > 1:
        exact = len(scales) <= _MOST_SCALES
        runs = [part.tolist() for part in np.array_split(scales, len(scales) if exact else _RANGES)]
        groups = {"-".join(map(str, sorted({x[0], x[-1]}))): partial(_of_scale, x) for x in runs}
        tables |= _by(sheet, "scale", groups, exact)
    if sheet.split in ("public", OWN_INSTANCES) and 1 < sheet.size <= _MOST_INSTANCES:
        tables["by_instance"] = _by_instance(sheet)
    return tables


def _by(sheet: Sheet, noun: str, groups: Groups, objectives: bool) -> dict[str, Table]:
    parts = {row: [part for x in groups.values() if (part := row.where(x))] for row in sheet.rows}
    headings = [
        f"{name} (n={len(x.environments)})" for name, x in zip(groups, parts[sheet.rows[0]], strict=True)
    ]

    def table(title: str, kind: Column, figure: Callable[[Row], Cell], notes: Sequence[str]) -> Table:
        columns = [replace(kind, title=heading) for heading in headings]
        return by_row(sheet, f"{title} by {noun}", columns, lambda x: [*map(figure, parts[x])], notes)

    tables, deviation = {}, deviation_note(sheet)
    if objectives:
        better = objective_direction(sheet)
        kind = Column("", better=better, digits=objective_digits(sheet))
        notes = [f"A {better} objective is better.", *deviation]
        tables[f"objective_by_{noun}"] = table("Objective", kind, lambda x: x.or_failures(x.objective), notes)
    if any(part.gap_to_best_known for row in parts.values() for part in row):
        kind, notes = Column("", better="lower", digits=3), ["In % of the best-known value.", *deviation]
        tables[f"to_best_by_{noun}"] = table("Gap to best known", kind, _to_best, notes)
    for stem, statistic in zip(("mean", "cvar"), sheet.statistics, strict=True):
        kind, figure = Column("", better="lower", digits=sheet.digits), partial(Row.loss, statistic=statistic)
        tables[f"{stem}_by_{noun}"] = table(statistic.title, kind, figure, loss_notes(sheet))
    return tables


def _by_instance(sheet: Sheet) -> Table:
    def objective(row: Row, index: int) -> Cell:
        values = [replay.executions[index].outcome.objective for replay in row.replays]
        valid = [each for each in values if each is not None]
        return Spread.of(valid) if valid == values else f"failed {values.count(None)} of {len(values)}"

    better, digits = objective_direction(sheet), objective_digits(sheet)
    columns = [Column("Scale"), Column("Best known")]
    columns += [Column(sheet.name(row), "Objective", digits=digits) for row in sheet.rows]
    lines = [
        Line(
            each.instance,
            [
                str(each.scale),
                None if (best := each.best_known) is None else Reading(best, f"{best:.{digits}f}"),
                *(objective(row, index) for row in sheet.rows),
            ],
            better,
        )
        for index, each in enumerate(sheet.rows[0].environments)
    ]
    return Table(
        title=f"{sheet.title}: Objective by instance",
        stub="Instance",
        columns=columns,
        sections=[Section(lines)],
        notes=[sheet.provenance, f"A {better} objective is better.", *deviation_note(sheet)],
    ).without_empty_columns()


def _to_best(row: Row) -> Cell:
    known = all(each.best_known is not None for each in row.environments)
    return row.or_failures(row.gap_to_best_known) if known else None


def _of_family(family: str, environment: Environment) -> bool:
    return environment.family == family


def _of_scale(scales: Sequence[int], environment: Environment) -> bool:
    return scales[0] <= environment.scale <= scales[-1]
