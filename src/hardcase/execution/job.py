"""A job is the unit of work: one program on a list of environments. `execute` does it, in a worker."""

import contextlib
import itertools
from collections import OrderedDict
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple, Protocol

from hardcase.errors import ProgramFault
from hardcase.execution.program import Program
from hardcase.execution.sandbox import Order, Sandbox
from hardcase.jit import working_time
from hardcase.tasks.environment import Environment
from hardcase.tasks.task import Solved, Task

_CACHED_BYTES = 64 * 2**20
_CACHED_REFERENCES = 100_000


class Outcome(NamedTuple):
    status: str
    """`ok`, or the name of the failure."""
    objective: float | None = None
    reference: float | None = None
    seconds: float = 0.0
    detail: str = ""
    solved: Solved | None = None


@dataclass(frozen=True)
class Job:
    task: Task[Any]
    program: Program
    environments: Sequence[Environment]
    time_limit: float
    testing: bool = False
    """Shells use their test-time settings."""
    streamed: bool = False
    """An online program is fed from outside, so that later items are not even in its process."""
    keep_solutions: bool = False
    stop: Callable[[Outcome], bool] | None = None
    """Sees each outcome in turn, and ends the job by returning true."""


class Executor(Protocol):
    @property
    def size(self) -> int:
        """How many jobs run at once."""

    @property
    def idle(self) -> int:
        """How many more could start now."""

    async def run(self, job: Job) -> list[Outcome]: ...


def execute(job: Job, confined: bool) -> list[Outcome]:
    outcomes = []
    scope = f"{job.task.identity}{job.streamed}"
    sandbox = Sandbox(job.program, type(job.task).shell, job.time_limit, confined)
    with contextlib.closing(sandbox):
        for index, environment in enumerate(job.environments):
            later = itertools.islice(job.environments, index + 1, None)
            following = (_prepare(job, scope, each).order for each in later)
            outcomes.append(
                _execute_one(job, sandbox, environment, _prepare(job, scope, environment), following)
            )
            if job.stop and job.stop(outcomes[-1]):
                break
    return outcomes


class _Prepared(NamedTuple):
    instance: Any
    reference: float
    order: Order


def _execute_one(
    job: Job, sandbox: Sandbox, environment: Environment, prepared: _Prepared, following: Iterable[Order]
) -> Outcome:
    instance, reference, order = prepared
    try:
        answer = sandbox.run(order, following)
        started = working_time()
        solved = job.task.solve(instance, answer, environment.exec_seed, job.testing)
        seconds = sandbox.seconds + working_time() - started
        objective = job.task.problem.objective(instance, solved.solution)
    except ProgramFault as fault:
        return Outcome(fault.status, None, reference, sandbox.seconds, fault.detail)
    return Outcome("ok", objective, reference, seconds, "", solved if job.keep_solutions else None)


class _Recent(OrderedDict[tuple[str, str], Any]):
    """Keeps the most recently used values, up to a total weight."""

    def __init__(self, limit: int, weigh: Callable[[Any], int]) -> None:
        super().__init__()
        self._room, self._weigh = limit, weigh

    def fetch(self, key: tuple[str, str], make: Callable[[], Any]) -> Any:
        if key in self:
            self.move_to_end(key)
            return self[key]
        value = self[key] = make()
        self._room -= self._weigh(value)
        while self._room < 0 and len(self) > 1:
            self._room += self._weigh(self.popitem(last=False)[1])
        return value


# An instance takes about as much memory again as its order. References are small, and outlast both.
_prepared = _Recent(_CACHED_BYTES, lambda each: 2 * len(each.order.message) + 16 * each.instance.size + 2000)
_references = _Recent(_CACHED_REFERENCES, lambda _: 1)


def _prepare(job: Job, scope: str, environment: Environment) -> _Prepared:
    key = scope, environment.key

    def make() -> _Prepared:
        task, seed = job.task, environment.exec_seed
        instance = task.instance(environment)
        order = Order.make(
            task.arguments(instance, seed), task.arrivals(instance), job.streamed, seed, instance.size
        )
        return _Prepared(instance, _references.fetch(key, lambda: task.reference(instance)), order)

    prepared: _Prepared = _prepared.fetch(key, make)
    return prepared
