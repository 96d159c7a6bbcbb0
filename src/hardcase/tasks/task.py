"""The base of every task. A subclass names its problem and programs, and says what a program sees."""

import dataclasses
import math
from collections.abc import Callable, Mapping, Sequence
from functools import cache
from pathlib import Path
from typing import Annotated, Any, ClassVar, NamedTuple

import numpy as np
from pydantic import Field

from hardcase.arrays import Floats, Ints
from hardcase.problems.problem import Named, Problem, Sized
from hardcase.seeds import stream_at
from hardcase.settings import Count, Name, Positive, settings
from hardcase.tasks.environment import Environment, Split, given
from hardcase.tasks.interface import Interface
from hardcase.tasks.shells.solver import call

PROGRAMS = Path(__file__).parent / "programs"

Scales = Annotated[tuple[Annotated[int, Field(ge=2)], ...], Field(min_length=1)]

# Each split takes its instance seeds from a range of its own, so a search cannot meet a test instance.
_SEEDS = {"heldout": (0, 2**31), "transfer": (2**31, 2**32), "train": (2**32, 2**48)}


class Solved(NamedTuple):
    solution: Floats
    trace: Floats | None = None
    """The best objective after each iteration, where the shell is a search."""


@settings
class Task[Instance: Sized]:
    problem: ClassVar[Problem[Any]]
    generators: ClassVar[Mapping[str, Callable[[np.random.Generator, int], Any]]]
    """The families to draw from: (stream, scale) to an instance."""
    description: ClassVar[str]
    """What prompts say about the problem and the function's part in solving it."""
    function: ClassVar[str]
    controls: ClassVar[tuple[Path, ...]]
    """The classical programs. The first is the starter, and its function gives the interface."""
    suites: ClassVar[tuple[str, ...]] = ()
    """The public split, by the names in `formats`."""
    fitness_title: ClassVar[str] = "mean objective"
    """What prompts and displays call the mean of `fitness`."""
    shell: ClassVar[Callable[..., Any]] = staticmethod(call)
    """Runs in the sandbox as `shell(function, *arguments)`, and gives the answer as an array."""

    name: Name
    starter: str = "classical"
    families: Annotated[tuple[str, ...], Field(min_length=1)]
    scales: Scales
    transfer_scales: Scales
    train_size: Count = 64
    test_size: Count = 512
    failure_loss: Positive = 100
    loss_cap: Positive | None = None

    def __post_init__(self) -> None:
        if unknown := set(self.families) - set(self.generators):
            raise ValueError(f"no family `{min(unknown)}`; choose from {', '.join(self.generators)}")
        if self.loss_cap is not None and self.loss_cap > self.failure_loss:
            raise ValueError("loss_cap is above failure_loss, so a crash would beat a valid answer")

    @classmethod
    def complete(cls, values: Mapping[str, Any]) -> Mapping[str, Any]:
        """Fills in the settings that a config leaves to the task."""
        return values

    @property
    def values(self) -> dict[str, Any]:
        """The settings that results depend on: all but paths, for which a task has their contents."""
        return {
            name: value for name, value in dataclasses.asdict(self).items() if not isinstance(value, Path)
        }

    # One execution

    def arguments(self, instance: Instance, seed: int) -> tuple[object, ...]:
        """All that crosses into the sandbox."""
        raise NotImplementedError

    def arrivals(self, instance: Instance) -> Ints | None:
        """For an online task, what arrives one by one.

        Its shell takes an iterable of these as its last argument, and yields one decision for each.
        """
        return None

    def solve(self, instance: Instance, answer: Floats, seed: int, testing: bool) -> Solved:
        """Turns the program's answer into a solution, outside the sandbox."""
        return Solved(answer)

    def reference(self, instance: Instance) -> float:
        return self.problem.reference(instance)

    def gap(self, objective: float, reference: float) -> float:
        excess = reference - objective if self.problem.maximise else objective - reference
        return 100 * excess / max(abs(reference), 1e-9)

    def loss(self, gap: float) -> float:
        """A failure has an infinite gap."""
        return self.failure_loss if gap == math.inf else min(gap, self.loss_cap or self.failure_loss)

    def fitness(self, objective: float, reference: float) -> float:
        """What the `objective` ranking averages. Lower is better."""
        return -objective if self.problem.maximise else objective

    @property
    def identity(self) -> list[object]:
        """What an execution's outcome depends on, besides the program and the environment."""
        common = {field.name for field in dataclasses.fields(Task)}
        own = {name: value for name, value in self.values.items() if name not in common}
        return [type(self).__module__, type(self).__qualname__, own]

    # The function to write

    @property
    def black_box(self) -> bool:
        """Whether prompts keep the problem secret."""
        return self.name.endswith("_black_box")

    @property
    def interface(self) -> Interface:
        return _interface(next(iter(self.classical.values())), self.function)

    @property
    def classical(self) -> dict[str, str]:
        """The source of each control, by name."""
        return {path.stem: _source(path) for path in self.controls}

    @property
    def arities(self) -> tuple[int, ...]:
        """The numbers of arguments with which the shell can call the function."""
        return (len(self.interface.parameters),)

    # Environments

    def instance(self, environment: Environment) -> Any:
        if environment.build:
            return environment.build()
        rng = np.random.default_rng(int(environment.instance))
        return self.generators[environment.family](rng, environment.scale)

    def draw(self, rng: np.random.Generator, count: int, split: Split = "train") -> list[Environment]:
        scales = self.transfer_scales if split == "transfer" else self.scales
        low, high = _SEEDS[split]
        draws = rng.integers([0, 0, low, 0], [len(self.families), len(scales), high, 2**31], (count, 4))
        return [
            Environment(self.families[family], scales[scale], str(seed), exec_seed)
            for family, scale, seed, exec_seed in draws.tolist()
        ]

    def sets(self, split: Split) -> list[list[Environment]]:
        """The fixed environments of `train`, `heldout` or `transfer`, the same for every run.

        A small budget takes the same share of each inner list.
        """
        count = self.train_size if split == "train" else self.test_size
        return [self.draw(stream_at(self.problem.name, split), count, split)]

    def environments(self, split: Split, share: float = 1.0) -> list[Environment]:
        return [each for group in self.sets(split) for each in group[: math.ceil(share * len(group))]]

    def adopt(self, instances: Sequence[Named[Instance]]) -> list[Environment]:
        """The environments of instances from a public suite or the user's files."""
        return [given(named) for named in instances]


def programs(folder: str, *names: str) -> tuple[Path, ...]:
    return tuple(PROGRAMS / folder / f"{name}.py" for name in names)


_interface = cache(Interface.read)


@cache
def _source(control: Path) -> str:
    return control.read_text(encoding="utf-8")
