"""Replays programs under test settings. Outcomes are kept, so nothing that is unchanged runs twice."""

import inspect
import io
import sqlite3
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import cache
from importlib.metadata import version
from pathlib import Path
from typing import NamedTuple

import numpy as np

import hardcase
from hardcase.arrays import Floats
from hardcase.errors import HardcaseError, ProgramFault
from hardcase.execution.job import Executor, Job, Outcome
from hardcase.execution.program import Program
from hardcase.reports.subjects import Subject
from hardcase.reports.testsets import time_limit
from hardcase.search.concurrency import together
from hardcase.search.losses import Execution
from hardcase.seeds import digest
from hardcase.tasks.environment import Environment
from hardcase.tasks.task import Solved

STORE = "replays.sqlite"

Advance = Callable[[int, int], None]
"""Is told the executions done, and those ordered so far."""

# A job takes up to this many environments, and fewer large ones: workers then share the load evenly,
# and have room to keep all of a job's instances for the next program.
_JOB_LENGTH, _JOB_LOAD = 32, 2_000_000


class Trial(NamedTuple):
    subject: Subject
    split: str
    environments: Sequence[Environment]
    keep_solutions: bool = False
    """Each valid outcome then has its `solved`: the solution, and a shell's best after each iteration."""


@dataclass(frozen=True)
class Replay:
    subject: Subject
    split: str
    executions: list[Execution]


