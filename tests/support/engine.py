"""Runs the product in tests: as real commands, or in this process with workers that stay warm."""

import asyncio
import atexit
import contextlib
import csv
import functools
import os
import sqlite3
import subprocess
import sys
from pathlib import Path

import yaml

from hardcase.api import configs, discovering, objects
from hardcase.execution import confinement
from hardcase.execution.job import Job
from hardcase.execution.program import Program
from hardcase.execution.workers import Workers
from hardcase.search.discovery import Discovery, carry_out


def choices(group):
    """The options of a config group, so that a new one is tested at once. `own` needs a file."""
    return [name for name in configs.choices(group) if name != "own"]


def compose(*overrides):
    pairs = (override.split("=", 1) for override in overrides)
    return configs.compose("discover", {key: yaml.safe_load(value) for key, value in pairs})


def make_task(name, *overrides):
    return objects.task(compose(f"task={name}", "budget=paper", *overrides)["task"])


def make_plan(out, *overrides):
    """The budget is `smoke` unless an override names another."""
    budget = [] if any(each.startswith("budget=") for each in overrides) else ["budget=smoke"]
    config = compose(*budget, f"out='{out}'", *overrides)
    return discovering.make_plan(config, objects.options(discovering.Options, config))


def served_by(server):
    """The overrides that make a `ModelServer` the backbone. A script that raises must not hang a test."""
    return "llm=compatible", f"llm.api_base={server.url}", "llm.model=scripted", "llm.patience=20"


@functools.cache
def warm():
    """One event loop and one pair of workers for the whole test process."""
    stack = contextlib.ExitStack()
    atexit.register(stack.close)
    return stack.enter_context(asyncio.Runner()), stack.enter_context(Workers(2, not confinement.missing()))


def discover(out, *overrides, seed=0):
    """One run, in this process. Gives its `Discovery`, with `folder`, `state`, `reason` and `summary`."""
    discovery = Discovery(make_plan(out, *overrides), seed)
    discovering.check_backbone([discovery])
    runner, workers = warm()
    runner.run(carry_out([discovery], workers))
    return discovery


def execute(task, source, environments, time_limit=5, **options):
    """A program's outcomes, through a worker and the sandbox."""
    runner, workers = warm()
    return runner.run(
        workers.run(Job(task, Program.parse(source, task), environments, time_limit, **options))
    )


def command(name, *arguments):
    return [str(Path(sys.executable).with_name(name)), *map(str, arguments)]


def shell(name, *arguments, cwd, env=None):
    """`discover` or `evaluate` as a user runs it."""
    env = {**os.environ, **(env or {})}
    return subprocess.run(
        command(name, *arguments), cwd=cwd, env=env, capture_output=True, text=True, timeout=300
    )


def journal(folder, query):
    with contextlib.closing(sqlite3.connect(folder / "journal.sqlite")) as db:
        db.row_factory = sqlite3.Row
        return [dict(row) for row in db.execute(query)]


def read_csv(path):
    with path.open(newline="", encoding="utf-8") as file:
        return list(csv.DictReader(file))


def result(folder):
    """All of a run that must repeat: its frozen programs, and their losses without the timings."""
    programs = {str(path.relative_to(folder)): path.read_text() for path in sorted(folder.rglob("*.py"))}
    return programs, [{**row, "seconds": None} for row in read_csv(folder / "losses.csv")]
