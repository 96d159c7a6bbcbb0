"""Online bin packing, on the three item distributions of CVaR-RMD and on the field's Weibull streams."""

import math
from collections.abc import Callable
from functools import partial

from hardcase.arrays import Ints
from hardcase.problems import binpack
from hardcase.settings import settings
from hardcase.tasks.environment import Environment, Split
from hardcase.tasks.field import FieldTask, Stream, blocks
from hardcase.tasks.shells.online import pack
from hardcase.tasks.task import Task, programs

CAPACITIES = {"weibull_c100": 100, "weibull_c500": 500}


@settings
class OnlinePacking(Task[binpack.Packing]):
    problem = binpack.BINPACK
    generators = {"uniform": binpack.uniform, "normal": binpack.normal, "beta": binpack.beta}
    description = (
        "Online bin packing. Items arrive one at a time, and each must go at once and for good into a bin "
        "with room for it. All bins have the same capacity, and later items are unknown. The function "
        "scores the bins that the item fits, and the item goes to the first bin with the highest score. "
        "The goal is to use as few bins as possible."
    )
    function = "priority"
    controls = programs("binpack", "best_fit", "first_fit")
    suites = ("orlib-binpack",)
    shell = staticmethod(pack)

    def arguments(self, instance: binpack.Packing, seed: int) -> tuple[object, ...]:
        return instance.size, instance.capacity

    def arrivals(self, instance: binpack.Packing) -> Ints:
        return instance.items


@settings
class WeibullPacking(FieldTask[binpack.Packing], OnlinePacking):
    generators = {family: partial(binpack.weibull, capacity=size) for family, size in CAPACITIES.items()}
    field_draw = staticmethod(binpack.weibull)
    streams = (Stream(1234, blocks("train", (5000, 1000), 1)),)
    controls = programs("binpack", "best_fit", "first_fit", "sum_of_squares")
    fitness_title = "mean % excess"

    def reference(self, instance: binpack.Packing) -> float:
        return float(math.ceil(binpack.continuous_bound(instance)))

    def fitness(self, objective: float, reference: float) -> float:
        """The excess, so that long streams and small bins do not outweigh the others."""
        return self.gap(objective, reference)

    def sets(self, split: Split) -> list[list[Environment]]:
        """Each family packs the same streams."""
        groups = super().sets(split)
        return [[_in_family(each, family) for each in group] for family in self.families for group in groups]


def _in_family(environment: Environment, family: str) -> Environment:
    assert environment.build
    return environment._replace(family=family, build=partial(_resized, environment.build, CAPACITIES[family]))


def _resized(build: Callable[[], binpack.Packing], capacity: int) -> binpack.Packing:
    return binpack.Packing(build().items, capacity)