class Replayer:
    """Outcomes are stored by the contents of the program, the instance and the code that scores them."""

    def __init__(self, folder: Path, executor: Executor, advance: Advance = lambda *_: None) -> None:
        self._executor, self._advance, store = executor, advance, folder / STORE
        self._done = self._total = 0
        folder.mkdir(parents=True, exist_ok=True)
        self._db = sqlite3.connect(store, timeout=60)
        try:
            self._db.execute("PRAGMA synchronous = OFF")  # all of it can be made again
            self._db.execute(
                "CREATE TABLE IF NOT EXISTS outcomes (setting, environment, status, objective, reference,"
                " seconds, detail, PRIMARY KEY (setting, environment)) WITHOUT ROWID"
            )
            self._db.execute(
                "CREATE TABLE IF NOT EXISTS solutions (setting, environment, solution, trace,"
                " PRIMARY KEY (setting, environment))"
            )
        except sqlite3.OperationalError:  # the disk's fault, and not the file's
            raise
        except sqlite3.DatabaseError as error:
            raise HardcaseError(f"{store} cannot be used ({error}). Delete it: it only saves time.") from None

    def close(self) -> None:
        self._db.close()

    async def replay(self, trials: Sequence[Trial]) -> list[Replay]:
        known: dict[str, dict[str, Outcome]] = {}
        ordered: set[tuple[str, str, bool]] = set()
        settings, jobs, parse = [], [], cache(Program.parse)
        for subject, split, environments, keep in trials:
            task, limit = subject.bench.task, time_limit(subject.bench, split)
            try:
                program = parse(subject.source, task)
            except ProgramFault as fault:
                settings.append(digest(subject.source, task.name))
                failure = Outcome(fault.status, detail=fault.detail)
                known.setdefault(settings[-1], {}).update((each.key, failure) for each in environments)
                continue
            setting = digest(program.key, task.identity, limit, _scoring_code(inspect.getfile(type(task))))
            settings.append(setting)
            if setting not in known:
                known[setting] = self._outcomes(setting)
            have = self._with_solutions(setting, known[setting]) if keep else known[setting]
            missing = [x for x in environments if x.key not in have and (setting, x.key, keep) not in ordered]
            ordered.update((setting, each.key, keep) for each in missing)
            for part in _parts(missing, self._executor.size):
                job = Job(task, program, part, limit, testing=True, streamed=True, keep_solutions=keep)
                jobs.append((job, setting))

        self._total += sum(len(job.environments) for job, _ in jobs)
        queue = iter(sorted(jobs, key=lambda entry: _turn(entry[0])))

        async def work() -> None:
            for job, setting in queue:
                self._store(setting, job, await self._executor.run(job), known[setting])
                self._done += len(job.environments)
                self._advance(self._done, self._total)

        await together(work() for _ in range(2 * self._executor.size))
        return [self._gather(trial, each, known[each]) for trial, each in zip(trials, settings, strict=True)]

    def _gather(self, trial: Trial, setting: str, known: dict[str, Outcome]) -> Replay:
        executions = []
        for environment in trial.environments:
            outcome = known[environment.key]
            if trial.keep_solutions:
                outcome = outcome._replace(solved=self._solved(setting, environment))
            executions.append(Execution.of(trial.subject.bench.task, environment, outcome))
        return Replay(trial.subject, trial.split, executions)

    def _outcomes(self, setting: str) -> dict[str, Outcome]:
        rows = self._db.execute("SELECT * FROM outcomes WHERE setting = ?", (setting,))
        return {environment: Outcome(*outcome) for _, environment, *outcome in rows}

    def _with_solutions(self, setting: str, known: dict[str, Outcome]) -> set[str]:
        """A failure has no solution to ask for."""
        rows = self._db.execute("SELECT environment FROM solutions WHERE setting = ?", (setting,))
        return {key for (key,) in rows} | {key for key, outcome in known.items() if outcome.status != "ok"}

    def _solved(self, setting: str, environment: Environment) -> Solved | None:
        query = "SELECT solution, trace FROM solutions WHERE setting = ? AND environment = ?"
        solution, trace = self._db.execute(query, (setting, environment.key)).fetchone() or (None, None)
        return solution and Solved(np.load(io.BytesIO(solution)), trace and np.load(io.BytesIO(trace)))

    def _store(self, setting: str, job: Job, outcomes: list[Outcome], known: dict[str, Outcome]) -> None:
        """The first outcome is final. A solution is kept only if it is that outcome's."""
        with self._db:
            for environment, outcome in zip(job.environments, outcomes, strict=True):
                place = setting, environment.key
                first = known.setdefault(environment.key, outcome._replace(solved=None))
                self._db.execute("INSERT OR IGNORE INTO outcomes VALUES (?,?,?,?,?,?,?)", place + first[:5])
                if job.keep_solutions:
                    arrays = (first.objective == outcome.objective and outcome.solved) or (None, None)
                    row = *place, *map(_packed, arrays)
                    self._db.execute("INSERT OR IGNORE INTO solutions VALUES (?,?,?,?)", row)


def _packed(array: Floats | None) -> bytes | None:
    if array is None:
        return None
    np.save(file := io.BytesIO(), array)
    return file.getvalue()


def _parts(environments: Sequence[Environment], workers: int) -> Iterator[list[Environment]]:
    length = min(_JOB_LENGTH, -(-len(environments) // workers))
    part: list[Environment] = []
    for environment in sorted(environments, key=lambda each: -each.scale):
        part.append(environment)
        if len(part) == length or _load(part) >= _JOB_LOAD:
            yield part
            part = []
    if part:
        yield part


def _turn(job: Job) -> tuple[int, str, str]:
    """The heaviest go first, so that no worker is left alone with one at the end.

    Jobs on the same instances go one after another, while workers still hold those instances.
    """
    return -_load(job.environments), job.task.name, job.environments[0].key


def _load(environments: Sequence[Environment]) -> int:
    """Time and memory mostly grow with the square of the scale."""
    return sum(each.scale**2 for each in environments)


@cache
def _scoring_code(task_file: str) -> str:
    package = Path(hardcase.__file__).parent
    files = {path for layer in ("problems", "tasks", "execution") for path in (package / layer).rglob("*.py")}
    texts = sorted(path.read_text(encoding="utf-8") for path in files | {Path(task_file)})
    return digest(texts, version("numpy"), version("scipy"))
