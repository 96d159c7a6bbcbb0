"""`discover`: carries the runs out, with a display."""

from typing import Any

from hardcase.api import discovering, objects
from hardcase.cli import interrupts
from hardcase.reports import console, progress


def check(config: dict[str, Any]) -> tuple[objects.CommonOptions, bool]:
    """Finds a mistake without writing anything. Gives the options, and whether the programs are trusted."""
    options, discoveries = discovering.prepare(config)
    if not options.dry_run:
        discovering.check_backbone(discoveries)
    return options, discoveries[0].plan.trusted


def run(config: dict[str, Any]) -> None:
    console.show_logs()
    options, discoveries = discovering.prepare(config)
    if options.dry_run:
        progress.announce(discoveries, dry_run=True)
        return
    discovering.check_backbone(discoveries)
    with options.start_workers(trusted=discoveries[0].plan.trusted) as workers:
        progress.announce(discoveries, dry_run=False)
        with interrupts.winding_up(), progress.live(discoveries):
            objects.run_to_end(discovering.search(discoveries, workers))
    progress.conclude(discoveries, options.data_dir)
    discovering.require_finished(discoveries)
