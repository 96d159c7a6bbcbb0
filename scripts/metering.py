"""Runs a command, and counts the CPU time of every process that it starts. Linux only."""

import contextlib
import ctypes
import os
import subprocess
import tempfile
import time
from pathlib import Path
from typing import NamedTuple

from tests.support.engine import command, read_csv

_PR_SET_CHILD_SUBREAPER = 36


class Cost(NamedTuple):
    wall: float
    cpu: float


def cost_of(name: str, *arguments: object) -> Cost:
    # A sandbox dies with its worker, and its time counts only for the process that then collects it.
    ctypes.CDLL(None).prctl(_PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0)
    before, started = os.times(), time.monotonic()
    subprocess.run(command(name, *arguments), stdout=subprocess.DEVNULL, check=True)
    wall = time.monotonic() - started
    with contextlib.suppress(ChildProcessError):
        while True:
            os.wait()
    return Cost(wall, sum(os.times()[2:4]) - sum(before[2:4]))


def replay(task: str, program: object, *settings: str) -> tuple[Cost, list[dict[str, str]], float]:
    """`evaluate` on one program with nothing on record: its cost, its rows, and their seconds together."""
    with tempfile.TemporaryDirectory() as report:
        keys = f"task={task}", f"program={program}", f"report={report}", "controls=false"
        cost = cost_of("evaluate", *keys, *settings)
        rows = read_csv(Path(report, "losses.csv"))
    return cost, rows, sum(float(row["seconds"]) for row in rows)
