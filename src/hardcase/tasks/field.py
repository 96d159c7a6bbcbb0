"""Tasks whose fixed sets are the field's own, so that their rows compare with published ones."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import lru_cache, partial
from typing import Any, ClassVar, Literal, NamedTuple

import numpy as np

from hardcase.problems.problem import Sized
from hardcase.seeds import seed_at
from hardcase.settings import settings
from hardcase.tasks.environment import Environment, Split
from hardcase.tasks.task import Scales, Task

Part = Literal["train", "val", "test"]
Draw = Callable[[np.random.RandomState, int], Any]


class Block(NamedTuple):
    part: Part
    scale: int
    length: int


@dataclass(frozen=True)
class Stream:
    """One seed of NumPy's legacy generator, and the sets that a public script draws from it in order."""

    seed: int
    blocks: tuple[Block, ...]


def blocks(part: Part, scales: tuple[int, ...], length: int) -> tuple[Block, ...]:
    return tuple(Block(part, scale, length) for scale in scales)


@settings
class FieldTask[Instance: Sized](Task[Instance]):
    """The first of `generators` names the family of the fixed sets."""

    field_draw: ClassVar[Callable[..., Any]]
    """A `Draw`: gives one instance as the field's script does."""
    streams: ClassVar[tuple[Stream, ...]]

    train_scales: Scales
    heldout_scales: Scales
    test_part: Literal["val", "test"] = "test"

    def sets(self, split: Split) -> list[list[Environment]]:
        if split == "train":
            return [self.field_set("train", scale, self.train_size) for scale in self.train_scales]
        scales = self.heldout_scales if split == "heldout" else self.transfer_scales
        return [self.field_set(self.test_part, scale, self.test_size) for scale in scales]

    def field_set(self, part: Part, scale: int, count: int) -> list[Environment]:
        """The field's set where it has one of this scale and length, and otherwise one drawn alike."""
        stream, first = self._locate(part, scale, count)
        family = next(iter(self.generators))
        return [
            Environment(
                family,
                scale,
                f"{stream.seed}#{index}",
                seed_at(stream.seed, index),
                partial(_instance, type(self).field_draw, stream, index, scale),
            )
            for index in range(first, first + count)
        ]

    def _locate(self, part: Part, scale: int, count: int) -> tuple[Stream, int]:
        for stream in self.streams:
            first = 0
            for block in stream.blocks:
                if (block.part, block.scale) == (part, scale) and block.length >= count:
                    return stream, first
                first += block.length
        return Stream(seed_at(self.problem.name, part, scale), (Block(part, scale, count),)), 0


def _instance(draw: Draw, stream: Stream, index: int, scale: int) -> Any:
    rng = np.random.RandomState(0)
    rng.set_state(_states(draw, stream)[index])
    return draw(rng, scale)


@lru_cache(maxsize=16)
def _states(draw: Draw, stream: Stream) -> list[Any]:
    """The generator's state before each instance. Instances would hold on to their distance matrices."""
    rng = np.random.RandomState(stream.seed)
    states = []
    for block in stream.blocks:
        for _ in range(block.length):
            states.append(rng.get_state())
            draw(rng, block.scale)
    return states
