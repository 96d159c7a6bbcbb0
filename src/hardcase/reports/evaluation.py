"""From programs to a report, with plain objects.

report = await evaluate(subjects, TestSets(["heldout"], None, None), workers, Settings(folder=folder))
write(report, folder)
"""

import contextlib
from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from hardcase.errors import HardcaseError
from hardcase.execution.job import Executor
from hardcase.reports import accounts, exports, page
from hardcase.reports.answer import Answer
from hardcase.reports.drawings import can_draw
from hardcase.reports.folder import publish, require_room
from hardcase.reports.replay import Replayer, Trial
from hardcase.reports.report import Chapter, Report
from hardcase.reports.rows import Row, tabulate
from hardcase.reports.sheets import make_sheets
from hardcase.reports.subjects import Subject, controls, display_names, earlier, from_files
from hardcase.reports.testsets import OWN_INSTANCES, TestSets
from hardcase.reports.writers import table_files
from hardcase.search import journal, stored
from hardcase.search.stored import StoredRun

PAGE, STORE = "index.html", "replays.sqlite"

_HARDEST = 3
_FEW_INSTANCES = 64
"""Up to this many of the user's instances keep their solutions at once, so that none runs twice."""


@dataclass(frozen=True, kw_only=True)
class Settings:
    folder: Path
    """Holds the replays that are kept for next time."""
    q: float = 0.9
    baseline: str | None = None
    earlier: Sequence[int] = ()
    """Numbers of candidates at which each run's leader is replayed too."""


def find_runs(roots: Sequence[Path], task: str | None = None) -> tuple[list[StoredRun], list[StoredRun]]:
    """The finished runs, of which there must be one, and the unfinished."""
    for root in roots:
        if not root.is_dir():
            raise HardcaseError(
                f"runs={root} is not a folder. `discover` writes runs, by default to outputs."
            )
    found = {run.folder.resolve(): run for root in roots for run in stored.find_runs(root)}
    runs = [run for run in found.values() if task in (None, run.config["task"]["name"])]
    finished, unfinished = [run for run in runs if run.finished], [run for run in runs if not run.finished]
    if not finished:
        where = f"There is no finished run{f' of {task}' if task else ''} in {', '.join(map(str, roots))}."
        spent = [(run.folder, journal.charged(run.folder)) for run in unfinished]
        listed = "".join(f"\nNot finished: {at} ({each.calls} calls, ${each.usd:.2f})" for at, each in spent)
        raise HardcaseError(f"{where} Run `discover` {'again, to go on' if listed else 'first'}.{listed}")
    return finished, unfinished


async def evaluate(
    subjects: Sequence[Subject],
    sets: TestSets,
    executor: Executor,
    settings: Settings,
    unfinished: Sequence[StoredRun] = (),
    advance: Callable[[int, int], None] = lambda *_: None,
) -> Report:
    """Replays what is not on record yet. `advance` is told the executions done, and their total."""
    subjects, baselines = _with_baseline(subjects, settings.baseline)
    require_room(settings.folder, [PAGE, *exports.FILES])
    trials = [
        Trial(each, split, environments, split == OWN_INSTANCES and len(environments) <= _FEW_INSTANCES)
        for each in subjects
        for split, environments in sets.of(each.bench).items()
    ]
    if not trials:
        nothing = "There is nothing to replay: this task has no such split."
        raise HardcaseError("\n".join(sets.unavailable.values()) or nothing)

    with contextlib.closing(Replayer(settings.folder / STORE, executor)) as replayer:
        replays = await replayer.replay(trials, advance)
        by_task = defaultdict(list)
        for sheet in make_sheets(tabulate(replays), display_names(subjects), settings.q, baselines):
            by_task[sheet.task].append(sheet)
        chapters = []
        for answer in map(Answer, by_task.values()):
            stages = {n: await _stage(answer, n, replayer, advance) for n in sorted(set(settings.earlier))}
            replays += [each for stage in stages.values() for row in stage.values() for each in row.replays]
            chapters.append(Chapter(answer, stages, await replayer.replay(_hardest(answer), advance)))
    return Report(chapters, replays, accounts.unfinished(unfinished), list(sets.unavailable.values()))


