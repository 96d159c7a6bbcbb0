"""From programs to a report, with plain objects.

report = await evaluate(subjects, TestSets(["heldout"], None, None), workers, Settings(folder=folder))
write(report, folder)
"""

import contextlib
from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from hardcase.errors import HardcaseError
from hardcase.execution.job import Executor
from hardcase.reports import costs, exports, page
from hardcase.reports.answer import Answer
from hardcase.reports.baseline import with_baseline
from hardcase.reports.drawings import can_draw
from hardcase.reports.folder import publish, require_room
from hardcase.reports.replay import Advance, Replayer, Trial
from hardcase.reports.report import Chapter, Report
from hardcase.reports.rows import Row, replay_rows, tabulate
from hardcase.reports.sheets import make_sheets, searches
from hardcase.reports.subjects import Subject, display_names, earlier
from hardcase.reports.testsets import OWN_INSTANCES, TestSets
from hardcase.reports.writers import table_files
from hardcase.search import journal, stored
from hardcase.search.stored import StoredRun

PAGE = "index.html"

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
    advance: Advance = lambda *_: None,
) -> Report:
    """Replays what is not on record yet."""
    subjects, baselines = with_baseline(subjects, settings.baseline)
    require_room(settings.folder, [PAGE, *exports.FILES])
    trials = [
        Trial(each, split, environments, split == OWN_INSTANCES and len(environments) <= _FEW_INSTANCES)
        for each in subjects
        for split, environments in sets.of(each.bench).items()
    ]
    if not trials:
        nothing = "There is nothing to replay: this task has no such split."
        raise HardcaseError("\n".join(sets.unavailable.values()) or nothing)

    with contextlib.closing(Replayer(settings.folder, executor)) as replayer:
        replays = await replayer.replay(trials, advance)
        by_task = defaultdict(list)
        for sheet in make_sheets(tabulate(replays), display_names(subjects), settings.q, baselines):
            by_task[sheet.task].append(sheet)
        chapters = []
        for answer in map(Answer, by_task.values()):
            stages = {n: await _stage(answer, n, replayer, advance) for n in sorted(set(settings.earlier))}
            replays += [each for stage in stages.values() for row in stage.values() for each in row.replays]
            chapters.append(Chapter(answer, stages, await replayer.replay(_hardest(answer), advance)))
    return Report(chapters, replays, costs.unfinished(unfinished), list(sets.unavailable.values()))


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


async def _stage(answer: Answer, candidates: int, replayer: Replayer, advance: Advance) -> dict[str, Row]:
    """A row is left out unless every seed had a leader by then, and its search was that long."""
    trials: dict[str, list[Trial]] = {}
    split = answer.sheet.split
    for row in searches([each for each in answer.sheets if each.split == split]).values():
        leaders = [earlier(each.subject, candidates) for each in row.replays]
        if all(leaders) and all(run.summary["candidates"] >= candidates for run in row.runs):
            trials[row.subject.variant] = [Trial(each, split, row.environments) for each in leaders if each]
    return await replay_rows(trials, replayer, advance)


def _hardest(answer: Answer) -> list[Trial]:
    replay = answer.best.replays[0]
    worst = sorted(replay.executions, key=lambda each: -each.gap)[:_HARDEST]
    environments = [each.environment for each in worst]
    keep = can_draw(replay.subject.bench.task)
    return [
        Trial(row.subject, replay.split, environments, keep) for row in (answer.best, answer.control) if row
    ]
