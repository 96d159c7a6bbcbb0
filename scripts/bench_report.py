"""Times a report on 90 full-size runs. Run it from the repository's root: `python -m scripts.bench_report`.

Three tasks, two methods and 15 seeds, with 512 held-out and 512 transfer environments each. Objectives are
made up, so that the replays cost nothing: what is timed is the real `evaluate`, once they are on record.
"""

import argparse
import asyncio
import json
import os
import random
import shutil
import subprocess
import tempfile
import time
from pathlib import Path

from hardcase.api import objects
from hardcase.execution import confinement
from hardcase.execution.job import Job, Outcome
from hardcase.execution.workers import Workers
from hardcase.reports import evaluation, subjects
from hardcase.reports.runs import from_runs
from hardcase.reports.testsets import TestSets
from hardcase.search import stored
from hardcase.search.discovery import Discovery, carry_out
from tests.support.engine import command, make_plan


class MadeUp:
    """An executor. Only the solutions to draw are real."""

    size = idle = 2

    def __init__(self, workers: Workers) -> None:
        self._workers = workers

    async def run(self, job: Job) -> list[Outcome]:
        real = await self._workers.run(job) if job.keep_solutions else []
        skill, outcomes = random.Random(job.program.key).gauss(0, 0.3), []
        for index, (*_, instance, seed) in enumerate(each[:4] for each in job.environments):
            gap = seed % 997 / 200 + skill + hash((job.program.key, instance)) % 100 / 100
            outcomes.append(Outcome("ok", 100 + gap, 100, solved=real[index].solved if real else None))
            if job.stop and job.stop(outcomes[-1]):
                break
        return outcomes


async def prepare(out: Path) -> None:
    """One search for each task and method, copied to 15 seeds whose programs differ by a line."""
    runs = []
    with Workers(1, not confinement.missing()) as workers:
        for task in ("binpack", "cvrp", "flowshop"):
            for method in ("cvar", "mean"):
                plan = make_plan(out, f"task={task}", f"method={method}", "budget=paper")
                await carry_out([search := Discovery(plan, 0)], MadeUp(workers))
                bench = subjects.Bench(plan.task, plan.budget, objects.time_limits(plan.config))
                runs += [(as_seed(search.folder, seed), bench) for seed in range(15)]
        chosen = from_runs(runs, archives=False)
        sets, settings = (
            TestSets(["heldout", "transfer"], None, None),
            evaluation.Settings(folder=out / "report"),
        )
        await evaluation.evaluate(chosen + subjects.controls(chosen), sets, MadeUp(workers), settings)


def as_seed(first: Path, seed: int) -> stored.StoredRun:
    folder = shutil.copytree(first, first.with_name(f"seed_{seed}"), copy_function=os.link) if seed else first
    if seed:
        text = f"{(folder / stored.BEST).read_text()}\nSEED = {seed}\n"
        summary = json.loads((folder / stored.SUMMARY).read_text())
        summary["files"][stored.BEST] = stored.checksum(text.encode())
        stored.write_text(folder / stored.BEST, text)
        stored.write_summary(folder, summary | {"seed": seed})
    return stored.StoredRun(folder)


def measure(title: str, folder: Path, *arguments: str) -> None:
    started = time.monotonic()
    process = subprocess.Popen(command("evaluate", *arguments), cwd=folder, stdout=subprocess.DEVNULL)
    _, status, usage = os.wait4(process.pid, 0)
    assert status == 0
    print(
        f"{title}: {usage.ru_utime + usage.ru_stime:.1f} s of CPU, {time.monotonic() - started:.1f} s of wall"
        f" time, {usage.ru_maxrss / 1024:.0f} MB"
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--keep", type=Path, help="a new folder, in which the runs and the report stay")
    with tempfile.TemporaryDirectory() as scratch:
        folder = parser.parse_args().keep or Path(scratch)
        asyncio.run(prepare(folder / "outputs"))
        measure("90 runs", folder, "split=[heldout,transfer]")
        print(f"index.html: {(folder / 'outputs/report/index.html').stat().st_size / 1e6:.1f} MB")
        shops = [[[random.randrange(1, 100) for _ in range(5)] for _ in range(20)] for _ in range(10)]
        (Path(scratch) / "shops.json").write_text(json.dumps({"instances": [{"times": x} for x in shops]}))
        measure(
            "One program", Path(scratch), "task=flowshop", "program=neh", "instances=shops.json", "report=one"
        )


if __name__ == "__main__":
    main()
