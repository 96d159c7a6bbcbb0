"""A report's figures for other tools: unrounded, one observation a line."""

from collections.abc import Iterator, Sequence

from hardcase.reports.replay import Replay
from hardcase.reports.rows import Row
from hardcase.reports.sheets import Sheet
from hardcase.search.losses import COLUMNS, as_csv

FILES = "losses.csv", "summary.csv", "comparisons.csv"

_FIGURES = ("mean", "cvar", "max", "failure_rate", "objective", "gap", "gap_to_best_known")
_SUMMARY = [
    *("task", "split", "method", "llm", "backbone", "seeds", "n", "q", "failed", "capped_share"),
    *(f"{figure}{part}" for figure in _FIGURES for part in ("", "_std")),
]
_COMPARISONS = (
    *("task", "split", "method", "llm", "backbone", "baseline", "statistic", "n", "difference"),
    *("low", "high", "p", "holm_p", "cohens_d", "basis"),
)


def exports(replays: Sequence[Replay], sheets: Sequence[Sheet]) -> dict[str, str]:
    texts = (
        as_csv(COLUMNS, (line for replay in replays for line in _losses(replay))),
        as_csv(_SUMMARY, (_summary(sheet, row) for sheet in sheets for row in sheet.rows)),
        as_csv(_COMPARISONS, (line for sheet in sheets for line in _comparisons(sheet))),
    )
    return dict(zip(FILES, texts, strict=True))


def _losses(replay: Replay) -> Iterator[tuple[object, ...]]:
    subject = replay.subject
    method = subject.title
    if subject.classical:  # `program` names it, so only its settings are left to say
        method = subject.method + method.removeprefix(subject.program.removesuffix(".py"))
    about = subject.bench.task.name, method, subject.llm, subject.seed, subject.program, replay.split
    return ((*about, *execution.cells()) for execution in replay.executions)


def _about(sheet: Sheet, row: Row) -> tuple[object, ...]:
    return sheet.task, sheet.split, row.subject.title, row.subject.llm, row.subject.backbone


def _summary(sheet: Sheet, row: Row) -> list[object]:
    spreads = [*map(row.loss, sheet.statistics), row.maximum, row.failure_rate()]
    return [
        *_about(sheet, row),
        *(len(row.replays), sheet.size, sheet.tail.q, row.failures.total(), row.capped_share),
        *(
            value
            for spread in [*spreads, row.objective, row.gap, row.gap_to_best_known]
            for value in spread or (None, None)
        ),
    ]


def _comparisons(sheet: Sheet) -> Iterator[tuple[object, ...]]:
    for row, tests in sheet.comparisons.items():
        assert sheet.baseline
        for statistic, (test, adjusted) in tests.items():
            yield (
                *(*_about(sheet, row), sheet.name(sheet.baseline), statistic.title, sheet.size),
                *(test.difference, *(test.interval or (None, None)), test.p, adjusted, test.d, test.basis),
            )
