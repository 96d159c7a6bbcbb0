"""Runs a command, and counts the CPU time of every process that it starts. Linux only."""

import contextlib
import ctypes
import os
import subprocess
import time
from typing import NamedTuple

from tests.support.engine import command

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
