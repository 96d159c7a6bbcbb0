"""The five ant-colony tasks, with prompts that name the problem."""

from collections.abc import Callable
from typing import ClassVar

import numpy as np

from hardcase.arrays import Floats
from hardcase.errors import invalid
from hardcase.problems import binpack, cvrp, mkp, op, tsp
from hardcase.problems.problem import Sized
from hardcase.problems.sites import Sites
from hardcase.settings import Count, settings
from hardcase.tasks.colony import colonies, draws
from hardcase.tasks.field import FieldTask, Stream, blocks
from hardcase.tasks.shells.colony import call_in_either_form
from hardcase.tasks.task import Solved, programs

LEAST = 1e-9

_ROLE = (
    "An ant colony does the search, and the function guides it. It is called once for each instance. "
    "Ants then draw each choice in proportion to its value times its pheromone, so only ratios matter."
)


@settings
class ColonyTask[Instance: Sized](FieldTask[Instance]):
    colony: ClassVar[Callable[..., colonies.Colony]]
    """Takes the instance, the desirability, the number of ants and a seed."""
    function = "heuristics"

    ants: Count
    iterations: Count
    test_iterations: Count

    def solve(self, instance: Instance, answer: Floats, seed: int, testing: bool) -> Solved:
        colony = self.colony(instance, self.desirability(instance, answer), self.ants, seed)
        return colony.run(self.test_iterations if testing else self.iterations)

    def shape(self, instance: Instance) -> tuple[int, ...]:
        return instance.size, instance.size

    def desirability(self, instance: Instance, answer: Floats) -> Floats:
        """The positive values that the ants go by."""
        return np.maximum(self.checked(instance, answer) + LEAST, LEAST)

    def checked(self, instance: Instance, answer: Floats) -> Floats:
        """A copy of the answer, with 0 on the diagonal. The messages suit the black-box views too."""
        if answer.shape != self.shape(instance):
            raise invalid(f"expected shape {self.shape(instance)}, got {answer.shape}")
        values = answer.copy()
        if values.ndim == 2:
            np.fill_diagonal(values, 0)
        if count := np.count_nonzero(np.isnan(values)):
            raise invalid(f"{count} of the values are NaN")
        return values


@settings
class Tours(ColonyTask[tsp.Cities]):
    problem = tsp.TSP
    colony = colonies.TourColony
    generators = {"uniform": tsp.uniform, "clustered": tsp.clustered}
    field_draw = staticmethod(tsp.uniform)
    streams = (
        Stream(
            1234, blocks("train", (50,), 5) + blocks("val", (20, 50, 100), 64) + blocks("test", (50, 100), 64)
        ),
    )
    description = (
        "The travelling salesman problem: find the shortest closed tour that visits every node once. "
        f"{_ROLE} An ant starts at a random node and moves to an unvisited one until none is left."
    )
    controls = programs("tsp_aco", "inverse_distance")
    suites = ("tsplib",)

    def arguments(self, instance: tsp.Cities, seed: int) -> tuple[object, ...]:
        return (distances(instance.sites),)


@settings
class Routes(ColonyTask[cvrp.Deliveries]):
    problem = cvrp.CVRP
    colony = colonies.RouteColony
    generators = {"uniform": draws.uniform_deliveries, "clustered": draws.clustered_deliveries}
    field_draw = staticmethod(draws.uniform_deliveries)
    streams = (
        Stream(
            1234,
            blocks("train", (50,), 10) + blocks("val", (20, 50, 100), 64) + blocks("test", (50, 100), 64),
        ),
    )
    description = (
        "Capacitated vehicle routing. Any number of identical vehicles leave a depot and return to it. "
        "Every customer must be visited exactly once, and the demands on a route may not exceed the "
        f"capacity. The goal is the least total distance. {_ROLE} An ant moves to an unvisited customer "
        "that fits, or back to the depot, which it may do at any time."
    )
    controls = programs("cvrp_aco", "inverse_distance")
    suites = ("cvrplib",)
    shell = staticmethod(call_in_either_form)

    @property
    def arities(self) -> tuple[int, ...]:
        return 2, 4

    def arguments(self, instance: cvrp.Deliveries, seed: int) -> tuple[object, ...]:
        sites, demands = instance.sites, instance.demands.astype(np.float64)
        return len(self.interface.parameters), distances(sites), sites.unit_coords, demands, instance.capacity

    def shape(self, instance: cvrp.Deliveries) -> tuple[int, ...]:
        return instance.size + 1, instance.size + 1


