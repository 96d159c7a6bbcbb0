"""Executions for a search, answered from the journal where it can, and otherwise by the workers."""

import asyncio
import math
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

from hardcase.execution.job import Executor, Job, Outcome
from hardcase.execution.program import Program
from hardcase.search.budget import Clock
from hardcase.search.concurrency import together
from hardcase.search.journal import Journal
from hardcase.search.losses import Execution
from hardcase.search.racing import Race
from hardcase.search.ranking import Ranking
from hardcase.tasks.environment import Environment

_WORTH_A_FORK = 0.03  # seconds of work, about ten times what a fork costs
_TURN = 0.15  # seconds for each worker, so that a large cluster does not flood the coordinator with jobs


@dataclass
class _Turn:
    """Ends a job that has had its time, so that workers which have gone idle can share the rest."""

    race: Race
    seconds: float

    def __call__(self, outcome: Outcome) -> bool:
        self.seconds -= outcome.seconds
        return self.race(outcome) or self.seconds < 0


class Scorer:
    def __init__(
        self,
        ranking: Ranking,
        time_limit: float,
        racing: bool,
        executor: Executor,
        journal: Journal,
        clock: Clock,
    ) -> None:
        self._ranking, self._time_limit, self._racing = ranking, time_limit, racing
        self._executor, self._journal, self._clock = executor, journal, clock
        self._known = defaultdict(dict, journal.outcomes())
        self._used: dict[str, set[str]] = defaultdict(set)
        self._locks: dict[str, asyncio.Lock] = defaultdict(asyncio.Lock)
        self._seconds_each = 0.0

    @property
    def executions(self) -> int:
        """The distinct ones that the search has used, which does not depend on workers or resumes."""
        return sum(map(len, self._used.values()))

    async def run(
        self,
        program: Program,
        batch: Sequence[Environment],
        cutoff: float = math.inf,
        racing: bool = True,
        streamed: bool = False,
    ) -> list[Execution]:
        """The executions in the batch's order. There are fewer only if the program lost its race.

        `streamed` feeds an online program its items from outside.
        """
        race = Race(self._ranking, len(batch), cutoff, self._racing and racing)
        known, keys = self._known[program.key], [environment.key for environment in batch]
        outcomes: list[Outcome] = []
        async with self._locks[program.key]:  # a duplicate waits, and then finds the outcomes known
            for index, key in enumerate(keys):
                if key not in known:
                    unknown = [batch[at] for at in range(index, len(keys)) if keys[at] not in known]
                    await self._execute(program, unknown, race, streamed)
                outcomes.append(known[key])
                if race(known[key]):
                    break
        self._used[program.key].update(keys[: len(outcomes)])
        if not race.lost:
            outcomes += [Outcome("skipped")] * (len(batch) - len(outcomes))
        return [Execution.of(self._ranking.task, *pair) for pair in zip(batch, outcomes, strict=False)]

    async def _execute(self, program: Program, batch: list[Environment], race: Race, streamed: bool) -> None:
        """Shares the batch among idle workers, unless a race would make most of their work needless.

        A part that stops at a failure leaves gaps, which `run` fills if it gets that far.
        """
        executor, task, limit = self._executor, self._ranking.task, self._time_limit
        if executor.size == 1 or race.has_cutoff:
            await self._send(Job(task, program, batch, limit, streamed=streamed, stop=race))
            return
        pace = self._seconds_each or _WORTH_A_FORK  # the first batch is shared, so workers start side by side
        turn = _Turn(race, _TURN * executor.size)
        most = math.ceil(2 * turn.seconds / pace)  # an environment may carry a large instance

        async def take_turn(part: list[Environment]) -> None:
            outcomes = await self._send(Job(task, program, part[:most], limit, streamed=streamed, stop=turn))
            if len(outcomes) < len(part) and all(each.status == "ok" for each in outcomes):
                await self._execute(program, part[len(outcomes) :], race, streamed)

        parts = max(1, min(executor.idle, int(len(batch) * pace / _WORTH_A_FORK), len(batch)))
        await together(take_turn(batch[first::parts]) for first in range(parts))

    async def _send(self, job: Job) -> list[Outcome]:
        self._clock.check()
        try:
            async with asyncio.timeout_at(self._clock.deadline):
                outcomes = await self._executor.run(job)
        except TimeoutError:
            raise self._clock.expired() from None
        fresh = {where.key: outcome for where, outcome in zip(job.environments, outcomes, strict=False)}
        self._journal.add_outcomes(job.program.key, fresh.items())
        self._known[job.program.key].update(fresh)
        self._seconds_each = sum(outcome.seconds for outcome in outcomes) / len(outcomes)
        return outcomes