def write(report: Report, folder: Path) -> None:
    files: dict[str, str | bytes] = {**exports.exports(report.replays, report.sheets)}
    inline: dict[str, Mapping[str, str]] = {}
    for chapter in report.chapters:
        for sheet, tables in chapter.tables.items():
            for name, table in tables.items():
                files |= table_files(table, f"tables/{chapter.stem(sheet, name)}")
        for name, table in chapter.search_tables.items():
            files |= table_files(table, f"tables/{chapter.slug}/{name}")
        if chapter.searches:  # a report on given programs does without matplotlib, and is quick
            from hardcase.reports.charts import charts

            inline[chapter.task], plots = charts(chapter)
            files |= plots
    if report.unfinished:
        files |= table_files(report.unfinished, "tables/unfinished")
    publish(folder, {**files, PAGE: page.render(report, inline)})


def _with_baseline(subjects: Sequence[Subject], name: str | None) -> tuple[list[Subject], frozenset[str]]:
    """The subjects, with the baseline if it is a classical program or a file, and its variants."""
    subjects = list(subjects)
    if name is None:
        return subjects, frozenset()
    classical = controls(subjects)
    if not _called(subjects, name):
        subjects += _called(classical, name)
    if not _called(subjects, name) and Path(name).is_file():
        if len({each.bench.task.name for each in subjects}) > 1:
            raise HardcaseError(f"baseline={name} is a program for one task: add task=NAME.")
        subjects += from_files(subjects[0].bench, Path(name))
    names, matches = display_names([*subjects, *classical]), _called(subjects, name)
    if not matches:
        raise HardcaseError(f"There is no baseline `{name}`. Choose from {_choices(names.values())}.")
    variants = defaultdict(set)
    for each in matches:  # a control has a variant for each test setting, and each goes to its own sheet
        variants[each.bench.task.name].add(each.program if each.classical else names[each.variant])
    for task, rows in variants.items():
        if len(rows) > 1:
            raise HardcaseError(f"baseline={name} fits several rows of {task}. Choose from {_choices(rows)}.")
    return subjects, frozenset(each.variant for each in matches)


def _called(subjects: Sequence[Subject], name: str) -> list[Subject]:
    """By the row's full name or, failing that, by any part of it."""
    names = display_names(subjects)

    def aliases(each: Subject) -> tuple[object, ...]:
        if each.run and each.searched:
            return each.title, each.method, each.llm, each.run.summary["label"]
        return each.program, Path(each.program).stem, each.path and str(each.path)

    exact = [each for each in subjects if names[each.variant] == name]
    return exact or [each for each in subjects if name in aliases(each)]


def _choices(names: Iterable[str]) -> str:
    return ", ".join(f"`{name}`" for name in sorted(set(names)))


async def _stage(
    answer: Answer, candidates: int, replayer: Replayer, advance: Callable[[int, int], None]
) -> dict[str, Row]:
    """A row is left out unless every seed had a leader by then, and its search was that long."""
    trials: dict[str, list[Trial]] = {}
    split = answer.sheet.split
    for row in accounts.searches([each for each in answer.sheets if each.split == split]).values():
        leaders = [earlier(each.subject, candidates=candidates) for each in row.replays]
        if all(leaders) and all(run.summary["candidates"] >= candidates for run in accounts.runs_of(row)):
            trials[row.subject.variant] = [Trial(each, split, row.environments) for each in leaders if each]
    replays = iter(await replayer.replay([each for row in trials.values() for each in row], advance))
    return {variant: Row([next(replays) for _ in row]) for variant, row in trials.items()}


def _hardest(answer: Answer) -> list[Trial]:
    replay = answer.best.replays[0]
    worst = sorted(replay.executions, key=lambda each: -each.gap)[:_HARDEST]
    environments = [each.environment for each in worst]
    keep = can_draw(replay.subject.bench.task)
    return [
        Trial(row.subject, replay.split, environments, keep) for row in (answer.best, answer.control) if row
    ]
