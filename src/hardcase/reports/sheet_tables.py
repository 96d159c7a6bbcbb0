"""The tables of a whole sheet. `breakdowns` has those of its parts."""

from collections.abc import Callable, Sequence

from hardcase.reports.bootstrap import CONFIDENCE, RESAMPLES, Statistic
from hardcase.reports.notes import DEVIATION, failed_and_capped
from hardcase.reports.rows import Row
from hardcase.reports.sheets import Sheet
from hardcase.reports.statistics import BOOTSTRAP_SEEDS, Comparison, Quartiles, t_interval
from hardcase.reports.table import Better, Cell, Column, Line, Reading, Section, Table

UNITS = "Losses are in % of the reference, and lower is better."
INTERVAL = f"{CONFIDENCE:.0%} interval"

_TAIL_LEVELS = (0.5, 0.8, 0.9, 0.95, 0.99)
_BASES = {
    "bootstrap": f"p is from a paired two-sided bootstrap with {RESAMPLES:,} resamples.",
    "t": f"Below {BOOTSTRAP_SEEDS} seeds there is a t-interval over seeds, and no p.",
    "one seed": "n/a with one seed.",
    "no variance": "n/a where the difference does not vary.",
    "few environments": "n/a with too few instances.",
}


def by_row(
    sheet: Sheet,
    title: str,
    columns: Sequence[Column],
    cells: Callable[[Row], Sequence[Cell]],
    notes: Sequence[str],
    rows: Sequence[Row] | None = None,
) -> Table:
    lines = [Line(sheet.name(row), cells(row)) for row in (sheet.rows if rows is None else rows)]
    table = Table(
        title=f"{sheet.title}: {title}",
        columns=columns,
        sections=[Section(lines)],
        notes=[sheet.provenance, *notes],
    )
    return table.without_empty_columns()


def loss_notes(sheet: Sheet, others: Sequence[Row] = ()) -> list[str]:
    """For a table of losses that has no columns for their failures and caps."""
    named = [(sheet.name(row), [row]) for row in sheet.rows] + [(row.subject.title, [row]) for row in others]
    return [UNITS, *deviation_note(sheet), *failed_and_capped(named)]


def deviation_note(sheet: Sheet) -> list[str]:
    return [DEVIATION] if any(len(row.sample.seeds) > 1 for row in sheet.rows) else []


def objective_direction(sheet: Sheet) -> Better:
    return "higher" if sheet.rows[0].subject.bench.task.problem.maximise else "lower"


def objective_digits(sheet: Sheet) -> int:
    objectives = [abs(each.outcome.objective or 0) for each in sheet.rows[0].replays[0].executions]
    return 1 if max(objectives) >= 1000 else 2 if max(objectives) >= 100 else 3


def overview(sheet: Sheet) -> Table:
    """Objectives of different sizes are not averaged: they have a table by scale."""
    rows = sheet.rows
    one_scale = len({each.scale for each in rows[0].environments}) == 1
    known = all(each.best_known is not None for each in rows[0].environments)
    failed, capped = any(row.failures for row in rows), any(row.capped_share for row in rows)
    columns = [
        Column("Seeds"),
        *(Column(x, better="lower", digits=sheet.digits) for x in ("Mean", sheet.tail.title, "Max")),
        *(Column("Failed %"), Column("Capped %")),
        Column("Objective", better=objective_direction(sheet), digits=objective_digits(sheet)),
        Column("To best %", better="lower", digits=3),
    ]

    def cells(row: Row) -> list[Cell]:
        return [
            len(row.replays) if row.subject.searched else None,
            *(*map(row.loss, sheet.statistics), row.maximum),
            row.failure_rate(100),
            100 * row.capped_share if capped else None,
            row.or_failures(row.objective) if one_scale else None,
            row.or_failures(row.gap_to_best_known) if known else None,
        ]

    notes = [UNITS, *deviation_note(sheet)]
    notes += [f"A failure's loss is {rows[0].failure_loss:g}."] * failed
    notes += [f"Losses are capped at {rows[0].loss_cap:g}."] * capped
    notes += ["To best is the mean gap to the best-known value."] * known
    return by_row(sheet, f"losses on {sheet.size:,} instance{'s' * (sheet.size != 1)}", columns, cells, notes)


