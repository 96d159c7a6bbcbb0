"""Online bin packing on the three item distributions of CVaR-RMD."""

from hardcase.arrays import Ints
from hardcase.problems import binpack
from hardcase.settings import settings
from hardcase.tasks.shells.online import pack
from hardcase.tasks.task import Task, programs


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