@settings
class Trips(ColonyTask[op.Prizes]):
    problem = op.OP
    colony = colonies.TripColony
    generators = {"uniform": op.uniform, "clustered": op.clustered, "random_prizes": op.random_prizes}
    field_draw = staticmethod(op.uniform)
    streams = (
        Stream(1234, blocks("train", (50,), 5)),
        Stream(3456, blocks("val", (50, 100, 200), 64)),
        Stream(4567, blocks("test", (50, 100, 200), 64)),
    )
    description = (
        "The orienteering problem. One route leaves a depot and returns to it, and its length is limited. "
        f"Each node that it visits gives a prize. The goal is the greatest total prize. {_ROLE} An ant "
        "moves to an unvisited node from which it can still get back in time, until there is none."
    )
    controls = programs("op_aco", "prize_per_distance")
    suites = ("oplib",)

    def arguments(self, instance: op.Prizes, seed: int) -> tuple[object, ...]:
        sites = instance.sites
        return at_most_one(instance.prizes), distances(sites, diagonal=1e9), instance.max_length / sites.unit


@settings
class Loads(ColonyTask[mkp.Cargo]):
    problem = mkp.MKP
    colony = colonies.LoadColony
    generators = {"uniform": mkp.uniform, "correlated": mkp.correlated}
    field_draw = staticmethod(mkp.uniform)
    streams = (
        Stream(1234, blocks("train", (100,), 5)),
        Stream(3456, blocks("val", (100, 300, 500), 5)),
        Stream(4567, blocks("test", (100, 200, 300, 500, 1000), 64)),
    )
    description = (
        "The multidimensional knapsack problem. Each item has a prize, and a weight in each of several "
        "dimensions. The chosen items may weigh at most 1 in every dimension. The goal is the greatest "
        f"total prize. {_ROLE} An ant adds items that fit until there is none."
    )
    controls = programs("mkp_aco", "prize_per_weight")
    suites = ("orlib-mkp",)

    def arguments(self, instance: mkp.Cargo, seed: int) -> tuple[object, ...]:
        return at_most_one(instance.prizes), instance.unit_weights

    def shape(self, instance: mkp.Cargo) -> tuple[int, ...]:
        return (instance.size,)


@settings
class Packings(ColonyTask[binpack.Packing]):
    problem = binpack.BINPACK
    colony = colonies.PackingColony
    generators = {"uniform": draws.uniform_packing, "middling": draws.middling_packing}
    field_draw = staticmethod(draws.uniform_packing)
    streams = (
        Stream(5, blocks("train", (500,), 5)),
        Stream(3, blocks("val", (120, 500, 1000), 64)),
        Stream(4, blocks("test", (500, 1000), 64)),
    )
    description = (
        "Offline bin packing: put all the items into as few bins of one capacity as possible. "
        f"{_ROLE} An ant opens a bin with a random item. It then adds items that fit, going by their mean "
        "value with the items already in the bin, until there is none."
    )
    controls = programs("bpp_aco", "largest_item")
    suites = ("orlib-binpack",)

    def arguments(self, instance: binpack.Packing, seed: int) -> tuple[object, ...]:
        return instance.items, instance.capacity

    def desirability(self, instance: binpack.Packing, answer: Floats) -> Floats:
        values = self.checked(instance, answer)
        values.clip(1e-6, 1e6, out=values)
        values /= values.max()
        return values.clip(1e-6, 1, out=values)


def distances(sites: Sites, diagonal: float = 1.0) -> Floats:
    """The field's programs divide by the matrix, and count on this diagonal."""
    matrix = sites.unit_distances
    np.fill_diagonal(matrix, diagonal)
    return matrix


def at_most_one(prizes: Floats) -> Floats:
    """Prizes from a file are brought into the range on which programs are trained."""
    return prizes / max(float(prizes.max()), 1.0)
