"""Tasks in which the program chooses each step of a solution."""

import dataclasses
from collections.abc import Sequence
from pathlib import Path
from typing import Literal

import numpy as np

from hardcase.arrays import Floats
from hardcase.problems import cvrp, knapsack, tsp, vrptw
from hardcase.problems.problem import Named
from hardcase.problems.sites import Sites
from hardcase.settings import settings
from hardcase.tasks.environment import Environment
from hardcase.tasks.field import FieldTask, Stream, blocks
from hardcase.tasks.shells import constructive
from hardcase.tasks.task import programs


@settings
class TourBuilding(FieldTask[tsp.Cities]):
    problem = tsp.TSP
    generators = {"uniform": tsp.uniform, "clustered": tsp.clustered}
    field_draw = staticmethod(tsp.uniform)
    streams = (
        Stream(
            1234,
            blocks("train", (50,), 64)
            + blocks("val", (20, 50, 100, 200), 64)
            + blocks("test", (20, 50, 100, 200, 500, 1000), 64),
        ),
    )
    description = (
        "The travelling salesman problem. A tour leaves a start node, visits every other node exactly once "
        "and returns. It is built one node at a time, and the function chooses which unvisited node comes "
        "next. The goal is the shortest tour."
    )
    function = "select_next_node"
    shell = staticmethod(constructive.build_tour)

    unvisited: Literal["set", "array"] = "set"
    suite: Literal["tsplib", "tsplib-refineevo"] = "tsplib"

    @property
    def controls(self) -> tuple[Path, ...]:  # type: ignore[override]
        return programs("tsp_construct", "nearest_neighbour" if self.unvisited == "set" else "nearest_first")

    @property
    def suites(self) -> tuple[str, ...]:  # type: ignore[override]
        return (self.suite,)

    def arguments(self, instance: tsp.Cities, seed: int) -> tuple[object, ...]:
        return _lent(instance.sites), instance.start, self.unvisited == "array"

    def adopt(self, instances: Sequence[Named[tsp.Cities]]) -> list[Environment]:
        if self.suite == "tsplib":
            return super().adopt(instances)
        # RefineEvo averages over three start nodes.
        tours = [
            dataclasses.replace(named, instance=tsp.Cities(named.instance.sites, start))
            for named in instances
            for start in range(min(3, named.instance.size))
        ]
        return super().adopt(tours)


_KNAPSACK_SEARCH = blocks("train", (100,), 64) + blocks("val", (50, 100, 200), 64)


@settings
class KnapsackFilling(FieldTask[knapsack.Knapsack]):
    problem = knapsack.KNAPSACK
    generators = {
        "uniform": knapsack.uniform,
        "correlated": knapsack.correlated,
        "strongly_correlated": knapsack.strongly_correlated,
    }
    field_draw = staticmethod(knapsack.field)
    # One stream, whose start is listed apart so that a search need not draw 4,000 test instances.
    streams = (
        Stream(3333, _KNAPSACK_SEARCH),
        Stream(3333, _KNAPSACK_SEARCH + blocks("test", (50, 100, 200, 500), 1000)),
    )
    description = (
        "The 0-1 knapsack problem. Each item has a weight and a value, and the packed weights may not exceed "
        "the capacity. The knapsack is filled one item at a time until nothing more fits, and the function "
        "chooses the next item, which must fit. The goal is the highest total value."
    )
    function = "select_next_item"
    controls = programs("kp_construct", "greedy_ratio")
    shell = staticmethod(constructive.fill_knapsack)

    def arguments(self, instance: knapsack.Knapsack, seed: int) -> tuple[object, ...]:
        return float(instance.capacity), instance.weights, instance.values


@settings
class RouteBuilding(FieldTask[cvrp.Deliveries]):
    problem = cvrp.CVRP
    generators = {"uniform": cvrp.fixed_capacity_uniform, "clustered": cvrp.fixed_capacity_clustered}
    field_draw = staticmethod(cvrp.field)
    streams = (Stream(2024, blocks("train", (50,), 16)),)
    description = (
        "Capacitated vehicle routing. Any number of identical vehicles leave a depot and return to it. Every "
        "customer must be visited exactly once, and the demands on a route may not exceed the capacity. "
        "Routes are built one stop at a time, and the function chooses the next customer, or the depot to "
        "end the route early. When no customer fits, the route ends by itself. The goal is the least total "
        "distance."
    )
    function = "select_next_node"
    controls = programs("cvrp_construct", "nearest_neighbour")
    suites = ("cvrplib",)
    shell = staticmethod(constructive.build_routes)

    def arguments(self, instance: cvrp.Deliveries, seed: int) -> tuple[object, ...]:
        return _lent(instance.sites), instance.demands, int(instance.capacity)


@settings
class TimedRouteBuilding(FieldTask[vrptw.TimedDeliveries]):
    problem = vrptw.VRPTW
    generators = {"uniform": vrptw.uniform, "clustered": vrptw.clustered, "wide": vrptw.wide}
    field_draw = staticmethod(vrptw.field)
    streams = (Stream(2024, blocks("train", (50,), 16)),)
    description = (
        "Vehicle routing with time windows. Any number of identical vehicles leave a depot and must be back "
        "before it closes. Every customer must be served exactly once, starting within its window, and the "
        "demands on a route may not exceed the capacity. Travel takes as long as the distance, each service "
        "takes some time, and an early vehicle waits at no cost. Routes are built one stop at a time, and "
        "the function chooses the next customer, or the depot to end the route early. When no customer can "
        "be served, the route ends by itself. The goal is the least total distance."
    )
    function = "select_next_node"
    controls = programs("vrptw_construct", "nearest_neighbour")
    suites = ("solomon",)
    shell = staticmethod(constructive.build_timed_routes)

    def arguments(self, instance: vrptw.TimedDeliveries, seed: int) -> tuple[object, ...]:
        deliveries, unit = instance.deliveries, instance.deliveries.sites.unit
        times = instance.service_times / unit, instance.time_windows / unit
        return _lent(deliveries.sites), deliveries.demands, int(deliveries.capacity), *times


def _lent(sites: Sites) -> Floats:
    """Read-only, so that the shell need not copy it at every step."""
    matrix = np.ascontiguousarray(sites.unit_distances)
    matrix.flags.writeable = False
    return matrix
