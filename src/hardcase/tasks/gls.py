"""The TSP by guided local search, where the program says how bad each edge is."""

from collections.abc import Sequence

import numpy as np

from hardcase.arrays import Floats
from hardcase.errors import HardcaseError, invalid
from hardcase.problems import tsp
from hardcase.problems.problem import Named
from hardcase.settings import Count, CountOrZero, settings
from hardcase.tasks.environment import Environment, Split
from hardcase.tasks.field import FieldTask, Stream, blocks
from hardcase.tasks.local_search import guided_search
from hardcase.tasks.task import Solved, programs

TEST_EFFORT = {20: (5, 73), 50: (30, 175), 100: (40, 1800), 200: (40, 800)}
"""Moves and iterations by size (RoCo, Table 5). Other sizes take the next row up, or the last."""

LKH_MEANS = {20: 3.8362854, 50: 5.6845799, 100: 7.7785804, 200: 10.7119460}
"""The mean length of LKH's tours on each whole test set, as ReEvo recorded it."""

_SET_LENGTH = 64


@settings
class GuidedTours(FieldTask[tsp.Cities]):
    problem = tsp.TSP
    generators = {"uniform": tsp.uniform, "clustered": tsp.clustered}
    field_draw = staticmethod(tsp.uniform)
    streams = (
        Stream(5, blocks("train", (200,), 10)),
        Stream(3, blocks("val", (20, 50, 100, 200), _SET_LENGTH)),
        Stream(4, blocks("test", (20, 50, 100, 200, 500, 1000), _SET_LENGTH)),
    )
    description = (
        "The travelling salesman problem, solved by guided local search. A tour visits every node exactly "
        "once and returns to its start. The function is called once, and says how bad it is to have each "
        "edge in the tour. To leave a local optimum, the search penalises the tour's edge with the highest "
        "badness / (1 + its penalties so far). The goal is the shortest tour."
    )
    function = "heuristics"
    controls = programs("tsp_gls", "edge_length")
    suites = ("tsplib",)

    moves: Count = 30
    iterations: CountOrZero = 1200
    test_iterations: CountOrZero | None = None
    """If given, tests run this many iterations of `moves` moves at every size."""

    def arguments(self, instance: tsp.Cities, seed: int) -> tuple[object, ...]:
        matrix = instance.sites.unit_distances
        np.fill_diagonal(matrix, 1e-5)
        return (matrix,)

    def solve(self, instance: tsp.Cities, answer: Floats, seed: int, testing: bool) -> Solved:
        guide = _as_guide(answer, instance.size)
        tour, trace = guided_search(instance.sites.distances, guide, *self.effort(instance.size, testing))
        return Solved(tour.astype(np.float64), trace[1:])

    def effort(self, size: int, testing: bool) -> tuple[int, int]:
        """The moves in each perturbation, and the iterations."""
        if not testing:
            return self.moves, self.iterations
        if self.test_iterations is not None:
            return self.moves, self.test_iterations
        return TEST_EFFORT[min((row for row in TEST_EFFORT if row >= size), default=max(TEST_EFFORT))]

    def environments(self, split: Split, share: float = 1.0) -> list[Environment]:
        """A whole test set has LKH's mean as every best-known value, so its mean gap is a ratio of means."""
        environments = super().environments(split, share)
        recorded = split != "train" and (self.test_part, self.test_size) == ("test", _SET_LENGTH)
        if not recorded or share < 1:
            return environments
        return [each._replace(best_known=LKH_MEANS.get(each.scale)) for each in environments]

    def adopt(self, instances: Sequence[Named[tsp.Cities]]) -> list[Environment]:
        for named in instances:
            matrix = named.instance.sites.matrix
            if matrix is not None and not np.array_equal(matrix, matrix.T):
                raise HardcaseError(f"{named.name} is asymmetric, and guided local search needs symmetry.")
        return super().adopt(instances)


def _as_guide(answer: Floats, size: int) -> Floats:
    """The mean of an edge's two directions. The diagonal is ignored, and all from 0 down is equally good."""
    if answer.shape != (size, size):
        raise invalid(f"expected shape {(size, size)}, got {answer.shape}")
    guide = np.clip(answer, 1e-290, 1e300)
    np.fill_diagonal(guide, 1)
    if np.isnan(guide).any():
        raise invalid(f"the value of edge {tuple(np.argwhere(np.isnan(guide))[0].tolist())} is NaN")
    return (guide + guide.T) / 2
