"""`evaluate`: makes the report, with a display."""

from typing import Any

from hardcase.api import evaluating, objects
from hardcase.errors import HardcaseError
from hardcase.reports import console, evaluation, summary


def check(config: dict[str, Any], task_overrides: set[str]) -> tuple[objects.CommonOptions, bool]:
    """Finds a mistake without writing anything. Gives the options, and whether the programs are trusted."""
    assignment = evaluating.prepare(config, task_overrides)
    return assignment.options, assignment.trusted


def run(config: dict[str, Any], task_overrides: set[str]) -> None:
    console.show_logs()
    assignment = evaluating.prepare(config, task_overrides)
    with console.progress("Replaying") as advance:
        report = assignment.carry_out(advance)
    summary.show(report)
    console.say(f"\nReport: {assignment.options.report / evaluation.PAGE}", "bold")
    if report.warnings:
        raise HardcaseError("\n".join(report.warnings))
