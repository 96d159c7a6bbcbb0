"""Permutation flow-shop scheduling, where the program is the whole solver."""

from hardcase.problems import flowshop
from hardcase.settings import settings
from hardcase.tasks.task import Task, programs


@settings
class FlowShopSolver(Task[flowshop.Shop]):
    problem = flowshop.FLOWSHOP
    generators = {
        "uniform": flowshop.uniform,
        "correlated": flowshop.correlated,
        "bottleneck": flowshop.bottleneck,
    }
    description = (
        "Permutation flow-shop scheduling. Every job passes through the machines in the same order, a "
        "machine works on one job at a time, and all machines take the jobs in one common sequence. The "
        "function chooses that sequence. The goal is the least makespan: the time at which the last job "
        "leaves the last machine."
    )
    function = "schedule"
    controls = programs("flowshop", "neh", "shortest_processing_time")
    suites = ("taillard",)

    def arguments(self, instance: flowshop.Shop, seed: int) -> tuple[object, ...]:
        return instance.times, seed
