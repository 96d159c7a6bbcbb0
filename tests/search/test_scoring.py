"""How a batch is shared among workers. The executor is a stand-in whose executions take no real time."""

import asyncio
import contextlib
import copy

import numpy as np
import pytest

from hardcase.execution.job import Outcome
from hardcase.execution.program import Program
from hardcase.search.budget import Clock
from hardcase.search.journal import Journal
from hardcase.search.ranking import Ranking
from hardcase.search.scoring import Scorer
from tests.support.engine import make_task

TASK = make_task("flowshop")
BATCH = TASK.draw(np.random.default_rng(0), 40)


class Pool:
    """All of its workers but one are taken until the first job ends."""

    def __init__(self, size, seconds, status="ok"):
        self.size, self.idle, self.jobs, self.sent = size, 1, [], 0
        self._seconds, self._status = seconds, status

    async def run(self, job):
        stop, outcomes = copy.deepcopy(job.stop), []
        for environment in job.environments:
            objective = 100.0 + BATCH.index(environment) if self._status == "ok" else None
            outcomes.append(Outcome(self._status, objective, 100.0, self._seconds))
            if stop(outcomes[-1]):
                break
        self.idle, self.sent = self.size, self.sent + len(job.environments)
        self.jobs.append([BATCH.index(each) for each in job.environments[: len(outcomes)]])
        return outcomes


def scored(pool, folder, **options):
    async def score():
        with contextlib.closing(Journal(folder, durable=False)) as journal:
            scorer = Scorer(Ranking(TASK, "cvar", 0.9), 1, True, pool, journal, Clock(None, 0))
            return await scorer.run(Program.parse(TASK.classical["neh"], TASK), BATCH, **options)

    return asyncio.run(score())


@pytest.mark.parametrize("size", [2, 3, 8])
def test_workers_that_go_idle_share_the_rest_of_a_slow_batch(size, tmp_path):
    executions = scored(pool := Pool(size, seconds=0.25), tmp_path)
    assert [each.gap for each in executions] == list(range(40))
    first, *later = pool.jobs
    assert [job[0] for job in later[:size]] == list(range(len(first), len(first) + size))
    assert sorted(at for job in pool.jobs for at in job) == list(range(40))
    assert pool.sent <= 3 * 40


@pytest.mark.parametrize(
    ("size", "seconds", "options"), [(4, 0.001, {}), (1, 0.25, {}), (2, 0.25, {"cutoff": 1000})]
)
def test_a_quick_batch_a_lone_worker_and_a_race_take_one_job(size, seconds, options, tmp_path):
    scored(pool := Pool(size, seconds), tmp_path, **options)
    assert pool.jobs == [list(range(40))]


def test_no_worker_waits_for_another_between_turns(tmp_path):
    class Stuck(Pool):
        """The first job ends only once the other worker has done all of its own half."""

        def __init__(self):
            super().__init__(2, seconds=0.25)
            self.idle, self._half_done = 2, asyncio.Event()

        async def run(self, job):
            if job.environments[0] == BATCH[0]:
                await asyncio.wait_for(self._half_done.wait(), 30)
            outcomes = await super().run(job)
            if sum(map(len, self.jobs)) == 20:
                self._half_done.set()
            return outcomes

    assert [each.gap for each in scored(Stuck(), tmp_path)] == list(range(40))


def test_sharing_wastes_few_time_outs(tmp_path):
    executions = scored(pool := Pool(2, seconds=1, status="timeout"), tmp_path)
    assert [each.outcome.status for each in executions] == ["timeout"] * 8 + ["skipped"] * 32
    assert sum(map(len, pool.jobs)) == 9
