"""A user's own instances, divided into those that a search may see and those that it may not."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from hardcase.errors import HardcaseError
from hardcase.tasks.environment import Environment


@dataclass(frozen=True)
class Partition:
    train: tuple[Environment, ...]

    @classmethod
    def of(cls, environments: Sequence[Environment], holdout: float) -> Partition:
        """By content, so names and order do not matter, and no copies can fall on both sides."""
        distinct = {each.content: each._replace(family="own") for each in environments}
        held_out = math.ceil(round(holdout * len(distinct), 9))
        if held_out == len(distinct):
            raise HardcaseError(
                f"holdout={holdout:g} of {len(distinct)} distinct instances leaves none to train on. "
                "Give more instances, or a smaller holdout."
            )
        return cls(tuple(distinct[content] for content in sorted(distinct)[held_out:]))

    def draw(self, rng: np.random.Generator, count: int) -> list[Environment]:
        """Each instance as evenly often as `count` allows, with fresh execution seeds."""
        order = np.resize(rng.permutation(len(self.train)), count).tolist()
        seeds = rng.integers(2**31, size=count).tolist()
        return [self.train[index]._replace(exec_seed=seed) for index, seed in zip(order, seeds, strict=True)]
