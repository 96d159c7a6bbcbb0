"""Carries runs out: takes the folder, runs the method against the journal, and freezes what it found."""

import asyncio
import contextlib
import fcntl
import logging
import math
import sqlite3
from collections.abc import Iterator, Mapping, Sequence
from typing import Any, Literal

from hardcase.errors import HardcaseError
from hardcase.execution.job import Executor
from hardcase.llm.backbone import Reply
from hardcase.search import journal, stored
from hardcase.search.budget import Clock, Ledger, total
from hardcase.search.calls import Caller
from hardcase.search.candidate import Candidate
from hardcase.search.concurrency import together
from hardcase.search.freezing import failures, freeze
from hardcase.search.plan import Plan
from hardcase.search.polishing import polish
from hardcase.search.run import Run
from hardcase.search.scoring import Scorer
from hardcase.seeds import digest

log = logging.getLogger("hardcase")

RUNS_AT_ONCE = 64  # each keeps four files open
_MOST = 0.7


class Discovery:
    """One seed of a plan. Displays read its attributes as it goes."""

    def __init__(self, plan: Plan, seed: int) -> None:
        self.plan, self.seed = plan, seed
        self.folder = plan.folder / f"seed_{seed}"
        self.summary: dict[str, Any] = stored.StoredRun(self.folder).summary
        self.state: Literal["waiting", "running", "finished", "skipped", "stopped"] = (
            "skipped" if self.summary.get("status") == "finished" else "waiting"
        )
        self.error: HardcaseError | None = None
        """Why it stopped."""
        self.best: float | None = None
        """The leader's fitness at the end of the last generation."""
        self._run: Run | None = None
        self.ledger = Ledger.for_run(plan.budget, journal.charged(self.folder))
        self._count_failures_at = 0.0

    async def carry_out(self, executor: Executor, shared: Ledger, reusable: Mapping[str, Reply]) -> None:
        if self.state == "skipped":
            self._revisit()
            return
        try:
            with self._folder_to_itself():
                self.state = "running"
                stored.write_config(self.folder, {**self.plan.config, "seed": self.seed})
                with contextlib.closing(journal.Journal(self.folder, self.plan.backbone.is_model)) as record:
                    await self._search(record, executor, shared, reusable)
        except HardcaseError as error:
            self.error = error
        except (OSError, sqlite3.OperationalError) as error:
            self.error = HardcaseError(
                f"Cannot write to {self.plan.folder}: {getattr(error, 'strerror', None) or error}. "
                "Mend that and run the same command to go on."
            )
        except sqlite3.DatabaseError as error:
            self.error = HardcaseError(journal.damaged(self.folder, error))
        finally:
            self.state = "finished" if self.summary.get("status") == "finished" else "stopped"
            self._run = None

    async def _search(
        self, record: journal.Journal, executor: Executor, shared: Ledger, reusable: Mapping[str, Reply]
    ) -> None:
        plan = self.plan
        clock = Clock(plan.budget.minutes, record.fact("seconds") or 0.0)
        self.ledger = Ledger.for_run(plan.budget, record.accounts.charged())
        caller = Caller(plan.backbone, record, [self.ledger, shared], clock, reusable)
        if not record.fact("scoring"):
            # With their outcomes, no time-out can fall differently and change the later requests.
            scoring = digest(plan.task.identity, plan.time_limits.train, self.seed)
            for other in plan.reused_runs:
                record.copy_outcomes(other.folder, scoring)
            record.put_fact("scoring", scoring)
        scorer = Scorer(plan.ranking, plan.time_limits.train, plan.racing, executor, record, clock)

        def on_generation() -> None:
            record.put_fact("seconds", clock.seconds)
            self._report(run)

        def end(best: Candidate | None, status: str, reason: str | None) -> None:
            record.put_fact("seconds", clock.seconds)
            # A replay that is cut short must not replace what an earlier command froze.
            reached = self.summary.get("candidates", 0), self.summary.get("executions", 0)
            if status == "finished" or (len(run.candidates), scorer.executions) >= reached:
                ending = {"executions": scorer.executions, "seconds": round(clock.seconds, 1)}
                self.summary = freeze(
                    run, best, self.folder, record.accounts, status=status, reason=reason, **ending
                )

        run = self._run = Run(plan, self.seed, caller, scorer, on_generation)
        try:
            await plan.search(run, plan.method)
            if not (best := await run.select_final()):
                raise HardcaseError(f"No candidate was valid. {_commonest_failure(run)}")
            run.favourite = best
            best = await polish(run, best)
        except (HardcaseError, asyncio.CancelledError) as error:
            end(run.leader, "stopped", str(error) or "Interrupted.")
            raise
        end(best, "finished", None)

    def _report(self, run: Run) -> None:
        ranking, leader, spent = self.plan.ranking, run.leader, self.ledger.spent
        self.best = ranking.shown(leader.fitness) if leader else None
        best = f"{ranking.title} {self.best:.5g}" if leader else "nothing valid yet"
        paid = f", {spent.tokens:,} tokens, {self.cost}" if self.plan.backbone.is_model else ""
        log.info(
            f"seed {self.seed}, generation {run.generation}: {len(run.candidates)} of "
            f"{self.plan.budget.candidates} candidates, {best}, {spent.calls} calls{paid}"
        )
        self._warn_if_most_fail(run)

    def _warn_if_most_fail(self, run: Run) -> None:
        """A count reads every candidate, so the next waits until enough more could have failed."""
        if (count := len(run.candidates)) < self._count_failures_at:
            return
        broken = failures(run).total()
        self._count_failures_at = (count - broken) // (1 - _MOST)
        if broken >= max(4, _MOST * count):
            self._count_failures_at = math.inf
            log.warning(f"Seed {self.seed}: {broken} of {count} candidates failed. {_commonest_failure(run)}")

    @property
    def reason(self) -> str:
        return str(self.error or "")

    @property
    def candidates(self) -> int:
        run = self._run  # the display asks from another thread
        return len(run.candidates) if run else self.summary.get("candidates", 0)

    @property
    def cost(self) -> str:
        spent = self.ledger.spent
        return "unpriced" if spent.tokens and not spent.usd else f"${spent.usd:.4f}"

    def _revisit(self) -> None:
        if edited := stored.StoredRun(self.folder).edited():
            log.warning(
                f"{self.folder / edited[0]} is not as it was frozen. To get it back, delete {stored.SUMMARY} "
                "there and run this again, which pays for no call."
            )
        if self.plan.label and self.plan.label != self.summary["label"]:
            self.summary["label"] = self.plan.label
            stored.write_summary(self.folder, self.summary)

    @contextlib.contextmanager
    def _folder_to_itself(self) -> Iterator[None]:
        """The kernel lifts the lock however the process ends."""
        self.folder.mkdir(parents=True, exist_ok=True)
        with (self.folder / ".lock").open("w") as lock:
            try:
                fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
            except BlockingIOError:
                raise HardcaseError(
                    f"Another command is working on {self.folder}. Wait for it to end."
                ) from None
            yield


async def carry_out(discoveries: Sequence[Discovery], executor: Executor) -> None:
    """Runs one plan's seeds side by side. They share the workers, the backbone and the total cap."""
    plan = discoveries[0].plan
    shared = Ledger.for_command(plan.budget, total(*(each.ledger.spent for each in discoveries)))
    reusable = _reusable(plan)
    turns = asyncio.Semaphore(RUNS_AT_ONCE)

    async def in_turn(discovery: Discovery) -> None:
        async with turns:
            await discovery.carry_out(executor, shared, reusable)

    await together(map(in_turn, discoveries))


def _reusable(plan: Plan) -> dict[str, Reply]:
    journals = (journal.replies_by_digest(run.folder) for run in plan.reused_runs)
    return {asked: reply for replies in journals for asked, reply in replies.items()}


def _commonest_failure(run: Run) -> str:
    if not (counts := failures(run)):
        return "The method scored none."
    status, count = counts.most_common(1)[0]
    found = (each.failure for _, each in sorted(run.candidates.items()) if each.broken)
    example = next(failure for failure in found if failure and failure.status == status)
    return f"The commonest failure is `{status}` ({count} times), for example: {example.detail}"
