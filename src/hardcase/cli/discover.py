"""`discover`: from settings to a plan, and from the plan to runs."""

import re
from pathlib import Path
from typing import Any

from hardcase.cli import objects
from hardcase.errors import HardcaseError
from hardcase.llm.mutator import Mutator
from hardcase.reports import console, progress
from hardcase.search.budget import Budget
from hardcase.search.discovery import Discovery, carry_out
from hardcase.search.plan import Plan
from hardcase.settings import settings

MAX_SEEDS = 10_000


@settings
class Options(objects.CommonOptions):
    seed: str
    out: Path
    racing: bool
    label: str | None
    dry_run: bool
    reuse: Path | None


def run(config: dict[str, Any]) -> None:
    options = objects.options(Options, config)
    plan = make_plan(config, options)
    discoveries = [Discovery(plan, seed) for seed in parse_seeds(options.seed)]
    console.show_logs()
    if options.dry_run:
        progress.announce(discoveries, dry_run=True)
        return
    if any(each.state != "skipped" for each in discoveries):
        plan.backbone.check(usd_capped=bool(plan.budget.usd or plan.budget.total_usd))
    with options.start_workers(trusted=not plan.backbone.is_model) as workers:
        progress.announce(discoveries, dry_run=False)
        with progress.live(discoveries):
            objects.run_to_end(carry_out(discoveries, workers))
    progress.conclude(discoveries, options.data_dir)
    if reasons := dict.fromkeys(each.reason for each in discoveries if each.state == "stopped"):
        raise HardcaseError("\n".join(list(reasons)[:3]))


def make_plan(config: dict[str, Any], options: Options) -> Plan:
    search, method = objects.method(config["method"])
    llm = config["llm"]
    return Plan(
        task=objects.task(config["task"]),
        search=search,
        method=method,
        backbone=objects.build(objects.target(llm), llm, "llm") if method.uses_backbone else Mutator(),
        budget=objects.build(Budget, config["budget"], "budget"),
        protocol=config["protocol"]["name"],
        time_limits=objects.time_limits(config),
        out=options.out,
        racing=options.racing,
        label=options.label,
        reuse=options.reuse,
        config=config,
    )


def parse_seeds(text: str) -> range:
    match = re.fullmatch(r"(\d{1,18})(?:\.\.(\d{1,18}))?", text.strip())
    seeds = range(int(match[1]), int(match[2] or match[1]) + 1) if match else range(0)
    if not 0 < len(seeds) <= MAX_SEEDS:
        raise HardcaseError(
            f"Bad value for seed, {text!r}: give a whole number from 0 up, or a rising range such as 0..14 "
            f"of at most {MAX_SEEDS:,} seeds."
        )
    return seeds
