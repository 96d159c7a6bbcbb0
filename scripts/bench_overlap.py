"""Times RoCo's generations at the paper's size, against a loopback model that takes 1 s a reply.

The longest chain of dependent calls has 2T + 4 links: the critic, h_0, T times the critic and h_t, the
long-term reflection and a mutation. This is wall time, so run it on an idle machine, from the project's root:

    python -m scripts.bench_overlap [task=NAME llm.concurrency=N ...]
"""

import itertools
import logging
import os
import random
import statistics
import sys
import tempfile
import time

import psutil

from tests.support.engine import discover, make_plan, served_by
from tests.support.model_server import ModelServer
from tests.support.scripted_model import ASKS_FOR_CODE, ScriptedModel, prompt_of

REPLY_SECONDS = 1.0
GENERATIONS = 3


class GenerationEnds(logging.Handler):
    def __init__(self) -> None:
        super().__init__()
        self.times: list[float] = []
        self.cpu: list[float] = []

    def emit(self, record: logging.LogRecord) -> None:
        if ", generation " in record.getMessage():
            self.times.append(time.monotonic())
            family = [psutil.Process(), *psutil.Process().children(recursive=True)]
            self.cpu.append(sum(sum(process.cpu_times()[:4]) for process in family))


def measure(out: str, overrides: list[str]) -> None:
    plan = make_plan(out, *(each for each in overrides if not each.startswith("llm.")))
    method, model = plan.method, ScriptedModel(plan.task)
    candidates = method.initial + GENERATIONS * (len(method.operators) * method.offspring + len(method.steps))
    # Made beforehand, since the server shares this process with the search.
    programs = [model.program(seed) for seed in range(candidates)]

    def script(body: dict) -> object:
        if ASKS_FOR_CODE in prompt_of(body):
            return f"```python\n{random.Random(body['seed']).choice(programs)}\n```"
        return model(body)

    log, ends = logging.getLogger("hardcase"), GenerationEnds()
    log.setLevel(logging.INFO)
    log.addHandler(ends)
    with ModelServer(script, delay=REPLY_SECONDS) as server:
        run = discover(out, *overrides, f"budget.candidates={candidates}", *served_by(server))
    log.removeHandler(ends)
    if run.state != "finished":
        sys.exit(run.reason)

    seconds = [end - start for start, end in itertools.pairwise(ends.times)]
    chain = (2 * method.rounds + 4) * REPLY_SECONDS
    print(
        f"{' '.join(overrides[2:])}: {', '.join(f'{each:.1f}' for each in seconds)} s, "
        f"median {statistics.median(seconds) / chain - 1:+.0%} on a chain of {chain:g} s; "
        f"{(ends.cpu[-1] - ends.cpu[0]) / len(seconds):.1f} s of CPU each, in all processes; "
        f"load {os.getloadavg()[0]:.1f}"
    )


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        measure(folder, ["method=roco", "budget=paper", *(sys.argv[1:] or ["task=mkp_aco"])])
