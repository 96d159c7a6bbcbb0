"""From programs to a report, with plain objects.

report = await evaluate(subjects, TestSets(["heldout"], None, None), workers, Settings(folder=folder))
write(report, folder)
"""

import contextlib
import logging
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
from hardcase.reports.rows import replay_rows, tabulate
from hardcase.reports.runs import earlier
from hardcase.reports.sheets import make_sheets, searches
from hardcase.reports.subjects import Subject, display_names
from hardcase.reports.testsets import OWN_INSTANCES, TestSets
from hardcase.reports.writers import table_files
from hardcase.search.concurrency import together
from hardcase.search.stored import StoredRun

log = logging.getLogger("hardcase")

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

    with contextlib.closing(Replayer(settings.folder, executor, advance)) as replayer:
        replays = await replayer.replay(trials)
        by_task = defaultdict(list)
        for sheet in make_sheets(tabulate(replays), display_names(subjects), settings.q, baselines):
            by_task[sheet.task].append(sheet)
        chapters = await together(_chapter(Answer(each), settings, replayer) for each in by_task.values())
    for stage in (stage for chapter in chapters for stage in chapter.stages.values()):
        replays += [each for row in stage.values() for each in row.replays]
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


async def _chapter(answer: Answer, settings: Settings, replayer: Replayer) -> Chapter:
    stages = {n: await replay_rows(_leaders(answer, n), replayer) for n in sorted(set(settings.earlier))}
    if empty := [str(candidates) for candidates, rows in stages.items() if not rows]:
        log.warning(
            f"{answer.sheet.task}: `earlier` has nothing to show at {', '.join(empty)} candidates. "
            "A method's runs must all be that long, and have a leader by then."
        )
    return Chapter(answer, stages, await replayer.replay(_hardest(answer)))


def _leaders(answer: Answer, candidates: int) -> dict[str, list[Trial]]:
    """A row is left out unless every seed had a leader by then, and its search was that long."""
    trials: dict[str, list[Trial]] = {}
    split = answer.sheet.split
    for row in searches([each for each in answer.sheets if each.split == split]).values():
        leaders = [earlier(each.subject, candidates) for each in row.replays]
        if all(leaders) and all(run.summary["candidates"] >= candidates for run in row.runs):
            trials[row.subject.variant] = [Trial(each, split, row.environments) for each in leaders if each]
    return trials


def _hardest(answer: Answer) -> list[Trial]:
    replay = answer.best.replays[0]
    worst = sorted(replay.executions, key=lambda each: -each.gap)[:_HARDEST]
    environments = [each.environment for each in worst]
    keep = can_draw(replay.subject.bench.task)
    return [
        Trial(row.subject, replay.split, environments, keep) for row in (answer.best, answer.control) if row
    ]
