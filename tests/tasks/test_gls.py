import itertools

import numpy as np
import pytest

from hardcase.errors import HardcaseError, ProgramFault
from hardcase.problems import tsp
from hardcase.problems.problem import Named
from hardcase.problems.sites import MAX_NODES, Sites
from hardcase.tasks import local_search
from hardcase.tasks.gls import LKH_MEANS
from hardcase.tasks.local_search import guided_search
from tests.support import plain_shells
from tests.support.direct import control, mean_objective, oracle
from tests.support.engine import execute, make_task

GUIDES = {"length": lambda d: d + 1e-5, "flat": np.ones_like, "peaked": lambda d: np.exp(400 * d)}


def distances(size, seed=0, generate=tsp.uniform):
    return generate(np.random.default_rng(seed), size).sites.distances


def length(matrix, tour):
    return matrix[tour, np.roll(tour, -1)].sum()


@pytest.mark.parametrize("guide", GUIDES)
@pytest.mark.parametrize("generate", [tsp.uniform, tsp.clustered])
@pytest.mark.parametrize("size", [4, 5, 9, 30, 80])
def test_the_search_follows_the_plain_one(size, generate, guide):
    matrix = distances(size, size, generate)
    tour, trace = guided_search(matrix, GUIDES[guide](matrix), 8, 25)
    plain_tour, plain_trace = plain_shells.guided_search(matrix, GUIDES[guide](matrix), 8, 25)
    assert tour.tolist() == plain_tour.tolist()
    np.testing.assert_allclose(trace, plain_trace, rtol=1e-12)
    assert trace[-1] == pytest.approx(length(matrix, tour))


@pytest.mark.parametrize("size", [2, 3, 4, 5, 8])
def test_small_instances_are_solved(size):
    tours = np.array([(0, *rest) for rest in itertools.permutations(range(1, size))])
    for seed in range(10):
        matrix = distances(size, seed)
        tour, _ = guided_search(matrix, matrix, 5, 50)
        assert length(matrix, tour) == pytest.approx(
            matrix[tours, np.roll(tours, 1, axis=1)].sum(axis=1).min()
        )


@pytest.mark.parametrize(
    "coords",
    [
        np.zeros((20, 2)),
        np.repeat(np.array([[0.0, 0], [5, 0], [0, 5]]), 20, axis=0),
        np.array(list(itertools.product(range(6), repeat=2)), float),
        np.column_stack([2.0 ** np.arange(30), np.zeros(30)]),
    ],
    ids=["one point", "three points", "grid", "line"],
)
@pytest.mark.parametrize("value", [0, -1, np.inf, -np.inf])
def test_ties_and_odd_guides_end_with_a_tour(coords, value):
    task, cities = make_task("tsp_gls", "task.iterations=20"), tsp.Cities(Sites(coords, "round"))
    solved = task.solve(cities, np.full((cities.size,) * 2, float(value)), 0, False)
    assert task.problem.objective(cities, solved.solution) == solved.trace[-1] <= task.reference(cities)
    assert len(solved.trace) == 20


def test_the_answer_is_checked_but_for_its_diagonal():
    task, cities = make_task("tsp_gls", "task.iterations=5"), tsp.uniform(np.random.default_rng(0), 30)
    guide = cities.sites.distances.copy()
    expected = task.solve(cities, guide, 0, False).solution.tolist()
    np.fill_diagonal(guide, np.nan)
    assert task.solve(cities, guide, 0, False).solution.tolist() == expected
    guide[2, 7] = np.nan
    with pytest.raises(ProgramFault, match=r"edge \(2, 7\) is NaN"):
        task.solve(cities, guide, 0, False)
    with pytest.raises(ProgramFault, match=r"expected shape \(30, 30\), got \(30,\)"):
        task.solve(cities, guide[0], 0, False)


def test_every_node_fits_in_the_bits_kept_for_it():
    assert MAX_NODES <= local_search._NODE_BITS


def test_effort():
    task = make_task("tsp_gls")
    assert task.effort(50, testing=False) == (30, 1200)
    assert [task.effort(size, True) for size in (20, 50, 51, 1000)] == [
        (5, 73),
        (30, 175),
        (40, 1800),
        (40, 800),
    ]
    assert make_task("tsp_gls", "task.moves=7", "task.test_iterations=0").effort(50, True) == (7, 0)


def test_lkh_means_belong_to_whole_test_sets_only():
    task = make_task("tsp_gls")
    assert {each.best_known for each in task.environments("heldout")} == {LKH_MEANS[200]}
    others = (
        task.environments("train"),
        task.environments("heldout", 0.5),
        make_task("tsp_gls", "task.test_size=10").environments("heldout"),
        make_task("tsp_gls", "task.test_part=val").environments("heldout"),
    )
    assert {each.best_known for each in itertools.chain(*others)} == {None}


def test_an_asymmetric_instance_is_refused():
    one_way = tsp.Cities(Sites(matrix=np.triu(distances(5))))
    with pytest.raises(HardcaseError, match="br5 is asymmetric"):
        make_task("tsp_gls").adopt([Named("br5", one_way, "")])


@pytest.mark.parametrize(("size", "published"), [(20, 0.00424), (50, 0.0169), (100, 0.0023), (200, 0.284)])
def test_gaps_are_no_worse_than_the_published_ones(size, published):
    task = make_task("tsp_gls")
    mean = mean_objective(task, control(task), task.field_set("test", size, 64), testing=True)
    assert -0.01 < task.gap(mean, LKH_MEANS[size]) <= published


def test_tours_are_no_longer_than_the_fields(shared):
    records = oracle(shared, make_task("tsp_gls"), "tsp_gls")
    # With fewer iterations, seven instances show only the luck of the first local optimum.
    for iterations in ("10", "100", "1200"):
        ours = [
            guided_search(*(cities.sites.distances,) * 2, record["perturbation_moves"], int(iterations))[1][
                -1
            ]
            for cities, record in records
        ]
        assert np.mean(ours) <= np.mean([record["objective"][iterations] for _, record in records]) + 1e-9


def test_rocos_heuristic_runs_unchanged(shared):
    task = make_task("tsp_gls", "task.train_scales=[50]", "task.train_size=2")
    outcomes = execute(task, (shared / "published" / "tsp_gls.py").read_text(), task.environments("train"))
    assert all(each.status == "ok" and each.objective < each.reference for each in outcomes)