def comparison(sheet: Sheet, statistic: Statistic) -> Table | None:
    tests = {row: each[statistic] for row, each in sheet.comparisons.items()}
    if not (tests and sheet.baseline):
        return None
    several = sum(test.p is not None for test, _ in tests.values()) > 1

    def cells(row: Row) -> list[Cell]:
        test, adjusted = tests[row]
        return [
            Reading(test.difference, f"{test.difference:+z.{sheet.digits}f}"),
            test.interval.show(sheet.digits) if test.interval else "n/a",
            Reading.of_p(test.p),
            Reading.of_p(adjusted) if several else None,
            "n/a" if test.d is None else test.d,
        ]

    return by_row(
        sheet,
        f"{statistic.title} against {sheet.name(sheet.baseline)}",
        [*map(Column, ("Difference", INTERVAL, "p", "Holm p", "Cohen's d"))],
        cells,
        ["A negative difference is better.", *_bases([test for test, _ in tests.values()])],
        list(tests),
    )


def seeds(sheet: Sheet) -> Table | None:
    digits = sheet.digits

    def cells(row: Row) -> list[Cell]:
        values = row.by_seed(sheet.lead)
        quartiles, interval = Quartiles.of(values), t_interval(values)
        ends = (quartiles.lowest, quartiles.highest)
        return [
            *(row.loss(sheet.lead), interval.show(digits) if interval else "n/a"),
            *(quartiles.median, quartiles.iqr),
            *(f"{end:z.{digits}f} (seed {row.sample.seeds[values.index(end)]})" for end in ends),
        ]

    columns = [
        *(Column("Mean", better="lower", digits=digits), Column(INTERVAL)),
        *(Column("Median", better="lower", digits=digits), Column("IQR", digits=digits)),
        *(Column("Best"), Column("Worst")),
    ]
    rows = [row for row in sheet.rows if len(row.sample.seeds) > 1]
    notes = [*loss_notes(sheet), "The interval is Student's t, over seeds."]
    return by_row(sheet, f"{sheet.lead.title} over seeds", columns, cells, notes, rows) if rows else None


def tail_levels(sheet: Sheet) -> Table | None:
    """A level whose tail is less than one instance would only repeat the maximum."""
    levels = [x for q in sorted({*_TAIL_LEVELS, sheet.tail.q}) if (x := Statistic(q)).tail(sheet.size).r >= 1]
    if len(levels) < 2:
        return None
    columns = [Column(each.title, better="lower", digits=sheet.digits) for each in levels]
    return by_row(sheet, "tail levels", columns, lambda row: [*map(row.loss, levels)], loss_notes(sheet))


def earlier_budgets(sheet: Sheet, stages: dict[int, dict[str, Row]]) -> Table | None:
    """`stages` has, for each number of candidates, the leaders' row by the variant that they led to."""
    rows = [row for row in sheet.rows if any(row.subject.variant in stage for stage in stages.values())]

    def leaders(row: Row) -> list[Row | None]:
        return [stage.get(row.subject.variant) for stage in stages.values()]

    def cells(row: Row) -> list[Cell]:
        return [each.loss(sheet.lead) if each else "n/a" for each in [*leaders(row), row]]

    columns = [Column(f"{count:,}", "Candidates", "lower", sheet.digits) for count in stages]
    columns.append(Column("Frozen", better="lower", digits=sheet.digits))
    notes = loss_notes(sheet, [each for row in rows for each in leaders(row) if each])
    notes.append("Each is the leader of the last generation within that budget.")
    title = f"{sheet.lead.title} at earlier budgets"
    return by_row(sheet, title, columns, cells, notes, rows) if rows else None


def _bases(tests: Sequence[Comparison]) -> list[str]:
    return [words for basis, words in _BASES.items() if any(test.basis == basis for test in tests)]
