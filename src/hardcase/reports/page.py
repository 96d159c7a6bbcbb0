"""`index.html`: one file, with no script and nothing to fetch."""

from collections.abc import Mapping
from importlib.metadata import version
from typing import NamedTuple

from hardcase.reports import drawings
from hardcase.reports.distributions import distributions
from hardcase.reports.drawings import Drawing
from hardcase.reports.replay import Replay
from hardcase.reports.report import Chapter, Report
from hardcase.reports.rows import Row
from hardcase.reports.stories import Story, story
from hardcase.reports.subjects import Subject
from hardcase.reports.writers import as_html, templates
from hardcase.search.losses import Execution

_MOST_PROGRAMS = 300
_ROOM, _ROOM_FOR_ONE = 3_000_000, 200_000
"""Characters of code, prompts and replies."""


class Panel(NamedTuple):
    name: str
    execution: Execution
    drawing: Drawing | None


class Listing(NamedTuple):
    name: str
    subject: Subject
    figures: str
    story: Story


def render(report: Report, plots: Mapping[str, Mapping[str, str]]) -> str:
    """`plots` has each task's inline SVG."""
    share = max(_MOST_PROGRAMS // len(report.chapters), 2)
    programs = {chapter.task: _programs(chapter) for chapter in report.chapters}
    room = min(_ROOM_FOR_ONE, _ROOM // sum(min(len(each), share) for each in programs.values()))
    return (
        templates()
        .get_template("page.html")
        .render(
            report=report,
            plots=plots,
            programs=programs,
            listings=lambda chapter: [_listing(chapter, x, room) for x in programs[chapter.task][:share]],
            hardest=_hardest,
            distributions=distributions,
            html=as_html,
            width=drawings.WIDTH,
            version=version("hardcase"),
        )
    )


def _programs(chapter: Chapter) -> list[Replay]:
    """The recommended one first, then each row's nominee, then the rest."""
    answer = chapter.answer
    first = [answer.recommended, *(row.subject for row in answer.contenders)]
    rank = {id(subject): index for index, subject in reversed(list(enumerate(first)))}
    sheets = [sheet for sheet in chapter.sheets if sheet.split == answer.sheet.split]
    replays = [each for sheet in sheets for row in sheet.rows for each in row.replays]
    return sorted(replays, key=lambda each: rank.get(id(each.subject), len(first)))


def _listing(chapter: Chapter, replay: Replay, room: int) -> Listing:
    row, sheet = Row([replay]), chapter.answer.sheet
    figures = [f"{each.title} {row.loss(each).show(sheet.digits)}" for each in sheet.statistics]
    figures += [f"{row.failures.total():,} failed"] if row.failures else []
    figures += [f"{row.capped_share:.1%} capped"] if row.capped_share else []
    return Listing(
        chapter.answer.called(row), replay.subject, " · ".join(figures), story(replay.subject, room)
    )


def _hardest(chapter: Chapter) -> list[list[Panel]]:
    """For each instance, a panel for each program."""
    columns = []
    for replay in chapter.hardest:
        task, name, panels = replay.subject.bench.task, chapter.answer.called(Row([replay])), []
        for each in replay.executions:
            solved = each.outcome.solved
            drawing = solved and drawings.draw(task, task.instance(each.environment), solved.solution)
            panels.append(Panel(name, each, drawing))
        columns.append(panels)
    return [list(panels) for panels in zip(*columns, strict=True)]
