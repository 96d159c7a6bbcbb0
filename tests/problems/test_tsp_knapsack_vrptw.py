import itertools

import numpy as np
import pytest

from hardcase.errors import ProgramFault
from hardcase.formats.public import load_suite
from hardcase.problems import knapsack, tsp, vrptw
from hardcase.problems.cvrp import Deliveries
from hardcase.problems.sites import Sites

SQUARE = Sites(np.array([[0.0, 0], [3, 0], [3, 4], [0, 4]]))
ITEMS = knapsack.Knapsack(np.array([0.1, 0.2, 0.25]), np.array([1.0, 4.0, 4.0]), 0.3)


def timed(windows, service=(0, 1, 1, 1)):
    deliveries = Deliveries(SQUARE, np.array([0, 1, 1, 1]), 3)
    return vrptw.TimedDeliveries(deliveries, np.array(service, float), np.array(windows, float))


def test_a_tour_is_closed_and_visits_each_node_once():
    assert tsp.tour_length(tsp.Cities(SQUARE), np.array([0.0, 2, 1, 3])) == 18
    assert tsp.nearest_neighbour_length(tsp.Cities(SQUARE, 2)) == 14
    for tour in ([0.0, 1, 2], [0.0, 1, 2, 2], [0.0, 1, 2, -1]):
        with pytest.raises(ProgramFault):
            tsp.tour_length(tsp.Cities(SQUARE), np.array(tour))


def test_a_knapsack_may_be_exactly_full_but_no_more():
    assert knapsack.packed_value(ITEMS, np.array([0.0, 1])) == 5  # although 0.1 + 0.2 > 0.3 in binary
    assert knapsack.packed_value(ITEMS, np.array([])) == 0
    with pytest.raises(ProgramFault, match="over the capacity"):
        knapsack.packed_value(ITEMS, np.array([0.0, 2]))
    with pytest.raises(ProgramFault, match="item 0 is packed 2 times"):
        knapsack.packed_value(ITEMS, np.array([0.0, 0]))


@pytest.mark.parametrize("generate", [knapsack.uniform, knapsack.correlated, knapsack.strongly_correlated])
def test_the_fractional_bound_is_within_one_item_above_the_optimum(generate):
    assert knapsack.fractional_bound(ITEMS) == pytest.approx(4 + 4 * 0.1 / 0.25)
    subsets = np.array(list(itertools.product((0, 1), repeat=10)))
    for seed in range(10):
        items = generate(np.random.default_rng(seed), 10)
        best = (subsets @ items.values)[subsets @ items.weights <= items.capacity].max()
        assert best <= knapsack.fractional_bound(items) <= best + items.values.max()


def test_a_vehicle_waits_serves_and_must_be_home_in_time():
    # It reaches 1 at time 3, waits until 5, and leaves at 6. So it reaches 2 at 10, 3 at 14 and home at 19.
    walk = np.array([1.0, 2, 3])
    assert vrptw.total_length(timed([[0, 19], [5, 6], [0, 10], [0, 14]]), walk) == 14
    with pytest.raises(ProgramFault, match="node 2 is reached at 10, after it closes at 9"):
        vrptw.total_length(timed([[0, 19], [5, 6], [0, 9], [0, 14]]), walk)
    short_day = timed([[0, 18], [5, 6], [0, 10], [0, 14]])
    with pytest.raises(ProgramFault, match="node 0 is reached at 19"):
        vrptw.total_length(short_day, walk)
    assert vrptw.total_length(short_day, np.array([1.0, 2, 0, 3])) == 20 == vrptw.VRPTW.reference(short_day)


@pytest.mark.parametrize(
    ("build", "cause"),
    [
        (lambda: tsp.Cities(SQUARE, 4), "start"),
        (lambda: knapsack.Knapsack(np.array([1.0]), np.array([1.0, 2.0]), 1), "one value for each"),
        (lambda: knapsack.Knapsack(np.array([-1.0]), np.array([1.0]), 1), "weight is negative"),
        (lambda: knapsack.Knapsack(np.array([1.0]), np.array([np.nan]), 1), "value is not a finite"),
        (lambda: timed([[0, 19], [6, 5], [0, 10], [0, 14]]), "closes before it opens"),
        (lambda: timed([[0, 19], [5, 6], [0, 4], [0, 14]]), "customer 2 cannot be served"),
        (lambda: timed([[0, 19], [5, 6], [0, 10], [15, 16]]), "customer 3 cannot be served"),
    ],
)
def test_a_bad_instance_is_refused_with_its_cause(build, cause):
    with pytest.raises(ValueError, match=cause):
        build()


def test_solomons_best_solutions_are_feasible(shared):
    for named in load_suite("solomon", shared / "benchmarks"):
        lines = (shared / "benchmarks" / "solomon" / f"{named.name}.sol").read_text().splitlines()
        walk = " 0 ".join(line.partition(":")[2] for line in lines if line.startswith("Route"))
        assert vrptw.total_length(named.instance, np.array(walk.split(), float)) == pytest.approx(
            named.best_known
        )
