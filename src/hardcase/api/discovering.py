"""From a resolved config to the runs that it asks for."""

import asyncio
import re
from collections.abc import Sequence
from pathlib import Path
from typing import Annotated, Any

from pydantic import Field

from hardcase.api import objects
from hardcase.errors import CapReached, HardcaseError
from hardcase.execution.job import Executor
from hardcase.formats.files import read_instances
from hardcase.llm import library
from hardcase.llm.mutator import Mutator
from hardcase.search import journal
from hardcase.search.budget import Budget
from hardcase.search.discovery import Discovery, carry_out
from hardcase.search.plan import Plan
from hardcase.settings import settings
from hardcase.tasks.partition import Partition

MAX_SEEDS = 10_000


@settings
class Options(objects.CommonOptions):
    seed: str
    out: Path
    racing: bool
    label: str | None
    dry_run: bool
    reuse: Path | None
    train: Path | None
    holdout: Annotated[float, Field(ge=0, lt=1)]


def prepare(config: dict[str, Any]) -> tuple[Options, list[Discovery]]:
    """Checks every setting. Nothing is written or paid for."""
    options = objects.options(Options, config)
    seeds, plan = parse_seeds(options.seed), make_plan(config, options)
    return options, [Discovery(plan, seed) for seed in seeds]


def check_backbone(discoveries: Sequence[Discovery]) -> None:
    """For one plan's runs. Those that may be answered from journals alone need no key yet."""
    if left := [each for each in discoveries if each.state != "skipped"]:
        plan = left[0].plan
        replaying = bool(plan.reuse) or all((each.folder / journal.FILE).exists() for each in left)
        plan.method.check(plan.backbone, bool(plan.budget.usd or plan.budget.total_usd), replaying)


async def search(discoveries: Sequence[Discovery], executor: Executor) -> None:
    """litellm takes seconds to import, which it can do while the starter is scored."""
    loading = None
    if discoveries[0].plan.backbone.is_model and any(each.state == "waiting" for each in discoveries):
        loading = asyncio.create_task(library.ready())
    try:
        await carry_out(discoveries, executor)
    finally:
        if loading:
            loading.cancel()


def require_finished(discoveries: Sequence[Discovery]) -> None:
    if errors := {each.reason: each.error for each in discoveries if each.error}:
        only_caps = all(isinstance(error, CapReached) for error in errors.values())
        raise (CapReached if only_caps else HardcaseError)("\n".join(list(errors)[:3]))


def make_plan(config: dict[str, Any], options: Options) -> Plan:
    search, method = objects.method(config["method"])
    task, llm, partition = objects.task(config["task"]), config["llm"], None
    # What `evaluate` will need from another working directory, with the names that a file supplied.
    stored = {
        **config,
        "task": {**config["task"], "name": task.name},
        "method": {**config["method"], "name": method.name},
    }
    if file := getattr(task, "file", None):
        stored["task"]["file"] = str(file)
    if options.train:
        partition = Partition.of(
            task.adopt(read_instances(options.train, task.problem.name)), options.holdout
        )
        stored |= {
            "train": str(options.train.resolve()),
            "trained_on": [each.content for each in partition.train],
        }
    backbone = objects.build(objects.target(llm), llm, "llm")  # checked even if unused, since it is stored
    return Plan(
        task=task,
        search=search,
        method=method,
        backbone=backbone if method.uses_backbone else Mutator(),
        budget=objects.build(Budget, config["budget"], "budget"),
        protocol=config["protocol"]["name"],
        time_limits=objects.time_limits(config),
        out=options.out,
        partition=partition,
        racing=options.racing,
        label=options.label,
        reuse=options.reuse,
        config=stored,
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
