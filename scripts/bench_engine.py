"""Times the engine itself. Run it from the repository's root: `python -m scripts.bench_engine`."""

import argparse
import asyncio
import dataclasses
import subprocess
import tempfile
import time

import psutil

from hardcase.execution import confinement
from hardcase.execution.workers import Workers
from hardcase.llm.backbone import Meter, Reply, Request, Spend
from hardcase.search.discovery import Discovery, carry_out
from tests.support.engine import command, make_plan, served_by
from tests.support.model_server import ModelServer


def trivial(seed: int) -> str:
    return (
        f"```python\ndef schedule(times, seed):\n    unique = {seed}\n    return list(range(len(times)))\n```"
    )


class Instant:
    """A paid backbone as the engine sees one, without litellm's own cost."""

    name, is_model, identity = "instant", True, {}

    async def answer(self, request: Request, meter: Meter) -> Reply:
        await meter.reserve(Spend(1, 1000, 0.01))
        return Reply(trivial(request.seed), prompt_tokens=500, completion_tokens=50, usd=0.001)


def family() -> list[psutil.Process]:
    return [psutil.Process(), *psutil.Process().children(recursive=True)]


async def cpu_per_candidate(out: str, executions: int, candidates: int = 500) -> float:
    """Of the coordinator, the workers and the sandbox together, after a run to warm them up."""
    settings = [f"method.{name}={executions}" for name in ("batch", "min_losses")]
    plan = make_plan(
        out,
        "task=flowshop",
        "method=sampling",
        "method.group=16",
        f"budget.candidates={candidates}",
        *settings,
    )
    plan = dataclasses.replace(plan, backbone=Instant())
    with Workers(2, not confinement.missing()) as workers:
        for seed in (0, 1):
            before = sum(sum(each.cpu_times()[:4]) for each in family())
            run = Discovery(plan, seed)
            await carry_out([run], workers)
            assert run.state == "finished", run.reason
        return (sum(sum(each.cpu_times()[:4]) for each in family()) - before) / candidates


def watch(*arguments: str) -> tuple[float, float]:
    """A `discover` command's wall seconds, and the peak of its processes' resident megabytes together."""
    started, peak = time.monotonic(), 0
    process = psutil.Popen(command("discover", *arguments), stdout=subprocess.DEVNULL)
    while process.poll() is None:
        try:
            peak = max(peak, sum(each.memory_info().rss for each in [process, *process.children(True)]))
            process.wait(0.1)
        except psutil.NoSuchProcess, psutil.TimeoutExpired:
            continue
    assert process.returncode == 0
    return time.monotonic() - started, peak / 1e6


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--paper", metavar="TASK", help="also watch a paper-size run of this task")
    task = parser.parse_args().paper
    with tempfile.TemporaryDirectory() as out:
        for executions in (1, 8, 32, 64):
            cost = asyncio.run(cpu_per_candidate(out, executions))
            print(f"CPU per trivial candidate, {executions} executions each: {1000 * cost:.1f} ms")
        print(f"discover --help: {min(watch('--help')[0] for _ in range(3)):.2f} s")
        with ModelServer(lambda body: trivial(body["seed"]), delay=1.0) as server:
            seconds, _ = watch("task=flowshop", "budget.candidates=60", f"out={out}", *served_by(server))
        print(f"60 trivial candidates at 1 s a reply: {seconds:.1f} s")
        if task:
            seconds, megabytes = watch(f"task={task}", "budget=paper", f"out={out}")
            print(f"A paper-size run of {task}: {seconds:.0f} s, {megabytes:.0f} MB at the peak")


if __name__ == "__main__":
    main()
