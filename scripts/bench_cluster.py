"""Two workers against one, locally and on Dask, or with --costs how many workers a coordinator can feed.

Run it from the repository's root: `python -m scripts.bench_cluster`. The first needs two quiet cores.
"""

import argparse
import asyncio
import contextlib
import tempfile
import time
from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

import psutil

from hardcase.api import discovering, objects
from hardcase.execution.job import Executor, Job, Outcome
from hardcase.search.discovery import Discovery, carry_out
from tests.support.engine import compose, make_plan, result
from tests.support.processes import descendants, loopback_cluster, on

COLONY = "task=tsp_aco", "method=eoh", "budget=paper", "budget.candidates=10"
EVALUATION_BOUND = *COLONY, "task.iterations=700"
WORKLOADS = {
    "eoh on tsp_aco": COLONY,
    "cvar on binpack": ("task=binpack", "budget=quick", "budget.candidates=24", "method.final_selection=0"),
    "the same, tiny batches": ("task=binpack", "budget=smoke", "budget.candidates=100"),
}


class Cost(NamedTuple):
    wall: float
    coordinator: float
    scheduler: float
    workers: float
    jobs: int
    results: list[object]


class Counted:
    def __init__(self, executor: Executor) -> None:
        self._executor, self.jobs = executor, 0

    def __getattr__(self, name: str) -> int:
        return getattr(self._executor, name)

    async def run(self, job: Job) -> list[Outcome]:
        self.jobs += 1
        return await self._executor.run(job)


@contextlib.contextmanager
def executor(name: str, workers: int) -> Iterator[tuple[Executor, Callable[[], float]]]:
    """With the CPU clock of the scheduler, which is a thread of this process."""

    async def thread_time() -> float:
        return time.thread_time()

    with loopback_cluster(workers) if name == "dask" else contextlib.nullcontext() as cluster:
        config = compose(*on(cluster)) if cluster else compose(f"workers={workers}")
        with objects.options(discovering.Options, config).start_workers(trusted=True) as started:
            yield started, lambda: cluster.sync(thread_time) if cluster else 0.0


def workers_cpu() -> float:
    me = psutil.Process().pid
    return sum(sum(each.cpu_times()[:4]) for each in descendants(me, "worker") + descendants(me, "zygote"))


async def sweep(
    workers: Executor, scheduler: Callable[[], float], settings: Sequence[str], seeds: int
) -> Cost:
    """After a short sweep that starts the workers."""

    def clocks() -> list[float]:
        return [time.monotonic(), time.process_time() - scheduler(), scheduler(), workers_cpu()]

    with tempfile.TemporaryDirectory() as out:
        warm_up = make_plan(out, *settings, "budget=smoke", "budget.candidates=4")
        await carry_out([Discovery(warm_up, seed) for seed in range(2)], workers)
        plan, counted = make_plan(out, *settings), Counted(workers)
        runs = [Discovery(plan, seed) for seed in range(seeds)]
        before = clocks()
        await carry_out(runs, counted)
        spent = [end - start for start, end in zip(before, clocks(), strict=True)]
        assert {run.state for run in runs} == {"finished"}
        return Cost(*spent, counted.jobs, [result(run.folder) for run in runs])


def measure(name: str, workers: int, settings: Sequence[str], seeds: int) -> Cost:
    with executor(name, workers) as (started, scheduler):
        return asyncio.run(sweep(started, scheduler, settings, seeds))


def throughput() -> None:
    results = []
    for name in ("local", "dask"):
        one, two = (measure(name, workers, EVALUATION_BOUND, seeds=4) for workers in (1, 2))
        print(f"{name}: {one.wall:.1f} s on one worker, {two.wall:.1f} s on two: x{one.wall / two.wall:.2f}")
        results += [one.results, two.results]
    assert all(each == results[0] for each in results), "the results differ"


def costs() -> None:
    print("CPU milliseconds for each job:  jobs  worker  coordinator  scheduler  workers fed")
    for title, settings in WORKLOADS.items():
        for name in ("local", "dask"):
            cost = measure(name, 2, settings, seeds=2)
            worker, coordinator, scheduler = (
                1000 * seconds / cost.jobs for seconds in (cost.workers, cost.coordinator, cost.scheduler)
            )
            print(
                f"{f'{title}, {name}':<30}{cost.jobs:>6}{worker:>8.1f}{coordinator:>13.1f}{scheduler:>11.1f}"
                f"{worker / max(coordinator, scheduler):>13.0f}",
                flush=True,
            )


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--costs", action="store_true")
    (costs if parser.parse_args().costs else throughput)()
