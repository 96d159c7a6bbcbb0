"""Executions for a search, answered from the journal where it can, and otherwise by the workers."""

import asyncio
import itertools
import math
from collections import defaultdict
from collections.abc import Sequence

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
        self._turns: dict[str, asyncio.Lock] = defaultdict(asyncio.Lock)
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
        async with self._turns[program.key]:  # a duplicate waits, and then finds the outcomes known
            for index, key in enumerate(keys):
                if key not in known:
                    unknown = itertools.takewhile(lambda at: keys[at] not in known, range(index, len(keys)))
                    await self._execute(program, [batch[at] for at in unknown], race, streamed)
                outcomes.append(known[key])
                if race(known[key]):
                    break
        self._used[program.key].update(keys[: len(outcomes)])
        if not race.lost:
            outcomes += [Outcome("skipped")] * (len(batch) - len(outcomes))
        return [Execution.of(self._ranking.task, *pair) for pair in zip(batch, outcomes, strict=False)]

    async def _execute(self, program: Program, batch: list[Environment], race: Race, streamed: bool) -> None:
        """Shares the batch among idle workers, unless a race would make most of their work needless.

        A part that stops early leaves a gap, which `run` fills if it gets that far.
        """
        worthwhile = int(len(batch) * self._seconds_each / _WORTH_A_FORK)
        parts = 1 if race.has_cutoff else max(1, min(self._executor.idle, worthwhile))
        length = math.ceil(len(batch) / parts)
        await together(
            self._send(
                Job(
                    self._ranking.task,
                    program,
                    batch[at : at + length],
                    self._time_limit,
                    streamed=streamed,
                    stop=race,
                )
            )
            for at in range(0, len(batch), length)
        )

    async def _send(self, job: Job) -> None:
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
