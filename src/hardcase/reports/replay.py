"""Replays programs under test settings. Outcomes are kept, so nothing that is unchanged runs twice."""

import inspect
import sqlite3
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import cache
from importlib.metadata import version
from pathlib import Path
from typing import NamedTuple

import hardcase
from hardcase.errors import HardcaseError, ProgramFault
from hardcase.execution.job import Executor, Job, Outcome
from hardcase.execution.program import Program
from hardcase.reports.subjects import Subject
from hardcase.reports.testsets import OWN_INSTANCES
from hardcase.search.concurrency import together
from hardcase.search.losses import Execution
from hardcase.seeds import digest
from hardcase.tasks.environment import Environment

# A job takes up to this many environments, and fewer large ones, so that workers share the load evenly.
_JOB_LENGTH, _JOB_SCALE = 32, 4000


class Trial(NamedTuple):
    subject: Subject
    split: str
    environments: Sequence[Environment]


@dataclass(frozen=True)
class Replay:
    subject: Subject
    split: str
    executions: list[Execution]


class Replayer:
    """Outcomes are stored by the contents of the program, the instance and the code that scores them."""

    def __init__(self, store: Path, executor: Executor) -> None:
        self._executor = executor
        store.parent.mkdir(parents=True, exist_ok=True)
        self._db = sqlite3.connect(store, timeout=60)
        try:
            self._db.execute("PRAGMA synchronous = OFF")  # all of it can be made again
            self._db.execute(
                "CREATE TABLE IF NOT EXISTS outcomes (setting, environment, status, objective, reference,"
                " seconds, detail, PRIMARY KEY (setting, environment)) WITHOUT ROWID"
            )
        except sqlite3.DatabaseError as error:
            raise HardcaseError(f"{store} cannot be used ({error}). Delete it: it only saves time.") from None

    def close(self) -> None:
        self._db.close()

    async def replay(self, trials: Sequence[Trial], advance: Callable[[int, int], None]) -> list[Replay]:
        """`advance` is told the executions done, and their total."""
        known: dict[str, dict[str, Outcome]] = {}
        settings, jobs = [], []
        for subject, split, environments in trials:
            bench = subject.bench
            limit = getattr(bench.time_limits, "public" if split == OWN_INSTANCES else split)
            try:
                program = Program.parse(subject.source, bench.task)
            except ProgramFault as fault:
                setting = digest(subject.source, bench.task.name)
                failure = Outcome(fault.status, detail=fault.detail)
                known.setdefault(setting, {}).update((each.key, failure) for each in environments)
            else:
                setting = digest(
                    program.key, bench.task.identity, limit, _scoring_code(inspect.getfile(type(bench.task)))
                )
                if setting not in known:
                    known[setting] = self._stored(setting)
                missing = [each for each in environments if each.key not in known[setting]]
                known[setting].update((each.key, Outcome("pending")) for each in missing)
                jobs += [
                    (
                        (bench.task.name, split, index),
                        setting,
                        Job(bench.task, program, part, limit, testing=True, streamed=True),
                    )
                    for index, part in enumerate(_parts(missing, self._executor.size))
                ]
            settings.append(setting)

        done, total = 0, sum(len(job.environments) for *_, job in jobs)
        # Jobs on the same instances go one after another, while workers still hold those instances.
        queue = iter(sorted(jobs, key=lambda entry: entry[0]))

        async def work() -> None:
            nonlocal done
            for _, setting, job in queue:
                fresh = dict(
                    zip((each.key for each in job.environments), await self._executor.run(job), strict=True)
                )
                known[setting].update(fresh)
                self._store(setting, fresh)
                done += len(fresh)
                advance(done, total)

        await together(work() for _ in range(2 * self._executor.size))
        return [
            Replay(
                subject,
                split,
                [Execution.of(subject.bench.task, each, known[setting][each.key]) for each in environments],
            )
            for (subject, split, environments), setting in zip(trials, settings, strict=True)
        ]

    def _stored(self, setting: str) -> dict[str, Outcome]:
        rows = self._db.execute("SELECT * FROM outcomes WHERE setting = ?", (setting,))
        return {environment: Outcome(*outcome) for _, environment, *outcome in rows}

    def _store(self, setting: str, outcomes: dict[str, Outcome]) -> None:
        rows = [(setting, environment, *outcome[:5]) for environment, outcome in outcomes.items()]
        with self._db:
            self._db.executemany("INSERT OR REPLACE INTO outcomes VALUES (?, ?, ?, ?, ?, ?, ?)", rows)


def _parts(environments: Sequence[Environment], workers: int) -> Iterator[list[Environment]]:
    length = min(_JOB_LENGTH, -(-len(environments) // workers))
    part: list[Environment] = []
    for environment in environments:
        part.append(environment)
        if len(part) == length or sum(each.scale for each in part) >= _JOB_SCALE:
            yield part
            part = []
    if part:
        yield part


@cache
def _scoring_code(task_file: str) -> str:
    package = Path(hardcase.__file__).parent
    files = {path for layer in ("problems", "tasks", "execution") for path in (package / layer).rglob("*.py")}
    texts = sorted(path.read_text(encoding="utf-8") for path in files | {Path(task_file)})
    return digest(texts, version("numpy"), version("scipy"))
